/* What the factorisations share: a stack of matrices, to and from the form that libraries take. All
 * are called inside a frame. */
#ifndef LZ_OPS_MATRICES_H
#define LZ_OPS_MATRICES_H

#include "ir/factorisation.h"
#include "ops/library.h"

typedef struct lz_matrices {
    lz_device *device;
    lz_dtype dtype;   /* of the results, */
    lz_dtype working; /* and that in which they are computed */
    int batch_rank;
    int64_t batch[LZ_MAX_RANK];
    int64_t m, n;
} lz_matrices;

/* Each is true, or fails. */
bool lz_check_matrices(lz_matrices *stack, lz_array *x);
bool lz_check_square(lz_matrices *stack, lz_array *x);
/* Makes the dtypes hold those of `other` too. */
bool lz_promote_matrices(lz_matrices *stack, lz_array *other);

/* Matrices, broadcast to the stack's batch axes, as ir/factorisation.h has them. */
lz_array *lz_pack_matrices(const lz_matrices *stack, lz_array *x);

/* Whether the device itself has a library for this call on such matrices. */
bool lz_has_library(const lz_call_kind *kind, lz_array *packed);

/* The conjugate transpose of each matrix. */
lz_array *lz_adjoint(lz_array *x);

/* A result of a library with the stack's batch axes: vectors, or matrices the right way round. */
lz_array *lz_unpack_result(const lz_matrices *stack, lz_array *result);

/* A C-ordered copy in the precision of the stack's results. */
lz_array *lz_round_result(const lz_matrices *stack, lz_array *x);

/* Waits, and fails with `complaint` unless each of these int32 is 0. */
lz_status lz_check_info(lz_array *info, const char *complaint);

/* Ends the frame of a function with several results, whose places may be NULL. `results` is read
 * only if the status is LZ_OK. */
lz_status lz_call_results(lz_status status, int count, lz_array *const *results,
                          lz_array **const *places);

/* From matrix_scaling.c: lz_call_library, made safe for extreme values and NaN. */
lz_status lz_factorise(const lz_call_kind *kind, int option, int count, lz_array *const *inputs,
                       lz_array **results);

/* From matrix_scaling.c: powers of two that lift tiny magnitudes, and may lower huge ones, until
 * their squares fit. Those of the others are 1. */
lz_array *lz_moderating_scales(lz_array *largest, bool lowers);

/* From matrix_scaling.c: one bool, true if each stretch along these axes is finite and needs no
 * such scale. */
lz_array *lz_is_moderate(const lz_matrices *stack, lz_array *x, int count, const int *axes);

/* From matrix_scaling.c: a call whose first result grows with its matrix, and whose others do not.
 */
lz_status lz_call_on_moderated(const lz_call_kind *kind, int option, lz_array *a,
                               lz_array **results);

/* From linear_systems.c: lz_inv with no wait, which gives NaN for a singular matrix. */
lz_array *lz_inverse_or_nan(lz_array *x);

#endif
