/* Ranks and pseudo-inverses, which drop the small singular values. */
#include "ops/matrices.h"

#include <float.h>

enum { U, S, VH, FACTORS };

static const int last[] = {-1};

/* Vectors as matrices of one row, which scale or pick columns. */
static lz_array *as_rows(lz_array *x)
{
    return lz_expand_dims(x, 1, (int[]){-2});
}

static lz_status hermitian_svd(lz_array *x, bool wants_vectors, lz_array **made)
{
    lz_array *values, *vectors;
    if (lz_eigh(x, 0, &values, wants_vectors ? &vectors : NULL) != LZ_OK)
        return lz_failure();
    lz_array *order = lz_flip(lz_argsort(lz_abs(values), -1, 0), 1, last);
    values = lz_take_along_axis(values, order, -1);
    made[S] = lz_abs(values);
    if (wants_vectors) {
        made[U] = lz_take_along_axis(vectors, as_rows(order), -1);
        made[VH] = lz_adjoint(lz_where(as_rows(lz_signbit(values)), lz_negative(made[U]), made[U]));
    }
    return made[S] && (!wants_vectors || made[VH]) ? LZ_OK : lz_failure();
}

lz_status lz_hermitian_svd(lz_array *x, lz_array **u, lz_array **s, lz_array **vh)
{
    lz_call_begin(__func__);
    lz_array *made[FACTORS] = {0};
    return lz_call_results(hermitian_svd(x, u || vh, made), FACTORS, made,
                           (lz_array * *[]){u, s, vh});
}

static bool decompose(lz_array *x, unsigned flags, bool wants_vectors, lz_array **made)
{
    if (!lz_check_flags(flags, LZ_HERMITIAN))
        return false;
    if (flags & LZ_HERMITIAN)
        return hermitian_svd(x, wants_vectors, made) == LZ_OK;
    return lz_svd(x, 0, wants_vectors ? &made[U] : NULL, &made[S],
                  wants_vectors ? &made[VH] : NULL) == LZ_OK;
}

static lz_array *for_each_value(lz_array *tolerance)
{
    return tolerance && lz_ndim(tolerance) > 0 ? lz_expand_dims(tolerance, 1, last) : tolerance;
}

/* Which of these descending singular values count. */
static lz_array *significant(lz_array *s, lz_array *atol, lz_array *rtol)
{
    lz_array *relative = lz_multiply(for_each_value(rtol), lz_slice(s, -1, 0, 1, 1));
    return lz_greater(s, lz_add(for_each_value(atol), relative));
}

static lz_array *matrix_rank(lz_array *x, lz_array *atol, lz_array *rtol, unsigned flags)
{
    lz_array *made[FACTORS] = {0};
    if (!decompose(x, flags, false, made))
        return NULL;
    return lz_count_nonzero(significant(made[S], atol, rtol), 1, last, 0);
}

lz_array *lz_matrix_rank(lz_array *x, lz_array *atol, lz_array *rtol, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(matrix_rank(x, atol, rtol, flags));
}

static lz_array *pinv(lz_array *x, lz_array *rtol, unsigned flags)
{
    lz_array *made[FACTORS] = {0};
    if (!decompose(x, flags, true, made))
        return NULL;
    lz_array *weights =
        lz_where(significant(made[S], lz_int(0), rtol), lz_reciprocal(made[S]), lz_int(0));
    return lz_matmul(lz_adjoint(made[VH]), lz_adjoint(lz_multiply(made[U], as_rows(weights))));
}

lz_array *lz_pinv(lz_array *x, lz_array *rtol, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(pinv(x, rtol, flags));
}

static lz_array *default_rtol(lz_array *x)
{
    lz_matrices stack;
    if (!lz_check_matrices(&stack, x))
        return NULL;
    double epsilon = lz_real_dtype(stack.dtype) == LZ_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    return lz_float((double)(stack.m > stack.n ? stack.m : stack.n) * epsilon);
}

lz_array *lz_default_rtol(lz_array *x)
{
    lz_call_begin(__func__);
    return lz_call_result(default_rtol(x));
}
