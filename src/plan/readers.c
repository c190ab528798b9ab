/* Pending work that an evaluation would pass over, and that is better run with it.
 *
 * What reads a value that is overwritten needs it rebuilt later, which costs the whole array. So
 * what is small among that, such as the sum of a row, runs with the write. What reads many of the
 * values that are computed, such as their running total, would keep them all, and runs too. */
#include "base/rounding.h"
#include "plan/cut.h"
#include "plan/history.h"
#include "plan/tuning.h"

/* ---- Readers of what is overwritten ---- */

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

/* A write takes the place of an earlier version of its array, which as a root would be copied. The
 * `index` of a reader tells its place. */
static bool add_reader(lz_trace *trace, lz_node *reader, uint64_t traced)
{
    const lz_node *version = lz_is_write(reader->kind) ? reader->operands[0].node : NULL;
    for (; version && lz_is_write(version->kind) && version->visit != traced;
         version = version->operands[0].node) {
        if ((uint32_t)version->index < (uint32_t)trace->root_count &&
            trace->roots[version->index] == version) {
            trace->roots[reader->index = version->index] = reader;
            return true;
        }
    }
    reader->index = trace->root_count;
    return lz_trace_add_root(trace, reader);
}

/* Adds roots. If a large reader is left, `rebuilt_bytes` gets its size. */
static bool add_small_readers(lz_trace *trace, lz_graph *graph, int64_t *rebuilt_bytes)
{
    int traced_fresh = 0;
    int64_t largest = mark_stale(trace, &traced_fresh);
    if (largest == 0 || traced_fresh == graph->fresh_count)
        return true;
    uint64_t traced = graph->visit, marked = ++graph->visit;
    for (lz_node *node = graph->oldest; node; node = node->newer) {
        if (node->visit == traced || !reads_stale(trace, node, traced, marked))
            continue;
        /* A write needs its target first, so it is small only if that is not left pending. */
        bool writes = lz_is_write(node->kind);
        int64_t size = writes ? node->operands[0].layout->size : node->layout->size;
        if (size > largest / LZ_SMALL_READER_SHARE ||
            (writes && node->operands[0].node->visit == marked)) {
            node->visit = marked;
            *rebuilt_bytes = lz_larger(*rebuilt_bytes, lz_node_bytes(node));
        } else if (!add_reader(trace, node, traced)) {
            return false;
        }
    }
    return lz_trace_walk(trace, graph);
}

/* ---- Readers of what is computed ---- */

static void mark_read_by_fresh_work(lz_trace *trace, const lz_graph *graph)
{
    for (const lz_node *node = graph->oldest; node; node = node->newer)
        for (int k = 0; node->visit != graph->visit && k < node->operand_count; k++)
            if (node->operands[k].node && node->operands[k].node->visit == graph->visit)
                trace->entries[node->operands[k].node->index].is_read = true;
}

/* Whether the pending entries that other work reads are more than a loop's state. If so, `newest`
 * has the last serial in the trace. Only fresh work counts, since none of that is a spent temporary
 * that waits for a collector. All the consumers of a fresh node are fresh. */
static bool leaves_much_read(lz_trace *trace, const lz_graph *graph, uint64_t *newest)
{
    double total = 0, largest = 0;
    bool has_marked = false;
    for (int i = 0; i < trace->count; i++) {
        const lz_node *node = trace->entries[i].node;
        if (node->consumers <= trace->entries[i].uses || node->kind == LZ_NODE_STORED)
            continue;
        bool is_settled = !(node->flags & LZ_NODE_FRESH);
        if (is_settled && lz_node_bytes(node) < LZ_LARGE_BYTES)
            continue;
        if (is_settled && !has_marked)
            mark_read_by_fresh_work(trace, graph);
        has_marked |= is_settled;
        if (!is_settled || trace->entries[i].is_read) {
            double bytes = (double)lz_node_bytes(node);
            total += bytes;
            largest = bytes > largest ? bytes : largest;
        }
    }
    if (!lz_is_pile(total, largest))
        return false;
    for (int i = 0; i < trace->root_count; i++)
        if (trace->roots[i]->kind != LZ_NODE_STORED && trace->roots[i]->serial > *newest)
            *newest = trace->roots[i]->serial;
    return true;
}

bool lz_walk_with_readers(lz_trace *trace, lz_graph *graph)
{
    int64_t rebuilt_bytes = 0;
    if (!lz_trace_walk(trace, graph) ||
        (trace->has_writes && !add_small_readers(trace, graph, &rebuilt_bytes)))
        return false;
    /* Eager code too kept what is read after the roots, as a backward pass reads a forward one. */
    uint64_t newest = 0;
    if (leaves_much_read(trace, graph, &newest) &&
        !(lz_cut_heavy(graph, newest, trace) && lz_trace_walk(trace, graph)))
        return false;
    trace->rebuilt_bytes = rebuilt_bytes;
    return true;
}
