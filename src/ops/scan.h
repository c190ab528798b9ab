/* Running totals, and the compaction that is built on them. These run inside a call's frame. */
#ifndef LZ_OPS_SCAN_H
#define LZ_OPS_SCAN_H

#include "array/record.h"

/* The running fold of an array by an op of ir/scan_ops.h, in `dtype`, along an axis that it has. */
lz_array *lz_scan(lz_array *x, int op, int axis, lz_dtype dtype);

/* For each element of a vector of bools that is not empty, how many are true up to it. */
lz_array *lz_running_count(lz_array *mask);

/* The int64 positions at which that vector is true. It waits for the last of its running count. */
lz_array *lz_true_positions(lz_array *mask, lz_array *running_count);

/* A new int64 vector with values[i] at offsets[i], which must name each of its elements once. */
lz_array *lz_scatter_anew(int64_t length, lz_array *offsets, lz_array *values);

/* Whether lz_nonzero looks for the elements of this array on the host. */
bool lz_is_counted_on_host(lz_array *x);

#endif
