/* Norms, condition numbers, ranks and pseudo-inverses. */
#include "support/harness.h"

#include <math.h>

#define CLOSE 1e-5

/* Its singular values are 10 and 5, and its inverse is {0.06, 0.08; -0.16, 0.12}. */
static lz_array *sample(void)
{
    return array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(6, -4, 8, 3));
}

DEVICE_TEST(a_vector_norm_has_any_order)
{
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(3, -4, 12));
    const double cases[][2] = {{2, 13},        {1, 19},   {0, 3},         {INFINITY, 12},
                               {-INFINITY, 3}, {-1, 1.5}, {3, cbrt(1819)}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        lz_array *norm = lz_vector_norm(x, cases[i][0], LZ_ALL_AXES, NULL, 0);
        assert_dtype(norm, LZ_FLOAT32);
        assert_close(norm, CLOSE, VALUES(cases[i][1]));
    }
}

DEVICE_TEST(a_norm_is_real_and_inexact)
{
    lz_array *z = vector_of(LZ_COMPLEX64, VALUES(3, 4, 0, 0, 0, -12));
    assert_close(lz_vector_norm(z, 2, AXES(0), 0), CLOSE, VALUES(13));
    assert_same(lz_vector_norm(z, 0, AXES(0), 0), array_of(LZ_FLOAT32, NO_SHAPE, VALUES(2)));
    if (lz_device_supports(device, LZ_FLOAT64))
        assert_same(lz_vector_norm(vector_of(LZ_INT8, VALUES(-128, 1)), 1, AXES(0), 0),
                    array_of(LZ_FLOAT64, NO_SHAPE, VALUES(129)));
}

DEVICE_TEST(a_norm_fuses_with_what_makes_its_operand)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(2, 2)), *y = sample();
    mark_counters();
    lz_array *norms = lz_vector_norm(lz_subtract(x, y), 2, AXES(-1), LZ_KEEPDIMS);
    assert_counted("launches", 0);
    assert_shape(norms, SHAPE(2, 1));
    assert_close(norms, CLOSE, VALUES(sqrt(61), 6));
    assert_counted("launches", 1);
}

DEVICE_TEST(a_matrix_norm_takes_any_two_axes)
{
    const double cases[][2] = {{LZ_NORM_FROBENIUS, sqrt(125)},
                               {LZ_NORM_NUCLEAR, 15},
                               {LZ_NORM_1, 14},
                               {LZ_NORM_MINUS_1, 7},
                               {LZ_NORM_2, 10},
                               {LZ_NORM_MINUS_2, 5},
                               {LZ_NORM_INF, 11},
                               {LZ_NORM_MINUS_INF, 10}};
    lz_array *turned = lz_matrix_transpose(sample());
    lz_array *stack = lz_stack(ARRAYS(turned, lz_add(turned, turned)), 1);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        lz_norm norm = (lz_norm)cases[i][0];
        assert_close(lz_matrix_norm(sample(), norm, -2, -1, 0), CLOSE, VALUES(cases[i][1]));
        lz_array *norms = lz_matrix_norm(stack, norm, 2, 0, LZ_KEEPDIMS);
        assert_shape(norms, SHAPE(1, 2, 1));
        assert_close(norms, CLOSE, VALUES(cases[i][1], 2 * cases[i][1]));
    }
}

DEVICE_TEST(an_empty_array_has_norm_zero_and_no_least_value)
{
    lz_array *empty = lz_zeros(device, LZ_FLOAT32, SHAPE(2, 0, 3));
    assert_values(lz_vector_norm(empty, INFINITY, AXES(1, 2), 0), VALUES(0, 0));
    assert_values(lz_matrix_norm(empty, LZ_NORM_2, 1, 2, 0), VALUES(0, 0));
    assert_values(lz_matrix_norm(empty, LZ_NORM_INF, 1, 2, 0), VALUES(0, 0));
    assert_values(lz_matrix_rank(empty, lz_int(0), lz_default_rtol(empty), 0), VALUES(0, 0));
    assert_shape(lz_pinv(empty, lz_int(0), 0), SHAPE(2, 3, 0));
    assert_refused(lz_matrix_norm(empty, LZ_NORM_MINUS_2, 1, 2, 0), LZ_ERROR_VALUE,
                   "lz_matrix_norm");
    assert_refused(lz_cond(empty, LZ_NORM_2), LZ_ERROR_LINALG, "lz_cond", "empty");
}

