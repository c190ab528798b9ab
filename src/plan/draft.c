/* Turns a group into the instructions of its kernel, or of two if its reductions are split. */
#include "plan/group.h"
#include "plan/schedule.h"

#include <string.h>

typedef struct builder {
    lz_planner *planner;
    lz_draft draft;
} builder;

static int emit(builder *b, lz_instruction instruction)
{
    LZ_PUSH(&b->planner->scratch, b->draft.instructions, b->draft.instruction_count, instruction);
    return b->draft.instruction_count - 1;
}

static int emit_access(builder *b, lz_instruction instruction, lz_draft_access access)
{
    instruction.slot = (uint16_t)b->draft.access_count;
    LZ_PUSH(&b->planner->scratch, b->draft.accesses, b->draft.access_count, access);
    return emit(b, instruction);
}

static int emit_scalar(builder *b, lz_dtype dtype, int index)
{
    uint16_t slot = (uint16_t)b->draft.scalar_count;
    LZ_PUSH(&b->planner->scratch, b->draft.scalars, b->draft.scalar_count, index);
    return emit(b, (lz_instruction){LZ_DO_SCALAR, .dtype = dtype, .slot = slot});
}

static lz_draft_access access_to(int slot, const lz_view *map)
{
    lz_draft_access access = {slot, {map->offset}};
    memcpy(access.map.strides, map->strides, (size_t)map->rank * sizeof *map->strides);
    return access;
}

static lz_instruction store_of(lz_dtype dtype, int value)
{
    return (lz_instruction){LZ_DO_STORE, .dtype = dtype, .arity = 1, .operands = {(uint16_t)value}};
}

static void begin_draft(builder *b, lz_planner *planner, const lz_view *space)
{
    *b = (builder){planner, {space->rank}};
    memcpy(b->draft.shape, space->shape, (size_t)space->rank * sizeof *space->shape);
}

/* ---- A group's members ---- */

/* Stores wait here for the end of the kernel, so that every load comes before them. */
typedef struct late_store {
    lz_instruction instruction;
    lz_draft_access access;
} late_store;

typedef struct group_builder {
    builder base;
    late_store *stores;
    int store_count;
} group_builder;

static late_store *find_store(const group_builder *g, const lz_draft_access *access)
{
    for (int i = 0; i < g->store_count; i++)
        if (g->stores[i].instruction.kind == LZ_DO_STORE &&
            g->stores[i].access.slot == access->slot &&
            memcmp(&g->stores[i].access.map, &access->map, sizeof access->map) == 0)
            return &g->stores[i];
    return NULL;
}

static void add_store(group_builder *g, lz_instruction instruction, lz_vertex *vertex,
                      const lz_view *map)
{
    lz_draft_access access = access_to(lz_slot_of(g->base.planner, vertex), map);
    late_store *replaced = find_store(g, &access);
    if (g->base.draft.sequential)
        emit_access(&g->base, instruction, access);
    else if (replaced)
        replaced->instruction = instruction;
    else
        LZ_PUSH(&g->base.planner->scratch, g->stores, g->store_count,
                (late_store){instruction, access});
}

static uint16_t operand_value(group_builder *g, const lz_member *member, int index)
{
    const lz_edge *edge = &member->vertex->edges[index];
    if (!edge->source)
        return (uint16_t)emit_scalar(&g->base, edge->dtype, edge->scalar);
    lz_demand *demand = member->demands[index];
    if (demand->member)
        return (uint16_t)demand->member->value;
    if (demand->value < 0) {
        lz_draft_access access = access_to(lz_slot_of(g->base.planner, edge->source), demand->map);
        const late_store *written = find_store(g, &access);
        demand->value =
            written
                ? written->instruction.operands[0]
                : emit_access(&g->base, (lz_instruction){LZ_DO_LOAD, .dtype = edge->dtype}, access);
    }
    return (uint16_t)demand->value;
}

static lz_instruction instruction_for(group_builder *g, const lz_member *member,
                                      lz_instruction_kind kind, int first_edge)
{
    const lz_vertex *vertex = member->vertex;
    lz_instruction instruction = {kind, (uint8_t)vertex->op, vertex->dtype};
    for (int i = first_edge; i < vertex->edge_count; i++)
        instruction.operands[instruction.arity++] = operand_value(g, member, i);
    return instruction;
}

/* Each gives the member's value, or -1 for a write. */

