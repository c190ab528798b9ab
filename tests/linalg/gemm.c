/* lz_gemm, which scales a product and adds it into a view. */
#include "array/record.h"
#include "linalg/reference.h"

#include <math.h>

/* Asserts out = 2 * a @ b + beta * out, and that the rest of the storage of `out` is as it was. */
static void check_gemm(lz_array *a, lz_array *b, int beta, lz_array *out)
{
    lz_view whole;
    lz_view_init(&whole, SHAPE(lz_storage_size(out)));
    lz_array *storage = lz_with_view(out, &whole, false);
    double *expected = read_doubles(storage);
    const double *product = expected_product(a, b);
    int64_t *positions = test_alloc((size_t)whole.shape[0], sizeof *positions);
    int64_t *written = test_alloc((size_t)lz_size(out), sizeof *written);
    for (int64_t i = 0; i < whole.shape[0]; i++)
        positions[i] = i;
    lz_view_gather(lz_view_of(out), sizeof *positions, positions, written);
    for (int64_t i = 0; i < lz_size(out); i++)
        expected[written[i]] = (2 * product[i]) + (beta * expected[written[i]]);

    mark_counters();
    assert_ok(lz_gemm(lz_int(2), a, b, lz_int(beta), out));
    assert_values(storage, whole.shape[0], expected);
}

DEVICE_TEST(gemm_writes_transposed_and_sliced_outputs_directly)
{
    lz_array *outputs[] = {
        floats(SHAPE(2, 3, 5)),
        lz_matrix_transpose(floats(SHAPE(2, 5, 3))),
        lz_index(floats(SHAPE(4, 6, 9)), ITEMS(LZ_STEP(3, 0, -2), LZ_RANGE(1, 4), LZ_RANGE(2, 7))),
    };
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        for (int beta = 0; beta <= 3; beta += 3) {
            check_gemm(floats(SHAPE(2, 3, 4)), floats(SHAPE(4, 5)), beta, outputs[i]);
            if (lz_device_has_gemm(device, LZ_FLOAT32))
                assert_one_product(LZ_FLOAT32, 0);
        }
    }
}

DEVICE_TEST(gemm_writes_random_views)
{
    test_rng rng = {5};
    for (int round = 0; round < (thorough() ? 120 : 3); round++) {
        lz_view views[LZ_GEMM_MATRICES];
        random_product(&rng, views);
        lz_dtype dtype = LZ_FLOAT32;
        if (thorough() && round % 2)
            dtype = round % 4 == 1 ? LZ_INT16 : LZ_FLOAT16;
        check_gemm(view_of_small_integers(dtype, &views[LZ_GEMM_A]),
                   view_of_small_integers(dtype, &views[LZ_GEMM_B]), round % 3,
                   view_of_small_integers(dtype, &views[LZ_GEMM_C]));
    }
}

DEVICE_TEST(gemm_may_write_over_its_operands)
{
    int64_t side = thorough() ? 96 : 6;
    lz_array *a = floats(SHAPE(3, side, side));
    check_gemm(a, a, 0, a);
    lz_array *b = floats(SHAPE(3, side, side));
    check_gemm(lz_slice(b, 0, 0, 2, 1), floats(SHAPE(side, side)), 1, lz_slice(b, 0, 1, 3, 1));
}

DEVICE_TEST(gemm_leaves_earlier_values_alone)
{
    lz_array *out = counting_array(LZ_FLOAT32, SHAPE(2, 2));
    lz_array *earlier = lz_negative(out);
    lz_array *a = counting_array(LZ_FLOAT32, SHAPE(2, 2));
    assert_ok(lz_gemm(lz_float(0.5), a, a, lz_float(1), out));
    assert_values(out, VALUES(1, 2.5, 5, 8.5));
    assert_values(earlier, VALUES(0, -1, -2, -3));
}

