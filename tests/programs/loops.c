/* Long loops run in flat memory and flat work for each step, on a few kernels, with no help from
 * the program. Each runs with prompt releases, and with late ones as under a garbage collector. */
#include "support/harness.h"

#include <malloc.h>
#include <math.h>
#include <string.h>

enum { STEPS = 10000, SIMULATED_STEPS = 200, MOST_KERNELS = 16 };

/* A prime, so that collections fall at every phase of a step and of the library's cuts. */
enum { GARBAGE_LIMIT = 1009 };

/* What the allocator's own caches and the plan of a rare cut may add. A leak of one small node in
 * each step would be several times this. */
enum { HOST_SLACK_BYTES = 256 * 1024 };

typedef struct loop {
    bool late;
    lz_array *garbage[GARBAGE_LIMIT];
    int garbage_count;
    test_rng rng;
    lz_array *state[4];
    double *expected; /* the same state, advanced on the host */
    int64_t length;
} loop;

static void collect(loop *run)
{
    while (run->garbage_count > 0)
        lz_release(run->garbage[--run->garbage_count]);
}

/* Every temporary passes through here. */
static lz_array *temporary(loop *run, lz_array *x)
{
    if (run->late) {
        if (run->garbage_count == GARBAGE_LIMIT)
            collect(run);
        run->garbage[run->garbage_count++] = lz_retain(x);
    }
    return x;
}

static lz_array *apply(loop *run, lz_op op, lz_array *a, lz_array *b)
{
    return temporary(run, lz_apply(op, (lz_array *[]){a, b}, lz_op_arity(op)));
}

static lz_array *scaled(loop *run, double factor, lz_array *x)
{
    return apply(run, LZ_OP_MULTIPLY, lz_float(factor), x);
}

static lz_array *slice(loop *run, lz_array *x, int64_t start, int64_t stop)
{
    return temporary(run, lz_slice(x, 0, start, stop, 1));
}

static lz_array *total(loop *run, lz_array *x)
{
    return temporary(run, lz_sum(x, LZ_ALL_AXES, NULL, LZ_AUTO, 0));
}

/* state = value, as a variable is rebound: the old handle is garbage too. */
static void rebind(loop *run, int which, lz_array *value)
{
    lz_release(temporary(run, run->state[which]));
    run->state[which] = lz_keep(value);
}

/* ---- Measuring ---- */

typedef struct usage {
    int64_t launches, peak_bytes, host_bytes;
} usage;

static int step_count(void)
{
    return simulated() ? SIMULATED_STEPS : STEPS;
}

static int64_t host_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static usage run_steps(loop *run, void (*step)(loop *, int), int first, int count)
{
    enum { STEPS_BETWEEN_SAMPLES = 7 };
    usage used = {-lz_stat("launches"), 0, 0};
    lz_reset_peak();
    for (int number = first; number < first + count; number++) {
        lz_scope_begin();
        step(run, number);
        lz_scope_end();
        int64_t held = number % STEPS_BETWEEN_SAMPLES ? 0 : host_bytes();
        used.host_bytes = held > used.host_bytes ? held : used.host_bytes;
    }
    assert_ok(lz_error_code());
    used.launches += lz_stat("launches");
    used.peak_bytes = lz_stat("peak_bytes");
    return used;
}

/* Holds the last quarter of the steps against the second, and returns it. */
static usage run_flat(loop *run, void (*step)(loop *, int))
{
    int quarter = step_count() / 4;
    usage quarters[4];
    mark_counters();
    for (int i = 0; i < 4; i++)
        quarters[i] = run_steps(run, step, i * quarter, quarter);
    collect(run);
    if (strcmp(lz_option("compile"), "wait") == 0)
        ck_assert_int_le(new_kernels(), MOST_KERNELS);
    if (simulated())
        return quarters[3];

    /* A loop that launched nothing would be piling its work up. */
    ck_assert_int_gt(quarters[1].launches, 0);
    ck_assert_int_le(quarters[3].launches, quarters[1].launches * 5 / 4 + 2);
    ck_assert_int_le(quarters[3].peak_bytes, quarters[1].peak_bytes * 5 / 4);
    /* Other devices' drivers hold their queues on the same heap. */
    if (on_backend("cpu"))
        ck_assert_int_le(quarters[3].host_bytes, quarters[1].host_bytes + HOST_SLACK_BYTES);
    return quarters[3];
}

