/* Medians, quantiles, partitions and the largest elements, against sorts. */
#include "ops/order_statistics.h"
#include "algorithms/common.h"

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

DEVICE_TEST(median_is_the_middle_or_the_mean_of_two)
{
    lz_array *x = array_of(LZ_INT32, SHAPE(3, 4), VALUES(7, 1, 4, 2, 0, 9, 9, 3, 5, 5, 8, 6));
    assert_same(lz_median(x, AXES(1), 0), vector_of(LZ_FLOAT64, VALUES(3, 6, 5.5)));
    assert_same(lz_median(x, AXES(0), LZ_KEEPDIMS),
                array_of(LZ_FLOAT64, SHAPE(1, 4), VALUES(5, 5, 8, 3)));
    assert_same(lz_median(x, LZ_ALL_AXES, NULL, 0), array_of(LZ_FLOAT64, NO_SHAPE, VALUES(5)));
    assert_same(lz_median(x, 0, NULL, 0), lz_astype(x, LZ_FLOAT64));
    assert_values(lz_median(lz_float(3), LZ_ALL_AXES, NULL, 0), VALUES(3));
    assert_values(lz_median(vector_of(LZ_COMPLEX64, VALUES(9, 0, 1, 4, 1, 2, 0, 7)), AXES(0), 0),
                  VALUES(1, 3));
}

DEVICE_TEST(median_of_nan_of_nothing_and_of_huge_numbers)
{
    lz_array *x = array_of(LZ_FLOAT32, SHAPE(4, 3),
                           VALUES(NAN, 4, 1, NAN, NAN, NAN, 3, 1, 2, 0x1p127, NAN, 0x1.8p127));
    assert_values(lz_median(x, AXES(1), 0), VALUES(NAN, NAN, 2, NAN));
    assert_values(lz_median(x, AXES(1), LZ_SKIP_NAN), VALUES(2.5, NAN, 2, 0x1.4p127));
    lz_array *empty = lz_zeros(device, LZ_FLOAT32, SHAPE(2, 0));
    assert_values(lz_median(empty, AXES(1), 0), VALUES(NAN, NAN));
    assert_shape(lz_median(empty, AXES(0), 0), SHAPE(0));
    assert_values(lz_quantile(empty, lz_float(0.5), AXES(1), LZ_QUANTILE_LOWER, 0),
                  VALUES(NAN, NAN));
}

DEVICE_TEST(quantile_by_each_method)
{
    lz_array *x = vector_of(LZ_INT16, VALUES(40, 10, 50, 20, 0));
    lz_array *q = vector_of(LZ_FLOAT32, VALUES(0, 0.125, 0.375, 0.5625, 1));
    assert_same(lz_quantile(x, q, AXES(0), LZ_QUANTILE_LINEAR, 0),
                vector_of(LZ_FLOAT32, VALUES(0, 5, 15, 25, 50)));
    assert_values(lz_quantile(x, q, AXES(0), LZ_QUANTILE_MIDPOINT, 0), VALUES(0, 5, 15, 30, 50));
    assert_same(lz_quantile(x, q, AXES(0), LZ_QUANTILE_LOWER, 0),
                vector_of(LZ_INT16, VALUES(0, 0, 10, 20, 50)));
    assert_values(lz_quantile(x, q, AXES(0), LZ_QUANTILE_HIGHER, 0), VALUES(0, 10, 20, 40, 50));
    assert_values(lz_quantile(x, q, AXES(0), LZ_QUANTILE_NEAREST, 0), VALUES(0, 0, 20, 20, 50));
}

DEVICE_TEST(quantile_puts_its_levels_first_and_waits_for_nothing)
{
    lz_array *x = array_of(LZ_FLOAT32, SHAPE(3, 2), VALUES(1, NAN, 5, 2, 3, 6));
    lz_array *q = lz_multiply(array_of(LZ_FLOAT32, SHAPE(2, 1), VALUES(1, 4)), lz_float(0.25));
    mark_counters();
    lz_array *skipping = stored(lz_quantile(x, q, AXES(0), LZ_QUANTILE_LINEAR, LZ_SKIP_NAN));
    assert_counted("downloads", 0);
    assert_same(skipping, array_of(LZ_FLOAT32, SHAPE(2, 1, 2), VALUES(2, 3, 5, 6)));
    assert_values(lz_quantile(x, q, AXES(0), LZ_QUANTILE_LOWER, 0), VALUES(1, NAN, 5, NAN));
}

DEVICE_TEST(quantile_refuses_what_has_none)
{
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(1, 2)), *half = lz_float(0.5);
    lz_quantile_method linear = LZ_QUANTILE_LINEAR;
    assert_refused(lz_quantile(x, lz_float(NAN), AXES(0), linear, 0), LZ_ERROR_VALUE, "[0, 1]");
    assert_refused(lz_quantile(x, x, AXES(0), linear, 0), LZ_ERROR_VALUE, "[0, 1]");
    assert_refused(lz_quantile(x, half, AXES(0), 0, 0), LZ_ERROR_VALUE, "method");
    assert_refused(lz_quantile(x, half, AXES(1), linear, 0), LZ_ERROR_AXIS, "1");
    assert_refused(lz_quantile(lz_astype(x, LZ_BOOL), half, AXES(0), linear, 0), LZ_ERROR_TYPE,
                   "bools");
    assert_refused(lz_quantile(lz_astype(x, LZ_COMPLEX64), half, AXES(0), linear, 0), LZ_ERROR_TYPE,
                   "real");
    lz_array *late = lz_quantile(x, lz_negative(x), AXES(0), linear, 0);
    assert_failed(lz_read(late, (float[2]){0}, sizeof(float[2])), LZ_ERROR_VALUE, "[0, 1]");
}

