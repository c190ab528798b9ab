/* The short paths of recording. Each gives what the general path would, and leaves to it every
 * unusual call and every error: NULL and false mean no more than that. No scope has adopted the
 * handles that they return. */
#ifndef LZ_OPS_PLAIN_H
#define LZ_OPS_PLAIN_H

#include "ops/handle.h"
#include "runtime/evaluate.h"
#include "runtime/options.h"
#include "runtime/profile.h"

/* ---- plain.c ---- */

/* A public op with its right count of operands, as a new array or into all of `target`. */
lz_array *lz_try_plain(lz_op op, lz_array *const *args, int count);
bool lz_try_plain_into(lz_array *target, lz_op op, lz_array *const *args, int count);

/* ---- plain_index.c ---- */

/* lz_index, for an index with no mask, and with one array at most or arrays alone. An element that
 * the host knows goes to `room`, unless that is NULL. */
lz_array *lz_try_plain_index(lz_scalar_room *room, const lz_array *x, int count,
                             const lz_index_item *items);

/* lz_index_assign, for an index with no array; and for an element that the host can write. */
bool lz_try_plain_index_assign(const lz_array *x, int count, const lz_index_item *items,
                               const lz_array *value);
bool lz_try_plain_write_at(const lz_array *x, int rank, const int64_t *position,
                           const lz_array *scalar);

/* ---- plain_view.c ---- */

lz_array *lz_try_plain_slice(const lz_array *x, int axis, int64_t start, int64_t stop,
                             int64_t step);

/* lz_reshape of a dense array that is not empty. */
lz_array *lz_try_plain_reshape(const lz_array *x, int rank, const int64_t *shape);

/* ---- plain_write.c ---- */

/* lz_assign of a scalar, or of an array of the target's dtype. */
bool lz_try_plain_assign(const lz_array *target, const lz_array *value);

/* The same to another view of the storage of `x`, which is writable; the second under the lock. */
bool lz_try_plain_assign_view(const lz_array *x, const lz_view *view, const lz_array *value);
bool lz_try_plain_write(const lz_array *x, lz_layout *layout, const lz_array *value);

/* ---- What they share ---- */

/* Under the lock: whether a node may be recorded with nothing more to do. */
static inline bool lz_may_record_plainly(const lz_device *device)
{
    /* One comparison asks whether fusion is on and no profile runs. */
    return lz_profile_epoch < lz_option_number(LZ_OPTION_FUSION) && !lz_cut_is_due(device);
}

static inline lz_node *lz_plain_node(lz_device *device, lz_node_kind kind, int op, lz_dtype dtype,
                                     lz_layout *layout)
{
    lz_node *node = lz_node_new(&device->graph, kind, dtype, layout);
    if (node) {
        node->op = (uint8_t)op;
        node->flags |= lz_option_number(LZ_OPTION_FAST_MATH) ? LZ_NODE_FAST_MATH : 0;
    }
    return node;
}

static inline bool lz_layouts_agree(const lz_layout *a, const lz_layout *b)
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

/* Under the lock: `layout` broadcast to the shape of `result`, or NULL. It is borrowed. */
static inline lz_layout *lz_layout_fitted(lz_graph *graph, lz_layout *layout,
                                          const lz_layout *result)
{
    if (lz_layouts_agree(layout, result))
        return layout;
    if (layout->stretched && lz_layouts_agree(layout->stretched, result))
        return layout->stretched;
    return lz_layout_stretch(graph, layout, &result->view);
}

/* Under the lock: a reference to a dense layout of the same shape, or NULL. */
static inline lz_layout *lz_layout_packed(lz_graph *graph, lz_layout *layout)
{
    return layout->dense ? lz_layout_retain(layout)
                         : lz_layout_dense(graph, layout->view.rank, layout->view.shape);
}

#endif
