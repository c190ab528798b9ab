/* Runs one workload fused, interpreted and unfused: checks it, counts a step, and times it. */
#include "bench.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* An odd number, so that the median is one of them. */
enum { BATCHES = 7 };

/* Steps in a batch: enough to hide the wait that ends it. */
enum { LONG_STEPS = 20, SHORT_STEPS = 200 };

/* Slow steps hide the wait by themselves, so their batches are cut to about this long. */
static const double batch_seconds = 0.1;

/* Seconds for each step. */
static double time_batch(int steps, bool (*step)(void *), bool (*wait)(void *), void *state)
{
    double start = seconds_now();
    for (int i = 0; i < steps; i++)
        if (!step(state))
            return NAN;
    return wait(state) ? (seconds_now() - start) / steps : NAN;
}

double time_steps(workload_bound bound, bool (*step)(void *), bool (*wait)(void *), void *state)
{
    if (isnan(time_batch(1, step, wait, state)))
        return NAN;
    double most = bound == BOUND_BY_MEMORY ? LONG_STEPS : SHORT_STEPS;
    int steps = (int)fmin(most, ceil(batch_seconds / time_batch(1, step, wait, state)));

    /* The first batch only warms up. */
    double seconds[1 + BATCHES];
    for (int i = 0; i <= BATCHES; i++) {
        seconds[i] = time_batch(steps, step, wait, state);
        if (isnan(seconds[i]))
            return NAN;
    }
    return median(seconds + 1, BATCHES) * 1e6;
}

static bool step_problem(void *running)
{
    return problem_step(running) == LZ_OK;
}

static bool wait_for_library(void *unused)
{
    (void)unused;
    return lz_sync() == LZ_OK;
}

static bool count_step(problem *running, measurement *measured)
{
    const char *const names[] = {"launches", "gemms", "gemm_packs", "device_copies"};
    int64_t *counts[] = {&measured->launches, &measured->gemms, &measured->packs,
                         &measured->copies};
    enum { COUNTERS = sizeof names / sizeof *names };
    for (int i = 0; i < COUNTERS; i++)
        *counts[i] = -lz_stat(names[i]);
    bool stepped = step_problem(running) && wait_for_library(NULL);
    for (int i = 0; i < COUNTERS; i++)
        *counts[i] += lz_stat(names[i]);
    return stepped;
}

bool error_is_small(double error)
{
    if (error <= ERROR_LIMIT)
        return true;
    fprintf(stderr, "wrong values: the error is %g, and the limit %g\n", error, ERROR_LIMIT);
    return false;
}

/* Steps until the kernels that are compiled in the background have all taken over. */
static bool await_kernels(problem *running)
{
    enum { MOST_SECONDS = 60 };
    for (double start = seconds_now(); seconds_now() - start < MOST_SECONDS;) {
        int64_t before = lz_stat("interpreted");
        if (!step_problem(running) || !wait_for_library(NULL))
            return false;
        if (lz_stat("interpreted") == before)
            return true;
    }
    fprintf(stderr, "it is still interpreted after %d s\n", MOST_SECONDS);
    return false;
}

static bool measure_steps(problem *running, bool timed, measurement *measured)
{
    measured->first_ms = time_batch(1, step_problem, wait_for_library, running) * 1e3;
    measured->error = problem_error(running, running->outputs);
    if (!error_is_small(measured->error) || !count_step(running, measured))
        return false;
    if (timed && strcmp(lz_option("compile"), "background") == 0 && !await_kernels(running))
        return false;
    if (timed)
        measured->step_us =
            time_steps(running->workload->bound, step_problem, wait_for_library, running);
    return lz_error_code() == LZ_OK;
}

/* Each way starts from new inputs, since a step may replace them. */
static bool measure_one_way(lz_device *device, int64_t shrink, bool timed, measurement *way,
                            result *measured)
{
    bool fused = way == &measured->fused, interpreted = way == &measured->interpreted;
    char usual[16];
    snprintf(usual, sizeof usual, "%s", lz_option("compile"));
    problem running;
    bool done = problem_open(&running, measured->workload, device, shrink) &&
                lz_set_option("fusion", fused || interpreted ? "1" : "0") == LZ_OK &&
                lz_set_option("compile", interpreted ? "never"
                                         : fused     ? usual
                                                     : "wait") == LZ_OK &&
                measure_steps(&running, timed, way);
    lz_set_option("fusion", "1");
    lz_set_option("compile", usual);
    const char *stage = fused ? "fused" : interpreted ? "interpreted" : "unfused";
    if (done && fused) {
        stage = "in a baseline";
        measured->bytes = problem_bytes(&running);
        done = !timed || measure_baselines(&running, measured);
    }
    problem_close(&running);
    if (!done)
        fprintf(stderr, "%s failed, %s. %s\n", measured->workload->name, stage, lz_error_message());
    lz_error_clear();
    return done;
}

bool measure_workload(const workload *work, lz_device *device, int64_t shrink, bool timed,
                      result *measured)
{
    *measured = (result){
        .workload = work, .fused.step_us = NAN, .interpreted.step_us = NAN, .unfused.step_us = NAN};
    bool right = measure_one_way(device, shrink, timed, &measured->fused, measured);
    if (lz_device_is_gpu(device))
        right &= measure_one_way(device, shrink, timed, &measured->interpreted, measured);
    return measure_one_way(device, shrink, timed, &measured->unfused, measured) && right;
}
