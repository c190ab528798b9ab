/* The short path of writing through a view; assign.c has the general one. */
#include "ops/plain.h"

/* NULL where the value needs more than a node of its own. */
static inline lz_node *record(const lz_array *x, lz_layout *layout, const lz_array *value)
{
    lz_device *device = x->device;
    lz_cell *cell = x->cell;
    bool is_whole = layout->dense && layout->size == cell->size;
    lz_layout *fitted =
        value->device ? lz_layout_fitted(&device->graph, value->layout, layout) : NULL;
    if (value->device && !fitted)
        return NULL;
    if (is_whole && fitted && fitted == value->layout && lz_is_whole(value)) {
        value->cell->node->references++;
        return value->cell->node;
    }

    lz_node *node = is_whole
                        ? lz_plain_node(device, LZ_NODE_MAP, LZ_OP_COPY, x->dtype, layout)
                        : lz_plain_node(device, LZ_NODE_UPDATE, 0, x->dtype, cell->node->layout);
    if (!node)
        return NULL;
    if (!is_whole) {
        node->flags |= cell->joining ? LZ_NODE_JOIN : 0;
        lz_node_add_operand(node, cell->node, layout);
    }
    if (fitted)
        lz_node_add_operand(node, value->cell->node, fitted);
    else
        lz_node_add_scalar(node, x->dtype, lz_scalar_value(value, x->dtype));
    return node;
}

LZ_FLAT LZ_APART bool lz_try_plain_write(const lz_array *x, lz_layout *layout,
                                         const lz_array *value)
{
    lz_graph *graph = &x->device->graph;
    if (layout->size == 0 || !lz_is_ordinary(x) || !lz_may_record_plainly(x->device))
        return false;
    if (!value->device) {
        if (!lz_scalar_fits(value, x->dtype))
            return false;
        if (layout->size == 1 && lz_mirror_write(x, layout->view.offset, value))
            return true;
    } else if (lz_same_elements(x, &layout->view, value)) {
        return true;
    } else if (value->device != x->device || value->dtype != x->dtype || !lz_is_ordinary(value)) {
        return false;
    }
    lz_node *node = record(x, layout, value);
    if (node)
        lz_cell_set(graph, x->cell, node);
    lz_node_release(graph, node);
    return node != NULL;
}

bool lz_try_plain_assign(const lz_array *target, const lz_array *value)
{
    if (!target || target->read_only || !value)
        return false;
    lz_device_lock(target->device);
    bool written = lz_try_plain_write(target, target->layout, value);
    lz_device_unlock(target->device);
    return written;
}

bool lz_try_plain_assign_view(const lz_array *x, const lz_view *view, const lz_array *value)
{
    lz_device_lock(x->device);
    lz_layout *layout = lz_layout_new(&x->device->graph, view);
    bool written = layout && lz_try_plain_write(x, layout, value);
    lz_layout_release(&x->device->graph, layout);
    lz_device_unlock(x->device);
    return written;
}
