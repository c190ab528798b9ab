/* What each step came from, for the profiler and for lz_explain. Nothing here changes a plan. */
#include "plan/group.h"

/* ---- Origins ---- */

/* A copy that comes before the groups is made for the write to the stored node that it reads. */
static int write_behind(const lz_planner *planner, const lz_step *step)
{
    for (int i = 0; i < step->use_count; i++) {
        int leaf = step->uses[i].slot >= 0 ? planner->storages[step->uses[i].slot].leaf : -1;
        if (leaf >= 0 && planner->by_node[leaf]->overwriter)
            return planner->by_node[leaf]->overwriter->node;
    }
    return -1;
}

/* A multiplication and an addition for each term. */
static double operations_of_product(const lz_vertex *task)
{
    if (task->kind != LZ_NODE_GEMM && task->kind != LZ_NODE_GEMM_UPDATE)
        return 0;
    const lz_edge *a = &task->edges[task->kind == LZ_NODE_GEMM_UPDATE];
    const lz_view *b = &a[1].layout->view;
    return 2.0 * (double)a->layout->size * (double)b->shape[b->rank - 1];
}

/* A vertex that several groups compute would be one launch unfused, so only one counts it. */
static lz_step_origin origin_of(const lz_group *group)
{
    if (group->task)
        return (lz_step_origin){group->task->node, 0, operations_of_product(group->task)};
    lz_step_origin origin = {.node = -1};
    int operations = 0;
    for (int i = 0; i < group->member_count; i++) {
        const lz_member *member = group->members[i];
        operations += member->stored || member->vertex->demands->member == member;
        if (origin.node < 0)
            origin.node = member->vertex->node;
    }
    origin.launches_saved = operations - 1;
    return origin;
}

static void set_origins(lz_planner *planner)
{
    int step = 0;
    for (int g = 0; g < planner->group_count; g++) {
        const lz_group *group = planner->groups[g];
        for (; step < group->first_step - group->snapshot_count; step++)
            planner->steps[step].origin.node = write_behind(planner, &planner->steps[step]);
        for (int k = 0; k < group->snapshot_count; k++)
            planner->steps[step++].origin.node = group->snapshots[k].version->overwriter->node;
        lz_step_origin origin = origin_of(group);
        for (; step < group->end_step; step++) {
            planner->steps[step].origin = origin;
            origin = (lz_step_origin){origin.node};
        }
    }
    for (int k = 0; k < planner->last_snapshot_count; k++)
        planner->steps[step++].origin.node = planner->last_snapshots[k].version->node;
}

/* ---- The outline ---- */

static lz_boundary why_in_memory(const lz_vertex *vertex)
{
    for (const lz_demand *demand = vertex->demands; demand; demand = demand->next) {
        if (demand->need == LZ_NEED_VALUES)
            continue;
        if (demand->group->task)
            return vertex->flags & LZ_NODE_PACK ? LZ_BOUNDARY_PACK : LZ_BOUNDARY_TASK_OPERAND;
        if (demand->map)
            return LZ_BOUNDARY_OVERLAP;
        return vertex->overwriter ? LZ_BOUNDARY_TARGET : LZ_BOUNDARY_INDEXED;
    }
    return LZ_BOUNDARY_NONE;
}

/* The fusion pass notes the reasons that cannot be seen afterwards. */
static lz_boundary why_stored(const lz_planner *planner, const lz_vertex *vertex)
{
    if (vertex->facts & LZ_TRACE_ROOT)
        return LZ_BOUNDARY_RESULT;
    if (vertex->wanted)
        return vertex->is_small_result && !(vertex->facts & LZ_TRACE_LOOP_STATE)
                   ? LZ_BOUNDARY_SMALL_RESULT
                   : LZ_BOUNDARY_LOOP_STATE;
    if (lz_is_write(vertex->kind))
        return LZ_BOUNDARY_WRITE;
    if (lz_is_task(vertex->kind))
        return LZ_BOUNDARY_TASK;
    lz_boundary needed = why_in_memory(vertex);
    if (needed)
        return needed;
    return planner->options->fuse ? vertex->refusal : LZ_BOUNDARY_UNFUSED;
}

