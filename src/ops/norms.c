/* Norms and condition numbers. */
#include "ops/matrices.h"

#include <math.h>

static lz_array *as_inexact(lz_array *x)
{
    x = lz_as_array(x);
    return !x || lz_is_inexact(lz_dtype_of(x)) ? x : lz_as(x, LZ_FLOAT64);
}

/* lz_max of values that are not negative, so that the largest of none is 0. */
static lz_array *largest(lz_array *x, int count, const int *axes, unsigned flags)
{
    return x && lz_size(x) == 0 ? lz_sum(x, count, axes, LZ_AUTO, flags)
                                : lz_max(x, count, axes, flags);
}

static lz_array *squared_magnitude(lz_array *x)
{
    return lz_is_complex(lz_dtype_of(x)) ? lz_add(lz_square(lz_real(x)), lz_square(lz_imag(x)))
                                         : lz_square(x);
}

static lz_array *vector_norm(lz_array *x, double order, int count, const int *axes, unsigned flags)
{
    x = as_inexact(x);
    if (!x || !lz_check_flags(flags, LZ_KEEPDIMS))
        return NULL;
    if (order == 2)
        return lz_sqrt(lz_sum(squared_magnitude(x), count, axes, LZ_AUTO, flags));
    if (order == 1)
        return lz_sum(lz_abs(x), count, axes, LZ_AUTO, flags);
    if (order == 0)
        return lz_sum(lz_not_equal(x, lz_int(0)), count, axes, lz_real_dtype(lz_dtype_of(x)),
                      flags);
    if (isinf(order))
        return (order > 0 ? largest : lz_min)(lz_abs(x), count, axes, flags);
    lz_array *powers = lz_pow(lz_abs(x), lz_float(order));
    return lz_pow(lz_sum(powers, count, axes, LZ_AUTO, flags), lz_float(1 / order));
}

lz_array *lz_vector_norm(lz_array *x, double order, int count, const int *axes, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(vector_norm(x, order, count, axes, flags));
}

static lz_array *singular_values(lz_array *x)
{
    lz_array *s = NULL;
    lz_svd(x, 0, NULL, &s, NULL);
    return s;
}

/* As matrices of one column, in the place of those of `x`. */
static lz_array *singular_values_along(lz_array *x, const int *axes)
{
    const int last[] = {-2, -1};
    lz_array *s = singular_values(lz_moveaxis(x, 2, axes, last));
    return lz_moveaxis(lz_expand_dims(s, 1, &last[1]), 2, last, axes);
}

static lz_array *magnitudes_along(lz_array *x, int axis)
{
    return vector_norm(x, 1, 1, &axis, LZ_KEEPDIMS);
}

static lz_array *matrix_norm(lz_array *x, lz_norm norm, const int *axes, unsigned flags)
{
    uint32_t mask;
    if (!lz_check_array(x) || !lz_check_axes(2, axes, lz_ndim(x), &mask) ||
        !lz_check_flags(flags, LZ_KEEPDIMS))
        return NULL;
    switch (norm) {
    case LZ_NORM_FROBENIUS:
        return vector_norm(x, 2, 2, axes, flags);
    case LZ_NORM_NUCLEAR:
        return lz_sum(singular_values_along(x, axes), 2, axes, LZ_AUTO, flags);
    case LZ_NORM_1:
        return largest(magnitudes_along(x, axes[0]), 2, axes, flags);
    case LZ_NORM_MINUS_1:
        return lz_min(magnitudes_along(x, axes[0]), 2, axes, flags);
    case LZ_NORM_2:
        return largest(singular_values_along(x, axes), 2, axes, flags);
    case LZ_NORM_MINUS_2:
        return lz_min(singular_values_along(x, axes), 2, axes, flags);
    case LZ_NORM_INF:
        return largest(magnitudes_along(x, axes[1]), 2, axes, flags);
    case LZ_NORM_MINUS_INF:
        return lz_min(magnitudes_along(x, axes[1]), 2, axes, flags);
    }
    lz_fail(LZ_ERROR_VALUE, "%d is no lz_norm", (int)norm);
    return NULL;
}

lz_array *lz_matrix_norm(lz_array *x, lz_norm norm, int row_axis, int column_axis, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(matrix_norm(x, norm, (int[]){row_axis, column_axis}, flags));
}

/* NaN, or infinity, for a singular matrix. */
static lz_array *ratio_of_norms(lz_array *x, lz_norm norm)
{
    const int last[] = {-2, -1};
    if (norm == LZ_NORM_2 || norm == LZ_NORM_MINUS_2) {
        lz_array *s = singular_values(x);
        lz_array *most = lz_max(s, 1, &last[1], 0), *least = lz_min(s, 1, &last[1], 0);
        return norm == LZ_NORM_2 ? lz_divide(most, least) : lz_divide(least, most);
    }
    if (norm == LZ_NORM_NUCLEAR) {
        lz_array *s = singular_values(x), *sum = lz_sum(s, 1, &last[1], LZ_AUTO, 0);
        return lz_multiply(sum, lz_sum(lz_reciprocal(s), 1, &last[1], LZ_AUTO, 0));
    }
    lz_array *own = matrix_norm(x, norm, last, 0);
    return own ? lz_multiply(own, matrix_norm(lz_inverse_or_nan(x), norm, last, 0)) : NULL;
}

static lz_array *cond(lz_array *x, lz_norm norm)
{
    lz_matrices stack;
    bool takes_any_shape = norm == LZ_NORM_2 || norm == LZ_NORM_MINUS_2;
    if (!(takes_any_shape ? lz_check_matrices : lz_check_square)(&stack, x))
        return NULL;
    if (stack.m == 0 || stack.n == 0) {
        lz_fail(LZ_ERROR_LINALG, "it is not defined on empty matrices");
        return NULL;
    }
    lz_array *ratio = ratio_of_norms(lz_as(x, stack.working), norm);
    lz_array *has_nan = lz_any(lz_isnan(x), 2, (int[]){-2, -1}, 0);
    lz_array *is_singular = lz_logical_and(lz_isnan(ratio), lz_logical_not(has_nan));
    return lz_round_result(&stack, lz_where(is_singular, lz_float(INFINITY), ratio));
}

lz_array *lz_cond(lz_array *x, lz_norm norm)
{
    lz_call_begin(__func__);
    return lz_call_result(cond(x, norm));
}
