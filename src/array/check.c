/* Checks of arguments, with the messages that they fail with. */
#include "array/handle.h"

bool lz_check_sized(const lz_array *x)
{
    return !lz_is_selection(x) || lz_pack_selection(x);
}

bool lz_check_device(const lz_device *device)
{
    if (!device)
        lz_fail_null("the device");
    return device != NULL;
}

bool lz_check_dtype(const lz_device *device, lz_dtype dtype)
{
    if (!lz_is_dtype(dtype)) {
        lz_fail(LZ_ERROR_TYPE, "%d is not a dtype", (int)dtype);
        return false;
    }
    if (device && !device->info.target.has_float64 && !lz_device_supports(device, dtype)) {
        lz_fail(LZ_ERROR_UNSUPPORTED, "%s (%s) has no double precision, so it cannot compute in %s",
                device->name, device->info.description, lz_dtype_name(dtype));
        return false;
    }
    return true;
}

bool lz_check_shape(int rank, const int64_t *shape)
{
    if (rank < 0 || rank > LZ_MAX_RANK) {
        lz_fail(LZ_ERROR_SHAPE, "an array has 0 to %d axes, not %d", LZ_MAX_RANK, rank);
        return false;
    }
    if (rank > 0 && !shape) {
        lz_fail_null("the shape");
        return false;
    }
    if (lz_shape_size(rank, shape) >= 0)
        return true;
    bool negative = false;
    for (int d = 0; d < rank; d++)
        negative |= shape[d] < 0;
    lz_fail(LZ_ERROR_SHAPE, "shape %s %s", lz_shape_text(rank, shape).text,
            negative ? "has a negative length"
                     : "is too large: its size overflows the limit of 2^56 elements");
    return false;
}

bool lz_check_list(int count, const void *list, const char *what)
{
    if (count < 0) {
        lz_fail(LZ_ERROR_VALUE, "the count of %s is negative: %d", what, count);
        return false;
    }
    if (count > 0 && !list) {
        lz_fail(LZ_ERROR_VALUE, "the list of %s is NULL", what);
        return false;
    }
    return true;
}

bool lz_check_flags(unsigned flags, unsigned allowed)
{
    if (flags & ~allowed)
        lz_fail(LZ_ERROR_VALUE, "it does not take the flags 0x%x", flags & ~allowed);
    return !(flags & ~allowed);
}

bool lz_check_writable(const lz_array *x)
{
    if (!lz_check_array(x))
        return false;
    if (!x->device)
        lz_fail(LZ_ERROR_VALUE, "the target is a scalar, which is read-only");
    else if (x->read_only)
        lz_fail(LZ_ERROR_VALUE, "the target, of shape %s, is a read-only view, such as a broadcast",
                lz_shape_text(x->layout->view.rank, x->layout->view.shape).text);
    return !x->read_only;
}

bool lz_check_axis(int *axis, int rank)
{
    if (*axis < -rank || *axis >= rank) {
        lz_fail(LZ_ERROR_AXIS, "axis %d is out of range for an array of rank %d", *axis, rank);
        return false;
    }
    if (*axis < 0)
        *axis += rank;
    return true;
}

bool lz_check_axes(int count, const int *axes, int rank, uint32_t *mask)
{
    *mask = count == LZ_ALL_AXES ? (1U << rank) - 1 : 0;
    if (count < LZ_ALL_AXES) {
        lz_fail(LZ_ERROR_VALUE, "the count of axes is negative: %d", count);
        return false;
    }
    if (count > 0 && !axes) {
        lz_fail_null("the list of axes");
        return false;
    }
    for (int i = 0; i < count; i++) {
        int axis = axes[i];
        if (!lz_check_axis(&axis, rank))
            return false;
        if (*mask >> axis & 1) {
            lz_fail(LZ_ERROR_AXIS, "axis %d is repeated", axis);
            return false;
        }
        *mask |= 1U << axis;
    }
    return true;
}

bool lz_check_same_device(const lz_device *device, const lz_array *x)
{
    if (x->device && x->device != device)
        lz_fail(LZ_ERROR_VALUE, "the operands are on different devices, %s and %s", device->name,
                x->device->name);
    return !x->device || x->device == device;
}

lz_device *lz_common_device(int count, lz_array *const *operands)
{
    lz_device *device = NULL;
    for (int i = 0; i < count; i++) {
        if (!lz_check_array(operands[i]) || (device && !lz_check_same_device(device, operands[i])))
            return NULL;
        if (!device)
            device = operands[i]->device;
    }
    return device ? device : lz_default_device();
}
