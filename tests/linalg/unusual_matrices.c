/* Matrices that are empty, extreme or have no answer, and devices and hosts that lack something. */
#include "linalg/stacks.h"

#include "base/rounding.h"
#include "ir/dtype.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* Each gives one result of a call on `x`, or NULL. */
#define ONE_OF(name, ...)                                                                          \
    static lz_array *name(lz_array *x)                                                             \
    {                                                                                              \
        lz_array *result, *other;                                                                  \
        (void)other;                                                                               \
        __VA_ARGS__;                                                                               \
        return result;                                                                             \
    }
ONE_OF(solve, result = lz_solve(x, x))
ONE_OF(solve_triangular, result = lz_solve_triangular(x, x, 0))
ONE_OF(cholesky, result = lz_cholesky(x, 0))
ONE_OF(lu, lz_lu(x, &result, &other))
ONE_OF(qr, lz_qr(x, 0, &result, &other))
ONE_OF(svd, lz_svd(x, 0, &result, NULL, &other))
ONE_OF(eigh, lz_eigh(x, 0, &other, &result))
ONE_OF(eig, lz_eig(x, &other, &result))
ONE_OF(lstsq, lz_lstsq(x, x, 1e-6, &result, &other, NULL, NULL))

enum { SQUARE = 1, ITERATES = 2, INVERTS = 4, NO_STACKS = 8 };

static const struct {
    const char *name, *kind;
    lz_array *(*call)(lz_array *x);
    unsigned traits;
} calls[] = {
    {"lz_solve", "solve", solve, SQUARE | INVERTS},
    {"lz_solve_triangular", "triangular_solve", solve_triangular, SQUARE | INVERTS},
    {"lz_inv", "solve", lz_inv, SQUARE | INVERTS},
    {"lz_det", "lu", lz_det, SQUARE},
    {"lz_cholesky", "cholesky", cholesky, SQUARE},
    {"lz_lu", "lu", lu, 0},
    {"lz_qr", "qr", qr, 0},
    {"lz_svd", "svd", svd, ITERATES},
    {"lz_eigh", "eigh", eigh, SQUARE | ITERATES},
    {"lz_eig", "eig", eig, SQUARE | ITERATES},
    {"lz_lstsq", "svd", lstsq, ITERATES | NO_STACKS},
};

#define FOR_EACH_CALL(i, wanted)                                                                   \
    for (int i = 0; (i) < COUNT_OF(calls); (i)++)                                                  \
        if ((calls[i].traits & (wanted)) == (wanted))

static lz_array *good_matrix(void)
{
    return array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(4, 2, 2, 10));
}

/* ---- Empty ---- */

static void check_empty(void)
{
    int64_t m = the_case.m, n = the_case.n, k = lz_lesser(m, n), count = the_case.count;
    lz_array *x = to_array(zero_stack(count, m, n)), *made[3];
    assert_ok(lz_lu(x, &made[0], &made[1]));
    read_matrices(made[0], LZ_FLOAT32, m, n);
    read_vectors(made[1], LZ_INT32, k);
    assert_ok(lz_qr(x, 0, &made[0], &made[1]));
    read_matrices(made[0], LZ_FLOAT32, m, k);
    read_matrices(made[1], LZ_FLOAT32, k, n);
    assert_ok(lz_qr(x, LZ_FULL_MATRICES, &made[0], &made[1]));
    assert_equal(read_matrices(made[0], LZ_FLOAT32, m, m), identity_stack(count, m));
    read_matrices(made[1], LZ_FLOAT32, m, n);
    assert_ok(lz_svd(x, LZ_FULL_MATRICES, &made[0], &made[1], &made[2]));
    assert_equal(read_matrices(made[0], LZ_FLOAT32, m, m), identity_stack(count, m));
    read_vectors(made[1], LZ_FLOAT32, k);
    assert_equal(read_matrices(made[2], LZ_FLOAT32, n, n), identity_stack(count, n));
    if (m != n)
        return;
    FOR_EACH_CALL(i, SQUARE)
        if (calls[i].call != lz_det)
            read_matrices(calls[i].call(x), calls[i].call == eig ? LZ_COMPLEX64 : LZ_FLOAT32, n, n);
    assert_equal(read_numbers(lz_det(x), LZ_FLOAT32), identity_stack(count, 1));
}

