/* Loops whose graphs never quite repeat need a bounded number of CUDA kernels, and few plans. */
#include "interpreter/common.h"

#include "backends/stand_in.h"
#include "core/common.h"

enum { STEPS = 1000, SIDE = 64 };

/* Gives the loop's next value, which nothing reads until the loop has ended. */
typedef lz_array *step_function(lz_array *value, lz_array *data, int step);

static void run_loop(step_function *step, lz_array *data, int steps)
{
    lz_array *value = lz_keep(stored_full(1, 0));
    mark_counters();
    for (int i = 0; i < steps; i++) {
        lz_scope_begin();
        lz_array *next = lz_keep(step(value, data, i));
        lz_release(value);
        value = next;
        lz_scope_end();
    }
    lz_release(stored(value));
}

/* A loop that is four times as long differs only in how it ends. */
static void check_loop(step_function *step, int steps_to_a_plan)
{
    start_stand_in_device();
    lz_array *data = stored_full((int64_t)SIDE * SIDE, 1);
    run_loop(step, data, STEPS);
    ck_assert_int_le(new_kernels(), 16);
    run_loop(step, data, 4 * STEPS);
    ck_assert_int_le(new_kernels(), 3);
    ck_assert_int_le(counted("plan_misses"), 4 * STEPS / steps_to_a_plan);
}

static lz_array *add_loss(lz_array *total, lz_array *data, int step)
{
    lz_array *matrix = lz_reshape(lz_multiply(data, lz_int(step)), SHAPE(SIDE, SIDE));
    lz_array *error = stored(lz_tanh(lz_matmul(matrix, matrix)));
    return lz_add(total, lz_mean(lz_square(error), LZ_ALL_AXES, NULL, LZ_AUTO, 0));
}

FRESH_HOST_TEST(a_running_total_that_is_never_read_needs_few_kernels_and_plans)
{
    check_loop(add_loss, STEPS);
}

static lz_array *add_prefix(lz_array *total, lz_array *data, int step)
{
    lz_array *prefix = lz_slice(data, 0, 0, step + 2, 1);
    return lz_add(total, sum_of(lz_multiply(prefix, total)));
}

/* Its shapes never repeat, so each automatic cut has a plan of its own. */
FRESH_HOST_TEST(slices_that_grow_need_few_kernels_and_one_plan_for_many_steps)
{
    check_loop(add_prefix, 40);
}
