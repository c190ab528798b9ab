/* Reductions, each composed of elementwise operations and folds. The input keeps its shape
 * throughout, so that what produces it fuses into the fold. */
#include "array/handle.h"
#include "array/masked.h"
#include "ops/compose.h"

#include <math.h>

typedef struct reduction {
    lz_array *x;
    lz_device *device;
    lz_dtype dtype; /* of `x` */
    uint32_t axes;
    int64_t length; /* elements folded into each result */
    bool keeps_axes;
    bool skips_nan; /* false for a dtype that has no NaN */
    lz_array *mask; /* of the elements that count, or NULL for all */
} reduction;

/* lz_as, with no alias made. Every result here comes from a fold, so none is an argument. */
static lz_array *as(lz_array *x, lz_dtype dtype)
{
    return x && x->device && x->dtype == dtype ? x : lz_as(x, dtype);
}

static bool prepare(reduction *task, lz_array *x, int count, const int *axes, unsigned flags)
{
    x = lz_as_array(x);
    if (!x || !lz_check_flags(flags, LZ_KEEPDIMS | LZ_SKIP_NAN) ||
        !lz_check_axes(count, axes, x->layout->view.rank, &task->axes))
        return false;
    task->x = x;
    task->mask = NULL;
    task->device = x->device;
    task->dtype = x->dtype;
    task->keeps_axes = (flags & LZ_KEEPDIMS) != 0;
    task->skips_nan = (flags & LZ_SKIP_NAN) && lz_is_inexact(task->dtype);
    task->length = 1;
    const lz_view *view = lz_view_of(x);
    for (int axis = 0; axis < view->rank; axis++)
        if (lz_has_axis(task->axes, axis))
            task->length *= view->shape[axis];
    return true;
}

/* The same, where a selection by a mask may be reduced as it lies, over the whole index space. */
static bool prepare_masked(reduction *task, lz_array *x, int count, const int *axes, unsigned flags)
{
    bool takes_all = count == LZ_ALL_AXES || (count == 1 && axes && (*axes == 0 || *axes == -1));
    lz_masked parts;
    if (!takes_all || (flags & LZ_KEEPDIMS) || !lz_masked_parts(x, &parts))
        return prepare(task, x, count, axes, flags);
    if (!prepare(task, parts.values, LZ_ALL_AXES, NULL, flags))
        return false;
    task->mask = parts.mask;
    lz_count_passes(&parts, 1);
    return true;
}

static bool counts_all(const reduction *task)
{
    return !task->skips_nan && !task->mask;
}

/* The same reduction, with results that broadcast against the input. */
static reduction keeping_axes(const reduction *task)
{
    reduction kept = *task;
    kept.keeps_axes = true;
    return kept;
}

/* ---- Folds ---- */

/* Stores the shape of the result, and gives its rank. */
static int result_shape(const reduction *task, int64_t *shape)
{
    const lz_view *view = lz_view_of(task->x);
    int rank = 0;
    for (int axis = 0; axis < view->rank; axis++) {
        if (!lz_has_axis(task->axes, axis))
            shape[rank++] = view->shape[axis];
        else if (task->keeps_axes)
            shape[rank++] = 1;
    }
    return rank;
}

/* Folds `values`, which have the input's shape, in their own dtype. */
static lz_array *fold(const reduction *task, lz_op op, lz_array *values)
{
    if (!values)
        return NULL;
    int64_t shape[LZ_MAX_RANK];
    int rank = result_shape(task, shape);
    lz_dtype dtype = values->dtype;
    lz_array identity = lz_stack_scalar(dtype, lz_op_identity(op, dtype));
    if (task->length == 0)
        return lz_record_fill(task->device, rank, shape, &identity);
    /* Even a sum of one term starts from 0, which turns a negative zero positive. */
    if (task->length == 1)
        return lz_reshape(op == LZ_OP_ADD ? lz_add(values, &identity) : lz_copy(values), rank,
                          shape);
    lz_node_spec spec = {.kind = LZ_NODE_REDUCE,
                         .op = op,
                         .axes = task->axes,
                         .device = task->device,
                         .dtype = dtype,
                         .rank = rank,
                         .shape = shape};
    return lz_record_checked(&spec, 2, (lz_array *[]){values, &identity});
}

/* Kernels compensate real sums, so a complex sum is two of those. */
static lz_array *total(const reduction *task, lz_array *values)
{
    if (!values || !lz_is_complex(values->dtype))
        return fold(task, LZ_OP_ADD, values);
    lz_array *real = fold(task, LZ_OP_ADD, lz_real(values));
    return lz_make_complex(real, fold(task, LZ_OP_ADD, lz_imag(values)));
}

/* Which elements count, unless all do. */
static lz_array *presence(const reduction *task)
{
    if (!task->skips_nan)
        return task->mask;
    lz_array *is_number = lz_logical_not(lz_isnan(task->x));
    return task->mask ? lz_logical_and(task->mask, is_number) : is_number;
}

