/* The arguments of the tallies. Kernels carry this text too. */
#ifndef LZ_IR_ROUTINE_TALLY_H
#define LZ_IR_ROUTINE_TALLY_H

/* The counters that fit the shared memory of any GPU. */
#define LZ_MOST_TALLIED_BINS 7168

/* Each row is cut into segments, and each segment has a line of counts in the result. */
typedef struct lz_tally_arguments {
    long offset, row_stride, step;
    long length, segment_length, segments;
    long bins;
} lz_tally_arguments;

#endif
