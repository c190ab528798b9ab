#include "runtime/properties.h"

#include "runtime/device.h"
#include "runtime/error.h"

static bool is_given(const lz_device *device, const char *function)
{
    if (!device) {
        lz_enter(function);
        lz_leave_status(lz_fail_null("the device"));
    }
    return device != NULL;
}

const char *lz_device_name(const lz_device *device)
{
    return is_given(device, __func__) ? device->name : "";
}

const char *lz_device_backend(const lz_device *device)
{
    return is_given(device, __func__) ? device->backend->name : "";
}

int lz_device_number(const lz_device *device)
{
    return is_given(device, __func__) ? device->number : -1;
}

const char *lz_device_description(const lz_device *device)
{
    return is_given(device, __func__) ? device->info.description : "";
}

bool lz_device_is_gpu(const lz_device *device)
{
    return is_given(device, __func__) && device->info.is_gpu;
}

bool lz_device_supports(const lz_device *device, lz_dtype dtype)
{
    return is_given(device, __func__) && lz_is_dtype(dtype) &&
           (device->info.target.has_float64 || (dtype != LZ_FLOAT64 && dtype != LZ_COMPLEX128));
}

lz_status lz_device_trim(lz_device *device)
{
    if (!is_given(device, __func__))
        return lz_error_code();
    lz_device_lock(device);
    lz_pool_trim(device);
    lz_device_unlock(device);
    return LZ_OK;
}

const lz_target *lz_device_target(const lz_device *device)
{
    return &device->info.target;
}

bool lz_device_has_gemm(lz_device *device, lz_dtype dtype)
{
    return !device->forked && device->backend->has_gemm(device->context, dtype);
}
