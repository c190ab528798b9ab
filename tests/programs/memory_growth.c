/* With no memory limit, a loop's peak stays near what it takes when each operation runs at once,
 * however long it is and whatever it leaves unread. */
#include "exec/plan_cache.h"
#include "support/harness.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 384, SIZE = SIDE * SIDE, ARRAY_BYTES = SIZE * 8, STEPS = 8, MOST_STEPS = 10 * STEPS };
enum { FACTOR = 3, SLACK_BYTES = 12 << 20, MOST_GARBAGE = 64 * MOST_STEPS };

typedef struct loop {
    bool reads; /* a number in each step */
    int step;
    double *batch;
    lz_array *x, *y, *total, *rare;
    lz_array *kept[MOST_STEPS];
    int kept_count;
    /* A collector that runs after every so many steps; with 0, temporaries go at once. */
    int collects_after;
    lz_array *garbage[MOST_GARBAGE];
    int garbage_count;
} loop;

static loop run;

static lz_array *temporary(lz_array *x)
{
    if (run.collects_after > 0)
        run.garbage[run.garbage_count++] = lz_retain(x);
    return x;
}

static void collect(void)
{
    while (run.garbage_count > 0)
        lz_release(run.garbage[--run.garbage_count]);
}

static void rebind(lz_array **variable, lz_array *value)
{
    lz_release(temporary(*variable));
    *variable = lz_keep(value);
}

static lz_array *keep(lz_array *x)
{
    return run.kept[run.kept_count++] = lz_keep(x);
}

static lz_array *times(lz_array *a, lz_array *b)
{
    return temporary(lz_multiply(a, b));
}

static lz_array *sum(lz_array *x)
{
    return temporary(lz_sum(x, LZ_ALL_AXES, NULL, LZ_AUTO, 0));
}

static lz_array *rows(lz_array *x, int64_t start, int64_t stop)
{
    return temporary(lz_slice(x, 0, start, stop, 1));
}

static lz_array *shifted(lz_array *x)
{
    return temporary(lz_concat(ARRAYS(rows(x, 1, SIDE), rows(x, 0, 1)), 0));
}

static lz_array *new_batch(void)
{
    return temporary(lz_from_host(device, LZ_FLOAT64, SHAPE(SIDE, SIDE), run.batch));
}

static void read_if_asked(lz_array *x)
{
    double value;
    if (run.reads)
        assert_ok(lz_read_float(lz_size(x) > 1 ? sum(x) : x, &value));
}

static void advance(void)
{
    rebind(&run.x, times(shifted(run.x), lz_float(0.99)));
    read_if_asked(run.x);
}

static void add_to_total(lz_array *x)
{
    rebind(&run.total, lz_add(run.total, x));
}

/* ---- The steps ---- */

static void accumulator(void)
{
    add_to_total(times(run.x, lz_float(0.5)));
    advance();
}

/* The residual is `y`, the direction `x`, and the solution `total`. */
static void gradient_steps(void)
{
    lz_array *image = temporary(lz_add(times(run.x, lz_float(200)), shifted(run.x)));
    lz_array *before = sum(times(run.y, run.y));
    lz_array *length = temporary(lz_divide(before, times(sum(times(run.x, image)), lz_float(50))));
    add_to_total(times(length, run.x));
    rebind(&run.y, lz_subtract(run.y, times(length, image)));
    lz_array *after = sum(times(run.y, run.y));
    read_if_asked(after);
    rebind(&run.x, lz_add(run.y, times(lz_divide(after, times(before, lz_float(2))), run.x)));
}

static void history(void)
{
    keep(sum(times(run.x, run.x)));
    advance();
}

/* Nothing stands between the steps, so one kernel could store them all. */
static void history_of_an_elementwise_chain(void)
{
    keep(sum(times(run.x, run.x)));
    rebind(&run.x, lz_add(times(run.x, lz_float(0.9)), lz_matrix_transpose(run.y)));
    read_if_asked(run.y);
}

/* Each loss is computed for the total, and is kept too. */
static void running_loss(void)
{
    lz_array *error = temporary(lz_subtract(new_batch(), run.x));
    add_to_total(keep(lz_divide(sum(times(error, error)), lz_float(SIZE))));
    rebind(&run.x, lz_add(run.x, times(error, lz_float(0.01))));
    read_if_asked(run.total);
}

static void probes_of_a_stencil(void)
{
    lz_array *mean = times(lz_add(rows(run.x, 1, SIDE), rows(run.x, 0, SIDE - 1)), lz_float(0.5));
    assert_ok(lz_assign(rows(run.x, 1, SIDE), mean));
    add_to_total(keep(lz_square(rows(run.x, 5, 6))));
    read_if_asked(run.total);
}

