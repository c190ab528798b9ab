/* Runs the planner's passes. */
#include "plan/group.h"
#include "plan/history.h"

#include <math.h>
#include <string.h>

#define LZ_NO_LOWERING NULL
#define LZ_IN_KERNEL(name) NULL
#define LZ_AS_PARTS(name) NULL
#define LZ_AS_STEPS(name) lz_lower_##name
static lz_lowering *const lowerings[] = {LZ_NODE_KINDS(LZ_LOWERING_OF)};

static lz_place place_of(lz_planner *planner, const lz_edge *edge)
{
    if (!edge->source)
        return (lz_place){edge->scalar, edge->dtype};
    int slot = edge->layout->size > 0 ? lz_slot_of(planner, edge->source) : LZ_NO_SLOT;
    return (lz_place){slot, edge->dtype, edge->layout->view};
}

static void lower_task(lz_planner *planner, lz_vertex *vertex)
{
    lz_task *task = LZ_NEW(&planner->scratch, lz_task, 1);
    *task = (lz_task){planner->target, vertex->kind, vertex->op, vertex->flags & LZ_NODE_FAST_MATH};
    for (int i = 0; i < vertex->edge_count; i++)
        task->operands[i] = place_of(planner, &vertex->edges[i]);
    task->result = lz_is_write(vertex->kind) ? task->operands[0]
                                             : (lz_place){lz_slot_of(planner, vertex),
                                                          vertex->dtype, vertex->layout->view};
    task->vertex = vertex;
    lowerings[vertex->kind](planner, task);
}

static void take_snapshots(lz_planner *planner, const lz_snapshot *snapshots, int count)
{
    for (int i = 0; i < count; i++)
        lz_add_copy(planner, snapshots[i].slot, lz_slot_of(planner, snapshots[i].version));
}

static bool run_passes(lz_planner *planner, jmp_buf *out_of_memory)
{
    planner->scratch.on_failure = planner->plan->arena.on_failure = out_of_memory;
    if (setjmp(*out_of_memory))
        return false;

    lz_plan_vertices(planner);
    lz_plan_fusion(planner);
    if (lz_want_small_results(planner))
        lz_plan_fusion(planner);
    lz_plan_survivors(planner);
    for (int i = 0; i < planner->group_count; i++) {
        lz_group *group = planner->groups[i];
        take_snapshots(planner, group->snapshots, group->snapshot_count);
        group->first_step = planner->step_count;
        if (group->task)
            lower_task(planner, group->task);
        else
            lz_plan_kernels(planner, group);
        group->end_step = planner->step_count;
    }
    take_snapshots(planner, planner->last_snapshots, planner->last_snapshot_count);
    lz_plan_origins(planner);
    lz_plan_slots(planner);

    lz_plan *plan = planner->plan;
    plan->step_count = planner->step_count;
    plan->steps =
        lz_arena_copy(&plan->arena, planner->steps, (size_t)plan->step_count * sizeof(lz_step));
    return true;
}

static lz_plan *make_plan(lz_planner planner, int64_t *piled_repeat_bytes)
{
    lz_plan *plan = planner.plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    jmp_buf out_of_memory;
    bool made = run_passes(&planner, &out_of_memory);
    if (made && piled_repeat_bytes)
        *piled_repeat_bytes = lz_piled_repeat_bytes(&planner);
    lz_arena_free(&planner.scratch);
    plan->arena.on_failure = NULL;
    if (made)
        return plan;
    lz_plan_free(plan);
    return NULL;
}

static double slot_bytes(const lz_plan *plan, bool of_inputs)
{
    double bytes = 0;
    for (int i = 0; i < plan->slot_count; i++)
        bytes += (plan->slots[i].leaf >= 0) == of_inputs ? (double)plan->slots[i].bytes : 0;
    return bytes;
}

/* A merged value stays in memory until its last repeat, so a second pass over the same batches
 * would hold a value for each. Whether that adds to the peak shows only in the finished plans. It
 * may add in proportion to the inputs, as the widened copies of a loop's weights do. */
lz_plan *lz_plan_make(const lz_trace *trace, const lz_plan_options *options)
{
    lz_planner planner = {trace, options, options->target};
    int64_t largest = 0;
    lz_plan *merged = make_plan(planner, &largest);
    if (largest == 0)
        return merged;
    double allocated = slot_bytes(merged, false);
    double scale = fmax(slot_bytes(merged, true), (double)largest);
    if (!lz_is_pile(allocated, scale))
        return merged;
    planner.repeats_large = true;
    lz_plan *repeating = make_plan(planner, NULL);
    bool keeps_merged = repeating && !lz_is_pile(allocated - slot_bytes(repeating, false), scale);
    lz_plan_free(keeps_merged ? repeating : merged);
    return keeps_merged ? merged : repeating;
}

void lz_plan_free(lz_plan *plan)
{
    if (plan)
        lz_arena_free(&plan->arena);
    free(plan);
}

bool lz_plan_fits(const lz_plan *plan, const lz_trace *trace)
{
    for (int i = 0; i < plan->guard_count; i++)
        if (!lz_value_same(&trace->scalars[plan->guards[i].first],
                           &trace->scalars[plan->guards[i].second]))
            return false;
    return true;
}