DEVICE_TEST(a_condition_number_is_infinite_for_a_singular_matrix)
{
    const double cases[][2] = {{LZ_NORM_FROBENIUS, 2.5}, {LZ_NORM_NUCLEAR, 4.5},
                               {LZ_NORM_1, 3.08},        {LZ_NORM_MINUS_1, 1.4},
                               {LZ_NORM_2, 2},           {LZ_NORM_MINUS_2, 0.5},
                               {LZ_NORM_INF, 3.08},      {LZ_NORM_MINUS_INF, 1.4}};
    lz_array *stack = lz_stack(ARRAYS(sample(), lz_zeros(device, LZ_FLOAT32, SHAPE(2, 2))), 0);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        lz_array *cond = lz_cond(stack, (lz_norm)cases[i][0]);
        assert_dtype(cond, LZ_FLOAT32);
        assert_close(cond, CLOSE, VALUES(cases[i][1], INFINITY));
    }
    assert_values(lz_cond(lz_multiply(sample(), lz_float(NAN)), LZ_NORM_1), VALUES(NAN));
}

DEVICE_TEST(a_rank_counts_the_singular_values_above_the_tolerances)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(3, 4));
    assert_values(lz_matrix_rank(x, lz_int(0), lz_default_rtol(x), 0), VALUES(2));
    assert_values(lz_matrix_rank(sample(), vector_of(LZ_FLOAT32, VALUES(4, 6, 11)), lz_int(0), 0),
                  VALUES(2, 1, 0));
    assert_values(lz_matrix_rank(sample(), lz_int(2), lz_float(0.4), 0), VALUES(1));
}

DEVICE_TEST(a_pseudo_inverse_drops_small_singular_values)
{
    assert_close(lz_pinv(sample(), lz_int(0), 0), CLOSE, VALUES(0.06, 0.08, -0.16, 0.12));
    assert_close(lz_pinv(sample(), lz_float(0.6), 0), CLOSE, VALUES(0.06, 0.08, 0, 0));
    lz_array *row = array_of(LZ_COMPLEX64, SHAPE(1, 2), VALUES(3, 0, 0, 4));
    lz_array *column = lz_pinv(row, lz_default_rtol(row), 0);
    assert_shape(column, SHAPE(2, 1));
    assert_close(column, CLOSE, VALUES(0.12, 0, 0, -0.16));
}

DEVICE_TEST(a_hermitian_matrix_is_read_from_its_lower_triangle)
{
    /* {-1, -2i; 2i, -1}, whose eigenvalues are -3 and 1. */
    lz_array *x = array_of(LZ_COMPLEX64, SHAPE(2, 2), VALUES(-1, 0, 9, 9, 0, 2, -1, 0));
    lz_array *u, *s, *vh;
    assert_ok(lz_hermitian_svd(x, &u, &s, &vh));
    assert_close(s, CLOSE, VALUES(3, 1));
    assert_close(lz_matmul(lz_multiply(u, s), vh), CLOSE, VALUES(-1, 0, 0, -2, 0, 2, -1, 0));
    assert_values(lz_matrix_rank(x, lz_int(2), lz_int(0), LZ_HERMITIAN), VALUES(1));
    assert_close(lz_multiply(lz_pinv(x, lz_int(0), LZ_HERMITIAN), lz_int(3)), CLOSE,
                 VALUES(1, 0, 0, -2, 0, 2, 1, 0));
}

DEVICE_TEST(norms_refuse_bad_arguments)
{
    lz_array *wide = counting_array(LZ_FLOAT32, SHAPE(2, 3));
    lz_array *spoilt = lz_divide(wide, lz_int(0));
    assert_refused(lz_vector_norm(wide, 2, AXES(2), 0), LZ_ERROR_AXIS, "lz_vector_norm");
    assert_refused(lz_vector_norm(wide, 2, AXES(0), LZ_SKIP_NAN), LZ_ERROR_VALUE, "flag");
    assert_refused(lz_matrix_norm(wide, LZ_NORM_1, 1, -1, 0), LZ_ERROR_AXIS, "lz_matrix_norm");
    assert_refused(lz_matrix_norm(wide, (lz_norm)0, 0, 1, 0), LZ_ERROR_VALUE, "lz_norm");
    assert_refused(lz_matrix_norm(spoilt, LZ_NORM_2, 0, 1, 0), LZ_ERROR_LINALG, "NaN");
    assert_refused(lz_cond(wide, LZ_NORM_1), LZ_ERROR_LINALG, "square");
    assert_refused(lz_pinv(wide, lz_int(0), LZ_HERMITIAN), LZ_ERROR_LINALG, "lz_pinv", "square");
    assert_refused(lz_pinv(spoilt, lz_int(0), 0), LZ_ERROR_LINALG, "NaN");
    assert_refused(lz_default_rtol(lz_float(1)), LZ_ERROR_LINALG, "two axes");
}
