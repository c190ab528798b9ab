/* The text that takes one chunk of the last axis: its vector loads, its lanes, and its stores.
 *
 * A lane past the row's end repeats the first, and stores nothing. */
#include "codegen/fused.h"

static bool is_contiguous(const lz_emitter *e, int index)
{
    return e->kernel->accesses[lz_at(e, index)->slot].unit_axes >> e->last & 1;
}

bool lz_is_vector_load(const lz_emitter *e, int index)
{
    return e->form->width > 1 && lz_at(e, index)->kind == LZ_DO_LOAD && is_contiguous(e, index);
}

bool lz_is_compensated(const lz_emitter *e, int index)
{
    const lz_instruction *instruction = lz_at(e, index);
    return instruction->kind == LZ_DO_REDUCE && instruction->op == LZ_OP_ADD &&
           lz_dtypes[instruction->dtype].kind == LZ_KIND_FLOAT && !e->form->resident &&
           !e->form->fast_math;
}

static const char *bits_type(const lz_emitter *e, lz_dtype dtype)
{
    static const char *const types[] = {
        [2] = "ushort", [4] = "uint", [8] = "uint2", [16] = "uint4"};
    int bytes = e->form->width * lz_dtypes[dtype].size;
    return types[bytes];
}

static const char *vector_type(lz_emitter *e, lz_dtype dtype)
{
    const char *name = lz_format(e->source, "%s_x%d", lz_dtypes[dtype].name, e->form->width);
    const char *element = lz_memory_type(e->source, dtype);
    if (lz_first_use(e->source, name))
        lz_text_print(&e->source->helpers, "typedef union { %s bits; %s at[%d]; } %s;\n",
                      bits_type(e, dtype), element, e->form->width, name);
    return name;
}

/* A resident kernel holds several chunks at once, numbered by u. */
static const char *vector_name(lz_emitter *e, int index)
{
    return lz_format(e->source, e->form->resident ? "x%d[u]" : "x%d", index);
}

static bool has_dead_lanes(const lz_emitter *e)
{
    return e->form->width > 1 && e->form->chunking != LZ_CHUNKS_WHOLE;
}

void lz_emit_chunk_count(lz_emitter *e)
{
    int width = e->form->width;
    if (width == 1)
        lz_line(e->source, "const count chunks = p.n%d;", e->last);
    else
        lz_line(e->source, "const count chunks = ((count)p.n%d + %d) / %d;", e->last, width - 1,
                width);
}

bool lz_is_spaced(const lz_emitter *e)
{
    return e->form->width > 1 && e->form->chunking == LZ_CHUNKS_SPACED && e->target->gpu_loops;
}

void lz_emit_chunk_start(lz_emitter *e)
{
    if (e->form->width == 1)
        lz_line(e->source, "const position i%d = chunk;", e->last);
    else if (lz_is_spaced(e))
        lz_line(e->source, "const position first = chunk;");
    else
        lz_line(e->source, "const position first = chunk * %d;", e->form->width);
}

/* How far lane l lies from the first. It may be past the end. */
static const char *lane_step(const lz_emitter *e)
{
    return lz_is_spaced(e) ? "l * spacing" : "l";
}

static const char *lane_coordinate(const lz_emitter *e)
{
    return lz_format(e->source, "first + %s", lane_step(e));
}

static void open_lanes(lz_emitter *e)
{
    lz_line(e->source, "#pragma unroll");
    lz_line(e->source, "for (int l = 0; l < %d; l++) {", e->form->width);
    if (has_dead_lanes(e))
        lz_line(e->source, "const bool live = l == 0 || %s < p.n%d;", lane_coordinate(e), e->last);
}

