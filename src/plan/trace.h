/* A trace: the part of the graph that some nodes need, as a list, with the key of its plan.
 *
 * The key covers all that the planner reads but the values of scalars and the bases of views, so a
 * plan serves every trace with its key. Tracing is all the work that an evaluation does on the
 * graph when the plan is cached. */
#ifndef LZ_PLAN_TRACE_H
#define LZ_PLAN_TRACE_H

#include "ir/node.h"
#include "ir/op.h"

static inline bool lz_is_fill(const lz_node *node)
{
    return node->kind == LZ_NODE_MAP && node->op == LZ_OP_COPY && !node->operands[0].node;
}

/* What is known of a node beyond its definition. */
enum {
    LZ_TRACE_ROOT = 1,
    /* It was computed before without being stored, and new work needs it again. */
    LZ_TRACE_LOOP_STATE = 2,
    /* Something outside the trace refers to it. This decides buffers and copies, never kernels. */
    LZ_TRACE_HELD = 4,
    /* Of a stored node: another library owns or sees its buffer, */
    LZ_TRACE_SHARED = 8,
    /* which may start off a vector boundary; */
    LZ_TRACE_UNALIGNED = 16,
    /* a download is reading it; */
    LZ_TRACE_BUSY = 32,
    /* the slices saved on the way to it weigh as much as it does. */
    LZ_TRACE_SAVED_ENOUGH = 64,
};

typedef struct lz_trace_entry {
    lz_node *node;
    int32_t uses; /* by operands in the trace */
    uint8_t facts;
    bool stale, is_read; /* for readers.c */
    /* Of a stored node and the writes to it. If no view of them starts at 0, the key has their
     * offsets from this one, so that a loop over rows or batches needs one plan; else it is 0. */
    int64_t base;
} lz_trace_entry;

/* Starts as all zeros, and keeps its memory from one use to the next. */
typedef struct lz_trace {
    /* Operands come before their consumers, and a node's `index` is its place here. */
    lz_trace_entry *entries;
    int count;
    /* The scalar operands, in the order of the entries. After those of a check comes one more, for
     * the number of its fault word. */
    lz_value *scalars;
    int scalar_count;
    lz_digest key;
    uint64_t bases;        /* a hash of the entries' bases; 0 if those are all 0 */
    int64_t rebuilt_bytes; /* that pending work will need for the old value of what it overwrites */
    bool has_loop_state, has_writes;
    bool has_taints; /* some entry is a check, or is stored with taints */

    lz_node **roots;
    int root_count;

    struct lz_trace_frame *stack;
    uint64_t *words;
    int *leaves;
    bool has_offsets;
    int word_count, capacity, root_capacity;
} lz_trace;

/* Those that return bool give false when out of memory. */

static inline void lz_trace_clear(lz_trace *trace)
{
    trace->root_count = trace->count = 0;
}

/* Whether its one root is LZ_NODE_APART. */
static inline bool lz_is_apart(const lz_trace *trace)
{
    return trace->root_count == 1 && (trace->roots[0]->flags & LZ_NODE_APART);
}

/* Whether the last walk met it, unless its `index` has been put to another use. */
static inline bool lz_is_traced(const lz_trace *trace, const lz_node *node)
{
    return (uint32_t)node->index < (uint32_t)trace->count &&
           trace->entries[node->index].node == node;
}

bool lz_trace_add_root(lz_trace *trace, lz_node *node);
bool lz_trace_walk(lz_trace *trace, lz_graph *graph);

/* A hash of the ops and how they are joined, without shapes or views. */
uint64_t lz_trace_structure(const lz_trace *trace);

/* A hash of all that the key has but LZ_TRACE_HELD, which a garbage collector changes at will. */
uint64_t lz_trace_graph(const lz_trace *trace);

void lz_trace_free(lz_trace *trace);

#endif
