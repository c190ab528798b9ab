/* Jobs that nobody waits for, on threads that last only while there are some.
 *
 * A job takes no device's lock, which would end that lock's cheap ownership. A child of fork has
 * none of its parent's jobs. Exit drops those that have not begun, and abandons those that have:
 * it must still wait for them, since it destroys the compilers that they are in. */
#ifndef LZ_BASE_BACKGROUND_H
#define LZ_BASE_BACKGROUND_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct lz_background_job {
    /* Once this has returned, or has handed the job on, the job may be freed. */
    void (*run)(struct lz_background_job *job);
    _Atomic int64_t priority; /* the highest begins first; it may change meanwhile */
    bool serves_later_runs;   /* of the program, so it is never abandoned */
    struct lz_background_job *next;
} lz_background_job;

/* False if it will not run: no thread can be had, or the process is exiting. */
bool lz_start_job(lz_background_job *job);

/* The job that this thread is running, or NULL. */
const lz_background_job *lz_current_job(void);

/* Whether it should stop as soon as it can. */
bool lz_is_abandoned(const lz_background_job *job);

/* For tests. */
void lz_finish_jobs(void);

#endif
