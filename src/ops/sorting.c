/* Sorting and searching. The device sorts unsigned keys and gives positions, and values are then
 * gathered, so they keep their bits. The radix sort moves the values themselves. */
#include "ops/sorting.h"

#include "device/device.h"
#include "ir/routine.h"
#include "ops/compose.h"

lz_array *lz_pick(lz_array *x, lz_array *positions, int axis)
{
    if (!x || !positions)
        return NULL;
    lz_view origin = *lz_view_of(x);
    lz_array *offsets = lz_multiply(positions, lz_int(origin.strides[axis]));
    origin.shape[axis] = lz_shape(positions)[axis];
    origin.strides[axis] = 0;
    lz_node_spec spec = {
        .kind = LZ_NODE_GATHER,
        .device = lz_device_of(x),
        .dtype = lz_dtype_of(x),
        .rank = origin.rank,
        .shape = origin.shape,
    };
    return lz_record(&spec, 2, (lz_array *[]){lz_with_view(x, &origin, true), offsets});
}

static lz_array *order_key(lz_array *x)
{
    return lz_map_op(LZ_OP_ORDER_KEY, &x, 1);
}

/* The positions that put keys in order along their last axis. */
static lz_array *order_of_keys(lz_array *keys, bool descending)
{
    keys = lz_contiguous(descending ? lz_bitwise_invert(keys) : keys);
    if (!keys)
        return NULL;
    lz_node_spec spec = {
        .kind = LZ_NODE_SORT,
        .device = lz_device_of(keys),
        .dtype = LZ_INT64,
        .rank = lz_ndim(keys),
        .shape = lz_shape(keys),
    };
    return lz_record(&spec, 1, &keys);
}

/* Two stable passes, by the minor key and then by the major one. As in NumPy, a number with NaN for
 * its imaginary part alone comes between those with no NaN and those with NaN for their real part:
 * its major key is the one below that of NaN, and its real part is its minor key. */
static lz_array *order_of_complex(lz_array *x, bool descending)
{
    int last = lz_ndim(x) - 1;
    lz_array *real = lz_real(x);
    lz_array *imaginary = lz_imag(x);
    lz_array *between = lz_logical_and(lz_isnan(imaginary), lz_logical_not(lz_isnan(real)));
    lz_array *real_key = order_key(real);
    lz_array *imaginary_key = order_key(imaginary);
    lz_array *major = lz_where(between, lz_subtract(imaginary_key, lz_int(1)), real_key);
    lz_array *minor = lz_where(between, real_key, imaginary_key);

    lz_array *first = order_of_keys(minor, descending);
    lz_array *second = order_of_keys(lz_pick(major, first, last), descending);
    return lz_pick(first, second, last);
}

/* Checks the arguments, and wraps the axis. It gives a view with that axis last. */
static lz_array *rows_along(lz_array *x, int *axis, unsigned flags)
{
    bool is_valid = lz_check_array(x) && lz_check_flags(flags, LZ_DESCENDING) &&
                    lz_check_axis(axis, lz_ndim(x));
    return is_valid ? lz_swapaxes(x, *axis, -1) : NULL;
}

/* The result is a view, with the rows along `axis`. */
static lz_array *order_of_rows(lz_array *rows, int axis, bool descending)
{
    if (!rows)
        return NULL;
    lz_array *order = lz_is_complex(lz_dtype_of(rows)) ? order_of_complex(rows, descending)
                                                       : order_of_keys(order_key(rows), descending);
    return lz_swapaxes(order, axis, -1);
}

static lz_array *sort(lz_array *x, int axis, unsigned flags)
{
    lz_array *rows = rows_along(x, &axis, flags);
    bool descending = flags & LZ_DESCENDING;
    if (!rows ||
        !lz_sorts_by_radix(&lz_device_of(x)->info.target, lz_dtype_of(x), lz_shape(x)[axis]))
        return lz_pick(x, order_of_rows(rows, axis, descending), axis);
    lz_node_spec spec = {LZ_NODE_SORT,
                         LZ_SORT_VALUES | (descending ? LZ_SORT_DESCENDING : 0),
                         .device = lz_device_of(x),
                         .dtype = lz_dtype_of(x),
                         .rank = lz_ndim(rows),
                         .shape = lz_shape(rows)};
    lz_array *sorted = lz_record(&spec, 1, (lz_array *[]){lz_contiguous(rows)});
    return lz_contiguous(lz_swapaxes(sorted, axis, -1));
}

lz_array *lz_sort(lz_array *x, int axis, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(sort(x, axis, flags));
}

lz_array *lz_argsort(lz_array *x, int axis, unsigned flags)
{
    lz_call_begin(__func__);
    lz_array *rows = rows_along(x, &axis, flags);
    return lz_call_result(lz_contiguous(order_of_rows(rows, axis, flags & LZ_DESCENDING)));
}

/* The operands' own, unless that is too narrow for a weak integer, which still has a place. */
static lz_dtype search_dtype(lz_array *sorted, lz_array *values)
{
    lz_dtype dtype = lz_result_type(2, (lz_array *[]){sorted, values});
    if (lz_is_weak(values) && lz_is_integer(dtype) && !lz_wide_fits(lz_wide_value(values), dtype))
        return lz_promote(dtype, lz_dtype_of(values));
    return dtype;
}

static lz_array *search(lz_array *sorted, lz_array *values, unsigned flags)
{
    if (!lz_check_array(sorted) || !lz_check_array(values) || !lz_check_flags(flags, LZ_SIDE_RIGHT))
        return NULL;
    if (lz_ndim(sorted) != 1) {
        lz_fail(LZ_ERROR_SHAPE, "the sorted array must be a vector, but has shape %s",
                lz_shape_text(lz_ndim(sorted), lz_shape(sorted)).text);
        return NULL;
    }
    lz_node_spec spec = {
        .kind = LZ_NODE_SEARCH,
        .op = (flags & LZ_SIDE_RIGHT) != 0,
        .device = lz_common_device(2, (lz_array *[]){sorted, values}),
        .dtype = LZ_INT64,
        .rank = lz_ndim(values),
        .shape = lz_shape(values),
    };
    if (!spec.device)
        return NULL;
    if (lz_size(sorted) == 0)
        return lz_zeros(spec.device, LZ_INT64, spec.rank, spec.shape);
    lz_dtype dtype = search_dtype(sorted, values);
    lz_array *wanted = lz_on_device(lz_as(values, dtype), spec.device);
    lz_array *operands[] = {lz_as(sorted, dtype),
                            lz_reshape(wanted, 1, (int64_t[]){lz_size(values)})};
    return lz_record(&spec, 2, operands);
}

lz_array *lz_searchsorted(lz_array *sorted, lz_array *values, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(search(sorted, values, flags));
}
