/* The text of one instruction, at one point of the index space. */
#include "codegen/fused.h"

const char *lz_buffer_name(lz_emitter *e, int buffer)
{
    if (e->form->checks && buffer == e->form->buffer_count - 1)
        return "faults";
    return lz_format(e->source, "%s%d", e->kernel->buffers[buffer].written ? "out" : "in", buffer);
}

static const char *position_of(lz_emitter *e, int slot, const char *last)
{
    const lz_access *access = &e->kernel->accesses[slot];
    const char *sum = lz_format(e->source, "p.offset%d", slot);
    for (int d = 0; d <= e->last; d++) {
        const char *coordinate = d == e->last && last ? last : lz_format(e->source, "i%d", d);
        if (access->unit_axes >> d & 1)
            sum = lz_format(e->source, "%s + %s", sum, coordinate);
        else if (!(access->zero_axes >> d & 1))
            sum = lz_format(e->source, "%s + %s * p.stride%d_%d", sum, coordinate, slot, d);
    }
    return sum;
}

static const char *buffer_of(lz_emitter *e, const lz_instruction *instruction)
{
    return lz_buffer_name(e, (int)e->kernel->accesses[instruction->slot].buffer);
}

const char *lz_element(lz_emitter *e, const lz_instruction *instruction, const char *last)
{
    return lz_format(e->source, "%s[%s]", buffer_of(e, instruction),
                     position_of(e, instruction->slot, last));
}

static const char *displaced_element(lz_emitter *e, const lz_instruction *instruction,
                                     const char *offset)
{
    return lz_format(e->source, "%s[%s + %s]", buffer_of(e, instruction),
                     position_of(e, instruction->slot, NULL), offset);
}

static const char *both(lz_emitter *e, const char *guard, const char *condition)
{
    return guard ? lz_format(e->source, "%s && %s", guard, condition) : condition;
}

void lz_define_skipped(lz_source *source)
{
    if (lz_first_use(source, "SKIPPED"))
        lz_text_print(&source->helpers, "#define SKIPPED (-0x7fffffffffffffffL - 1)\n");
}

static const char *has_offset(lz_emitter *e, const char *guard, const char *offset)
{
    lz_define_skipped(e->source);
    return both(e, guard, lz_format(e->source, "%s != SKIPPED", offset));
}

static const char *load(lz_emitter *e, lz_dtype dtype, const char *element, const char *guard)
{
    const char *value = lz_load_expression(e->source, dtype, element);
    return guard ? lz_format(e->source, "%s ? (%s) : %s", guard, value,
                             lz_zero_expression(e->source, dtype))
                 : value;
}

static void emit_guarded(lz_emitter *e, const char *guard, const char *statement)
{
    if (guard)
        lz_line(e->source, "if (%s) { %s }", guard, statement);
    else
        lz_line(e->source, "%s", statement);
}

static const char *store(lz_emitter *e, const lz_instruction *instruction, const char *element,
                         const char *value)
{
    if (instruction->kind == LZ_DO_SCATTER && instruction->op != LZ_OP_COPY)
        return lz_atomic_statement(e->source, instruction->op, instruction->dtype,
                                   lz_format(e->source, "(&%s)", element), value);
    return lz_format(e->source, "%s = %s;", element,
                     lz_store_expression(e->source, instruction->dtype, value));
}

static const char *fold(lz_emitter *e, int index, const char *value)
{
    const lz_instruction *instruction = &e->kernel->instructions[index];
    const char *total =
        lz_format(e->source, "%s%d", lz_is_compensated(e, index) ? "part" : "v", index);
    return lz_format(e->source, "%s = %s;", total,
                     lz_op_expression(e->source, instruction->op, instruction->dtype,
                                      instruction->dtype, (const char *[]){total, value, NULL}));
}

bool lz_calls_vector_function(const lz_emitter *e, const lz_instruction *instruction)
{
    lz_dtype dtype = instruction->dtype;
    return !e->target->gpu_loops && instruction->kind == LZ_DO_OP &&
           (dtype == LZ_FLOAT32 || dtype == LZ_FLOAT64) && instruction->op >= LZ_OP_CBRT &&
           instruction->op <= LZ_OP_ERFC;
}

static const char *call_on_one_number(lz_emitter *e, const lz_instruction *instruction,
                                      const char *operand)
{
    lz_dtype dtype = instruction->dtype;
    const char *vector = lz_format(e->source, "(%s%d)(%s)", lz_register_type(e->source, dtype),
                                   LZ_CPU_VECTOR, operand);
    return lz_format(e->source, "%s.s0",
                     lz_op_expression(e->source, instruction->op, dtype, dtype, &vector));
}

static lz_dtype operand_dtype(const lz_emitter *e, const lz_instruction *instruction)
{
    return lz_at(e, instruction->operands[instruction->op == LZ_OP_WHERE])->dtype;
}

/* An unrolled loop may use a math function a hundred times, and a copy of it for each would take
 * seconds to compile. */
