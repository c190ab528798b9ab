/* What sorting shares with the functions built on it. These run inside a call's frame. */
#ifndef LZ_OPS_SORTING_H
#define LZ_OPS_SORTING_H

#include "array/record.h"

/* lz_take_along_axis, for int64 positions that are known to be in range, so that no kernel checks
 * them. The other axes of the two have the same lengths. */
lz_array *lz_pick(lz_array *x, lz_array *positions, int axis);

/* For real rows of shape (count, length), and int64 places in range, of shape (count, k): what a
 * sort would put there. Nothing is empty. The first tells whether it is the faster way. */
bool lz_selects_by_radix(int64_t length, int64_t places);
lz_array *lz_select_by_radix(lz_array *rows, lz_array *places);

#endif
