/* Small pieces shared by the functions that are composed of views and other operations. Those that
 * return an array make temporaries, so they are called inside a frame (lz_call_begin). */
#ifndef LZ_OPS_COMPOSE_H
#define LZ_OPS_COMPOSE_H

#include "array/record.h"

/* Whether a mask of axes has this one. */
static inline bool lz_has_axis(uint32_t mask, int axis)
{
    return ((mask >> axis) & 1U) != 0;
}

static inline void lz_view_append(lz_view *view, int64_t length, int64_t stride)
{
    view->shape[view->rank] = length;
    view->strides[view->rank] = stride;
    view->rank++;
}

/* ---- Checks: each is true, or fails ---- */

bool lz_check_result_rank(int64_t rank);

/* That `x` is a scalar of a kind no higher than `highest`. */
bool lz_check_scalar(const lz_array *x, lz_kind highest, const char *what);

/* ---- Values ---- */

/* What LZ_AUTO means for a sum or a product: bools and integers widen to 64 bits. */
lz_dtype lz_total_dtype(lz_dtype dtype);

/* Integers as int64, where a uint64 that does not fit becomes INT64_MAX. `x` is on a device. */
lz_array *lz_saturated_int64(lz_array *x);

/* The values of an integer array if the host has them, to be freed; else NULL, with no error. A
 * uint64 keeps its bits. */
int64_t *lz_peek_integers(lz_array *x);

/* ---- Shapes and views ---- */

/* Broadcasts `shape` into the running result. False, with no error and no change, if it cannot. */
bool lz_merge_shape(int *result_rank, int64_t *result, int rank, const int64_t *shape);

/* The view of a value in the shape that it is written to. NumPy lets it have more axes, if those
 * have length 1. False, with no error, if it does not fit. */
bool lz_fit_view(const lz_array *value, const lz_view *target, lz_view *fitted);

/* The same as a handle, for a write through an index; a scalar stays as it is. */
lz_array *lz_fit_value(lz_array *value, const lz_view *target);

/* `x` as an array on its own device; a scalar goes to the default one. */
lz_array *lz_as_array(lz_array *x);

/* Each element's int64 position, counted in C order over `axes` alone. */
lz_array *lz_positions_along(lz_device *device, int rank, const int64_t *shape, uint32_t axes);

/* ---- elementwise.c ---- */

/* lz_apply, for the ops of ir/op.h too. */
lz_array *lz_map_op(int op, lz_array *const *args, int count);

/* ---- promotion.c ---- */

/* The dtype that these operands combine in. */
lz_dtype lz_common_dtype(int count, lz_array *const *operands);

/* The op that does to bools what a logical one does; 0 for any other. */
static inline lz_op lz_bitwise_form(lz_op op)
{
    switch (op) {
    case LZ_OP_LOGICAL_AND:
        return LZ_OP_BITWISE_AND;
    case LZ_OP_LOGICAL_OR:
        return LZ_OP_BITWISE_OR;
    case LZ_OP_LOGICAL_XOR:
        return LZ_OP_BITWISE_XOR;
    default:
        return 0;
    }
}

#endif
