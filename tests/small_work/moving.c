/* Arrays move between the host and the device as their use demands. */
#include "small_work/common.h"

enum { SIDE = 512 };

DEVICE_TEST(a_loop_over_the_elements_of_a_large_array_brings_it_to_the_host)
{
    skip_if_simulated();
    lz_array *x = counted_on_device(SHAPE(LARGE));
    for (int round = 0; round < 2; round++) {
        mark_counters();
        for (int i = round * 1000; i < (round + 1) * 1000; i++) {
            lz_scope_begin();
            if (number_of(element(x, i + 1)) > 0)
                assert_ok(lz_index_assign(x, ITEMS(LZ_AT(i)), lz_negative(element(x, i + 1))));
            lz_scope_end();
        }
        ck_assert_int_le(device_work(), round == 0 ? 40 : 0);
    }
    assert_values(lz_slice(x, 0, 1998, 2001, 1), VALUES(-1999, -2000, 2000));
    assert_values(lz_min(x, LZ_ALL_AXES, NULL, 0), VALUES(-2000));
}

DEVICE_TEST(a_look_at_an_element_between_large_steps_moves_nothing)
{
    skip_if_simulated();
    lz_array *x = counted_on_device(SHAPE(8 * LARGE));
    mark_counters();
    for (int step = 1; step <= 100; step++) {
        assert_ok(add_into(x, lz_float(1)));
        ck_assert(number_of(element(x, 5)) == 5 + step);
    }
    assert_counted("uploads", 0);
    assert_counted("host_ops", 0);
    ck_assert_int_le(counted("downloads"), 100);
}

DEVICE_TEST(one_wait_does_not_make_a_later_loop_pay_for_waits)
{
    skip_if_simulated();
    if (on_backend("cpu"))
        skip_test("a move costs next to nothing here");
    lz_array *x = counted_on_device(SHAPE(32 * LARGE)), *picks[400];
    ck_assert(number_of(element(x, 1)) == 1);
    mark_counters();
    for (int i = 0; i < COUNT_OF(picks); i++)
        picks[i] = element(x, i);
    assert_counted("downloads", 0);
    assert_values(picks[399], VALUES(399));
}

DEVICE_TEST(large_work_takes_an_array_back_in_one_upload)
{
    skip_if_simulated();
    lz_array *x = counted_on_device(SHAPE(LARGE));
    for (int i = 0; i < 200; i++)
        assert_ok(lz_write_float(x, SHAPE(i), -number_of(element(x, i))));
    mark_counters();
    for (int step = 0; step < 10; step++) {
        assert_ok(add_into(x, lz_float(1)));
        assert_ok(lz_eval(1, &x));
    }
    assert_counted("host_ops", 0);
    ck_assert_int_le(counted("uploads"), 1);
    assert_values(lz_slice(x, 0, 199, 201, 1), VALUES(-189, 210));
}

DEVICE_TEST(a_result_that_was_read_takes_small_work_on_the_host)
{
    skip_if_simulated();
    lz_array *largest = lz_max(counted_on_device(SHAPE(LARGE)), LZ_ALL_AXES, NULL, 0);
    ck_assert(number_of(largest) == LARGE - 1);
    mark_counters();
    ck_assert(number_of(lz_subtract(largest, lz_float(LARGE))) == -1);
    ck_assert_int_eq(device_work(), 0);
}

DEVICE_TEST(a_total_that_is_not_read_does_not_wait_for_its_terms)
{
    skip_if_simulated();
    lz_array *x = counted_on_device(SHAPE(LARGE)), *total = lz_zeros(device, LZ_FLOAT32, NO_SHAPE);
    mark_counters();
    for (int step = 0; step < 200; step++) {
        lz_array *least = lz_min(lz_add(x, lz_float(step)), LZ_ALL_AXES, NULL, 0);
        total = lz_add(total, lz_multiply(least, lz_float(2)));
    }
    assert_counted("downloads", 0);
    assert_values(total, VALUES(199 * 200));
}

DEVICE_TEST(an_element_from_the_host_is_an_argument_of_a_kernel)
{
    skip_if_simulated();
    lz_array *x = counted_on_device(SHAPE(LARGE)), *rates = vector_of(LZ_FLOAT32, VALUES(1, 2, 3));
    for (int step = 0; step < 3; step++) {
        mark_counters();
        lz_array *y = stored(lz_multiply(x, lz_add(element(rates, step), sum_of(rates))));
        assert_counted("uploads", 0);
        assert_counted("launches", 1);
        ck_assert(step == 0 || counted("plan_misses") == 0);
        assert_values(element(y, 2), VALUES(2 * (7 + step)));
    }
}

