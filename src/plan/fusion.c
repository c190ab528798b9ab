/* Decides which vertices are stored, and which group computes each.
 *
 * It visits consumers before their operands, so a vertex is placed knowing every demand on it. It
 * is either computed again inside each group that wants it, or stored by one group: the earliest of
 * those if that is possible, else one that runs before them all. */
#include "base/rounding.h"
#include "plan/group.h"
#include "plan/schedule.h"
#include "plan/tuning.h"

typedef struct fusion {
    lz_planner *planner;
    lz_group **by_depth; /* the newest group of each depth */
    lz_group **made;
    int made_count;
    bool may_isolate, isolated_any;
    lz_proposal *proposal;
    lz_load stored, put_off; /* so far; the second is what small results keep waiting */
} fusion;

/* ---- Computing a vertex inside its consumers ---- */

static bool is_free(const lz_vertex *vertex)
{
    for (int i = 0; i < vertex->edge_count; i++)
        if (vertex->edges[i].source)
            return false;
    return true;
}

/* What follows a reduction of rows is computed once for each, if the reduction joins the group. */
static bool is_heavy_broadcast(const lz_planner *planner, const lz_vertex *vertex, int64_t work)
{
    int64_t size = vertex->layout->size;
    if (vertex->cost < LZ_HEAVY_COST || work < LZ_HEAVY_ELEMENTS || work / size < LZ_HEAVY_REPEATS)
        return false;
    return !vertex->after_reduction ||
           lz_reduction_shares(planner->target, size, work / size, false) > 1;
}

static int better_stored(lz_vertex *vertex, lz_boundary reason)
{
    vertex->refusal = reason;
    return 0;
}

/* How many places would compute the vertex, or 0 if it is better stored. */
static int contexts_if_recomputed(const lz_planner *planner, lz_vertex *vertex)
{
    lz_node_class node_class = lz_class_of(vertex->kind);
    if (!planner->options->fuse || vertex->wanted ||
        (node_class != LZ_CLASS_POINTWISE && node_class != LZ_CLASS_REDUCTION))
        return 0;
    int contexts = 0;
    int64_t work = 0;
    for (const lz_demand *demand = vertex->demands; demand; demand = demand->next) {
        if (demand->need != LZ_NEED_VALUES)
            return 0;
        if (++contexts <= LZ_MOST_CONTEXTS)
            work += lz_map_evaluations(demand->group, demand->map);
    }
    if (is_free(vertex))
        return contexts;
    if (vertex->kind == LZ_NODE_REDUCE)
        return contexts == 1 ? 1 : better_stored(vertex, LZ_BOUNDARY_SHARED_REDUCTION);
    int64_t size = vertex->layout->size;
    bool repeated = contexts > 1 && work > size + (size / 2);
    if (contexts > LZ_MOST_CONTEXTS || (repeated && vertex->cost > LZ_CHEAP_COST))
        return better_stored(vertex, LZ_BOUNDARY_COSTLY);
    if (is_heavy_broadcast(planner, vertex, work))
        return better_stored(vertex, LZ_BOUNDARY_HEAVY_BROADCAST);
    return contexts;
}

static bool propose_for(fusion *f, lz_vertex *vertex, const lz_demand *demand, int copies)
{
    return lz_propose(f->planner, f->proposal, demand->group, vertex, demand->map, demand->passes,
                      copies);
}

/* A write whose value reads what it overwrites needs that whole value stored first. That is known
 * only once the reader is reached, so the pass runs again. */
static void note_overlap(fusion *f)
{
    lz_vertex *write = f->proposal->overlaps;
    if (write && !write->isolated && f->may_isolate)
        write->isolated = f->isolated_any = true;
}

static int demands_from(const lz_vertex *vertex, const lz_group *group, int contexts)
{
    int count = 0;
    for (const lz_demand *demand = vertex->demands; demand && contexts <= LZ_MOST_CONTEXTS;
         demand = demand->next)
        count += demand->group == group;
    return contexts <= LZ_MOST_CONTEXTS ? count : contexts;
}

static bool recompute(fusion *f, lz_vertex *vertex)
{
    int contexts = contexts_if_recomputed(f->planner, vertex);
    if (contexts == 0)
        return false;
    for (const lz_demand *demand = vertex->demands; demand; demand = demand->next) {
        if (!propose_for(f, vertex, demand, demands_from(vertex, demand->group, contexts))) {
            vertex->refusal = f->proposal->refusal;
            note_overlap(f);
            return false;
        }
    }
    for (lz_demand *demand = vertex->demands; demand; demand = demand->next) {
        if (contexts > 1)
            propose_for(f, vertex, demand, 0);
        lz_meet_demand(f->planner, demand, lz_admit(f->planner, f->proposal, false));
    }
    return true;
}

