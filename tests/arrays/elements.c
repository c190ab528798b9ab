/* Loops that read and write single elements from the host. */
#include "arrays/common.h"

static double element_of(lz_array *x, int64_t position)
{
    double value = NAN;
    assert_ok(lz_read_float(lz_slice(x, 0, position, position + 1, 1), &value));
    return value;
}

static void decrement(lz_array *x, int64_t position)
{
    assert_ok(lz_index_assign(x, ITEMS(LZ_AT(position)), lz_float(element_of(x, position) - 1)));
}

static void check_updates(int64_t size, int64_t downloads)
{
    lz_array *x = lz_full(device, LZ_FLOAT32, SHAPE(size), lz_int(5));
    assert_ok(lz_eval(1, &x));
    lz_array *earlier = lz_add(x, lz_int(1));
    mark_counters();
    for (int64_t i = 0; i < 100; i++)
        decrement(x, i * 7);
    assert_ok(lz_eval(1, &x));
    assert_counted("downloads", downloads);
    assert_counted("uploads", 1);
    assert_values(lz_slice(x, 0, 692, 695, 1), VALUES(5, 4, 5));
    assert_values(lz_sum(x, LZ_ALL_AXES, NULL, LZ_AUTO, 0), VALUES((5.0 * (double)size) - 100));
    assert_values(lz_slice(earlier, 0, 0, 2, 1), VALUES(6, 6));
}

DEVICE_TEST(element_updates_share_a_round_trip_though_the_old_value_has_a_reader)
{
    check_updates(20000, 1);
}

DEVICE_TEST(element_updates_of_a_large_array_pay_for_its_mirror)
{
    skip_if_simulated_and_interpreted();
    /* A read and a write each pay for a wait, and on "cpu" a move copies nothing. */
    check_updates(1 << 18, on_backend("cpu") ? 2 : 9);
}

DEVICE_TEST(one_element_a_step_never_moves_a_large_array)
{
    skip_if_simulated();
    lz_array *x = lz_zeros(device, LZ_FLOAT32, SHAPE(1 << 18));
    mark_counters();
    for (int step = 1; step <= 8; step++) {
        assert_ok(lz_assign(x, lz_add(x, lz_int(1))));
        ck_assert_double_eq(element_of(x, 1), step);
        decrement(x, 0);
    }
    assert_counted("downloads", 16);
    assert_counted("uploads", 0);
}

DEVICE_TEST(a_bool_reads_as_0_or_1_whether_or_not_a_kernel_has_copied_it)
{
    const unsigned char bytes[] = {0, 2, 1, 255}, canonical[] = {0, 1, 1, 1};
    lz_array *x = lz_from_host(device, LZ_BOOL, SHAPE(4), bytes);
    ck_assert_mem_eq(read_all(x), canonical, 4);
    ck_assert_mem_eq(read_all(lz_copy(lz_slice(x, 0, 1, 4, 1))), canonical + 1, 3);
    ck_assert_mem_eq(read_all(lz_bitcast(x, LZ_UINT8)), canonical, 4);
}

/* ---- Single numbers, with no handle made for them ---- */

DEVICE_TEST(numbers_are_written_in_every_dtype_with_no_launch)
{
    FOR_EACH_DEVICE_DTYPE(dtype)
    {
        lz_array *x = counting_array(dtype, SHAPE(2, 3));
        assert_ok(lz_write_float(lz_matrix_transpose(x), SHAPE(-1, 0), 7.5));
        assert_ok(lz_write_int(x, SHAPE(1, 0), 0));
        const double *values = read_doubles(x);
        size_t parts = (size_t)parts_of(dtype);
        double truncated = dtype == LZ_BOOL ? 1 : 7;
        ck_assert_double_eq(values[parts], 1);
        ck_assert_double_eq(values[2 * parts],
                            lz_dtype_kind(dtype) >= LZ_KIND_FLOAT ? 7.5 : truncated);
        ck_assert_double_eq(values[3 * parts], 0);
    }
    assert_counted("launches", 0);
}

DEVICE_TEST(a_written_number_reaches_no_earlier_copy_or_pending_reader)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(2)), *y = counting_array(LZ_FLOAT32, SHAPE(2));
    lz_array *copy = lz_copy(x), *negated = lz_negative(y);
    assert_ok(lz_write_float(x, SHAPE(1), 5));
    assert_ok(lz_write_float(y, SHAPE(1), 6));
    assert_values(lz_concat(ARRAYS(copy, negated, x, y), 0), VALUES(0, 1, 0, -1, 0, 5, 0, 6));
}

DEVICE_TEST(numbers_are_written_to_pending_arrays_and_to_those_of_rank_0)
{
    lz_array *x = lz_add(counting_array(LZ_INT32, SHAPE(3)), lz_int(1));
    assert_ok(lz_write_float(x, SHAPE(0), -2.75));
    assert_ok(lz_write_int(lz_index(x, ITEMS(LZ_AT(2), LZ_ELLIPSIS)), NO_SHAPE, 9));
    assert_values(x, VALUES(-2, 2, 9));
}

