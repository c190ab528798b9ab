/* Values that the host knows: the mirrors of small arrays, and constants of one element. */
#include "array/handle.h"

#include <string.h>

static bool is_single_copy(const lz_node *node)
{
    return node->kind == LZ_NODE_MAP && node->op == LZ_OP_COPY && node->layout->size == 1;
}

/* It is not fresh: there is nothing in it to run. */
lz_array *lz_known_element(lz_device *device, lz_dtype dtype, int rank, const int64_t *shape,
                           lz_value value)
{
    lz_graph *graph = &device->graph;
    lz_layout *layout = lz_layout_dense(graph, rank, shape);
    lz_node *node = layout ? lz_node_new(graph, LZ_NODE_MAP, dtype, layout) : NULL;
    lz_layout_release(graph, layout);
    if (!node)
        return NULL;
    lz_node_settle(graph, node);
    node->op = LZ_OP_COPY;
    lz_node_add_scalar(node, dtype, value);
    return lz_handle_taking(device, node);
}

bool lz_mirror_read(const lz_array *x, void *host)
{
    if (x->reinterprets)
        return false;
    const lz_node *node = x->cell->node;
    lz_value element;
    const void *values = lz_node_mirror(node);
    if (is_single_copy(node) && !node->operands[0].node && x->layout->size == 1) {
        lz_value_store(&element, node->operands[0].scalar, x->dtype);
        values = &element;
    }
    if (!values || !host)
        return values != NULL;
    size_t size = lz_dtypes[x->dtype].size;
    if (x->layout->size == 1)
        memcpy(host, (const char *)values + ((size_t)x->layout->view.offset * size), size);
    else
        lz_view_gather(lz_view_of(x), size, values, host);
    return true;
}

/* Gives the cell a node of its own that has the mirror. Other readers keep the buffer. */
static lz_node *split_off_mirror(lz_graph *graph, lz_cell *cell)
{
    lz_node *old = cell->node;
    lz_node *node =
        old->contents.buffer ? lz_node_new(graph, LZ_NODE_STORED, old->dtype, old->layout) : NULL;
    if (!node)
        return NULL;
    node->contents = (lz_contents){.mirror = old->contents.mirror};
    old->contents.mirror = NULL;
    lz_cell_set(graph, cell, node);
    lz_node_release(graph, node);
    return node;
}

/* A node that only this cell refers to can change. Its buffer is uploaded again when it is next
 * needed, with all the writes made by then, so giving it up has to be paid for too. */
static bool make_mirror_sole_copy(lz_device *device, lz_cell *cell)
{
    lz_node *node = cell->node;
    if (node->contents.buffer && !lz_mirror_is_paid_for(cell))
        return false;
    if (node->references > 1 && !(node = split_off_mirror(&device->graph, cell)))
        return false;
    if (node->contents.buffer)
        lz_buffer_release(device, node->contents.buffer);
    node->contents.buffer = NULL;
    return true;
}

bool lz_mirror_write(const lz_array *target, int64_t offset, const lz_array *scalar)
{
    lz_cell *cell = target->cell;
    const lz_node *node = cell->node;
    char *mirror = lz_node_mirror(node);
    if (!mirror || target->reinterprets ||
        ((node->contents.buffer || node->references > 1) &&
         !make_mirror_sole_copy(target->device, cell)))
        return false;
    cell->element_reads = 0;
    cell->version++;
    lz_dtype dtype = target->dtype;
    lz_value_store(mirror + (offset * lz_dtypes[dtype].size), lz_scalar_value(scalar, dtype),
                   dtype);
    return true;
}

lz_array *lz_mirror_element(lz_scalar_room *room, const lz_array *x, int64_t offset)
{
    const char *mirror = x->reinterprets ? NULL : lz_node_mirror(x->cell->node);
    if (!mirror)
        return NULL;
    lz_value value = lz_value_load(mirror + (offset * lz_dtypes[x->dtype].size), x->dtype);
    return lz_room_scalar(room, x->dtype, value, false);
}

const lz_operand *lz_snapshot_source(const lz_array *x)
{
    const lz_node *node = x->cell->node;
    if (!is_single_copy(node) || x->layout->size != 1)
        return NULL;
    const lz_operand *source = &node->operands[0];
    return source->node && source->node->kind == LZ_NODE_STORED ? source : NULL;
}

void lz_snapshot_resolve(const lz_array *x, lz_value value)
{
    lz_node constant = {.kind = LZ_NODE_MAP, .op = LZ_OP_COPY};
    lz_node_add_scalar(&constant, x->dtype, value);
    lz_node_redefine(&x->device->graph, x->cell->node, &constant);
}

bool lz_peek(lz_array *x, void *host)
{
    if (!x)
        return false;
    if (!x->device && host)
        lz_value_store(host, x->value, x->dtype);
    if (!x->device || x->layout->size == 0)
        return true;
    lz_device_lock(x->device);
    bool known = lz_mirror_read(x, host);
    lz_device_unlock(x->device);
    return known;
}