DEVICE_TEST(a_beta_of_zero_does_not_read_the_output)
{
    lz_array *out = array_of(LZ_FLOAT32, SHAPE(3, 2), VALUES(NAN, NAN, NAN, NAN, NAN, 7));
    lz_array *a = counting_array(LZ_FLOAT32, SHAPE(2, 2));
    lz_array *ones = vector_of(LZ_FLOAT32, VALUES(1, 1));
    assert_ok(lz_gemm(lz_int(1), a, a, lz_int(0), lz_slice(out, 0, 0, 2, 1)));
    assert_values(out, VALUES(2, 3, 6, 11, NAN, 7));
    lz_array *column = lz_index(out, ITEMS(LZ_RANGE(1, 3), LZ_AT(0)));
    assert_ok(lz_gemm(lz_int(1), a, ones, lz_int(0), column));
    assert_values(out, VALUES(2, 3, 1, 11, 5, 7));
    assert_ok(lz_gemm(lz_int(1), ones, a, lz_int(1), column));
    assert_values(out, VALUES(2, 3, 3, 11, 9, 7));
}

DEVICE_TEST(with_no_terms_gemm_only_scales_the_output)
{
    lz_array *out = array_of(LZ_FLOAT32, SHAPE(2, 1, 2), VALUES(7, 7, 7, 7));
    lz_array *a = floats(SHAPE(2, 1, 0));
    lz_array *b = floats(SHAPE(2, 0, 2));
    assert_ok(lz_gemm(lz_float(INFINITY), a, b, lz_float(2), out));
    assert_values(out, VALUES(14, 14, 14, 14));
    assert_ok(lz_gemm(lz_float(1), a, b, lz_float(0), out));
    assert_values(out, VALUES(0, 0, 0, 0));
}

DEVICE_TEST(gemm_takes_complex_factors_and_wider_outputs)
{
    lz_array *a = array_of(LZ_COMPLEX64, SHAPE(2, 1), VALUES(1, 1, 2, 0));
    lz_array *out = array_of(LZ_COMPLEX64, SHAPE(2, 2), VALUES(1, 0, 0, 0, 0, 0, 0, 1));
    assert_ok(lz_gemm(lz_complex(0, 1), a, lz_matrix_transpose(a), lz_complex(0, 2), out));
    assert_values(out, VALUES(-2, 2, -2, 2, -2, 2, -2, 4));

    lz_array *integers = counting_array(LZ_INT32, SHAPE(2, 2));
    lz_array *wider = counting_array(LZ_COMPLEX64, SHAPE(2, 2));
    assert_ok(lz_gemm(lz_int(2), integers, integers, lz_int(0), wider));
    assert_values(wider, VALUES(4, 0, 6, 0, 12, 0, 22, 0));
}

DEVICE_TEST(a_refused_gemm_leaves_the_output_as_it_was)
{
    lz_array *a = floats(SHAPE(2, 2));
    lz_array *out = counting_array(LZ_INT32, SHAPE(2, 2));
    lz_array *one = lz_int(1);
    lz_gemm(one, a, a, one, out);
    assert_error(LZ_ERROR_TYPE, "lz_gemm", "float", "int32");
    lz_gemm(lz_float(0.5), out, out, one, out);
    assert_error(LZ_ERROR_TYPE, "float64", "int32");
    lz_gemm(lz_int(INT64_MAX), out, out, one, out);
    assert_error(LZ_ERROR_OVERFLOW, "int32");
    lz_gemm(one, out, lz_slice(out, 1, 0, 1, 1), one, out);
    assert_error(LZ_ERROR_SHAPE, "(2, 1)", "(2, 2)");
    lz_gemm(one, out, out, one, lz_broadcast_to(out, SHAPE(2, 2)));
    assert_error(LZ_ERROR_VALUE, "read-only");
    assert_failed(lz_gemm(out, out, out, one, out), LZ_ERROR_VALUE, "alpha");
    assert_values(out, VALUES(0, 1, 2, 3));
}
