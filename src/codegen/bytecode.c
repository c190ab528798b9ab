/* Translates a kernel's instructions into the stages of a step. */
#include "codegen/bytecode.h"

#include "codegen/translator.h"
#include "ir/op_table.h"
#include "ir/routine.h"

#include <stdlib.h>

static int interpreter_buffers(const lz_target *target)
{
    int64_t bytes = target->argument_bytes - (int64_t)sizeof(lz_interpret_arguments);
    return target->addressable
               ? 1
               : (int)lz_lesser(target->buffer_arguments, bytes / (int64_t)sizeof(lz_memory));
}

lz_kernel *lz_describe_interpreter(const lz_target *target, unsigned parts)
{
    int count = interpreter_buffers(target);
    lz_kernel kernel = {.form = {.routine = LZ_ROUTINE_INTERPRET,
                                 .routine_op = (uint8_t)parts,
                                 .wide = (parts & LZ_WITH_WIDE_POSITIONS) != 0,
                                 .argument_count = sizeof(lz_interpret_arguments) / sizeof(int64_t),
                                 .group_size = (uint16_t)target->group_size,
                                 .buffer_count = (uint16_t)count},
                        .buffers = malloc((size_t)count * sizeof(lz_kernel_buffer))};
    void *memory = kernel.buffers ? malloc(lz_kernel_bytes(&kernel)) : NULL;
    for (int i = 0; memory && i < count; i++)
        kernel.buffers[i] = (lz_kernel_buffer){LZ_UINT8, i > 0};
    lz_kernel *copy = memory ? lz_kernel_copy_to(memory, &kernel) : NULL;
    free(kernel.buffers);
    return copy;
}

/* ---- Instructions ---- */

static int new_value(lz_translator *t, lz_value_level kind)
{
    t->values[t->value_count] = (lz_step_value){kind, t->instruction_count, t->instruction_count};
    return t->value_count++;
}

static int use(lz_translator *t, int number)
{
    if (number >= 0)
        t->values[number].last_used = t->instruction_count;
    return number;
}

static int emit(lz_translator *t, lz_coded_instruction coded, const int *operands, int arity)
{
    lz_step_code *next = &t->instructions[t->instruction_count];
    *next = (lz_step_code){coded,
                           coded.code < LZ_CODE_STORE ? new_value(t, t->level) : LZ_NO_VALUE,
                           {LZ_NO_VALUE, LZ_NO_VALUE, LZ_NO_VALUE}};
    for (int k = 0; k < arity; k++)
        next->operands[k] = use(t, operands[k]);
    t->instruction_count++;
    return next->result;
}

static uint16_t function_for(lz_translator *t, lz_typed_op typed)
{
    t->parts |= lz_parts_for(typed);
    return (uint16_t)lz_opcode(typed);
}

static int apply(lz_translator *t, lz_typed_op typed, const int *operands)
{
    return emit(t,
                (lz_coded_instruction){.code = LZ_CODE_APPLY, .function = function_for(t, typed)},
                operands, lz_ops[typed.op].arity);
}

/* A 16-bit float takes float32's function, and then a cast rounds it. */
static int emit_op(lz_translator *t, lz_typed_op typed, const int *operands)
{
    if (typed.op == LZ_OP_CAST || typed.op == LZ_OP_BITCAST)
        return typed.operand == typed.result ? operands[0] : apply(t, typed, operands);
    lz_op_form form = lz_op_form_of(typed.op, typed.operand);
    int result = apply(t, (lz_typed_op){typed.op, form.dtype, typed.result}, operands);
    return form.rounds ? apply(t, (lz_typed_op){LZ_OP_CAST, form.dtype, typed.operand},
                               (int[LZ_MAX_ARITY]){result})
                       : result;
}

static int bitcast(lz_translator *t, int operand, lz_dtype from, lz_dtype to)
{
    return emit_op(t, (lz_typed_op){LZ_OP_BITCAST, from, to}, (int[LZ_MAX_ARITY]){operand});
}

static lz_coded_instruction with_access(const lz_translator *t, int code, lz_dtype dtype,
                                        int access)
{
    return (lz_coded_instruction){.code = code,
                                  .function = lz_dtypes[dtype].size +
                                              (lz_is_complex(dtype) ? LZ_IN_HALVES : 0),
                                  .c = t->first_access + (access * t->access_cells)};
}

