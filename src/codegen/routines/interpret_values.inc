/* The interpreter's cells, and where it keeps them. Bit w of `live` tells whether an element begins
 * at word w of a cell. */

typedef union {
    uint4 bits;
    uint u32[4];
    ulong u64[2];
    float f32[4];
    complex64 c64[2];
#if HAS_FLOAT64
    double f64[2];
    complex128 c128[1];
#endif
} Value;

typedef GLOBAL uchar *Address;

#define EACH(words) UNROLL for (int w = 0; w < 4; w += words)
#define EACH_LIVE(words) EACH(words) if (live >> w & 1)

DEVICE Value words(uint first, uint second, uint third, uint fourth)
{
    Value value;
    value.bits.x = first, value.bits.y = second, value.bits.z = third, value.bits.w = fourth;
    return value;
}

DEVICE Value zero(void)
{
    return words(0, 0, 0, 0);
}

/* Drops the first element, and puts the first of `next` after the last. */
DEVICE Value shifted(Value value, Value next, uint word_bits)
{
    if (word_bits == 0)
        return words(value.u32[1], value.u32[2], value.u32[3], next.u32[0]);
    return word_bits == 1 ? words(value.u32[2], value.u32[3], next.u32[0], next.u32[1]) : next;
}

/* The first element in every place. */
DEVICE Value spread(Value value, uint word_bits)
{
    if (word_bits == 0)
        return words(value.u32[0], value.u32[0], value.u32[0], value.u32[0]);
    return word_bits == 1 ? words(value.u32[0], value.u32[1], value.u32[0], value.u32[1]) : value;
}

typedef struct {
    Value cells[PLANES * GROUP_SIZE + LZ_SHARED_SCALARS];
#if BUFFERS
    Address buffers[BUFFERS];
#endif
} shared_memory;

typedef struct {
    LOCAL shared_memory *memory;
    uint4 *stack;
    GLOBAL const uint4 *cells; /* of the step */
} Machine;

/* The first cell of a location in shared memory, and how far on the next one is. */
DEVICE LOCAL Value *shared_cell(Machine m, uint location)
{
    return &m.memory->cells[(location & LZ_CELL_NUMBER) + (location >> 16 & THREAD)];
}

DEVICE uint cell_stride(uint location)
{
    return location / LZ_FOR_EACH_CELL * GROUP_SIZE;
}

DEVICE Value read_shared(LOCAL const Value *cell)
{
    Value value;
    value.bits = cell->bits;
    return value;
}

DEVICE Value get(Machine m, uint location)
{
    if (location < LZ_ON_STACK)
        return read_shared(shared_cell(m, location));
    Value value;
    if (location & LZ_ON_STACK)
        value.bits = m.stack[location & LZ_CELL_NUMBER];
    else
        value.bits = m.cells[location & LZ_CELL_NUMBER];
    return value;
}

DEVICE void set(Machine m, uint location, Value value)
{
    if (location < LZ_ON_STACK)
        shared_cell(m, location)->bits = value.bits;
    else
        m.stack[location & LZ_CELL_NUMBER] = value.bits;
}
