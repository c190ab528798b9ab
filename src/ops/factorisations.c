/* Cholesky's, QR, singular values and eigenvalues. */
#include "ops/matrices.h"

static int triangle_option(unsigned flags)
{
    return flags & LZ_UPPER ? LZ_FACTOR_UPPER : 0;
}

static int vectors_option(bool wanted, unsigned flags)
{
    return !wanted ? 0 : LZ_FACTOR_VECTORS | (flags & LZ_FULL_MATRICES ? LZ_FACTOR_FULL : 0);
}

static lz_array *triangle_of(lz_array *x, unsigned flags)
{
    return (flags & LZ_UPPER ? lz_triu : lz_tril)(x, 0);
}

static lz_status factorise(const lz_call_kind *kind, int option, const lz_matrices *stack,
                           lz_array *x, lz_array **results)
{
    return lz_factorise(kind, option, 1, (lz_array *[]){lz_pack_matrices(stack, x)}, results);
}

static lz_array *finished(const lz_matrices *stack, lz_array *result)
{
    return lz_round_result(stack, lz_unpack_result(stack, result));
}

/* Orthonormal columns or rows. Those of an empty matrix are the identity's. */
static lz_array *finished_basis(const lz_matrices *stack, lz_array *result)
{
    lz_array *basis = finished(stack, result);
    if (basis && (stack->m == 0 || stack->n == 0) && lz_size(basis) > 0) {
        int64_t side = lz_shape(result)[1];
        lz_assign(basis, lz_eye(stack->device, stack->dtype, side, side, 0));
    }
    return basis;
}

static lz_array *cholesky(lz_array *x, unsigned flags)
{
    lz_matrices stack;
    lz_array *results[2] = {0};
    if (!lz_check_square(&stack, x) || !lz_check_flags(flags, LZ_UPPER) ||
        factorise(&lz_cholesky_kind, triangle_option(flags), &stack, x, results) != LZ_OK ||
        lz_check_info(results[1], "Matrix is not positive definite") != LZ_OK)
        return NULL;
    return triangle_of(finished(&stack, results[0]), flags);
}

lz_array *lz_cholesky(lz_array *x, unsigned flags)
{
    lz_call_begin(__func__);
    return lz_call_result(cholesky(x, flags));
}

/* ---- QR ---- */

static lz_status qr(lz_array *x, unsigned flags, bool wants_q, lz_array **made)
{
    lz_matrices stack;
    lz_array *results[3] = {0};
    if (!lz_check_matrices(&stack, x) || !lz_check_flags(flags, LZ_FULL_MATRICES) ||
        factorise(&lz_qr_kind, vectors_option(wants_q, flags), &stack, x, results) != LZ_OK)
        return lz_failure();
    int64_t rows = flags & LZ_FULL_MATRICES ? stack.m : stack.n;
    made[0] = wants_q ? finished_basis(&stack, results[2]) : NULL;
    made[1] = lz_triu(finished(&stack, lz_slice(results[0], 2, 0, rows, 1)), 0);
    return LZ_OK;
}

lz_status lz_qr(lz_array *x, unsigned flags, lz_array **q, lz_array **r)
{
    lz_call_begin(__func__);
    lz_array *made[2] = {0};
    return lz_call_results(qr(x, flags, q != NULL, made), 2, made, (lz_array * *[]){q, r});
}

lz_status lz_qr_reflectors(lz_array *x, lz_array **factors, lz_array **scales)
{
    lz_call_begin(__func__);
    lz_matrices stack;
    lz_array *made[2] = {0};
    lz_status status =
        lz_check_matrices(&stack, x) ? factorise(&lz_qr_kind, 0, &stack, x, made) : lz_failure();
    for (int i = 0; i < 2 && status == LZ_OK; i++)
        made[i] = finished(&stack, made[i]);
    return lz_call_results(status, 2, made, (lz_array * *[]){factors, scales});
}

/* ---- Those that iterate ---- */

/* An iteration on infinities or NaN may never end. */
static lz_status iterate_on_extremes(const lz_call_kind *kind, int option, lz_array *packed,
                                     lz_array **results)
{
    lz_array *is_spoilt = lz_any(lz_logical_not(lz_isfinite(packed)), 2, (int[]){1, 2}, 0);
    lz_status status =
        lz_check_info(lz_as(is_spoilt, LZ_INT32), "Array must not contain infs or NaNs");
    return status == LZ_OK ? lz_call_on_moderated(kind, option, packed, results) : status;
}

static lz_status iterate(const lz_call_kind *kind, int option, const lz_matrices *stack,
                         lz_array *x, lz_array **results)
{
    bool is_svd = kind == &lz_svd_kind || kind == &lz_jacobi_svd_kind, is_moderate;
    lz_status status =
        lz_read(lz_is_moderate(stack, x, 2, (int[]){-2, -1}), &is_moderate, sizeof is_moderate);
    if (status == LZ_OK)
        status = is_moderate
                     ? factorise(kind, option, stack, x, results)
                     : iterate_on_extremes(kind, option, lz_pack_matrices(stack, x), results);
    if (status != LZ_OK)
        return status;
    return lz_check_info(results[1],
                         is_svd ? "SVD did not converge" : "Eigenvalues did not converge");
}

