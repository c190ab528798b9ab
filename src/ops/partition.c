/* Partitions and the largest elements: a row is split about one of its order statistics. */
#include "ops/compose.h"
#include "ops/order_statistics.h"
#include "ops/scan.h"
#include "ops/sorting.h"

#include <inttypes.h>

static int64_t row_length(const lz_array *rows)
{
    return lz_shape(rows)[lz_ndim(rows) - 1];
}

/* Where finding the element takes a sort, that sort is the answer. */
static bool is_worth_splitting(const lz_array *x, int axis)
{
    return lz_size(x) > 0 && lz_selects_by_radix(lz_shape(x)[axis], 1) &&
           !lz_is_complex(lz_dtype_of(x));
}

static lz_array *running_count(lz_array *mask)
{
    if (!mask)
        return NULL;
    return lz_scan(mask, LZ_OP_ADD, lz_ndim(mask) - 1,
                   row_length(mask) <= INT32_MAX ? LZ_INT32 : LZ_INT64);
}

/* The positions in each row of the keys below the one that sorts to `place`, then of those that
 * equal it, and then of the rest. Each part keeps its order. */
static lz_array *split_order(lz_array *keys, int64_t place)
{
    if (!keys)
        return NULL;
    lz_device *device = lz_device_of(keys);
    int rank = lz_ndim(keys);
    const int64_t *shape = lz_shape(keys), size = lz_size(keys);
    lz_array *pivots =
        lz_order_statistics(keys, lz_from_host(device, LZ_INT64, 1, (int64_t[]){1}, &place));
    lz_array *is_less = lz_less(keys, pivots), *is_equal = lz_equal(keys, pivots);
    lz_array *less = running_count(is_less), *equal = running_count(is_equal);
    lz_array *all_less = lz_slice(less, -1, -1, LZ_NONE, 1);
    lz_array *all_equal = lz_slice(equal, -1, -1, LZ_NONE, 1);

    lz_array *positions = lz_positions_along(device, rank, shape, 1U << (rank - 1));
    lz_array *overtaking = lz_add(lz_subtract(all_less, less), lz_subtract(all_equal, equal));
    lz_array *count = lz_where(is_less, less, lz_add(all_less, equal));
    lz_array *move = lz_where(lz_logical_or(is_less, is_equal),
                              lz_subtract(lz_subtract(count, lz_int(1)), positions), overtaking);
    lz_array *offsets = lz_add(lz_record_iota(device, rank, shape), move);
    lz_array *order =
        lz_scatter_anew(size, lz_reshape(offsets, 1, &size), lz_reshape(positions, 1, &size));
    return lz_reshape(order, rank, shape);
}

static lz_array *order_keys(lz_array *x)
{
    return lz_map_op(LZ_OP_ORDER_KEY, &x, 1);
}

/* ---- Partitions ---- */

static bool check_places(const lz_array *x, int count, const int64_t *places, int *axis)
{
    if (!lz_check_array(x) || !lz_check_axis(axis, lz_ndim(x)) ||
        !lz_check_list(count, places, "places"))
        return false;
    int64_t length = lz_shape(x)[*axis];
    for (int i = 0; i < count && lz_size(x) > 0; i++) {
        if (places[i] < -length || places[i] >= length) {
            lz_fail(LZ_ERROR_VALUE,
                    "the place %" PRId64 " is out of range for a length of %" PRId64, places[i],
                    length);
            return false;
        }
    }
    return true;
}

/* Each further place would take as long again, so several are sorted for. */
static lz_array *partition(lz_array *x, int count, const int64_t *places, int axis,
                           bool gives_positions)
{
    if (!check_places(x, count, places, &axis))
        return NULL;
    if (count != 1 || !is_worth_splitting(x, axis))
        return (gives_positions ? lz_argsort : lz_sort)(x, axis, 0);
    int64_t place = places[0] + (places[0] < 0 ? lz_shape(x)[axis] : 0);
    lz_array *order = split_order(order_keys(lz_swapaxes(x, axis, -1)), place);
    order = lz_swapaxes(order, axis, -1);
    return gives_positions ? lz_contiguous(order) : lz_pick(x, order, axis);
}

lz_array *lz_partition(lz_array *x, int count, const int64_t *places, int axis)
{
    lz_call_begin(__func__);
    return lz_call_result(partition(x, count, places, axis, false));
}

lz_array *lz_argpartition(lz_array *x, int count, const int64_t *places, int axis)
{
    lz_call_begin(__func__);
    return lz_call_result(partition(x, count, places, axis, true));
}

/* ---- The largest or smallest elements ---- */

static lz_array *top_order(lz_array *rows, int64_t k, bool descends)
{
    if (!rows)
        return NULL;
    int last = lz_ndim(rows) - 1;
    if (k == 0 || k > row_length(rows) / 2 || !is_worth_splitting(rows, last))
        return lz_slice(lz_argsort(rows, -1, descends ? LZ_DESCENDING : 0), -1, 0, k, 1);
    lz_array *keys = descends ? lz_bitwise_invert(order_keys(rows)) : order_keys(rows);
    lz_array *chosen = lz_slice(split_order(keys, k - 1), last, 0, k, 1);
    return lz_pick(chosen, lz_argsort(lz_pick(keys, chosen, last), last, 0), last);
}

static lz_status top_k(lz_array *x, int64_t k, int axis, unsigned flags, lz_array **values,
                       lz_array **indices)
{
    if (!lz_check_array(x) || !lz_check_axis(&axis, lz_ndim(x)) ||
        !lz_check_flags(flags, LZ_SMALLEST))
        return lz_failure();
    if (k < 0 || k > lz_shape(x)[axis])
        return lz_fail(LZ_ERROR_VALUE, "%" PRId64 " elements cannot be taken from %" PRId64, k,
                       lz_shape(x)[axis]);
    lz_array *order = top_order(lz_swapaxes(x, axis, -1), k, !(flags & LZ_SMALLEST));
    order = lz_copy(lz_swapaxes(order, axis, -1));
    lz_array *picked = values ? lz_pick(x, order, axis) : order;
    if (!picked)
        return lz_failure();
    if (values)
        *values = lz_keep(picked);
    if (indices)
        *indices = lz_keep(order);
    return LZ_OK;
}

lz_status lz_top_k(lz_array *x, int64_t k, int axis, unsigned flags, lz_array **values,
                   lz_array **indices)
{
    lz_call_begin(__func__);
    if (values)
        *values = NULL;
    if (indices)
        *indices = NULL;
    return lz_call_status(top_k(x, k, axis, flags, values, indices));
}
