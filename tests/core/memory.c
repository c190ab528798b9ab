/* Which buffers are reused, copied and given back. */
#include "device/device.h"

#include "core/common.h"

static lz_array *large(double value)
{
    skip_if_simulated();
    return stored_full(LARGE, value);
}

static int64_t peak_since_reset;

static void watch_peak(void)
{
    lz_reset_peak();
    peak_since_reset = lz_stat("peak_bytes");
    mark_counters();
}

static int64_t extra_peak(void)
{
    return lz_stat("peak_bytes") - peak_since_reset;
}

DEVICE_TEST(an_update_of_an_array_that_nothing_else_holds_runs_in_place)
{
    lz_array *x = large(1), *one = lz_float(1);
    watch_peak();
    for (int step = 0; step < 3; step++) {
        add_into(x, one);
        lz_array *next = lz_add(stored(x), one);
        lz_release(x);
        x = stored(next);
    }
    ck_assert_int_eq(extra_peak(), 0);
    assert_filled(x, 7);
}

DEVICE_TEST(an_input_that_is_still_held_is_not_overwritten)
{
    lz_array *x = large(1), *earlier = lz_negative(x);
    add_into(x, lz_float(1));
    assert_filled(x, 2);
    assert_filled(earlier, -1);
}

DEVICE_TEST(a_copy_moves_no_bytes_until_one_side_is_written)
{
    lz_array *x = large(1);
    watch_peak();
    lz_array *copy = stored(lz_copy(x));
    ck_assert(!lz_same_storage(x, copy));
    ck_assert_int_eq(extra_peak() + counted("launches") + counted("device_copies"), 0);
    assert_ok(lz_assign(lz_slice(copy, 0, 1, LARGE, 1), lz_float(5)));
    assert_values(lz_slice(copy, 0, 0, 2, 1), VALUES(1, 5));
    assert_filled(x, 1);
}

DEVICE_TEST(a_partial_write_costs_its_slice_though_the_old_value_has_readers)
{
    lz_array *x = large(1), *earlier = lz_negative(x);
    watch_peak();
    assert_ok(lz_assign(lz_slice(x, 0, 10, 20, 1), lz_float(5)));
    stored(x);
    ck_assert_int_le(extra_peak(), 256);
    assert_values(lz_slice(x, 0, 9, 11, 1), VALUES(1, 5));
    assert_filled(earlier, -1);
}

DEVICE_TEST(the_pool_reuses_freed_memory_and_gives_it_back_when_asked)
{
    assert_ok(lz_device_trim(device));
    mark_counters();
    lz_release(large(1));
    assert_counted("bytes_in_use", 0);
    assert_counted("bytes_pooled", LARGE_BYTES);
    lz_array *nearly_as_large = stored_full(LARGE - 100, 2);
    assert_counted("bytes_pooled", 0);
    lz_release(nearly_as_large);
    assert_ok(lz_device_trim(device));
    assert_counted("bytes_pooled", 0);
}

/* x[1:] = x[:-1] + 1 overlaps itself, so each step stores its right-hand side. Returns a reader of
 * the version after `wanted` steps. */
static lz_array *shift_with_reader(lz_array *x, int steps, int wanted)
{
    lz_array *reader = NULL;
    for (int step = 0; step < steps; step++) {
        if (step == wanted)
            reader = lz_negative(x);
        lz_scope_begin();
        assert_ok(lz_assign(lz_slice(x, 0, 1, LZ_NONE, 1),
                            lz_add(lz_slice(x, 0, 0, -1, 1), lz_float(1))));
        lz_scope_end();
    }
    return reader;
}