/* cuSOLVER takes no matrix that is wider than tall. */
static bool needs_transposing(const lz_matrices *stack)
{
    return stack->m < stack->n && lz_device_is_gpu(stack->device);
}

static lz_status svd(lz_array *x, unsigned flags, bool wants_vectors, lz_array **made)
{
    lz_matrices stack;
    lz_array *results[4] = {0};
    if (!lz_check_matrices(&stack, x) || !lz_check_flags(flags, LZ_FULL_MATRICES))
        return lz_failure();
    bool by_jacobi = lz_has_library(&lz_jacobi_svd_kind, lz_pack_matrices(&stack, x));
    bool transposes = !by_jacobi && needs_transposing(&stack);
    if (iterate(by_jacobi ? &lz_jacobi_svd_kind : &lz_svd_kind,
                vectors_option(wants_vectors, flags), &stack,
                transposes ? lz_matrix_transpose(x) : x, results) != LZ_OK)
        return lz_failure();
    made[1] = finished(&stack, results[0]);
    if (by_jacobi && wants_vectors) {
        int64_t kept = flags & LZ_FULL_MATRICES ? LZ_NONE : lz_shape(results[0])[1];
        results[2] = lz_slice(results[2], 1, 0, kept, 1);
        results[3] = lz_adjoint(lz_slice(results[3], 1, 0, kept, 1));
    }
    for (int i = 0; i < 2 && wants_vectors; i++)
        made[i ? 2 : 0] = finished_basis(&stack, transposes ? lz_matrix_transpose(results[3 - i])
                                                            : results[2 + i]);
    return LZ_OK;
}

lz_status lz_svd(lz_array *x, unsigned flags, lz_array **u, lz_array **s, lz_array **vh)
{
    lz_call_begin(__func__);
    lz_array *made[3] = {0};
    return lz_call_results(svd(x, flags, u || vh, made), 3, made, (lz_array * *[]){u, s, vh});
}

static lz_status eigh(lz_array *x, unsigned flags, bool wants_vectors, lz_array **made)
{
    lz_matrices stack;
    lz_array *results[3] = {0};
    if (!lz_check_square(&stack, x) || !lz_check_flags(flags, LZ_UPPER))
        return lz_failure();
    /* Some libraries look at the other triangle too, to scale the matrix. */
    x = triangle_of(x, flags);
    if (iterate(&lz_eigh_kind, triangle_option(flags) | vectors_option(wants_vectors, 0), &stack, x,
                results) != LZ_OK)
        return lz_failure();
    made[0] = finished(&stack, results[0]);
    made[1] = wants_vectors ? finished(&stack, results[2]) : NULL;
    return LZ_OK;
}

lz_status lz_eigh(lz_array *x, unsigned flags, lz_array **values, lz_array **vectors)
{
    lz_call_begin(__func__);
    lz_array *made[2] = {0};
    return lz_call_results(eigh(x, flags, vectors != NULL, made), 2, made,
                           (lz_array * *[]){values, vectors});
}

/* The vectors of a real matrix, as the library gives them, made complex. Of a conjugate pair, the
 * value with the positive imaginary part comes first. */
static lz_array *join_pairs(lz_array *values, lz_array *vectors)
{
    lz_array *side = lz_expand_dims(lz_imag(values), 1, (int[]){2});
    lz_array *is_first = lz_greater(side, lz_int(0)), *is_second = lz_less(side, lz_int(0));
    lz_array *next = lz_roll(vectors, 1, (int[]){1}, (int64_t[]){-1});
    lz_array *previous = lz_roll(vectors, 1, (int[]){1}, (int64_t[]){1});
    return lz_make_complex(
        lz_where(is_second, previous, vectors),
        lz_where(is_first, next, lz_where(is_second, lz_negative(vectors), lz_int(0))));
}

static lz_status eig(lz_array *x, bool wants_vectors, lz_array **made)
{
    lz_matrices stack;
    lz_array *results[3] = {0};
    if (!lz_check_square(&stack, x) ||
        iterate(&lz_eig_kind, vectors_option(wants_vectors, 0), &stack, x, results) != LZ_OK)
        return lz_failure();
    made[0] = finished(&stack, results[0]);
    if (wants_vectors)
        made[1] = finished(&stack, lz_is_complex(stack.dtype) ? results[2]
                                                              : join_pairs(results[0], results[2]));
    return LZ_OK;
}

lz_status lz_eig(lz_array *x, lz_array **values, lz_array **vectors)
{
    lz_call_begin(__func__);
    lz_array *made[2] = {0};
    return lz_call_results(eig(x, vectors != NULL, made), 2, made,
                           (lz_array * *[]){values, vectors});
}