DEVICE_TEST(empty_matrices_and_stacks_have_empty_factors)
{
    static const int64_t sizes[][3] = {{1, 0, 0}, {2, 0, 0}, {0, 3, 3}, {0, 2, 3},
                                       {1, 3, 0}, {1, 0, 3}, {2, 0, 2}};
    for (int i = 0; i < (thorough() ? COUNT_OF(sizes) : 5); i++)
        run_case((matrix_case){LZ_FLOAT32, false, sizes[i][0], sizes[i][1], sizes[i][2]},
                 check_empty);
    assert_counted("fallbacks", 0);
}

DEVICE_TEST(a_system_may_have_no_right_sides_no_equations_or_no_unknowns)
{
    skip_unless_thorough();
    lz_array *x, *residuals, *rank, *none = lz_zeros(device, LZ_FLOAT32, SHAPE(2, 0));
    assert_shape(lz_solve(good_matrix(), none), SHAPE(2, 0));
    assert_ok(lz_lstsq(good_matrix(), none, 0, &x, &residuals, &rank, NULL));
    assert_shape(x, SHAPE(2, 0));
    assert_values(rank, VALUES(2));
    assert_ok(lz_lstsq(none, vector_of(LZ_FLOAT32, VALUES(3, 4)), 0, &x, &residuals, &rank, NULL));
    assert_shape(x, SHAPE(0));
    assert_values(residuals, VALUES(25));
    assert_values(rank, VALUES(0));
    assert_ok(lz_lstsq(lz_matrix_transpose(none), lz_zeros(device, LZ_FLOAT32, SHAPE(0)), 0, &x,
                       NULL, NULL, NULL));
    assert_values(x, VALUES(0, 0));
}

/* ---- Refused ---- */

DEVICE_TEST(arguments_that_are_not_such_matrices_are_refused)
{
    lz_array *wide = counting_array(LZ_FLOAT32, SHAPE(2, 3));
    FOR_EACH_CALL(i, SQUARE)
        assert_refused(calls[i].call(wide), LZ_ERROR_LINALG, calls[i].name, "square", "(2, 3)");
    FOR_EACH_CALL(i, 0) {
        assert_refused(calls[i].call(counting_array(LZ_FLOAT32, SHAPE(4))), LZ_ERROR_LINALG,
                       calls[i].name, "two axes");
        assert_refused(calls[i].call(counting_array(LZ_FLOAT16, SHAPE(2, 2))), LZ_ERROR_TYPE,
                       calls[i].name, "float16");
        assert_refused(calls[i].call(NULL), LZ_ERROR_VALUE, calls[i].name);
    }
    lz_array *tall = lz_matrix_transpose(wide), *x = wide;
    assert_refused(lz_solve(good_matrix(), tall), LZ_ERROR_SHAPE, "(2, 2)", "(3, 2)");
    assert_failed(lz_lstsq(wide, tall, 0, &x, NULL, NULL, NULL), LZ_ERROR_LINALG, "(2, 3)");
    ck_assert_ptr_null(x);
    assert_refused(lz_cholesky(good_matrix(), LZ_FULL_MATRICES), LZ_ERROR_VALUE, "flag");
    assert_counted("launches", 0);
}

/* The case's last matrix, which a message must name. */
static const char *culprit(void)
{
    static char text[32];
    snprintf(text, sizeof text, "matrix %d of", (int)the_case.count - 1);
    return the_case.count > 1 ? text : "";
}

static lz_array *identities_ending_in(double complex last)
{
    stack a = identity_stack(the_case.count, the_case.n);
    AT(a, a.count - 1, a.n - 1, a.n - 1) = last;
    return to_array(a);
}

static void check_singular(void)
{
    lz_array *x = identities_ending_in(0);
    FOR_EACH_CALL(i, INVERTS)
        assert_refused(calls[i].call(x), LZ_ERROR_LINALG, calls[i].name, "Singular", culprit());
    assert_refused(lz_cholesky(x, 0), LZ_ERROR_LINALG, "not positive definite", culprit());
    assert_refused(lz_cholesky(identities_ending_in(-1), LZ_UPPER), LZ_ERROR_LINALG,
                   "not positive definite", culprit());
    assert_equal(
        read_matrices(lz_inv(identities_ending_in(1)), the_case.dtype, the_case.n, the_case.n),
        identity_stack(the_case.count, the_case.n));
}