static int emit_read(lz_translator *t, const lz_instruction *given, const int *operands)
{
    bool gathers = given->kind == LZ_DO_GATHER;
    lz_dtype dtype = given->dtype;
    int bits = emit(t, with_access(t, gathers ? LZ_CODE_GATHER : LZ_CODE_LOAD, dtype, given->slot),
                    (int[]){LZ_NO_VALUE, operands[0]}, gathers ? 2 : 0);
    if (dtype == LZ_BOOL || lz_is_half(dtype))
        return bitcast(t, bits, dtype == LZ_BOOL ? LZ_UINT8 : LZ_UINT16, dtype);
    return bits;
}

static void emit_write(lz_translator *t, const lz_instruction *given, int *operands)
{
    lz_dtype dtype = given->dtype;
    lz_coded_instruction coded = with_access(
        t, given->kind == LZ_DO_STORE ? LZ_CODE_STORE : LZ_CODE_PUT, dtype, given->slot);
    if (given->kind == LZ_DO_SCATTER && given->op != LZ_OP_COPY) {
        coded.code = LZ_CODE_UPDATE;
        coded.c |= (unsigned)function_for(t, (lz_typed_op){given->op, dtype, dtype}) << 16;
        t->parts |= LZ_WITH_ATOMICS;
    } else if (lz_is_half(dtype)) {
        operands[0] = bitcast(t, operands[0], dtype, LZ_UINT16);
    }
    emit(t, coded, operands, given->arity);
}

/* Its values last for the whole stage, so they are made before any of that. */
static void add_reduction(lz_translator *t, int index, int64_t turns)
{
    const lz_instruction *given = lz_at(&t->e, index);
    lz_typed_op typed = {given->op, given->dtype, given->dtype};
    bool compensated = lz_is_compensated(&t->e, index);
    lz_step_fold *r = &t->reductions[t->reduction_count++];
    r->coded = (lz_coded_reduction){function_for(t, typed),
                                    compensated ? lz_dtypes[given->dtype].register_size : 0};
    r->identity = use(t, t->value_of[given->operands[1]]);
    r->total = new_value(t, LZ_OF_ROW);
    r->result = turns > 1 ? new_value(t, LZ_OF_ROW) : r->total;
    r->part = compensated && t->e.form->width > lz_elements_in_cell(t) ? new_value(t, LZ_OF_ROW)
                                                                       : LZ_NO_VALUE;
}

/* Its c is the number of its reduction, until that has a cell. */
static int emit_fold(lz_translator *t, const int *operands)
{
    const lz_step_fold *r = &t->reductions[t->next_fold];
    emit(t,
         (lz_coded_instruction){.c = t->next_fold++, LZ_CODE_FOLD, .function = r->coded.function},
         operands, 1);
    return r->result;
}

static int value_for(lz_translator *t, int index)
{
    const lz_instruction *given = lz_at(&t->e, index);
    int operands[LZ_MAX_ARITY] = {0};
    for (int k = 0; k < given->arity; k++)
        operands[k] = t->value_of[given->operands[k]];
    switch (given->kind) {
    case LZ_DO_SCALAR:
        return -1 - given->slot;
    case LZ_DO_LOAD:
    case LZ_DO_GATHER:
        return emit_read(t, given, operands);
    case LZ_DO_INDEX:
        return emit(t, with_access(t, LZ_CODE_INDEX, LZ_INT64, given->slot), operands, 0);
    case LZ_DO_OP: {
        lz_dtype operand = lz_at(&t->e, given->operands[given->op == LZ_OP_WHERE])->dtype;
        return emit_op(t, (lz_typed_op){given->op, operand, given->dtype}, operands);
    }
    case LZ_DO_CHECK:
        emit(t, with_access(t, LZ_CODE_CHECK, LZ_INT32, t->e.form->access_count), operands + 1, 2);
        return operands[0];
    case LZ_DO_REDUCE:
        return emit_fold(t, operands);
    default:
        emit_write(t, given, operands);
        return LZ_NO_VALUE;
    }
}

static void translate(lz_translator *t, int index)
{
    t->value_of[index] = value_for(t, index);
}

/* ---- Stages ---- */

static lz_coded_stage *begin_stage(lz_translator *t, lz_coded_stage walk, lz_value_level kind)
{
    lz_coded_stage *stage = &t->stages[t->step.stage_count];
    *stage = walk;
    stage->instructions = t->instruction_count;
    stage->reductions = t->reduction_count;
    t->level = kind;
    return stage;
}

/* A stage is repeated, so it keeps to its end what it uses of the first `lasting` values. */
static void end_stage(lz_translator *t, lz_coded_stage *stage, int lasting)
{
    stage->instruction_count = t->instruction_count - stage->instructions;
    stage->reduction_count = t->reduction_count - stage->reductions;
    t->step.stage_count += stage->instruction_count > 0;
    for (int i = 0; i < lasting; i++)
        if (t->values[i].last_used >= stage->instructions)
            t->values[i].last_used = t->instruction_count;
}