DEVICE_TEST(many_small_operands_of_one_evaluation_share_an_upload)
{
    skip_if_simulated();
    lz_array *x = counted_on_device(SHAPE(LARGE / 4, 4));
    lz_array *row = counting_array(LZ_FLOAT32, SHAPE(4));
    for (int round = 0; round < 2; round++) {
        mark_counters();
        lz_array *y = x;
        for (int term = 0; term < 20; term++)
            y = lz_add(y, lz_multiply(row, lz_float(term)));
        assert_values(lz_min(y, AXES(0), 0), VALUES(0, 191, 382, 573));
    }
    ck_assert_int_le(counted("uploads"), 3);
}

/* Steps of a few thousand elements, each of which fuses with the last. */
static lz_array *advance(lz_array *x, int steps, bool reads)
{
    for (int step = 0; step < steps; step++) {
        lz_array *next = lz_sqrt(x);
        lz_release(x);
        x = next;
        if (reads)
            ck_assert(number_of(element(x, 0)) == 1);
    }
    return x;
}

DEVICE_TEST(a_long_run_of_mid_sized_steps_streams_until_it_waits)
{
    skip_if_simulated();
    put_small_work_on_host();
    lz_array *x = advance(lz_ones(device, LZ_FLOAT32, SHAPE(8192)), 600, false);
    mark_counters();
    x = advance(x, 100, false);
    assert_counted("host_ops", 0);
    assert_counted("downloads", 0);
    x = advance(x, 100, true);
    mark_counters();
    x = advance(x, 100, true);
    assert_counted("host_ops", 100);
    ck_assert_int_eq(device_work(), 0);
    assert_filled(x, 1);
}

static lz_array *rows_of(lz_array *table, int count, const int64_t *rows, bool stacks, int axis)
{
    lz_array **pieces = test_alloc((size_t)count, sizeof(lz_array *));
    for (int i = 0; i < count; i++)
        pieces[i] = element(table, rows[i]);
    return (stacks ? lz_stack : lz_concat)(count, pieces, axis);
}

DEVICE_TEST(stacks_of_shuffled_rows_share_one_plan)
{
    skip_if_simulated();
    enum { ROWS = 64 };
    lz_array *table = counted_on_device(SHAPE(SIDE, SIDE));
    test_rng rng = {19};
    for (int batch = 0; batch < 5; batch++) {
        int64_t rows[ROWS];
        for (int i = 0; i < ROWS; i++)
            rows[i] = rng_between(&rng, 0, SIDE - 1);
        lz_array *expected =
            stored(lz_take(table, lz_from_host(device, LZ_INT64, SHAPE(ROWS), rows), 0));
        mark_counters();
        lz_array *stacked = stored(rows_of(table, ROWS, rows, true, 0));
        assert_counted("launches", 1);
        ck_assert(batch == 0 || counted("plan_misses") == 0);
        assert_same(stacked, expected);
    }
}

DEVICE_TEST(joined_picks_are_a_snapshot_along_any_axis)
{
    lz_array *table = counted_on_device(SHAPE(5, 2, 3));
    assert_ok(lz_set_option("small_work", "device"));
    lz_array *flipped = lz_flip(table, AXES(0, 2));
    int64_t rows[] = {4, 0, 0, 3, 1, 2, 4, 1, 3};
    lz_array *taken = stored(lz_take(flipped, lz_from_host(device, LZ_INT64, SHAPE(9), rows), 0));
    lz_array *last = rows_of(flipped, 9, rows, true, -1),
             *wide = rows_of(flipped, 9, rows, false, 1);
    lz_array *tall = rows_of(flipped, 9, rows, false, 0);
    assert_ok(lz_assign(element(table, 0), lz_float(-1)));
    assert_same(last, lz_permute_dims(taken, AXES(1, 2, 0)));
    assert_same(wide, lz_reshape(lz_permute_dims(taken, AXES(1, 0, 2)), SHAPE(2, 27)));
    assert_same(tall, lz_reshape(taken, SHAPE(18, 3)));
    assert_ok(lz_assign(element(tall, 2), lz_float(7)));
    assert_values(element(tall, 4), VALUES(26, 25, 24));
}
