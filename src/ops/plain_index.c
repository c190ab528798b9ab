/* The short paths of indexing, which write a view straight into a new layout; indexing.c has the
 * general ones. */
#include "ops/plain.h"
#include "ops/subscript.h"

/* ---- Reading the items ---- */

/* Moves `offset` to an index along an axis, if it lies within that. */
static inline bool step_to(const lz_view *view, int axis, int64_t index, int64_t *offset)
{
    int64_t position = index < 0 ? index + view->shape[axis] : index;
    if ((uint64_t)position >= (uint64_t)view->shape[axis])
        return false;
    *offset += position * view->strides[axis];
    return true;
}

static inline bool are_all(lz_index_kind kind, int count, const lz_index_item *items)
{
    for (int i = 0; i < count; i++)
        if (items[i].kind != kind)
            return false;
    return true;
}

static inline bool is_element(const lz_view *view, int count, const lz_index_item *items)
{
    return count == view->rank && are_all(LZ_INDEX_INTEGER, count, items);
}

static inline bool locate(const lz_view *view, int count, const lz_index_item *items,
                          int64_t *offset)
{
    *offset = view->offset;
    for (int axis = 0; axis < count; axis++)
        if (!step_to(view, axis, items[axis].start, offset))
            return false;
    return true;
}

/* The axes that the items after an ellipsis take up; more than any array has if one is another. */
static inline int axes_taken(int count, const lz_index_item *items)
{
    int taken = 0;
    for (int i = 0; i < count; i++)
        taken += items[i].kind == LZ_INDEX_ELLIPSIS ? LZ_MAX_RANK + 1
                                                    : items[i].kind != LZ_INDEX_NEW_AXIS;
    return taken;
}

/* Neighbouring items that are arrays, and the first axis of the picked view that they index. */
typedef struct taking {
    const lz_index_item *items;
    int count, axis;
} taking;