static int64_t product(const lz_translator *t, int from, int to)
{
    int64_t size = 1;
    for (int d = from; d < to; d++)
        size *= t->geometry->extents[d];
    return size;
}

/* With no order to keep, a chunk is a cell. Each run of a row that the lanes take at a time is a
 * share, which is known only once the values have their registers. */
static lz_coded_stage walk_of_map(lz_translator *t)
{
    /* Enough to fill a large device several times over; with fewer, more threads are better. */
    enum { MANY_POINTS = 1 << 21, TILE_LANES = 8 };
    int64_t length = t->geometry->extents[t->e.last], width = lz_elements_in_cell(t);
    t->step.rows = product(t, 0, t->e.last);
    int64_t cells = t->step.rows * length >= MANY_POINTS ? LZ_MOST_CELLS_AT_A_TIME : 1;
    int most = (int)lz_lesser(t->e.form->tiled ? TILE_LANES : INT32_MAX, t->e.target->group_size);
    int64_t lanes = 1;
    for (; lanes < most && lanes * width * (lanes < TILE_LANES ? 1 : cells) < length; lanes *= 2)
        t->step.lane_bits++;
    bool spaced = t->e.form->chunking == LZ_CHUNKS_SPACED;
    return (lz_coded_stage){.turns = 1,
                            .chunks = spaced ? length : lz_divide_up(length, width),
                            .lane_step = 1,
                            .stride = spaced ? lanes * width : lanes,
                            .width = width,
                            .spacing = spaced ? lanes : 1,
                            .pitch = spaced ? 1 : width,
                            .cells = cells};
}

/* The instruction after which a write can run: once it has its operands, and nothing is left to
 * read its memory. A join would otherwise hold all that it loads until its stores. */
static int earliest_place(const lz_translator *t, const int *last_read, int index)
{
    const lz_instruction *write = lz_at(&t->e, index);
    int memory = t->memories[t->e.kernel->accesses[write->slot].buffer];
    int place = (int)lz_larger(write->operands[0], write->operands[write->arity - 1]);
    for (int buffer = 0; buffer < t->e.form->buffer_count; buffer++)
        if (t->memories[buffer] == memory && last_read[buffer] > place)
            place = last_read[buffer];
    return place;
}

/* `scratch` has a zero for each instruction and each buffer. */
static void translate_map(lz_translator *t, int *scratch)
{
    int count = t->e.form->instruction_count;
    /* For each instruction, the write that is moved to just after it, or 0. */
    int *follower = scratch, *last_read = scratch + count;
    for (int i = 0; i < count && !t->e.form->sequential; i++) {
        const lz_instruction *given = lz_at(&t->e, i);
        if (given->kind == LZ_DO_LOAD || given->kind == LZ_DO_GATHER)
            last_read[t->e.kernel->accesses[given->slot].buffer] = i;
        if (!lz_writes(given))
            continue;
        int place = earliest_place(t, last_read, i);
        follower[i] = follower[place];
        follower[place] = i;
    }
    lz_coded_stage *stage = begin_stage(t, walk_of_map(t), LZ_ALONG_ROW);
    for (int i = 0; i < count; i++) {
        if (lz_writes(lz_at(&t->e, i)) && !t->e.form->sequential)
            continue;
        translate(t, i);
        for (int write = follower[i]; write; write = follower[write])
            translate(t, write);
    }
    end_stage(t, stage, 0);
}

/* The chunks that reduce.c gives each lane. */
static lz_coded_stage walk_of_pass(lz_translator *t)
{
    const lz_kernel_form *form = t->e.form;
    int64_t lanes = (int64_t)1 << t->geometry->lane_bits;
    int64_t turns = lz_divide_up(lanes, t->e.target->group_size);
    t->step.lane_bits = __builtin_ctzll((uint64_t)(lanes / turns));
    t->step.lane_shift = t->geometry->lane_shift;
    t->step.shares = form->split ? t->geometry->extents[0] : 1;
    t->step.rows = product(t, form->split, form->outer_rank);
    t->step.lines = product(t, form->outer_rank, t->e.last);

    int64_t line_chunks = lz_divide_up(t->geometry->extents[t->e.last], form->width);
    int64_t chunks = t->step.lines * line_chunks;
    int64_t share = lz_divide_up(chunks, t->step.shares * lanes) * lanes;
    bool interleaved = lz_interleaves_shares(&t->e), spaced = lz_is_spaced(&t->e);
    return (lz_coded_stage){.turns = turns,
                            .chunks = chunks,
                            .line_chunks = line_chunks,
                            .share_step = interleaved ? lanes : share,
                            .share_chunks = interleaved ? chunks : share,
                            .lane_step = 1,
                            .stride = interleaved ? t->step.shares * lanes : lanes,
                            .width = form->width,
                            .spacing = spaced ? line_chunks : 1,
                            .pitch = spaced ? 1 : form->width,
                            .cells = t->step.lines > 1 && form->width <= lz_elements_in_cell(t)
                                         ? 1
                                         : LZ_MOST_CELLS_AT_A_TIME};
}

