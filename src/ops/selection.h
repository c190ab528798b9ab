/* Elements picked by arrays of positions: reading them (a gather) and writing them (a scatter). */
#ifndef LZ_OPS_SELECTION_H
#define LZ_OPS_SELECTION_H

#include "ops/compose.h"

/* Positions along one axis of the array. Negative ones count from the end. */
typedef struct lz_picker {
    lz_array
        *positions; /* integers, which broadcast to the selection's shape, its last axes aside */
    int64_t length, stride;
    bool is_in_range; /* known on the host, so the device need not check */
} lz_picker;

typedef struct lz_selection {
    lz_array *x;
    /* Of the selection's shape, with stride 0 where only the pickers move through the storage. */
    lz_view view;
    /* Of a subscript: the pickers' axes are one block, between this many others on each side. */
    bool is_block;
    int axes_before, axes_after;
    /* The axes along which the pickers are known to give no element twice. */
    uint32_t distinct_axes;
    int picker_count;
    lz_picker pickers[LZ_MAX_RANK];
} lz_selection;

/* Lets `positions`, which are in range, pick along an axis of `x`. */
void lz_select_trusted(lz_selection *selection, lz_array *positions, int axis);

/* The same for a caller's integers, of any dtype. They are checked now if the host knows them. */
bool lz_select_checked(lz_selection *selection, lz_array *indices, int axis);

/* `x` with `count` more axes of length 1 at the end. */
lz_array *lz_with_trailing_axes(lz_array *x, int count);

lz_array *lz_gather(const lz_selection *selection);

/* Each element of a view of the storage of `x`, displaced there by its int64 offset, unchecked. */
lz_array *lz_gather_offsets(lz_array *x, const lz_view *view, lz_array *offsets);

/* `op` is LZ_OP_COPY, for which the last of repeated positions wins, or one that kernels apply
 * atomically. `value` is a scalar or has the selection's shape. It has the dtype of the array or,
 * unless it is copied, a wider one in which to compute. */
lz_status lz_scatter(const lz_selection *selection, int op, lz_array *value);

#endif