/* It takes one array, unless `take` is NULL. */
static inline bool pick(const lz_view *from, int count, const lz_index_item *items, lz_view *view,
                        taking *take)
{
    int axis = 0, rank = 0;
    bool has_integer = false;
    int64_t offset = from->offset;
    for (int i = 0; i < count; i++) {
        const lz_index_item *item = &items[i];
        int64_t length = 1, stride = 0;
        if (item->kind == LZ_INDEX_ELLIPSIS) {
            int end = from->rank - axes_taken(count - i - 1, item + 1);
            if (end < axis)
                return false;
            for (; axis < end; axis++) {
                view->shape[rank] = from->shape[axis];
                view->strides[rank++] = from->strides[axis];
            }
            continue;
        }
        if (item->kind != LZ_INDEX_NEW_AXIS) {
            if (axis == from->rank)
                return false;
            if (item->kind == LZ_INDEX_INTEGER && step_to(from, axis, item->start, &offset)) {
                has_integer = true;
                axis++;
                continue;
            }
            length = from->shape[axis];
            stride = from->strides[axis++];
            if (item->kind == LZ_INDEX_SLICE && item->step != 0)
                offset += lz_narrow(&length, &stride, item->start, item->stop, item->step);
            else if (item->kind == LZ_INDEX_ARRAY && take && take->count == 0)
                *take = (taking){item, 1, rank};
            else
                return false;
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
    /* An integer that stands apart from the array would move the array's axes to the front. */
    return !(take && take->count > 0 && has_integer && count > 2);
}

/* Under the lock: a new layout, or NULL. */
static inline lz_layout *picked_layout(const lz_array *x, int count, const lz_index_item *items,
                                       taking *take)
{
    lz_layout *layout = lz_layout_begin(&x->device->graph);
    if (layout && pick(&x->layout->view, count, items, &layout->view, take)) {
        lz_layout_finish(layout);
        return layout;
    }
    lz_layout_release(&x->device->graph, layout);
    return NULL;
}

/* An item adds at most one axis, so the result has room for them all. */
static inline bool is_plain(const lz_array *x, int count, const lz_index_item *items)
{
    return x && x->device && items && count >= 0 && count <= LZ_MAX_RANK - x->layout->view.rank;
}

/* ---- Taking, under the lock ---- */

/* Whether indices that the host knows are in range. It looks only at rows of the usual dtypes. */
static inline bool are_in_range(const lz_array *indices, int64_t length)
{
    const lz_node *node = indices->cell->node;
    const lz_layout *layout = indices->layout;
    if (node->kind != LZ_NODE_STORED ||
        (indices->dtype != LZ_INT64 && indices->dtype != LZ_INT32) ||
        !(layout->dense || lz_view_is_contiguous(&layout->view)))
        return false;
    const int64_t *wide = node->contents.mirror;
    const int32_t *narrow = node->contents.mirror;
    for (int64_t i = layout->view.offset, end = i + layout->size; i < end; i++) {
        int64_t index = indices->dtype == LZ_INT64 ? wide[i] : narrow[i];
        if (index < -length || index >= length)
            return false;
    }
    return true;
}

static inline lz_layout *taken_layout(lz_graph *graph, const lz_view *from, taking take)
{
    lz_layout *indexed = take.items->array->layout;
    const lz_view *own = &indexed->view;
    if (from->rank == take.count)
        return lz_layout_packed(graph, indexed);
    int64_t shape[LZ_MAX_RANK];
    int added = own->rank - take.count, rank = from->rank + added;
    if (rank > LZ_MAX_RANK)
        return NULL;
    for (int d = 0; d < rank; d++) {
        bool is_indexed = d >= take.axis && d < take.axis + own->rank;
        shape[d] =
            is_indexed ? own->shape[d - take.axis] : from->shape[d < take.axis ? d : d - added];
    }
    return lz_shape_size(rank, shape) > 0 ? lz_layout_dense(graph, rank, shape) : NULL;
}

/* Whether the arrays are integers of one shape, with none known to be out of range. */
static inline bool can_take(const lz_array *x, const lz_view *from, taking take, lz_status *fault)
{
    *fault = LZ_OK;
    for (int i = 0; i < take.count; i++) {
        const lz_array *indices = take.items[i].array;
        if (!indices || indices->device != x->device || !lz_is_integer(indices->dtype) ||
            indices->layout->size == 0 || !lz_is_ordinary(indices) ||
            !lz_layouts_agree(indices->layout, take.items->array->layout))
            return false;
        if (!lz_mirror_read(indices, NULL))
            *fault = LZ_ERROR_INDEX;
        else if (!are_in_range(indices, from->shape[take.axis + i]))
            return false;
    }
    return true;
}

static inline lz_array *record_take(const lz_array *x, lz_layout *from, taking take)
{
    lz_device *device = x->device;
    lz_status fault;
    if (from->size == 0 || !lz_is_ordinary(x) || !lz_may_record_plainly(device) ||
        !can_take(x, &from->view, take, &fault))
        return NULL;
    lz_layout *layout = taken_layout(&device->graph, &from->view, take);
    lz_node *node = layout ? lz_plain_node(device, LZ_NODE_TAKE, fault, x->dtype, layout) : NULL;
    lz_layout_release(&device->graph, layout);
    if (!node)
        return NULL;
    node->axes = (uint16_t)(((1U << take.count) - 1) << take.axis);
    lz_node_add_operand(node, x->cell->node, from);
    for (int i = 0; i < take.count; i++)
        lz_node_add_operand(node, take.items[i].array->cell->node, take.items[i].array->layout);
    return lz_handle_taking(device, node);
}

LZ_FLAT LZ_APART static lz_array *take_by_one(const lz_array *x, lz_layout *from,
                                              const lz_index_item *item, int axis)
{
    return record_take(x, from, (taking){item, 1, axis});
}

LZ_APART static lz_array *take_by_several(const lz_array *x, int count, const lz_index_item *items)
{
    return count < LZ_MAX_OPERANDS ? record_take(x, x->layout, (taking){items, count, 0}) : NULL;
}

/* ---- Elements, under the lock ---- */

/* Of an array whose values the host does not have. */
LZ_FLAT LZ_APART static lz_array *record_snapshot(const lz_array *x, int64_t offset)
{
    lz_device *device = x->device;
    lz_graph *graph = &device->graph;
    if (x->cell->size == 1 || !lz_may_record_plainly(device))
        return NULL;
    lz_layout *place = lz_layout_dense(graph, 0, NULL);
    if (!place)
        return NULL;
    place->view.offset = offset;
    lz_layout_finish(place);
    lz_layout *point = lz_layout_packed(graph, place);
    lz_node *node = point ? lz_plain_node(device, LZ_NODE_MAP, LZ_OP_COPY, x->dtype, point) : NULL;
    if (node)
        lz_node_add_operand(node, x->cell->node, place);
    lz_layout_release(graph, point);
    lz_layout_release(graph, place);
    return node ? lz_handle_taking(device, node) : NULL;
}

static inline lz_array *read_element(lz_scalar_room *room, const lz_array *x, int64_t offset)
{
    if (!lz_is_ordinary(x))
        return NULL;
    const char *mirror = lz_node_mirror(x->cell->node);
    if (!mirror)
        return record_snapshot(x, offset);
    lz_value value = lz_value_load(mirror + (offset * lz_dtypes[x->dtype].size), x->dtype);
    return room ? lz_room_scalar(room, x->dtype, value, false)
                : lz_known_element(x->device, x->dtype, 0, NULL, value);
}

/* ---- Reading and writing ---- */

static inline lz_array *read_view(const lz_array *x, int count, const lz_index_item *items)
{
    taking take = {0};
    lz_layout *layout = picked_layout(x, count, items, &take);
    if (take.count == 0)
        return lz_handle_viewing(x, layout);
    lz_array *result = layout ? take_by_one(x, layout, take.items, take.axis) : NULL;
    lz_layout_release(&x->device->graph, layout);
    return result;
}

/* Here and below the arguments are read before the lock is taken, since the compiler forgets there
 * what it knew of them. */
LZ_FLAT lz_array *lz_try_plain_index(lz_scalar_room *room, const lz_array *x, int count,
                                     const lz_index_item *items)
{
    if (!is_plain(x, count, items))
        return NULL;
    int64_t offset;
    bool is_one = is_element(&x->layout->view, count, items);
    if (is_one && !locate(&x->layout->view, count, items, &offset))
        return NULL;
    bool takes_rows =
        count > 0 && count <= x->layout->view.rank && are_all(LZ_INDEX_ARRAY, count, items);

    lz_device *device = x->device;
    lz_device_lock(device);
    lz_array *result;
    if (is_one)
        result = read_element(room, x, offset);
    else if (takes_rows)
        result =
            count == 1 ? take_by_one(x, x->layout, items, 0) : take_by_several(x, count, items);
    else
        result = read_view(x, count, items);
    lz_device_unlock(device);
    return result;
}

static inline bool write_element(const lz_array *x, int64_t offset, const lz_array *scalar)
{
    if (!lz_scalar_fits(scalar, x->dtype))
        return false;
    lz_device *device = x->device;
    lz_device_lock(device);
    bool written = lz_mirror_write(x, offset, scalar);
    lz_device_unlock(device);
    return written;
}

LZ_FLAT bool lz_try_plain_write_at(const lz_array *x, int rank, const int64_t *position,
                                   const lz_array *scalar)
{
    if (!x || x->read_only || rank != x->layout->view.rank || !position)
        return false;
    int64_t offset = x->layout->view.offset;
    for (int axis = 0; axis < rank; axis++)
        if (!step_to(&x->layout->view, axis, position[axis], &offset))
            return false;
    return write_element(x, offset, scalar);
}

static inline bool write_view(const lz_array *x, int count, const lz_index_item *items,
                              const lz_array *value)
{
    lz_device *device = x->device;
    lz_device_lock(device);
    lz_layout *layout = picked_layout(x, count, items, NULL);
    bool written = layout && lz_try_plain_write(x, layout, value);
    lz_layout_release(&device->graph, layout);
    lz_device_unlock(device);
    return written;
}

LZ_FLAT LZ_APART static bool write_any_view(const lz_array *x, int count,
                                            const lz_index_item *items, const lz_array *value)
{
    return write_view(x, count, items, value);
}

LZ_FLAT bool lz_try_plain_index_assign(const lz_array *x, int count, const lz_index_item *items,
                                       const lz_array *value)
{
    if (!is_plain(x, count, items) || x->read_only || !value)
        return false;
    int64_t offset;
    if (!value->device && is_element(&x->layout->view, count, items) &&
        locate(&x->layout->view, count, items, &offset) && write_element(x, offset, value))
        return true;
    if (count != 1 || items->kind != LZ_INDEX_SLICE)
        return write_any_view(x, count, items, value);
    const lz_index_item slice = LZ_STEP(items->start, items->stop, items->step);
    return write_view(x, 1, &slice, value);
}
