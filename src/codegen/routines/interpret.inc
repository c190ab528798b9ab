/* Runs bytecode. ../interpreter.c prints what does the arithmetic, from the op table:
 *
 *   apply(function, a, b, c)        a function of the cells' first elements
 *   update(function, address, a)    an atomic update by the first element
 *   INLINED_MAPS                    cases that set all of r from a, b and c, for each cell
 *   fold(function, total, a, ...)   folds the live elements of a cell into the first of a total
 *   INLINED_FOLDS(X)                the functions that this has a loop for, and does not apply
 *   compensate, settle              a compensated sum, whose error is in the total's second half
 *   combine(total, ...)             the totals of a row's lanes, as a fused kernel combines them */

/* ---- Instructions ---- */

DEVICE Value apply_to_each(uint function, Value a, Value b, Value c, uint live, uint word_bits)
{
#pragma unroll 1
    for (uint w = 0; w < 4; w += 1 << word_bits) {
        a = shifted(a, live >> w & 1 ? apply(function, a, b, c) : a, word_bits);
        b = shifted(b, b, word_bits);
        c = shifted(c, c, word_bits);
    }
    return a;
}

DEVICE void run_map(Machine m, lz_coded_instruction i, const Place *place)
{
    LOCAL const Value *first = shared_cell(m, i.a), *second = shared_cell(m, i.b);
    LOCAL Value *result = &m.memory->cells[i.result * GROUP_SIZE + THREAD];
#define FOR_CELLS(statement)                                                                       \
    EACH_CELL {                                                                                    \
        const Value a = read_shared(first + k * cell_stride(i.a));                                 \
        const Value b = read_shared(second + k * cell_stride(i.b));                                \
        const Value c = read_shared(shared_cell(m, i.c) + k * cell_stride(i.c));                   \
        Value r = zero();                                                                          \
        statement;                                                                                 \
        result[k * GROUP_SIZE].bits = r.bits;                                                      \
    }
    switch (i.function) {
        INLINED_MAPS
    default:
        FOR_CELLS(r = apply_to_each(i.function, a, b, c, place->live >> 4 * k, place->word_bits))
    }
}

/* Each chunk of a compensated sum is added up by itself first. */
DEVICE void fold_cells(Machine m, uint function, uint values,
                       GLOBAL const lz_coded_reduction *reduction, const Place *place)
{
    const uint format = reduction->compensated;
    Value total = get(m, reduction->total);
    Value part = !format ? total : place->begins_chunk ? zero() : get(m, reduction->part);
    EACH_CELL {
        part = fold(function, part, read_shared(shared_cell(m, values) + k * cell_stride(values)),
                    place->live >> 4 * k & 15, place->word_bits);
        if (format && place->ends_chunk >> k & 1) {
            total = compensate(format, total, part);
            part = zero();
        }
    }
    if (format && !place->ends_chunk)
        set(m, reduction->part, part);
    else
        set(m, reduction->total, format ? total : part);
}

DEVICE void run_fold(Machine m, lz_coded_instruction i, const Place *place)
{
    GLOBAL const lz_coded_reduction *reduction = (GLOBAL const lz_coded_reduction *)(m.cells + i.c);
#define FOLD_CELLS(function) case function: fold_cells(m, function, i.a, reduction, place); break;
    switch (i.function) {
        INLINED_FOLDS(FOLD_CELLS)
    default:
        fold_cells(m, i.function, i.a, reduction, place);
    }
}

DEVICE void run_instructions(Machine m, GLOBAL const lz_coded_stage *stage, const Place *place)
{
    const uint end = stage->instructions + stage->instruction_count;
#pragma unroll 1
    for (uint cell = stage->instructions; cell < end; cell++) {
        union {
            uint4 bits;
            lz_coded_instruction fields;
        } fetched = {m.cells[cell]};
        const lz_coded_instruction i = fetched.fields;
        if (i.code == LZ_CODE_APPLY)
            run_map(m, i, place);
        else if (i.code < LZ_CODE_FOLD)
            run_access(m, i, place);
        else if (i.code == LZ_CODE_FOLD)
            run_fold(m, i, place);
        else
            set(m, i.b, get(m, i.a));
    }
}

/* ---- A lane's chunks ---- */

/* A cell takes `elements`, less any that are past the end of the last axis. */
DEVICE void find_live(Place *place, uint elements, count length)
{
    const count last =
        place->first + (place->cells - 1) * place->cell_step + (elements - 1) * place->spacing;
    place->full = last < length && elements << place->word_bits == 4;
    place->live = place->word_bits == 0 ? 0xffff : place->word_bits == 1 ? 0x5555 : 0x1111;
    if (place->full)
        return;
    place->live = 0;
    EACH_CELL {
#pragma unroll 1
        for (uint l = 0; l < elements; l++)
            if (place->first + k * place->cell_step + l * place->spacing < length)
                place->live |= 1u << (4 * k + (l << place->word_bits));
    }
}

