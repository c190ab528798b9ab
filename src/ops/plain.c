/* The short path of an elementwise op, for arrays of one dtype and scalars that take it;
 * elementwise.c has the general one. */
#include "ops/plain.h"

enum { NOT_PLAIN = UINT8_MAX };

/* For each op and dtype of its operands, the dtype of its result. It is 0 until first needed. */
static _Atomic uint8_t result_dtypes[LZ_OP_COPY][LZ_DTYPE_END];

LZ_APART static uint8_t find_result_dtype(lz_op op, lz_dtype dtype)
{
    lz_signature signature;
    bool is_rewritten = op == LZ_OP_CHECKED_DIVIDE || op == LZ_OP_CHECKED_REMAINDER ||
                        op == LZ_OP_TRUNC_POW || op == LZ_OP_LDEXP ||
                        (op == LZ_OP_POW && !lz_is_inexact(dtype));
    bool plain = !is_rewritten && lz_op_signature((int)op, dtype, &signature) &&
                 signature.operands[1] == dtype;
    uint8_t result = plain ? (uint8_t)signature.result : NOT_PLAIN;
    atomic_store_explicit(&result_dtypes[op][dtype], result, memory_order_relaxed);
    return result;
}

static inline bool convert_scalar(const lz_array *scalar, lz_dtype dtype, lz_value *value)
{
    bool takes_dtype =
        scalar->dtype == dtype || (scalar->weak && lz_promote_weak(dtype, scalar->dtype) == dtype &&
                                   lz_scalar_fits(scalar, dtype));
    if (takes_dtype)
        *value = lz_scalar_value(scalar, dtype);
    return takes_dtype;
}

/* The arrays among the operands have their layouts, and the scalars their values. */
typedef struct call {
    lz_device *device;
    lz_layout *largest;
    lz_dtype dtype, result_dtype;
    lz_operand operands[LZ_MAX_ARITY];
} call;

static inline bool outranks(const lz_layout *a, const lz_layout *b)
{
    if (a->size != b->size)
        return a->size > b->size;
    return a->view.rank != b->view.rank ? a->view.rank > b->view.rank : a->dense;
}

static inline bool read_operands(call *c, lz_op op, lz_array *const *args, int count)
{
    c->device = NULL;
    c->dtype = LZ_AUTO;
    for (int i = 0; i < count; i++) {
        const lz_array *x = args[i];
        if (!x)
            return false;
        if (!x->device)
            continue;
        if (x->layout->size == 0 || (c->device && x->device != c->device))
            return false;
        if (!c->device || outranks(x->layout, c->largest))
            c->largest = x->layout;
        c->device = x->device;
        if (op == LZ_OP_WHERE && i == 0)
            continue;
        if (c->dtype != LZ_AUTO && x->dtype != c->dtype)
            return false;
        c->dtype = x->dtype;
    }
    if (c->dtype == LZ_AUTO ||
        (op == LZ_OP_WHERE && (!args[0]->device || args[0]->dtype != LZ_BOOL)))
        return false;
    for (int i = 0; i < count; i++)
        if (!args[i]->device && !convert_scalar(args[i], c->dtype, &c->operands[i].scalar))
            return false;
    uint8_t result = atomic_load_explicit(&result_dtypes[op][c->dtype], memory_order_relaxed);
    c->result_dtype = result ? result : find_result_dtype(op, c->dtype);
    return c->result_dtype != (lz_dtype)NOT_PLAIN;
}

static inline lz_node *record(call *c, lz_op op, lz_array *const *args, int count)
{
    lz_graph *graph = &c->device->graph;
    for (int i = 0; i < count; i++) {
        lz_layout *layout = args[i]->layout;
        if (!args[i]->device)
            continue;
        c->operands[i].layout = lz_layout_fitted(graph, layout, c->largest);
        if (!c->operands[i].layout || !lz_is_ordinary(args[i]))
            return NULL;
    }
    lz_layout *layout = lz_layout_packed(graph, c->largest);
    lz_node *node =
        layout ? lz_plain_node(c->device, LZ_NODE_MAP, (int)op, c->result_dtype, layout) : NULL;
    lz_layout_release(graph, layout);
    if (!node)
        return NULL;
    for (int i = 0; i < count; i++) {
        if (args[i]->device)
            lz_node_add_operand(node, args[i]->cell->node, c->operands[i].layout);
        else
            lz_node_add_scalar(node, c->dtype, c->operands[i].scalar);
    }
    return node;
}

static inline __attribute__((always_inline)) lz_array *try_plain(lz_op op, lz_array *const *args,
                                                                 int count)
{
    call c;
    if (!read_operands(&c, op, args, count))
        return NULL;
    lz_device_lock(c.device);
    lz_node *node = lz_may_record_plainly(c.device) ? record(&c, op, args, count) : NULL;
    lz_array *result = node ? lz_handle_taking(c.device, node) : NULL;
    lz_device_unlock(c.device);
    return result;
}

/* Each count of operands has its own copy, in which the loops are unrolled. */
LZ_FLAT LZ_APART lz_array *lz_try_plain(lz_op op, lz_array *const *args, int count)
{
    if (count == 2)
        return try_plain(op, args, 2);
    return count == 1 ? try_plain(op, args, 1) : try_plain(op, args, 3);
}

LZ_FLAT LZ_APART bool lz_try_plain_into(lz_array *target, lz_op op, lz_array *const *args,
                                        int count)
{
    call c;
    if (!target || target->read_only || !read_operands(&c, op, args, count) ||
        target->device != c.device || target->dtype != c.result_dtype || !lz_is_whole(target) ||
        !lz_layouts_agree(target->layout, c.largest))
        return false;
    lz_device_lock(c.device);
    bool possible = !target->cell->shared && lz_may_record_plainly(c.device);
    lz_node *node = possible ? record(&c, op, args, count) : NULL;
    if (node)
        lz_cell_set(&c.device->graph, target->cell, node);
    lz_node_release(&c.device->graph, node);
    lz_device_unlock(c.device);
    return node != NULL;
}
