/* Pending work that reads what an evaluation is about to overwrite.
 *
 * Left pending, it needs the old value rebuilt later, which costs the whole array. So what is small
 * among it, such as the sum of a row, runs with the write. */
#include "plan/cut.h"
#include "plan/tuning.h"

/* Sets `stale` for the entries that are overwritten, and for those that would stay pending on them.
 * Returns the size of the largest array that is overwritten, or 0 if all are cheap to copy. */
static int64_t mark_stale(lz_trace *trace, int *fresh_count)
{
    int64_t largest = 0;
    for (int i = 0; i < trace->count; i++) {
        const lz_node *node = trace->entries[i].node;
        *fresh_count += (node->flags & LZ_NODE_FRESH) != 0;
        if (!lz_is_write(node->kind) || lz_node_bytes(node) <= LZ_SAVE_LAUNCH_BYTES)
            continue;
        trace->entries[node->operands[0].node->index].stale = true;
        largest = node->layout->size > largest ? node->layout->size : largest;
    }
    for (int i = 0; i < trace->count && largest > 0; i++) {
        lz_trace_entry *entry = &trace->entries[i];
        const lz_node *node = entry->node;
        if (lz_is_write(node->kind) || (entry->facts & LZ_TRACE_ROOT))
            continue;
        for (int k = 0; k < node->operand_count; k++)
            if (node->operands[k].node)
                entry->stale |= trace->entries[node->operands[k].node->index].stale;
    }
    return largest;
}

static bool reads_stale(const lz_trace *trace, const lz_node *node, uint64_t traced,
                        uint64_t marked)
{
    for (int k = 0; k < node->operand_count; k++) {
        const lz_node *source = node->operands[k].node;
        if (source && (source->visit == marked ||
                       (source->visit == traced && trace->entries[source->index].stale)))
            return true;
    }
    return false;
}

bool lz_walk_with_readers(lz_trace *trace, lz_graph *graph)
{
    if (!lz_trace_walk(trace, graph))
        return false;
    int traced_fresh = 0;
    int64_t largest = trace->has_writes ? mark_stale(trace, &traced_fresh) : 0;
    if (largest == 0 || traced_fresh == graph->fresh_count)
        return true;
    uint64_t traced = graph->visit, marked = ++graph->visit;
    for (lz_node *node = graph->oldest; node; node = node->newer) {
        if (node->visit == traced || !reads_stale(trace, node, traced, marked))
            continue;
        int64_t size =
            lz_is_write(node->kind) ? node->operands[0].layout->size : node->layout->size;
        if (size > largest / LZ_SMALL_READER_SHARE)
            node->visit = marked;
        else if (!lz_trace_add_root(trace, node))
            return false;
    }
    return lz_trace_walk(trace, graph);
}
