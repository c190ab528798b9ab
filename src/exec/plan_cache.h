/* The plan cache of a device. Its lock is held throughout. */
#ifndef LZ_EXEC_PLAN_CACHE_H
#define LZ_EXEC_PLAN_CACHE_H

#include "exec/kernel_cache.h"
#include "plan/plan.h"

/* What runs a step: with bytecode the interpreter, and else its own kernel. It starts empty. */
typedef struct lz_binding {
    lz_compiled *compiled;
    lz_bytecode *bytecode;
} lz_binding;

static inline void lz_unbind(lz_binding *binding)
{
    if (binding->compiled)
        binding->compiled->references--;
    free(binding->bytecode);
    *binding = (lz_binding){0};
}

typedef struct lz_cached_plan {
    lz_table_entry entry;
    lz_plan *plan;
    lz_binding *bindings; /* for each step, and an empty one */
    bool ready;           /* each step that has a kernel has it compiled */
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
} lz_cached_plan;

/* The plan for a trace. It is valid until the next call. NULL when out of memory. */
lz_cached_plan *lz_plans_get(lz_device *device, const lz_trace *trace, bool fuse);

/* The options that lz_plans_get would plan with. */
lz_plan_options lz_plans_options(lz_device *device, const lz_trace *trace, bool fuse);

/* Tells the plans that left the trace's loop state unstored to store it from now on. */
void lz_note_loop_state(lz_device *device, const lz_trace *trace);

/* Empties the cache, so that a test can account for every allocation. */
void lz_plans_clear(lz_device *device);

/* Whether it has a kernel that has never run on the device, and the call that ends that. */
bool lz_has_new_kernels(lz_device *device, const lz_trace *trace, lz_cached_plan *cached);
void lz_note_first_run(lz_device *device, lz_cached_plan *cached);

#endif
