/* Small work on values that the host has is computed at the call. */
#include "profiler/common.h"
#include "small_work/common.h"

#include <string.h>

DEVICE_TEST(small_arithmetic_and_reductions_leave_the_device_alone)
{
    put_small_work_on_host();
    lz_array *x = lz_arange(device, LZ_FLOAT32, lz_int(0), lz_int(6), lz_int(1));
    lz_array *rows = lz_reshape(x, SHAPE(2, 3)), *ones = lz_ones(device, LZ_FLOAT32, SHAPE(3));
    mark_counters();
    lz_array *y = lz_add(lz_multiply(rows, lz_float(2)), ones);
    assert_counted("host_ops", 2);
    assert_values(y, VALUES(1, 3, 5, 7, 9, 11));
    assert_values(lz_sum(y, AXES(0), LZ_AUTO, 0), VALUES(8, 12, 16));
    assert_values(lz_argmax(lz_negative(y), AXES(1), 0), VALUES(0, 0));
    assert_values(lz_sort(lz_negative(x), 0, 0), VALUES(-5, -4, -3, -2, -1, 0));
    assert_values(lz_astype(lz_matrix_transpose(y), LZ_INT8), VALUES(1, 7, 3, 9, 5, 11));
    ck_assert_int_eq(device_work(), 0);
    ck_assert_ptr_eq(lz_device_of(y), device);
}

DEVICE_TEST(small_indexing_masks_and_joins_leave_the_device_alone)
{
    put_small_work_on_host();
    lz_array *x = counting_array(LZ_INT32, SHAPE(6)), *mask = lz_greater(x, lz_int(3));
    lz_array *picks = vector_of(LZ_INT64, VALUES(1, -1, 1));
    assert_values(lz_take(x, picks, 0), VALUES(1, 5, 1));
    assert_values(lz_index(x, ITEMS(LZ_BY(mask))), VALUES(4, 5));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(picks)), vector_of(LZ_INT32, VALUES(7, 8, 9))));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(lz_equal(x, lz_int(2)))), lz_int(-2)));
    assert_values(x, VALUES(0, 9, -2, 3, 4, 8));
    assert_values(lz_stack(ARRAYS(element(x, 1), element(x, 2), lz_int(1)), 0), VALUES(9, -2, 1));
    assert_values(lz_concat(ARRAYS(picks, picks), 0), VALUES(1, -1, 1, 1, -1, 1));
    ck_assert_int_eq(device_work(), 0);
}

DEVICE_TEST(a_position_that_the_host_has_computed_picks_an_element)
{
    put_small_work_on_host();
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(3, 9, 4));
    lz_array *best = lz_argmax(x, LZ_ALL_AXES, NULL, 0),
             *last = lz_negative(lz_astype(best, LZ_INT8));
    mark_counters();
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(last)), lz_index(x, ITEMS(LZ_BY(best)))));
    assert_values(x, VALUES(3, 9, 9));
    ck_assert_int_eq(device_work() + counted("host_ops"), 0);
    assert_refused(lz_index(x, ITEMS(LZ_BY(lz_astype(last, LZ_UINT64)))), LZ_ERROR_INDEX,
                   "18446744073709551615");
}

DEVICE_TEST(integer_elements_divide_as_floats)
{
    put_small_work_on_host();
    lz_array *x = vector_of(LZ_INT64, VALUES(7, 2));
    lz_scalar_room rooms[2];
    lz_array *quotient = lz_divide(lz_index_in(&rooms[0], x, ITEMS(LZ_AT(0))),
                                   lz_index_in(&rooms[1], x, ITEMS(LZ_AT(1))));
    assert_dtype(quotient, LZ_FLOAT64);
    ck_assert(number_of(quotient) == 3.5);
    ck_assert_int_eq(device_work(), 0);
}

DEVICE_TEST(tiny_products_and_factorisations_leave_the_device_alone)
{
    put_small_work_on_host();
    lz_array *a = array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(2, 0, 1, 4));
    lz_array *v = vector_of(LZ_FLOAT32, VALUES(1, 3)), *whole = lz_astype(a, LZ_INT32);
    assert_values(lz_matmul(a, lz_matrix_transpose(a)), VALUES(4, 2, 2, 17));
    assert_values(lz_matmul(whole, whole), VALUES(4, 0, 6, 16));
    assert_values(lz_matmul(a, v), VALUES(2, 13));
    assert_values(lz_matmul(v, v), VALUES(10));
    assert_values(lz_inv(a), VALUES(0.5, 0, -0.125, 0.25));
    ck_assert_int_eq(device_work() + counted("fallbacks"), 0);
}

DEVICE_TEST(with_small_work_on_the_device_the_host_computes_nothing)
{
    assert_ok(lz_set_option("small_work", "device"));
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(1, 2));
    assert_values(sum_of(lz_add(x, element(x, 1))), VALUES(7));
    assert_counted("host_ops", 0);
    assert_counted("launches", 1);
}

DEVICE_TEST(a_bad_index_in_small_work_fails_its_call_and_writes_nothing)
{
    put_small_work_on_host();
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(4));
    lz_array *computed = lz_multiply(vector_of(LZ_INT64, VALUES(0, 2)), lz_int(2));
    assert_refused(lz_take(x, computed, 0), LZ_ERROR_INDEX, "index 4");
    assert_failed(lz_index_assign(x, ITEMS(LZ_BY(computed)), lz_float(9)), LZ_ERROR_INDEX,
                  "index 4");
    assert_refused(lz_checked_divide(computed, computed), LZ_ERROR_ZERO_DIVISION, "by zero");
    assert_values(x, VALUES(0, 1, 2, 3));
}

