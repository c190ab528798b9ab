/* Indexing, by the rules of NumPy.
 *
 * Indices that the host knows are checked at the call. Those computed on the device are checked
 * there, and one out of range is an error in data; see error.h.
 *
 * A large mask of an array's whole shape is not counted at the call. Elementwise work among the
 * selections by one mask, a write back through it, and a reduction then fuse, and wait for nothing.
 * Any other use counts it, as asking for the size or the shape does. That waits, and if it fails
 * the size is -1. */
#ifndef LAZULITE_INDEXING_H
#define LAZULITE_INDEXING_H

#include "array.h"
#include "elementwise.h"

LZ_BEGIN_DECLS

/* For a slice's start, stop or step: left out, as in Python's `a[:5]`. */
#define LZ_NONE INT64_MIN

typedef enum lz_index_kind {
    LZ_INDEX_INTEGER = 1, /* `start`; removes the axis */
    LZ_INDEX_SLICE = 2,   /* `start`, `stop`, `step` */
    LZ_INDEX_NEW_AXIS = 3,
    LZ_INDEX_ELLIPSIS = 4,
    LZ_INDEX_ARRAY = 5, /* `array`: integers, or a mask of bools */
} lz_index_kind;

/* One of the things between the commas of `x[2, 1:5, None, ..., rows]`. */
typedef struct lz_index_item {
    lz_index_kind kind;
    int64_t start, stop, step;
    lz_array *array;
} lz_index_item;

/* Initialisers. That index is:
 *
 *     (lz_index_item[]){LZ_AT(2), LZ_RANGE(1, 5), LZ_NEW_AXIS, LZ_ELLIPSIS, LZ_BY(rows)} */
/* clang-format off */
#define LZ_AT(index) {LZ_INDEX_INTEGER, (index), 0, 0, NULL}
#define LZ_STEP(start, stop, step) {LZ_INDEX_SLICE, (start), (stop), (step), NULL}
#define LZ_RANGE(start, stop) LZ_STEP(start, stop, 1)
#define LZ_WHOLE LZ_RANGE(LZ_NONE, LZ_NONE)
#define LZ_NEW_AXIS {LZ_INDEX_NEW_AXIS, 0, 0, 0, NULL}
#define LZ_ELLIPSIS {LZ_INDEX_ELLIPSIS, 0, 0, 0, NULL}
#define LZ_BY(array) {LZ_INDEX_ARRAY, 0, 0, 0, (array)}
/* clang-format on */

/* The view x[start:stop:step] along one axis. Bounds past the ends are clamped. */
LZ_API lz_array *lz_slice(lz_array *x, int axis, int64_t start, int64_t stop, int64_t step);

/* x[items]. With no array among the items it is a view, except that one integer for each axis gives
 * a snapshot of that element. With arrays it is a new array. A mask is evaluated at the call, since
 * it decides the shape. */
LZ_API lz_array *lz_index(lz_array *x, int count, const lz_index_item *items);

/* The same, except that an element which the host knows may come back as a strongly typed scalar,
 * made in `room` as by lz_int_in. Release the result either way. `room` may be NULL. An elementwise
 * operation on such an element and other scalars may give a scalar too. */
LZ_API lz_array *lz_index_in(lz_scalar_room *room, lz_array *x, int count,
                             const lz_index_item *items);

/* x[items] = value, as lz_assign. Of repeated indices the last wins. Assigning one value through a
 * mask does not wait for the device. */
LZ_API lz_status lz_index_assign(lz_array *x, int count, const lz_index_item *items,
                                 lz_array *value);

/* x[position] = value, with one index for each of the `rank` axes of `x`. It is lz_index_assign of
 * lz_float or lz_int, with no handle to release. */
LZ_API lz_status lz_write_float(lz_array *x, int rank, const int64_t *position, double value);
LZ_API lz_status lz_write_int(lz_array *x, int rank, const int64_t *position, int64_t value);

/* x[items] = op(x[items], value), once for each repeat of an index, as NumPy's `add.at`. `op` is
 * add, subtract, multiply, maximum, minimum, fmax, fmin, or a bitwise or logical and, or, xor;
 * complex arrays take the first two. Repeats apply in no fixed order, so float sums may differ in
 * their last bits from run to run. With index arrays, 64-bit numbers need 64-bit atomics, which
 * some OpenCL devices lack.
 *
 * A value of a wider dtype is not cut down to that of `x` before use: the repeats of an index are
 * combined in the promoted dtype, and the result is cast. */
LZ_API lz_status lz_index_update(lz_array *x, int count, const lz_index_item *items, lz_op op,
                                 lz_array *value);

/* x[:, ..., indices] along `axis`. */
LZ_API lz_array *lz_take(lz_array *x, lz_array *indices, int axis);

/* Picks along `axis` with indices of the rank of `x`, such as lz_argsort gives. The other axes
 * broadcast. */
LZ_API lz_array *lz_take_along_axis(lz_array *x, lz_array *indices, int axis);
LZ_API lz_status lz_put_along_axis(lz_array *x, lz_array *indices, lz_array *value, int axis);

/* Where the elements that are not zero lie, in C order, as int64: their flat positions, or a row of
 * coordinates for each axis, in shape (rank, count). Both evaluate `x` and wait. */
LZ_API lz_array *lz_flatnonzero(lz_array *x);
LZ_API lz_array *lz_nonzero(lz_array *x);

LZ_END_DECLS

#endif
