/* What a node of the graph can be. */
#ifndef LZ_IR_NODE_KIND_H
#define LZ_IR_NODE_KIND_H

#include <stdbool.h>

typedef enum lz_node_class {
    LZ_CLASS_LEAF,      /* there is nothing to compute */
    LZ_CLASS_POINTWISE, /* it fuses into whatever reads it; its operands have its shape */
    LZ_CLASS_REDUCTION, /* it fuses with its input, and with what follows along its rows */
    LZ_CLASS_STORE,     /* it fuses with the value that it writes */
    LZ_CLASS_COMPOSITE, /* the planner makes it of the classes above */
    LZ_CLASS_TASK,      /* it runs as steps of its own, on stored operands */
} lz_node_class;

/* A node is an immutable, C-ordered value. Each operand is a scalar or a view of another node. The
 * comments list the operands.
 *
 * X(enumerator, name, class, whether it writes, lowering). A write is its target's whole node, with
 * the elements of the target's view replaced. A lowering is one of
 *
 *   LZ_NO_LOWERING
 *   LZ_IN_KERNEL(f)   emit_f in plan/draft.c gives its instructions
 *   LZ_AS_PARTS(f)    expand_f in plan/expand.c gives the vertices that it is made of
 *   LZ_AS_STEPS(f)    lz_lower_f of plan/steps.h gives its steps */
/* clang-format off */
#define LZ_NODE_KINDS(X) \
    /* (): it has been computed or uploaded */ \
    X(STORED, "input", LEAF, false, LZ_NO_LOWERING) \
    /* (): every element is written before it is read */ \
    X(BLANK, "empty", LEAF, false, LZ_NO_LOWERING) \
    /* (up to three, as `op` takes) */ \
    X(MAP, "map", POINTWISE, false, LZ_IN_KERNEL(map)) \
    /* (): each element's own position, as int64 */ \
    X(IOTA, "range", POINTWISE, false, LZ_IN_KERNEL(iota)) \
    /* (source, int64 offsets): the source's element, displaced in its storage by the offset */ \
    X(GATHER, "gather", POINTWISE, false, LZ_IN_KERNEL(gather)) \
    /* (value, bool failed, the address of a message): the value. If `failed` holds anywhere, it is \
     * tainted with the lz_status in `op`. `axes` is 0 or LZ_CHECK_GUARDS_WRITE */ \
    X(CHECK, "check", POINTWISE, false, LZ_IN_KERNEL(check)) \
    /* (input of the node's dtype, identity scalar): folds the input's `axes` with `op`. The node's \
     * shape is any that lists the other axes in order. At least two elements are folded. */ \
    X(REDUCE, "reduce", REDUCTION, false, LZ_IN_KERNEL(reduce)) \
    /* (source, integer indices of one shape for each of `axes`, which are neighbours): in place of \
     * those axes of the source, the indices' axes. An index may count from the end. One that is out \
     * of range gives 0, and fails as a CHECK does unless `op` is LZ_OK */ \
    X(TAKE, "take", COMPOSITE, false, LZ_AS_PARTS(take)) \
    /* (input): as REDUCE with `op`, which is a maximum or a minimum, but gives the int64 position \
     * among `axes` of the first extreme; 0 if FMAX or FMIN finds only NaN */ \
    X(LOCATE, "locate", COMPOSITE, false, LZ_AS_PARTS(locate)) \
    /* (target, value) */ \
    X(UPDATE, "assign", STORE, true, LZ_IN_KERNEL(update)) \
    /* (target, int64 offsets, value): addresses as GATHER does. With `op` COPY, offsets that repeat \
     * must carry equal values. Any other op is applied atomically. */ \
    X(SCATTER, "scatter", STORE, true, LZ_IN_KERNEL(scatter)) \
    /* (a, b, alpha scalar), and (target, a, b, alpha scalar, beta scalar): by a generated kernel */ \
    X(GEMM, "gemm", TASK, false, LZ_AS_STEPS(gemm)) \
    X(GEMM_UPDATE, "gemm", TASK, true, LZ_AS_STEPS(gemm)) \
    /* The operands and `op` of these five are described with their lowerings. */ \
    X(SCAN, "scan", TASK, false, LZ_AS_STEPS(scan)) \
    X(SORT, "sort", TASK, false, LZ_AS_STEPS(sort)) \
    X(SEARCH, "search", TASK, false, LZ_AS_STEPS(search)) \
    X(TALLY, "tally", TASK, false, LZ_AS_STEPS(tally)) \
    X(CORRELATE, "correlate", TASK, false, LZ_AS_STEPS(correlate)) \
    /* (inputs, scalars), and (target, inputs, scalars): one result of the library call in row `op` \
     * of the device's tables. ir/library_call.h tells what `axes` holds */ \
    X(CALL, "call", TASK, false, LZ_AS_STEPS(call)) \
    X(CALL_UPDATE, "call", TASK, true, LZ_AS_STEPS(call)) \
    /* (another result of its call): what the planner makes of a CALL that runs with that one */ \
    X(CALL_RESULT, "result", TASK, false, LZ_AS_STEPS(call_result))
/* clang-format on */

/* For a table of lowerings, in a file that has defined those four. */
#define LZ_LOWERING_OF(id, name, class, writes, lowering) lowering,

#define ENUMERATOR(id, ...) LZ_NODE_##id,
typedef enum lz_node_kind { LZ_NODE_KINDS(ENUMERATOR) } lz_node_kind;
#undef ENUMERATOR

typedef struct lz_node_traits {
    const char *name;
    lz_node_class node_class;
    bool writes;
} lz_node_traits;

extern const lz_node_traits lz_node_kinds[];

static inline lz_node_class lz_class_of(lz_node_kind kind)
{
    return lz_node_kinds[kind].node_class;
}

static inline bool lz_is_write(lz_node_kind kind)
{
    return lz_node_kinds[kind].writes;
}

enum { LZ_MAX_OPERANDS = 5 };

/* The value is a scatter's offsets, so a failure is that of a write, which leaves its target whole
 * and is reported once. */
enum { LZ_CHECK_GUARDS_WRITE = 1 };

#define LZ_BAD_INDEX_MESSAGE "an index that was computed on the device is out of range"

#endif
