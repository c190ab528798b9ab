/* The plan cache of a device. Its lock is held throughout. */
#ifndef LZ_EXEC_PLAN_CACHE_H
#define LZ_EXEC_PLAN_CACHE_H

#include "exec/kernel_cache.h"
#include "plan/plan.h"

typedef struct lz_cached_plan {
    lz_table_entry entry;
    lz_plan *plan;
    lz_compiled **programs; /* for each step; NULL for one that has none, or none yet */
    bool ready;             /* it has them all */
    bool has_run, was_recorded;
    uint64_t bases; /* of the trace that it was made for */
    uint64_t graph; /* lz_trace_graph of that. The plans of one graph have the same loop state */
    lz_shelf shelf;
    int64_t last_used; /* the count of plans that had been made */
    size_t bytes;
    int64_t root_bytes, extra_output_bytes; /* of the values that it keeps: roots, and others */
    struct lz_run *run;                     /* made when it first runs */
    struct lz_work *works;                  /* the profiler's description of each step, or NULL */

    /* What earlier runs have shown. The plan is made again when it changes. */
    bool *loop_state;
    int largest_group; /* of the device, when it was made */
    int node_count;
    bool scalars_differ, stale, needed_kernels;

    /* Launches spent running this graph unfused, for want of compile budget. */
    int64_t deferred_launches;
} lz_cached_plan;

/* The plan for a trace. It is valid until the next call. NULL when out of memory. */
lz_cached_plan *lz_plans_get(lz_device *device, const lz_trace *trace, bool fuse);

/* The options that lz_plans_get would plan with. */
lz_plan_options lz_plans_options(lz_device *device, const lz_trace *trace, bool fuse);

/* Tells the plans that left the trace's loop state unstored to store it from now on. */
void lz_note_loop_state(lz_device *device, const lz_trace *trace);

/* Empties the cache, so that a test can account for every allocation. */
void lz_plans_clear(lz_device *device);

/* Finds the plan's programs, and lists those that the device lacks. False when out of memory. */
bool lz_plan_bind(lz_device *device, const lz_trace *trace, lz_cached_plan *cached,
                  lz_compiled **missing);

#endif