DEVICE_TEST(a_reader_of_a_passing_version_keeps_one_copy_and_not_its_history)
{
    lz_array *x = large(0), *reader = shift_with_reader(x, 20, 17);
    mark_counters();
    lz_reset_peak();
    stored(x);
    assert_counted("device_copies", 1);
    assert_counted("bytes_in_use", LARGE_BYTES);
    ck_assert_int_le(lz_stat("peak_bytes") - lz_stat("bytes_in_use"), LARGE_BYTES);
    assert_values(lz_slice(x, 0, 18, 22, 1), VALUES(18, 19, 20, 20));
    mark_counters();
    assert_values(lz_slice(stored(reader), 0, 15, 19, 1), VALUES(-15, -16, -17, -17));
    assert_counted("launches", 1);
}

DEVICE_TEST(a_passing_version_with_a_short_history_is_not_copied)
{
    skip_if_simulated_and_interpreted();
    lz_array *x = lz_zeros(device, LZ_FLOAT32, SHAPE(LARGE)), *reader = shift_with_reader(x, 3, 1);
    mark_counters();
    stored(x);
    assert_counted("device_copies", 0);
    assert_values(lz_slice(reader, 0, 0, 3, 1), VALUES(-0.0, -1, -1));
}

DEVICE_TEST(trimming_history_stores_the_arrays_whose_inputs_outweigh_them)
{
    skip_if_simulated_and_interpreted();
    ck_assert_int_eq(lz_trim_history(0), 0);
    lz_zeros(device, LZ_FLOAT32, SHAPE(8LL * LARGE));
    lz_scope_begin();
    lz_array *total = lz_keep(lz_add(lz_add(large(1), large(2)), large(3)));
    lz_release(stored(sum_of(total)));
    mark_counters();
    ck_assert_int_eq(lz_trim_history(0), 0);
    lz_scope_end();
    ck_assert_int_eq(lz_trim_history(2 * LARGE_BYTES), 2 * LARGE_BYTES);
    assert_counted("launches", 0);

    ck_assert_int_eq(lz_trim_history((2 * LARGE_BYTES) - 1), 0);
    assert_counted("launches", 1);
    assert_counted("bytes_in_use", -2 * LARGE_BYTES);
    assert_filled(total, 6);
}

DEVICE_TEST(trimming_history_stores_nothing_that_would_take_more_memory)
{
    lz_scope_begin();
    lz_array *x = large(1);
    for (int i = 0; i < 40; i++)
        lz_keep(lz_add(lz_broadcast_to(x, SHAPE(INT64_C(1) << 39, LARGE)), lz_float(i)));
    lz_scope_end();
    mark_counters();
    ck_assert_int_eq(lz_trim_history(-1), 0);
    assert_counted("launches", 0);
    assert_counted("bytes_in_use", 0);
}

DEVICE_TEST(empty_arrays_take_no_memory_and_no_launch)
{
    lz_array *x = lz_from_host(device, LZ_FLOAT32, SHAPE(3, 0), NULL);
    assert_ok(add_into(x, lz_exp(x)));
    assert_ok(lz_read(stored(x), NULL, 0));
    assert_counted("launches", 0);
    assert_counted("bytes_in_use", 0);
}

/* The sanitizers would report an atomic update that read undefined bytes there. */
FRESH_DEVICE_TEST(the_padding_in_an_arrays_last_word_is_cleared)
{
    if (on_backend("cpu"))
        skip_test("its updates touch one element alone");
    const unsigned char stale[] = {9, 9, 9, 9, 9, 9, 9, 9};
    unsigned char seen[sizeof stale];
    lz_buffer *buffer;
    lz_device_lock(device);
    assert_ok(lz_buffer_new(device, 4, &buffer));
    assert_ok(device->backend->upload(device->context, buffer->memory, 0, stale, sizeof stale));
    lz_buffer_release(device, buffer);
    assert_ok(lz_buffer_new(device, 5, &buffer));
    assert_ok(device->backend->download(device->context, seen, buffer->memory, 0, sizeof seen));
    lz_buffer_release(device, buffer);
    lz_device_unlock(device);
    ck_assert_mem_eq(seen, ((unsigned char[]){9, 9, 9, 9, 9, 0, 0, 0}), sizeof seen);
}
