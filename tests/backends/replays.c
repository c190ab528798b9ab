/* When a plan is recorded as a CUDA graph, and what happens if the driver refuses. */
#include "backends/stand_in.h"
#include "exec/plan_cache.h"
#include "support/harness.h"

enum { WARM_STEPS = 40, STEPS = 10 };

static lz_array *state;

/* Two products and two kernels, on arrays of `side` squared. */
static void run_steps(int count, double (*factor)(int), int64_t side)
{
    if (!state || lz_shape(state)[0] != side)
        state = lz_full(device, LZ_FLOAT32, SHAPE(side, side), lz_float(1));
    for (int i = 0; i < count; i++) {
        lz_scope_begin();
        lz_array *hidden = lz_tanh(lz_matmul(state, state));
        lz_array *next = lz_keep(lz_multiply(lz_matmul(hidden, state), lz_float(factor(i))));
        lz_release(state);
        state = next;
        lz_scope_end();
        assert_ok(lz_eval(1, &state));
    }
}

static double constant(int step)
{
    (void)step;
    return 0.5;
}

static double changing(int step)
{
    return step + 1;
}

FRESH_HOST_TEST(a_warm_loop_is_one_graph_launch_a_step)
{
    const stand_in_state *stand_in = start_stand_in_device();
    run_steps(WARM_STEPS, constant, 2);
    stand_in_state before = *stand_in;
    mark_counters();
    run_steps(STEPS, constant, 2);
    ck_assert_int_eq(stand_in->graph_launches - before.graph_launches, STEPS);
    ck_assert_int_eq(stand_in->single_products, before.single_products);
    ck_assert_int_eq(stand_in->amendments, 0);
    assert_counted("replays", STEPS);
    assert_counted("launches", 2 * STEPS);
    assert_counted("gemms", 2 * STEPS);

    run_steps(STEPS, changing, 2);
    ck_assert_int_eq(stand_in->amendments, STEPS);
    ck_assert_int_eq(stand_in->captures, before.captures);
    ck_assert_int_eq(stand_in->calls_without_context, 0);
}

FRESH_HOST_TEST(graphs_can_be_switched_off)
{
    const stand_in_state *stand_in = start_stand_in_device();
    assert_ok(lz_set_option("cuda_graphs", "0"));
    run_steps(WARM_STEPS, constant, 2);
    ck_assert_int_eq(stand_in->captures, 0);
    ck_assert_int_eq(stand_in->single_products, 2 * WARM_STEPS);
}

FRESH_HOST_TEST(a_refused_graph_leaves_the_steps_to_run_one_by_one)
{
    static const char *const calls[] = {
        "cuStreamBeginCapture_v2",     "cuStreamGetCaptureInfo_v3",         "cuStreamEndCapture",
        "cuGraphInstantiateWithFlags", "cuGraphExecKernelNodeSetParams_v2", "cuGraphLaunch"};
    stand_in_state *stand_in = start_stand_in_device();
    for (int i = 0; i < COUNT_OF(calls); i++) {
        make_fail(calls[i], CUDA_ERROR_INVALID_VALUE);
        run_steps(WARM_STEPS, changing, (int64_t)i + 2);
        stand_in_state before = *stand_in;
        run_steps(STEPS, changing, (int64_t)i + 2);
        ck_assert_int_eq(stand_in->single_products - before.single_products, 2 * STEPS);
        ck_assert_int_eq(stand_in->captures, before.captures);
        ck_assert_int_eq(stand_in->graphs + stand_in->executables, 0);
    }
}

FRESH_HOST_TEST(a_capture_that_is_no_longer_active_is_dropped)
{
    stand_in_state *stand_in = start_stand_in_device();
    stand_in->capture_lapses = true;
    run_steps(WARM_STEPS, changing, 2);
    ck_assert_int_gt(stand_in->captures, 0);
    ck_assert_int_eq(stand_in->graph_launches, 0);
    ck_assert_int_eq(stand_in->graphs + stand_in->executables, 0);
}

FRESH_HOST_TEST(graphs_are_bounded_and_go_with_their_plans)
{
    enum { LOOPS = 150, MOST_GRAPHS = 128 };
    const stand_in_state *stand_in = start_stand_in_device();
    for (int loop = 0; loop < LOOPS; loop++) {
        /* The old state stays alive, so each loop has other addresses, and graphs of its own. */
        state = lz_full(device, LZ_FLOAT32, SHAPE(2, 2), lz_float(1));
        run_steps(WARM_STEPS, constant, 2);
    }
    ck_assert_int_gt(stand_in->captures, MOST_GRAPHS);
    ck_assert_int_eq(stand_in->executables, MOST_GRAPHS);
    lz_device_lock(device);
    lz_plans_clear(device);
    lz_device_unlock(device);
    ck_assert_int_eq(stand_in->graphs + stand_in->executables, 0);
}