/* ---- Storing a vertex ---- */

/* The index space over which a vertex is computed. */
static lz_view space_of(const lz_vertex *vertex)
{
    lz_view space =
        lz_is_write(vertex->kind) ? vertex->edges[0].layout->view : vertex->layout->view;
    lz_view_squeeze(&space);
    return space;
}

/* The map that takes the elements of `space` in order along the group's axes but `skipped`; NULL if
 * those have another shape. */
static lz_view *map_onto(fusion *f, const lz_group *group, const lz_view *space, uint32_t skipped)
{
    lz_view map = group->space;
    int64_t stride = 1;
    int axis = space->rank;
    map.offset = 0;
    for (int d = map.rank - 1; d >= 0; d--) {
        map.strides[d] = 0;
        if (skipped >> d & 1)
            continue;
        if (axis == 0 || space->shape[--axis] != map.shape[d])
            return NULL;
        map.strides[d] = stride;
        stride *= map.shape[d];
    }
    return axis == 0 ? lz_arena_copy(&f->planner->scratch, &map, sizeof map) : NULL;
}

static bool store_in(fusion *f, lz_vertex *vertex, lz_group *group, lz_view *map, int passes)
{
    if (!map || !lz_propose(f->planner, f->proposal, group, vertex, map, passes, 1))
        return false;
    lz_admit(f->planner, f->proposal, true);
    vertex->group = group;
    return true;
}

/* Stores it in a group of its own shape, or whose rows have that shape. */
static bool store_beside(fusion *f, lz_vertex *vertex, lz_group *group)
{
    if (group->task || (lz_is_write(vertex->kind) && group->reduced))
        return false;
    lz_view space = space_of(vertex);
    if (store_in(f, vertex, group, map_onto(f, group, &space, group->reduced), 0))
        return true;
    return group->reduced && store_in(f, vertex, group, map_onto(f, group, &space, 0), 1);
}

/* The group with the deepest demands, if there is one alone and it could meet them itself. */
static lz_group *earliest_consumer(const lz_vertex *vertex, int *depth)
{
    lz_group *earliest = NULL;
    *depth = -1;
    for (const lz_demand *demand = vertex->demands; demand; demand = demand->next) {
        if (demand->group->depth > *depth) {
            earliest = demand->group;
            *depth = earliest->depth;
        }
        bool in_memory_first = demand->need == LZ_NEED_STORED ||
                               (demand->need == LZ_NEED_TARGET && vertex->kind != LZ_NODE_UPDATE);
        if (demand->group->depth == *depth && (demand->group != earliest || in_memory_first))
            earliest = NULL;
    }
    return earliest;
}

static bool write_in_consumer(fusion *f, lz_vertex *write, lz_group *group)
{
    if (write->kind != LZ_NODE_UPDATE || !store_beside(f, write, group))
        return false;
    group->ordered = true;
    return true;
}

/* A reduction that is used along its rows makes the axes of those the group's reduced ones, so it
 * covers its elements whenever it has one map. */
static bool store_in_consumer(fusion *f, lz_vertex *vertex, lz_group *group)
{
    if (lz_is_write(vertex->kind))
        return write_in_consumer(f, vertex, group);
    lz_view *map = NULL;
    int passes = 0;
    for (const lz_demand *demand = vertex->demands; demand; demand = demand->next) {
        if (demand->group != group)
            continue;
        if (map && !lz_view_equal(map, lz_current_map(group, demand->map)))
            return false;
        map = lz_current_map(group, demand->map);
        passes = demand->passes > passes ? demand->passes : passes;
    }
    if (!map || !lz_propose(f->planner, f->proposal, group, vertex, map, passes, 1))
        return false;
    lz_group proposed = {.space = group->space, .reduced = f->proposal->reduced};
    if (!lz_map_covers(&proposed, map, vertex->layout->size))
        return false;

    lz_member *member = lz_admit(f->planner, f->proposal, true);
    vertex->group = group;
    for (lz_demand *demand = vertex->demands; demand; demand = demand->next)
        if (demand->group == group)
            lz_meet_demand(f->planner, demand, member);
    return true;
}

static lz_group *new_group(fusion *f, int depth)
{
    lz_group *group = LZ_NEW(&f->planner->scratch, lz_group, 1);
    group->depth = depth;
    group->stored_before = f->stored;
    group->put_off_before = f->put_off;
    group->sibling = f->by_depth[depth];
    f->by_depth[depth] = group;
    LZ_PUSH(&f->planner->scratch, f->made, f->made_count, group);
    return group;
}

