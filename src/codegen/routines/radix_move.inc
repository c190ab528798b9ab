/* A work-group moves one segment, a tile at a time. It first orders the tile in shared memory, so
 * that the elements of one digit are written side by side. Each warp ranks a stretch of the tile. */

#define ITEMS LZ_RADIX_ITEMS(sizeof(ELEMENT))
#define TILE (GROUP_SIZE * ITEMS)
#define WARPS (GROUP_SIZE / 32)

typedef struct {
    union {
        ELEMENT elements[TILE];
        uint positions[TILE];
    } tile;
    ushort slots[WARPS][DIGITS]; /* how many of a digit a warp has, and then where those start */
    uint shifts[DIGITS];         /* from a slot of the tile to a place in the row */
    uint sums[2][GROUP_SIZE];
#ifndef __CUDA_ARCH__
    uint peers[WARPS][DIGITS];
#endif
} shared_memory;

/* How many of the warp's elements with this digit come before this thread's. */
DEVICE uint rank_in_warp(uint digit, LOCAL shared_memory *memory)
{
    uint warp = THREAD / 32, own = 1u << (THREAD % 32);
#ifdef __CUDA_ARCH__
    uint peers = ~0u;
    UNROLL
    for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint set = __ballot_sync(~0u, digit & bit);
        peers &= digit & bit ? set : ~set;
    }
    uint before = memory->slots[warp][digit], rank = __popc(peers & (own - 1));
    __syncwarp();
    if (rank == 0)
        memory->slots[warp][digit] = (ushort)(before + __popc(peers));
    __syncwarp();
#else
    atomic_or(&memory->peers[warp][digit], own);
    BARRIER();
    uint peers = memory->peers[warp][digit];
    uint before = memory->slots[warp][digit], rank = popcount(peers & (own - 1));
    BARRIER();
    if (rank == 0) {
        memory->slots[warp][digit] = (ushort)(before + popcount(peers));
        memory->peers[warp][digit] = 0;
    }
    BARRIER();
#endif
    return before + rank;
}

/* The sum of the values of the threads before this one. A barrier must follow before the next. */
DEVICE uint sum_before(uint value, LOCAL shared_memory *memory)
{
    uint sum = value, side = 0;
    UNROLL
    for (uint reach = 1; reach < GROUP_SIZE; reach *= 4, side ^= 1) {
        memory->sums[side][THREAD] = sum;
        BARRIER();
        UNROLL
        for (uint back = reach; back < 4 * reach; back += reach)
            sum += THREAD >= back ? memory->sums[side][THREAD - back] : 0;
    }
    return sum - value;
}

/* Each thread is a digit. It gives the warps their slots, and returns how many the tile has. */
DEVICE uint lay_out_tile(uint place, LOCAL shared_memory *memory)
{
    uint total = 0;
    UNROLL
    for (uint warp = 0; warp < WARPS; warp++)
        total += memory->slots[warp][THREAD];
    uint slot = sum_before(total, memory);
    memory->shifts[THREAD] = place - slot;
    UNROLL
    for (uint warp = 0; warp < WARPS; warp++) {
        uint count = memory->slots[warp][THREAD];
        memory->slots[warp][THREAD] = (ushort)slot;
        slot += count;
    }
    return total;
}

DEVICE void run_radix_move(GLOBAL const ELEMENT *input, GLOBAL const uint *table,
                           GLOBAL ELEMENT *first, GLOBAL ELEMENT *second,
                           GLOBAL uint *first_positions, GLOBAL uint *second_positions,
                           GLOBAL RESULT *result, const lz_radix_arguments *p,
                           LOCAL shared_memory *memory)
{
    long row = GROUP / (uint)p->segments, segment = GROUP % (uint)p->segments;
    GLOBAL const uint *totals = table + line_at(p, row, p->segments);
    if (is_skipped(totals, p))
        return;
    bool to_first = p->pass == 0 || reads_second(totals, p);
    long base = row * p->length;
    GLOBAL const ELEMENT *from = (p->pass == 0 ? input + p->offset : to_first ? second : first) + base;
    GLOBAL ELEMENT *to = (to_first ? first : second) + base;
    uint place = sum_before(totals[THREAD], memory) + table[line_at(p, row, segment) + THREAD];

    uint begin = (uint)(segment * p->segment_length), warp = THREAD / 32;
    uint end = (uint)LESSER(begin + p->segment_length, p->length);
    for (uint start = begin; start < end; start += TILE) {
        uint own = start + warp * 32 * ITEMS + THREAD % 32, count = end - start;
        ELEMENT elements[ITEMS];
        UNROLL
        for (uint i = 0; i < ITEMS; i++)
            elements[i] = from[LESSER(own + 32 * i, end - 1)];
        UNROLL
        for (uint i = 0; i < WARPS; i++) {
            memory->slots[i][THREAD] = 0;
#ifndef __CUDA_ARCH__
            memory->peers[i][THREAD] = 0;
#endif
        }
        BARRIER();

        /* What pads the last tile has the highest digit, and so stays at its end. */
        uint slots[ITEMS];
        UNROLL
        for (uint i = 0; i < ITEMS; i++) {
            uint digit = own + 32 * i < end ? digit_of(elements[i], p) : DIGITS - 1;
            slots[i] = rank_in_warp(digit, memory) * DIGITS + digit;
        }
        BARRIER();
        place += lay_out_tile(place, memory);
        BARRIER();
        UNROLL
        for (uint i = 0; i < ITEMS; i++) {
            slots[i] = slots[i] / DIGITS + memory->slots[warp][slots[i] % DIGITS];
            memory->tile.elements[slots[i]] = elements[i];
        }
        BARRIER();

        uint places[ITEMS];
        UNROLL
        for (uint i = 0; i < ITEMS; i++) {
            uint slot = i * GROUP_SIZE + THREAD;
            ELEMENT element = memory->tile.elements[slot];
            places[i] = memory->shifts[digit_of(element, p)] + slot;
            if (slot < count && !p->last)
                to[places[i]] = element;
            else if (slot < count && !GIVES_POSITIONS)
                result[base + places[i]] = (RESULT)element;
        }
#if GIVES_POSITIONS
        GLOBAL const uint *origins = (to_first ? second_positions : first_positions) + base;
        uint positions[ITEMS];
        UNROLL
        for (uint i = 0; i < ITEMS; i++)
            positions[i] = p->pass == 0 ? own + 32 * i : origins[LESSER(own + 32 * i, end - 1)];
        BARRIER();
        UNROLL
        for (uint i = 0; i < ITEMS; i++)
            memory->tile.positions[slots[i]] = positions[i];
        BARRIER();
        UNROLL
        for (uint i = 0; i < ITEMS; i++) {
            uint slot = i * GROUP_SIZE + THREAD, position = memory->tile.positions[slot];
            if (slot < count && !p->last)
                (to_first ? first_positions : second_positions)[base + places[i]] = position;
            else if (slot < count)
                result[base + places[i]] = position;
        }
#endif
    }
}