DEVICE_TEST(a_bad_write_of_a_number_changes_nothing)
{
    lz_array *x = counting_array(LZ_INT8, SHAPE(2, 2));
    assert_failed(lz_write_float(x, SHAPE(0, 2), 1), LZ_ERROR_INDEX, "lz_write_float", "index 2");
    assert_failed(lz_write_int(x, SHAPE(INT64_MIN, 0), 1), LZ_ERROR_INDEX, "lz_write_int");
    assert_failed(lz_write_int(x, SHAPE(0), 1), LZ_ERROR_INDEX, "has 2 indices, not 1");
    assert_failed(lz_write_int(x, SHAPE(0, 0), 128), LZ_ERROR_OVERFLOW, "128", "int8");
    assert_failed(lz_write_int(x, 2, NULL, 1), LZ_ERROR_VALUE, "NULL");
    assert_failed(lz_write_int(NULL, SHAPE(0, 0), 1), LZ_ERROR_VALUE, "NULL");
    assert_failed(lz_write_int(lz_broadcast_to(x, SHAPE(2, 2)), SHAPE(0, 0), 1), LZ_ERROR_VALUE,
                  "read-only");
    assert_failed(lz_write_float(lz_float(1), NO_SHAPE, 2), LZ_ERROR_VALUE, "scalar");
    assert_values(x, VALUES(0, 1, 2, 3));
}

DEVICE_TEST(a_scalar_in_a_room_is_weak_and_no_operation_keeps_it)
{
    lz_scalar_room room;
    lz_array *x = counting_array(LZ_INT16, SHAPE(2));
    lz_scope_begin();
    lz_array *three = lz_int_in(&room, 3);
    lz_release(lz_retain(three));
    lz_release(three);
    lz_scope_end();
    lz_array *sum = lz_add(x, three), *copy = lz_copy(three);
    lz_array *product = lz_multiply(lz_astype(x, LZ_FLOAT32), lz_float_in(&room, 0.5));
    lz_int_in(&room, 100);
    assert_dtype(sum, LZ_INT16);
    assert_values(sum, VALUES(3, 4));
    assert_dtype(product, LZ_FLOAT32);
    assert_values(product, VALUES(0, 0.5));
    ck_assert_int_eq(read_int(copy), 3);
    assert_refused(lz_int_in(NULL, 1), LZ_ERROR_VALUE, "lz_int_in", "NULL");
    assert_refused(lz_float_in(NULL, 1), LZ_ERROR_VALUE, "lz_float_in", "NULL");
}

DEVICE_TEST(only_an_element_that_the_host_knows_goes_to_a_room)
{
    skip_if_small_work_is_on_host();
    lz_scalar_room room;
    lz_array *x = counting_array(LZ_INT16, SHAPE(2, 3));
    lz_array *known = lz_index_in(&room, x, ITEMS(LZ_AT(1), LZ_AT(-1)));
    assert_ok(lz_write_int(x, SHAPE(1, 2), 50));
    ck_assert(lz_is_scalar(known));
    ck_assert_int_eq(read_int(known), 5);
    assert_dtype(lz_add(counting_array(LZ_INT8, SHAPE(1)), known), LZ_INT16);
    lz_release(known);

    ck_assert(lz_same_storage(lz_index_in(&room, x, ITEMS(LZ_AT(1))), x));
    lz_array *pending = lz_index_in(&room, computed(x), ITEMS(LZ_AT(1), LZ_AT(2)));
    ck_assert(!lz_is_scalar(pending));
    ck_assert_int_eq(read_int(pending), 50);
    ck_assert(!lz_is_scalar(lz_index_in(NULL, x, ITEMS(LZ_AT(0), LZ_AT(0)))));
    assert_refused(lz_index_in(&room, x, ITEMS(LZ_AT(2), LZ_AT(0))), LZ_ERROR_INDEX, "index 2");
}

DEVICE_TEST(arithmetic_on_elements_gives_scalars)
{
    put_small_work_on_host();
    lz_scalar_room rooms[2];
    lz_array *x = counting_array(LZ_INT16, SHAPE(2, 3));
    lz_array *five = lz_index_in(&rooms[0], x, ITEMS(LZ_AT(1), LZ_AT(2)));
    lz_array *two = lz_index_in(&rooms[1], x, ITEMS(LZ_AT(0), LZ_AT(2)));
    int64_t before = lz_stat("host_ops");
    lz_array *product = lz_multiply(five, two), *half = lz_multiply(product, lz_float(0.25));
    lz_array *is_less = lz_less(half, five);
    ck_assert_int_eq(lz_stat("host_ops") - before, 3);
    ck_assert(lz_is_scalar(product) && lz_is_scalar(half) && lz_is_scalar(is_less));
    assert_dtype(product, LZ_INT16);
    assert_dtype(half, LZ_FLOAT64);
    assert_dtype(is_less, LZ_BOOL);
    assert_values(lz_multiply(x, half), VALUES(0, 2.5, 5, 7.5, 10, 12.5));
    ck_assert_int_eq(read_int(is_less), 1);
    ck_assert(!lz_add(five, lz_int(1 << 20)));
    ck_assert_int_ne(lz_error_code(), LZ_OK);
    lz_error_clear();
}
