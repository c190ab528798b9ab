/* What is still referred to once the plan has run.
 *
 * Such a node keeps its buffer if the plan stores it, and otherwise stays pending, with its
 * operands. Writes always run in place, so a stored node that is overwritten and lives on needs a
 * copy: of the written slices where that is cheaper, else of all of it. A version that the
 * plan itself makes and overwrites stays pending too, unless a snapshot of it is much smaller than
 * the values that it would keep. */
#include "base/rounding.h"
#include "plan/group.h"
#include "plan/tuning.h"

static bool ends_stored(const lz_vertex *vertex)
{
    return vertex && !vertex->overwriter &&
           (vertex->group || (vertex->kind == LZ_NODE_BLANK && vertex->wanted));
}

/* Whether its memory holds just this version between two groups. */
static bool can_snapshot(const lz_vertex *vertex)
{
    return vertex && vertex->overwriter && vertex->group &&
           vertex->group != vertex->overwriter->group;
}

/* A version must be kept wherever it ends, since an undo may come to need it. */
static bool keeps_buffer(const lz_planner *planner, int index)
{
    const lz_vertex *vertex = planner->by_node[index];
    return ends_stored(vertex) && (!lz_is_apart(planner->trace) || lz_is_write(vertex->kind) ||
                                   (vertex->facts & LZ_TRACE_ROOT));
}

/* A node that was merged into a small result would otherwise keep the large value. */
static bool takes_copy_of_twin(const lz_planner *planner, int index)
{
    const lz_vertex *twin = planner->twins[index];
    return ends_stored(twin) && twin->is_small_result && twin->layout->size > 0 &&
           !lz_is_apart(planner->trace);
}

typedef struct survivors {
    bool *lives;
    bool with_snapshots;
    double bytes; /* that the plan stores, and keeps for pending work alone */
} survivors;

static bool stays_pending(const lz_planner *planner, const survivors *s, int index)
{
    const lz_vertex *vertex = planner->by_node[index];
    return s->lives[index] && planner->trace->entries[index].node->kind != LZ_NODE_STORED &&
           !keeps_buffer(planner, index) && !takes_copy_of_twin(planner, index) &&
           !(s->with_snapshots && can_snapshot(vertex));
}

static survivors find_survivors(lz_planner *planner, bool with_snapshots)
{
    const lz_trace *trace = planner->trace;
    survivors s = {LZ_NEW(&planner->scratch, bool, trace->count), with_snapshots};
    for (int i = trace->count - 1; i >= 0; i--) {
        const lz_node *node = trace->entries[i].node;
        const lz_vertex *vertex = planner->by_node[i];
        bool held = trace->entries[i].facts & LZ_TRACE_HELD;
        s.lives[i] |= held;
        if (stays_pending(planner, &s, i)) {
            for (int k = 0; k < node->operand_count; k++)
                if (node->operands[k].node)
                    s.lives[node->operands[k].node->index] = true;
        } else if (s.lives[i] && can_snapshot(vertex)) {
            s.bytes += (double)lz_node_bytes(node) + LZ_SAVE_LAUNCH_BYTES;
        } else if (s.lives[i] && !held && ends_stored(vertex) && !vertex->wanted) {
            s.bytes += (double)lz_node_bytes(node);
        }
    }
    return s;
}

static survivors choose_survivors(lz_planner *planner)
{
    survivors plain = find_survivors(planner, false);
    if (plain.bytes == 0 || !planner->trace->has_writes)
        return plain;
    survivors other = find_survivors(planner, true);
    return other.bytes * LZ_SNAPSHOT_GAIN <= plain.bytes ? other : plain;
}

static void add_output(lz_planner *planner, int node, int slot)
{
    planner->storages[slot].kept = true;
    LZ_PUSH(&planner->plan->arena, planner->plan->outputs, planner->plan->output_count,
            (lz_output){node, slot});
}

/* ---- Saving slices ---- */

static bool is_line(const lz_view *slice, int64_t stride)
{
    return slice->rank == 1 && slice->strides[0] == stride;
}

