/* A work-group makes a tile of results. A batch of taps, and the stretch of the signal that it
 * meets, pass through shared memory. A thread's results are neighbours, and share their loads. */

#define ITEMS LZ_CORRELATE_ITEMS(sizeof(NUMBER))
#define TILE (GROUP_SIZE * ITEMS)
#define BATCH LZ_CORRELATE_TAPS
#define AT_ONCE 8

typedef struct {
    NUMBER signal[TILE + BATCH];
    NUMBER taps[BATCH];
} shared_memory;

/* For results whose terms all exist. It leaves the last few taps, and returns the first of those. */
DEVICE uint add_inside(NUMBER *sums, uint taps, LOCAL const shared_memory *memory)
{
    uint k = 0;
    for (; k + AT_ONCE <= taps; k += AT_ONCE) {
        NUMBER window[ITEMS + AT_ONCE - 1];
        UNROLL
        for (uint i = 0; i < ITEMS + AT_ONCE - 1; i++)
            window[i] = memory->signal[THREAD * ITEMS + k + i];
        UNROLL
        for (uint j = 0; j < AT_ONCE; j++) {
            NUMBER tap = memory->taps[k + j];
            UNROLL
            for (uint i = 0; i < ITEMS; i++)
                sums[i] = ADD(sums[i], MULTIPLY(window[i + j], tap));
        }
    }
    return k;
}

DEVICE void run_correlate_tiles(GLOBAL const ELEMENT *signal, GLOBAL const ELEMENT *taps,
                                GLOBAL ELEMENT *result, const lz_correlate_arguments *p,
                                LOCAL shared_memory *memory)
{
    long first = (long)GROUP * TILE;
    NUMBER totals[ITEMS];
    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        totals[i] = ZERO;
    for (long done = 0; done < p->taps; done += BATCH) {
        uint count = (uint)LESSER(p->taps - done, BATCH);
        long start = first + done - p->margin, own = start + THREAD * ITEMS;
        for (uint slot = THREAD; slot < TILE + count; slot += GROUP_SIZE) {
            bool exists = (ulong)(start + slot) < (ulong)p->length;
            memory->signal[slot] =
                exists ? LOAD(signal[p->signal_offset + (start + slot) * p->signal_stride]) : ZERO;
        }
        for (uint k = THREAD; k < count; k += GROUP_SIZE)
            memory->taps[k] = LOAD(taps[p->taps_offset + (done + k) * p->taps_stride]);
        BARRIER();

        NUMBER sums[ITEMS];
        UNROLL
        for (uint i = 0; i < ITEMS; i++)
            sums[i] = ZERO;
        bool is_inside = own >= 0 && own + ITEMS + count <= p->length;
        bool is_outside = own + ITEMS + count < 0 || own >= p->length;
        for (uint k = is_inside ? add_inside(sums, count, memory) : is_outside ? count : 0; k < count;
             k++) {
            UNROLL
            for (uint i = 0; i < ITEMS; i++)
                if ((ulong)(own + k + i) < (ulong)p->length)
                    sums[i] = ADD(sums[i],
                                  MULTIPLY(memory->signal[THREAD * ITEMS + k + i], memory->taps[k]));
        }
        UNROLL
        for (uint i = 0; i < ITEMS; i++)
            totals[i] = ADD(totals[i], sums[i]);
        BARRIER();
    }

    UNROLL
    for (uint i = 0; i < ITEMS; i++)
        memory->signal[THREAD * ITEMS + i] = totals[i];
    BARRIER();
    for (uint slot = THREAD; slot < TILE && first + slot < p->count; slot += GROUP_SIZE)
        result[first + slot] = STORE(memory->signal[slot]);
}
