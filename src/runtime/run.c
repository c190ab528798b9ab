#include "runtime/run.h"

#include "plan/tuning.h"
#include "runtime/error.h"
#include "runtime/launch.h"
#include "runtime/profile.h"
#include "runtime/replay.h"
#include "runtime/stats.h"

#define RESERVE(list, capacity, count) reserve((void **)&(list), &(capacity), count, sizeof *(list))

static bool reserve(void **list, int *capacity, int count, size_t item_size)
{
    if (count <= *capacity)
        return true;
    void *larger = realloc(*list, 2 * (size_t)count * item_size);
    if (larger) {
        *list = larger;
        *capacity = 2 * count;
    }
    return larger != NULL;
}

static lz_node *node_at(const lz_device *device, int index)
{
    return device->trace.entries[index].node;
}

lz_status lz_upload_mirror(lz_device *device, lz_node *node)
{
    if (node->contents.buffer || !node->contents.mirror)
        return LZ_OK;
    lz_buffer *buffer;
    lz_status status = lz_buffer_new(device, lz_node_bytes(node), &buffer);
    if (status != LZ_OK)
        return status;
    status = lz_device_upload_for(node->site, device, buffer->memory, 0, node->contents.mirror,
                                  (size_t)lz_node_bytes(node));
    if (status != LZ_OK) {
        lz_buffer_release(device, buffer);
        return status;
    }
    lz_count(LZ_STAT_UPLOADS, 1);
    node->contents.buffer = buffer;
    buffer->holder = node;
    return LZ_OK;
}

/* ---- Before the first step ---- */

static bool reserve_lists(lz_device *device, const lz_plan *plan)
{
    bool reserved = RESERVE(device->buffers, device->buffer_capacity, plan->slot_count) &&
                    RESERVE(device->memories, device->memory_capacity, plan->slot_count);
    for (int i = 0; reserved && i < plan->step_count; i++) {
        const lz_step *step = &plan->steps[i];
        reserved = RESERVE(device->memories, device->memory_capacity, step->use_count) &&
                   RESERVE(device->scalars, device->scalar_capacity,
                           step->kernel ? step->kernel->form.scalar_count : 0);
    }
    return reserved;
}

static void release_buffers(lz_device *device, int count)
{
    for (int i = 0; i < count; i++)
        lz_buffer_release(device, device->buffers[i]);
}

static lz_status take_buffer(lz_device *device, const lz_slot *slot, lz_buffer **buffer)
{
    if (slot->leaf < 0)
        return lz_buffer_new(device, slot->bytes, buffer);
    lz_node *leaf = node_at(device, slot->leaf);
    lz_status status = lz_upload_mirror(device, leaf);
    if (status == LZ_OK) {
        *buffer = leaf->contents.buffer;
        (*buffer)->references++;
    }
    return status;
}

static lz_status take_buffers(lz_device *device, const lz_plan *plan)
{
    if (!reserve_lists(device, plan))
        return lz_fail_host_memory();
    lz_status status = LZ_OK;
    for (int i = 0; status == LZ_OK && i < plan->slot_count; i++) {
        status = take_buffer(device, &plan->slots[i], &device->buffers[i]);
        if (status != LZ_OK)
            release_buffers(device, i);
    }
    return status;
}

static lz_taints taints_at(const lz_device *device, int index)
{
    return device->trace.has_taints ? device->faults.traced[index] : (lz_taints){0};
}

/* `target` with the slice put back from `saved`, where it lies from `offset` on. */
static lz_node *undo_slice(lz_graph *graph, lz_node *target, const lz_view *slice, lz_node *saved,
                           int64_t offset)
{
    lz_view dense;
    lz_view_init(&dense, slice->rank, slice->shape);
    dense.offset = offset;
    lz_layout *to = lz_layout_new(graph, slice);
    lz_layout *from = lz_layout_new(graph, &dense);
    lz_node *undo =
        to && from ? lz_node_new(graph, LZ_NODE_UPDATE, target->dtype, target->layout) : NULL;
    if (undo) {
        lz_node_settle(graph, undo);
        undo->flags = LZ_NODE_UNDO;
        undo->serial = 0;
        lz_node_add_operand(undo, target, to);
        lz_node_add_operand(undo, saved, from);
    }
    lz_layout_release(graph, to);
    lz_layout_release(graph, from);
    return undo;
}

/* The overwritten node's new definition, or NULL when out of memory. */
static lz_node *define_undo(lz_device *device, const lz_undo *undo)
{
    lz_graph *graph = &device->graph;
    lz_node *value = node_at(device, undo->successor);
    lz_view flat;
    lz_view_init(&flat, 1, &undo->size);
    lz_layout *layout = lz_layout_new(graph, &flat);
    lz_node *saved = layout ? lz_node_new(graph, LZ_NODE_STORED, value->dtype, layout) : NULL;
    lz_layout_release(graph, layout);
    if (!saved)
        return NULL;
    saved->contents.buffer = device->buffers[undo->slot];
    saved->contents.buffer->references++;
    saved->contents.buffer->holder = saved;
    saved->contents.taints = lz_taints_retain(taints_at(device, undo->node));

    value->references++;
    int64_t offset = 0;
    for (int i = 0; value && i < undo->slice_count; i++) {
        lz_view slice = undo->slices[i];
        slice.offset += device->trace.entries[undo->node].base - undo->base;
        lz_node *next = undo_slice(graph, value, &slice, saved, offset);
        lz_node_release(graph, value);
        value = next;
        offset += lz_view_size(&undo->slices[i]);
    }
    lz_node_release(graph, saved);
    return value;
}

