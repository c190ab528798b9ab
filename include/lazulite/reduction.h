/* Reductions and running totals.
 *
 * A reduction takes `count` axes, or LZ_ALL_AXES. LZ_KEEPDIMS leaves them in the result with length
 * 1, and LZ_SKIP_NAN treats NaN as missing. `dtype` is the dtype of the result; LZ_AUTO sums small
 * integers as 64-bit ones and averages integers as float64. 16-bit floats accumulate in float32.
 * A sum may differ from that of NumPy by its order, and repeats exactly from run to run. */
#ifndef LAZULITE_REDUCTION_H
#define LAZULITE_REDUCTION_H

#include "dtype.h"

LZ_BEGIN_DECLS

LZ_API lz_array *lz_sum(lz_array *x, int count, const int *axes, lz_dtype dtype, unsigned flags);
LZ_API lz_array *lz_prod(lz_array *x, int count, const int *axes, lz_dtype dtype, unsigned flags);
LZ_API lz_array *lz_mean(lz_array *x, int count, const int *axes, lz_dtype dtype, unsigned flags);

/* The divisor is the number of elements less `correction`: 0 for a population, 1 for a sample. */
LZ_API lz_array *lz_var(lz_array *x, int count, const int *axes, double correction, lz_dtype dtype,
                        unsigned flags);
LZ_API lz_array *lz_std(lz_array *x, int count, const int *axes, double correction, lz_dtype dtype,
                        unsigned flags);

/* Reducing no elements is an error. With LZ_SKIP_NAN, nothing but NaN gives NaN. */
LZ_API lz_array *lz_max(lz_array *x, int count, const int *axes, unsigned flags);
LZ_API lz_array *lz_min(lz_array *x, int count, const int *axes, unsigned flags);

/* The int64 position of the first extreme, counted in C order over the reduced axes. NaN is the
 * extreme unless it is skipped. Nothing but NaN is then an error in data (see error.h), or with
 * LZ_ALLOW_ALL_NAN gives 0. */
LZ_API lz_array *lz_argmax(lz_array *x, int count, const int *axes, unsigned flags);
LZ_API lz_array *lz_argmin(lz_array *x, int count, const int *axes, unsigned flags);

LZ_API lz_array *lz_any(lz_array *x, int count, const int *axes, unsigned flags);
LZ_API lz_array *lz_all(lz_array *x, int count, const int *axes, unsigned flags);
LZ_API lz_array *lz_count_nonzero(lz_array *x, int count, const int *axes, unsigned flags);

/* Of every element, with LZ_AUTO and no flags. */
LZ_API lz_array *lz_sum_all(lz_array *x);
LZ_API lz_array *lz_mean_all(lz_array *x);
LZ_API lz_array *lz_max_all(lz_array *x);
LZ_API lz_array *lz_min_all(lz_array *x);

/* Running totals along one axis. They take LZ_SKIP_NAN, and LZ_INCLUDE_INITIAL, which starts the
 * result with 0 or 1 and makes it one longer. */
LZ_API lz_array *lz_cumulative_sum(lz_array *x, int axis, lz_dtype dtype, unsigned flags);
LZ_API lz_array *lz_cumulative_prod(lz_array *x, int axis, lz_dtype dtype, unsigned flags);

LZ_END_DECLS

#endif
