/* A work item counts one segment. */

DEVICE void TYPED(run_tally_lines)(GLOBAL const ELEMENT *input, GLOBAL uint *result,
                                   const lz_tally_arguments *p, long item)
{
    const long bins = p->bins, step = p->step;
    GLOBAL uint *counts = result + (item * bins);
    for (long bin = 0; bin < bins; bin++)
        counts[bin] = 0;
    GLOBAL const ELEMENT *row = input + p->offset + ((item / p->segments) * p->row_stride);
    long begin = (item % p->segments) * p->segment_length;
    long end = LESSER(begin + p->segment_length, p->length);
    for (long i = begin; i < end; i++) {
        unsigned long bin = (unsigned long)LOAD(row[i * step]);
        if (bin < (unsigned long)bins)
            counts[bin]++;
    }
}
