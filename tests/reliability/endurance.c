/* Long runs stay flat, and large ones cost in proportion. */
#include "device/device.h"
#include "exec/executor.h"

#include "backends/stand_in.h"
#include "core/common.h"
#include "reliability/heap.h"

enum { STATE_LENGTH = 512, HOST_SLACK_BYTES = 256 << 10 };

typedef struct marathon {
    test_rng rng;
    bool has_values;
    lz_array *state;
    int32_t expected[STATE_LENGTH];
} marathon;

/* The ones in `x` again, by ops that seldom repeat, so that kernels do not either. */
static lz_array *disguised_ones(marathon *m, lz_array *x)
{
    static const lz_op ops[] = {LZ_OP_ABS, LZ_OP_SQUARE, LZ_OP_SIGN, LZ_OP_POSITIVE};
    for (int i = 0; i < 8; i++)
        x = lz_apply(ops[rng_between(&m->rng, 0, 3)], &x, 1);
    return x;
}

/* `length` ones, by a kind of step and a shape that change each time. */
static lz_array *ones_somehow(marathon *m, int64_t length)
{
    static const int32_t zeros[STATE_LENGTH];
    int64_t width = rng_between(&m->rng, 1, 8);
    lz_array *x = lz_add(lz_from_host(device, LZ_INT32, SHAPE(length), zeros), lz_int(1));
    lz_array *wide = lz_broadcast_to(x, SHAPE(width, length));
    switch (rng_between(&m->rng, 0, 7)) {
    case 0:
        return lz_max(wide, AXES(0), 0);
    case 1:
        return lz_sign(lz_matmul(lz_ones(device, LZ_INT32, SHAPE(width)), wide));
    case 2:
        return lz_cumulative_prod(x, 0, LZ_INT32, 0);
    case 3:
        return lz_sort(x, 0, 0);
    case 4:
        return lz_take(x, lz_subtract(x, x), 0);
    case 5:
        return lz_roll(x, AXES(0), &width);
    default:
        return disguised_ones(m, x);
    }
}

static void step(marathon *m)
{
    int64_t length = rng_between(&m->rng, 1, STATE_LENGTH / 2);
    int64_t start = rng_between(&m->rng, 0, STATE_LENGTH - length), value = 0;
    lz_scope_begin();
    add_into(lz_slice(m->state, 0, start, start + length, 1), ones_somehow(m, length));
    for (int64_t i = start; i < start + length; i++)
        m->expected[i]++;
    if (rng_between(&m->rng, 0, 1) == 0 && lz_read_int(element(m->state, start), &value) == LZ_OK &&
        m->has_values && value != m->expected[start])
        fail_at(HERE, "element %lld is %lld", (long long)start, (long long)value);
    lz_scope_end();
    if (lz_error_code() != LZ_OK)
        fail_at(HERE, "%s", lz_error_message());
}

typedef struct footprint {
    int64_t host_bytes, device_bytes, kernels;
} footprint;

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static footprint run_steps(marathon *m, int count)
{
    footprint most = {0};
    for (int i = 0; i < count; i++) {
        step(m);
        most.host_bytes = larger(most.host_bytes, heap_bytes());
        most.device_bytes =
            larger(most.device_bytes, device->pool.bytes_in_use + device->pool.bytes_unused);
        most.kernels = larger(most.kernels, lz_executor_of(device)->kernels.programs.count);
    }
    return most;
}

/* The caches fill during the first half. A leak of the smallest block in each step of the second
 * would exceed the slack. */
static void run_marathon(bool has_values)
{
    int steps = long_run() ? 1000000 : 24000;
    marathon *m = test_alloc(1, sizeof *m);
    m->has_values = has_values;
    heap_bytes(); /* starts the counting */
    m->state = lz_zeros(device, LZ_INT32, SHAPE(STATE_LENGTH));
    footprint first = run_steps(m, steps / 2), second = run_steps(m, steps / 2);
    ck_assert_int_gt(counted("compiles"), 2 * second.kernels);
    ck_assert_int_le(second.kernels, first.kernels + 16);
    ck_assert_int_le(second.host_bytes, first.host_bytes + HOST_SLACK_BYTES);
    ck_assert_int_le(second.device_bytes, first.device_bytes * 3 / 2);
}

FRESH_HOST_TEST(mixed_steps_with_changing_shapes_end_in_flat_memory)
{
    device = lz_device_get("cpu");
    mark_counters();
    run_marathon(true);
}

FRESH_HOST_TEST(mixed_steps_unload_their_cuda_modules)
{
    stand_in_state *stand_in = start_stand_in_device();
    assert_ok(lz_set_option("cache_dir", ""));
    run_marathon(false);
    ck_assert_int_eq(stand_in->modules, lz_executor_of(device)->kernels.programs.count);
    ck_assert_int_le(stand_in->events, stand_in->pinned_blocks);
}

/* ---- Ten times as much. These counts stand in for time, which varies. ---- */

static void chain_of_nodes(int64_t count)
{
    lz_array *x = stored_full(16, 0);
    for (int64_t i = 0; i < count; i++)
        x = lz_add(x, lz_float(1));
    assert_filled(x, (double)count);
}

static void loop_of_steps(int64_t count)
{
    lz_array *x = stored_full(16, 0);
    for (int64_t i = 0; i < count; i++) {
        lz_scope_begin();
        add_into(lz_slice(x, 0, 1, 16, 1), lz_max(lz_sign(lz_exp(lz_sign(x))), AXES(0), 0));
        lz_eval(1, &x);
        lz_scope_end();
    }
    assert_values(element(x, 1), VALUES((double)count));
}

static void many_elements(int64_t count)
{
    lz_array *x = lz_arange(device, LZ_INT32, lz_int(10 * count), lz_int(0), lz_int(-1));
    lz_array *total = element(lz_cumulative_sum(lz_sort(x, 0, 0), 0, LZ_AUTO, 0), -1);
    assert_values(total, VALUES(5.0 * (double)count * (10.0 * (double)count + 1)));
}

typedef struct cost {
    int64_t launches, host_traffic, peak_bytes;
} cost;

static cost cost_of(void (*work)(int64_t), int64_t count)
{
    assert_ok(lz_device_trim(device));
    int64_t traffic = heap_traffic();
    lz_reset_peak();
    mark_counters();
    lz_scope_begin();
    work(count);
    lz_scope_end();
    return (cost){counted("launches"), heap_traffic() - traffic, counted("peak_bytes")};
}

static void check_growth(void (*work)(int64_t))
{
    enum { MOST_GROWTH = 13 };
    device = lz_device_get("cpu");
    int64_t count = long_run() ? 100000 : 5000;
    cost small = cost_of(work, count), large = cost_of(work, 10 * count);
    ck_assert_int_le(large.launches, MOST_GROWTH * small.launches);
    ck_assert_int_le(large.host_traffic, MOST_GROWTH * small.host_traffic);
    ck_assert_int_le(large.peak_bytes, MOST_GROWTH * small.peak_bytes);
}

FRESH_HOST_TEST(ten_times_the_nodes_cost_ten_times_as_much)
{
    check_growth(chain_of_nodes);
}

FRESH_HOST_TEST(ten_times_the_steps_cost_ten_times_as_much)
{
    check_growth(loop_of_steps);
}

FRESH_HOST_TEST(ten_times_the_elements_cost_ten_times_as_much)
{
    check_growth(many_elements);
}
