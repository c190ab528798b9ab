/* Turns a trace into the vertices that the planner works on. */
#include "plan/planner.h"
#include "plan/tuning.h"

typedef struct ranked {
    uint64_t rank;
    int undos; /* on the longest way to it */
    int node;
} ranked;

static int compare_ranks(const void *first, const void *second)
{
    const ranked *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->undos != b->undos ? a->undos - b->undos : a->node - b->node;
}

/* The order of recording, in which a value's readers come before the write that replaces it. Undos
 * go back in time, each over the last one's result, so what reads one comes as soon as it can. */
static ranked *program_order(lz_planner *planner)
{
    const lz_trace *trace = planner->trace;
    ranked *order = LZ_NEW(&planner->scratch, ranked, trace->count);
    for (int i = 0; i < trace->count; i++) {
        const lz_node *node = trace->entries[i].node;
        ranked *own = &order[i];
        *own = (ranked){.node = i};
        for (int k = 0; k < node->operand_count; k++) {
            const lz_node *source = node->operands[k].node;
            const ranked *other = source ? &order[source->index] : own;
            own->rank = other->rank > own->rank ? other->rank : own->rank;
            own->undos = other->undos > own->undos ? other->undos : own->undos;
        }
        if (node->flags & LZ_NODE_UNDO)
            own->undos++;
        else if (node->kind != LZ_NODE_STORED && (own->undos == 0 || lz_is_write(node->kind)) &&
                 node->serial > own->rank)
            own->rank = node->serial;
    }
    qsort(order, (size_t)trace->count, sizeof *order, compare_ranks);
    return order;
}

static void read_node(lz_planner *planner, lz_vertex *all, int index, int *scalar_count)
{
    const lz_trace_entry *entry = &planner->trace->entries[index];
    const lz_node *node = entry->node;
    const bool *loop_state = planner->options->loop_state;
    lz_vertex *vertex = &all[index];
    *vertex = (lz_vertex){node->kind,   node->op,     node->dtype, node->axes,          node->flags,
                          entry->facts, node->layout, index,       node->operand_count, .slot = -1};
    vertex->wanted =
        (entry->facts & (LZ_TRACE_ROOT | LZ_TRACE_LOOP_STATE)) || (loop_state && loop_state[index]);
    planner->wide |= node->layout->size > LZ_NARROW_LIMIT;

    for (int i = 0; i < node->operand_count; i++) {
        const lz_operand *operand = &node->operands[i];
        if (operand->node) {
            vertex->edges[i] = (lz_edge){&all[operand->node->index], operand->layout,
                                         .dtype = operand->node->dtype};
            planner->wide |= operand->layout->size > LZ_NARROW_LIMIT;
        } else {
            vertex->edges[i] =
                (lz_edge){.scalar = (*scalar_count)++, .dtype = node->scalar_dtypes[i]};
        }
    }
    if (lz_is_write(vertex->kind))
        /* NOLINTNEXTLINE(*NullDereference): a write's first operand is its target, no scalar */
        vertex->edges[0].source->overwriter = vertex;
    if (!lz_is_check(node))
        return;
    vertex->fault_word = (*scalar_count)++;
    /* Kernels know nothing of the error, nor of what is done about it. */
    if (vertex->kind == LZ_NODE_CHECK) {
        vertex->op = 0;
        vertex->axes = 0;
        vertex->edge_count = 2;
    }
}

/* The fold inside a LOCATE has no node to be kept as. So one that pending work may go on needing is
 * stored, or it would hold its whole input. */
static void want_lasting_positions(lz_planner *planner, lz_vertex *all)
{
    bool *may_live = LZ_NEW(&planner->scratch, bool, planner->trace->count);
    for (int i = planner->trace->count - 1; i >= 0; i--) {
        lz_vertex *vertex = &all[i];
        if (vertex->wanted || !(may_live[i] || (vertex->facts & LZ_TRACE_HELD)))
            continue;
        vertex->wanted = vertex->kind == LZ_NODE_LOCATE;
        for (int k = 0; !vertex->wanted && k < vertex->edge_count; k++)
            if (vertex->edges[k].source)
                may_live[vertex->edges[k].source->node] = true;
    }
}

static void list_checks(lz_planner *planner, const lz_vertex_list *list)
{
    lz_plan *plan = planner->plan;
    int *words = LZ_NEW(&planner->scratch, int, planner->trace->count);
    for (int i = 0; i < list->count; i++) {
        const lz_vertex *vertex = list->items[i];
        if (vertex->kind == LZ_NODE_CHECK)
            words[vertex->node] = (vertex->twin ? vertex->twin : vertex)->fault_word;
    }
    for (int i = 0; i < planner->trace->count; i++)
        if (lz_is_check(planner->trace->entries[i].node))
            LZ_PUSH(&plan->arena, plan->checks, plan->check_count, (lz_plan_check){i, words[i]});
}

/* ---- Making each write safe to run in place ---- */

