/* Writing through index arrays and masks. */
#include "arrays/common.h"

static lz_array *zeros(int rank, const int64_t *shape)
{
    return lz_zeros(device, LZ_FLOAT32, rank, shape);
}

/* ---- Assignment ---- */

DEVICE_TEST(a_scatter_shows_in_views_and_not_in_earlier_values)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(3, 2));
    lz_array *before = lz_add(x, lz_int(0));
    lz_array *last_column = lz_index(x, ITEMS(LZ_WHOLE, LZ_AT(1)));
    assert_ok(lz_index_assign(lz_flip(x, AXES(0)), ITEMS(LZ_BY(INTEGERS(0, -1))), FLOATS(8, 9)));
    assert_values(last_column, VALUES(9, 3, 9));
    assert_values(before, VALUES(0, 1, 2, 3, 4, 5));
}

SWEEP_TEST(assigned_values_broadcast_and_cast)
{
    lz_array *x = lz_zeros(device, LZ_INT8, SHAPE(2, 2, 2));
    lz_array *value = array_of(LZ_FLOAT32, SHAPE(1, 1, 2, 1), VALUES(1.9, -2.9));
    lz_array *pair = INTEGERS(1, 0);
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(pair), LZ_WHOLE, LZ_BY(pair)), value));
    assert_values(x, VALUES(-2, 0, -2, 0, 0, 1, 0, 1));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(lz_zeros(device, LZ_INT64, SHAPE(0)))), lz_int(5)));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(lz_bool(false))), lz_int(5)));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(lz_int(1)), LZ_BY(lz_bool(true))), lz_int(7)));
    assert_values(x, VALUES(-2, 0, -2, 0, 7, 7, 7, 7));
}

SWEEP_TEST(scatters_in_every_dtype)
{
    FOR_EACH_DEVICE_DTYPE(dtype)
    {
        lz_array *x = lz_zeros(device, dtype, SHAPE(2));
        lz_array *indices = computed(INTEGERS(0, 1, 0, 1));
        assert_ok(lz_index_assign(x, ITEMS(LZ_BY(indices)), INTEGERS(1, 0, 0, 1)));
        assert_same(x, counting_array(dtype, SHAPE(2)));
        assert_ok(lz_index_update(x, ITEMS(LZ_BY(indices)), LZ_OP_ADD, BOOLS(1, 0, 0, 0)));
        assert_same(x, lz_ones(device, dtype, SHAPE(2)));
    }
}

DEVICE_TEST(a_refused_write_changes_nothing)
{
    lz_array *x = vector_of(LZ_UINT8, VALUES(1, 2, 3));
    lz_index_item pair[] = {LZ_BY(INTEGERS(0, 1))};
    assert_failed(lz_index_assign(x, ITEMS(LZ_BY(INTEGERS(0, 3))), lz_int(0)), LZ_ERROR_INDEX,
                  "lz_index_assign", "index 3");
    assert_failed(lz_index_assign(x, 1, pair, x), LZ_ERROR_SHAPE, "(3,)", "(2,)");
    assert_failed(lz_index_assign(x, 1, pair, lz_int(-1)), LZ_ERROR_OVERFLOW, "uint8");
    assert_failed(lz_index_assign(x, 1, pair, NULL), LZ_ERROR_VALUE, "lz_index_assign");
    assert_failed(lz_index_assign(lz_broadcast_to(x, SHAPE(2, 3)), 1, pair, lz_int(0)),
                  LZ_ERROR_VALUE, "read-only");
    assert_failed(lz_put_along_axis(x, INTEGERS(-4), lz_int(0), 0), LZ_ERROR_INDEX, "index -4");
    assert_failed(lz_index_update(x, 1, pair, LZ_OP_POW, lz_int(2)), LZ_ERROR_VALUE, "pow");
    assert_failed(lz_index_update(x, 1, pair, (lz_op)-1, lz_int(2)), LZ_ERROR_VALUE, "unknown");
    assert_failed(lz_index_update(x, 1, pair, LZ_OP_ADD, lz_float(2)), LZ_ERROR_TYPE, "uint8");
    assert_failed(lz_index_update(FLOATS(1, 2), 1, pair, LZ_OP_BITWISE_OR, lz_int(1)),
                  LZ_ERROR_TYPE, "bitwise_or", "float32");
    assert_failed(lz_index_update(BOOLS(1, 0), 1, pair, LZ_OP_SUBTRACT, lz_bool(true)),
                  LZ_ERROR_TYPE, "subtract", "bool");
    assert_failed(
        lz_index_update(counting_array(LZ_COMPLEX64, SHAPE(2)), 1, pair, LZ_OP_MULTIPLY, lz_int(2)),
        LZ_ERROR_TYPE, "complex64");
    assert_values(x, VALUES(1, 2, 3));
}

