/* The loops of a kernel that reduces rows.
 *
 * Some lanes of a work-group share each row. In each pass they fold their chunks of it, then
 * combine their totals so that all of them have the result, then each computes what follows for the
 * row. How many lanes there are, and which threads they are, is an argument: one kernel serves long
 * rows, short ones and columns. */
#include "codegen/fused.h"

#include <stdlib.h>

static bool has_lanes(const lz_emitter *e)
{
    return e->form->group_size > 1;
}

/* ---- What each pass does ---- */

/* Stores go in the last pass, since they may overwrite what the passes read. */
static bool ends_in_pass(const lz_instruction *instruction, int pass, int passes)
{
    if (instruction->kind == LZ_DO_REDUCE)
        return instruction->phase == pass + 1;
    return instruction->kind == LZ_DO_STORE && instruction->inner && pass == passes - 1;
}

void lz_assign_roles(const lz_emitter *e, uint8_t *roles, int pass, int passes, bool keeps)
{
    size_t count = e->form->instruction_count;
    uint8_t *now = roles + (pass * count);
    for (int i = (int)count - 1; i >= 0; i--) {
        if (ends_in_pass(lz_at(e, i), pass, passes))
            now[i] = LZ_ROLE_RUN;
        for (int earlier = 0; keeps && now[i] && earlier < pass; earlier++) {
            uint8_t *then = &roles[(earlier * count) + i];
            if (*then == LZ_ROLE_RUN || *then == LZ_ROLE_KEEP) {
                *then = LZ_ROLE_KEEP;
                now[i] = LZ_ROLE_REUSE;
            }
        }
        for (int k = 0; now[i] == LZ_ROLE_RUN && k < lz_at(e, i)->arity; k++)
            if (lz_at(e, lz_at(e, i)->operands[k])->inner)
                now[lz_at(e, i)->operands[k]] = LZ_ROLE_RUN;
    }
}

/* ---- Combining the lanes' totals ---- */

static void print_combiner(lz_emitter *e, const char *name, int op, lz_dtype dtype)
{
    lz_source *source = e->source;
    /* The larger of two zeros is the second, whatever their signs. */
    lz_combiner combiner = {
        name,
        lz_register_type(source, dtype),
        lz_dtypes[dtype].register_size,
        "",
        lz_op_expression(source, op, dtype, dtype, (const char *[]){"a", "b", NULL}),
        .commutes = op == LZ_OP_ADD || !lz_is_inexact(dtype),
    };
    lz_print_combiner(source, &source->helpers, &combiner);
}

static void finish_reduction(lz_emitter *e, int index)
{
    const lz_instruction *instruction = lz_at(e, index);
    const char *suffix = lz_dtypes[instruction->dtype].suffix;
    if (lz_is_compensated(e, index))
        lz_line(
            e->source, "%s",
            lz_settle_statement(e->source, e->names[index], lz_format(e->source, "lost%d", index)));
    if (!has_lanes(e))
        return;
    const char *name = lz_format(e->source, "combine_%s_%s", lz_ops[instruction->op].name, suffix);
    if (lz_first_use(e->source, name))
        print_combiner(e, name, instruction->op, instruction->dtype);
    lz_line(e->source, "v%d = %s(v%d, totals_%s, 1u << p.lane_shift, lanes << p.lane_shift);",
            index, name, index, suffix);
}

static void declare_shared_totals(lz_emitter *e)
{
    for (int i = 0; i < e->form->instruction_count && has_lanes(e); i++) {
        const char *name = lz_format(e->source, "totals_%s", lz_dtypes[lz_at(e, i)->dtype].suffix);
        if (lz_at(e, i)->kind == LZ_DO_REDUCE && lz_first_use(e->source, name))
            lz_line(e->source, "SHARED %s %s[GROUP_SIZE];",
                    lz_register_type(e->source, lz_at(e, i)->dtype), name);
    }
}

/* ---- The loops ---- */

bool lz_interleaves_shares(const lz_emitter *e)
{
    bool contiguous = false;
    for (int i = 0; i < e->form->access_count; i++)
        contiguous |= e->kernel->accesses[i].unit_axes >> e->last & 1;
    return e->form->split && e->target->gpu_loops && contiguous;
}

/* A thread past the last row has no chunks, but must still reach every barrier. */
static void locate_row(lz_emitter *e)
{
    lz_source *source = e->source;
    int outer_rank = e->form->outer_rank;
    if (has_lanes(e)) {
        lz_line(source, "const uint lanes = 1u << p.lane_bits, rows = GROUP_SIZE >> p.lane_bits;");
        lz_line(source, "const uint lane = THREAD >> p.lane_shift & (lanes - 1);");
        lz_line(source, "count row = (count)GROUP * rows + "
                        "(p.lane_shift ? THREAD & (rows - 1) : THREAD >> p.lane_bits);");
        lz_line(source, "const bool active = row < %s;", lz_extent_product(e, 0, outer_rank, NULL));
        lz_line(source, "if (!active) row = 0;");
    } else {
        lz_line(source, "const uint lanes = 1, lane = 0;");
        lz_line(source, "const bool active = true;");
        lz_line(source, "count row = GROUP;");
    }
    lz_emit_coordinates(e, "row", 0, outer_rank);

    lz_emit_chunk_count(e);
    if (lz_is_spaced(e))
        lz_line(source, "const position spacing = chunks;");
    lz_line(source, "const count length = active ? %s : 0;",
            lz_extent_product(e, outer_rank, e->last, "chunks"));
    if (!e->form->split) {
        lz_line(source, "const count begin = 0, end = length;");
        return;
    }
    if (lz_interleaves_shares(e)) {
        lz_line(source, "const count begin = i0 * lanes, end = length;");
        return;
    }
    lz_line(source, "const count share = (length + p.n0 * lanes - 1) / (p.n0 * lanes) * lanes;");
    lz_line(
        source,
        "const count begin = i0 * share, end = begin + share < length ? begin + share : length;");
}