static lz_boundary why_apart(const lz_planner *planner, const lz_vertex *vertex)
{
    if ((!vertex->wanted && !lz_is_write(vertex->kind)) || !vertex->apart)
        return LZ_BOUNDARY_NONE;
    if (!planner->options->fuse)
        return LZ_BOUNDARY_UNFUSED;
    lz_boundary needed = why_in_memory(vertex);
    /* Writes to one array may share a kernel, so that another follows is no reason. */
    bool might_have_joined =
        vertex->kind == LZ_NODE_UPDATE && vertex->apart != LZ_BOUNDARY_SEVERAL_READERS;
    if (might_have_joined)
        return vertex->apart == LZ_BOUNDARY_VIEW ? LZ_BOUNDARY_SHAPE : vertex->apart;
    if (needed)
        return needed;
    return vertex->kind == LZ_NODE_SCATTER ? LZ_BOUNDARY_ALONE : vertex->apart;
}

static const char *name_of(const lz_planner *planner, const lz_vertex *vertex)
{
    bool is_call = vertex->kind == LZ_NODE_CALL || vertex->kind == LZ_NODE_CALL_UPDATE;
    return is_call ? planner->target->calls[vertex->op]->name : lz_node_kinds[vertex->kind].name;
}

static lz_outline_value outline_value(const lz_planner *planner, const lz_vertex *vertex)
{
    lz_outline_value value = {
        vertex->kind,  name_of(planner, vertex),      vertex->op,
        vertex->dtype, .shape = vertex->layout->view, .operand_count = vertex->edge_count,
        .stage = -1};
    if (vertex->node >= 0)
        value.site = planner->trace->entries[vertex->node].node->site;
    for (int i = 0; i < vertex->edge_count; i++)
        value.operands[i] = vertex->edges[i].source ? vertex->edges[i].source->number : -1;
    if (vertex->edge_count > 0 && vertex->edges[0].source)
        value.source = vertex->edges[0].layout->view;
    if (vertex->group) {
        value.stored_for = why_stored(planner, vertex);
        value.apart_for = why_apart(planner, vertex);
    }
    return value;
}

/* A vertex's members in one group, under different maps, are side by side. */
static lz_outline_stage outline_stage(lz_planner *planner, lz_outline *outline, int index)
{
    const lz_group *group = planner->groups[index];
    lz_outline_stage stage = {group->first_step, group->end_step - group->first_step,
                              LZ_NEW(&planner->plan->arena, int, group->member_count + 1)};
    for (int i = group->task ? 0 : group->member_count - 1; i >= 0; i--) {
        const lz_vertex *vertex = group->task ? group->task : group->members[i]->vertex;
        if (stage.value_count == 0 || stage.values[stage.value_count - 1] != vertex->number)
            stage.values[stage.value_count++] = vertex->number;
        if (vertex->group == group)
            outline->values[vertex->number].stage = index;
    }
    return stage;
}

static lz_outline *make_outline(lz_planner *planner)
{
    lz_arena *kept = &planner->plan->arena;
    lz_outline *outline = LZ_NEW(kept, lz_outline, 1);
    *outline = (lz_outline){LZ_NEW(kept, lz_outline_value, planner->vertex_count),
                            LZ_NEW(kept, lz_outline_stage, planner->group_count),
                            planner->vertex_count, planner->group_count};
    for (int i = 0; i < planner->vertex_count; i++) {
        planner->vertices[i]->number = i;
        outline->values[i] = outline_value(planner, planner->vertices[i]);
    }
    for (int i = 0; i < planner->group_count; i++)
        outline->stages[i] = outline_stage(planner, outline, i);
    return outline;
}

void lz_plan_origins(lz_planner *planner)
{
    set_origins(planner);
    if (planner->options->outline)
        planner->plan->outline = make_outline(planner);
}
