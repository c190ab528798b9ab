/* Merges repeated subexpressions. */
#include "base/rounding.h"
#include "plan/history.h"
#include "plan/planner.h"

typedef struct seen {
    lz_digest identity;
    lz_vertex *vertex;
} seen;

static lz_digest identity_of(const lz_planner *planner, const lz_vertex *vertex)
{
    struct {
        int64_t kind, op, dtype, axes, flags;
        lz_digest layout;
        struct {
            int64_t source, offset; /* for a scalar: 0, and what tells it from others */
            union {
                lz_digest layout;
                lz_value scalar;
            };
        } edges[LZ_MAX_OPERANDS];
    } record = {vertex->kind,
                vertex->op,
                vertex->dtype,
                vertex->axes,
                vertex->flags & (LZ_NODE_FAST_MATH | LZ_NODE_PACK),
                lz_layout_hash(vertex->layout)};
    for (int i = 0; i < vertex->edge_count; i++) {
        const lz_edge *edge = &vertex->edges[i];
        if (edge->source) {
            record.edges[i].source = (int64_t)(intptr_t)edge->source;
            record.edges[i].offset = edge->layout->view.offset;
            record.edges[i].layout = lz_layout_hash(edge->layout);
        } else if (planner->options->merge_equal_scalars) {
            record.edges[i].offset = edge->scalar < 0 ? -(int64_t)edge->dtype : edge->dtype;
            record.edges[i].scalar = *lz_planned_scalar(planner, edge->scalar);
        } else {
            record.edges[i].offset = edge->scalar;
        }
    }
    return lz_hash(&record, sizeof record, 0);
}

/* The earlier vertex with the same value, if this one can give way to it. A vertex that is written
 * to needs memory of its own, and so takes no part. */
static lz_vertex *find_twin(lz_planner *planner, lz_vertex *vertex, seen *table, size_t mask)
{
    if (!planner->options->fuse || lz_class_of(vertex->kind) == LZ_CLASS_LEAF ||
        lz_is_write(vertex->kind) || vertex->overwriter || vertex->face)
        return NULL;
    if (planner->repeats_large && lz_vertex_bytes(vertex) >= LZ_LARGE_BYTES)
        return NULL;
    for (int i = 0; planner->options->distrust_views && i < vertex->edge_count; i++) {
        const lz_edge *edge = &vertex->edges[i];
        if (edge->source && edge->layout->size < edge->source->layout->size)
            return NULL;
    }
    lz_digest identity = identity_of(planner, vertex);
    size_t at = identity.low & mask;
    while (table[at].vertex && !lz_digest_equal(table[at].identity, identity))
        at = (at + 1) & mask;
    lz_vertex *twin = table[at].vertex;
    if (!twin)
        table[at] = (seen){identity, vertex};
    if (!twin || vertex->wanted)
        return NULL;

    lz_plan *plan = planner->plan;
    for (int i = 0; i < vertex->edge_count; i++)
        if (!vertex->edges[i].source && vertex->edges[i].scalar >= 0)
            LZ_PUSH(&plan->arena, plan->guards, plan->guard_count,
                    (lz_guard){twin->edges[i].scalar, vertex->edges[i].scalar});
    twin->is_repeated = true;
    return twin;
}

void lz_merge_repeats(lz_planner *planner, const lz_vertex_list *list)
{
    size_t slots = 4;
    while (slots < 2 * (size_t)list->count)
        slots *= 2;
    seen *table = LZ_NEW(&planner->scratch, seen, slots);
    lz_vertex *call = NULL;

    for (int i = 0; i < list->count; i++) {
        lz_vertex *vertex = list->items[i];
        for (int k = 0; k < vertex->edge_count; k++) {
            lz_edge *edge = &vertex->edges[k];
            if (edge->source && edge->source->twin)
                edge->source = edge->source->twin;
        }
        vertex->twin = find_twin(planner, vertex, table, slots - 1);
        if (vertex->kind == LZ_NODE_CALL && !vertex->twin)
            call = lz_join_call(planner, call, vertex);
        for (int k = 0; !vertex->twin && k < vertex->edge_count; k++)
            if (vertex->edges[k].source)
                vertex->edges[k].source->last_user = vertex;
    }
}

int64_t lz_piled_repeat_bytes(const lz_planner *planner)
{
    double total = 0;
    int64_t largest = 0;
    for (int i = 0; i < planner->vertex_count; i++) {
        const lz_vertex *vertex = planner->vertices[i];
        if (vertex->is_repeated && vertex->group) {
            total += (double)lz_vertex_bytes(vertex);
            largest = lz_larger(largest, lz_vertex_bytes(vertex));
        }
    }
    return lz_is_pile(total, (double)largest) ? largest : 0;
}
