/* The parts of the benchmark program. */
#ifndef BENCHMARKS_BENCH_H
#define BENCHMARKS_BENCH_H

#include "workloads.h"

/* ---- measure.c ---- */

/* A workload run one way. The counts are those of one warm step. */
typedef struct measurement {
    int64_t launches, gemms, packs, copies;
    double first_ms; /* the first step, with whatever it compiles or loads */
    double step_us;
    double error;
} measurement;

/* The same work, or the least that it could cost, without the library. */
typedef struct baseline {
    const char *name;
    double step_us;
    int64_t bytes;  /* 0 where speed in bytes means nothing */
    int64_t copies; /* in one step */
} baseline;

enum { MAX_BASELINES = 3 };

typedef struct result {
    const workload *workload;
    int64_t bytes;
    measurement fused, interpreted, unfused; /* the second on a GPU alone */
    baseline baselines[MAX_BASELINES];
    int baseline_count;
} result;

/* Without `timed` it only checks the values and counts. On failure it says why on stderr. */
bool measure_workload(const workload *work, lz_device *device, int64_t shrink, bool timed,
                      result *measured);

/* Judges what problem_error returned, and complains on stderr. */
bool error_is_small(double error);

/* The wall time of one `step` in microseconds: the median of batches that each end with `wait`. NaN
 * if either fails. */
double time_steps(workload_bound bound, bool (*step)(void *state), bool (*wait)(void *state),
                  void *state);

/* ---- baselines.c ---- */

/* Adds the baselines that this workload has on this device. They share its inputs' memory. */
bool measure_baselines(const problem *given, result *measured);

/* ---- report.c ---- */

void report_begin(lz_device *device, int64_t shrink, bool json);
void report_result(const result *measured);
void report_end(void);

#endif
