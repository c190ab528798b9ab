/* Reading and writing with indices that run along one axis, as lz_argsort gives them. */
#include "ops/selection.h"

static bool check_along_axis(lz_array *x, lz_array *indices, int *axis)
{
    if (!lz_check_array(x) || !lz_check_array(indices) || !lz_check_axis(axis, lz_ndim(x)))
        return false;
    if (!lz_is_integer(lz_dtype_of(indices))) {
        lz_fail(LZ_ERROR_INDEX, "the indices must be integers, not %s",
                lz_dtype_name(lz_dtype_of(indices)));
        return false;
    }
    if (lz_ndim(indices) != lz_ndim(x)) {
        lz_fail(LZ_ERROR_SHAPE, "the indices, of shape %s, need as many axes as the shape %s",
                lz_shape_text(lz_ndim(indices), lz_shape(indices)).text,
                lz_shape_text(lz_ndim(x), lz_shape(x)).text);
        return false;
    }
    return lz_common_device(2, (lz_array *[]){x, indices}) != NULL;
}

/* Fills in a selection that has its array. */
static bool select_along_axis(lz_selection *selection, lz_array *indices, int axis)
{
    if (!check_along_axis(selection->x, indices, &axis))
        return false;
    lz_view others = *lz_view_of(selection->x);
    others.shape[axis] = 1;
    others.strides[axis] = 0;
    lz_view joint = others;
    if (!lz_merge_shape(&joint.rank, joint.shape, lz_ndim(indices), lz_shape(indices))) {
        lz_fail(LZ_ERROR_INDEX, "indices of shape %s do not broadcast with %s around axis %d",
                lz_shape_text(lz_ndim(indices), lz_shape(indices)).text,
                lz_shape_text(lz_ndim(selection->x), lz_shape(selection->x)).text, axis);
        return false;
    }
    if (!lz_check_shape(joint.rank, joint.shape))
        return false;
    lz_view_broadcast(&others, joint.rank, joint.shape, &selection->view);
    return lz_view_size(&joint) == 0 || lz_select_checked(selection, indices, axis);
}

lz_array *lz_take_along_axis(lz_array *x, lz_array *indices, int axis)
{
    lz_call_begin(__func__);
    lz_selection selection = {.x = x};
    return lz_call_result(select_along_axis(&selection, indices, axis) ? lz_gather(&selection)
                                                                       : NULL);
}

static lz_status put_along_axis(lz_array *x, lz_array *indices, lz_array *value, int axis)
{
    if (!lz_check_array(x) || !lz_check_array(value) || !lz_check_writable(x) ||
        !lz_common_device(2, (lz_array *[]){x, value}))
        return lz_failure();
    lz_selection selection = {.x = x};
    if (!select_along_axis(&selection, indices, axis))
        return lz_failure();
    value = lz_fit_value(lz_as(value, lz_dtype_of(x)), &selection.view);
    return lz_scatter(&selection, LZ_OP_COPY, value);
}

lz_status lz_put_along_axis(lz_array *x, lz_array *indices, lz_array *value, int axis)
{
    lz_call_begin(__func__);
    return lz_call_status(put_along_axis(x, indices, value, axis));
}