DEVICE_TEST(a_computed_index_out_of_range_writes_nothing_and_is_reported)
{
    skip_if_small_work_is_on_host();
    lz_array *base = counting_array(LZ_FLOAT32, SHAPE(5));
    lz_array *indices = computed(INTEGERS(3, 1, -4));
    assert_ok(lz_index_assign(lz_slice(base, 0, 1, 4, 1), ITEMS(LZ_BY(indices)), FLOATS(7, 8, 9)));
    float host[5];
    assert_failed(lz_read(base, host, sizeof host), LZ_ERROR_INDEX, "out of range");
    assert_values(base, VALUES(0, 1, 8, 3, 4));
}

DEVICE_TEST(a_scatter_may_read_its_own_target)
{
    int64_t size = many();
    lz_array *x = lz_roll(counting_array(LZ_INT32, SHAPE(size)), AXES(0), &(int64_t){-1});
    assert_ok(lz_eval(ARRAYS(x)));
    /* x[i] is i + 1, wrapped, so x[x] = x stores each position at itself. */
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(x)), x));
    assert_same(x, counting_array(LZ_INT32, SHAPE(size)));
}

/* ---- Repeated indices ---- */

static lz_array *random_indices(int64_t count, int64_t length, int64_t **host)
{
    test_rng rng = {(uint64_t)(count + length)};
    *host = test_alloc(count, sizeof **host);
    for (int64_t i = 0; i < count; i++)
        (*host)[i] = rng_between(&rng, -length, length - 1);
    return lz_from_host(device, LZ_INT64, SHAPE(count), *host);
}

static void check_last_row_wins(int64_t count, int64_t rows)
{
    int64_t *host;
    lz_array *indices = random_indices(count, rows, &host);
    double *expected = test_alloc(2 * rows, sizeof *expected);
    for (int64_t i = 0; i < 2 * count; i++)
        expected[((host[i / 2] + rows) % rows * 2) + (i % 2)] = (double)i;
    lz_array *x = zeros(SHAPE(rows, 2));
    mark_counters();
    assert_ok(
        lz_index_assign(x, ITEMS(LZ_BY(indices)), counting_array(LZ_FLOAT32, SHAPE(count, 2))));
    assert_counted("downloads", 0);
    assert_values(x, 2 * rows, expected);
}

DEVICE_TEST(of_repeated_indices_the_last_wins)
{
    check_last_row_wins(9, 3);
    check_last_row_wins(many(), 5);
    check_last_row_wins(many(), many() / 3);
}

SWEEP_TEST(repeats_across_several_arrays_and_broadcasts)
{
    lz_array *x = zeros(SHAPE(2, 2));
    lz_array *rows = array_of(LZ_INT64, SHAPE(3, 1), VALUES(1, 0, -1));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(rows), LZ_BY(INTEGERS(1, 0))),
                              counting_array(LZ_FLOAT32, SHAPE(3, 2))));
    assert_values(x, VALUES(3, 2, 5, 4));
    lz_array *same = lz_broadcast_to(INTEGERS(0), SHAPE(3));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(same), LZ_BY(BOOLS(0, 1))), FLOATS(7, 8, 9)));
    assert_values(x, VALUES(3, 9, 5, 4));
}

DEVICE_TEST(put_along_axis_elects_within_each_row)
{
    lz_array *x = zeros(SHAPE(2, 3));
    lz_array *indices = array_of(LZ_INT32, SHAPE(2, 3), VALUES(0, 2, 0, 0, 0, 1));
    lz_array *values = array_of(LZ_FLOAT32, SHAPE(2, 3), VALUES(1, 2, 3, 4, 5, 6));
    assert_ok(lz_put_along_axis(x, indices, values, 1));
    assert_values(x, VALUES(3, 0, 2, 5, 6, 0));
    if (!thorough())
        return;
    assert_ok(lz_put_along_axis(lz_slice(x, 0, 0, 1, 1), indices, values, 1));
    assert_values(x, VALUES(5, 6, 2, 5, 6, 0));
}

SWEEP_TEST(few_repeats_in_a_large_array_need_no_large_table)
{
    int64_t size = 1 << 25;
    lz_array *x = lz_zeros(device, LZ_UINT8, SHAPE(2, size / 2));
    lz_array *indices = computed(array_of(LZ_INT64, SHAPE(2, 3), VALUES(5, -1, 5, -1, 5, -1)));
    assert_ok(lz_eval(ARRAYS(x)));
    lz_reset_peak();
    mark_counters();
    assert_ok(lz_put_along_axis(x, indices, counting_array(LZ_UINT8, SHAPE(2, 3)), 1));
    assert_values(lz_take(x, INTEGERS(5, 6, -1), 1), VALUES(2, 0, 1, 4, 0, 5));
    ck_assert_int_lt(counted("peak_bytes"), size);
}