static void store_task(fusion *f, lz_vertex *vertex, int depth)
{
    lz_group *group = vertex->group = new_group(f, depth);
    group->task = vertex;
    for (int i = 0; i < vertex->edge_count; i++) {
        lz_vertex *source = vertex->edges[i].source;
        if (!source)
            continue;
        lz_add_demand(f->planner, source, group, LZ_NEED_STORED, NULL, 0);
        if (source->overwriter && source->overwriter != vertex)
            lz_run_before(f->planner, group, source->overwriter->group);
    }
}

/* The least depth at which it runs before its consumers, and before the writes that replace what it
 * reads. */
static int depth_before(const lz_vertex *vertex, int consumer_depth)
{
    int depth = consumer_depth;
    for (int i = 0; i < vertex->edge_count; i++) {
        const lz_vertex *source = vertex->edges[i].source;
        const lz_vertex *overwriter = source ? source->overwriter : NULL;
        if (overwriter && overwriter != vertex && overwriter->group->depth > depth)
            depth = overwriter->group->depth;
    }
    return depth + 1;
}

/* ---- Putting a vertex off until a later group runs, which keeps its operands in memory ---- */

static void add_array(lz_load *load, int64_t bytes)
{
    load->arrays += bytes >= LZ_LARGE_BYTES;
    load->bytes += (double)bytes;
}

static bool is_much_since(lz_load now, lz_load before)
{
    return lz_is_long_wait((lz_load){now.arrays - before.arrays, now.bytes - before.bytes});
}

/* Of the vertex and its operands. */
static int64_t largest_bytes(const lz_vertex *vertex)
{
    int64_t bytes = lz_vertex_bytes(vertex);
    for (int i = 0; i < vertex->edge_count; i++)
        if (vertex->edges[i].source)
            bytes = lz_larger(bytes, lz_vertex_bytes(vertex->edges[i].source));
    return bytes;
}

/* Whether little is stored in between, or it holds next to nothing meanwhile. */
static bool can_wait_for(const fusion *f, const lz_vertex *vertex, const lz_group *group)
{
    int64_t held = largest_bytes(vertex);
    /* A few rows of a heavy table share no loads with other work, and would only save a launch. */
    if (vertex->kind == LZ_NODE_GATHER && held >= LZ_HEAVY_GENERATION_BYTES &&
        lz_vertex_bytes(vertex) <= held / LZ_QUICK_SHARE &&
        f->stored.bytes - group->stored_before.bytes >= LZ_HEAVY_GENERATION_BYTES)
        return false;
    return held < LZ_LARGE_BYTES || !is_much_since(f->stored, group->stored_before);
}

/* Its consumers would wait with it, however small it is, and so would all else that they read. */
static bool may_join_sibling(const fusion *f, const lz_vertex *vertex, const lz_group *sibling)
{
    return can_wait_for(f, vertex, sibling) &&
           !(vertex->demands && is_much_since(f->stored, sibling->stored_before));
}

/* Whether it takes memory for a while only. A result stays there anyway, and so does loop state
 * that no other group reads. An array that is written takes its memory with its first version. */
static bool is_temporary(const lz_vertex *vertex, const lz_group *group)
{
    if (vertex == vertex->chain)
        return !vertex->last_version->wanted;
    const lz_demand *demand = vertex->demands;
    while (demand && demand->group == group)
        demand = demand->next;
    return (demand || !vertex->wanted) && !(vertex->facts & LZ_TRACE_ROOT) && !vertex->overwriter;
}

static bool has_enough_temporaries(const lz_group *group)
{
    lz_load load = group->temporaries;
    return lz_is_long_wait(load) ||
           (load.arrays >= LZ_KERNEL_HEAVY_TEMPORARIES && load.bytes >= LZ_KERNEL_HEAVY_BYTES);
}

/* What a kernel stores is all in memory at once, so it takes few steps of a chain. A few
 * small results may wait long, as a step's gradients do for its updates. */
static bool may_join_consumer(fusion *f, const lz_vertex *vertex, const lz_group *consumer)
{
    if (has_enough_temporaries(consumer) && is_temporary(vertex, consumer))
        return false;
    if (!vertex->is_small_result || can_wait_for(f, vertex, consumer))
        return true;
    if (is_much_since(f->put_off, consumer->put_off_before))
        return false;
    add_array(&f->put_off, largest_bytes(vertex));
    return true;
}

/* A kernel loads at most one version of an array. Those of an input or a result take no more
 * memory. */
static void count_awaited(const lz_vertex *vertex)
{
    const lz_vertex *first = vertex->chain;
    if (vertex->overwriter && (first->kind == LZ_NODE_STORED || first->last_version->wanted))
        return;
    for (const lz_demand *demand = vertex->demands; demand; demand = demand->next) {
        lz_group *reader = demand->group;
        if (reader != vertex->group && reader->last_awaited != vertex)
            add_array(&reader->awaited, lz_vertex_bytes(vertex));
        reader->last_awaited = vertex;
    }
}

