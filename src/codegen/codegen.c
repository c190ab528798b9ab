/* The frame of a generated kernel: its arguments and its signature. */
#include "codegen/fused.h"
#include "ir/arguments.h"
#include "ir/routine.h"

#include <stdlib.h>

static void declare_argument(void *context, const lz_argument *argument)
{
    lz_emitter *e = context;
    lz_source *source = e->source;
    switch (argument->kind) {
    case LZ_ARGUMENT_SCALAR:
        lz_line(source, "%s scalar%d;",
                lz_register_type(source, e->kernel->scalar_dtypes[argument->which]),
                argument->which);
        break;
    case LZ_ARGUMENT_EXTENT:
        lz_line(source, "position n%d;", argument->axis);
        break;
    case LZ_ARGUMENT_OFFSET:
        lz_line(source, "position offset%d;", argument->which);
        break;
    case LZ_ARGUMENT_STRIDE:
        lz_line(source, "position stride%d_%d;", argument->which, argument->axis);
        break;
    case LZ_ARGUMENT_LANE_BITS:
        lz_line(source, "count lane_bits;");
        break;
    default:
        lz_line(source, "count lane_shift;");
    }
}

void lz_define_positions(lz_source *source, const lz_kernel_form *form)
{
    lz_line(source, "typedef %s position;", form->wide ? "long" : "int");
    lz_line(source, "typedef %s count;", form->wide ? "ulong" : "uint");
    lz_line(source, "%s", "");
}

static void emit_signature(lz_emitter *e, const char *name)
{
    lz_source *source = e->source;
    lz_define_positions(source, e->form);
    lz_line(source, "typedef struct {");
    lz_visit_arguments(e->kernel, declare_argument, e);
    lz_line(source, "} Arguments;");
    lz_line(source, "%s", "");
    lz_line(source, "KERNEL %s(", name);
    for (int i = 0; i < e->form->buffer_count; i++) {
        const lz_kernel_buffer *buffer = &e->kernel->buffers[i];
        lz_line(source, "    GLOBAL %s%s *%s,", buffer->written ? "" : "const ",
                lz_memory_type(source, buffer->dtype), lz_buffer_name(e, i));
    }
    lz_line(source, "    const Arguments p)");
}

const char *lz_fault_statement(lz_source *source, const char *word)
{
    return lz_atomic_statement(source, LZ_OP_MAXIMUM, LZ_INT32, word, "1");
}

static void emit_fault(lz_emitter *e, int check)
{
    const char *word = lz_format(e->source, "&%s[%s]", lz_buffer_name(e, e->form->buffer_count - 1),
                                 e->names[e->kernel->instructions[check].operands[2]]);
    lz_line(e->source, "if (failed%d) { %s }", check, lz_fault_statement(e->source, word));
}

static void emit_body(lz_emitter *e)
{
    lz_source *source = e->source;
    for (int i = 0; i < e->form->instruction_count; i++)
        if (e->kernel->instructions[i].kind == LZ_DO_SCALAR)
            e->names[i] = lz_format(source, "p.scalar%d", e->kernel->instructions[i].slot);
    lz_open_kernel(source);
    for (int i = 0; i < e->form->instruction_count; i++)
        if (e->kernel->instructions[i].kind == LZ_DO_CHECK)
            lz_line(source, "int failed%d = 0;", i);
    if (e->form->inner_rank > 0)
        lz_emit_reduce(e);
    else
        lz_emit_map(e);
    for (int i = 0; i < e->form->instruction_count; i++)
        if (e->kernel->instructions[i].kind == LZ_DO_CHECK)
            emit_fault(e, i);
    lz_line(source, "}");
}

static void generate_fused(lz_source *source, const lz_kernel *kernel, const lz_target *target,
                           const char *name)
{
    const lz_kernel_form *form = &kernel->form;
    lz_emitter e = {source,
                    target,
                    kernel,
                    form,
                    form->outer_rank + form->inner_rank - 1,
                    calloc(form->instruction_count, sizeof *e.names)};
    if (!e.names) {
        source->body.failed = true;
        return;
    }
    emit_signature(&e, name);
    emit_body(&e);
    free(e.names);
}

char *lz_generate(const lz_kernel *kernel, const lz_target *target)
{
    char name[LZ_KERNEL_NAME_SIZE];
    lz_kernel_name(kernel, name);
    lz_source source = {target->dialect, kernel->form.fast_math};
    if (kernel->form.routine == LZ_ROUTINE_INTERPRET)
        lz_generate_interpreter(&source, kernel, target, name);
    else if (kernel->form.routine)
        lz_generate_routine(&source, kernel, target, name);
    else
        generate_fused(&source, kernel, target, name);
    return lz_source_finish(&source, kernel->form.group_size);
}
