/* Looking at values that the host has, and changing them one at a time. */
#include "array/host/compute.h"

#include <string.h>

/* What one element costs to pick or to set on the device: a new plan, more often than not. */
static const lz_job element_job = {1, -LZ_LAUNCH_COST, .is_tiny = true, .only_moves = true};

lz_node *lz_element_node(lz_graph *graph, lz_dtype dtype, lz_layout *layout, lz_value value)
{
    lz_node *node = lz_host_node(graph, dtype, layout);
    if (node)
        lz_value_store(node->contents.mirror, value, dtype);
    return node;
}

lz_array *lz_known_element(lz_device *device, lz_dtype dtype, lz_value value)
{
    lz_graph *graph = &device->graph;
    lz_layout *layout = lz_layout_dense(graph, 0, NULL);
    lz_node *node = layout ? lz_element_node(graph, dtype, layout, value) : NULL;
    lz_layout_release(graph, layout);
    return lz_host_handle(device, node);
}

static inline lz_value element_at(const lz_array *x, int64_t offset)
{
    const char *values = lz_host_values(x->device, x->cell);
    return lz_value_load(values + (offset * lz_dtypes[x->dtype].size), x->dtype);
}

lz_array *lz_get_element(lz_scalar_room *room, lz_array *x, int64_t offset)
{
    if (!x->device || x->reinterprets)
        return NULL;
    lz_array *element = NULL;
    lz_device_lock(x->device);
    if (lz_try_host(x->device, element_job, 1, &x))
        element = room ? lz_room_scalar(room, x->dtype, element_at(x, offset), false)
                       : lz_known_element(x->device, x->dtype, element_at(x, offset));
    lz_device_unlock(x->device);
    if (element && room)
        element->is_element = true;
    return element && !room ? lz_handle_adopt(element) : element;
}

bool lz_set_element(lz_array *x, int64_t offset, const lz_array *value)
{
    if (x->read_only || x->reinterprets || value->reinterprets || lz_is_selection(value) ||
        value->layout->view.rank > 0 ||
        (value->device ? value->device != x->device
                       : value->dtype != x->dtype && !lz_scalar_fits(value, x->dtype)))
        return false;
    lz_device_lock(x->device);
    char *values = NULL;
    /* Any other write is the recorder's, which charges for it. */
    if (lz_is_at_hand(x) && lz_is_at_hand(value) && !lz_is_held_by_device(x->cell) &&
        (value->dtype == x->dtype || !value->device || lz_computes_on_host())) {
        lz_value element =
            value->device ? element_at(value, value->layout->view.offset) : value->value;
        if (value->dtype != x->dtype)
            element = lz_value_cast(element, value->dtype, x->dtype);
        if ((values = lz_values_to_write(x->device, x->cell)))
            lz_value_store(values + (offset * lz_dtypes[x->dtype].size), element, x->dtype);
        lz_weigh_on_host(element_job.saving);
    }
    lz_device_unlock(x->device);
    return values != NULL;
}

bool lz_is_on_host(const lz_array *x)
{
    lz_device_lock(x->device);
    bool is_on_host = x->cell->placement.on_host;
    lz_device_unlock(x->device);
    return is_on_host;
}

bool lz_peek(lz_array *x, void *host)
{
    if (!x || lz_is_selection(x))
        return false;
    if (!x->device && host)
        lz_value_store(host, x->value, x->dtype);
    if (!x->device || x->layout->size == 0)
        return true;
    if (x->reinterprets || !lz_is_small_storage(x->layout->size, x->dtype))
        return false;
    lz_device_lock(x->device);
    bool is_known = lz_is_at_hand(x);
    if (is_known && host && x->layout->size == 1)
        lz_value_store(host, element_at(x, x->layout->view.offset), x->dtype);
    else if (is_known && host)
        lz_view_gather(lz_view_of(x), lz_dtypes[x->dtype].size, lz_host_values(x->device, x->cell),
                       host);
    lz_device_unlock(x->device);
    return is_known;
}