static void append(lz_planner *planner, lz_vertex *vertex)
{
    /* Far above every threshold, and far below overflow. */
    enum { COST_CEILING = 1 << 20 };
    vertex->overwriter = NULL;
    vertex->cost = 1;
    vertex->after_reduction = vertex->kind == LZ_NODE_REDUCE;
    if (lz_class_of(vertex->kind) == LZ_CLASS_POINTWISE && !vertex->face) {
        vertex->cost = vertex->kind == LZ_NODE_MAP ? lz_ops[vertex->op].cost : 1;
        for (int i = 0; i < vertex->edge_count; i++) {
            const lz_vertex *source = vertex->edges[i].source;
            if (!source)
                continue;
            vertex->cost += source->wanted ? 1 : source->cost;
            vertex->after_reduction |= source->after_reduction;
        }
        if (vertex->cost > COST_CEILING)
            vertex->cost = COST_CEILING;
    }
    LZ_PUSH(&planner->scratch, planner->vertices, planner->vertex_count, vertex);
}

lz_layout *lz_scratch_layout(lz_planner *planner, const lz_view *shape)
{
    lz_layout *layout = LZ_NEW(&planner->scratch, lz_layout, 1);
    lz_view_init(&layout->view, shape->rank, shape->shape);
    lz_layout_finish(layout);
    return layout;
}

/* Adds a vertex that copies `layout` of `source`. */
static lz_vertex *add_copy(lz_planner *planner, lz_vertex *source, lz_layout *layout)
{
    lz_layout *dense = lz_scratch_layout(planner, &layout->view);
    lz_vertex *copy = LZ_NEW(&planner->scratch, lz_vertex, 1);
    *copy = (lz_vertex){LZ_NODE_MAP, LZ_OP_COPY,      source->dtype, .layout = dense,
                        .node = -1,  .edge_count = 1, .slot = -1};
    copy->edges[0] = (lz_edge){source, layout, .dtype = source->dtype};
    append(planner, copy);
    return copy;
}

/* Afterwards the write is the last user of its target, uses it as nothing else, and nobody wants
 * the old value stored. A stored target that lives on is left to survivors.c. */
static void prepare_write(lz_planner *planner, lz_vertex *write)
{
    lz_vertex *target = write->edges[0].source;
    bool is_shared = write->flags & LZ_NODE_SHARED_WRITE;
    for (int i = 1; i < write->edge_count; i++) {
        lz_edge *edge = &write->edges[i];
        if (edge->source == target ||
            (is_shared && edge->source && (edge->source->facts & LZ_TRACE_SHARED))) {
            edge->source = add_copy(planner, edge->source, edge->layout);
            edge->layout = edge->source->layout;
        }
    }
    if (is_shared) {
        target->wanted = false;
    } else if (target->last_user != write || (target->wanted && target->kind != LZ_NODE_STORED)) {
        lz_fix_base(planner, write->node);
        target = write->edges[0].source = add_copy(planner, target, target->layout);
    }

    append(planner, write);
    target->overwriter = write;
    if (!target->chain)
        target->chain = target;
    write->chain = target->chain;
    write->chain->last_version = write;
}

/* Two imports may be the same memory, which no comparison of views can tell. */
static void isolate_shared_writes(lz_planner *planner)
{
    int shared = 0;
    for (int i = 0; i < planner->vertex_count; i++)
        shared += (planner->vertices[i]->facts & LZ_TRACE_SHARED) != 0;
    for (int i = 0; shared > 1 && i < planner->vertex_count; i++)
        planner->vertices[i]->isolated = planner->vertices[i]->flags & LZ_NODE_SHARED_WRITE;
}

void lz_plan_vertices(lz_planner *planner)
{
    const lz_trace *trace = planner->trace;
    lz_vertex *all = LZ_NEW(&planner->scratch, lz_vertex, trace->count);
    planner->by_node = LZ_NEW(&planner->scratch, lz_vertex *, trace->count);
    planner->twins = LZ_NEW(&planner->scratch, lz_vertex *, trace->count);
    int scalar_count = 0;
    for (int i = 0; i < trace->count; i++)
        read_node(planner, all, i, &scalar_count);
    want_lasting_positions(planner, all);
    lz_find_faces(planner, all);

    const ranked *order = program_order(planner);
    lz_vertex_list list = {0};
    for (int i = 0; i < trace->count; i++)
        lz_expand(planner, &all[order[i].node], &list);
    lz_merge_repeats(planner, &list);
    if (trace->has_taints)
        list_checks(planner, &list);
    for (int i = 0; i < trace->count; i++) {
        planner->twins[i] = all[i].twin;
        planner->by_node[i] = all[i].twin ? NULL : &all[i];
    }
    for (int i = 0; i < list.count; i++)
        if (!list.items[i]->twin)
            (lz_is_write(list.items[i]->kind) ? prepare_write : append)(planner, list.items[i]);
    isolate_shared_writes(planner);
}
