/* The compiled kernels of a device, by the digest of their description; and those that it lacks. */
#ifndef LZ_EXEC_KERNEL_CACHE_H
#define LZ_EXEC_KERNEL_CACHE_H

#include "base/background.h"
#include "exec/executor.h"

/* How much a kernel that is to be built is needed. Only the last makes its failure an error. */
typedef enum lz_urgency { LZ_IF_ON_DISK, LZ_IF_IT_COMPILES, LZ_REQUIRED } lz_urgency;

typedef struct lz_compiled {
    lz_table_entry entry;
    int references; /* from cached plans */
    lz_program *program;
    lz_kernel *kernel;

    /* While it is being built. */
    struct lz_compiled *next;
    lz_urgency urgency;
    bool attempted;
    lz_device *device;
    lz_background_job job;
} lz_compiled;

/* A kernel that the device has wanted, and has no program for. */
typedef struct lz_candidate {
    lz_table_entry entry;
    bool searched; /* for, on disk */
    bool failed;
    lz_compiled *building; /* in the background */
    /* What doing without it has cost, and the run of a plan in which that began. */
    int64_t lost_nanoseconds, first_run;
} lz_candidate;

/* If set, it sees each kernel that a device prepares, on any thread. It is for tests. */
extern void (*lz_kernel_observer)(const lz_kernel *kernel, const lz_target *target);

/* Under the lock. Finding retains. */
lz_compiled *lz_program_find(lz_device *device, const lz_kernel *kernel);

/* Under the lock. The second makes one if need be, and gives NULL when out of memory. */
lz_candidate *lz_candidate_find(lz_device *device, const lz_kernel *kernel);
lz_candidate *lz_candidate_get(lz_device *device, const lz_kernel *kernel);

/* Puts the kernel on `list`, unless it is there. False when out of memory. */
bool lz_program_want(lz_compiled **list, const lz_kernel *kernel, lz_urgency urgency);
void lz_programs_discard(lz_device *device, lz_compiled *list);

/* Without the lock. Loads or compiles the kernels of the list, side by side, and gives the device
 * those that succeed. `built`, unless NULL, counts them. */
lz_status lz_programs_build(lz_device *device, lz_compiled *list, int *built);

/* Under the lock. Has it compiled in the background, or changes its place in the queue. Nothing
 * waits for it, so with no memory or no thread for that nothing happens. */
void lz_program_request(lz_device *device, lz_candidate *candidate, const lz_kernel *kernel,
                        int64_t priority);

/* Under the lock. Gives the device what the background has finished. */
void lz_programs_receive(lz_device *device);

/* Under the lock. Unloads the least used, if there are too many. */
void lz_programs_trim(lz_device *device);

#endif
