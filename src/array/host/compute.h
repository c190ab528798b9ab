/* Computing on the host what lz_try_host has sent there. These need the device's lock. */
#ifndef LZ_ARRAY_HOST_COMPUTE_H
#define LZ_ARRAY_HOST_COMPUTE_H

#include "array/host/placement.h"
#include "backend_cpu/eager/eager.h"
#include "base/stats.h"

static inline void lz_count_host_op(void)
{
    if (LZ_RARELY(lz_thread_ledger.is_unasked))
        return;
    lz_add_host_op();
    const lz_observer *observer = lz_observing();
    if (observer)
        observer->host_op();
}

/* A stored node with a mirror to fill. NULL when out of memory, with no error. */
static inline lz_node *lz_host_node(lz_graph *graph, lz_dtype dtype, lz_layout *layout)
{
    lz_node *node = lz_node_new(graph, LZ_NODE_STORED, dtype, layout);
    if (node && !lz_node_add_mirror(node)) {
        lz_node_release(graph, node);
        return NULL;
    }
    if (node)
        node->site = lz_current_site();
    return node;
}

/* As lz_handle_taking, for such a node or NULL. */
static inline lz_array *lz_host_handle(lz_device *device, lz_node *node)
{
    lz_array *x = node ? lz_handle_taking(device, node) : NULL;
    if (x)
        x->cell->placement.on_host = true;
    return x;
}

/* The value of a new node, in a dense layout that is not empty. NULL for an error in data, and
 * perhaps with no error when out of memory. */
LZ_APART lz_node *lz_compute(const lz_node_spec *spec, lz_layout *layout, int count,
                             lz_array *const *operands);

/* An op of scalars alone, as an element. It needs no lock. NULL, perhaps with no error. */
lz_array *lz_compute_element(int op, lz_dtype dtype, int count, lz_array *const *scalars);

lz_status lz_compute_write(const lz_node_spec *spec, int count, lz_array *const *operands);

/* The values of a cell that is at hand, made its own to change. NULL when out of memory. */
char *lz_values_to_write(lz_device *device, lz_cell *cell);

#endif
