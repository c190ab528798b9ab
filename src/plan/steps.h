/* Building the steps of a plan: what a node that does not fuse is lowered with.
 *
 * Steps name memory by slot. Nothing here returns a failure: running out of memory leaves the
 * planner altogether, as arena.h describes. */
#ifndef LZ_PLAN_STEPS_H
#define LZ_PLAN_STEPS_H

#include "ir/kernel.h"
#include "ir/library_call.h"
#include "ir/node_kind.h"
#include "ir/routine.h"
#include "ir/view.h"

typedef struct lz_steps lz_steps;

/* A view of the memory in `slot`. For a scalar, `slot` is its number among the plan's scalars. */
typedef struct lz_place {
    int slot;
    lz_dtype dtype;
    lz_view view;
} lz_place;

/* One node, with its operands stored. The result does not overlap them, and is not empty; an
 * operand may be empty, and then has slot -1. For a write, `result` is operand 0. */
typedef struct lz_task {
    const lz_target *target;
    lz_node_kind kind;
    int op;
    bool fast_math;
    lz_place operands[LZ_MAX_OPERANDS];
    lz_place result;
    struct lz_vertex *vertex;
} lz_task;

/* A slot that lives from the first step that uses it to the last. */
int lz_steps_temporary(lz_steps *steps, int64_t bytes);

enum { LZ_ROUTINE_BUFFERS = 8, LZ_ROUTINE_SCALARS = 2 };

/* One launch of a routine. Its kernel is compiled once for each (routine, op, dtype, group size,
 * number of arguments, buffers' dtypes). It takes the buffers, then a struct of the int64 arguments
 * followed by the scalars, which have the register type of `dtype`. */
typedef struct lz_routine_call {
    lz_routine_id routine;
    int op;
    lz_dtype dtype;
    bool fast_math;
    bool is_gemm; /* counted in "gemms", not in "launches" */
    int group_size;
    int64_t groups;
    int buffer_count;
    struct {
        int slot;
        lz_dtype dtype;
        bool written;
    } buffers[LZ_ROUTINE_BUFFERS];
    int argument_count;
    int64_t arguments[LZ_ROUTINE_ARGUMENTS];
    int scalar_count;
    int scalars[LZ_ROUTINE_SCALARS];
} lz_routine_call;

void lz_steps_routine(lz_steps *steps, const lz_routine_call *call);

/* The lowerings that ir/node_kind.h names. A plan is cached by its graph, so they may consult
 * nothing but the task. */
typedef void lz_lowering(lz_steps *steps, const lz_task *task);
lz_lowering lz_lower_gemm, lz_lower_scan, lz_lower_sort, lz_lower_search;
lz_lowering lz_lower_radix_sort, lz_lower_tally, lz_lower_correlate;
lz_lowering lz_lower_call, lz_lower_call_result;

#endif
