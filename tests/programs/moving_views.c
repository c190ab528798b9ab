/* A loop whose views move through an array runs on a few plans, and touches the right elements. */
#include "ops/linalg.h"
#include "support/harness.h"

enum { ROWS = 48, LENGTH = 6 };

/* The first row, the first step that finds its inputs stored, and each alignment. */
enum { MOST_PLANS = 6 };

static lz_array *row(lz_array *x, int i)
{
    return lz_slice(x, 0, i, i + 1, 1);
}

static lz_array *stored_rows(int64_t rows)
{
    return stored(counting_array(LZ_FLOAT32, SHAPE(rows, LENGTH)));
}

static void check_each_row(lz_array *(*step)(lz_array *, int), double (*expected)(int, int))
{
    lz_array *x = stored_rows(ROWS);
    mark_counters();
    for (int i = 0; i < ROWS - 1; i++) {
        lz_scope_begin();
        double values[LENGTH];
        for (int k = 0; k < LENGTH; k++)
            values[k] = expected(i * LENGTH, k);
        assert_values(step(x, i), LENGTH, values);
        lz_scope_end();
    }
}

static lz_array *add_next(lz_array *x, int i)
{
    return lz_add(row(x, i), row(x, i + 1));
}

static double sum_with_next(int first, int k)
{
    return (2 * (first + k)) + LENGTH;
}

DEVICE_TEST(reading_each_row_needs_few_plans)
{
    check_each_row(add_next, sum_with_next);
    ck_assert_int_le(counted("plan_misses"), MOST_PLANS);
}

static lz_array *multiply_by_ones(lz_array *x, int i)
{
    return lz_matmul(vector_of(LZ_FLOAT32, VALUES(1, 1)), lz_slice(x, 0, i, i + 2, 1));
}

DEVICE_TEST(a_product_follows_its_moving_operand)
{
    check_each_row(multiply_by_ones, sum_with_next);
    /* A generated product has its offsets in its plan. */
    if (lz_device_has_gemm(device, LZ_FLOAT32))
        ck_assert_int_le(counted("plan_misses"), MOST_PLANS);
}

static lz_array *sort_reversed(lz_array *x, int i)
{
    return lz_sort(lz_flip(row(x, i), AXES(1)), 1, 0);
}

static double own_position(int first, int k)
{
    return first + k;
}

DEVICE_TEST(a_sort_follows_its_moving_operand)
{
    check_each_row(sort_reversed, own_position);
}

/* Row i becomes the sum of the rows up to it. Returns how many plans the writes needed. */
static int64_t accumulate_rows(lz_array *x, bool keep_old)
{
    int64_t plans = 0;
    for (int i = 1; i < ROWS; i++) {
        lz_scope_begin();
        lz_array *old = keep_old ? lz_negative(x) : NULL;
        lz_assign(row(x, i), lz_add(row(x, i), row(x, i - 1)));
        lz_keep(old);
        lz_scope_end();
        plans -= lz_stat("plan_misses");
        assert_ok(lz_eval(1, &x));
        plans += lz_stat("plan_misses");
        if (old)
            assert_values(lz_slice(row(old, i), 1, 0, 1, 1), VALUES(-i * LENGTH));
    }
    double *expected = test_alloc((size_t)ROWS * LENGTH, sizeof *expected);
    for (int i = 0; i < ROWS * LENGTH; i++)
        expected[i] = i + (i >= LENGTH ? expected[i - LENGTH] : 0);
    assert_values(lz_slice(x, 0, 0, ROWS, 1), (int64_t)ROWS * LENGTH, expected);
    return plans;
}

DEVICE_TEST(writing_each_row_needs_few_plans)
{
    lz_array *x = stored_rows(ROWS);
    mark_counters();
    ck_assert_int_le(accumulate_rows(x, false), MOST_PLANS);
    assert_counted("device_copies", 0);
}

DEVICE_TEST(a_moving_write_keeps_the_old_value_for_its_reader)
{
    /* The small array is copied whole, and of the large one the row is saved. */
    for (int64_t rows = ROWS; rows <= 100 * ROWS; rows *= 100) {
        ck_assert_int_le(accumulate_rows(stored_rows(rows), true), MOST_PLANS);
    }
}

DEVICE_TEST(a_loop_over_hundreds_of_shapes_comes_to_have_all_its_plans)
{
    skip_if_simulated();
    enum { SHAPES = 200, PASSES = 6 };
    lz_array *x = stored_rows(SHAPES);
    for (int i = 0; i < SHAPES * PASSES; i++) {
        if (i % SHAPES == 0)
            mark_counters();
        lz_scope_begin();
        assert_ok(lz_eval(ARRAYS(lz_negative(lz_slice(x, 0, 0, 1 + (i % SHAPES), 1)))));
        lz_scope_end();
    }
    assert_counted("plan_misses", 0);
}

DEVICE_TEST(a_pending_total_of_overwritten_rows_costs_no_copy)
{
    enum { MANY_ROWS = 4000 };
    lz_array *x = stored_rows(MANY_ROWS), *total = lz_zeros(device, LZ_FLOAT32, NO_SHAPE);
    int64_t resting = lz_stat("bytes_in_use"), count = (int64_t)ROWS * LENGTH;
    lz_reset_peak();
    mark_counters();
    for (int i = 0; i < ROWS; i++) {
        lz_scope_begin();
        total = lz_keep(lz_add(total, lz_sum(row(x, i), LZ_ALL_AXES, NULL, LZ_AUTO, 0)));
        lz_assign(row(x, i), lz_float(0));
        lz_scope_end();
        assert_ok(lz_eval(1, &x));
    }
    assert_values(total, VALUES((double)count * (double)(count - 1) / 2));
    assert_counted("device_copies", 0);
    ck_assert_int_le(counted("plan_misses"), MOST_PLANS);
    ck_assert_int_lt(lz_stat("peak_bytes") - resting, (int64_t)MANY_ROWS * LENGTH * sizeof(float));
}