static void translate_pass(lz_translator *t, lz_coded_stage walk, const uint8_t *roles)
{
    lz_coded_stage *stage = begin_stage(t, walk, LZ_ALONG_ROW);
    for (int i = 0; i < t->e.form->instruction_count; i++)
        if (roles[i] && lz_at(&t->e, i)->kind == LZ_DO_REDUCE)
            add_reduction(t, i, walk.turns);
    int lasting = t->value_count;
    for (int i = 0; i < t->e.form->instruction_count; i++)
        if (roles[i])
            translate(t, i);
    end_stage(t, stage, lasting);
}

/* Each lane has a row's values in every element. Those after the last pass are only stored, which
 * the first lane does. */
static void translate_row(lz_translator *t, int phase, bool last)
{
    lz_coded_stage *stage = begin_stage(t,
                                        (lz_coded_stage){.turns = 1,
                                                         .chunks = 1,
                                                         .line_chunks = 1,
                                                         .share_chunks = 1,
                                                         .lane_step = last,
                                                         .stride = 1,
                                                         .width = last ? 1 : lz_elements_in_cell(t),
                                                         .cells = 1},
                                        LZ_OF_ROW);
    int lasting = t->value_count;
    for (int i = 0; i < t->e.form->instruction_count; i++) {
        const lz_instruction *given = lz_at(&t->e, i);
        bool due = given->kind == LZ_DO_STORE ? last : given->phase == phase;
        if (due && !given->inner && given->kind != LZ_DO_REDUCE)
            translate(t, i);
    }
    end_stage(t, stage, lasting);
}

/* `roles` has a row of zeros for each pass. */
static void translate_reduction(lz_translator *t, uint8_t *roles, int passes)
{
    lz_coded_stage walk = walk_of_pass(t);
    for (int pass = 0; pass < passes; pass++) {
        translate_row(t, pass, false);
        lz_assign_roles(&t->e, roles, pass, passes, false);
        translate_pass(t, walk, roles + ((size_t)pass * t->e.form->instruction_count));
    }
    translate_row(t, passes, true);
}

bool lz_translate(const lz_kernel *kernel, const lz_geometry *geometry, const int *memories,
                  const lz_target *target, lz_bytecode **bytecode)
{
    const lz_kernel_form *form = &kernel->form;
    *bytecode = NULL;
    if (form->routine || form->fast_math ||
        (!target->addressable && form->buffer_count >= interpreter_buffers(target)))
        return true;
    lz_translator t = {{NULL, target, kernel, form, form->outer_rank + form->inner_rank - 1},
                       geometry,
                       memories,
                       .step.lines = 1,
                       .parts = form->wide ? LZ_WITH_WIDE_POSITIONS : 0};
    size_t count = form->instruction_count, passes = (size_t)lz_kernel_passes(kernel);
    for (size_t i = 0; i < count; i++)
        t.step.word_bits =
            lz_larger(t.step.word_bits, lz_words_of(kernel->instructions[i].dtype) / 2);
    lz_place_step_data(&t);

    /* In each pass an instruction becomes at most two, and a reduction makes four values. */
    size_t most = 4 * count * (passes + 1), stages = (2 * passes) + 1;
    t.stages = calloc(1, (stages * sizeof *t.stages) + (most * sizeof *t.values) +
                             (most * sizeof *t.instructions) + (count * sizeof *t.reductions) +
                             (((2 * count) + form->buffer_count) * sizeof(int)) + (passes * count));
    if (!t.stages)
        return false;
    t.values = (lz_step_value *)(t.stages + stages);
    t.instructions = (lz_step_code *)(t.values + most);
    t.reductions = (lz_step_fold *)(t.instructions + most);
    t.value_of = (int *)(t.reductions + count);
    if (passes > 0)
        translate_reduction(&t, (uint8_t *)(t.value_of + count), (int)passes);
    else
        translate_map(&t, t.value_of + count);
    bool made = lz_lay_out_step(&t, bytecode);
    free(t.stages);
    return made;
}
