/* Views: affine maps from an index space to positions in a flat run of elements. */
#ifndef LZ_IR_VIEW_H
#define LZ_IR_VIEW_H

#include "base/hints.h"
#include "lazulite/base.h"

/* Only the first `rank` entries of the arrays mean anything. */
typedef struct lz_view {
    int rank;
    int64_t offset;
    int64_t shape[LZ_MAX_RANK];
    int64_t strides[LZ_MAX_RANK];
} lz_view;

/* The most elements in an array: their bytes, and sums of a few positions, still fit in int64. */
#define LZ_MAX_SIZE ((int64_t)1 << 56)

/* The product of the lengths, or -1 if one is negative or those that are not 0 pass LZ_MAX_SIZE. */
int64_t lz_shape_size(int rank, const int64_t *shape);

/* Makes `view` the C-ordered one of this shape, at offset 0, and gives its size. */
int64_t lz_view_init(lz_view *view, int rank, const int64_t *shape);

int64_t lz_view_size(const lz_view *view);
bool lz_view_same_shape(const lz_view *a, const lz_view *b);

/* The same shape, and the same element at every index. */
bool lz_view_equal(const lz_view *a, const lz_view *b);

/* C order with no gaps, at any offset. */
bool lz_view_is_contiguous(const lz_view *view);

/* The lowest and highest positions of a view that is not empty. */
void lz_view_span(const lz_view *view, int64_t *lowest, int64_t *highest);

/* These two err on the side of overlap: true is proof, false is not. */
bool lz_view_is_injective(const lz_view *view);
bool lz_views_disjoint(const lz_view *a, const lz_view *b);

/* Each returns false where no view can do it. `result` must not be `view`. */
bool lz_view_broadcast(const lz_view *view, int rank, const int64_t *shape, lz_view *result);
bool lz_view_reshape(const lz_view *view, int rank, const int64_t *shape, lz_view *result);

/* `outer` picks positions from the elements of `inner`, counted in C order. Gives the one view that
 * picks the same elements from what lies under `inner`. */
bool lz_view_compose(const lz_view *outer, const lz_view *inner, lz_view *result);

/* Cuts the axes that are broadcast to length 1. */
void lz_view_unbroadcast(lz_view *view);

/* Drops the axes of length 1. */
void lz_view_squeeze(lz_view *view);

/* Squeezes, and merges neighbouring axes that one stride covers. The order of elements is kept. */
void lz_view_collapse(lz_view *view);

/* Copies the view's elements of `base` to `dense`, in C order. */
void lz_view_gather(const lz_view *view, size_t element_size, const void *base, void *dense);

/* The reverse. */
void lz_view_scatter(const lz_view *view, size_t element_size, const void *dense, void *base);

/* A shape as text, for messages: lz_shape_text(rank, shape).text is "(3, 4)". */
typedef struct lz_shape_string {
    char text[(LZ_MAX_RANK * 22) + 4];
} lz_shape_string;

LZ_COLD lz_shape_string lz_shape_text(int rank, const int64_t *shape);

#endif
