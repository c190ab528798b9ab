/* The one way in which a node is made of handles. The device's lock is held. */
#ifndef LZ_ARRAY_NEW_NODE_H
#define LZ_ARRAY_NEW_NODE_H

#include "array/host/placement.h"

/* An operand's layout in the node's shape, or NULL when out of memory. It is borrowed. */
static inline lz_layout *lz_stretched(lz_graph *graph, lz_layout *layout, const lz_layout *shape)
{
    if (layout == shape || lz_view_same_shape(&layout->view, &shape->view))
        return layout;
    if (layout->stretched && lz_view_same_shape(&layout->stretched->view, &shape->view))
        return layout->stretched;
    return lz_layout_stretch(graph, layout, &shape->view);
}

/* Whether it is on the host, and is no array that the device has read whole before and still has.
 */
static inline bool lz_may_travel(const lz_array *x)
{
    const lz_cell *cell = x->cell;
    return LZ_RARELY(cell->placement.on_host) &&
           !(cell->placement.has_twin && x->layout->dense && x->layout->size > 1 &&
             cell->node->kind == LZ_NODE_STORED && cell->node->contents.buffer);
}

static inline lz_node *lz_new_node(lz_graph *graph, const lz_node_spec *spec, lz_dtype dtype,
                                   lz_layout *layout, int count, lz_array *const *operands)
{
    lz_node *node = lz_node_new(graph, spec->kind, dtype, layout);
    if (!node)
        return NULL;
    node->site = lz_current_site();
    node->op = (uint8_t)spec->op;
    node->axes = (uint16_t)spec->axes;
    node->flags |= (spec->is_pack ? LZ_NODE_PACK : 0) |
                   (lz_option_number(LZ_OPTION_FAST_MATH) ? LZ_NODE_FAST_MATH : 0);
    bool broadcasts = spec->kind == LZ_NODE_MAP || lz_class_of(spec->kind) == LZ_CLASS_POINTWISE;
    for (int i = 0; i < count; i++) {
        const lz_array *x = operands[i];
        if (!x->device) {
            lz_node_add_scalar(node, x->dtype, x->value);
            continue;
        }
        lz_layout *fitted = broadcasts ? lz_stretched(graph, x->layout, layout) : x->layout;
        if (!fitted) {
            lz_node_release(graph, node);
            return NULL;
        }
        if (!lz_may_travel(x) || !lz_add_host_operand(node, count, x, fitted))
            lz_node_add_operand(node, x->cell->node, fitted);
    }
    return node;
}

/* `layout` is a dense one of the result's shape, and `debt` is from lz_charge_device. */
static inline lz_array *lz_new_result(const lz_node_spec *spec, lz_layout *layout, int32_t debt,
                                      int count, lz_array *const *operands)
{
    lz_graph *graph = &spec->device->graph;
    lz_node *node = layout->size > 0
                        ? lz_new_node(graph, spec, spec->dtype, layout, count, operands)
                        : lz_node_new(graph, LZ_NODE_STORED, spec->dtype, layout);
    lz_array *result = node ? lz_handle_taking(spec->device, node) : NULL;
    if (result && debt >= 0)
        lz_place_on_device(spec->device, result->cell, debt);
    return result;
}

#endif
