/* Threads for the vendors' compilers, which recurse deeply, and for libraries with large frames:
 * the caller's stack may be a small one. */
#ifndef LZ_BASE_COMPILE_THREADS_H
#define LZ_BASE_COMPILE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts one, which takes no signals. */
bool lz_start_compiler(pthread_t *thread, void *(*work)(void *argument), void *argument);

/* Calls `work` on each of up to `wanted` such threads, and waits for them. If none can be started,
 * it calls it once itself. */
void lz_run_compilers(int wanted, void *(*work)(void *argument), void *argument);

/* Calls `work` itself if its stack is known to have `bytes` left, and else on one such thread.
 * False if that cannot be started. */
bool lz_run_with_stack(size_t bytes, void *(*work)(void *argument), void *argument);

#endif
