/* Errors that only the device can find, and the values that they stay with. */
#include "core/common.h"

#include <pthread.h>

#define assert_unreadable(x, ...)                                                                  \
    assert_failed(lz_read(x, test_alloc(LARGE_BYTES, 1), LARGE_BYTES), __VA_ARGS__)
#define assert_bad_index(x) assert_unreadable(x, LZ_ERROR_INDEX, "out of range")

/* Values that the host does not know. */
#define COMPUTED(...) lz_bitwise_xor(vector_of(LZ_INT32, VALUES(__VA_ARGS__)), lz_int(0))

static lz_array *take_computed(lz_array *x, double index)
{
    return lz_take(x, COMPUTED(0, index), 0);
}

static lz_array *three(void)
{
    return vector_of(LZ_INT32, VALUES(5, 6, 7));
}

DEVICE_TEST(a_bad_index_fails_every_read_of_its_values_and_no_other)
{
    skip_if_small_work_is_on_host();
    lz_array *x = three(), *bad = take_computed(x, 3), *good = take_computed(x, 2);
    assert_ok(lz_eval(ARRAYS(bad, good)));
    assert_values(x, VALUES(5, 6, 7));
    assert_values(good, VALUES(5, 7));
    for (int i = 0; i < 2; i++) {
        assert_bad_index(bad);
        assert_bad_index(element(bad, 1));
        assert_bad_index(lz_copy(bad));
        assert_bad_index(sum_of(lz_multiply(bad, good)));
        assert_bad_index(lz_sort(bad, 0, 0));
        assert_bad_index(lz_concat(ARRAYS(good, bad), 0));
        assert_bad_index(lz_take(x, lz_multiply(bad, lz_int(0)), 0));
    }
    assert_values(lz_negative(good), VALUES(-5, -7));
}

DEVICE_TEST(a_bad_value_that_was_never_stored_fails_each_time_it_is_computed)
{
    skip_if_small_work_is_on_host();
    lz_array *bad = take_computed(three(), 3);
    for (int i = 0; i < 3; i++)
        assert_bad_index(lz_negative(bad));
    assert_bad_index(bad);
}

DEVICE_TEST(a_bad_value_cannot_be_saved_exported_or_moved)
{
    skip_if_small_work_is_on_host();
    lz_array *bad = take_computed(three(), -4);
    void *address;
    int64_t offset;
    for (int i = 0; i < 2; i++) {
        assert_failed(lz_export(bad, LZ_NO_STREAM, &address, &offset), LZ_ERROR_INDEX, "range");
        assert_failed(lz_save_npy(path_in(test_folder(), "bad.npy"), bad), LZ_ERROR_INDEX, "range");
    }
    lz_array *moved = lz_to_device(bad, lz_device_get("cpu"));
    assert_bad_index(moved);
}

DEVICE_TEST(a_bad_value_spoils_what_it_is_written_to_until_that_is_replaced)
{
    skip_if_small_work_is_on_host();
    lz_array *x = three();
    assert_ok(lz_assign(lz_slice(x, 0, 0, 2, 1), take_computed(three(), 3)));
    assert_bad_index(x);
    assert_ok(lz_index_assign(x, ITEMS(LZ_AT(0)), lz_int(1)));
    assert_bad_index(x);
    assert_ok(lz_assign(x, lz_int(1)));
    assert_values(x, VALUES(1, 1, 1));
}

DEVICE_TEST(the_value_from_before_a_bad_write_stays_readable)
{
    skip_if_simulated_and_interpreted();
    skip_if_small_work_is_on_host();
    lz_array *x = stored_full(LARGE, 1), *before = lz_copy(x);
    assert_ok(lz_assign(lz_slice(x, 0, 0, 2, 1), take_computed(three(), 3)));
    assert_bad_index(x);
    assert_filled(before, 1);
}

DEVICE_TEST(sync_reports_a_failure_that_no_read_has_once)
{
    skip_if_small_work_is_on_host();
    lz_array *bad = take_computed(three(), -4);
    assert_failed(lz_sync(), LZ_ERROR_INDEX, "lz_sync");
    assert_ok(lz_sync());
    assert_bad_index(bad);
}

DEVICE_TEST(the_target_of_a_bad_scatter_reports_at_its_next_read)
{
    skip_if_small_work_is_on_host();
    lz_array *x = three(), *other = three();
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(COMPUTED(1, 3))), lz_int(0)));
    lz_array *derived = sum_of(x);
    assert_ok(lz_eval(1, &x));
    assert_values(lz_negative(other), VALUES(-5, -6, -7));
    assert_bad_index(x);
    assert_values(x, VALUES(5, 0, 7));
    assert_values(sum_of(x), VALUES(12));
    assert_bad_index(derived);
}

static void *read_good_values(void *x)
{
    int32_t values[2];
    lz_array *negated = lz_negative(x);
    bool is_right = lz_read(negated, values, sizeof values) == LZ_OK && values[1] == -7;
    lz_release(negated);
    return is_right ? x : NULL;
}

DEVICE_TEST(another_threads_read_does_not_take_the_error)
{
    skip_if_small_work_is_on_host();
    lz_array *bad = stored(take_computed(three(), 3)), *good = take_computed(three(), 2);
    pthread_t thread;
    void *result = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, read_good_values, good), 0);
    pthread_join(thread, &result);
    ck_assert_ptr_eq(result, good);
    assert_bad_index(bad);
}