/* How many slices from the first on share a launch. Short runs of different lengths are lengthened
 * to match, which does no harm: all that is put back is the old value. */
static int match_batch(lz_view *slices, int count, const lz_vertex *leaf)
{
    int64_t longest = 0, stride = slices[0].strides[0];
    if (count < LZ_SAVE_BATCH)
        return 1;
    for (int i = 0; i < LZ_SAVE_BATCH; i++) {
        if (!is_line(&slices[i], stride) ||
            (stride != 1 && slices[i].shape[0] != slices[0].shape[0]))
            return 1;
        longest = slices[i].shape[0] > longest ? slices[i].shape[0] : longest;
    }
    if (longest * lz_dtypes[leaf->dtype].size > LZ_SAVE_LAUNCH_BYTES)
        return 1;
    for (int i = 0; i < LZ_SAVE_BATCH && stride == 1; i++) {
        slices[i].shape[0] = longest;
        if (slices[i].offset > leaf->layout->size - longest)
            slices[i].offset = leaf->layout->size - longest;
    }
    return LZ_SAVE_BATCH;
}

/* Lists what the leaf's chain writes. False if that cannot be saved: undoing an undo would only
 * send the same slices back and forth. */
static bool list_slices(lz_planner *planner, const lz_vertex *leaf, lz_undo *undo)
{
    for (const lz_vertex *write = leaf->overwriter; write; write = write->overwriter) {
        if (write->kind == LZ_NODE_SCATTER || (write->flags & LZ_NODE_UNDO))
            return false;
        lz_view slice = write->edges[0].layout->view;
        lz_view_collapse(&slice);
        if (slice.rank == 0)
            slice = (lz_view){1, slice.offset, {1}, {1}};
        LZ_PUSH(&planner->scratch, undo->slices, undo->slice_count, slice);
        undo->successor = write->node;
    }
    return true;
}

/* Adds the steps, if they are cheaper than a copy of the whole leaf. Returns the last version,
 * which the leaf comes to depend on, or -1. */
static int save_slices(lz_planner *planner, lz_vertex *leaf)
{
    lz_plan *plan = planner->plan;
    lz_undo undo = {leaf->node};
    if ((leaf->facts & LZ_TRACE_SAVED_ENOUGH) || !list_slices(planner, leaf, &undo))
        return -1;
    int64_t element = lz_dtypes[leaf->dtype].size;
    int *batches = LZ_NEW(&planner->scratch, int, undo.slice_count);
    int launches = 0;
    for (int i = 0; i < undo.slice_count; i += batches[launches++]) {
        batches[launches] = match_batch(undo.slices + i, undo.slice_count - i, leaf);
        undo.size += batches[launches] * lz_view_size(&undo.slices[i]);
        if ((undo.size * element) + ((launches + 1) * (int64_t)LZ_SAVE_LAUNCH_BYTES) >=
            leaf->layout->size * element)
            return -1;
    }

    /* A lengthened slice that moved could leave the array. */
    if (launches < undo.slice_count)
        lz_fix_base(planner, leaf->node);
    undo.base = planner->trace->entries[leaf->node].base;
    undo.slot = lz_new_storage(planner, leaf->dtype, undo.size);
    planner->storages[undo.slot].kept = true;
    int64_t offset = 0;
    const lz_view *slices = undo.slices;
    for (int i = 0; i < launches; slices += batches[i++]) {
        lz_add_slice_copies(planner, leaf->dtype, undo.slot, offset, lz_slot_of(planner, leaf),
                            slices, batches[i]);
        offset += batches[i] * lz_view_size(slices);
    }
    undo.slices =
        lz_arena_copy(&plan->arena, undo.slices, (size_t)undo.slice_count * sizeof *undo.slices);
    LZ_PUSH(&plan->arena, plan->undos, plan->undo_count, undo);
    return undo.successor;
}

/* ---- Choosing ---- */

