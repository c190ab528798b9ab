#include "inspect/explain.h"

#include "base/options.h"
#include "codegen/codegen.h"
#include "exec/pipeline.h"
#include "exec/plan_cache.h"
#include "inspect/profile/quote.h"
#include "inspect/profile/steps.h"

#include <inttypes.h>

/* ---- Values ---- */

const char *lz_value_word(const lz_outline_value *value)
{
    if (value->kind == LZ_NODE_REDUCE)
        return lz_reduction_word(value->op);
    if (value->kind != LZ_NODE_MAP)
        return value->name;
    return value->op == LZ_OP_COPY && value->operands[0] < 0 ? "fill" : lz_ops[value->op].name;
}

/* What lz_gemm_takes found wrong with the last two axes. */
static const char *fault_of_matrix(const lz_view *view)
{
    bool has_unit_stride = false, repeats = false;
    for (int d = view->rank - 2; d < view->rank; d++) {
        if (view->shape[d] > 1 && view->strides[d] < 0)
            return "a matrix axis runs backwards";
        has_unit_stride |= view->shape[d] > 1 && view->strides[d] == 1;
        repeats |= view->shape[d] > 1 && view->strides[d] == 0;
    }
    if (repeats)
        return "a matrix axis is broadcast";
    return has_unit_stride ? "its rows overlap" : "neither matrix axis has stride 1";
}

void lz_explain_boundary(lz_text *text, const lz_outline_value *value, const char *separator)
{
#define WORDS(id, words) [LZ_BOUNDARY_##id] = words,
    static const char *const reasons[] = {"", LZ_BOUNDARIES(WORDS)};
#undef WORDS
    lz_text_print(text, "%s", reasons[value->stored_for]);
    if (value->apart_for)
        lz_text_print(text, "%sand %s", separator, reasons[value->apart_for]);
    if (value->stored_for == LZ_BOUNDARY_PACK || value->apart_for == LZ_BOUNDARY_PACK)
        lz_text_print(text, "%sthe library cannot take its strides %s, as %s", separator,
                      lz_shape_text(value->source.rank, value->source.strides).text,
                      fault_of_matrix(&value->source));
}

/* ---- Steps ---- */

static void describe_fused(lz_text *text, const lz_step *step)
{
    const lz_kernel_form *form = &step->kernel->form;
    const int64_t *extents = step->geometry.extents;
    lz_text_print(text, " over %s", lz_shape_text(form->outer_rank, extents).text);
    if (form->inner_rank > 0)
        lz_text_print(text, ", reducing %s%s",
                      lz_shape_text(form->inner_rank, extents + form->outer_rank).text,
                      form->split ? " in shares" : "");
    int counts[LZ_DO_SCATTER + 1] = {0};
    for (int i = 0; i < form->instruction_count; i++)
        counts[step->kernel->instructions[i].kind]++;
    lz_text_print(text, ": loads %d, ops %d, stores %d", counts[LZ_DO_LOAD] + counts[LZ_DO_GATHER],
                  counts[LZ_DO_OP] + counts[LZ_DO_REDUCE],
                  counts[LZ_DO_STORE] + counts[LZ_DO_SCATTER]);
}

static void describe_step(lz_text *text, const lz_plan *plan, int index, bool is_after_stages)
{
    const lz_step *step = &plan->steps[index];
    char name[LZ_KERNEL_NAME_SIZE];
    lz_step_name(step, name);
    lz_text_print(text, "%3d. %s", index + 1, name);
    if (step->kind == LZ_STEP_COPY)
        lz_text_print(text, " of %" PRId64 " bytes", step->copy_bytes);
    else if (step->kind == LZ_STEP_LIBRARY)
        lz_text_print(text, " of %s, by the device's library",
                      lz_dtype_name(step->library->call.inputs[0].dtype));
    else if (!step->kernel->form.routine)
        describe_fused(text, step);
    lz_text_print(text, "\n");
    if (is_after_stages)
        lz_text_print(text, "     repeats a small result that the program computes twice\n");
    else if (step->purpose == LZ_FOR_COPY)
        lz_text_print(text,
                      "     saves %s that a write replaces, whose old values are still needed\n",
                      step->kind == LZ_STEP_COPY ? "an array" : "a slice");
    else if (step->kernel && step->kernel->form.split)
        lz_text_print(text, "     stores the shares: there are too few rows to fill the device, so "
                            "a second step joins them\n");
}

