/* Sorting and searching, on the device. NaN sorts after every number, the two zeros are equal, and
 * complex numbers go by their real part, then their imaginary part. */
#ifndef LAZULITE_SORTING_H
#define LAZULITE_SORTING_H

#include "error.h"

LZ_BEGIN_DECLS

/* Stable, with LZ_DESCENDING too. The positions are int64. */
LZ_API lz_array *lz_sort(lz_array *x, int axis, unsigned flags);
LZ_API lz_array *lz_argsort(lz_array *x, int axis, unsigned flags);

/* A copy in which the element at each of `places` is the one that a sort would put there, with none
 * greater before it and none less after it; or the positions that give such a copy. A negative
 * place counts from the end. */
LZ_API lz_array *lz_partition(lz_array *x, int count, const int64_t *places, int axis);
LZ_API lz_array *lz_argpartition(lz_array *x, int count, const int64_t *places, int axis);

/* The `k` largest elements along an axis, or with LZ_SMALLEST the smallest, and their positions:
 * the first `k` of a stable sort. Pass NULL for an output that is not wanted. */
LZ_API lz_status lz_top_k(lz_array *x, int64_t k, int axis, unsigned flags, lz_array **values,
                          lz_array **indices);

/* For each of `values`, the first position in the ascending vector `sorted` at which it could be
 * inserted; with LZ_SIDE_RIGHT, the last. */
LZ_API lz_array *lz_searchsorted(lz_array *sorted, lz_array *values, unsigned flags);

/* The distinct values of the flattened array, ascending; where each first occurs; for each element
 * of `x`, in its shape, which of them it is; and how often each occurs. Pass NULL for an output
 * that is not wanted. Each NaN is distinct unless LZ_EQUAL_NAN is given. It evaluates `x` and
 * waits. */
LZ_API lz_status lz_unique(lz_array *x, unsigned flags, lz_array **values, lz_array **indices,
                           lz_array **inverse, lz_array **counts);

/* The same for the slices along an axis, such as the rows of a matrix. They are ordered by their
 * first elements that differ. A slice with a NaN equals no other unless LZ_EQUAL_NAN is given. The
 * last three outputs are vectors. */
LZ_API lz_status lz_unique_slices(lz_array *x, int axis, unsigned flags, lz_array **values,
                                  lz_array **indices, lz_array **inverse, lz_array **counts);

/* Whether each element of `x` equals one of `members`, as lz_equal compares them. */
LZ_API lz_array *lz_isin(lz_array *x, lz_array *members);

LZ_END_DECLS

#endif