DEVICE void run_lane(Machine m, GLOBAL const lz_coded_stage *stage, count share, count row,
                     uint lane)
{
    const count lines = step_of(m)->lines, begin = share * (count)stage->share_step;
    const count end = LESSER(begin + (count)stage->share_chunks, (count)stage->chunks);
    Place place = {share};
    place.spacing = stage->spacing;
    place.word_bits = step_of(m)->word_bits;
    move_to_line(m, &place, row * lines);
    uint taken = 0; /* the cells of chunk c that have run */
#pragma unroll 1
    for (count c = begin + lane * (count)stage->lane_step; c < end;) {
        count chunk = c;
        if (lines > 1) {
            const count line = c / (count)stage->line_chunks;
            chunk -= line * (count)stage->line_chunks;
            move_to_line(m, &place, row * lines + line);
        }
        const uint elements = LESSER(4u >> place.word_bits, (uint)stage->width);
        const uint chunk_cells = (uint)stage->width << place.word_bits >> 2;
        const count stride = stage->stride;
        place.first = chunk * (count)stage->pitch + taken * elements * place.spacing;
        place.begins_chunk = taken == 0;
        if (chunk_cells > 1) {
            place.cell_step = elements * place.spacing;
            place.cells = LESSER((uint)stage->cells, chunk_cells - taken);
            taken = (taken + place.cells) & (chunk_cells - 1);
            place.ends_chunk = taken == 0 ? 1u << (place.cells - 1) : 0;
            c += taken == 0 ? stride : 0;
        } else {
            place.cell_step = stride * (count)stage->pitch;
            place.cells = stage->cells;
            while (c + (place.cells - 1) * stride >= end)
                place.cells--;
            place.ends_chunk = ~0u;
            c += place.cells * stride;
        }
        find_live(&place, elements, extent(m, 0));
        run_instructions(m, stage, &place);
    }
}

/* ---- Reductions ---- */

DEVICE void begin_reduction(Machine m, GLOBAL const lz_coded_reduction *reduction)
{
    const Value total = get(m, reduction->identity);
    set(m, reduction->total,
        reduction->compensated ? words(total.u32[0], total.u32[1], 0, 0) : total);
}

/* The first plane is free between stages. */
DEVICE void end_reduction(Machine m, GLOBAL const lz_coded_reduction *reduction, uint turn)
{
    const uint low = 1u << step_of(m)->lane_shift, high = low << step_of(m)->lane_bits;
    Value total = settle(reduction->compensated, get(m, reduction->total));
#define COMBINE(function) total = combine(total, m.memory->cells, low, high, function);
#define COMBINE_CASE(function) case function: COMBINE(function) break;
    switch (reduction->function) {
        INLINED_FOLDS(COMBINE_CASE)
    default:
        COMBINE(reduction->function)
    }
    if (turn > 0)
        total = apply(reduction->function, get(m, reduction->result), total, total);
    set(m, reduction->result, spread(total, step_of(m)->word_bits));
}

/* ---- Steps ---- */

/* A thread past the last row has no chunks, but must still reach every barrier. */
DEVICE void run_band(Machine m, count band)
{
    GLOBAL const lz_coded_step *step = step_of(m);
    const uint lane_bits = step->lane_bits, lane_shift = step->lane_shift;
    const uint rows = GROUP_SIZE >> lane_bits;
    const uint lane = THREAD >> lane_shift & ((1u << lane_bits) - 1);
    count row = band * rows + (lane_shift ? THREAD & (rows - 1) : THREAD >> lane_bits);
    const count share = row / (count)step->rows;
    row -= share * (count)step->rows;
#pragma unroll 1
    for (uint s = 0; s < (uint)step->stage_count; s++) {
        GLOBAL const lz_coded_stage *stage =
            (GLOBAL const lz_coded_stage *)(m.cells + step->stages) + s;
#define REDUCTION(k) ((GLOBAL const lz_coded_reduction *)(m.cells + stage->reductions) + (k))
#pragma unroll 1
        for (uint turn = 0; turn < (uint)stage->turns; turn++) {
#pragma unroll 1
            for (uint k = 0; k < (uint)stage->reduction_count; k++)
                begin_reduction(m, REDUCTION(k));
            if (share < (count)step->shares)
                run_lane(m, stage, share, row, turn * GROUP_SIZE + lane);
#pragma unroll 1
            for (uint k = 0; k < (uint)stage->reduction_count; k++)
                end_reduction(m, REDUCTION(k), turn);
        }
    }
}

DEVICE void run_interpret(GLOBAL const uchar *code, lz_interpret_arguments p,
                          LOCAL shared_memory *memory)
{
    uint4 stack[LZ_STACK_CELLS];
    Machine m = {memory, stack, (GLOBAL const uint4 *)code + p.first_cell};
    GLOBAL const uint4 *end = m.cells + p.cells;
    /* Brings the code into the cache all at once, where its steps would wait for it piecemeal. */
    if (p.groups == 1) {
        uint seen = 0;
        for (uint cell = 2 * THREAD; cell < p.cells; cell += 2 * GROUP_SIZE)
            seen ^= m.cells[cell].x;
        memory->cells[THREAD].u32[0] = seen;
    }
#pragma unroll 1
    for (; m.cells < end; m.cells += step_of(m)->cells) {
        const uint scalars = LESSER((uint)step_of(m)->scalar_count, (uint)LZ_SHARED_SCALARS);
#pragma unroll 1
        for (uint k = THREAD; k < scalars; k += GROUP_SIZE)
            memory->cells[PLANES * GROUP_SIZE + k].bits = m.cells[step_of(m)->scalars + k];
        BARRIER();
#pragma unroll 1
        for (count band = GROUP; band < (count)step_of(m)->bands; band += (count)p.groups)
            run_band(m, band);
        BARRIER();
    }
}
