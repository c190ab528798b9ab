/* Freeing what a thread holds when it ends.
 *
 * A loaded module's thread-local variables cost a lookup each, unless together they fit in the 512
 * bytes that glibc keeps spare. So whatever is large lives on the heap, and is freed from here. */
#ifndef LZ_BASE_THREAD_EXIT_H
#define LZ_BASE_THREAD_EXIT_H

/* In the order of running. */
typedef enum lz_exit_duty {
    LZ_EXIT_REGIONS,
    LZ_EXIT_FALLBACKS,
    LZ_EXIT_SCOPES,
    LZ_EXIT_OPTION_TEXT,
    LZ_EXIT_ERROR,
    LZ_EXIT_DUTIES,
} lz_exit_duty;

/* Has this thread call `cleanup` as it ends. A process with no keys left leaks instead. */
void lz_at_thread_exit(lz_exit_duty duty, void (*cleanup)(void));

#endif
