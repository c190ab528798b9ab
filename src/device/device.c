#include "device/device.h"

#include "base/error.h"

static lz_device *_Atomic started;

lz_device *lz_started_devices(void)
{
    return started;
}

void lz_add_started_device(lz_device *device)
{
    device->next = started;
    started = device;
}

lz_status lz_fail_forked(const char *name)
{
    return lz_fail(
        LZ_ERROR_DEVICE,
        "%s was started before this process was made by fork, which it does not survive; "
        "fork before using it, start a new program, or use \"cpu\"",
        name);
}

lz_status lz_device_check(const lz_device *device)
{
    if (device->forked)
        return lz_fail_forked(device->name);
    if (device->lost)
        return lz_fail(LZ_ERROR_DEVICE,
                       "%s was lost to %s, and cannot be used again in this process", device->name,
                       device->lost);
    return LZ_OK;
}

void lz_context_lost(const lz_context *context, const char *cause)
{
    for (lz_device *device = started; device; device = device->next)
        if (device->context == context)
            device->lost = cause;
}

int lz_device_find_row(lz_device *device, const lz_library_call *call)
{
    for (int i = 0; !device->forked && i < LZ_MOST_CALLS && device->rows[i].kind; i++)
        if (device->rows[i].kind == call->kind && device->rows[i].supports(device->context, call))
            return i;
    return -1;
}

/* ---- Transfers and waits ---- */

lz_status lz_device_upload(const lz_device *device, lz_memory to, size_t offset, const void *from,
                           size_t bytes, lz_site site)
{
    const lz_observer *observer = lz_observing();
    return observer ? observer->upload(device, to, offset, from, bytes, site)
                    : device->backend->upload(device->context, to, offset, from, bytes);
}

lz_status lz_device_download(const lz_device *device, void *to, lz_memory from, size_t offset,
                             size_t bytes)
{
    const lz_observer *observer = lz_observing();
    return observer ? observer->download(device, to, from, offset, bytes)
                    : device->backend->download(device->context, to, from, offset, bytes);
}

lz_status lz_device_synchronize(const lz_device *device)
{
    const lz_observer *observer = lz_observing();
    return observer ? observer->synchronize(device) : device->backend->synchronize(device->context);
}

/* ---- Properties ---- */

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
