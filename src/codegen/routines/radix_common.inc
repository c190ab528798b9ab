/* A pass of the radix sort counts the digits of each segment, sums the counts, and moves the elements.
 * The first pass moves them from the input, and the last to the result. Those between go back and
 * forth between two buffers, and do nothing for a byte that all the keys of a row share. */

#define DIGITS LZ_RADIX_DIGITS

DEVICE long line_at(const lz_radix_arguments *p, long row, long segment)
{
    return ((row * (p->segments + 1)) + segment) * LZ_RADIX_LINE;
}

DEVICE bool is_skipped(GLOBAL const uint *totals, const lz_radix_arguments *p)
{
    return p->pass > 0 && !p->last && totals[DIGITS + p->pass] == 0;
}

/* For a pass after the first. */
DEVICE bool reads_second(GLOBAL const uint *totals, const lz_radix_arguments *p)
{
    bool second = false;
    for (long pass = 1; pass < p->pass; pass++)
        second ^= totals[DIGITS + pass] != 0;
    return second;
}

DEVICE uint digit_of(ELEMENT x, const lz_radix_arguments *p)
{
    return ((uint)(ORDER(x) >> (8 * (uint)p->pass)) ^ (0 - (uint)p->descending)) & (DIGITS - 1);
}
