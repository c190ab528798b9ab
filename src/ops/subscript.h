/* Reading the items of an index: what a view can express, and the arrays that are left over. */
#ifndef LZ_OPS_SUBSCRIPT_H
#define LZ_OPS_SUBSCRIPT_H

#include "ops/compose.h"

/* A mask of rank 0 takes up no axis, so there can be more arrays than axes. */
enum { LZ_MAX_INDEX_ARRAYS = 2 * LZ_MAX_RANK };

typedef struct lz_index_array {
    lz_array *array;     /* integers, or a mask */
    int axis;            /* the first axis that it indexes */
    lz_array *positions; /* a mask's flat ones, if they are known; or NULL */
} lz_index_array;

typedef struct lz_subscript {
    /* What the integers and slices pick, without the axes that arrays index. */
    lz_view rest;

    int array_count;
    lz_index_array arrays[LZ_MAX_INDEX_ARRAYS];
    int position; /* where among the axes of `rest` the result has those of the arrays */
} lz_subscript;

/* Checks all but the arrays' values and the shape that they broadcast to. Makes no handle. */
bool lz_subscript_read(lz_subscript *subscript, const lz_array *x, int count,
                       const lz_index_item *items);

/* `rest`, with the axes of `inserted` at `position`. Their ranks must add up to a valid one. */
lz_view lz_subscript_view(const lz_subscript *subscript, const lz_view *inserted);

/* Narrows an axis as Python's slices do. It fails for a step of 0. */
bool lz_slice_axis(lz_view *view, int axis, int64_t start, int64_t stop, int64_t step);

/* True if the index, which may count from the end, lies within the axis; else it fails. */
bool lz_check_index(int64_t index, int axis, int64_t length);

#endif
