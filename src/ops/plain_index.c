/* The hot path of indexing: integers, slices and new axes, written straight into a new layout.
 *
 * It gives what subscript.c would, which serves every other index and reports every error. */
#include "ops/handle.h"
#include "ops/subscript.h"

static inline bool pick(const lz_view *from, int count, const lz_index_item *items, lz_view *view)
{
    int axis = 0, rank = 0;
    int64_t offset = from->offset;
    for (const lz_index_item *item = items; item < items + count; item++) {
        int64_t length = 1, stride = 0;
        if (item->kind != LZ_INDEX_NEW_AXIS) {
            if (axis == from->rank)
                return false;
            length = from->shape[axis];
            stride = from->strides[axis++];
            if (item->kind == LZ_INDEX_INTEGER && item->start >= -length && item->start < length) {
                offset += (item->start < 0 ? item->start + length : item->start) * stride;
                continue;
            }
            if (item->kind != LZ_INDEX_SLICE || item->step == 0)
                return false;
            offset += lz_narrow(&length, &stride, item->start, item->stop, item->step);
        }
        view->shape[rank] = length;
        view->strides[rank++] = stride;
    }
    for (; axis < from->rank; axis++) {
        view->shape[rank] = from->shape[axis];
        view->strides[rank++] = from->strides[axis];
    }
    view->rank = rank;
    view->offset = offset;
    return true;
}

__attribute__((hot)) lz_array *lz_try_plain_index(const lz_array *x, int count,
                                                  const lz_index_item *items, bool *is_element)
{
    /* An item adds at most one axis, so the result has room for them all. */
    if (!x || !x->device || !items || count < 0 || count > LZ_MAX_RANK - x->layout->view.rank)
        return NULL;
    lz_device *device = x->device;
    lz_array *result = NULL;
    lz_device_lock(device);
    lz_layout *layout = lz_layout_begin(&device->graph);
    if (layout && pick(&x->layout->view, count, items, &layout->view)) {
        lz_layout_finish(layout);
        *is_element = layout->view.rank == 0;
        result = lz_handle_new(device, x->cell, layout, x->dtype);
    }
    lz_layout_release(&device->graph, layout);
    lz_device_unlock(device);
    if (result)
        result->read_only = x->read_only;
    return result;
}

static inline bool locate(const lz_array *x, int count, const lz_index_item *items, int64_t *offset)
{
    if (!x || !x->device || !items || count != x->layout->view.rank)
        return false;
    const lz_view *view = &x->layout->view;
    *offset = view->offset;
    for (int axis = 0; axis < count; axis++) {
        if (items[axis].kind != LZ_INDEX_INTEGER)
            return false;
        int64_t index = items[axis].start, length = view->shape[axis];
        if (index < -length || index >= length)
            return false;
        *offset += (index < 0 ? index + length : index) * view->strides[axis];
    }
    return true;
}

lz_array *lz_try_read_element(const lz_array *x, int count, const lz_index_item *items)
{
    int64_t offset;
    if (!locate(x, count, items, &offset))
        return NULL;
    lz_device_lock(x->device);
    const lz_node *node = x->cell->node;
    const char *mirror = node->kind == LZ_NODE_STORED ? node->contents.mirror : NULL;
    lz_array *result = mirror ? lz_known_element(x->device, x->dtype, 0, NULL,
                                                 mirror + (offset * lz_dtypes[x->dtype].size))
                              : NULL;
    lz_device_unlock(x->device);
    return result;
}

bool lz_try_write_element(const lz_array *x, int count, const lz_index_item *items,
                          const lz_array *value)
{
    int64_t offset;
    if (!value || value->device || !locate(x, count, items, &offset) || x->read_only ||
        !lz_scalar_fits(value, x->dtype))
        return false;
    lz_value converted = lz_scalar_value(value, x->dtype);
    lz_device_lock(x->device);
    bool written = lz_mirror_write(x, offset, converted);
    lz_device_unlock(x->device);
    return written;
}
