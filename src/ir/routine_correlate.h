/* The arguments of the correlations. Kernels carry this text too. */
#ifndef LZ_IR_ROUTINE_CORRELATE_H
#define LZ_IR_ROUTINE_CORRELATE_H

/* The results of a thread of correlate_tiles: odd, to spread the threads over the banks of shared
 * memory. And those of a work item of correlate_blocks. */
#define LZ_CORRELATE_ITEMS(size) ((size) <= 4 ? 15 : (size) <= 8 ? 9 : 3)
#define LZ_CORRELATE_BLOCK 512

/* Taps are summed this many at a time, so that rounding errors grow slowly. */
#define LZ_CORRELATE_TAPS 256

/* Result i is the sum over k of taps[k] * signal[i + k - margin], where the signal has such an
 * element. Nothing is multiplied for the others, since a tap may be infinite. */
typedef struct lz_correlate_arguments {
    long signal_offset, signal_stride, length;
    long taps_offset, taps_stride, taps;
    long margin, count;
} lz_correlate_arguments;

#endif
