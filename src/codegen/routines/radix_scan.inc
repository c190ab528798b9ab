/* A work-group replaces the counts of a few digits of one row by those of all the segments before,
 * and stores their totals. */

typedef struct {
    uint shares[GROUP_SIZE];
} shared_memory;

DEVICE void run_radix_scan(GLOBAL uint *table, const lz_radix_arguments *p,
                           LOCAL shared_memory *memory)
{
    uint width = GROUP_SIZE >> p->lane_bits, groups = (LZ_RADIX_LINE + width - 1) / width;
    uint lane = THREAD / width, digit = (GROUP % groups) * width + THREAD % width;
    GLOBAL uint *counts = table + line_at(p, GROUP / groups, 0);
    uint segments = (uint)p->segments, share = ((segments - 1) >> p->lane_bits) + 1;
    bool is_used = digit < (p->pass == 0 ? LZ_RADIX_LINE : DIGITS) &&
                   !is_skipped(counts + segments * LZ_RADIX_LINE, p);
    uint begin = lane * share, end = is_used ? LESSER(begin + share, segments) : 0;

    uint sum = 0;
    for (uint segment = begin; segment < end; segment++)
        sum += counts[segment * LZ_RADIX_LINE + digit];
    memory->shares[THREAD] = sum;
    BARRIER();
    uint before = 0;
    for (uint other = THREAD % width; other < THREAD; other += width)
        before += memory->shares[other];
    if (is_used && THREAD + width >= GROUP_SIZE)
        counts[segments * LZ_RADIX_LINE + digit] = before + sum;

    /* The loads of a batch are all under way before its first store. */
    for (uint batch = begin; batch < end; batch += 8) {
        uint loaded[8];
        UNROLL
        for (uint i = 0; i < 8; i++)
            loaded[i] = counts[LESSER(batch + i, end - 1) * LZ_RADIX_LINE + digit];
        UNROLL
        for (uint i = 0; i < 8; i++) {
            if (batch + i < end)
                counts[(batch + i) * LZ_RADIX_LINE + digit] = before;
            before += loaded[i];
        }
    }
}
