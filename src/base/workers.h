/* The worker threads of the "cpu" device, which also copy for large transfers. */
#ifndef LZ_BASE_WORKERS_H
#define LZ_BASE_WORKERS_H

#include <stdint.h>

/* Sets how many threads share a loop, the caller included; 0 is one for each core. It starts none:
 * the first loop that needs them does, in a forked child too. */
void lz_cpu_set_threads(int64_t count);

/* At least 1. Until it has been set, it follows the option "threads". */
int lz_cpu_threads(void);

/* `thread` is below lz_cpu_threads(), and no two tasks that run at one time have the same. */
typedef void lz_cpu_task(void *argument, int64_t task, int thread);

/* Runs each task from 0 up to `count` once, in any order, and returns when all have ended. With one
 * task, no workers to be had, or the workers busy, the caller runs them all. Waking the workers
 * costs some tens of microseconds. */
void lz_cpu_parallel_for(int64_t count, lz_cpu_task *run, void *argument);

#endif
