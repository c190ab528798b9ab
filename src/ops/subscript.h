/* Reading the items of an index: what a view can express, and the arrays that are left over. */
#ifndef LZ_OPS_SUBSCRIPT_H
#define LZ_OPS_SUBSCRIPT_H

#include "ops/compose.h"

/* A mask of rank 0 takes up no axis, so there can be more arrays than axes. */
enum { LZ_MAX_INDEX_ARRAYS = 2 * LZ_MAX_RANK };

typedef struct lz_index_array {
    lz_array *array; /* integers, or a mask */
    int axis;        /* the first axis that it indexes */
} lz_index_array;

typedef struct lz_subscript {
    /* What the integers and slices pick, without the axes that arrays index. */
    lz_view rest;
    bool is_element; /* there is an integer for each axis, and nothing else */

    int array_count;
    lz_index_array arrays[LZ_MAX_INDEX_ARRAYS];
    int position; /* where among the axes of `rest` the result has those of the arrays */
} lz_subscript;

/* Checks all but the arrays' values and the shape that they broadcast to. Makes no handle. */
bool lz_subscript_read(lz_subscript *subscript, const lz_array *x, int count,
                       const lz_index_item *items);

/* `rest`, with the axes of `inserted` at `position`. Their ranks must add up to a valid one. */
lz_view lz_subscript_view(const lz_subscript *subscript, const lz_view *inserted);

/* A slice's bound as a position; -1 lies before the first element, for steps that go backward. */
static inline int64_t lz_clamp_bound(int64_t bound, int64_t length, bool is_backward)
{
    int64_t lowest = is_backward ? -1 : 0;
    int64_t highest = lowest + length;
    bound += bound < 0 ? length : 0;
    bound = bound < lowest ? lowest : bound;
    return bound > highest ? highest : bound;
}

/* Narrows an axis as Python's slices do, and gives how far the view's offset moves. The step is
 * not 0. */
static inline int64_t lz_narrow(int64_t *length, int64_t *stride, int64_t start, int64_t stop,
                                int64_t step)
{
    int64_t count;
    /* LZ_NONE as it stands is before everything: where a forward slice starts, and a backward one
     * stops. */
    if (!LZ_RARELY(step != LZ_NONE && step < 0)) {
        start = lz_clamp_bound(start, *length, false);
        count = (stop == LZ_NONE ? *length : lz_clamp_bound(stop, *length, false)) - start;
    } else {
        start = start == LZ_NONE ? *length - 1 : lz_clamp_bound(start, *length, true);
        count = start - lz_clamp_bound(stop, *length, true);
    }
    if (LZ_RARELY(count <= 0)) {
        *length = 0;
        return 0;
    }
    int64_t moved = start * *stride;
    if (LZ_RARELY(step != LZ_NONE && step != 1)) {
        count = ((count - 1) / (step < 0 ? -step : step)) + 1;
        /* A step that is never taken may be large enough to overflow the stride. */
        if (count > 1)
            *stride *= step;
    }
    *length = count;
    return moved;
}

/* The same for one axis of a view. It fails for a step of 0. */
bool lz_slice_axis(lz_view *view, int axis, int64_t start, int64_t stop, int64_t step);

/* True if the index, which may count from the end, lies within the axis; else it fails. */
bool lz_check_index(int64_t index, int axis, int64_t length);

#endif
