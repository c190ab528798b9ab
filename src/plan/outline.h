/* An outline: the graph as the planner saw it, and the kernels that it was divided among. It is
 * made for lz_explain alone, and refers to no node. */
#ifndef LZ_PLAN_OUTLINE_H
#define LZ_PLAN_OUTLINE_H

#include "ir/node.h"
#include "plan/boundary.h"

typedef struct lz_outline_value {
    lz_node_kind kind;
    const char *name; /* of its kind, or of its library call */
    int op;
    lz_dtype dtype;
    lz_site site;
    lz_view shape;
    int operand_count;
    int operands[LZ_MAX_OPERANDS]; /* earlier values; -1 for a scalar */
    lz_view source;                /* how it reads its first operand */

    int stage; /* that stores it; -1 if none does */
    /* Why it is stored; and, where that does not say, why not by the kernel that reads it. */
    lz_boundary stored_for, apart_for;
} lz_outline_value;

/* What one group became: a kernel, the two of a split reduction, or the steps of a task. */
typedef struct lz_outline_stage {
    int first_step, step_count;
    int *values; /* that it computes, in order. A cheap one may be in several stages. */
    int value_count;
} lz_outline_stage;

typedef struct lz_outline {
    lz_outline_value *values;
    lz_outline_stage *stages;
    int value_count, stage_count;
} lz_outline;

#endif