DEVICE_TEST(a_matrix_with_no_answer_is_named_and_the_next_call_works)
{
    for_each_square_case(check_singular);
}

/* Those that do not iterate may give any values, or find no answer. */
static void check_not_finite(void)
{
    for (int is_nan = 0; is_nan < 2; is_nan++) {
        lz_array *x = identities_ending_in(is_nan ? NAN : -INFINITY);
        FOR_EACH_CALL(i, 0) {
            if (the_case.count > 1 && (calls[i].traits & NO_STACKS))
                continue;
            lz_array *result = calls[i].call(x);
            if (calls[i].traits & ITERATES)
                assert_refused(result, LZ_ERROR_LINALG, calls[i].name, "infs or NaNs", culprit());
            else if (result)
                read_all(result);
            else
                assert_error(LZ_ERROR_LINALG, calls[i].name);
        }
    }
}

static void for_a_few_cases(void (*check)(void))
{
    static const matrix_case cases[] = {{LZ_FLOAT64, false, 2, 3, 3},
                                        {LZ_FLOAT64, false, 1, 40, 40},
                                        {LZ_FLOAT32, true, 1, 7, 7},
                                        {LZ_COMPLEX128, false, 300, 4, 4},
                                        {LZ_COMPLEX64, true, 1, 7, 7}};
    for (int i = 0; i < (thorough() ? COUNT_OF(cases) : 1); i++)
        run_case(cases[i], check);
}

DEVICE_TEST(infinities_and_nan_never_reach_an_iteration)
{
    for_a_few_cases(check_not_finite);
}

/* Their sums and squares overflow, or vanish, inside the library. */
static void check_extreme(void)
{
    bool is_single = the_case.fast_math;
    double scales[] = {is_single ? 0x1.fp127 : 0x1.fp1023, is_single ? 0x1p-140 : 0x1p-1060};
    for (int s = 0; s < COUNT_OF(scales); s++) {
        stack a = random_hermitian_stack();
        for (int64_t i = 0; i < a.count * a.m * a.n; i++)
            a.values[i] *= scales[s];
        lz_array *x = to_array(a);
        FOR_EACH_CALL(i, 0) {
            note_progress("%s at %g", calls[i].name, scales[s]);
            lz_array *result = calls[i].call(x);
            if (result)
                read_all(result);
            else
                assert_error(LZ_ERROR_LINALG, calls[i].name);
        }
    }
}

DEVICE_TEST(values_at_the_ends_of_the_range_give_a_result_or_an_error)
{
    for_a_few_cases(check_extreme);
}

static stack times(stack x, double factor)
{
    stack scaled = zero_stack(x.count, x.m, x.n);
    for (int64_t i = 0; i < x.count * x.m * x.n; i++)
        scaled.values[i] = x.values[i] * factor;
    return scaled;
}

/* The elements are ordinary numbers, and their squares are not. */
static void check_scaled(void)
{
    lz_dtype dtype = the_case.dtype;
    int64_t n = the_case.n;
    double far = dtype == LZ_FLOAT32 || dtype == LZ_COMPLEX64 ? 0x1p90 : 0x1p700;
    stack a = random_regular_stack(), b = random_stack(n, 2);
    lz_array *q, *r, *factors, *usual;
    assert_ok(lz_lu(to_array(a), &usual, NULL));
    for (int way = 0; way < 2; way++) {
        double scale = way ? far : 1 / far;
        lz_array *x = to_array(times(a, scale));
        assert_ok(lz_qr(x, 0, &q, &r));
        stack basis = read_matrices(q, dtype, n, n);
        assert_orthonormal_columns(basis);
        assert_near(product(basis, times(read_matrices(r, dtype, n, n), 1 / scale)), a);

        stack solution = read_matrices(lz_solve(x, to_array(b)), dtype, n, 2);
        assert_roughly(product(a, times(solution, scale)), b, 8);

        assert_ok(lz_lu(x, &factors, NULL));
        stack both = read_matrices(factors, dtype, n, n);
        FOR_EACH_ELEMENT(both, s, i, j)
            AT(both, s, i, j) /= j >= i ? scale : 1;
        assert_near(both, read_matrices(usual, dtype, n, n));
    }
}