static int emit_map(group_builder *g, const lz_member *member)
{
    return member->vertex->op == LZ_OP_COPY
               ? operand_value(g, member, 0)
               : emit(&g->base, instruction_for(g, member, LZ_DO_OP, 0));
}

static int emit_iota(group_builder *g, const lz_member *member)
{
    return emit_access(&g->base, instruction_for(g, member, LZ_DO_INDEX, 0),
                       access_to(LZ_NO_SLOT, member->map));
}

static int emit_gather(group_builder *g, const lz_member *member)
{
    lz_instruction gather = instruction_for(g, member, LZ_DO_GATHER, 1);
    int slot = lz_slot_of(g->base.planner, member->vertex->edges[0].source);
    return emit_access(&g->base, gather, access_to(slot, member->edge_maps[0]));
}

static int emit_check(group_builder *g, const lz_member *member)
{
    lz_instruction check = instruction_for(g, member, LZ_DO_CHECK, 0);
    check.operands[check.arity++] =
        (uint16_t)emit_scalar(&g->base, LZ_INT32, member->vertex->fault_word);
    return emit(&g->base, check);
}

static int emit_reduce(group_builder *g, const lz_member *member)
{
    return emit(&g->base, instruction_for(g, member, LZ_DO_REDUCE, 0));
}

static int emit_update(group_builder *g, const lz_member *member)
{
    lz_vertex *vertex = member->vertex;
    add_store(g, store_of(vertex->dtype, operand_value(g, member, 1)), vertex,
              member->edge_maps[0]);
    return -1;
}

static int emit_scatter(group_builder *g, const lz_member *member)
{
    lz_instruction scatter = instruction_for(g, member, LZ_DO_SCATTER, 2);
    scatter.operands[scatter.arity++] = operand_value(g, member, 1);
    add_store(g, scatter, member->vertex, member->edge_maps[0]);
    return -1;
}

#define LZ_NO_LOWERING NULL
#define LZ_IN_KERNEL(name) emit_##name
#define LZ_AS_PARTS(name) NULL
#define LZ_AS_STEPS(name) NULL
static int (*const emitters[])(group_builder *g,
                               const lz_member *member) = {LZ_NODE_KINDS(LZ_LOWERING_OF)};

static void emit_member(group_builder *g, lz_member *member)
{
    lz_vertex *vertex = member->vertex;
    member->value = emitters[vertex->kind](g, member);
    if (!member->stored || lz_is_write(vertex->kind))
        return;
    add_store(g, store_of(vertex->dtype, member->value), vertex, member->map);
    g->base.draft.packs += (vertex->flags & LZ_NODE_PACK) != 0;
}

/* ---- Splitting reductions ----
 *
 * The first kernel folds each share of a row into a partial result, and makes the inner stores. The
 * second folds the partial results, and does all that follows from them. */

typedef struct split {
    const lz_draft *whole;
    int outer_rank;
    int64_t rows, shares;
    int *partials; /* for each reduction, their slot */
} split;

static bool *needed_instructions(builder *b, const lz_draft *whole, bool first)
{
    bool *needed = LZ_NEW(&b->planner->scratch, bool, whole->instruction_count);
    for (int i = whole->instruction_count - 1; i >= 0; i--) {
        const lz_instruction *instruction = &whole->instructions[i];
        bool reduces = instruction->kind == LZ_DO_REDUCE;
        needed[i] |= lz_writes(instruction) ? instruction->inner == first : reduces && first;
        for (int k = reduces && !first; needed[i] && k < instruction->arity; k++)
            needed[instruction->operands[k]] = true;
    }
    return needed;
}

/* The share is the first axis of the first kernel, and the last of the second. */
static lz_draft_access with_share_axis(const split *s, lz_draft_access access, bool first,
                                       int64_t stride)
{
    int64_t *strides = access.map.strides;
    if (first)
        memmove(strides + 1, strides, (size_t)s->whole->rank * sizeof *strides);
    strides[first ? 0 : s->outer_rank] = stride;
    return access;
}

static lz_draft_access partial_access(const split *s, int reduction, bool first)
{
    lz_view rows;
    lz_view_init(&rows, s->outer_rank, s->whole->shape);
    return with_share_axis(s, access_to(s->partials[reduction], &rows), first, s->rows);
}