/* Calls for the vector form, the form by lanes, or both with the test that chooses. */
static void emit_either(lz_emitter *e, const uint8_t *roles,
                        void (*whole)(lz_emitter *, const uint8_t *),
                        void (*by_lanes)(lz_emitter *, const uint8_t *))
{
    if (e->form->chunking != LZ_CHUNKS_TAILED) {
        (e->form->chunking == LZ_CHUNKS_WHOLE ? whole : by_lanes)(e, roles);
        return;
    }
    lz_line(e->source, "if (first + %d <= p.n%d) {", e->form->width, e->last);
    whole(e, roles);
    lz_line(e->source, "} else {");
    by_lanes(e, roles);
    lz_line(e->source, "}");
}

void lz_emit_vector_declarations(lz_emitter *e, const uint8_t *roles)
{
    const char *count = e->form->resident ? lz_format(e->source, "[%d]", e->form->resident) : "";
    for (int i = 0; i < e->form->instruction_count; i++)
        if (lz_runs(roles, i) && lz_is_vector_load(e, i))
            lz_line(e->source, "%s x%d%s;", vector_type(e, lz_at(e, i)->dtype), i, count);
}

static bool loads(const lz_emitter *e, const uint8_t *roles, int index)
{
    return lz_runs(roles, index) && lz_is_vector_load(e, index);
}

static void emit_whole_loads(lz_emitter *e, const uint8_t *roles)
{
    for (int i = 0; i < e->form->instruction_count; i++)
        if (loads(e, roles, i))
            lz_line(e->source, "%s.bits = *(GLOBAL const %s *)&%s;", vector_name(e, i),
                    bits_type(e, lz_at(e, i)->dtype), lz_element(e, lz_at(e, i), "first"));
}

static void emit_lane_loads(lz_emitter *e, const uint8_t *roles)
{
    open_lanes(e);
    for (int i = 0; i < e->form->instruction_count; i++)
        if (loads(e, roles, i))
            lz_line(e->source, "%s.at[l] = (&%s)[live ? %s : 0];", vector_name(e, i),
                    lz_element(e, lz_at(e, i), "first"), lane_step(e));
    lz_line(e->source, "}");
}

void lz_emit_vector_loads(lz_emitter *e, const uint8_t *roles)
{
    bool any = false;
    for (int i = 0; i < e->form->instruction_count; i++)
        any |= loads(e, roles, i);
    if (any)
        emit_either(e, roles, emit_whole_loads, emit_lane_loads);
}

static const char *lane_of_result(lz_emitter *e, int index)
{
    return lz_format(e->source, is_contiguous(e, index) ? "y%d.at[l]" : "y%d[l]", index);
}

static void emit_lane(lz_emitter *e, const uint8_t *roles, int index)
{
    lz_source *source = e->source;
    const lz_instruction *instruction = lz_at(e, index);
    bool has_lanes = e->form->width > 1;
    const char *kept = lz_format(source, "kept%d[u][%s]", index, has_lanes ? "l" : "0");
    if (lz_is_vector_load(e, index)) {
        e->names[index] = lz_format(source, "v%d", index);
        lz_line(source, "const %s v%d = %s;", lz_register_type(source, instruction->dtype), index,
                lz_load_expression(source, instruction->dtype,
                                   lz_format(source, "%s.at[l]", vector_name(e, index))));
    } else if (roles[index] == LZ_ROLE_REUSE) {
        e->names[index] = kept;
    } else if (instruction->kind == LZ_DO_STORE && has_lanes) {
        lz_line(
            source, "%s = %s;", lane_of_result(e, index),
            lz_store_expression(source, instruction->dtype, e->names[instruction->operands[0]]));
    } else {
        bool counts = instruction->kind == LZ_DO_REDUCE || instruction->kind == LZ_DO_SCATTER;
        lz_emit_instruction(e, index, has_dead_lanes(e) && counts ? "live" : NULL);
        if (roles[index] == LZ_ROLE_KEEP)
            lz_line(source, "%s = %s;", kept, e->names[index]);
    }
}

static bool stores(const lz_emitter *e, const uint8_t *roles, int index, bool contiguous)
{
    return lz_runs(roles, index) && lz_at(e, index)->kind == LZ_DO_STORE &&
           is_contiguous(e, index) == contiguous;
}