/* The chain goes on in the copy, unless it has to keep its address. */
static void copy_whole(lz_planner *planner, lz_vertex *leaf, bool is_shared)
{
    int original = lz_slot_of(planner, leaf);
    int copy = lz_new_storage(planner, leaf->dtype, leaf->layout->size);
    lz_add_copy(planner, copy, original);
    if (is_shared) {
        add_output(planner, leaf->node, copy);
    } else {
        planner->storages[original].kept = true;
        planner->storages[copy].anchor = planner->storages[original].anchor;
        planner->storages[copy].kept = planner->storages[copy].anchor.base != 0;
        leaf->slot = copy;
    }
}

static void protect_overwritten(lz_planner *planner, lz_vertex *leaf, bool *lives)
{
    bool is_shared = leaf->overwriter->flags & LZ_NODE_SHARED_WRITE;
    bool untouchable = (leaf->facts & LZ_TRACE_ROOT) ||
                       (!is_shared && (leaf->facts & (LZ_TRACE_SHARED | LZ_TRACE_BUSY)));
    if (!lives[leaf->node] && !untouchable)
        return;
    int successor = untouchable ? -1 : save_slices(planner, leaf);
    if (successor >= 0)
        lives[successor] = true;
    else
        copy_whole(planner, leaf, is_shared);
}

static void plan_snapshot(lz_planner *planner, int node, lz_vertex *version)
{
    lz_snapshot snapshot = {version,
                            lz_new_storage(planner, version->dtype, version->layout->size)};
    add_output(planner, node, snapshot.slot);
    lz_group *group = version->overwriter ? version->overwriter->group : NULL;
    if (group)
        LZ_PUSH(&planner->scratch, group->snapshots, group->snapshot_count, snapshot);
    else
        LZ_PUSH(&planner->scratch, planner->last_snapshots, planner->last_snapshot_count, snapshot);
}

/* The most that could come to be kept. For a write, that is a copy for its target's readers. */
static int64_t filled_bytes(const lz_planner *planner)
{
    int64_t total = 0;
    for (int i = 0; i < planner->vertex_count && total < LZ_HEAVY_GENERATION_BYTES; i++) {
        const lz_vertex *vertex = planner->vertices[i];
        int64_t element = lz_dtypes[vertex->dtype].size, bytes = vertex->layout->size * element;
        if (lz_is_write(vertex->kind) && vertex->kind != LZ_NODE_SCATTER)
            bytes =
                lz_lesser(bytes, (vertex->edges[0].layout->size * element) + LZ_SAVE_LAUNCH_BYTES);
        total += vertex->group ? bytes : 0;
    }
    return lz_is_apart(planner->trace) ? 0 : lz_lesser(total, INT32_MAX);
}

void lz_plan_survivors(lz_planner *planner)
{
    lz_plan *plan = planner->plan;
    survivors s = choose_survivors(planner);
    bool *lives = s.lives;
    plan->stored_bytes = filled_bytes(planner);
    for (int i = planner->trace->count - 1; i >= 0 && !lz_is_apart(planner->trace); i--)
        if (stays_pending(planner, &s, i))
            LZ_PUSH(&plan->arena, plan->computed, plan->computed_count, i);

    for (int i = 0; i < planner->trace->count; i++) {
        lz_vertex *vertex = planner->by_node[i];
        if (lives[i] && takes_copy_of_twin(planner, i))
            plan_snapshot(planner, i, planner->twins[i]);
        if (!vertex || vertex->layout->size == 0)
            continue;
        if (vertex->kind == LZ_NODE_STORED && vertex->overwriter) {
            protect_overwritten(planner, vertex, lives);
        } else if (vertex->kind == LZ_NODE_STORED && lives[i]) {
            int slot = lz_slot_of(planner, vertex);
            planner->storages[slot].kept = true;
        } else if (lives[i] && keeps_buffer(planner, i)) {
            add_output(planner, i, lz_slot_of(planner, vertex));
        } else if (lives[i] && s.with_snapshots && can_snapshot(vertex)) {
            plan_snapshot(planner, i, vertex);
        }
    }
}
