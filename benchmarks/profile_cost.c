/* What a running profile adds to a step of each workload. */
#include "timing.h"
#include "workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* An odd number, so that the median is one of them. */
enum { ROUNDS = 3 };

/* Long enough for a profile to fill its ring of timings and read it. */
static const double round_seconds = 0.08;

/* Seconds for each step. Starting and stopping the profile count too. */
static double time_round(problem *running, int steps, bool profiled)
{
    double start = seconds_now();
    lz_profile *profile = profiled ? lz_profile_start() : NULL;
    for (int i = 0; i < steps; i++)
        problem_step(running);
    if (profile)
        lz_profile_stop(profile);
    else
        lz_sync();
    double seconds = seconds_now() - start;
    lz_profile_free(profile);
    return seconds / steps;
}

static void compare(problem *running)
{
    enum { WARM_UP = 4 };
    time_round(running, WARM_UP, false);
    int steps = (int)ceil(round_seconds / time_round(running, WARM_UP, true));
    double seconds[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int profiled = 0; profiled < 2; profiled++)
            seconds[profiled][round] = time_round(running, steps, profiled);
    double off = median(seconds[0], ROUNDS) * 1e6, on = median(seconds[1], ROUNDS) * 1e6;
    if (lz_error_code() == LZ_OK)
        printf("%-16s %10.1f %10.1f %10.1f %8.1f%%\n", running->workload->name, off, on, on - off,
               100 * ((on / off) - 1));
}

static void negate(lz_array *const *in, lz_array **out)
{
    out[0] = lz_negative(in[0]);
}

static void measure(const workload *work, lz_device *device)
{
    problem running;
    if (problem_open(&running, work, device, lz_device_is_gpu(device) ? 1 : CPU_SHRINK))
        compare(&running);
    problem_close(&running);
}

int main(int argc, char **argv)
{
    setenv("LAZULITE_SMALL_WORK", "device", 0);
    setenv("LAZULITE_COMPILE", "wait", 0);
    for (int i = 1; i < argc; i++) {
        if (!find_workload(argv[i])) {
            fprintf(stderr, "there is no workload \"%s\"\n", argv[i]);
            fprintf(stderr, "usage: lazulite-profile-cost [WORKLOAD...]\n");
            return 2;
        }
    }
    lz_device *device = lz_default_device();
    if (device) {
        printf("%s (%s), microseconds for a step\n", lz_device_name(device),
               lz_device_description(device));
        printf("%-16s %10s %10s %10s\n", "workload", "off", "on", "added");
        workload one_launch = *find_workload("tiny_chain");
        one_launch.name = "one launch";
        one_launch.step = negate;
        measure(&one_launch, device);
    }
    for (int i = 0; i < (argc > 1 ? argc - 1 : workload_count) && lz_error_code() == LZ_OK; i++) {
        const workload *work = argc > 1 ? find_workload(argv[i + 1]) : &workloads[i];
        if (argc > 1 || work->bound != BOUND_BY_GEMM)
            measure(work, device);
    }
    if (lz_error_code() == LZ_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", lz_error_message());
    return EXIT_FAILURE;
}
