/* Running results along an axis: sums, products and the other associative ops. */
#include "device/device.h"
#include "ops/compose.h"
#include "ops/scan.h"

/* `x` in the shape (outer, length, inner), as a view where its strides allow. */
static lz_array *as_lines(lz_array *x, int axis)
{
    const lz_view *view = lz_view_of(x);
    int64_t shape[] = {
        lz_shape_size(axis, view->shape),
        view->shape[axis],
        lz_shape_size(view->rank - axis - 1, view->shape + axis + 1),
    };
    return lz_reshape(x, 3, shape);
}

lz_array *lz_scan(lz_array *x, int op, int axis, lz_dtype dtype)
{
    if (!x)
        return NULL;
    lz_node_spec spec = {
        .kind = LZ_NODE_SCAN,
        .op = op,
        .device = lz_device_of(x),
        .dtype = dtype,
        .rank = lz_ndim(x),
        .shape = lz_shape(x),
    };
    /* A generated kernel widens integers as it reads them, which saves a pass. */
    bool casts = !spec.device->info.target.interprets && !lz_is_inexact(lz_dtype_of(x));
    lz_array *input = casts ? x : lz_as(x, dtype);
    lz_array *lines = input ? as_lines(input, axis) : NULL;
    return lz_record(&spec, 1, &lines);
}

static lz_array *with_initial(lz_array *totals, int axis, lz_array *initial)
{
    if (!totals)
        return NULL;
    lz_view first = *lz_view_of(totals);
    first.shape[axis] = 1;
    lz_array *start =
        lz_full(lz_device_of(totals), lz_dtype_of(totals), first.rank, first.shape, initial);
    return lz_concat(2, (lz_array *[]){start, totals}, axis);
}

static lz_array *cumulative(lz_array *x, int op, int axis, lz_dtype dtype, unsigned flags)
{
    if (!lz_check_array(x) || !lz_check_flags(flags, LZ_SKIP_NAN | LZ_INCLUDE_INITIAL))
        return NULL;
    x = lz_as_array(x);
    if (x && lz_ndim(x) == 0)
        x = lz_reshape(x, 1, (int64_t[]){1});
    if (!x || !lz_check_axis(&axis, lz_ndim(x)))
        return NULL;
    if (dtype == LZ_AUTO)
        dtype = lz_total_dtype(lz_dtype_of(x));
    if (!lz_check_dtype(lz_device_of(x), dtype))
        return NULL;

    lz_array *initial = lz_bool(op == LZ_OP_MULTIPLY);
    if ((flags & LZ_SKIP_NAN) && lz_is_inexact(lz_dtype_of(x)))
        x = lz_where(lz_isnan(x), initial, x);
    lz_array *totals = lz_scan(x, op, axis, dtype);
    return flags & LZ_INCLUDE_INITIAL ? with_initial(totals, axis, initial) : totals;
}

lz_array *lz_cumulative_sum(lz_array *x, int axis, lz_dtype dtype, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(cumulative(x, LZ_OP_ADD, axis, dtype, flags));
}

lz_array *lz_cumulative_prod(lz_array *x, int axis, lz_dtype dtype, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(cumulative(x, LZ_OP_MULTIPLY, axis, dtype, flags));
}

/* The op that the scan routines have for it on this dtype, or 0 if it is not associative. */
static int scanned_op(lz_op op, lz_dtype dtype)
{
    switch (op) {
    case LZ_OP_FMAX:
        return lz_is_inexact(dtype) ? (int)op : LZ_OP_MAXIMUM;
    case LZ_OP_FMIN:
        return lz_is_inexact(dtype) ? (int)op : LZ_OP_MINIMUM;
    case LZ_OP_ADD:
    case LZ_OP_MULTIPLY:
    case LZ_OP_MAXIMUM:
    case LZ_OP_MINIMUM:
    case LZ_OP_BITWISE_AND:
    case LZ_OP_BITWISE_OR:
    case LZ_OP_BITWISE_XOR:
    case LZ_OP_HYPOT:
    case LZ_OP_LOGADDEXP:
        return (int)op;
    default:
        return (int)lz_bitwise_form(op);
    }
}

static lz_array *accumulate(lz_op op, lz_array *x, int axis, lz_dtype dtype)
{
    if (!lz_check_array(x) || (dtype != LZ_AUTO && !lz_check_dtype(NULL, dtype)))
        return NULL;
    lz_dtype given = dtype == LZ_AUTO ? lz_dtype_of(x) : dtype;
    if (!scanned_op(op, given)) {
        lz_fail(LZ_ERROR_VALUE, "the op must be associative");
        return NULL;
    }
    if (op == LZ_OP_ADD || op == LZ_OP_MULTIPLY)
        return cumulative(x, (int)op, axis, dtype, 0);
    lz_signature signature;
    if (!lz_op_signature((int)op, given, &signature) || (dtype && signature.result != dtype)) {
        lz_fail(LZ_ERROR_TYPE, "%s cannot accumulate in %s", lz_ops[op].name, lz_dtype_name(given));
        return NULL;
    }
    dtype = signature.result;
    return cumulative(lz_as(x, dtype), scanned_op(op, dtype), axis, dtype, 0);
}

lz_array *lz_cumulative(lz_op op, lz_array *x, int axis, lz_dtype dtype)
{
    lz_call_begin(__func__);
    return lz_call_result(accumulate(op, x, axis, dtype));
}