static void gathered_rows(void)
{
    lz_array *which = vector_of(LZ_INT64, VALUES(run.step, (7 * run.step + 100) % SIDE));
    lz_array *taken = keep(lz_index(run.x, ITEMS(LZ_BY(which))));
    assert_ok(lz_index_assign(run.x, ITEMS(LZ_BY(which)), times(taken, lz_float(0.9))));
    read_if_asked(rows(run.x, 0, 1));
}

static void scales_of_bands(void)
{
    enum { BAND = SIDE / 8 };
    int64_t first = (int64_t)run.step * BAND % SIDE;
    lz_array *band = rows(run.x, first, first + BAND);
    lz_array *scaled = lz_divide(band, keep(lz_mean_all(band)));
    assert_ok(lz_assign(band, scaled));
    lz_release(scaled);
    read_if_asked(rows(run.x, first, first + 1));
}

static void versions_of_a_row_write(void)
{
    add_to_total(run.x);
    assert_ok(lz_assign(rows(run.x, run.step, run.step + 1), lz_float(2)));
    read_if_asked(run.x);
}

/* Each write to `y` is small and reads a version of `x`, and so runs when `x` does. */
static void rows_logged_in_a_table(void)
{
    assert_ok(lz_assign(rows(run.y, run.step, run.step + 1), rows(run.x, 0, 1)));
    assert_ok(lz_assign(rows(run.x, 0, 2), lz_float(run.step)));
    read_if_asked(rows(run.x, 0, 1));
}

static void versions_of_a_scatter(void)
{
    add_to_total(run.x);
    assert_ok(lz_index_assign(run.x, ITEMS(LZ_BY(vector_of(LZ_INT64, VALUES(run.step, 200)))),
                              lz_float(2)));
    read_if_asked(run.x);
}

static void selections(void)
{
    keep(lz_index(run.x, ITEMS(LZ_BY(run.rare))));
    advance();
}

/* No step needs the one before it, so like kernels of them all could be one. */
static void updates_of_a_temporary(void)
{
    lz_array *scaled = times(run.x, lz_float(run.step));
    lz_array *which = vector_of(LZ_INT64, VALUES(3, 200));
    lz_array *raised = temporary(lz_add(lz_index(scaled, ITEMS(LZ_BY(which))), lz_float(2)));
    assert_ok(lz_index_assign(scaled, ITEMS(LZ_BY(which)), raised));
    read_if_asked(keep(sum(scaled)));
}

static void total_of_temporaries(void)
{
    lz_array *scaled = times(run.x, lz_float(run.step));
    add_to_total(scaled);
    read_if_asked(scaled);
}

/* The plan computes the two sums as one. */
static void repeated_results(void)
{
    lz_array *running =
        temporary(lz_cumulative_sum(times(run.x, lz_float(run.step)), 1, LZ_AUTO, 0));
    add_to_total(sum(running));
    keep(sum(running));
    read_if_asked(run.y);
}

/* ---- Running ---- */

static void begin(bool reads, int collects_after)
{
    skip_if_simulated();
    if (!on_backend("cpu") && !lz_device_is_gpu(device))
        skip_test("its long plans are too slow to compile on this device");
    if (!lz_device_supports(device, LZ_FLOAT64))
        skip_test("it needs float64, whose sums show their order");
    memset(&run, 0, sizeof run);
    run.reads = reads;
    run.collects_after = collects_after;
    run.batch = test_alloc(SIZE, sizeof *run.batch);
    test_rng rng = {1};
    for (int i = 0; i < SIZE; i++)
        run.batch[i] = rng_uniform(&rng, 0, 1);
}

static void run_steps(void (*step)(void), int steps)
{
    run.x = lz_from_host(device, LZ_FLOAT64, SHAPE(SIDE, SIDE), run.batch);
    run.y = lz_from_host(device, LZ_FLOAT64, SHAPE(SIDE, SIDE), run.batch);
    run.total = lz_zeros(device, LZ_FLOAT64, NO_SHAPE);
    run.rare = stored(lz_greater(run.x, lz_float(0.999)));
    for (run.step = 0; run.step < steps; run.step++) {
        lz_scope_begin();
        step();
        lz_scope_end();
        if (run.collects_after > 0 && run.step % run.collects_after == 0)
            collect();
    }
}

