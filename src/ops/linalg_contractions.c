/* vecdot, tensordot and multi_dot. */
#include "ops/compose.h"
#include "ops/contraction_order.h"
#include "ops/linalg.h"

#include <stdlib.h>

lz_array *lz_sum_of_products(lz_array *a, lz_array *b, lz_dtype dtype, int axis)
{
    lz_dtype working = lz_register_dtype(dtype);
    a = a && lz_dtype_of(a) == working ? a : lz_as(a, working);
    b = b && lz_dtype_of(b) == working ? b : lz_as(b, working);
    if (dtype == LZ_BOOL)
        return lz_any(lz_logical_and(a, b), 1, &axis, 0);
    return lz_sum(lz_multiply(a, b), 1, &axis, working, 0);
}

static lz_array *refuse_lengths(const lz_array *a, int a_axis, const lz_array *b, int b_axis)
{
    lz_fail(LZ_ERROR_SHAPE, "axis %d of shape %s and axis %d of shape %s must have one length",
            a_axis, lz_shape_text(lz_ndim(a), lz_shape(a)).text, b_axis,
            lz_shape_text(lz_ndim(b), lz_shape(b)).text);
    return NULL;
}

/* ---- vecdot ---- */

static lz_array *vecdot(lz_array *a, lz_array *b, int axis)
{
    if (!lz_check_array(a) || !lz_check_array(b))
        return NULL;
    int rank = lz_ndim(a) > lz_ndim(b) ? lz_ndim(a) : lz_ndim(b);
    if (!lz_check_axis(&axis, rank))
        return NULL;
    /* The summed axis does not broadcast: both operands have it, at one length. */
    int from_end = axis - rank;
    int a_axis = from_end;
    int b_axis = from_end;
    if (!lz_check_axis(&a_axis, lz_ndim(a)) || !lz_check_axis(&b_axis, lz_ndim(b)))
        return NULL;
    if (lz_shape(a)[a_axis] != lz_shape(b)[b_axis])
        return refuse_lengths(a, a_axis, b, b_axis);
    lz_dtype dtype = lz_promote(lz_dtype_of(a), lz_dtype_of(b));
    lz_array *left = lz_is_complex(lz_dtype_of(a)) ? lz_conj(a) : a;
    return lz_as(lz_sum_of_products(left, b, dtype, axis), dtype);
}

lz_array *lz_vecdot(lz_array *a, lz_array *b, int axis)
{
    lz_call_begin(__func__);
    return lz_call_result(vecdot(a, b, axis));
}

/* ---- tensordot ---- */

/* An operand's axes, parted into those that are summed and those that are kept. */
typedef struct parted_axes {
    int summed[LZ_MAX_RANK], kept[LZ_MAX_RANK];
    int summed_count, kept_count;
} parted_axes;

static bool part_axes(const lz_array *x, int count, const int *axes, parted_axes *parted)
{
    uint32_t mask;
    if (!lz_check_list(count, axes, "axes") || !lz_check_axes(count, axes, lz_ndim(x), &mask))
        return false;
    *parted = (parted_axes){.summed_count = count};
    for (int i = 0; i < count; i++)
        parted->summed[i] = axes[i] < 0 ? axes[i] + lz_ndim(x) : axes[i];
    for (int d = 0; d < lz_ndim(x); d++)
        if (!lz_has_axis(mask, d))
            parted->kept[parted->kept_count++] = d;
    return true;
}

/* `x` as a matrix of its kept axes by its summed ones: a view wherever strides allow. */
static lz_array *flatten_parts(lz_array *x, const parted_axes *parted)
{
    int order[LZ_MAX_RANK];
    int64_t shape[] = {1, 1};
    for (int d = 0; d < lz_ndim(x); d++) {
        bool summed = d >= parted->kept_count;
        order[d] = summed ? parted->summed[d - parted->kept_count] : parted->kept[d];
        shape[summed] *= lz_shape(x)[order[d]];
    }
    return lz_reshape(lz_permute_dims(x, lz_ndim(x), order), 2, shape);
}