/* `values`, with `neutral` for each element that does not count. */
static lz_array *present(const reduction *task, lz_array *values, double neutral)
{
    if (!values || counts_all(task))
        return values;
    return lz_where(presence(task), values, lz_constant(lz_dtype_of(values), neutral));
}

/* The input cast to `dtype`, ready to be folded. */
static lz_array *terms(const reduction *task, lz_dtype dtype, double neutral)
{
    return present(task, as(as(task->x, dtype), lz_register_dtype(dtype)), neutral);
}

/* ---- Sums and products ---- */

static lz_array *sum_or_product(lz_op op, lz_array *x, int count, const int *axes, lz_dtype dtype,
                                unsigned flags)
{
    reduction task;
    if (!prepare_masked(&task, x, count, axes, flags))
        return NULL;
    if (dtype == LZ_AUTO)
        dtype = lz_total_dtype(task.dtype);
    if (!lz_check_dtype(task.device, dtype))
        return NULL;
    if (op == LZ_OP_ADD)
        return as(total(&task, terms(&task, dtype, 0)), dtype);
    return as(fold(&task, op, terms(&task, dtype, 1)), dtype);
}

lz_array *lz_sum(lz_array *x, int count, const int *axes, lz_dtype dtype, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(sum_or_product(LZ_OP_ADD, x, count, axes, dtype, flags));
}

lz_array *lz_prod(lz_array *x, int count, const int *axes, lz_dtype dtype, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(sum_or_product(LZ_OP_MULTIPLY, x, count, axes, dtype, flags));
}

/* ---- Moments ---- */

/* How many elements count toward each result, as a real `dtype`. */
static lz_array *population(const reduction *task, lz_dtype dtype)
{
    if (counts_all(task))
        return as(lz_int(task->length), dtype);
    return as(total(task, as(presence(task), LZ_INT64)), dtype);
}

/* The mean in the register dtype of `dtype`, or for an integer in that of its totals. */
static lz_array *average(const reduction *task, lz_dtype dtype)
{
    lz_array *sum = total(task, terms(task, dtype, 0));
    if (lz_is_inexact(dtype))
        return lz_divide(sum, population(task, lz_real_dtype(lz_register_dtype(dtype))));
    return lz_trunc_divide(sum, population(task, lz_total_dtype(dtype)));
}

static lz_array *mean(lz_array *x, int count, const int *axes, lz_dtype dtype, unsigned flags)
{
    reduction task;
    if (!prepare_masked(&task, x, count, axes, flags))
        return NULL;
    if (dtype == LZ_AUTO)
        dtype = lz_is_inexact(task.dtype) ? task.dtype : LZ_FLOAT64;
    if (!lz_check_dtype(task.device, dtype))
        return NULL;
    if (dtype == LZ_BOOL) {
        lz_fail(LZ_ERROR_TYPE, "a mean cannot have the dtype bool");
        return NULL;
    }
    return as(average(&task, dtype), dtype);
}

lz_array *lz_mean(lz_array *x, int count, const int *axes, lz_dtype dtype, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(mean(x, count, axes, dtype, flags));
}

/* Two passes, since the sum of squares less the squared sum cancels. `real` is no 16-bit float. */
static lz_array *squared_deviations(const reduction *task, lz_dtype real)
{
    bool is_complex = lz_is_complex(task->dtype);
    lz_dtype dtype = is_complex ? lz_promote(real, LZ_COMPLEX64) : real;
    reduction kept = keeping_axes(task);
    lz_array *deviations = lz_subtract(as(task->x, dtype), average(&kept, dtype));
    lz_array *squares = lz_square(is_complex ? lz_real(deviations) : deviations);
    if (is_complex)
        squares = lz_add(squares, lz_square(lz_imag(deviations)));
    return total(task, present(task, squares, 0));
}

/* With too few elements, NumPy's var divides by 0 and its nanvar gives NaN. */
static lz_array *degrees_of_freedom(const reduction *task, lz_dtype real, double correction)
{
    if (counts_all(task)) {
        double freedom = (double)task->length - correction;
        return lz_constant(real, freedom < 0 ? 0 : freedom);
    }
    lz_array *freedom = lz_subtract(population(task, real), lz_float(correction));
    return lz_where(lz_greater(freedom, lz_float(0)), freedom, lz_float(task->skips_nan ? NAN : 0));
}

static lz_array *spread(bool takes_root, lz_array *x, int count, const int *axes, double correction,
                        lz_dtype dtype, unsigned flags)
{
    reduction task;
    if (!prepare_masked(&task, x, count, axes, flags))
        return NULL;
    if (dtype == LZ_AUTO)
        dtype = lz_is_inexact(task.dtype) ? lz_real_dtype(task.dtype) : LZ_FLOAT64;
    if (!lz_check_dtype(task.device, dtype))
        return NULL;
    if (!lz_is_inexact(dtype)) {
        lz_fail(LZ_ERROR_TYPE, "the result needs a floating dtype, not %s", lz_dtype_name(dtype));
        return NULL;
    }
    lz_dtype real = lz_register_dtype(lz_real_dtype(dtype));
    lz_array *squares = squared_deviations(&task, real);
    lz_array *variance = lz_divide(squares, degrees_of_freedom(&task, real, correction));
    return as(takes_root ? lz_sqrt(variance) : variance, dtype);
}