static void open_chunks(lz_emitter *e)
{
    lz_source *source = e->source;
    if (e->form->resident) {
        lz_line(source, "#pragma unroll");
        lz_line(source, "for (int u = 0; u < %d; u++) {", e->form->resident);
        lz_line(source, "const count c = begin + lane + u * lanes;");
        lz_line(source, "if (c >= end) continue;");
    } else {
        lz_line(source, "#pragma unroll 1");
        lz_line(source, "for (count c = begin + lane; c < end; c += %s) {",
                lz_interleaves_shares(e) ? "p.n0 * lanes" : "lanes");
    }
    if (e->form->inner_rank == 1) {
        lz_line(source, "const count chunk = c;");
    } else {
        lz_line(source, "const count chunk = c %% chunks;");
        lz_line(source, "count rest = c / chunks;");
        lz_emit_coordinates(e, "rest", e->form->outer_rank, e->last);
    }
    lz_emit_chunk_start(e);
}

/* Whether every row loads the same elements, which are then in the cache. */
static bool is_shared_by_rows(const lz_emitter *e, int index)
{
    uint32_t outer_axes = (1U << e->form->outer_rank) - 1;
    return (e->kernel->accesses[lz_at(e, index)->slot].zero_axes & outer_axes) == outer_axes;
}

/* `roles` for the loads that rows share, or for the others. */
static const uint8_t *select_loads(lz_emitter *e, const uint8_t *roles, bool shared)
{
    for (int i = 0; i < e->form->instruction_count; i++)
        e->some_roles[i] =
            lz_is_vector_load(e, i) && is_shared_by_rows(e, i) == shared ? roles[i] : LZ_ROLE_NONE;
    return e->some_roles;
}

/* A row's own loads are all in flight at once. Those that rows share wait for their chunk, since
 * the registers that they would take are what lets several groups run at a time. */
static void emit_resident_pass(lz_emitter *e, const uint8_t *roles)
{
    bool loads = false;
    for (int i = 0; i < e->form->instruction_count; i++) {
        if (lz_is_vector_load(e, i))
            loads |= lz_runs(roles, i) && !is_shared_by_rows(e, i);
        else if (roles[i] == LZ_ROLE_KEEP)
            lz_line(e->source, "%s kept%d[%d][%d];",
                    lz_register_type(e->source, lz_at(e, i)->dtype), i, e->form->resident,
                    e->form->width);
    }
    lz_emit_vector_declarations(e, roles);
    if (loads) {
        open_chunks(e);
        lz_emit_vector_loads(e, select_loads(e, roles, false));
        lz_line(e->source, "}");
    }
    open_chunks(e);
    lz_emit_vector_loads(e, select_loads(e, roles, true));
    lz_emit_chunk_work(e, roles);
    lz_line(e->source, "}");
}

static void emit_pass(lz_emitter *e, const uint8_t *roles)
{
    lz_line(e->source, "%s", "");
    for (int i = 0; i < e->form->instruction_count; i++) {
        if (!roles[i] || lz_at(e, i)->kind != LZ_DO_REDUCE)
            continue;
        const char *type = lz_register_type(e->source, lz_at(e, i)->dtype);
        e->names[i] = lz_format(e->source, "v%d", i);
        lz_line(e->source, "%s v%d = %s;", type, i, e->names[lz_at(e, i)->operands[1]]);
        if (lz_is_compensated(e, i))
            lz_line(e->source, "%s lost%d = 0;", type, i);
    }
    if (e->form->resident) {
        emit_resident_pass(e, roles);
    } else {
        open_chunks(e);
        lz_emit_chunk(e, roles);
        lz_line(e->source, "}");
    }
    for (int i = 0; i < e->form->instruction_count; i++)
        if (roles[i] && lz_at(e, i)->kind == LZ_DO_REDUCE)
            finish_reduction(e, i);
}

static void emit_row_values(lz_emitter *e, int phase)
{
    for (int i = 0; i < e->form->instruction_count; i++) {
        const lz_instruction *instruction = lz_at(e, i);
        if (!instruction->inner && instruction->phase == phase &&
            instruction->kind != LZ_DO_REDUCE && instruction->kind != LZ_DO_STORE)
            lz_emit_instruction(e, i, "active");
    }
}

void lz_emit_reduce(lz_emitter *e)
{
    int passes = lz_kernel_passes(e->kernel);
    size_t count = e->form->instruction_count;
    uint8_t *roles = calloc((size_t)passes + 1, count);
    if (!roles) {
        e->source->body.failed = true;
        return;
    }
    e->some_roles = roles + (passes * count);
    for (int pass = 0; pass < passes; pass++)
        lz_assign_roles(e, roles, pass, passes, e->form->resident);

    declare_shared_totals(e);
    locate_row(e);
    emit_row_values(e, 0);
    for (int pass = 0; pass < passes; pass++) {
        emit_pass(e, roles + (pass * count));
        emit_row_values(e, pass + 1);
    }
    for (int i = 0; i < e->form->instruction_count; i++)
        if (lz_at(e, i)->kind == LZ_DO_STORE && !lz_at(e, i)->inner)
            lz_emit_instruction(e, i, "active && lane == 0");
    free(roles);
}
