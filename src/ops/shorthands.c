/* Short forms of the commonest calls. Each has a frame, so that an error has the name it was called
 * by. */
#include "array/record.h"

#include <math.h>

void lz_replace(lz_array **variable, lz_array *value)
{
    if (!variable) {
        lz_enter(__func__);
        lz_leave_status(lz_fail_null("the variable"));
        return;
    }
    lz_array *previous = *variable;
    *variable = lz_retain(value);
    lz_release(previous);
}

int64_t lz_dim(const lz_array *x, int axis)
{
    lz_enter(__func__);
    bool is_valid = lz_check_array(x) && lz_check_axis(&axis, lz_ndim(x));
    lz_leave();
    return is_valid ? lz_shape(x)[axis] : -1;
}

double lz_to_double(lz_array *x)
{
    double value = 0;
    lz_enter(__func__);
    return lz_leave_status(lz_read_float(x, &value)) == LZ_OK ? value : NAN;
}

lz_array *lz_sum_all(lz_array *x)
{
    lz_enter(__func__);
    return lz_leave_pointer(lz_sum(x, LZ_ALL_AXES, NULL, LZ_AUTO, 0));
}

lz_array *lz_mean_all(lz_array *x)
{
    lz_enter(__func__);
    return lz_leave_pointer(lz_mean(x, LZ_ALL_AXES, NULL, LZ_AUTO, 0));
}

lz_array *lz_max_all(lz_array *x)
{
    lz_enter(__func__);
    return lz_leave_pointer(lz_max(x, LZ_ALL_AXES, NULL, 0));
}

lz_array *lz_min_all(lz_array *x)
{
    lz_enter(__func__);
    return lz_leave_pointer(lz_min(x, LZ_ALL_AXES, NULL, 0));
}