static int count_stores(const lz_emitter *e, const uint8_t *roles, bool contiguous)
{
    int count = 0;
    for (int i = 0; i < e->form->instruction_count; i++)
        count += stores(e, roles, i, contiguous);
    return count;
}

/* Contiguous lanes share their address, which spares an instruction for each. */
static const char *lane_target(lz_emitter *e, int index)
{
    if (is_contiguous(e, index))
        return lz_format(e->source, "(&%s)[%s]", lz_element(e, lz_at(e, index), "first"),
                         lane_step(e));
    return lz_element(e, lz_at(e, index), lz_format(e->source, "(%s)", lane_coordinate(e)));
}

static void emit_stores_by_lane(lz_emitter *e, const uint8_t *roles, bool contiguous)
{
    open_lanes(e);
    for (int i = 0; i < e->form->instruction_count; i++)
        if (stores(e, roles, i, contiguous))
            lz_line(e->source, "%s%s = %s;", has_dead_lanes(e) ? "if (live) " : "",
                    lane_target(e, i), lane_of_result(e, i));
    lz_line(e->source, "}");
}

static void emit_lane_stores(lz_emitter *e, const uint8_t *roles)
{
    emit_stores_by_lane(e, roles, true);
}

static void emit_whole_stores(lz_emitter *e, const uint8_t *roles)
{
    for (int i = 0; i < e->form->instruction_count; i++)
        if (stores(e, roles, i, true))
            lz_line(e->source, "*(GLOBAL %s *)&%s = y%d.bits;", bits_type(e, lz_at(e, i)->dtype),
                    lz_element(e, lz_at(e, i), "first"), i);
}

static void emit_stores(lz_emitter *e, const uint8_t *roles)
{
    if (count_stores(e, roles, true) > 0)
        emit_either(e, roles, emit_whole_stores, emit_lane_stores);
    if (count_stores(e, roles, false) > 0)
        emit_stores_by_lane(e, roles, false);
}

static void declare_results(lz_emitter *e, const uint8_t *roles)
{
    for (int i = 0; i < e->form->instruction_count; i++) {
        lz_dtype dtype = lz_at(e, i)->dtype;
        if (lz_runs(roles, i) && lz_is_compensated(e, i))
            lz_line(e->source, "%s part%d = 0;", lz_register_type(e->source, dtype), i);
        else if (e->form->width > 1 && stores(e, roles, i, true))
            lz_line(e->source, "%s y%d;", vector_type(e, dtype), i);
        else if (e->form->width > 1 && stores(e, roles, i, false))
            lz_line(e->source, "%s y%d[%d];", lz_memory_type(e->source, dtype), i, e->form->width);
    }
}

static void emit_compensated_add(lz_emitter *e, int index)
{
    lz_source *source = e->source;
    lz_line(source, "%s",
            lz_compensate_statement(source, lz_at(e, index)->dtype, lz_format(source, "v%d", index),
                                    lz_format(source, "lost%d", index),
                                    lz_format(source, "part%d", index)));
}

void lz_emit_chunk_work(lz_emitter *e, const uint8_t *roles)
{
    declare_results(e, roles);
    if (e->form->width > 1) {
        open_lanes(e);
        lz_line(e->source,
                has_dead_lanes(e) ? "const position i%d = live ? %s : first;"
                                  : "const position i%d = %s;",
                e->last, lane_coordinate(e));
    }
    for (int i = 0; i < e->form->instruction_count; i++)
        if (roles[i] != LZ_ROLE_NONE)
            emit_lane(e, roles, i);
    if (e->form->width > 1) {
        lz_line(e->source, "}");
        emit_stores(e, roles);
    }
    for (int i = 0; i < e->form->instruction_count; i++)
        if (lz_runs(roles, i) && lz_is_compensated(e, i))
            emit_compensated_add(e, i);
}

void lz_emit_chunk(lz_emitter *e, const uint8_t *roles)
{
    lz_emit_vector_declarations(e, roles);
    lz_emit_vector_loads(e, roles);
    lz_emit_chunk_work(e, roles);
}
