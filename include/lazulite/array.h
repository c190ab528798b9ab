/* Handles: their lifetime, their properties, scalars, and moving values in and out.
 *
 * A handle is a view (offset, shape, strides) of some storage, and never changes. The values in the
 * storage change by writes, which every view of it sees. */
#ifndef LAZULITE_ARRAY_H
#define LAZULITE_ARRAY_H

#include "dtype.h"
#include "error.h"

LZ_BEGIN_DECLS

/* ---- Lifetime ---- */

/* Handles made on this thread between these two calls are released by the second. Scopes nest. */
LZ_API void lz_scope_begin(void);
LZ_API void lz_scope_end(void);

/* Moves a handle of the innermost scope to the enclosing one, or to the caller if there is none.
 * Returns `x`. */
LZ_API lz_array *lz_keep(lz_array *x);

/* Adds a reference, which the caller owns whatever the scopes do. Returns `x`. */
LZ_API lz_array *lz_retain(lz_array *x);

/* Drops a reference. NULL is ignored. A handle that belongs to a scope of this thread may be
 * released early. Pending work keeps what it needs. References from lz_retain go first, so a handle
 * with one cannot leave its scope early. */
LZ_API void lz_release(lz_array *x);

/* Retains `value`, releases what `*variable` held, and stores `value` there. This carries a loop's
 * state past the scope of each step. Start the variable as NULL, and release it after the loop. */
LZ_API void lz_replace(lz_array **variable, lz_array *value);

/* ---- Properties ----
 *
 * None runs any work. Given NULL they fail, with NULL, -1, LZ_AUTO or false; a shape and strides
 * are then zeros, so they can be indexed before the error is checked. */

LZ_API lz_dtype lz_dtype_of(const lz_array *x);
LZ_API int lz_ndim(const lz_array *x);
LZ_API int64_t lz_size(const lz_array *x);

/* The length of one axis, which may count from the end. One out of range is LZ_ERROR_AXIS. */
LZ_API int64_t lz_dim(const lz_array *x, int axis);

/* lz_ndim(x) values each, valid as long as the handle. */
LZ_API const int64_t *lz_shape(const lz_array *x);
LZ_API const int64_t *lz_strides(const lz_array *x);

/* Where the first element lies in the storage. */
LZ_API int64_t lz_offset(const lz_array *x);

/* A scalar has no device: asking for it is an error. */
LZ_API lz_device *lz_device_of(const lz_array *x);

LZ_API bool lz_is_scalar(const lz_array *x);
LZ_API bool lz_is_contiguous(const lz_array *x); /* in C order, with no gaps */
LZ_API bool lz_is_writable(const lz_array *x);
LZ_API bool lz_same_storage(const lz_array *a, const lz_array *b);

/* ---- Scalars ----
 *
 * A scalar is a read-only handle of rank 0 with no device. It reaches a kernel as an argument, so a
 * new value compiles nothing. Where a function has no other operand to take a device from, a scalar
 * acts as an array on the default device. */

/* Weakly typed, like Python's numbers: float32 times lz_float(0.5) is float32. Alone they count as
 * bool, int64, uint64, float64 and complex128. An integer that does not fit the other operand's
 * integer dtype is an error, except in a comparison. */
LZ_API lz_array *lz_bool(bool value);
LZ_API lz_array *lz_int(int64_t value);
LZ_API lz_array *lz_uint(uint64_t value);
LZ_API lz_array *lz_float(double value);
LZ_API lz_array *lz_complex(double real, double imag);

/* Strongly typed, like NumPy's scalars: it promotes as an array of `dtype` does. */
LZ_API lz_array *lz_scalar(lz_dtype dtype, const void *value);

/* Memory of the caller's for one scalar, which spares a loop or a binding an allocation. */
typedef struct lz_scalar_room {
    uint64_t opaque[8];
} lz_scalar_room;

/* lz_int and lz_float, made in `room`. The handle lasts until that is reused or goes away, whatever
 * scopes and references do, and need not be released. No operation keeps it. */
LZ_API lz_array *lz_int_in(lz_scalar_room *room, int64_t value);
LZ_API lz_array *lz_float_in(lz_scalar_room *room, double value);

/* ---- In and out ---- */

/* A new array with the values at `data`, in C order. The data is copied before the call returns,
 * and the call does not wait for the device. `data` may be NULL if the array is empty. */
LZ_API lz_array *lz_from_host(lz_device *device, lz_dtype dtype, int rank, const int64_t *shape,
                              const void *data);

/* Runs what `x` needs, waits, and stores its values in C order. `capacity` is the room at `host`
 * in bytes; too little is an error, and nothing is stored. A bool is a byte of 0 or 1. */
LZ_API lz_status lz_read(lz_array *x, void *host, size_t capacity);

/* Reads an array of one element, cast to the C type. */
LZ_API lz_status lz_read_float(lz_array *x, double *value);
LZ_API lz_status lz_read_int(lz_array *x, int64_t *value);

/* lz_read_float, for use in an expression. A failure gives NaN, so a loop that goes on while
 * `lz_to_double(error) > tolerance` ends. */
LZ_API double lz_to_double(lz_array *x);

/* A new C-ordered array with the values of `x`. No bytes move until one of the two is written. */
LZ_API lz_array *lz_copy(lz_array *x);

/* A copy in another dtype. Integers wrap. Floats go to integers by truncation, saturating, with NaN
 * as 0. Complex numbers lose their imaginary part. A scalar gives a strongly typed scalar. */
LZ_API lz_array *lz_astype(lz_array *x, lz_dtype dtype);

/* A copy whose elements have the same bits, read as a dtype of the same size. */
LZ_API lz_array *lz_bitcast(lz_array *x, lz_dtype dtype);

/* A copy on `device`. Between two devices it goes through the host, and waits. */
LZ_API lz_array *lz_to_device(lz_array *x, lz_device *device);

/* target[...] = value. The value is broadcast, and cast as lz_astype does, except that a weak
 * integer must fit. If the two overlap, the value counts as copied first. Operations recorded
 * before the write keep the old values. */
LZ_API lz_status lz_assign(lz_array *target, lz_array *value);

LZ_END_DECLS

#endif
