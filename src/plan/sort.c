/* LZ_NODE_SORT (keys): the int64 positions that put contiguous, unsigned keys in order along their
 * last axis, with equal keys as they stood. Long rows on a GPU go to radix_sort.c. */
#include "ir/routine_sort.h"
#include "plan/routine_call.h"

/* The slots of keys, and of the positions that they came from. */
typedef struct entries {
    int keys, positions;
} entries;

typedef struct sorter {
    lz_steps *steps;
    const lz_task *task;
    bool tiled;
    lz_dtype key_dtype, position_dtype;
    lz_sort_arguments arguments;
} sorter;

static void share_among_threads(lz_sort_arguments *sort, const lz_target *target, lz_dtype dtype)
{
    int items = LZ_SORT_ITEMS(lz_dtypes[dtype].size);
    int64_t lanes = lz_clamp(lz_divide_up(sort->length, items), 1, target->group_size);
    sort->lane_bits = lz_bits_for(lanes);
    sort->group_rows = target->group_size >> sort->lane_bits;
    sort->piece_length = (int64_t)items << sort->lane_bits;
}

/* A merge costs about as much as a byte of the radix sort, so rows are cut only to fill cores. */
static void share_among_cores(lz_sort_arguments *sort, const lz_target *target)
{
    int64_t pieces = lz_clamp(target->compute_units / sort->rows, 1, sort->length / LZ_CORE_GRAIN);
    sort->group_rows = lz_clamp(LZ_CORE_GRAIN / sort->length, 1, sort->rows);
    sort->piece_length = lz_divide_up(sort->length, pieces);
}

static entries new_entries(const sorter *s, int64_t count)
{
    int keys = lz_temporary_for(s->steps, s->key_dtype, count);
    return (entries){keys, lz_temporary_for(s->steps, s->position_dtype, count)};
}

static void writes_entries(const sorter *s, lz_routine_call *call, entries to)
{
    lz_call_writes(call, to.keys, s->key_dtype);
    lz_call_writes(call, to.positions, s->position_dtype);
}

/* Completes a call with its outputs, which it returns. Tiles keep narrow positions, and so take the
 * result as a buffer of its own, which the last launch writes instead of the entries. */
static entries add_pass(sorter *s, lz_routine_call *call, int64_t groups, int64_t sorted_length)
{
    lz_sort_arguments *sort = &s->arguments;
    int64_t size = sort->rows * sort->length;
    int result = s->task->result.slot;
    sort->last = sorted_length >= sort->length;
    entries to;
    if (sort->last && !s->tiled)
        to = (entries){lz_temporary_for(s->steps, s->key_dtype, size), result};
    else
        to = new_entries(s, sort->last ? 0 : size);
    writes_entries(s, call, to);
    if (s->tiled)
        lz_call_writes(call, result, LZ_INT64);
    lz_add_call(s->steps, call, groups, sort, sizeof *sort);
    return to;
}

static entries sort_pieces(sorter *s)
{
    const lz_sort_arguments *sort = &s->arguments;
    int64_t groups = lz_divide_up(sort->rows, sort->group_rows) * sort->pieces;
    lz_routine_id routine = s->tiled ? LZ_ROUTINE_SORT_TILES : LZ_ROUTINE_SORT_RUNS;
    lz_routine_call call = lz_new_call(s->task, routine, s->key_dtype);
    lz_call_reads(&call, s->task->operands[0].slot, s->key_dtype);
    if (!s->tiled)
        writes_entries(s, &call, new_entries(s, groups * sort->piece_length));
    return add_pass(s, &call, groups, sort->piece_length);
}

static entries merge_runs(sorter *s, entries from)
{
    const lz_sort_arguments *sort = &s->arguments;
    lz_routine_id routine = s->tiled ? LZ_ROUTINE_MERGE_TILES : LZ_ROUTINE_MERGE_RUNS;
    lz_routine_call call = lz_new_call(s->task, routine, s->key_dtype);
    lz_call_reads(&call, from.keys, s->key_dtype);
    lz_call_reads(&call, from.positions, s->position_dtype);
    return add_pass(s, &call, sort->rows * sort->pieces, 2 * sort->run);
}

void lz_lower_sort(lz_steps *steps, const lz_task *task)
{
    const lz_place *keys = &task->operands[0];
    int64_t length = keys->view.shape[keys->view.rank - 1];
    if (lz_sorts_by_radix(task->target, keys->dtype, length)) {
        lz_lower_radix_sort(steps, task);
        return;
    }
    bool tiled = task->target->gpu_loops;
    sorter s = {
        .steps = steps,
        .task = task,
        .tiled = tiled,
        .key_dtype = keys->dtype,
        .position_dtype = tiled && length <= UINT32_MAX ? LZ_UINT32 : LZ_INT64,
        .arguments = {keys->view.offset, lz_view_size(&keys->view) / length, length},
    };
    lz_sort_arguments *sort = &s.arguments;
    if (tiled)
        share_among_threads(sort, task->target, keys->dtype);
    else
        share_among_cores(sort, task->target);
    sort->pieces = lz_divide_up(length, sort->piece_length);

    entries sorted = sort_pieces(&s);
    for (sort->run = sort->piece_length; sort->run < length; sort->run *= 2)
        sorted = merge_runs(&s, sorted);
}
