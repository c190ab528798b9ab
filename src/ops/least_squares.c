/* Least squares, by singular values. */
#include "ops/matrices.h"

#include <math.h>

enum { SOLUTION, RESIDUALS, RANK, SINGULAR_VALUES, RESULTS };

/* A tall problem becomes a square one with the same solution: the triangle of the QR of `a` and `b`
 * side by side. That never forms a matrix as large as `a`. */
static void reduce(lz_array **a, lz_array **b, int64_t n)
{
    lz_array *r = NULL;
    lz_qr(lz_concat(2, (lz_array *[]){*a, *b}, 1), 0, NULL, &r);
    r = lz_slice(r, 0, 0, n, 1);
    *a = lz_slice(r, 1, 0, n, 1);
    *b = lz_slice(r, 1, n, LZ_NONE, 1);
}

/* As in LAPACK, extreme values are scaled, since sums of them overflow where the solution fits. */
static lz_array *scales_over(lz_array *x, int count, const int *axes)
{
    return lz_moderating_scales(lz_vector_norm(x, INFINITY, count, axes, 0), true);
}

static bool check_problem(lz_matrices *stack, lz_array *a, lz_array *b)
{
    if (!lz_check_matrices(stack, a) || !lz_check_array(b) || !lz_promote_matrices(stack, b))
        return false;
    bool fits =
        lz_ndim(a) == 2 && (lz_ndim(b) == 1 || lz_ndim(b) == 2) && lz_shape(b)[0] == stack->m;
    if (!fits)
        lz_fail(LZ_ERROR_LINALG,
                "it takes one matrix, and right sides with as many rows, not %s and %s",
                lz_shape_text(lz_ndim(a), lz_shape(a)).text,
                lz_shape_text(lz_ndim(b), lz_shape(b)).text);
    return fits;
}

static lz_status least_squares(lz_array *a, lz_array *b, double rcond, lz_array **made)
{
    lz_matrices stack;
    if (!check_problem(&stack, a, b))
        return lz_failure();
    bool is_vector = lz_ndim(b) == 1;
    b = is_vector ? lz_expand_dims(b, 1, (int[]){1}) : b;
    bool is_moderate;
    lz_status status = lz_read(lz_logical_and(lz_is_moderate(&stack, a, LZ_ALL_AXES, NULL),
                                              lz_is_moderate(&stack, b, 1, (int[]){0})),
                               &is_moderate, sizeof is_moderate);
    if (status != LZ_OK)
        return status;
    a = lz_as(a, stack.working);
    b = lz_as(b, stack.working);
    lz_array *one = lz_ones(stack.device, lz_real_dtype(stack.working), 0, NULL);
    lz_array *a_scale = is_moderate ? one : scales_over(a, LZ_ALL_AXES, NULL);
    lz_array *b_scales = is_moderate ? one : scales_over(b, 1, (int[]){0});
    lz_array *small_a = lz_multiply(a, a_scale), *small_b = lz_multiply(b, b_scales), *u, *s, *vh;
    if (stack.m >= 2 * stack.n && lz_shape(b)[1] <= stack.n)
        reduce(&small_a, &small_b, stack.n);
    if (lz_svd(small_a, 0, &u, &s, &vh) != LZ_OK)
        return lz_failure();

    lz_array *counts = lz_greater(s, lz_multiply(lz_slice(s, 0, 0, 1, 1), lz_float(rcond)));
    if (lz_eval(1, &counts) != LZ_OK) /* else a second call would be planned again, to store it */
        return lz_failure();
    lz_array *divisors = lz_expand_dims(lz_where(counts, s, lz_int(1)), 1, (int[]){1});
    lz_array *parts = lz_where(lz_expand_dims(counts, 1, (int[]){1}),
                               lz_divide(lz_matmul(lz_adjoint(u), small_b), divisors), lz_int(0));
    lz_array *x = lz_multiply(lz_matmul(lz_adjoint(vh), parts), lz_divide(a_scale, b_scales));
    lz_array *squares = lz_square(lz_abs(lz_subtract(lz_matmul(a, x), b)));
    made[SOLUTION] = lz_round_result(&stack, is_vector ? lz_squeeze(x, 1, (int[]){1}) : x);
    made[RESIDUALS] = lz_round_result(&stack, lz_sum(squares, 1, (int[]){0}, LZ_AUTO, 0));
    made[RANK] = lz_count_nonzero(counts, LZ_ALL_AXES, NULL, 0);
    made[SINGULAR_VALUES] = lz_round_result(&stack, lz_divide(s, a_scale));
    return LZ_OK;
}

lz_status lz_lstsq(lz_array *a, lz_array *b, double rcond, lz_array **x, lz_array **residuals,
                   lz_array **rank, lz_array **singular_values)
{
    lz_call_begin(__func__);
    lz_array *made[RESULTS];
    return lz_call_results(least_squares(a, b, rcond, made), RESULTS, made,
                           (lz_array * *[]){x, residuals, rank, singular_values});
}
