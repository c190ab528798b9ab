/* A plan's graph for Graphviz: a cluster for each kernel, with a box for each value that it
 * computes. A stored value has a heavy border, and so has an edge through memory. */
#include "inspect/explain.h"

#include "inspect/profile/quote.h"
#include "inspect/profile/steps.h"

typedef struct graph {
    lz_text *text;
    const lz_device *device;
    const lz_plan *plan;
    int *computed_by; /* for each value, the last stage drawn that computes it */
} graph;

/* A value has a box in each stage that computes it. Inputs are in stage -1. */
static void name_box(const graph *g, int value, int stage)
{
    lz_text_print(g->text, "\"%s/%d/%d\"", g->device->name, stage + 1, value);
}

static void draw_box(const graph *g, int index, int stage)
{
    const lz_outline_value *value = &g->plan->outline->values[index];
    const char *place = lz_site_text(value->site);
    lz_text_print(g->text, stage < 0 ? "    " : "        ");
    name_box(g, index, stage);
    lz_text_print(g->text, " [label=\"%s\\n%s %s", lz_value_word(value),
                  lz_dtype_name(value->dtype),
                  lz_shape_text(value->shape.rank, value->shape.shape).text);
    if (place)
        lz_text_print(g->text, "\\n%s", lz_quote(lz_short_place(place), LZ_FOR_DOT).text);
    if (stage >= 0 && value->stage == stage) {
        lz_text_print(g->text, "\\n");
        lz_explain_boundary(g->text, value, ";\\n");
    }
    lz_text_print(g->text, "\"%s];\n", value->stage == stage ? ", penwidth=2" : "");
}

static void draw_cluster(const graph *g, int index)
{
    const lz_outline_stage *stage = &g->plan->outline->stages[index];
    lz_text_print(g->text, "    subgraph \"cluster/%s/%d\" {\n        label=\"", g->device->name,
                  index + 1);
    for (int step = stage->first_step; step < stage->first_step + stage->step_count; step++) {
        char name[LZ_KERNEL_NAME_SIZE];
        lz_step_name(&g->plan->steps[step], name);
        lz_text_print(g->text, "%d. %s\\n", step + 1, name);
    }
    lz_text_print(g->text, "on %s\";\n", g->device->name);
    for (int i = 0; i < stage->value_count; i++) {
        draw_box(g, stage->values[i], index);
        g->computed_by[stage->values[i]] = index;
    }
    lz_text_print(g->text, "    }\n");
}

static void draw_edges_into(const graph *g, int index, int stage)
{
    const lz_outline_value *values = g->plan->outline->values;
    for (int i = 0; i < values[index].operand_count; i++) {
        int operand = values[index].operands[i];
        if (operand < 0)
            continue;
        bool is_fused = g->computed_by[operand] == stage;
        lz_text_print(g->text, "    ");
        name_box(g, operand, is_fused ? stage : values[operand].stage);
        lz_text_print(g->text, " -> ");
        name_box(g, index, stage);
        lz_text_print(g->text, "%s;\n", is_fused ? "" : " [penwidth=2]");
    }
}

void lz_explain_graph(lz_text *text, const lz_device *device, const lz_plan *plan)
{
    const lz_outline *outline = plan->outline;
    graph g = {text, device, plan, malloc(((size_t)outline->value_count + 1) * sizeof(int))};
    if (!g.computed_by) {
        text->failed = true;
        return;
    }
    for (int i = 0; i < outline->value_count; i++) {
        g.computed_by[i] = -1;
        if (outline->values[i].kind <= LZ_NODE_BLANK)
            draw_box(&g, i, -1);
    }
    for (int s = 0; s < outline->stage_count; s++) {
        draw_cluster(&g, s);
        for (int i = 0; i < outline->stages[s].value_count; i++)
            draw_edges_into(&g, outline->stages[s].values[i], s);
    }
    free(g.computed_by);
}