/* Gives the sum of all that the loop has left. */
static double run_loop(void (*step)(void), int steps)
{
    lz_scope_begin();
    run_steps(step, steps);
    double result = 0, part;
    lz_array *history = lz_zeros(device, LZ_FLOAT64, NO_SHAPE);
    for (int i = 0; i < run.kept_count; i++)
        history = lz_add(history, sum(run.kept[i]));
    /* The state comes first, so that the total's work is passed over once more. */
    lz_array *parts[] = {run.x, history, run.total, run.y};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        assert_ok(lz_read_float(sum(parts[i]), &part));
        result += part;
    }
    collect();
    lz_scope_end();
    return result;
}

static int64_t peak_of(void (*step)(void), bool reads, int steps, double *result)
{
    begin(reads, 0);
    int64_t resting = lz_stat("bytes_in_use");
    lz_reset_peak();
    *result = run_loop(step, steps);
    return lz_stat("peak_bytes") - resting;
}

static void check_growth(void (*step)(void))
{
    for (int steps = MOST_STEPS; steps >= STEPS; steps /= 10) {
        double wanted, got;
        assert_ok(lz_set_option("fusion", "0"));
        int64_t eager = peak_of(step, false, steps, &wanted);
        assert_ok(lz_set_option("fusion", "1"));
        for (int reads = 0; reads < 2; reads++) {
            int64_t peak = peak_of(step, reads, steps, &got);
            ck_assert_msg(peak <= FACTOR * eager + SLACK_BYTES,
                          "%d steps %s reads take %.1f arrays, and eager code %.1f", steps,
                          reads ? "with" : "without", (double)peak / ARRAY_BYTES,
                          (double)eager / ARRAY_BYTES);
            ck_assert_double_eq_tol(got / wanted, 1, 1e-10);
        }
    }
    assert_counted("spills", 0);
}

#define GROWTH_TEST(step)                                                                          \
    DEVICE_TEST(memory_stays_flat_with_##step)                                                     \
    {                                                                                              \
        check_growth(step);                                                                        \
    }

GROWTH_TEST(accumulator)
GROWTH_TEST(gradient_steps)
GROWTH_TEST(history)
GROWTH_TEST(history_of_an_elementwise_chain)
GROWTH_TEST(running_loss)
GROWTH_TEST(probes_of_a_stencil)
GROWTH_TEST(gathered_rows)
GROWTH_TEST(scales_of_bands)
GROWTH_TEST(versions_of_a_row_write)
GROWTH_TEST(versions_of_a_scatter)
GROWTH_TEST(selections)
GROWTH_TEST(updates_of_a_temporary)
GROWTH_TEST(total_of_temporaries)
GROWTH_TEST(repeated_results)

DEVICE_TEST(rows_that_are_gathered_and_kept_cost_no_copy_of_their_table)
{
    skip_if_small_work_is_on_host();
    for (int reads = 0; reads < 2; reads++) {
        double result;
        peak_of(gathered_rows, reads, MOST_STEPS, &result);
        assert_counted("device_copies", 0);
    }
}

DEVICE_TEST(a_kept_mean_of_what_is_overwritten_costs_no_copy)
{
    skip_if_small_work_is_on_host();
    double result;
    peak_of(scales_of_bands, true, STEPS, &result);
    assert_counted("device_copies", 0);
}

DEVICE_TEST(rows_that_are_logged_in_a_table_cost_no_pass_over_it)
{
    skip_if_small_work_is_on_host();
    double result;
    peak_of(rows_logged_in_a_table, false, MOST_STEPS, &result);
    /* Each step has two writes, and the sums at the end take a few. */
    ck_assert_int_le(counted("launches") + counted("device_copies"), (2 * MOST_STEPS) + 10);
}

static void upload_for_a_while(void)
{
    enum { UPLOADS = 20 };
    for (int i = 0; i < UPLOADS; i++) {
        lz_scope_begin();
        stored(sum(new_batch()));
        lz_scope_end();
    }
}

DEVICE_TEST(an_error_in_data_is_not_reported_again_when_a_kept_value_is_stored)
{
    skip_if_small_work_is_on_host();
    begin(false, 0);
    int64_t resting = lz_stat("bytes_in_use");
    lz_scope_begin();
    lz_array *beyond = lz_add(vector_of(LZ_INT64, VALUES(1)), lz_int(SIDE));
    lz_array *row = lz_keep(lz_take(new_batch(), beyond, 0));
    double value;
    assert_failed(lz_read_float(sum(row), &value), LZ_ERROR_INDEX, "out of range");
    lz_scope_end();
    ck_assert_int_ge(lz_stat("bytes_in_use") - resting, ARRAY_BYTES);

    upload_for_a_while();
    ck_assert_int_lt(lz_stat("bytes_in_use") - resting, ARRAY_BYTES);
    assert_ok(lz_sync());
    assert_failed(lz_read_float(sum(row), &value), LZ_ERROR_INDEX, "out of range");
}

/* ---- Selections that outlive their use ---- */

static void *select_and_end(void *unused)
{
    (void)unused;
    lz_array *x = new_batch();
    run.kept[run.kept_count++] = lz_index(x, ITEMS(LZ_BY(run.rare)));
    lz_release(x);
    return NULL;
}

static void select_on_a_new_thread(void)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, select_and_end, NULL), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
}