/* More steps than the device has fault words, so that they are used again. */
DEVICE_TEST(one_bad_step_of_a_long_loop_spoils_its_own_result_alone)
{
    skip_if_small_work_is_on_host();
    skip_if_simulated();
    enum { STEPS = 5000, BAD_STEP = 10 };
    lz_array *x = three(), *pair = vector_of(LZ_INT32, VALUES(0, 1));
    lz_array **results = test_alloc(STEPS, sizeof(lz_array *));
    for (int i = 0; i < STEPS; i++)
        results[i] = stored(lz_take(x, lz_add(pair, lz_int(i == BAD_STEP ? 2 : 1)), 0));
    for (int i = 0; i < STEPS; i += i < 2 * BAD_STEP ? 1 : 97)
        if (i != BAD_STEP)
            assert_values(results[i], VALUES(6, 7));
    assert_values(results[4096 + BAD_STEP], VALUES(6, 7));
    assert_bad_index(results[BAD_STEP]);
}

DEVICE_TEST(a_bad_value_stays_bad_when_it_moves_to_the_host_for_room)
{
    skip_if_simulated();
    lz_array *ones = stored_full(LARGE, 1);
    lz_array *bad =
        stored(lz_take(ones, lz_full(device, LZ_INT32, SHAPE(LARGE), lz_int(LARGE)), 0));
    lz_array *pending = lz_add(bad, lz_int(1));
    lz_release(bad);
    leave_room(0);
    assert_filled(stored_full(LARGE, 2), 2);
    set_number("memory_limit", 0);
    assert_bad_index(pending);
}

DEVICE_TEST(a_checked_division_by_zero_is_an_error_in_data)
{
    skip_if_small_work_is_on_host();
    lz_array *x = vector_of(LZ_INT32, VALUES(0, 2));
    assert_refused(lz_checked_divide(x, lz_int(0)), LZ_ERROR_ZERO_DIVISION, "lz_checked_divide");
    lz_array *quotient = lz_checked_divide(lz_int(8), x);
    assert_failed(lz_sync(), LZ_ERROR_ZERO_DIVISION, "divided by zero");
    assert_ok(lz_sync());
    assert_unreadable(quotient, LZ_ERROR_ZERO_DIVISION, "divided by zero");
}

DEVICE_TEST(integers_take_no_negative_power)
{
    assert_refused(lz_pow(three(), lz_int(-1)), LZ_ERROR_VALUE, "negative");
    assert_refused(lz_pow(lz_int(2), vector_of(LZ_INT8, VALUES(1, -1))), LZ_ERROR_VALUE,
                   "negative");
    assert_unreadable(lz_pow(lz_int(2), COMPUTED(1, -1)), LZ_ERROR_VALUE, "negative");
    assert_values(lz_pow(lz_int(2), COMPUTED(3, 0)), VALUES(8, 1));
    assert_values(lz_pow(lz_float(2), COMPUTED(1, -1)), VALUES(2, 0.5));
    assert_values(lz_trunc_pow(COMPUTED(2, -1, 1), lz_int(-1)), VALUES(0, -1, 1));
}

DEVICE_TEST(each_requirement_keeps_its_own_error)
{
    skip_if_small_work_is_on_host();
    lz_array *x = COMPUTED(1, 2, 3);
    lz_array *small = lz_require(x, lz_less(x, lz_int(3)), LZ_ERROR_OVERFLOW, "too large");
    lz_array *large = lz_require(x, lz_greater(x, lz_int(1)), LZ_ERROR_VALUE, "too small");
    lz_array *fine = lz_require(x, x, LZ_ERROR_VALUE, "zero");
    mark_counters();
    assert_ok(lz_eval(ARRAYS(small, large, fine)));
    assert_counted("launches", 1);
    assert_counted("downloads", 0);
    assert_unreadable(small, LZ_ERROR_OVERFLOW, "too large");
    assert_unreadable(large, LZ_ERROR_VALUE, "too small");
    assert_values(fine, VALUES(1, 2, 3));

    assert_refused(lz_require(x, lz_bool(false), LZ_ERROR_INDEX, "known"), LZ_ERROR_INDEX, "known");
    assert_refused(lz_require(x, x, LZ_ERROR_MEMORY, ""), LZ_ERROR_VALUE, "status");
    assert_refused(lz_require(x, COMPUTED(1, 1), LZ_ERROR_VALUE, ""), LZ_ERROR_SHAPE, "broadcast");
}

/* The target is a window in the middle of its storage, so a stray access would show beside it. */
DEVICE_TEST(wild_indices_touch_nothing_beside_their_array)
{
    skip_if_small_work_is_on_host();
    const int64_t wild[] = {4, -5, 5, INT32_MAX, (int64_t)1 << 32, INT64_MAX, INT64_MIN, -1};
    lz_array *storage = counting_array(LZ_INT32, SHAPE(8)), *x = lz_slice(storage, 0, 2, 6, 1);
    lz_array *indices = lz_bitwise_xor(lz_from_host(device, LZ_INT64, SHAPE(8), wild), lz_int(0));
    lz_array *taken = lz_take(x, indices, 0);
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(indices)), lz_int(50)));
    assert_ok(lz_index_update(x, ITEMS(LZ_BY(indices)), LZ_OP_ADD, lz_int(1)));
    assert_failed(lz_sync(), LZ_ERROR_INDEX, "out of range");
    assert_bad_index(taken);
    assert_bad_index(storage);
    assert_values(storage, VALUES(0, 1, 2, 3, 4, 51, 6, 7));
}