static int64_t launches_to_assign(lz_array *x, int count, const lz_index_item *items,
                                  lz_array *value)
{
    assert_ok(lz_eval(ARRAYS(x)));
    mark_counters();
    assert_ok(lz_index_assign(x, count, items, value));
    assert_ok(lz_eval(ARRAYS(x)));
    return counted("launches");
}

SWEEP_TEST(writes_that_cannot_conflict_hold_no_election)
{
    lz_array *x = zeros(SHAPE(3, 2));
    lz_array *square = counting_array(LZ_FLOAT32, SHAPE(2, 2));
    lz_array *rows = array_of(LZ_INT64, SHAPE(2, 1), VALUES(2, 0));
    ck_assert_int_eq(launches_to_assign(x, ITEMS(LZ_BY(computed(INTEGERS(1, 1)))), FLOATS(8, 9)),
                     1);
    ck_assert_int_eq(launches_to_assign(x, ITEMS(LZ_BY(rows), LZ_BY(INTEGERS(1, 0))), square), 1);
    assert_values(x, VALUES(3, 2, 8, 9, 1, 0));
}

/* ---- Masks ---- */

DEVICE_TEST(one_value_through_a_mask_is_one_launch_and_no_wait)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(2, 3));
    ck_assert_int_eq(launches_to_assign(x, ITEMS(LZ_BY(lz_greater(x, lz_int(3)))), lz_int(-1)), 1);
    assert_counted("downloads", 0);
    assert_values(x, VALUES(0, 1, 2, 3, -1, -1));
}

SWEEP_TEST(a_mask_beside_slices_does_not_wait_either)
{
    lz_array *image = zeros(SHAPE(2, 2, 3));
    lz_array *mask = computed(array_of(LZ_BOOL, SHAPE(2, 2), VALUES(0, 1, 1, 0)));
    lz_array *second = computed(BOOLS(0, 1));
    mark_counters();
    assert_ok(lz_index_assign(image, ITEMS(LZ_BY(mask), LZ_RANGE(1, 3)), FLOATS(4, 5)));
    assert_ok(lz_index_assign(image, ITEMS(LZ_WHOLE, LZ_BY(second), LZ_AT(0)),
                              array_of(LZ_FLOAT32, SHAPE(2, 1), VALUES(6, 7))));
    assert_ok(lz_index_update(image, ITEMS(LZ_BY(second)), LZ_OP_SUBTRACT, lz_int(1)));
    assert_counted("downloads", 0);
    assert_values(image, VALUES(0, 0, 0, 6, 4, 5, -1, 3, 4, 6, -1, -1));
}

SWEEP_TEST(many_values_through_a_mask_go_in_c_order)
{
    lz_array *x = zeros(SHAPE(2, 3));
    lz_array *mask = array_of(LZ_BOOL, SHAPE(3, 2), VALUES(0, 1, 1, 0, 1, 0));
    assert_ok(lz_index_assign(lz_matrix_transpose(x), ITEMS(LZ_BY(mask)), FLOATS(1, 2, 3)));
    assert_values(x, VALUES(0, 2, 3, 1, 0, 0));
    assert_failed(lz_index_assign(lz_matrix_transpose(x), ITEMS(LZ_BY(mask)), FLOATS(1, 2)),
                  LZ_ERROR_SHAPE, "(2,)", "(3,)");
}

/* ---- Updates ---- */

DEVICE_TEST(a_histogram_counts_every_repeat)
{
    int64_t bins = 11;
    int64_t *host;
    lz_array *indices = random_indices(many(), bins, &host);
    double *expected = test_alloc(bins, sizeof *expected);
    for (int64_t i = 0; i < many(); i++)
        expected[(host[i] + bins) % bins]++;
    const lz_dtype dtypes[] = {LZ_FLOAT32, LZ_INT64};
    for (int i = 0; i < 2; i++) {
        lz_array *counts = lz_zeros(device, dtypes[i], SHAPE(bins));
        assert_ok(lz_index_update(counts, ITEMS(LZ_BY(indices)), LZ_OP_ADD, lz_int(1)));
        assert_values(counts, bins, expected);
    }
}

/* Applies 6 and 3 to the first of {5, 0, 7}, and 2 to the second. */
static lz_array *updated(lz_dtype dtype, lz_op op)
{
    lz_array *x = vector_of(dtype, VALUES(5, 0, 7));
    lz_array *values = vector_of(dtype, VALUES(6, 2, 3));
    assert_ok(lz_index_update(x, ITEMS(LZ_BY(INTEGERS(0, 1, 0))), op, values));
    return x;
}