static void describe_stored(lz_text *text, const lz_outline_value *value)
{
    const char *place = lz_site_text(value->site);
    lz_text_print(text, "     stores %s, %s %s", lz_value_word(value), lz_dtype_name(value->dtype),
                  lz_shape_text(value->shape.rank, value->shape.shape).text);
    if (place)
        lz_text_print(text, ", from %s", lz_quote(lz_short_place(place), LZ_FOR_TERMINAL).text);
    lz_text_print(text, ": ");
    lz_explain_boundary(text, value, "; ");
    lz_text_print(text, "\n");
}

static void describe_steps(lz_text *text, const lz_plan *plan)
{
    const lz_outline *outline = plan->outline;
    int step = 0;
    for (int s = 0; s < outline->stage_count; s++) {
        const lz_outline_stage *stage = &outline->stages[s];
        for (; step < stage->first_step + stage->step_count; step++)
            describe_step(text, plan, step, false);
        for (int i = 0; i < stage->value_count; i++)
            if (outline->values[stage->values[i]].stage == s)
                describe_stored(text, &outline->values[stage->values[i]]);
    }
    for (; step < plan->step_count; step++)
        describe_step(text, plan, step, true);
}

/* ---- Source ---- */

static bool is_first_of_its_kernel(const lz_plan *plan, int index)
{
    const lz_kernel *kernel = plan->steps[index].kernel;
    for (int i = index - 1; kernel && i >= 0; i--)
        if (plan->steps[i].kernel && lz_digest_equal(plan->steps[i].kernel->digest, kernel->digest))
            return false;
    return kernel != NULL;
}

static void add_source(lz_text *text, const lz_target *target, const lz_kernel *kernel, int step)
{
    if (target->interprets && kernel->form.routine)
        return;
    char *source = lz_generate(kernel, target);
    text->failed |= !source;
    lz_text_print(text, "\n/* Step %d%s */\n%s", step,
                  target->interprets ? ", which cpu runs block by block, as OpenCL C" : "",
                  source ? source : "");
    free(source);
}

static void describe_plan(lz_text *text, const lz_device *device, const lz_plan *plan)
{
    lz_text_print(text, "%s%d step%s on %s\n", text->length > 0 ? "\n" : "", plan->step_count,
                  plan->step_count == 1 ? "" : "s", device->name);
    describe_steps(text, plan);
    for (int i = 0; i < plan->step_count; i++)
        if (is_first_of_its_kernel(plan, i))
            add_source(text, &device->info.target, plan->steps[i].kernel, i + 1);
}

/* ---- The whole ---- */

static lz_plan *plan_cells(lz_device *device, int count, lz_cell *const *cells)
{
    lz_trace *trace = &lz_executor_of(device)->spare_trace;
    if (!lz_trace_evaluation(&(lz_evaluation){device, LZ_ROOTS_CELLS, cells, count}, trace))
        return NULL;
    lz_plan_options options = lz_plans_options(device, trace, lz_option_number(LZ_OPTION_FUSION));
    options.outline = true;
    return lz_plan_make(trace, &options);
}

void lz_explain_begin(lz_text *text, lz_explain_format format)
{
    if (format == LZ_EXPLAIN_DOT)
        lz_text_print(text, "digraph lazulite {\n    node [shape=box, style=rounded];\n");
}

void lz_explain_cells(lz_text *text, lz_explain_format format, lz_device *device, int count,
                      lz_cell *const *cells)
{
    lz_device_lock(device);
    lz_plan *plan = plan_cells(device, count, cells);
    lz_device_unlock(device);
    if (!plan)
        text->failed = true;
    else if (format == LZ_EXPLAIN_DOT)
        lz_explain_graph(text, device, plan);
    else
        describe_plan(text, device, plan);
    lz_plan_free(plan);
}

void lz_explain_end(lz_text *text, lz_explain_format format)
{
    if (format == LZ_EXPLAIN_DOT)
        lz_text_print(text, "}\n");
}