static lz_array *contract(lz_array *a, const parted_axes *left, lz_array *b,
                          const parted_axes *right)
{
    int64_t shape[2 * LZ_MAX_RANK];
    int rank = 0;
    for (int i = 0; i < left->kept_count; i++)
        shape[rank++] = lz_shape(a)[left->kept[i]];
    for (int i = 0; i < right->kept_count; i++)
        shape[rank++] = lz_shape(b)[right->kept[i]];
    if (!lz_check_result_rank(rank))
        return NULL;
    lz_array *rows = flatten_parts(a, left);
    lz_array *columns = lz_matrix_transpose(flatten_parts(b, right));
    /* With nothing to sum it is an outer product, which fuses with its neighbours. */
    lz_array *matrix = left->summed_count ? lz_matmul(rows, columns) : lz_multiply(rows, columns);
    return lz_reshape(matrix, rank, shape);
}

static lz_array *tensordot(lz_array *a, lz_array *b, int count, const int *a_axes,
                           const int *b_axes)
{
    if (!lz_check_array(a) || !lz_check_array(b))
        return NULL;
    parted_axes left;
    parted_axes right;
    if (!part_axes(a, count, a_axes, &left) || !part_axes(b, count, b_axes, &right))
        return NULL;
    for (int i = 0; i < count; i++)
        if (lz_shape(a)[left.summed[i]] != lz_shape(b)[right.summed[i]])
            return refuse_lengths(a, left.summed[i], b, right.summed[i]);
    if (lz_is_scalar(a) || lz_is_scalar(b))
        return lz_multiply(a, b);
    return contract(a, &left, b, &right);
}

lz_array *lz_tensordot(lz_array *a, lz_array *b, int count, const int *a_axes, const int *b_axes)
{
    lz_call_begin(__func__);
    return lz_call_result(tensordot(a, b, count, a_axes, b_axes));
}

/* ---- multi_dot ---- */

static bool check_chain(int count, lz_array *const *factors)
{
    if (!lz_check_list(count, factors, "matrices"))
        return false;
    if (count < 2) {
        lz_fail(LZ_ERROR_VALUE, "it needs at least two arrays, not %d", count);
        return false;
    }
    for (int i = 0; i < count; i++) {
        if (!lz_check_array(factors[i]))
            return false;
        int rank = lz_ndim(factors[i]);
        if (rank != 2 && (rank != 1 || (i > 0 && i + 1 < count))) {
            lz_fail(LZ_ERROR_LINALG,
                    "it takes matrices, and at either end a vector, but array %d has shape %s", i,
                    lz_shape_text(rank, lz_shape(factors[i])).text);
            return false;
        }
    }
    return true;
}

static lz_array *multiply_run(int count, lz_array *const *factors, const int *splits, int start,
                              int end)
{
    if (end == start + 1)
        return factors[start];
    int at = splits[((size_t)start * ((size_t)count + 1)) + end];
    lz_array *first = multiply_run(count, factors, splits, start, at);
    return first ? lz_matmul(first, multiply_run(count, factors, splits, at, end)) : NULL;
}

static lz_array *multi_dot(int count, lz_array *const *factors)
{
    if (!check_chain(count, factors))
        return NULL;
    int64_t *sides = malloc(((size_t)count + 1) * sizeof *sides);
    int *splits = NULL;
    if (sides) {
        for (int i = 0; i < count; i++)
            sides[i] = i == 0 && lz_ndim(factors[0]) == 1 ? 1 : lz_shape(factors[i])[0];
        sides[count] = lz_ndim(factors[count - 1]) == 1 ? 1 : lz_shape(factors[count - 1])[1];
        splits = lz_find_chain_order(count, sides);
    }
    if (!splits)
        lz_fail_host_memory();
    lz_array *product = splits ? multiply_run(count, factors, splits, 0, count) : NULL;
    free(splits);
    free(sides);
    return product;
}

lz_array *lz_multi_dot(int count, lz_array *const *matrices)
{
    lz_call_begin(__func__);
    return lz_call_result(multi_dot(count, matrices));
}
