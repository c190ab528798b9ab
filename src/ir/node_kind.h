/* What a node of the graph can be. */
#ifndef LZ_IR_NODE_KIND_H
#define LZ_IR_NODE_KIND_H

/* A node is an immutable, C-ordered value. Each operand is a scalar or a view of another node. The
 * comments list the operands. */
typedef enum lz_node_kind {
    /* (): it has been computed or uploaded */
    LZ_NODE_STORED,
    /* (): every element is written before it is read */
    LZ_NODE_BLANK,

    /* These fuse into whatever reads them. Their operands have the node's shape. */
    /* (up to three, as `op` takes) */
    LZ_NODE_MAP,
    /* (): each element's own position, as int64 */
    LZ_NODE_IOTA,
    /* (source, int64 offsets): the source's element, displaced in its storage by the offset */
    LZ_NODE_GATHER,
    /* (value, bool failed, the address of a message): the value. If `failed` holds anywhere, it is
     * tainted with the lz_status in `op`. `axes` is 0 or LZ_CHECK_GUARDS_WRITE */
    LZ_NODE_CHECK,

    /* (input of the node's dtype, identity scalar): folds the input's `axes` with `op`. The node's
     * shape is any that lists the other axes in order. At least two elements are folded. */
    LZ_NODE_REDUCE,

    /* Composites, which the planner makes of the kinds above. */
    /* (source, integer indices of one shape for each of `axes`, which are neighbours): in place of
     * those axes of the source, the indices' axes. An index may count from the end. One that is out
     * of range gives 0, and fails as a CHECK does unless `op` is LZ_OK */
    LZ_NODE_TAKE,
    /* (input): as REDUCE with `op`, which is a maximum or a minimum, but gives the int64 position
     * among `axes` of the first extreme; 0 if FMAX or FMIN finds only NaN */
    LZ_NODE_LOCATE,

    /* Writes: the target's whole node, with the elements of the target's view replaced. */
    /* (target, value) */
    LZ_NODE_UPDATE,
    /* (target, int64 offsets, value): addresses as GATHER does. With `op` COPY, offsets that repeat
     * must carry equal values. Any other op is applied atomically. */
    LZ_NODE_SCATTER,
    /* (target, a, b, alpha scalar, beta scalar) */
    LZ_NODE_GEMM_UPDATE,

    /* These run as steps of their own, on stored operands. `op` means what their lowering in
     * plan/ says. */
    /* (a, b, alpha scalar) */
    LZ_NODE_GEMM,
    LZ_NODE_SCAN,
    LZ_NODE_SORT,
    LZ_NODE_SEARCH,
} lz_node_kind;

enum { LZ_MAX_OPERANDS = 5 };

/* The value is a scatter's offsets, so a failure is that of a write, which leaves its target whole
 * and is reported once. */
enum { LZ_CHECK_GUARDS_WRITE = 1 };

#define LZ_BAD_INDEX_MESSAGE "an index that was computed on the device is out of range"

#endif
