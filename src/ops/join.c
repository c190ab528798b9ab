/* Joining arrays: a blank result, and a write into it for each piece. */
#include "ops/compose.h"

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

/* Lays the pieces out along `axis` of a result of this shape. Pieces that lack that axis
 * take up one place on it. */
static lz_array *assemble(int rank, const int64_t *shape, int axis, int count,
                          lz_array *const *arrays)
{
    lz_device *device = lz_common_device(count, arrays);
    if (!device)
        return NULL;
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