static void copy_instructions(builder *b, const split *s, bool first)
{
    const lz_draft *whole = s->whole;
    const bool *needed = needed_instructions(b, whole, first);
    int *copies = LZ_NEW(&b->planner->scratch, int, whole->instruction_count);
    for (int i = 0; i < whole->instruction_count; i++) {
        lz_instruction instruction = whole->instructions[i];
        if (!needed[i])
            continue;
        for (int k = 0; k < instruction.arity; k++)
            instruction.operands[k] = (uint16_t)copies[instruction.operands[k]];
        if (instruction.kind == LZ_DO_REDUCE && !first)
            instruction.operands[0] =
                (uint16_t)emit_access(b, (lz_instruction){LZ_DO_LOAD, .dtype = instruction.dtype},
                                      partial_access(s, i, first));

        if (instruction.kind == LZ_DO_SCALAR)
            copies[i] = emit_scalar(b, instruction.dtype, whole->scalars[instruction.slot]);
        else if (lz_has_access(&instruction))
            copies[i] = emit_access(
                b, instruction, with_share_axis(s, whole->accesses[instruction.slot], first, 0));
        else
            copies[i] = emit(b, instruction);
    }
    for (int i = 0; first && i < whole->instruction_count; i++)
        if (whole->instructions[i].kind == LZ_DO_REDUCE)
            emit_access(b, store_of(whole->instructions[i].dtype, copies[i]),
                        partial_access(s, i, first));
}

static void launch_split(lz_planner *planner, const lz_draft *whole, int64_t shares)
{
    int outer_rank = __builtin_ctz(whole->reduced);
    split s = {whole, outer_rank, lz_shape_size(outer_rank, whole->shape), shares,
               LZ_NEW(&planner->scratch, int, whole->instruction_count)};
    for (int i = 0; i < whole->instruction_count; i++)
        if (whole->instructions[i].kind == LZ_DO_REDUCE)
            s.partials[i] = lz_new_storage(planner, whole->instructions[i].dtype, s.rows * shares);

    builder first = {planner,
                     {whole->rank + 1,
                      {shares},
                      whole->reduced << 1,
                      whole->fast_math,
                      .split = true,
                      .packs = whole->packs}};
    memcpy(first.draft.shape + 1, whole->shape, (size_t)whole->rank * sizeof *whole->shape);
    copy_instructions(&first, &s, true);
    lz_draft_find_levels(&first.draft);
    lz_draft_launch(planner, &first.draft);

    builder second = {planner, {outer_rank + 1, {0}, 1U << outer_rank, whole->fast_math}};
    memcpy(second.draft.shape, whole->shape, (size_t)outer_rank * sizeof *whole->shape);
    second.draft.shape[outer_rank] = shares;
    copy_instructions(&second, &s, false);
    lz_draft_arrange(&second.draft);
    lz_draft_launch(planner, &second.draft);
}

void lz_plan_kernels(lz_planner *planner, const lz_group *group)
{
    group_builder g = {0};
    begin_draft(&g.base, planner, &group->space);
    lz_draft *draft = &g.base.draft;
    draft->reduced = group->reduced;
    draft->fast_math = group->math == LZ_MATH_FAST;
    for (int i = 0; i < group->member_count; i++)
        draft->sequential |= group->space.rank == 0 && lz_is_write(group->members[i]->vertex->kind);

    for (int i = group->member_count - 1; i >= 0; i--)
        emit_member(&g, group->members[i]);
    for (int i = 0; i < g.store_count; i++)
        emit_access(&g.base, g.stores[i].instruction, g.stores[i].access);

    lz_draft_arrange(draft);
    int64_t shares = group->split ? lz_draft_shares(planner->target, draft) : 1;
    if (shares > 1)
        launch_split(planner, draft, shares);
    else
        lz_draft_launch(planner, draft);
}

void lz_add_slice_copies(lz_planner *planner, lz_dtype dtype, int to, int64_t offset, int from,
                         const lz_view *slices, int count)
{
    builder b;
    begin_draft(&b, planner, slices);
    b.draft.purpose = LZ_FOR_COPY;
    for (int i = 0; i < count; i++)
        emit_access(&b, (lz_instruction){LZ_DO_LOAD, .dtype = dtype}, access_to(from, &slices[i]));
    lz_view dense;
    lz_view_init(&dense, slices->rank, slices->shape);
    for (int i = 0; i < count; i++) {
        dense.offset = offset + (i * lz_view_size(slices));
        emit_access(&b, store_of(dtype, i), access_to(to, &dense));
    }
    lz_draft_arrange(&b.draft);
    lz_draft_launch(planner, &b.draft);
}