/* Columns with many ties, and NaN if the dtype has it. */
static lz_array *columns_of(lz_dtype dtype, int64_t length)
{
    lz_array *x = random_array(dtype, SHAPE(length, 2), -40, 40);
    return dtype == LZ_FLOAT32 ? lz_where(lz_equal(x, lz_int(7)), lz_float(NAN), x) : x;
}

static void check_partition(lz_array *x, int count, const int64_t *places)
{
    int64_t length = lz_shape(x)[0];
    lz_array *order = lz_argpartition(x, count, places, 0);
    lz_array *parted = lz_partition(x, count, places, 0);
    assert_same(parted, lz_take_along_axis(x, order, 0));
    assert_same(lz_sort(order, 0, 0), lz_argsort(lz_zeros_like(x, LZ_INT8), 0, 0));
    const double *values = read_doubles(parted);
    for (int i = 0; i < count; i++) {
        int64_t place = (places[i] + length) % length;
        for (int64_t at = 0; at < 2 * length; at++) {
            int side = ascending(&values[at], &values[(2 * place) + (at % 2)]);
            if (at / 2 < place ? side > 0 : side < 0)
                ck_abort_msg("element %d is on the wrong side of %d", (int)at, (int)place);
        }
    }
}

DEVICE_TEST(partition_puts_each_element_on_its_side)
{
    for (int64_t length = 9; length < 40000 && !too_slow(20 * length); length *= 4000) {
        lz_array *x = columns_of(LZ_FLOAT32, length);
        check_partition(x, SHAPE(length / 3));
        check_partition(x, SHAPE(0));
        check_partition(x, SHAPE(-1));
        check_partition(x, SHAPE(1, -3, 4));
        check_partition(columns_of(LZ_INT8, length), SHAPE(5));
    }
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(2, 1));
    assert_refused(lz_partition(x, SHAPE(2), 0), LZ_ERROR_VALUE, "place 2", "length of 2");
    assert_shape(lz_partition(lz_slice(x, 0, 0, 0, 1), SHAPE(2), 0), SHAPE(0));
}

static void check_top_k(lz_array *x, int64_t k, unsigned flags)
{
    lz_array *values, *indices;
    assert_ok(lz_top_k(x, k, 0, flags, &values, &indices));
    lz_array *order = lz_slice(lz_argsort(x, 0, flags ? 0 : LZ_DESCENDING), 0, 0, k, 1);
    assert_same(indices, order);
    assert_same(values, lz_take_along_axis(x, order, 0));
}

DEVICE_TEST(top_k_is_the_start_of_a_stable_sort)
{
    for (int64_t length = 9; length < 40000 && !too_slow(20 * length); length *= 4000) {
        lz_array *x = columns_of(LZ_FLOAT32, length);
        check_top_k(x, length / 4, 0);
        check_top_k(x, 3, LZ_SMALLEST);
        check_top_k(x, 0, 0);
        check_top_k(x, length, LZ_SMALLEST);
        check_top_k(columns_of(LZ_INT64, length), 1, 0);
    }
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(1, 2)), *values;
    assert_ok(lz_top_k(x, 1, -1, 0, &values, NULL));
    assert_values(values, VALUES(2));
    assert_failed(lz_top_k(x, 3, 0, 0, &values, NULL), LZ_ERROR_VALUE, "3 elements");
    ck_assert_ptr_null(values);
}

/* Rows that are long enough are not sorted. */
DEVICE_TEST(selection_by_radix_finds_what_a_sort_would)
{
    skip_if_simulated();
    enum { LENGTH = 33001 };
    lz_array *places = array_of(LZ_INT64, SHAPE(2, 3), VALUES(0, 16500, 33000, 32999, 1, 7777));
    for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_FLOAT64; dtype++) {
        if (!thorough() && dtype != LZ_FLOAT32)
            continue;
        int64_t reach = dtype == LZ_BOOL ? 1 : lz_dtype_size(dtype) < 4 ? 100 : 1000000;
        lz_array *rows = lz_matrix_transpose(random_array(dtype, SHAPE(LENGTH, 2), -reach, reach));
        if (dtype >= LZ_FLOAT16)
            assert_ok(lz_index_assign(rows, ITEMS(LZ_AT(1), LZ_RANGE(5, 8)), lz_float(NAN)));
        lz_array *expected = stored(lz_take_along_axis(lz_sort(rows, 1, 0), places, 1));
        mark_counters();
        lz_array *found = stored(lz_order_statistics(rows, places));
        assert_counted("downloads", 0);
        assert_values(found, 6, read_doubles(expected));
    }
}
