/* The threads of the "cpu" device. */
#include "base/workers.h"
#include "support/harness.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static lz_array *sum_of_waves(int count, const int *axes)
{
    lz_array *x = lz_sin(counting_array(LZ_FLOAT64, SHAPE(700, 1100)));
    lz_array *sum = lz_sum(x, count, axes, LZ_AUTO, 0);
    assert_ok(lz_eval(ARRAYS(sum)));
    return sum;
}

FRESH_HOST_TEST(sums_do_not_depend_on_the_threads)
{
    device = lz_device_get("cpu");
    for (int axis = -1; axis < 2; axis++) {
        lz_cpu_set_threads(1);
        lz_array *alone = sum_of_waves(axis < 0 ? LZ_ALL_AXES : 1, &axis);
        lz_cpu_set_threads(5);
        assert_same(sum_of_waves(axis < 0 ? LZ_ALL_AXES : 1, &axis), alone);
    }
}

/* Ends only if two threads run it at one time. */
static void meet(void *argument, int64_t task, int thread)
{
    atomic_int *arrived = argument;
    (void)task;
    *arrived |= 1 << thread;
    while (*arrived != 3)
        usleep(100);
}

static int threads_that_meet(void)
{
    atomic_int arrived = 0;
    lz_cpu_parallel_for(2, meet, &arrived);
    return arrived;
}

FRESH_HOST_TEST(a_forked_child_starts_its_own_threads)
{
    lz_cpu_set_threads(2);
    ck_assert_int_eq(threads_that_meet(), 3);
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        _exit(threads_that_meet());
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status));
    ck_assert_int_eq(WEXITSTATUS(status), 3);
    ck_assert_int_eq(threads_that_meet(), 3);
}
