/* What sorting shares with the functions built on it. These run inside a call's frame. */
#ifndef LZ_OPS_SORTING_H
#define LZ_OPS_SORTING_H

#include "array/record.h"

/* lz_take_along_axis, for int64 positions that are known to be in range, so that no kernel checks
 * them. The other axes of the two have the same lengths. */
lz_array *lz_pick(lz_array *x, lz_array *positions, int axis);

#endif
