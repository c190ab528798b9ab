/* Counting small integers, for histograms and for selection. */
#ifndef LZ_OPS_TALLY_H
#define LZ_OPS_TALLY_H

#include "array/record.h"

/* Inside a frame: for integers of shape (rows, length), the int64 counts of shape (rows, bins) of
 * the values from 0 to below `bins`, which is at most LZ_MOST_TALLIED_BINS. Nothing is empty. */
lz_array *lz_tally(lz_array *values, int64_t bins);

#endif
