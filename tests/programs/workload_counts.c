/* The benchmark's workloads give the right values in few launches. */
#include "../../benchmarks/workloads.h"
#include "support/harness.h"

/* Large enough that a reduction is split among work-groups, as at full size. */
enum { SHRINK = 256, SIMULATED_SHRINK = 16384 };

static void check_step(problem *running, int most_launches, int gemms)
{
    mark_counters();
    assert_ok(problem_step(running));
    assert_ok(lz_sync());
    ck_assert_int_le(counted("launches"), most_launches);
    ck_assert_int_ge(counted("launches") + gemms, 1);
    assert_counted("gemms", gemms);
    assert_counted("gemm_packs", 0);
    assert_counted("device_copies", 0);
}

static void check_workload(const workload *work, int most_launches, int gemms)
{
    skip_if_small_work_is_on_host();
    problem running;
    ck_assert_ptr_nonnull(work);
    ck_assert_msg(problem_open(&running, work, device, simulated() ? SIMULATED_SHRINK : SHRINK),
                  "%s", lz_error_message());
    check_step(&running, most_launches, gemms);
    ck_assert_double_le(problem_error(&running, running.outputs), ERROR_LIMIT);

    if (!simulated()) {
        check_step(&running, most_launches, gemms);
        check_step(&running, most_launches, gemms);
        ck_assert_int_eq(new_kernels(), 0);
        assert_counted("plan_misses", 0);
    }
    problem_close(&running);
}

#define WORKLOAD_TEST(name, most_launches, gemms)                                                  \
    DEVICE_TEST(workload_##name)                                                                   \
    {                                                                                              \
        check_workload(find_workload(#name), most_launches, gemms);                                \
    }

WORKLOAD_TEST(chain, 1, 0)
WORKLOAD_TEST(bias_gelu, 1, 0)
WORKLOAD_TEST(adam, 1, 0)
WORKLOAD_TEST(black_scholes, 1, 0)
WORKLOAD_TEST(softmax, 1, 0)
WORKLOAD_TEST(layer_norm, 1, 0)
WORKLOAD_TEST(squared_error, 2, 0)
WORKLOAD_TEST(column_moments, 2, 0)
WORKLOAD_TEST(add_transposed, 1, 0)
WORKLOAD_TEST(stencil, 1, 0)
WORKLOAD_TEST(tiny_chain, 1, 0)
WORKLOAD_TEST(leapfrog, 2, 0)
WORKLOAD_TEST(gemm_3x4, 0, 1)

/* These have no size that suits the simulator. */
static void check_large_workload(const char *name, int most_launches, int gemms)
{
    skip_if_simulated();
    check_workload(find_workload(name), most_launches, gemms);
}

DEVICE_TEST(workload_gemm_batched)
{
    check_large_workload("gemm_batched", 0, 1);
}

DEVICE_TEST(workload_gemm_sliced)
{
    check_large_workload("gemm_sliced", 0, 1);
}

/* The one launch is for a library that takes the address of each matrix. */
DEVICE_TEST(workload_attention_scores)
{
    check_large_workload("attention_scores", 1, 1);
}

DEVICE_TEST(workload_mlp_step)
{
    check_large_workload("mlp_step", 16, 8);
}

static void update(lz_array *target, lz_op op, lz_array *value)
{
    assert_ok(lz_apply_into(target, op, (lz_array *[]){target, value}, 2));
}

static void adam_in_place(lz_array *const *in, lz_array **out)
{
    lz_array *parameter = in[0], *m = in[1], *v = in[2], *gradient = in[3];
    update(m, LZ_OP_MULTIPLY, lz_float(0.9));
    update(m, LZ_OP_ADD, lz_multiply(lz_float(0.1), gradient));
    update(v, LZ_OP_MULTIPLY, lz_float(0.999));
    update(v, LZ_OP_ADD, lz_multiply(lz_multiply(lz_float(0.001), gradient), gradient));
    update(parameter, LZ_OP_SUBTRACT,
           lz_divide(lz_multiply(lz_float(1e-3), m), lz_add(lz_sqrt(v), lz_float(1e-8))));
    for (int i = 0; i < 3; i++)
        out[i] = in[i];
}

DEVICE_TEST(workload_adam_with_in_place_operators)
{
    workload in_place = *find_workload("adam");
    in_place.step = adam_in_place;
    check_workload(&in_place, 1, 0);
}

DEVICE_TEST(the_benchmark_notices_wrong_values)
{
    problem running;
    ck_assert(problem_open(&running, find_workload("tiny_chain"), device, 1));
    ck_assert_double_gt(problem_error(&running, running.inputs), ERROR_LIMIT);
    problem_close(&running);
}
