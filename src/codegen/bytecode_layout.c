/* Gives a step's values their locations, and writes its cells. */
#include "codegen/translator.h"

#include <stdlib.h>

/* ---- Locations ---- */

/* Each value takes the lowest register of its level that is free. False if they cannot all fit. */
static bool assign_registers(lz_translator *t)
{
    int planes = lz_interpreter_planes(t->e.target);
    t->registers[LZ_ALONG_ROW] = 1; /* for the lanes to exchange their totals in */
    int busy_until[LZ_LEVELS][LZ_STACK_CELLS] = {0};
    for (lz_step_value *v = t->values; v < t->values + t->value_count; v++) {
        while (v->place < LZ_STACK_CELLS && busy_until[v->level][v->place] > v->made_at)
            v->place++;
        if (v->place == LZ_STACK_CELLS)
            return false;
        busy_until[v->level][v->place] = v->last_used;
        t->registers[v->level] = (int)lz_larger(t->registers[v->level], v->place + 1);
    }
    t->cells = (int)lz_lesser((planes - t->registers[LZ_OF_ROW]) / t->registers[LZ_ALONG_ROW],
                              LZ_MOST_CELLS_AT_A_TIME);
    if (t->cells < 1 || t->e.form->scalar_count > LZ_SHARED_SCALARS) {
        t->cells = 1;
        t->scratch = LZ_MAX_ARITY;
    }
    return planes >= t->scratch &&
           t->scratch + (t->registers[LZ_ALONG_ROW] * t->cells) + t->registers[LZ_OF_ROW] <=
               planes + LZ_STACK_CELLS;
}

static unsigned plane_location(const lz_translator *t, int plane)
{
    return (unsigned)(plane * t->e.target->group_size) | LZ_FOR_EACH_THREAD;
}

static unsigned location_of(const lz_translator *t, int number)
{
    int planes = lz_interpreter_planes(t->e.target);
    if (number == LZ_NO_VALUE)
        return plane_location(t, 0);
    if (number < 0) {
        int slot = -1 - number;
        return slot < LZ_SHARED_SCALARS ? (unsigned)((planes * t->e.target->group_size) + slot)
                                        : (unsigned)(t->step.scalars + slot) | LZ_IN_STEP;
    }
    const lz_step_value *v = &t->values[number];
    int plane =
        t->scratch + (v->level == LZ_OF_ROW ? (t->registers[LZ_ALONG_ROW] * t->cells) + v->place
                                            : v->place * t->cells);
    if (plane >= planes)
        return (unsigned)(plane - planes) | LZ_ON_STACK;
    return plane_location(t, plane) | (v->level == LZ_OF_ROW ? 0 : LZ_FOR_EACH_CELL);
}

/* ---- Laying it out ---- */

_Static_assert(sizeof(lz_coded_instruction) == LZ_CELL_BYTES &&
                   sizeof(lz_coded_reduction) % LZ_CELL_BYTES == 0,
               "each is named by its cell");

static int cells_for(size_t bytes)
{
    return (int)lz_divide_up((int64_t)bytes, LZ_CELL_BYTES);
}

/* All that the instructions refer to comes before them. */
void lz_place_step_data(lz_translator *t)
{
    enum { FEWEST_AXES = 3 };
    const lz_kernel_form *form = t->e.form;
    t->step.rank = t->e.last + 1 - form->split;
    size_t axes = (size_t)lz_larger(t->step.rank, FEWEST_AXES) * sizeof(long);
    t->first_access = cells_for(sizeof(lz_coded_step) + axes);
    t->access_cells = cells_for(sizeof(lz_coded_access) + axes);
    t->step.scalars = t->first_access + ((form->access_count + form->checks) * t->access_cells);
    t->step.scalar_count = form->scalar_count;
    t->step.stages = t->step.scalars + form->scalar_count;
}

static void write_axes(const lz_translator *t, long *to, const int64_t *from)
{
    for (int d = 0; d < t->step.rank; d++)
        to[d] = from[t->e.last - d];
}

static void write_data(const lz_translator *t, lz_bytecode *bytecode)
{
    lz_coded_step *step = memcpy(bytecode->cells, &t->step, sizeof *step);
    write_axes(t, (long *)(step + 1), t->geometry->extents);
    for (int i = 0; i < t->e.form->access_count; i++) {
        const lz_map *map = &t->geometry->maps[i];
        lz_coded_access *access = lz_coded_access_at(bytecode, bytecode->cells, i);
        access->offset = map->offset;
        access->share_stride = t->e.form->split ? map->strides[0] : 0;
        write_axes(t, (long *)(access + 1), map->strides);
    }
}

static void append(lz_translator *t, lz_code_cell *cells, lz_coded_instruction coded)
{
    memcpy(&cells[t->step.cells++], &coded, sizeof coded);
}