DEVICE_TEST(very_large_and_very_small_matrices_factorise_as_ordinary_ones)
{
    for_a_few_cases(check_scaled);
    run_case((matrix_case){LZ_COMPLEX128, false, 3, 5, 5}, check_scaled);
}

static void check_scaled_spectra(void)
{
    lz_dtype dtype = the_case.dtype, real = lz_real_dtype(dtype);
    int64_t n = the_case.n;
    double far = real == LZ_FLOAT32 ? 0x1p90 : 0x1p700;
    stack a = random_hermitian_stack();
    for (int way = 0; way < 2; way++) {
        double scale = way ? far : 1 / far;
        lz_array *x = to_array(times(a, scale)), *left, *values, *right;
        assert_ok(lz_svd(x, 0, &left, &values, &right));
        stack weights = times(read_vectors(values, real, n), 1 / scale);
        stack basis = read_matrices(left, dtype, n, n);
        assert_roughly(product(scale_columns(basis, weights), read_matrices(right, dtype, n, n)), a,
                       2);

        assert_ok(lz_eigh(x, 0, &values, &left));
        basis = read_matrices(left, dtype, n, n);
        weights = times(read_vectors(values, real, n), 1 / scale);
        assert_roughly(product(scale_columns(basis, weights), adjoint(basis)), a, 2);
    }
}

DEVICE_TEST(very_large_and_very_small_matrices_have_their_spectra_scaled)
{
    for_a_few_cases(check_scaled_spectra);
}

DEVICE_TEST(nan_in_a_matrix_reaches_its_inverse_and_its_determinant)
{
    enum { SIDE = 70 };
    lz_array *x = lz_eye(device, LZ_FLOAT64, SIDE, SIDE, 0);
    assert_ok(lz_assign(lz_slice(lz_slice(x, 0, 1, 2, 1), 1, 1, 2, 1), lz_float(NAN)));
    assert_values(lz_any(lz_isnan(lz_inv(x)), LZ_ALL_AXES, NULL, 0), VALUES(1));
    assert_values(lz_isnan(lz_det(x)), VALUES(1));
}

DEVICE_TEST(the_one_singular_matrix_of_a_long_stack_is_named)
{
    lz_array *x = lz_copy(lz_broadcast_to(good_matrix(), 3, (int64_t[]){5000, 2, 2}));
    ck_assert_ptr_nonnull(lz_inv(x));
    assert_ok(lz_assign(lz_slice(x, 0, 4321, 4322, 1), lz_int(1)));
    ck_assert_ptr_null(lz_inv(x));
    assert_error(LZ_ERROR_LINALG, "matrix 4321 of");
}

DEVICE_TEST(least_squares_takes_singular_values_whose_reciprocals_overflow)
{
    lz_array *x, *a = array_of(LZ_FLOAT64, SHAPE(2, 2), VALUES(0x1p-1030, 0, 0, 0x1p-1031));
    assert_ok(lz_lstsq(a, lz_diagonal(a, 0, 0, 1), 1e-15, &x, NULL, NULL, NULL));
    assert_values(lz_round(lz_multiply(x, lz_int(1000))), VALUES(1000, 1000));
}

DEVICE_TEST(a_singular_matrix_is_refused_with_no_right_sides_too)
{
    lz_array *none = lz_zeros(device, LZ_FLOAT32, SHAPE(2, 0));
    assert_refused(lz_solve(array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(1, 2, 2, 4)), none),
                   LZ_ERROR_LINALG, "Singular");
}

