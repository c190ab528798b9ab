/* Reading the items of an index. */
#include "ops/subscript.h"

#include <inttypes.h>

/* ---- One axis ---- */

bool lz_check_index(int64_t index, int axis, int64_t length)
{
    if (index >= -length && index < length)
        return true;
    lz_fail(LZ_ERROR_INDEX, "index %" PRId64 " is out of range for axis %d, of length %" PRId64,
            index, axis, length);
    return false;
}

/* A slice's bound as a position; -1 lies before the first element, for steps that go backward. */
static int64_t clamp_bound(int64_t bound, int64_t length, bool is_backward)
{
    int64_t lowest = is_backward ? -1 : 0;
    int64_t highest = lowest + length;
    bound += bound < 0 ? length : 0;
    bound = bound < lowest ? lowest : bound;
    return bound > highest ? highest : bound;
}

bool lz_slice_axis(lz_view *view, int axis, int64_t start, int64_t stop, int64_t step)
{
    if (step == 0) {
        lz_fail(LZ_ERROR_VALUE, "the step of a slice is 0");
        return false;
    }
    int64_t length = view->shape[axis], span;
    step = step == LZ_NONE ? 1 : step;
    /* LZ_NONE as it stands is before everything: where a forward slice starts, and a backward one
     * stops. */
    if (step > 0) {
        start = clamp_bound(start, length, false);
        span = (stop == LZ_NONE ? length : clamp_bound(stop, length, false)) - start;
    } else {
        start = start == LZ_NONE ? length - 1 : clamp_bound(start, length, true);
        span = start - clamp_bound(stop, length, true);
    }
    view->shape[axis] = span > 0 ? ((span - 1) / (step < 0 ? -step : step)) + 1 : 0;
    if (span > 0)
        view->offset += start * view->strides[axis];
    /* A step that is never taken may be large enough to overflow the stride. */
    if (view->shape[axis] > 1)
        view->strides[axis] *= step;
    return true;
}

/* ---- The first pass: counting ---- */

typedef struct census {
    int64_t indexed; /* axes that the items take up, the ellipsis aside */
    int64_t added;   /* axes that slices and new axes put in the result */
    int ellipses, arrays;
} census;

static int axes_of_array(const lz_array *array)
{
    return lz_dtype_of(array) == LZ_BOOL ? lz_ndim(array) : 1;
}

static bool count_array(census *counts, const lz_array *array)
{
    if (!lz_check_array(array))
        return false;
    if (lz_is_inexact(lz_dtype_of(array))) {
        lz_fail(LZ_ERROR_INDEX, "an index array must hold integers or bools, not %s",
                lz_dtype_name(lz_dtype_of(array)));
        return false;
    }
    counts->indexed += axes_of_array(array);
    counts->arrays++;
    return true;
}

static bool count_item(census *counts, const lz_index_item *item)
{
    switch (item->kind) {
    case LZ_INDEX_INTEGER:
        counts->indexed++;
        return true;
    case LZ_INDEX_SLICE:
        counts->indexed++;
        counts->added++;
        return true;
    case LZ_INDEX_NEW_AXIS:
        counts->added++;
        return true;
    case LZ_INDEX_ELLIPSIS:
        counts->ellipses++;
        return true;
    case LZ_INDEX_ARRAY:
        return count_array(counts, item->array);
    }
    lz_fail(LZ_ERROR_INDEX, "%d is no kind of index", (int)item->kind);
    return false;
}

static bool check_census(const census *counts, const lz_view *view)
{
    if (counts->ellipses > 1) {
        lz_fail(LZ_ERROR_INDEX, "an index can have only one ellipsis");
        return false;
    }
    if (counts->indexed > view->rank) {
        lz_fail(LZ_ERROR_INDEX, "too many indices: %" PRId64 " for the shape %s", counts->indexed,
                lz_shape_text(view->rank, view->shape).text);
        return false;
    }
    if (counts->arrays > LZ_MAX_INDEX_ARRAYS) {
        lz_fail(LZ_ERROR_INDEX, "an index can have at most %d arrays", LZ_MAX_INDEX_ARRAYS);
        return false;
    }
    return lz_check_result_rank(view->rank - counts->indexed + counts->added);
}