static loop *new_loop(bool late, int64_t length)
{
    loop *run = test_alloc(1, sizeof *run);
    run->late = late;
    run->length = length;
    run->expected = test_alloc(3 * length, sizeof *run->expected);
    return run;
}

#define LOOP_TESTS(name)                                                                           \
    FRESH_DEVICE_TEST(loop_of_##name)                                                              \
    {                                                                                              \
        name(false);                                                                               \
    }                                                                                              \
    FRESH_DEVICE_TEST(loop_of_##name##_with_late_releases)                                         \
    {                                                                                              \
        name(true);                                                                                \
    }

/* ---- An optimiser with a changing step size, which reads only its loss ---- */

enum { WEIGHTS, FIRST_MOMENT, SECOND_MOMENT, GOAL };

static double step_size(int number)
{
    return 0.01 / (1 + number);
}

static double optimiser_step_on_host(loop *run, int number)
{
    double *w = run->expected, *m = w + run->length, *v = m + run->length, loss = 0;
    for (int64_t i = 0; i < run->length; i++) {
        double gradient = w[i] - (double)i;
        loss += gradient * gradient;
        m[i] = 0.9 * m[i] + 0.1 * gradient;
        v[i] = 0.99 * v[i] + 0.01 * gradient * gradient;
        w[i] -= step_size(number) * m[i] / (sqrt(v[i]) + 1e-3);
    }
    return loss;
}

static void optimiser_step(loop *run, int number)
{
    lz_array *gradient = apply(run, LZ_OP_SUBTRACT, run->state[WEIGHTS], run->state[GOAL]);
    lz_array *square = apply(run, LZ_OP_SQUARE, gradient, NULL);
    lz_array *loss = total(run, square);
    lz_array *m = scaled(run, 0.9, run->state[FIRST_MOMENT]);
    lz_array *v = scaled(run, 0.99, run->state[SECOND_MOMENT]);
    m = apply(run, LZ_OP_ADD, m, scaled(run, 0.1, gradient));
    v = apply(run, LZ_OP_ADD, v, scaled(run, 0.01, square));
    lz_array *spread = apply(run, LZ_OP_ADD, apply(run, LZ_OP_SQRT, v, NULL), lz_float(1e-3));
    lz_array *change = apply(run, LZ_OP_DIVIDE, scaled(run, step_size(number), m), spread);
    rebind(run, WEIGHTS, apply(run, LZ_OP_SUBTRACT, run->state[WEIGHTS], change));
    rebind(run, FIRST_MOMENT, m);
    rebind(run, SECOND_MOMENT, v);

    double actual = NAN, expected = optimiser_step_on_host(run, number);
    assert_ok(lz_read_float(loss, &actual));
    if (!(fabs(actual - expected) <= 1e-5 * expected))
        fail_at(HERE, "the loss of step %d is %.9g, expected %.9g", number, actual, expected);
}

static void optimiser(bool late)
{
    loop *run = new_loop(late, 256);
    for (int i = WEIGHTS; i <= SECOND_MOMENT; i++)
        run->state[i] = lz_zeros(device, LZ_FLOAT32, SHAPE(run->length));
    run->state[GOAL] = counting_array(LZ_FLOAT32, SHAPE(run->length));
    usage last = run_flat(run, optimiser_step);
    /* The update, and a sum of up to two. */
    ck_assert_int_le(last.launches, 3 * step_count() / 4);
    assert_close(run->state[WEIGHTS], 1e-4, run->length, run->expected);
}

LOOP_TESTS(optimiser)

/* ---- A stencil that updates in place, and reads nothing until the end ---- */

/* Sums of 16-bit integers wrap exactly, and never settle, so one wrong step shows at the end. */
static void stencil_step(loop *run, int number)
{
    (void)number;
    int64_t length = run->length;
    lz_array *u = run->state[0], *inside = slice(run, u, 1, length - 1);
    lz_array *sides = apply(run, LZ_OP_ADD, slice(run, u, 0, length - 2), slice(run, u, 2, length));
    lz_assign(inside, apply(run, LZ_OP_ADD, inside, sides));

    double *next = run->expected, *old = memcpy(next + length, next, length * sizeof *next);
    for (int64_t i = 1; i < length - 1; i++)
        next[i] = (uint16_t)(int64_t)(old[i - 1] + old[i] + old[i + 1]);
}

static void stencil_in_place(bool late)
{
    loop *run = new_loop(late, 300);
    for (int64_t i = 0; i < run->length; i++)
        run->expected[i] = (double)rng_between(&run->rng, 0, UINT16_MAX);
    run->state[0] = vector_of(LZ_UINT16, run->length, run->expected);
    run_flat(run, stencil_step);
    assert_values(run->state[0], run->length, run->expected);
}

LOOP_TESTS(stencil_in_place)

/* ---- A 0-d running total of the sums of batches ---- */

enum { BATCH = 64 };

static void add_batch(loop *run, int number, int64_t length)
{
    float batch[BATCH];
    for (int i = 0; i < length; i++) {
        batch[i] = (float)((number + i) % 7);
        run->expected[0] += 2 * batch[i];
    }
    lz_array *x = temporary(run, lz_from_host(device, LZ_FLOAT32, SHAPE(length), batch));
    rebind(run, 0, apply(run, LZ_OP_ADD, run->state[0], total(run, scaled(run, 2, x))));
}

static void running_total_step(loop *run, int number)
{
    add_batch(run, number, BATCH);
}

static void ragged_total_step(loop *run, int number)
{
    add_batch(run, number, rng_between(&run->rng, BATCH - 7, BATCH));
}

static void check_total(bool late, void (*step)(loop *, int))
{
    loop *run = new_loop(late, 1);
    run->state[0] = lz_zeros(device, LZ_FLOAT32, NO_SHAPE);
    run_flat(run, step);
    assert_values(run->state[0], 1, run->expected);
}

static void running_total(bool late)
{
    check_total(late, running_total_step);
}

static void ragged_total(bool late)
{
    check_total(late, ragged_total_step);
}

LOOP_TESTS(running_total)
LOOP_TESTS(ragged_total)

DEVICE_TEST(a_total_over_the_versions_of_a_large_array_rebuilds_few_at_once)
{
    enum { ROWS = 2048, VERSIONS = 24, MOST_HELD = 5 };
    skip_if_simulated();
    assert_ok(lz_set_option("memory_limit", "128M"));
    lz_array *x = stored(lz_ones(device, LZ_FLOAT32, SHAPE(ROWS, ROWS))), *total = lz_float(0);
    int64_t resting = lz_stat("bytes_in_use");
    lz_reset_peak();
    for (int i = 0; i < VERSIONS; i++) {
        lz_scope_begin();
        lz_array *before = total;
        total = lz_keep(lz_add(before, x));
        lz_release(before);
        assert_ok(lz_index_assign(x, ITEMS(LZ_AT(i)), lz_float(0)));
        stored(x);
        lz_scope_end();
    }
    assert_values(lz_index(stored(total), ITEMS(LZ_STEP(0, 40, 10), LZ_AT(0))),
                  VALUES(1, 11, 21, VERSIONS));
    ck_assert_int_le((lz_stat("peak_bytes") - resting) / (4LL * ROWS * ROWS), MOST_HELD);
}

DEVICE_TEST(a_total_of_large_uploads_holds_few_of_them)
{
    enum { LENGTH = 1 << 21, UPLOADS = 40, MOST_HELD = 4 };
    skip_if_simulated();
    /* The limit scales what counts as large, and alone would allow 8 of these. */
    assert_ok(lz_set_option("memory_limit", "64M"));
    float *batch = test_alloc(LENGTH, sizeof *batch);
    lz_array *sum = lz_zeros(device, LZ_FLOAT32, NO_SHAPE);
    int64_t resting = lz_stat("bytes_in_use"), bytes = LENGTH * (int64_t)sizeof *batch;
    lz_reset_peak();
    for (int i = 0; i < UPLOADS; i++) {
        batch[i] = 1;
        lz_scope_begin();
        lz_array *x = lz_from_host(device, LZ_FLOAT32, SHAPE(LENGTH), batch);
        lz_array *before = sum;
        sum = lz_keep(lz_add(before, lz_sum(x, LZ_ALL_AXES, NULL, LZ_AUTO, 0)));
        lz_release(before);
        lz_scope_end();
    }
    assert_values(sum, VALUES(UPLOADS * (UPLOADS + 1) / 2.0));
    ck_assert_int_le((lz_stat("peak_bytes") - resting) / bytes, MOST_HELD);
}

/* ---- A total of slices from random places, some of which are the same ---- */

enum { PLACES = 200, PIECE = 16 };

static void random_slice_step(loop *run, int number)
{
    (void)number;
    int64_t place = rng_between(&run->rng, 0, PLACES - 1) * PIECE;
    lz_array *piece = slice(run, run->state[1], place, place + PIECE);
    rebind(run, 0, apply(run, LZ_OP_ADD, run->state[0], scaled(run, 2, piece)));
    for (int i = 0; i < PIECE; i++)
        run->expected[i] += 2 * (double)(place + i);
}

static void random_slices(bool late)
{
    loop *run = new_loop(late, PIECE);
    run->state[0] = lz_zeros(device, LZ_FLOAT64, SHAPE(PIECE));
    run->state[1] = counting_array(LZ_FLOAT64, SHAPE(PLACES * PIECE));
    run_flat(run, random_slice_step);
    assert_values(run->state[0], PIECE, run->expected);
}

LOOP_TESTS(random_slices)

/* ---- Writes to slices whose offset and length change ---- */

static void slice_write_step(loop *run, int number)
{
    enum { LONGEST_SLICE = 200 };
    int64_t count = rng_between(&run->rng, 1, LONGEST_SLICE);
    int64_t start = rng_between(&run->rng, 0, run->length - count);
    lz_array *part = slice(run, run->state[0], start, start + count);
    lz_assign(part, apply(run, LZ_OP_ADD, part, lz_float(number % 5 + 1)));
    for (int64_t i = start; i < start + count; i++)
        run->expected[i] += number % 5 + 1;
}

static usage write_slices(bool late, int64_t length)
{
    loop *run = new_loop(late, length);
    run->state[0] = vector_of(LZ_FLOAT32, length, run->expected);
    assert_ok(lz_sync());
    int64_t array_bytes = length * (int64_t)sizeof(float), resting = lz_stat("bytes_in_use");
    usage last = run_flat(run, slice_write_step);
    /* Had any step cost the whole array, there would have been a second one. */
    ck_assert_int_lt(last.peak_bytes - resting, array_bytes);
    /* Garbage still reads the old values, so their slices are saved, several to a launch. */
    ck_assert_int_le(counted("device_copies"), late ? step_count() / 4 : 0);
    assert_values(run->state[0], length, run->expected);
    lz_release(run->state[0]);
    return last;
}

static void slice_writes(bool late)
{
    int64_t length = simulated() ? 20000 : 200000;
    usage small = write_slices(late, length), large = write_slices(late, 10 * length);
    ck_assert_int_le(large.launches, small.launches * 5 / 4 + 2);
}

LOOP_TESTS(slice_writes)