DEVICE_TEST(a_solution_that_fits_is_found_however_the_sides_are_scaled)
{
    lz_array *small = array_of(LZ_FLOAT64, SHAPE(2, 2), VALUES(0x1p-400, 0, 0, 0x1p-401));
    assert_values(lz_solve(small, vector_of(LZ_FLOAT64, VALUES(0x1p-1000, 0x1p-1000))),
                  VALUES(0x1p-600, 0x1p-599));
    lz_array *large = array_of(LZ_COMPLEX128, SHAPE(1, 1), VALUES(0x1p400, 0));
    assert_values(lz_solve(large, vector_of(LZ_COMPLEX128, VALUES(0x1p1000, 0))),
                  VALUES(0x1p600, 0));
}

DEVICE_TEST(least_squares_takes_values_whose_sums_overflow)
{
    lz_array *ones = lz_ones(device, LZ_FLOAT64, SHAPE(64, 1)), *x, *rank;
    lz_array *huge = lz_multiply(ones, lz_float(0x1p1022));
    assert_ok(lz_lstsq(ones, huge, 1e-15, &x, NULL, NULL, NULL));
    assert_close(lz_divide(x, lz_float(0x1p1022)), 1e-12, VALUES(1));
    assert_ok(lz_lstsq(huge, huge, 1e-15, &x, NULL, &rank, NULL));
    assert_close(x, 1e-12, VALUES(1));
    assert_values(rank, VALUES(1));
}

DEVICE_TEST(nan_in_a_right_side_spoils_only_its_own_least_squares)
{
    lz_array *x, *a = array_of(LZ_FLOAT64, SHAPE(4, 2), VALUES(1, 0, 0, 1, 1, 1, 1, -1));
    lz_array *b = array_of(LZ_FLOAT64, SHAPE(4, 2), VALUES(1, 2, NAN, 3, 1, 5, 1, -1));
    assert_ok(lz_lstsq(a, b, 1e-15, &x, NULL, NULL, NULL));
    assert_values(lz_isnan(x), VALUES(1, 0, 1, 0));
    assert_close(lz_slice(x, 1, 1, 2, 1), 1e-12, VALUES(2, 3));
}

/* ---- What the device lacks ---- */

/* The limit rises until the call fits, so it is met by each buffer in turn. */
FRESH_DEVICE_TEST(too_little_memory_is_an_error_that_changes_no_array)
{
    skip_unless_thorough();
    skip_if_small_work_is_on_host();
    enum { N = 48, STEP = N * N * 4 };
    lz_array *x = stored(lz_add(lz_eye(device, LZ_FLOAT32, N, N, 0), lz_int(1)));
    const double *before = read_doubles(x);
    FOR_EACH_CALL(i, 0) {
        lz_scope_begin();
        lz_array *result = calls[i].call(x);
        int64_t length = lz_size(result) * parts_of(lz_dtype_of(result));
        const double *expected = read_doubles(result);
        lz_scope_end();
        bool fits = false;
        for (int64_t room = STEP; !fits; room += (room / 4) + STEP) {
            char limit[32];
            snprintf(limit, sizeof limit, "%lld", (long long)room + STEP);
            assert_ok(lz_set_option("memory_limit", limit));
            lz_scope_begin();
            result = calls[i].call(x);
            fits = result && lz_eval(1, &result) == LZ_OK;
            if (!fits)
                assert_error(LZ_ERROR_MEMORY, "memory");
            ck_assert(!fits || room > STEP);
            assert_ok(lz_set_option("memory_limit", "0"));
            if (fits)
                assert_close(result, 1e-5, length, expected);
            assert_values(x, (int64_t)N * N, before);
            lz_scope_end();
        }
    }
}

DEVICE_TEST(only_opencl_falls_back_on_the_host)
{
    skip_if_small_work_is_on_host();
    lz_array *x = good_matrix();
    FOR_EACH_CALL(i, 0) {
        mark_counters();
        lz_array *result = calls[i].call(x);
        ck_assert_ptr_eq(lz_device_of(stored(result)), device);
        assert_counted("fallbacks", on_backend("opencl"));
    }
    assert_ok(lz_set_option("fallback", "error"));
    FOR_EACH_CALL(i, 0) {
        if (on_backend("opencl"))
            assert_refused(calls[i].call(x), LZ_ERROR_UNSUPPORTED, calls[i].name, calls[i].kind,
                           "fallback");
        else
            stored(calls[i].call(x));
    }
    assert_values(x, VALUES(4, 2, 2, 10));
}