static void append_move(lz_translator *t, lz_code_cell *cells, unsigned from, unsigned to)
{
    append(t, cells, (lz_coded_instruction){from, to, .code = LZ_CODE_MOVE});
}

/* What is not in shared memory passes through the scratch planes. */
static void write_instruction(lz_translator *t, lz_code_cell *cells, const lz_step_code *next)
{
    lz_coded_instruction coded = next->coded;
    unsigned *operands[] = {&coded.a, &coded.b, &coded.c};
    for (int k = 0; k < LZ_MAX_ARITY - (coded.code != LZ_CODE_APPLY); k++) {
        *operands[k] = location_of(t, next->operands[k]);
        if (*operands[k] >= LZ_ON_STACK) {
            append_move(t, cells, *operands[k], plane_location(t, k));
            *operands[k] = plane_location(t, k);
        }
    }
    unsigned result = location_of(t, next->result);
    if (result < LZ_ON_STACK)
        coded.result = (result & LZ_CELL_NUMBER) / (unsigned)t->e.target->group_size;
    append(t, cells, coded);
    if (result >= LZ_ON_STACK)
        append_move(t, cells, plane_location(t, 0), result);
}

static void write_stage(lz_translator *t, lz_code_cell *cells, lz_coded_stage *stage)
{
    int64_t first_reduction = stage->reductions, first = stage->instructions;
    int reduction_cells = cells_for(sizeof(lz_coded_reduction));
    stage->reductions = t->step.cells;
    for (int i = 0; i < stage->reduction_count; i++, t->step.cells += reduction_cells) {
        lz_step_fold *r = &t->reductions[first_reduction + i];
        r->coded.identity = location_of(t, r->identity);
        r->coded.total = location_of(t, r->total);
        r->coded.part = location_of(t, r->part);
        r->coded.result = location_of(t, r->result);
        memcpy(&cells[t->step.cells], &r->coded, sizeof r->coded);
    }
    stage->instructions = t->step.cells;
    for (int i = 0; i < stage->instruction_count; i++) {
        lz_step_code *next = &t->instructions[first + i];
        if (next->coded.code == LZ_CODE_FOLD)
            next->coded.c =
                stage->reductions + ((next->coded.c - first_reduction) * reduction_cells);
        write_instruction(t, cells, next);
    }
    stage->instruction_count = t->step.cells - stage->instructions;
    stage->cells = lz_lesser(stage->cells, t->cells);
}

/* Combining a row's lanes takes about as long as this many instructions; finding the row, half. */
enum { COMBINE_WORK = 6 };

static int64_t work_of(const lz_translator *t, const lz_coded_stage *stage)
{
    int64_t cells = lz_divide_up(stage->share_chunks, stage->stride) *
                    lz_divide_up(stage->width, lz_elements_in_cell(t));
    return stage->turns * ((lz_divide_up(cells, stage->cells) * stage->instruction_count) +
                           (stage->reduction_count * COMBINE_WORK));
}

static void share_map(lz_translator *t, lz_coded_stage *stage)
{
    /* A thread of a large step takes about this many cells, to spread the cost of finding them. */
    enum { CELLS_IN_SHARE = 8 };
    int64_t cells = stage->cells > 1 ? lz_round_up(CELLS_IN_SHARE, t->cells) : 1;
    stage->share_step = stage->share_chunks = lz_lesser(cells * stage->stride, stage->chunks);
    t->step.shares = lz_divide_up(stage->chunks, stage->share_step);
}

bool lz_lay_out_step(lz_translator *t, lz_bytecode **bytecode)
{
    lz_coded_step *step = &t->step;
    if (!assign_registers(t))
        return true;
    if (t->e.form->inner_rank == 0)
        share_map(t, t->stages);
    step->bands =
        lz_divide_up(step->shares * step->rows, t->e.target->group_size >> step->lane_bits);
    step->cells = step->stages + cells_for((size_t)step->stage_count * sizeof *t->stages);
    int64_t most = step->cells +
                   cells_for((size_t)t->reduction_count * sizeof(lz_coded_reduction)) +
                   ((int64_t)t->instruction_count * (t->scratch ? LZ_MAX_ARITY + 2 : 1));
    if (most > LZ_MOST_CODE_CELLS)
        return true;
    lz_bytecode *made = *bytecode = calloc(1, sizeof *made + ((size_t)most * LZ_CELL_BYTES));
    if (!made)
        return false;
    *made = (lz_bytecode){t->parts, COMBINE_WORK / 2, t->first_access, t->access_cells};
    for (lz_coded_stage *stage = t->stages; stage < t->stages + step->stage_count; stage++) {
        write_stage(t, made->cells, stage);
        made->band_work += work_of(t, stage);
    }
    memcpy(&made->cells[step->stages], t->stages, (size_t)step->stage_count * sizeof *t->stages);
    write_data(t, made);
    return true;
}