static bool is_worth_a_call(const lz_emitter *e, const lz_instruction *instruction)
{
    /* About 0.2 s of compiling, in the op's cost for each word of its dtype. */
    enum { MOST_INLINED = 800 };
    lz_dtype dtype = operand_dtype(e, instruction);
    int cost = lz_ops[instruction->op].cost * (lz_dtypes[dtype].register_size / (int)sizeof(float));
    int division = lz_ops[LZ_OP_DIVIDE].cost;
    if (!e->target->gpu_loops || e->form->fast_math || lz_ops[instruction->op].cost < division ||
        cost <= division)
        return false;
    int uses = 0;
    for (const lz_instruction *other = lz_at(e, 0); other < lz_at(e, e->form->instruction_count);
         other++)
        uses += other->kind == LZ_DO_OP && other->op == instruction->op &&
                other->dtype == instruction->dtype && operand_dtype(e, other) == dtype;
    return uses > 1 && uses * e->form->width * cost > MOST_INLINED;
}

static const char *call_of(lz_emitter *e, const lz_instruction *instruction,
                           const char *const operands[])
{
    static const char *const names[LZ_MAX_ARITY] = {"a", "b", "c"};
    lz_source *source = e->source;
    lz_dtype dtype = operand_dtype(e, instruction);
    const char *name =
        lz_format(source, "call_%s_%s", lz_ops[instruction->op].name, lz_dtypes[dtype].suffix);
    const char *parameters = "", *arguments = "";
    for (int k = 0; k < LZ_MAX_ARITY && k < instruction->arity; k++) {
        const char *comma = k > 0 ? ", " : "";
        const char *type = lz_register_type(source, lz_at(e, instruction->operands[k])->dtype);
        parameters = lz_format(source, "%s%s%s %s", parameters, comma, type, names[k]);
        arguments = lz_format(source, "%s%s%s", arguments, comma, operands[k]);
    }
    if (lz_first_use(source, name)) {
        const char *type = lz_register_type(source, instruction->dtype);
        const char *value =
            lz_op_expression(source, instruction->op, instruction->dtype, dtype, names);
        lz_text_print(&source->helpers, "%s %s %s(%s)\n{\n    return %s;\n}\n",
                      lz_not_inlined(source), type, name, parameters, value);
    }
    return lz_format(source, "%s(%s)", name, arguments);
}

static const char *value_of(lz_emitter *e, const lz_instruction *instruction,
                            const char *const operands[], const char *guard)
{
    switch (instruction->kind) {
    case LZ_DO_LOAD:
        return load(e, instruction->dtype, lz_element(e, instruction, NULL), guard);
    case LZ_DO_INDEX:
        return position_of(e, instruction->slot, NULL);
    case LZ_DO_GATHER:
        return load(e, instruction->dtype, displaced_element(e, instruction, operands[0]),
                    has_offset(e, guard, operands[0]));
    default:
        if (lz_calls_vector_function(e, instruction))
            return call_on_one_number(e, instruction, operands[0]);
        if (is_worth_a_call(e, instruction))
            return call_of(e, instruction, operands);
        return lz_op_expression(e->source, instruction->op, instruction->dtype,
                                operand_dtype(e, instruction), operands);
    }
}

void lz_emit_instruction(lz_emitter *e, int index, const char *guard)
{
    const lz_instruction *instruction = &e->kernel->instructions[index];
    const char *operands[LZ_MAX_ARITY] = {0};
    for (int k = 0; k < instruction->arity; k++)
        operands[k] = e->names[instruction->operands[k]];

    switch (instruction->kind) {
    case LZ_DO_SCALAR:
        break;
    case LZ_DO_CHECK:
        emit_guarded(e, both(e, guard, operands[1]), lz_format(e->source, "failed%d = 1;", index));
        e->names[index] = operands[0];
        break;
    case LZ_DO_REDUCE:
        emit_guarded(e, guard, fold(e, index, operands[0]));
        break;
    case LZ_DO_STORE:
        emit_guarded(e, guard,
                     store(e, instruction, lz_element(e, instruction, NULL), operands[0]));
        break;
    case LZ_DO_SCATTER:
        emit_guarded(
            e, has_offset(e, guard, operands[1]),
            store(e, instruction, displaced_element(e, instruction, operands[1]), operands[0]));
        break;
    default:
        e->names[index] = lz_format(e->source, "v%d", index);
        lz_line(e->source, "const %s v%d = %s;", lz_register_type(e->source, instruction->dtype),
                index, value_of(e, instruction, operands, guard));
    }
}

void lz_emit_coordinates(lz_emitter *e, const char *rest, int from, int to)
{
    for (int d = to - 1; d > from; d--) {
        lz_line(e->source, "const position i%d = %s %% (count)p.n%d;", d, rest, d);
        lz_line(e->source, "%s /= (count)p.n%d;", rest, d);
    }
    if (from < to)
        lz_line(e->source, "const position i%d = %s;", from, rest);
}

const char *lz_extent_product(lz_emitter *e, int from, int to, const char *factor)
{
    const char *product = factor;
    for (int d = from; d < to; d++)
        product = product ? lz_format(e->source, "%s * p.n%d", product, d)
                          : lz_format(e->source, "(count)p.n%d", d);
    return product;
}
