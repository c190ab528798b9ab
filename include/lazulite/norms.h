/* Norms, and what else follows from singular values, by the conventions of numpy.linalg.
 *
 * Integers and bools count as float64. A norm that needs no singular values is a reduction: it
 * fuses, never waits, and overflows where its squares do. The rest wait, and follow the rules of
 * factorisations.h. */
#ifndef LAZULITE_NORMS_H
#define LAZULITE_NORMS_H

#include "error.h"

LZ_BEGIN_DECLS

/* sum(|x| ^ order) ^ (1 / order) over `count` axes, or LZ_ALL_AXES. Order 0 counts the elements
 * that are not zero, INFINITY gives the largest magnitude and -INFINITY the least. It takes
 * LZ_KEEPDIMS. */
LZ_API lz_array *lz_vector_norm(lz_array *x, double order, int count, const int *axes,
                                unsigned flags);

typedef enum lz_norm {
    LZ_NORM_FROBENIUS = 1,
    LZ_NORM_NUCLEAR = 2,   /* the sum of the singular values */
    LZ_NORM_1 = 3,         /* the largest sum of magnitudes in a column */
    LZ_NORM_MINUS_1 = 4,   /* the least */
    LZ_NORM_2 = 5,         /* the largest singular value */
    LZ_NORM_MINUS_2 = 6,   /* the least */
    LZ_NORM_INF = 7,       /* the largest sum of magnitudes in a row */
    LZ_NORM_MINUS_INF = 8, /* the least */
} lz_norm;

/* Of each matrix that has these two axes, usually -2 and -1. It takes LZ_KEEPDIMS. */
LZ_API lz_array *lz_matrix_norm(lz_array *x, lz_norm norm, int row_axis, int column_axis,
                                unsigned flags);

/* The norm of each matrix times that of its inverse: infinity if it is singular. Only LZ_NORM_2 and
 * LZ_NORM_MINUS_2 take matrices that are not square. */
LZ_API lz_array *lz_cond(lz_array *x, lz_norm norm);

/* lz_svd of a symmetric or Hermitian matrix, from its lower triangle. It goes by lz_eigh, which is
 * faster. The two functions below do so with LZ_HERMITIAN. */
LZ_API lz_status lz_hermitian_svd(lz_array *x, lz_array **u, lz_array **s, lz_array **vh);

/* How many singular values of each matrix are above atol + rtol * the largest, as int64. A
 * tolerance is a scalar, or an array that broadcasts with the batch axes. */
LZ_API lz_array *lz_matrix_rank(lz_array *x, lz_array *atol, lz_array *rtol, unsigned flags);

/* The pseudo-inverse, in which singular values up to rtol * the largest count as 0. */
LZ_API lz_array *lz_pinv(lz_array *x, lz_array *rtol, unsigned flags);

/* The usual `rtol`, as a scalar: the longer side of the matrices times their dtype's epsilon. */
LZ_API lz_array *lz_default_rtol(lz_array *x);

LZ_END_DECLS

#endif
