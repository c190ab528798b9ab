/* A work item makes a block of results, one tap at a time, in the order of correlate_tiles. */

DEVICE void TYPED(run_correlate_blocks)(GLOBAL const ELEMENT *signal, GLOBAL const ELEMENT *taps,
                                        GLOBAL ELEMENT *result, const lz_correlate_arguments *p,
                                        long item)
{
    NUMBER window[LZ_CORRELATE_BLOCK + LZ_CORRELATE_TAPS];
    NUMBER sums[LZ_CORRELATE_BLOCK], totals[LZ_CORRELATE_BLOCK];
    long first = item * LZ_CORRELATE_BLOCK, width = LESSER(p->count - first, LZ_CORRELATE_BLOCK);
    for (long i = 0; i < width; i++)
        totals[i] = ZERO;
    for (long done = 0; done < p->taps; done += LZ_CORRELATE_TAPS) {
        long count = LESSER(p->taps - done, LZ_CORRELATE_TAPS), start = first + done - p->margin;
        /* The part of the window that the signal has. */
        long low = start < 0 ? -start : 0, high = LESSER(width + count, p->length - start);
        for (long i = low; i < high; i++)
            window[i] = LOAD(signal[p->signal_offset + ((start + i) * p->signal_stride)]);
        for (long i = 0; i < width; i++)
            sums[i] = ZERO;
        for (long k = 0; k < count && low < high; k++) {
            NUMBER tap = LOAD(taps[p->taps_offset + ((done + k) * p->taps_stride)]);
            for (long i = low > k ? low - k : 0, end = LESSER(width, high - k); i < end; i++)
                sums[i] = ADD(sums[i], MULTIPLY(window[i + k], tap));
        }
        for (long i = 0; i < width; i++)
            totals[i] = ADD(totals[i], sums[i]);
    }
    for (long i = 0; i < width; i++)
        result[first + i] = STORE(totals[i]);
}
