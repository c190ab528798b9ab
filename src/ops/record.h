/* What the public functions are made of: checks, views, and recording one node.
 *
 * As in the public API, a NULL array fails the call, and a failure has left its error. */
#ifndef LZ_OPS_RECORD_H
#define LZ_OPS_RECORD_H

#include "ir/node_kind.h"
#include "ir/op.h"
#include "ir/view.h"
#include "lazulite.h"
#include "runtime/error.h"
#include "runtime/properties.h"

/* ---- scope.c: the frame of a public function that is made of others ---- */

/* Names the function in errors and opens a scope, so that the body releases nothing:
 *
 *     lz_call_begin(__func__);
 *     return lz_call_result(mean(x, ...));
 *
 * The result must have been made inside the frame; lz_alias makes such a handle of an argument. */
void lz_call_begin(const char *function);
lz_array *lz_call_result(lz_array *result);
lz_status lz_call_status(lz_status status);

/* The status of a call that returned NULL. */
lz_status lz_failure(void);

/* ---- check.c: each is true, or fails ---- */

static inline bool lz_check_array(const lz_array *x)
{
    if (!x)
        lz_fail_null("an array");
    return x != NULL;
}

bool lz_check_device(const lz_device *device);
/* That it is a dtype, and that the device, unless NULL, can compute with it. */
bool lz_check_dtype(const lz_device *device, lz_dtype dtype);
bool lz_check_shape(int rank, const int64_t *shape);
bool lz_check_flags(unsigned flags, unsigned allowed);
bool lz_check_writable(const lz_array *x);
/* That `x`, which is not NULL, is a scalar or is on this device. */
bool lz_check_same_device(const lz_device *device, const lz_array *x);
/* Wraps a negative axis. */
bool lz_check_axis(int *axis, int rank);
/* Distinct axes, or LZ_ALL_AXES, as a mask with bit d for axis d. */
bool lz_check_axes(int count, const int *axes, int rank, uint32_t *mask);

/* The one device of these operands: the default one if all are scalars. */
lz_device *lz_common_device(int count, lz_array *const *operands);

/* ---- array.c ---- */

/* These take no NULL. A scalar has a view of rank 0. */
const lz_view *lz_view_of(const lz_array *x);
bool lz_is_weak(const lz_array *x);
int64_t lz_storage_size(const lz_array *x);

/* Another handle to the same view or scalar. */
lz_array *lz_alias(lz_array *x);

/* A handle to any view, which must lie within it, of the storage of `x`. It is read-only if `x` is.
 * A scalar is first put on the default device. */
lz_array *lz_with_view(lz_array *x, const lz_view *view, bool read_only);

/* `x` broadcast to a shape, as an operand: a scalar stays as it is. */
lz_array *lz_broadcast_operand(lz_array *x, int rank, const int64_t *shape);

/* ---- scalar.c ---- */

lz_array *lz_value_scalar(lz_dtype dtype, lz_value value);

/* A scalar's value, cast to `dtype`. */
lz_value lz_scalar_value(const lz_array *scalar, lz_dtype dtype);

/* ---- cast.c ---- */

/* `x` as an operand of `dtype`: an alias if it is one, else lz_astype, which leaves a broadcast
 * unexpanded. A scalar becomes strong, and a weak integer that does not fit is an error. */
lz_array *lz_as(lz_array *x, lz_dtype dtype);

/* An alias of an array; a scalar becomes an array of rank 0 on `device`. */
lz_array *lz_on_device(lz_array *x, lz_device *device);

/* An alias if `x` is contiguous, else a copy. */
lz_array *lz_contiguous(lz_array *x);

/* ---- elementwise.c ---- */

/* lz_apply, for the ops of ir/op.h too. */
lz_array *lz_map_op(int op, lz_array *const *args, int count);

/* ---- assign.c ---- */

struct lz_write_guard;

/* lz_assign, inside a frame, of a new array that is then fit only to be released. `guard` may be
 * NULL. */
lz_status lz_assign_temporary(lz_array *target, lz_array *value, struct lz_write_guard *guard);

/* ---- mirror.c ---- */

/* Stores the values in C order if the host has them, as it does for scalars and for small arrays
 * that were uploaded or read. Otherwise it returns false, with no error. `host` may be NULL. */
bool lz_peek(lz_array *x, void *host);

/* ---- record.c ---- */

/* For a write of a value that was made from its target: if the storage is no longer at `version`,
 * the write is not made, and `is_stale` is set. */
typedef struct lz_write_guard {
    uint32_t version;
    bool is_stale;
} lz_write_guard;

typedef struct lz_node_spec {
    lz_node_kind kind;
    int op;
    uint32_t axes;
    bool is_pack; /* a copy that is counted in "gemm_packs" when it runs */
    /* Of a write: nothing reads the storage of operand 1 afterwards. */
    bool spends_value;
    lz_write_guard *guard; /* of a write; may be NULL */

    /* A write takes these from its target. */
    lz_device *device;
    lz_dtype dtype;
    int rank;
    const int64_t *shape;
} lz_node_spec;

/* Records a node, and returns a handle to it. The operands are taken as they are, so they must have
 * the dtypes and shapes that ir/node_kind.h asks for. It checks for NULL, the shape, the device and
 * its support for the dtype. An empty result records nothing. A node that reads or writes shared
 * memory has run when the call returns. */
lz_array *lz_record(const lz_node_spec *spec, int count, lz_array *const *operands);

/* The same for a write, whose target is operand 0. Other operands may overlap the target. */
lz_status lz_record_write(const lz_node_spec *spec, int count, lz_array *const *operands);

/* `value`, a scalar of the dtype, in every element. */
lz_array *lz_record_fill(lz_device *device, int rank, const int64_t *shape, lz_array *value);

#endif
