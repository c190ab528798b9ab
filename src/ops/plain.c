/* The hot path of recording: an elementwise op on arrays of one dtype, and scalars that take it.
 *
 * It gives what elementwise.c would, which serves every other call and reports every error. */
#include "ops/handle.h"
#include "runtime/evaluate.h"
#include "runtime/options.h"
#include "runtime/profile.h"

enum { NOT_PLAIN = UINT8_MAX };

/* For each op and dtype of its operands, the dtype of its result. It is 0 until first needed. */
static _Atomic uint8_t result_dtypes[LZ_OP_COPY][LZ_DTYPE_END];

static uint8_t find_result_dtype(lz_op op, lz_dtype dtype)
{
    lz_signature signature;
    bool plain = op != LZ_OP_CHECKED_DIVIDE && op != LZ_OP_CHECKED_REMAINDER && op != LZ_OP_LDEXP &&
                 lz_op_signature((int)op, dtype, &signature) && signature.operands[1] == dtype;
    uint8_t result = plain ? (uint8_t)signature.result : NOT_PLAIN;
    atomic_store_explicit(&result_dtypes[op][dtype], result, memory_order_relaxed);
    return result;
}

static bool convert_scalar(const lz_array *scalar, lz_dtype dtype, lz_value *value)
{
    if (scalar->dtype == dtype) {
        *value = scalar->value;
    } else if (scalar->weak && scalar->dtype == LZ_FLOAT64 && dtype == LZ_FLOAT32) {
        *value = (lz_value){0};
        value->f32 = (float)scalar->value.f64;
    } else if (scalar->weak && lz_promote_weak(dtype, scalar->dtype) == dtype &&
               lz_scalar_fits(scalar, dtype)) {
        *value = lz_value_cast(scalar->value, scalar->dtype, dtype);
    } else {
        return false;
    }
    return true;
}

static inline bool same_shape(const lz_layout *a, const lz_layout *b)
{
    if (a == b)
        return true;
    if (a->view.rank != b->view.rank)
        return false;
    for (int d = 0; d < a->view.rank; d++)
        if (a->view.shape[d] != b->view.shape[d])
            return false;
    return true;
}

/* `layout` with the shape of `result`, or NULL. A loop broadcasts its constants to the same shape
 * each time, so the layout keeps the last one. */
static lz_layout *stretch(lz_graph *graph, lz_layout *layout, const lz_layout *result)
{
    if (layout->stretched && same_shape(layout->stretched, result))
        return layout->stretched;
    lz_view view;
    if (!lz_view_broadcast(&layout->view, result->view.rank, result->view.shape, &view))
        return NULL;
    lz_layout_release(graph, layout->stretched);
    return layout->stretched = lz_layout_new(graph, &view);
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
        c->operands[i].layout =
            same_shape(layout, c->largest) ? layout : stretch(graph, layout, c->largest);
        if (!c->operands[i].layout)
            return NULL;
    }
    lz_layout *layout = c->largest->dense
                            ? lz_layout_retain(c->largest)
                            : lz_layout_dense(graph, c->largest->view.rank, c->largest->view.shape);
    lz_node *node = layout ? lz_node_new(graph, LZ_NODE_MAP, c->result_dtype, layout) : NULL;
    lz_layout_release(graph, layout);
    if (!node)
        return NULL;
    node->op = (uint8_t)op;
    node->flags |= lz_option_number(LZ_OPTION_FAST_MATH) ? LZ_NODE_FAST_MATH : 0;
    for (int i = 0; i < count; i++) {
        if (args[i]->device)
            lz_node_add_operand(node, args[i]->cell->node, c->operands[i].layout);
        else
            lz_node_add_scalar(node, c->dtype, c->operands[i].scalar);
    }
    return node;
}

/* One comparison asks whether fusion is off or a profile runs. */
static inline bool is_watched(void)
{
    return lz_profile_epoch >= lz_option_number(LZ_OPTION_FUSION);
}

static inline __attribute__((always_inline)) lz_array *try_plain(lz_op op, lz_array *const *args,
                                                                 int count)
{
    call c;
    if (!read_operands(&c, op, args, count))
        return NULL;
    lz_device_lock(c.device);
    lz_node *node = lz_cut_is_due(c.device) ? NULL : record(&c, op, args, count);
    lz_array *result = node ? lz_handle_for(c.device, node, node->layout) : NULL;
    lz_node_release(&c.device->graph, node);
    lz_device_unlock(c.device);
    return result;
}

/* Each count of operands has its own copy, in which the loops are unrolled. */
__attribute__((flatten, hot)) lz_array *lz_try_plain(lz_op op, lz_array *const *args, int count)
{
    if (is_watched())
        return NULL;
    if (count == 2)
        return try_plain(op, args, 2);
    return count == 1 ? try_plain(op, args, 1) : try_plain(op, args, 3);
}

__attribute__((flatten, hot)) bool lz_try_plain_into(lz_array *target, lz_op op,
                                                     lz_array *const *args, int count)
{
    call c;
    if (is_watched() || !target || target->read_only || !read_operands(&c, op, args, count) ||
        target->device != c.device || target->dtype != c.result_dtype || !lz_is_whole(target) ||
        !same_shape(target->layout, c.largest))
        return false;
    lz_device_lock(c.device);
    bool possible = !target->cell->shared && !lz_cut_is_due(c.device);
    lz_node *node = possible ? record(&c, op, args, count) : NULL;
    if (node)
        lz_cell_set(&c.device->graph, target->cell, node);
    lz_node_release(&c.device->graph, node);
    lz_device_unlock(c.device);
    return node != NULL;
}