/* ---- The second pass: applying ---- */

typedef struct cursor {
    lz_subscript *subscript;
    const lz_view *view;
    int axis; /* the next axis of `view` */
} cursor;

static void pass_axes(cursor *at, int count)
{
    for (; count > 0; count--, at->axis++)
        lz_view_append(&at->subscript->rest, at->view->shape[at->axis],
                       at->view->strides[at->axis]);
}

static bool apply_integer(cursor *at, int64_t index)
{
    int axis = at->axis++;
    int64_t length = at->view->shape[axis];
    if (!lz_check_index(index, axis, length))
        return false;
    at->subscript->rest.offset += (index < 0 ? index + length : index) * at->view->strides[axis];
    return true;
}

/* The array API standard lets a mask have length 0 along any axis. */
static bool check_mask(const cursor *at, const lz_view *mask)
{
    for (int axis = 0; axis < mask->rank; axis++) {
        if (mask->shape[axis] != 0 && mask->shape[axis] != at->view->shape[at->axis + axis]) {
            lz_fail(LZ_ERROR_INDEX, "a mask of shape %s does not match the shape %s from axis %d",
                    lz_shape_text(mask->rank, mask->shape).text,
                    lz_shape_text(at->view->rank, at->view->shape).text, at->axis);
            return false;
        }
    }
    return true;
}

static bool apply_array(cursor *at, lz_array *array)
{
    if (lz_dtype_of(array) == LZ_BOOL && !check_mask(at, lz_view_of(array)))
        return false;
    at->subscript->arrays[at->subscript->array_count++] = (lz_index_array){array, at->axis, NULL};
    at->axis += axes_of_array(array);
    return true;
}

static bool apply_item(cursor *at, const lz_index_item *item, int ellipsis_axes)
{
    lz_view *rest = &at->subscript->rest;
    switch (item->kind) {
    case LZ_INDEX_INTEGER:
        return apply_integer(at, item->start);
    case LZ_INDEX_SLICE:
        pass_axes(at, 1);
        return lz_slice_axis(rest, rest->rank - 1, item->start, item->stop, item->step);
    case LZ_INDEX_NEW_AXIS:
        lz_view_append(rest, 1, 0);
        return true;
    case LZ_INDEX_ELLIPSIS:
        pass_axes(at, ellipsis_axes);
        return true;
    default:
        return apply_array(at, item->array);
    }
}

bool lz_subscript_read(lz_subscript *subscript, const lz_array *x, int count,
                       const lz_index_item *items)
{
    if (!lz_check_array(x) || !lz_check_list(count, items, "indices"))
        return false;
    const lz_view *view = lz_view_of(x);
    census counts = {0};
    for (int i = 0; i < count; i++)
        if (!count_item(&counts, &items[i]))
            return false;
    if (!check_census(&counts, view))
        return false;

    subscript->rest.rank = 0;
    subscript->rest.offset = view->offset;
    subscript->array_count = 0;
    subscript->position = 0;
    cursor at = {subscript, view, 0};
    int last_advanced = -1;
    for (int i = 0; i < count; i++) {
        /* The arrays' axes stay where the arrays stand if those, and the integers among them, are
         * all neighbours. Otherwise they go first. */
        if (items[i].kind == LZ_INDEX_ARRAY || items[i].kind == LZ_INDEX_INTEGER) {
            if (last_advanced < 0)
                subscript->position = subscript->rest.rank;
            else if (last_advanced != i - 1)
                subscript->position = 0;
            last_advanced = i;
        }
        if (!apply_item(&at, &items[i], view->rank - (int)counts.indexed))
            return false;
    }
    pass_axes(&at, view->rank - at.axis);
    return true;
}

lz_view lz_subscript_view(const lz_subscript *subscript, const lz_view *inserted)
{
    lz_view view = subscript->rest;
    view.rank = subscript->position;
    for (int axis = 0; axis < inserted->rank; axis++)
        lz_view_append(&view, inserted->shape[axis], inserted->strides[axis]);
    for (int axis = subscript->position; axis < subscript->rest.rank; axis++)
        lz_view_append(&view, subscript->rest.shape[axis], subscript->rest.strides[axis]);
    return view;
}