typedef struct prepared_undo {
    lz_node *node, *successor, *definition;
    int64_t saved_bytes;
} prepared_undo;

static bool prepare_undos(lz_device *device, const lz_plan *plan, prepared_undo *undos)
{
    for (int i = 0; i < plan->undo_count; i++) {
        const lz_undo *undo = &plan->undos[i];
        lz_node *node = node_at(device, undo->node);
        undos[i] =
            (prepared_undo){node, node_at(device, undo->successor), define_undo(device, undo),
                            node->contents.saved_bytes + device->buffers[undo->slot]->bytes +
                                ((int64_t)undo->slice_count * LZ_SAVE_NODE_BYTES)};
        if (!undos[i].definition)
            return false;
    }
    return true;
}

/* ---- The steps ---- */

static lz_status run_step(lz_device *device, const lz_cached_plan *cached, int index)
{
    lz_count_step(device, &cached->plan->steps[index]);
    return lz_issue_step(device, cached, index);
}

lz_status lz_run_steps(lz_device *device, lz_cached_plan *cached, int first)
{
    for (int i = first; i < cached->plan->step_count; i++) {
        lz_status status = lz_is_profiling() ? lz_profile_step(device, cached, i, run_step)
                                             : run_step(device, cached, i);
        if (status != LZ_OK) {
            lz_backlog_open(device, cached, i);
            return status;
        }
    }
    return LZ_OK;
}

/* ---- After the last step ---- */

/* Storing a node may free its operands, so nothing looks at the trace once that has begun but the
 * later outputs, which are known to live on. */
static void commit(lz_device *device, const lz_cached_plan *cached, const prepared_undo *undos)
{
    const lz_plan *plan = cached->plan;
    lz_graph *graph = &device->graph;
    for (int i = 0; i < plan->output_count; i++)
        lz_taints_retain(taints_at(device, plan->outputs[i].node));
    for (int i = 0; i < plan->computed_count; i++) {
        lz_node *node = node_at(device, plan->computed[i]);
        lz_node_settle(graph, node);
        node->flags |= LZ_NODE_COMPUTED;
        node->teacher = cached->entry.key.low;
        node->teacher_index = plan->computed[i];
    }
    for (int i = 0; i < plan->undo_count; i++)
        /* NOLINTNEXTLINE(*NullDereference): `undos` has undo_count items */
        lz_node_redefine(graph, undos[i].node, undos[i].definition);
    for (int i = 0; i < plan->output_count; i++) {
        lz_buffer *buffer = device->buffers[plan->outputs[i].slot];
        buffer->references++;
        buffer->holder = node_at(device, plan->outputs[i].node);
        lz_node_store(graph, buffer->holder, buffer);
        buffer->holder->contents.taints = taints_at(device, plan->outputs[i].node);
        device->new_bytes += buffer->bytes;
    }
    for (int i = 0; i < plan->undo_count; i++)
        undos[i].successor->contents.saved_bytes = undos[i].saved_bytes;
}

static lz_status run_plan(lz_device *device, lz_cached_plan *cached)
{
    const lz_plan *plan = cached->plan;
    lz_status status = take_buffers(device, plan);
    if (status != LZ_OK)
        return status;

    if (device->trace.has_taints)
        status = lz_taint_trace(device, plan);
    prepared_undo *undos = NULL;
    if (status == LZ_OK && plan->undo_count > 0) {
        undos = calloc((size_t)plan->undo_count, sizeof *undos);
        if (!undos || !prepare_undos(device, plan, undos))
            status = lz_fail_host_memory();
    }
    /* A profile times each step, so it needs them one by one. */
    if (status == LZ_OK && (lz_is_profiling() || !lz_try_replay(device, cached)))
        status = lz_run_steps(device, cached, 0);
    if (status == LZ_OK || device->backlog.cached) {
        commit(device, cached, undos);
        lz_count(cached->has_run ? LZ_STAT_PLAN_HITS : LZ_STAT_PLAN_MISSES, 1);
        cached->has_run = true;
    }
    for (int i = 0; undos && i < plan->undo_count; i++)
        lz_node_release(&device->graph, undos[i].definition);
    free(undos);
    if (device->backlog.cached)
        lz_backlog_shelve(device);
    else
        release_buffers(device, plan->slot_count);
    return status;
}

lz_status lz_run_plan(lz_device *device, lz_cached_plan *cached)
{
    if (!lz_is_profiling())
        return run_plan(device, cached);
    lz_phase phase = lz_phase_begin(LZ_PART_LAUNCHING);
    lz_status status = run_plan(device, cached);
    lz_phase_end(phase, NULL);
    return status;
}