DEVICE_TEST(an_error_in_data_does_not_come_to_the_host_as_a_value)
{
    lz_array *x = counted_on_device(SHAPE(4));
    assert_ok(lz_set_option("small_work", "device"));
    lz_array *bad = lz_take(x, lz_add(vector_of(LZ_INT64, VALUES(0, 3)), lz_int(1)), 0);
    put_small_work_on_host();
    for (int step = 0; step < 300; step++)
        bad = lz_add(lz_slice(bad, 0, 0, 2, 1), lz_float(1));
    assert_failed(lz_read_float(sum_of(bad), &(double){0}), LZ_ERROR_INDEX, "out of range");
}

DEVICE_TEST(a_write_on_the_host_spares_pending_readers_and_copies)
{
    skip_if_simulated();
    put_small_work_on_host();
    lz_array *row = counting_array(LZ_FLOAT32, SHAPE(4)), *copy = lz_copy(row);
    lz_array *pending = lz_add(lz_zeros(device, LZ_FLOAT32, SHAPE(LARGE, 4)), row);
    mark_counters();
    assert_ok(add_into(lz_slice(row, 0, 1, 4, 1), lz_slice(row, 0, 0, 3, 1)));
    assert_values(row, VALUES(0, 1, 3, 5));
    assert_values(copy, VALUES(0, 1, 2, 3));
    ck_assert_int_eq(device_work(), 0);
    assert_values(lz_max(pending, AXES(0), 0), VALUES(0, 1, 2, 3));
}

DEVICE_TEST(small_work_reads_and_writes_shared_memory_at_the_call)
{
    if (!on_backend("cpu"))
        skip_test("the host cannot address this device's memory");
    put_small_work_on_host();
    static float memory[3];
    memcpy(memory, (float[]){1, 2, 3}, sizeof memory);
    lz_array *x = lz_import(device, LZ_FLOAT32, SHAPE(3), NULL, memory, 0, NULL, NULL, NULL, 0);
    lz_array *doubled = lz_add(x, x);
    memory[0] = 10;
    assert_ok(add_into(x, doubled));
    ck_assert(memory[0] == 12 && memory[2] == 9);
    assert_values(doubled, VALUES(2, 4, 6));
}

static void free_generator(void *generator)
{
    lz_generator_free(generator);
}

/* Draws of each kind from one generator, as one vector. */
static lz_array *draws_with(const char *small_work)
{
    assert_ok(lz_set_option("small_work", small_work));
    lz_generator *generator = lz_generator_new(7);
    at_test_end(free_generator, generator);
    lz_array *parts[4];
    parts[0] = lz_random_uniform(generator, device, LZ_FLOAT32, SHAPE(5));
    parts[1] = lz_random_normal(generator, device, LZ_FLOAT32, SHAPE(3));
    parts[2] =
        lz_random_integers(generator, device, LZ_INT16, SHAPE(7), lz_int(-9), lz_int(900), 0);
    parts[3] = lz_random_uniform(generator, device, LZ_FLOAT32, SHAPE(1));
    return lz_concat(COUNT_OF(parts), parts, 0);
}

DEVICE_TEST(a_generator_gives_one_stream_on_the_host_and_on_the_device)
{
    put_small_work_on_host();
    lz_array *here = draws_with("auto");
    const double *values = read_doubles(here);
    ck_assert_int_eq(device_work(), 0);
    lz_array *there = draws_with("device");
    /* Normal numbers go through a logarithm and a cosine. */
    assert_close(there, 1e-6, lz_size(here), values);
    assert_values(lz_slice(there, 0, 0, 5, 1), 5, values);
    assert_values(lz_slice(there, 0, 8, 16, 1), 8, values + 8);
    ck_assert_int_gt(counted("launches"), 0);
}

DEVICE_TEST(small_products_with_a_vector_fuse_on_the_device)
{
    lz_array *a = counted_on_device(SHAPE(3, 4)), *v = counted_on_device(SHAPE(4));
    assert_ok(lz_set_option("small_work", "device"));
    mark_counters();
    assert_values(lz_add(lz_matmul(a, lz_add(v, lz_float(1))), lz_float(1)), VALUES(21, 61, 101));
    assert_values(lz_negative(lz_matmul(v, lz_negative(v))), VALUES(14));
    assert_counted("launches", 2);
    assert_counted("gemms", 0);
}

DEVICE_TEST(an_explicit_gemm_goes_to_the_device_however_small)
{
    put_small_work_on_host();
    lz_array *a = counting_array(LZ_FLOAT32, SHAPE(2, 2));
    lz_array *out = vector_of(LZ_FLOAT32, VALUES(1, 1)), *v = vector_of(LZ_FLOAT32, VALUES(1, 2));
    mark_counters();
    assert_ok(lz_gemm(lz_float(2), lz_matrix_transpose(a), v, lz_float(1), out));
    assert_values(out, VALUES(9, 15));
    assert_counted("gemms", 1);
    assert_counted("gemm_packs", 0);
}

DEVICE_TEST(a_profile_gives_the_line_of_small_work)
{
    put_small_work_on_host();
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(8));
    lz_profile *profile = start_profile();
    pretend_to_be_at("filter.py", 12);
    for (int step = 0; step < 50; step++)
        x = lz_add(x, lz_float(1));
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_int_eq(row_at(summary, LZ_ROW_HOST, "filter.py:12")->calls, 50);
    ck_assert_int_eq(calls_of(summary, LZ_ROW_KERNEL), 0);
    ck_assert(summary->bound == LZ_BOUND_HOST_OPS || summary->bound == LZ_BOUND_USER_CODE);
    assert_holds(text_of(profile, LZ_PROFILE_REPORT), "small work");
}
