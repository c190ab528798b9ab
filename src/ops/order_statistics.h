/* What medians, quantiles, partitions and lz_top_k stand on. It runs inside a call's frame. */
#ifndef LZ_OPS_ORDER_STATISTICS_H
#define LZ_OPS_ORDER_STATISTICS_H

#include "array/record.h"

/* What a sort along the last axis, with NaN last, would have at these places. `rows` is (..., n) of
 * a real dtype, and is not empty. `places` is int64, has an axis, broadcasts to the result's shape
 * (..., k), and lies in [0, n). */
lz_array *lz_order_statistics(lz_array *rows, lz_array *places);

#endif
