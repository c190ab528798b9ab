/* Linear systems and factorisations of matrices whose answers are known. */
#include "support/harness.h"

#include <math.h>

static const double close_enough = 1e-5;

static lz_array *two_by_two(double a, double b, double c, double d)
{
    return array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(a, b, c, d));
}

DEVICE_TEST(a_small_system_is_solved)
{
    lz_array *a = two_by_two(1, 2, 3, 4), *b = vector_of(LZ_FLOAT32, VALUES(5, 11));
    assert_shape(lz_solve(a, b), SHAPE(2));
    assert_close(lz_solve(a, b), close_enough, VALUES(1, 2));
    assert_close(lz_inv(a), close_enough, VALUES(-2, 1, 1.5, -0.5));
    assert_close(lz_solve_triangular(a, b, 0), close_enough, VALUES(5, -1));
    assert_close(lz_solve_triangular(a, b, LZ_UPPER), close_enough, VALUES(-0.5, 2.75));
    assert_close(lz_solve_triangular(a, b, LZ_UNIT_DIAGONAL), close_enough, VALUES(5, -4));
}

DEVICE_TEST(lu_exchanges_rows_and_the_determinant_counts_them)
{
    lz_array *a = two_by_two(1, 2, 4, 4), *factors, *pivots, *sign, *log_abs;
    assert_ok(lz_lu(a, &factors, &pivots));
    assert_values(factors, VALUES(4, 4, 0.25, 1));
    assert_same(pivots, vector_of(LZ_INT32, VALUES(1, 1)));
    assert_close(lz_det(a), close_enough, VALUES(-4));
    assert_ok(lz_slogdet(a, &sign, &log_abs));
    assert_values(sign, VALUES(-1));
    assert_close(log_abs, close_enough, VALUES(log(4)));
}

DEVICE_TEST(a_small_matrix_is_factorised)
{
    lz_array *r, *s, *values;
    assert_close(lz_cholesky(two_by_two(4, 2, 2, 10), 0), close_enough, VALUES(2, 0, 1, 3));
    assert_ok(lz_qr(two_by_two(3, 0, 4, 5), 0, NULL, &r));
    assert_close(lz_abs(r), close_enough, VALUES(5, 4, 0, 3));
    assert_ok(lz_svd(two_by_two(3, 0, 4, 5), 0, NULL, &s, NULL));
    assert_close(s, close_enough, VALUES(sqrt(45), sqrt(5)));
    assert_ok(lz_eigh(two_by_two(2, 1, 1, 2), 0, &values, NULL));
    assert_close(values, close_enough, VALUES(1, 3));
}

DEVICE_TEST(a_rotation_has_a_conjugate_pair_of_eigenvalues)
{
    lz_array *values, *vectors;
    assert_ok(lz_eig(two_by_two(3, -4, 4, 3), &values, &vectors));
    assert_dtype(values, LZ_COMPLEX64);
    assert_close(values, close_enough, VALUES(3, 4, 3, -4));
    const double *v = read_doubles(vectors);
    for (int i = 0; i < 8; i += 4) {
        ck_assert(v[i] == v[i + 2] && v[i + 1] == -v[i + 3]);
        ck_assert_double_eq_tol(hypot(v[i], v[i + 1]), sqrt(0.5), close_enough);
    }
}

DEVICE_TEST(least_squares_fits_a_line)
{
    lz_array *a = array_of(LZ_FLOAT32, SHAPE(4, 2), VALUES(0, 1, 1, 1, 2, 1, 3, 1));
    lz_array *x, *residuals, *rank;
    assert_ok(
        lz_lstsq(a, vector_of(LZ_FLOAT32, VALUES(2, 2, 4, 8)), 1e-6, &x, &residuals, &rank, NULL));
    assert_close(x, close_enough, VALUES(2, 1));
    assert_close(residuals, close_enough, VALUES(4));
    assert_values(rank, VALUES(2));
}
