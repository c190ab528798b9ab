/* Joining arrays: a blank result and a write into it for each piece, or else one gather. */
#include "ops/selection.h"

#include <stdlib.h>

static bool check_pieces(int count, lz_array *const *arrays)
{
    if (!lz_check_list(count, arrays, "arrays"))
        return false;
    if (count == 0) {
        lz_fail(LZ_ERROR_VALUE, "there are no arrays to join");
        return false;
    }
    for (int i = 0; i < count; i++)
        if (!lz_check_array(arrays[i]))
            return false;
    return true;
}

/* That each piece has the shape of the first, but for `free_axis`, which may be -1. */
static bool check_shapes_agree(int count, lz_array *const *arrays, int free_axis)
{
    const lz_view *first = lz_view_of(arrays[0]);
    for (int i = 1; i < count; i++) {
        const lz_view *view = lz_view_of(arrays[i]);
        bool agrees = view->rank == first->rank;
        for (int axis = 0; agrees && axis < first->rank; axis++)
            agrees = axis == free_axis || view->shape[axis] == first->shape[axis];
        if (!agrees) {
            lz_fail(LZ_ERROR_SHAPE, "array %d, of shape %s, does not fit array 0, of shape %s", i,
                    lz_shape_text(view->rank, view->shape).text,
                    lz_shape_text(first->rank, first->shape).text);
            return false;
        }
    }
    return true;
}

/* Whether they are many views of one storage on the device that differ only in where they start, as
 * the rows of a batch do. Writes of those would make another plan for each choice of rows. */
static bool are_picks(int count, lz_array *const *arrays)
{
    /* Fewer are more often the fixed shifts of a stencil, which need no table of offsets. */
    enum { LEAST_PICKS = 8 };
    if (count < LEAST_PICKS || lz_ndim(arrays[0]) == LZ_MAX_RANK || lz_size(arrays[0]) == 0)
        return false;
    lz_view first = *lz_view_of(arrays[0]);
    for (int i = 0; i < count; i++) {
        first.offset = lz_offset(arrays[i]);
        if (!lz_is_plain_view(arrays[i], arrays[0]) ||
            !lz_view_equal(&first, lz_view_of(arrays[i])))
            return false;
    }
    return !lz_is_on_host(arrays[0]);
}

/* The picks, stacked along a new axis. */
static lz_array *gather_picks(int axis, int count, lz_array *const *arrays)
{
    int64_t *offsets = malloc((size_t)count * sizeof *offsets);
    if (!offsets) {
        lz_fail_host_memory();
        return NULL;
    }
    const lz_view *first = lz_view_of(arrays[0]);
    for (int i = 0; i < count; i++)
        offsets[i] = lz_offset(arrays[i]) - first->offset;
    lz_array *table =
        lz_from_host(lz_device_of(arrays[0]), LZ_INT64, 1, (int64_t[]){count}, offsets);
    free(offsets);
    lz_view view = {.offset = first->offset};
    for (int d = 0; d <= first->rank; d++) {
        if (d == axis)
            lz_view_append(&view, count, 0);
        if (d < first->rank)
            lz_view_append(&view, first->shape[d], first->strides[d]);
    }
    return lz_gather_offsets(arrays[0], &view, lz_with_trailing_axes(table, first->rank - axis));
}

/* Lays the pieces out along `axis` of a result of this shape. Pieces that lack that axis
 * take up one place on it. */
static lz_array *assemble(int rank, const int64_t *shape, int axis, int count,
                          lz_array *const *arrays)
{
    lz_device *device = lz_common_device(count, arrays);
    if (!device)
        return NULL;
    if (are_picks(count, arrays))
        return lz_check_shape(rank, shape)
                   ? lz_reshape(gather_picks(axis, count, arrays), rank, shape)
                   : NULL;
    lz_array *result =
        lz_record_blank(device, lz_result_type(count, arrays), rank, shape, count, arrays);
    if (!result)
        return NULL;
    const int64_t *strides = lz_strides(result);
    int64_t offset = lz_offset(result);
    for (int i = 0; i < count; i++) {
        const lz_view *piece = lz_view_of(arrays[i]);
        bool has_axis = piece->rank == rank;
        lz_view place;
        place.rank = piece->rank;
        place.offset = offset;
        for (int own = 0; own < place.rank; own++) {
            place.shape[own] = piece->shape[own];
            place.strides[own] = strides[has_axis || own < axis ? own : own + 1];
        }
        offset += (has_axis ? piece->shape[axis] : 1) * strides[axis];
        if (lz_assign(lz_with_view(result, &place, false), arrays[i]) != LZ_OK)
            return NULL;
    }
    return result;
}

static lz_array *concat(int count, lz_array *const *arrays, int axis)
{
    if (!check_pieces(count, arrays) || !lz_check_axis(&axis, lz_ndim(arrays[0])) ||
        !check_shapes_agree(count, arrays, axis))
        return NULL;
    const lz_view *first = lz_view_of(arrays[0]);
    int64_t shape[LZ_MAX_RANK];
    for (int d = 0; d < first->rank; d++)
        shape[d] = first->shape[d];
    /* Stopping past the limit keeps the sum from overflowing; the shape is then refused. */
    for (int i = 1; i < count && shape[axis] <= LZ_MAX_SIZE; i++)
        shape[axis] += lz_shape(arrays[i])[axis];
    return assemble(first->rank, shape, axis, count, arrays);
}

lz_array *lz_concat(int count, lz_array *const *arrays, int axis)
{
    lz_call_begin(__func__);
    return lz_call_result(concat(count, arrays, axis));
}

static lz_array *stack(int count, lz_array *const *arrays, int axis)
{
    if (!check_pieces(count, arrays))
        return NULL;
    const lz_view *piece = lz_view_of(arrays[0]);
    int rank = piece->rank + 1;
    if (!lz_check_result_rank(rank) || !lz_check_axis(&axis, rank) ||
        !check_shapes_agree(count, arrays, -1))
        return NULL;
    int64_t shape[LZ_MAX_RANK];
    for (int d = 0; d < rank; d++)
        shape[d] = d == axis ? count : piece->shape[d < axis ? d : d - 1];
    return assemble(rank, shape, axis, count, arrays);
}

lz_array *lz_stack(int count, lz_array *const *arrays, int axis)
{
    lz_call_begin(__func__);
    return lz_call_result(stack(count, arrays, axis));
}
