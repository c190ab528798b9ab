/* Memory that another library shares cannot make way for pending work, and a write to it leaves
 * that work an old version to hold beside it. Eager code met neither, so where room is tight the
 * work runs first. */
#include "base/hooks.h"
#include "base/rounding.h"
#include "exec/evaluate.h"
#include "exec/pressure/pressure.h"

/* With rounding and temporaries, an operation needs less than this many times the bytes of its
 * result and operands. A sort has several lists of keys and positions. */
enum { ROOM_FACTOR = 2, SORT_ROOM_FACTOR = 5 };

static int64_t room_needed(const lz_node *node)
{
    /* Far above any device, and low enough that no sum overflows. */
    const int64_t plenty = INT64_C(1) << 56;
    int64_t bytes = lz_lesser(lz_node_bytes(node), plenty);
    for (int k = 0; k < node->operand_count; k++)
        if (node->operands[k].node)
            bytes += lz_lesser(lz_node_bytes(node->operands[k].node), plenty);
    return bytes * (node->kind == LZ_NODE_SORT ? SORT_ROOM_FACTOR : ROOM_FACTOR);
}

static int64_t most_needed(const lz_node *newest, const lz_node *end, int64_t most)
{
    for (const lz_node *node = newest; node != end; node = node->older) {
        int64_t bytes = room_needed(node);
        most = bytes > most ? bytes : most;
    }
    return most;
}

/* There may be any number of settled nodes, so each is weighed once, unless room seems short. */
static bool each_operation_fits(lz_device *device, int64_t room)
{
    lz_graph *graph = &device->graph;
    int64_t *weighed = &lz_executor_of(device)->weighed_bytes;
    *weighed = *weighed > room ? most_needed(graph->settled, NULL, 0)
                               : most_needed(graph->settled, graph->weighed, *weighed);
    graph->weighed = graph->settled;
    return most_needed(graph->newest, NULL, *weighed) <= room;
}

static bool is_tight(lz_device *device, const lz_cell *cell)
{
    lz_device_lock(device);
    int64_t room = lz_pool_room(device) - device->pool.bytes_exported;
    bool tight = !cell->shared
                     ? !each_operation_fits(device, room - lz_node_bytes(cell->node))
                     : cell->node->kind != LZ_NODE_STORED && !each_operation_fits(device, room);
    lz_device_unlock(device);
    return tight;
}

void lz_prepare_to_share(lz_device *device, const lz_cell *cell)
{
    if (!is_tight(device, cell))
        return;
    if (lz_can_tidy())
        lz_tidy(INT64_MAX);
    /* A program that fits only while some values are never stored is better left alone. */
    lz_device_lock(device);
    bool fits = lz_live_bytes(device) <= lz_pool_room(device);
    lz_device_unlock(device);
    if (fits)
        lz_evaluate_held(device);
}

void lz_begin_sharing(lz_device *device, lz_cell *cell)
{
    cell->shared = cell->node->contents.buffer->shared = true;
    lz_buffer_set_exported(device, cell->node->contents.buffer, true);
}

/* A write that failed may still be pending, and the memory is then its target's. */
LZ_COLD void lz_end_sharing(lz_device *device, lz_cell *cell)
{
    const lz_node *node = cell->node;
    while (lz_is_write(node->kind))
        node = node->operands[0].node;
    lz_buffer *buffer = node->kind == LZ_NODE_STORED ? node->contents.buffer : NULL;
    if (!buffer || buffer->foreign)
        return;
    cell->shared = false;
    lz_buffer_set_exported(device, buffer, false);
    /* The other library may have left work on its own stream that still reads the memory. */
    buffer->shared = cell->exports > 0 || !device->info.target.synchronous;
}