/* The versions of an array have one memory, which counts as stored with the last. */
static void count_stored(fusion *f, const lz_vertex *vertex)
{
    int64_t bytes = lz_vertex_bytes(vertex);
    if (is_temporary(vertex, vertex->group))
        add_array(&vertex->group->temporaries, bytes);
    if (vertex->overwriter)
        return;
    add_array(&f->stored, bytes);
    /* Results are in memory together in the end, so any number may share a kernel. */
    if (vertex->facts & LZ_TRACE_ROOT)
        add_array(&vertex->group->stored_before, bytes);
}

/* ---- Placing ---- */

static void store(fusion *f, lz_vertex *vertex)
{
    /* Trying only the newest groups of a depth keeps planning linear. */
    enum { SIBLINGS_TRIED = 16 };
    bool may_share = f->planner->options->fuse && vertex->kind != LZ_NODE_SCATTER;
    int consumer_depth;
    lz_group *consumer = earliest_consumer(vertex, &consumer_depth);
    int depth = depth_before(vertex, consumer_depth);
    if (lz_is_task(vertex->kind)) {
        store_task(f, vertex, depth);
        return;
    }
    /* A proposal that is refused puts its own reason in place of these. */
    f->proposal->refusal = consumer ? LZ_BOUNDARY_VIEW : LZ_BOUNDARY_SEVERAL_READERS;
    if (consumer && !may_join_consumer(f, vertex, consumer))
        f->proposal->refusal = LZ_BOUNDARY_MEMORY;
    else if (may_share && consumer && store_in_consumer(f, vertex, consumer))
        return;
    if (vertex->demands)
        vertex->apart = f->proposal->refusal;
    f->proposal->refusal = depth > 0 ? LZ_BOUNDARY_OVERLAP : LZ_BOUNDARY_SHAPE;
    lz_group *sibling = may_share ? f->by_depth[depth] : NULL;
    for (int tried = 0; sibling && tried < SIBLINGS_TRIED; sibling = sibling->sibling, tried++) {
        if (!may_join_sibling(f, vertex, sibling))
            f->proposal->refusal = LZ_BOUNDARY_MEMORY;
        else if (store_beside(f, vertex, sibling))
            return;
    }
    if (!vertex->demands && f->by_depth[0])
        vertex->apart = f->proposal->refusal;
    lz_group *group = new_group(f, depth);
    group->space = space_of(vertex);
    store_beside(f, vertex, group);
}

static void place(fusion *f, lz_vertex *vertex)
{
    if (lz_class_of(vertex->kind) == LZ_CLASS_LEAF || (!vertex->demands && !vertex->wanted) ||
        recompute(f, vertex))
        return;
    store(f, vertex);
    count_stored(f, vertex);
    count_awaited(vertex);
    for (const lz_demand *demand = vertex->demands; demand; demand = demand->next)
        lz_run_before(f->planner, vertex->group, demand->group);
}

/* Lists each group just after those that it needs, which is close to program order, and so keeps
 * few values in memory at a time. */
static void order_groups(const fusion *f)
{
    lz_planner *planner = f->planner;
    planner->group_count = 0;
    planner->groups = LZ_NEW(&planner->scratch, lz_group *, f->made_count);
    lz_group **stack = LZ_NEW(&planner->scratch, lz_group *, f->made_count);
    for (int i = f->made_count - 1; i >= 0; i--) {
        int depth = 0;
        if (!f->made[i]->listed)
            stack[depth++] = f->made[i];
        while (depth > 0) {
            lz_group *top = stack[depth - 1];
            if (top->before_count == 0) {
                top->listed = true;
                planner->groups[planner->group_count++] = stack[--depth];
            } else if (!top->before[--top->before_count]->listed) {
                stack[depth++] = top->before[top->before_count];
            }
        }
    }
}

void lz_plan_fusion(lz_planner *planner)
{
    /* One more pass settles nearly every graph. In the last, a reader that overlaps is stored. */
    enum { MOST_PASSES = 3 };
    lz_proposal *proposal = LZ_NEW(&planner->scratch, lz_proposal, 1);
    fusion f = {.isolated_any = true};
    for (int pass = 1; f.isolated_any; pass++) {
        f = (fusion){planner, LZ_NEW(&planner->scratch, lz_group *, planner->vertex_count + 1),
                     .may_isolate = pass < MOST_PASSES, .proposal = proposal};
        for (int i = 0; i < planner->vertex_count; i++) {
            planner->vertices[i]->demands = NULL;
            planner->vertices[i]->group = NULL;
            planner->vertices[i]->apart = LZ_BOUNDARY_NONE;
        }
        for (int i = planner->vertex_count - 1; i >= 0; i--)
            place(&f, planner->vertices[i]);
    }
    order_groups(&f);
}
