/* The interpreter's loads and stores. */

/* The elements that a thread has got to: `cells` of them, `cell_step` apart along the last axis. */
typedef struct {
    count share, rest, line; /* `rest` numbers the axes before the last two */
    count first, spacing, cell_step;
    uint cells, word_bits;
    uint live;        /* four bits for each cell */
    uint ends_chunk;  /* a bit for each cell */
    bool begins_chunk;
    bool full; /* every cell is */
} Place;

#define EACH_CELL _Pragma("unroll 1") for (uint k = 0; k < place->cells; k++)

DEVICE GLOBAL const lz_coded_step *step_of(Machine m)
{
    return (GLOBAL const lz_coded_step *)m.cells;
}

DEVICE count extent(Machine m, int axis_from_last)
{
    return ((GLOBAL const long *)(step_of(m) + 1))[axis_from_last];
}

DEVICE void move_to_line(Machine m, Place *place, count line)
{
    place->rest = step_of(m)->rank > 2 ? line / extent(m, 1) : 0;
    place->line = line - place->rest * extent(m, 1);
}

DEVICE count first_position(Machine m, GLOBAL const lz_coded_access *access, const Place *place)
{
    GLOBAL const long *strides = (GLOBAL const long *)(access + 1);
    count sum = (count)access->offset + place->share * (count)access->share_stride +
                place->first * (count)strides[0] + place->line * (count)strides[1];
    count rest = place->rest;
    int axis = 2;
#pragma unroll 1
    for (; axis < (int)step_of(m)->rank - 1; axis++) {
        sum += rest % extent(m, axis) * (count)strides[axis];
        rest /= extent(m, axis);
    }
    return sum + rest * (count)strides[axis];
}

DEVICE Address memory_of(Machine m, GLOBAL const lz_coded_access *access)
{
#if BUFFERS
    return m.memory->buffers[access->memory];
#else
    return (Address)access->memory;
#endif
}

#define AT(type, w) ((GLOBAL type *)at[w])

DEVICE Value load(uint format, const Address *at, uint live)
{
    Value r = zero();
    if (format == 4) {
        EACH_LIVE(1) r.u32[w] = *AT(uint, w);
    } else if (format == 8) {
        EACH_LIVE(2) r.u64[w / 2] = *AT(ulong, w);
    } else if (format == 1) {
        EACH_LIVE(1) r.u32[w] = *AT(uchar, w);
    } else if (format == 2) {
        EACH_LIVE(1) r.u32[w] = *AT(ushort, w);
    } else if (format == LZ_IN_HALVES + 8) {
        EACH_LIVE(2) r.u32[w] = AT(uint, w)[0], r.u32[w + 1] = AT(uint, w)[1];
    } else {
        EACH_LIVE(4) r.u64[0] = AT(ulong, w)[0], r.u64[1] = AT(ulong, w)[1];
    }
    return r;
}

DEVICE void store(uint format, const Address *at, uint live, Value a)
{
    if (format == 4) {
        EACH_LIVE(1) *AT(uint, w) = a.u32[w];
    } else if (format == 8) {
        EACH_LIVE(2) *AT(ulong, w) = a.u64[w / 2];
    } else if (format == 1) {
        EACH_LIVE(1) *AT(uchar, w) = (uchar)a.u32[w];
    } else if (format == 2) {
        EACH_LIVE(1) *AT(ushort, w) = (ushort)a.u32[w];
    } else if (format == LZ_IN_HALVES + 8) {
        EACH_LIVE(2) AT(uint, w)[0] = a.u32[w], AT(uint, w)[1] = a.u32[w + 1];
    } else {
        EACH_LIVE(4) AT(ulong, w)[0] = a.u64[0], AT(ulong, w)[1] = a.u64[1];
    }
}

/* Elements that fill their room, which is what a large step is made of. `apart` and
 * `next` are the bytes from one element to the next, and from one cell to the next. All loads are
 * under way before any is waited for. */