FRESH_DEVICE_TEST(selections_that_are_left_behind_let_go_of_their_sources)
{
    enum { THREADS = 30 };
    begin(false, 0);
    lz_array *x = new_batch();
    run.rare = stored(lz_greater(x, lz_float(0.999)));
    lz_array *wanted = stored(lz_index(x, ITEMS(LZ_BY(run.rare))));
    int64_t resting = lz_stat("bytes_in_use");
    lz_reset_peak();
    for (int i = 0; i < THREADS; i++)
        select_on_a_new_thread();
    ck_assert_int_le(lz_stat("peak_bytes") - resting, 5 * ARRAY_BYTES);

    /* The last thread's, and one of this thread's, which then selects no more. */
    select_and_end(NULL);
    select_on_a_new_thread();
    upload_for_a_while();
    ck_assert_int_lt(lz_stat("bytes_in_use") - resting, ARRAY_BYTES / 2);
    for (int i = 0; i < run.kept_count; i++)
        assert_same(run.kept[i], wanted);
    while (run.kept_count > 0)
        lz_release(run.kept[--run.kept_count]);
}

/* ---- The same bits, whenever handles go ---- */

enum { TELLING_STEPS = 24, TELLING_VALUES = 2 * TELLING_STEPS * SIDE };

/* Over a transpose, it has one order if `x` is stored first, and another if it fuses. */
static lz_array *row_sums(lz_array *x)
{
    return temporary(lz_sum(x, AXES(1), LZ_AUTO, LZ_KEEPDIMS));
}

static void sums_that_tell_what_was_stored(void)
{
    lz_array *turned = temporary(lz_matrix_transpose(run.x));
    lz_array *error = temporary(lz_subtract(turned, lz_matrix_transpose(new_batch())));
    lz_array *losses = keep(row_sums(times(error, turned)));
    rebind(&run.y, lz_add(error, lz_matrix_transpose(run.y)));
    add_to_total(times(turned, lz_float(0.1)));
    keep(row_sums(run.step % 6 == 5 ? run.total : run.y));
    read_if_asked(losses);
    advance();
}

static double *values_with_collector(bool reads, int collects_after)
{
    begin(reads, collects_after);
    /* As a new process has them. */
    lz_device_lock(device);
    lz_plans_clear(device);
    device->graph.ages = (lz_ages){0};
    lz_device_unlock(device);

    double *values = test_alloc(TELLING_VALUES, sizeof *values);
    lz_scope_begin();
    run_steps(sums_that_tell_what_was_stored, TELLING_STEPS);
    for (int64_t i = 0; i < run.kept_count; i++)
        assert_ok(lz_read(run.kept[i], values + (i * SIDE), SIDE * sizeof *values));
    collect();
    lz_scope_end();
    return values;
}

FRESH_DEVICE_TEST(when_handles_go_changes_no_bit_of_a_loop_that_is_cut_for_its_memory)
{
    static const int periods[] = {3, MOST_STEPS};
    for (int reads = 0; reads < 2; reads++) {
        const double *prompt = values_with_collector(reads, 0);
        for (int i = 0; i < COUNT_OF(periods); i++) {
            const double *late = values_with_collector(reads, periods[i]);
            int differences = 0;
            for (int k = 0; k < TELLING_VALUES; k++)
                differences += late[k] != prompt[k];
            ck_assert_int_eq(differences, 0);
        }
    }
}

/* ---- Spills ---- */

DEVICE_TEST(values_that_move_to_the_host_for_room_are_counted)
{
    skip_if_simulated();
    begin(false, 0);
    char limit[32];
    snprintf(limit, sizeof limit, "%lld",
             (long long)lz_stat("bytes_in_use") + (3 * ARRAY_BYTES / 2));
    assert_ok(lz_set_option("memory_limit", limit));
    lz_scope_begin();
    lz_array *x = new_batch(), *y = lz_keep(lz_add(x, lz_matrix_transpose(x)));
    lz_scope_end();
    assert_counted("spills", 0);
    ck_assert_ptr_nonnull(new_batch());
    assert_counted("spills", 1);
    assert_ok(lz_set_option("memory_limit", "0"));
    assert_values(lz_index(y, ITEMS(LZ_AT(0), LZ_AT(1))), VALUES(run.batch[1] + run.batch[SIDE]));
}
