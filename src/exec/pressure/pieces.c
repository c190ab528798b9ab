/* Running work that does not fit the device as one plan. */
#include "base/error.h"
#include "exec/pressure/pressure.h"

/* Nodes that are kept alive while the lock is released, each by a cell of its own. */
typedef struct node_list {
    lz_cell *cells;
    lz_cell **pointers;
    int count;
} node_list;

static bool list_reserve(node_list *list, int capacity)
{
    *list = (node_list){malloc(((size_t)capacity + 1) * sizeof(lz_cell)),
                        malloc(((size_t)capacity + 1) * sizeof(lz_cell *))};
    return list->cells && list->pointers;
}

static void list_add(node_list *list, lz_node *node)
{
    node->references++;
    list->cells[list->count] = (lz_cell){.references = 1, .node = node};
    list->pointers[list->count] = &list->cells[list->count];
    list->count++;
}

static void list_free(lz_device *device, node_list *list)
{
    for (int i = 0; i < list->count; i++)
        lz_node_release(&device->graph, list->cells[i].node);
    free(list->cells);
    free(list->pointers);
}

static bool is_pending(const lz_node *node)
{
    return node && node->kind != LZ_NODE_STORED;
}

/* An undo has no place in the order of recording. It runs with whatever reads it, so that only the
 * versions of an array that one piece reads are rebuilt at a time. */
static bool has_turn(const lz_trace_entry *entry)
{
    return is_pending(entry->node) &&
           (!(entry->node->flags & LZ_NODE_UNDO) || (entry->facts & LZ_TRACE_ROOT));
}

/* Traces the goals that are left, and lets go of the others so that they can spill. */
static bool trace_goals(lz_device *device, node_list *goals, lz_trace *trace)
{
    lz_trace_clear(trace);
    for (int i = 0; i < goals->count; i++) {
        lz_node **node = &goals->cells[i].node;
        if (!is_pending(*node)) {
            lz_node_release(&device->graph, *node);
            *node = NULL;
        } else if (!lz_trace_add_root(trace, *node)) {
            return false;
        }
    }
    return lz_trace_walk(trace, &device->graph);
}