DEVICE_TEST(an_update_is_computed_in_the_promoted_dtype)
{
    lz_array *bytes = vector_of(LZ_UINT8, VALUES(10, 10, 10, 10));
    lz_array *backwards = lz_slice(bytes, 0, LZ_NONE, LZ_NONE, -1);
    assert_ok(lz_index_update(backwards, ITEMS(LZ_BY(INTEGERS(0, 1, 1))), LZ_OP_MINIMUM,
                              INTEGERS(256, 259, 7)));
    assert_values(bytes, VALUES(10, 10, 7, 10));
    assert_ok(lz_index_update(bytes, ITEMS(LZ_RANGE(0, 2)), LZ_OP_MAXIMUM, INTEGERS(-1, 20)));
    assert_ok(lz_index_update(bytes, ITEMS(LZ_BY(BOOLS(0, 0, 1, 1))), LZ_OP_MAXIMUM, INTEGERS(-2)));
    assert_values(bytes, VALUES(10, 20, 7, 10));

    lz_array *halves = vector_of(LZ_FLOAT16, VALUES(-10000, 1));
    assert_ok(lz_index_update(halves, ITEMS(LZ_BY(INTEGERS(0, 1, 1))), LZ_OP_ADD,
                              vector_of(LZ_FLOAT32, VALUES(70000, 1e5, -1e5))));
    assert_values(halves, VALUES(60000, 1));
}

SWEEP_TEST(every_op_of_an_update)
{
    const lz_dtype dtypes[] = {LZ_INT8, LZ_INT32, LZ_INT64, LZ_FLOAT16, LZ_FLOAT32};
    for (int i = 0; i < COUNT_OF(dtypes); i++) {
        assert_values(updated(dtypes[i], LZ_OP_SUBTRACT), VALUES(-4, -2, 7));
        assert_values(updated(dtypes[i], LZ_OP_MULTIPLY), VALUES(90, 0, 7));
        assert_values(updated(dtypes[i], LZ_OP_MAXIMUM), VALUES(6, 2, 7));
        assert_values(updated(dtypes[i], LZ_OP_FMIN), VALUES(3, 0, 7));
        assert_values(updated(dtypes[i], LZ_OP_LOGICAL_AND), VALUES(1, 0, 7));
        assert_values(updated(dtypes[i], LZ_OP_LOGICAL_XOR), VALUES(1, 1, 7));
    }
    assert_values(updated(LZ_UINT16, LZ_OP_SUBTRACT), VALUES(65532, 65534, 7));
    assert_values(updated(LZ_UINT8, LZ_OP_BITWISE_AND), VALUES(0, 0, 7));
    assert_values(updated(LZ_UINT32, LZ_OP_BITWISE_OR), VALUES(7, 2, 7));
    assert_values(updated(LZ_UINT64, LZ_OP_BITWISE_XOR), VALUES(0, 2, 7));
    assert_values(updated(LZ_BOOL, LZ_OP_LOGICAL_OR), VALUES(1, 1, 1));

    lz_array *x = FLOATS(NAN, 2, 3);
    assert_ok(lz_index_update(x, ITEMS(LZ_RANGE(0, 2)), LZ_OP_FMAX, lz_int(1)));
    assert_ok(lz_index_update(x, ITEMS(LZ_BY(INTEGERS(2, 2))), LZ_OP_MINIMUM, FLOATS(NAN, 0)));
    assert_values(x, VALUES(1, 2, NAN));
}

DEVICE_TEST(writers_that_cover_an_axis_leave_the_rest_and_report_a_bad_index)
{
    lz_array *x = lz_flip(counting_array(LZ_FLOAT32, SHAPE(2, 4, 2)), AXES(1));
    lz_array *value = lz_negative(counting_array(LZ_FLOAT32, SHAPE(4, 2)));
    lz_array *rows = computed(INTEGERS(3, 1, -1, 1));
    assert_ok(lz_index_assign(x, ITEMS(LZ_WHOLE, LZ_BY(rows)), value));
    assert_values(x, VALUES(6, 7, -6, -7, 2, 3, -4, -5, 14, 15, -6, -7, 10, 11, -4, -5));

    skip_if_small_work_is_on_host();
    lz_array *line = FLOATS(1, 2, 3);
    assert_ok(lz_index_assign(line, ITEMS(LZ_BY(computed(INTEGERS(0, 3, 0)))), FLOATS(7, 8, 9)));
    assert_failed(lz_read(line, (float[3]){0}, sizeof(float[3])), LZ_ERROR_INDEX, "out of range");
    assert_values(line, VALUES(9, 2, 3));
}