DEVICE void move_cells(bool loads, LOCAL Value *cell, uint stride, Address at, long apart,
                       long next, const Place *place)
{
    const bool single = place->word_bits == 0;
    const bool vectors = place->full && apart == (single ? 4 : 8) && (((size_t)at | next) & 15) == 0;
    if (!loads) {
        EACH_CELL {
            const Value a = read_shared(cell + k * stride);
            const uint live = place->live >> 4 * k;
            if (vectors) {
                *(GLOBAL uint4 *)at = a.bits;
            } else if (single) {
                EACH_LIVE(1) *(GLOBAL uint *)(at + w * apart) = a.u32[w];
            } else {
                EACH_LIVE(2) *(GLOBAL ulong *)(at + w / 2 * apart) = a.u64[w / 2];
            }
            at += next;
        }
        return;
    }
#define EACH_LOADED UNROLL for (uint k = 0; k < LZ_MOST_CELLS_AT_A_TIME; k++) if (k < place->cells)
    Value r[LZ_MOST_CELLS_AT_A_TIME];
    if (vectors) {
        EACH_LOADED r[k].bits = *(GLOBAL const uint4 *)(at + k * next);
        EACH_LOADED cell[k * GROUP_SIZE].bits = r[k].bits;
        return;
    }
#define EACH_IN_ROW(words) EACH_LOADED EACH(words) if (place->live >> (4 * k + w) & 1)
    EACH_LOADED r[k] = zero();
    if (single) {
        EACH_IN_ROW(1) r[k].u32[w] = *(GLOBAL const uint *)(at + k * next + w * apart);
    } else {
        EACH_IN_ROW(2) r[k].u64[w / 2] = *(GLOBAL const ulong *)(at + k * next + w / 2 * apart);
    }
    EACH_LOADED cell[k * GROUP_SIZE].bits = r[k].bits;
}

/* Any access, for one cell. A step with offsets or indices has int64 among its dtypes, so a cell
 * holds at most two of them. */
DEVICE Value access_cell(lz_coded_instruction i, Address memory, count first, count apart,
                         uint live, uint word_bits, Value a, Value b)
{
    if (i.code == LZ_CODE_INDEX) {
        EACH(2) a.u64[w / 2] = (long)(position)(first + w / 2 * apart);
        return a;
    }
    if (i.code == LZ_CODE_CHECK) {
        bool failed = false;
        EACH_LIVE(1) failed |= (uchar)a.u32[w] != 0;
        if (failed)
            raise_fault((GLOBAL int *)memory + b.u32[0]);
        return a;
    }
    const int size = i.function % LZ_IN_HALVES;
    Address at[4];
    EACH(1) at[w] = memory + (long)(position)(first + (w >> word_bits) * apart) * size;
    if (i.code != LZ_CODE_LOAD && i.code != LZ_CODE_STORE) {
        EACH(2) {
            if (b.u64[w / 2] == (ulong)SKIPPED)
                live &= ~(1u << w);
            at[w] += b.u64[w / 2] * size;
        }
    }
    if (i.code == LZ_CODE_LOAD || i.code == LZ_CODE_GATHER)
        return load(i.function, at, live);
    if (i.code == LZ_CODE_UPDATE) {
        EACH_LIVE(2) update(i.c >> 16, at[w], w ? shifted(a, a, 1) : a);
    } else {
        store(i.function, at, live, a);
    }
    return a;
}

DEVICE void run_access(Machine m, lz_coded_instruction i, const Place *place)
{
    GLOBAL const lz_coded_access *access =
        (GLOBAL const lz_coded_access *)(m.cells + (i.c & LZ_CELL_NUMBER));
    const count first = first_position(m, access, place);
    const count stride = *(GLOBAL const long *)(access + 1);
    const count apart = place->spacing * stride, next = place->cell_step * stride;
    const Address memory = memory_of(m, access);
    LOCAL Value *result = &m.memory->cells[i.result * GROUP_SIZE + THREAD];
    LOCAL Value *a = shared_cell(m, i.a);
    const int size = i.function;
    const bool loads = i.code == LZ_CODE_LOAD;
    if ((loads || i.code == LZ_CODE_STORE) && size == 4 << place->word_bits) {
        move_cells(loads, loads ? result : a, cell_stride(i.a),
                   memory + (long)(position)first * size, (long)(position)apart * size,
                   (long)(position)next * size, place);
        return;
    }
    EACH_CELL {
        const Value r =
            access_cell(i, memory, first + k * next, apart, place->live >> 4 * k, place->word_bits,
                        read_shared(a + k * cell_stride(i.a)),
                        read_shared(shared_cell(m, i.b) + k * cell_stride(i.b)));
        if (i.code < LZ_CODE_STORE)
            result[k * GROUP_SIZE].bits = r.bits;
    }
}