static int compare_serials(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The serial of the last of the `length` oldest pending nodes. At first, a length of 0 becomes half
 * of them. */
static bool find_boundary(const lz_trace *trace, int *length, uint64_t *boundary)
{
    uint64_t *serials = malloc((size_t)trace->count * sizeof *serials);
    if (!serials)
        return false;
    int count = 0;
    for (int i = 0; i < trace->count; i++)
        if (has_turn(&trace->entries[i]))
            serials[count++] = trace->entries[i].node->serial;
    qsort(serials, (size_t)count, sizeof *serials, compare_serials);
    if (*length == 0)
        *length = (count + 1) / 2;
    *boundary = serials[(*length < count ? *length : count) - 1];
    free(serials);
    return true;
}

/* The nodes up to the boundary that are goals, or that later ones read. */
static void list_results(lz_trace *trace, uint64_t boundary, node_list *piece)
{
    for (int i = trace->count - 1; i >= 0; i--) {
        lz_node *node = trace->entries[i].node;
        if (node->serial <= boundary) {
            if (is_pending(node) && (trace->entries[i].facts & LZ_TRACE_ROOT))
                list_add(piece, node);
            continue;
        }
        for (int k = 0; k < node->operand_count; k++)
            if (node->operands[k].node && has_turn(&trace->entries[node->operands[k].node->index]))
                trace->entries[node->operands[k].node->index].facts |= LZ_TRACE_ROOT;
    }
}

/* The piece is empty once every goal is stored. */
static bool choose_piece(lz_device *device, node_list *goals, int *length, node_list *piece)
{
    uint64_t boundary;
    lz_trace *trace = &lz_executor_of(device)->spare_trace;
    if (!trace_goals(device, goals, trace))
        return false;
    if (trace->count == 0)
        return true;
    if (!find_boundary(trace, length, &boundary) || !list_reserve(piece, trace->count))
        return false;
    list_results(trace, boundary, piece);
    return true;
}

static lz_status evaluate_piece(lz_device *device, const node_list *piece, lz_spill_rule rule)
{
    lz_evaluation e = {device, LZ_ROOTS_CELLS, piece->pointers, piece->count,
                       .alone = rule == LZ_SPILL_ANY_UNTRACED};
    return lz_evaluate_spilling(&e, rule);
}

/* ---- When even one operation has no room ----
 *
 * Eager code ran it before the arrays that have been made since, and needed no old version beside
 * the new one. So those make way, as long as what has handles will fit in the end. */

static bool live_data_fits(lz_device *device, const node_list *goals)
{
    int64_t room = lz_pool_room(device) - lz_stored_live_bytes(device);
    uint64_t counted = ++device->graph.visit;
    for (int i = 0; i < goals->count && room >= 0; i++) {
        lz_node *node = goals->cells[i].node;
        if (!is_pending(node) || node->visit == counted || (node->flags & LZ_NODE_SHARED_WRITE))
            continue;
        node->visit = counted;
        room -= lz_node_bytes(node);
    }
    return room >= 0;
}

/* The undo that the piece is or reads, with a reference; or NULL. */
static lz_node *find_undo(const node_list *piece)
{
    for (int i = 0; i < piece->count; i++) {
        lz_node *node = piece->cells[i].node, *found = node;
        for (int k = 0; k < node->operand_count && !(found->flags & LZ_NODE_UNDO); k++)
            found = node->operands[k].node ? node->operands[k].node : found;
        if (found->flags & LZ_NODE_UNDO) {
            found->references++;
            return found;
        }
    }
    return NULL;
}

static lz_status force_piece(lz_device *device, const node_list *goals, const node_list *piece)
{
    lz_device_lock(device);
    /* The buffers of a backlog do not know their nodes, so none of them can move. */
    bool fits = !lz_executor_of(device)->backlog && !lz_pool_is_hopeless(device) &&
                live_data_fits(device, goals);
    lz_node *undo = fits ? find_undo(piece) : NULL;
    lz_device_unlock(device);
    if (!fits)
        return LZ_ERROR_MEMORY;
    while (undo) {
        bool rebuilt = lz_rebuild_on_host(device, undo);
        lz_device_lock(device);
        lz_node_release(&device->graph, undo);
        undo = rebuilt ? find_undo(piece) : NULL;
        lz_device_unlock(device);
    }
    for (int i = 0; i < piece->count; i++)
        lz_preserve_on_host(device, piece->cells[i].node);
    return evaluate_piece(device, piece, LZ_SPILL_ANY_UNTRACED);
}

static lz_status run_pieces(lz_device *device, node_list *goals)
{
    for (int length = 0;;) {
        node_list piece = {0};
        lz_device_lock(device);
        lz_status status =
            choose_piece(device, goals, &length, &piece) ? LZ_OK : lz_fail_host_memory();
        lz_device_unlock(device);
        bool done = piece.count == 0;
        if (!done)
            status = evaluate_piece(device, &piece, LZ_SPILL_UNTRACED_INPUTS);
        if (lz_is_device_full(status) && length == 1)
            status = force_piece(device, goals, &piece);
        lz_device_lock(device);
        list_free(device, &piece);
        lz_device_unlock(device);

        if (lz_is_device_full(status) && length > 1)
            length /= 2;
        else if (status != LZ_OK || done)
            return status;
    }
}

lz_status lz_run_in_pieces(const lz_evaluation *e)
{
    lz_device *device = e->device;
    lz_trace *trace = &lz_executor_of(device)->spare_trace;
    node_list goals = {0};
    lz_device_lock(device);
    lz_status status = lz_pool_is_hopeless(device) ? LZ_ERROR_MEMORY : LZ_OK;
    if (status == LZ_OK && !(lz_add_roots(e, trace) && list_reserve(&goals, trace->root_count)))
        status = lz_fail_host_memory();
    for (int i = 0; status == LZ_OK && goals.cells && i < trace->root_count; i++)
        list_add(&goals, trace->roots[i]);
    lz_device_unlock(device);

    if (status == LZ_OK)
        status = run_pieces(device, &goals);
    lz_device_lock(device);
    list_free(device, &goals);
    lz_device_unlock(device);
    return status;
}
