/* Threads for the vendors' compilers, which recurse deeply: the caller's stack may be a small one.
 */
#ifndef LZ_BASE_COMPILE_THREADS_H
#define LZ_BASE_COMPILE_THREADS_H

/* Calls `work` on each of up to `wanted` such threads, and waits for them. If none can be started,
 * it calls it once itself. */
void lz_run_compilers(int wanted, void *(*work)(void *argument), void *argument);

#endif