lz_array *lz_var(lz_array *x, int count, const int *axes, double correction, lz_dtype dtype,
                 unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(spread(false, x, count, axes, correction, dtype, flags));
}

lz_array *lz_std(lz_array *x, int count, const int *axes, double correction, lz_dtype dtype,
                 unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(spread(true, x, count, axes, correction, dtype, flags));
}

/* ---- Extremes. `op` is MAXIMUM or MINIMUM. ---- */

static bool check_not_empty(const reduction *task)
{
    if (task->length > 0)
        return true;
    lz_fail(LZ_ERROR_VALUE, "the reduced axes of the shape %s are empty, so they have no extreme",
            lz_shape_text(lz_ndim(task->x), lz_shape(task->x)).text);
    return false;
}

static lz_op extreme_op(const reduction *task, lz_op op)
{
    if (!task->skips_nan)
        return op;
    return op == LZ_OP_MAXIMUM ? LZ_OP_FMAX : LZ_OP_FMIN;
}

static lz_array *extreme(lz_op op, lz_array *x, int count, const int *axes, unsigned flags)
{
    reduction task;
    if (!prepare_masked(&task, x, count, axes, flags) || !check_not_empty(&task))
        return NULL;
    lz_array *values = as(task.x, lz_register_dtype(task.dtype));
    op = extreme_op(&task, op);
    if (!task.mask || !values)
        return as(fold(&task, op, values), task.dtype);
    lz_array identity = lz_stack_scalar(values->dtype, lz_op_identity(op, values->dtype));
    lz_array *result = as(fold(&task, op, lz_where(task.mask, values, &identity)), task.dtype);
    return lz_record_check(result, lz_logical_not(fold(&task, LZ_OP_MAXIMUM, task.mask)),
                           LZ_ERROR_VALUE, "the mask selects nothing, so there is no extreme",
                           false);
}

lz_array *lz_max(lz_array *x, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(extreme(LZ_OP_MAXIMUM, x, count, axes, flags));
}

lz_array *lz_min(lz_array *x, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(extreme(LZ_OP_MINIMUM, x, count, axes, flags));
}

static lz_array *first_extreme(const reduction *task, lz_op op)
{
    int64_t shape[LZ_MAX_RANK];
    int rank = result_shape(task, shape);
    /* These zeros read the input, so that they have its taints. */
    if (task->length == 1)
        return lz_reshape(lz_where(lz_equal(task->x, task->x), lz_int(0), lz_int(0)), rank, shape);
    lz_node_spec spec = {.kind = LZ_NODE_LOCATE,
                         .op = extreme_op(task, op),
                         .axes = task->axes,
                         .device = task->device,
                         .dtype = LZ_INT64,
                         .rank = rank,
                         .shape = shape};
    return lz_record_checked(&spec, 1, &task->x);
}

static lz_array *locate(lz_op op, lz_array *x, int count, const int *axes, unsigned flags)
{
    reduction task;
    if (!prepare(&task, x, count, axes, flags & ~(unsigned)LZ_ALLOW_ALL_NAN) ||
        !check_not_empty(&task))
        return NULL;
    lz_array *positions = first_extreme(&task, op);
    if (!task.skips_nan || (flags & LZ_ALLOW_ALL_NAN))
        return positions;
    return lz_record_check(positions, fold(&task, LZ_OP_MINIMUM, lz_isnan(task.x)), LZ_ERROR_VALUE,
                           "a slice of nothing but NaN has no position of an extreme", false);
}

lz_array *lz_argmax(lz_array *x, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(locate(LZ_OP_MAXIMUM, x, count, axes, flags));
}

lz_array *lz_argmin(lz_array *x, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(locate(LZ_OP_MINIMUM, x, count, axes, flags));
}

/* ---- Truth ---- */

/* Folds whether each element is not zero, as a `dtype`. */
static lz_array *fold_truth(lz_op op, lz_dtype dtype, lz_array *x, int count, const int *axes,
                            unsigned flags)
{
    reduction task;
    if (!prepare_masked(&task, x, count, axes, flags))
        return NULL;
    return fold(&task, op, as(terms(&task, LZ_BOOL, op == LZ_OP_MINIMUM), dtype));
}

lz_array *lz_any(lz_array *x, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(fold_truth(LZ_OP_MAXIMUM, LZ_BOOL, x, count, axes, flags));
}

lz_array *lz_all(lz_array *x, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(fold_truth(LZ_OP_MINIMUM, LZ_BOOL, x, count, axes, flags));
}

lz_array *lz_count_nonzero(lz_array *x, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(fold_truth(LZ_OP_ADD, LZ_INT64, x, count, axes, flags));
}
