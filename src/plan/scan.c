/* LZ_NODE_SCAN (input): the running fold by `op` along the middle axis of an
 * input of shape (outer, length, inner). The node has any shape of that size. Where kernels are
 * generated, an input of bools or integers may have another dtype than the node. */
#include "ir/routine_scan.h"
#include "ir/scan_ops.h"
#include "plan/routine_call.h"

enum {
    /* Cutting lines reads the input twice, which fewer segments than this do not repay. */
    FEWEST_SEGMENTS = 4,
    /* A tile of columns is this wide, so that a warp reads whole cache lines. */
    TILE_COLUMNS = 32,
    /* Every group folds the totals before its own. This many for each thread cost little. */
    MOST_TOTALS_PER_LANE = 32,
    /* The fewest columns for one core, so that its reads are long enough to be prefetched. */
    CORE_COLUMNS = 1024,
};

/* Cuts the lines into about `wanted` segments, each a multiple of `unit`. */
static void cut_lines(lz_scan_arguments *scan, int64_t wanted, int64_t unit)
{
    int64_t units = lz_divide_up(scan->length, unit);
    int64_t segments = wanted < units ? wanted : units;
    if (segments < FEWEST_SEGMENTS)
        segments = 1;
    scan->segment_length = lz_divide_up(units, segments) * unit;
}

static void share_among_threads(lz_scan_arguments *scan, const lz_target *target, lz_dtype dtype)
{
    int items = LZ_SCAN_ITEMS(lz_dtypes[dtype].register_size);
    int most_bits = lz_bits_for(target->group_size);
    if (scan->inner > 1)
        most_bits -= lz_bits_for(lz_clamp(scan->inner, 1, TILE_COLUMNS));
    scan->lane_bits = lz_clamp(lz_bits_for(lz_divide_up(scan->length, items)), 0, most_bits);
    scan->group_lines = target->group_size >> scan->lane_bits;
    scan->line_groups = lz_divide_up(scan->lines, scan->group_lines);

    int64_t lanes = (int64_t)1 << scan->lane_bits;
    int64_t wanted = (int64_t)target->compute_units * LZ_GPU_GROUPS_PER_UNIT / scan->line_groups;
    cut_lines(scan, lz_clamp(wanted, 1, lanes * MOST_TOTALS_PER_LANE), lanes * items);
}

static void share_among_cores(lz_scan_arguments *scan, const lz_target *target)
{
    int64_t fewest = lz_clamp(scan->inner, 1, CORE_COLUMNS);
    scan->group_lines = lz_clamp(LZ_CORE_GRAIN / scan->length, fewest, scan->lines);
    scan->line_groups = lz_divide_up(scan->lines, scan->group_lines);
    cut_lines(scan, target->compute_units / scan->line_groups,
              lz_divide_up(LZ_CORE_GRAIN, scan->group_lines));
}

void lz_lower_scan(lz_steps *steps, const lz_task *task)
{
    const lz_place *input = &task->operands[0];
    const lz_view *view = &input->view;
    lz_scan_arguments scan = {
        .offset = view->offset,
        .outer_stride = view->strides[0],
        .step = view->strides[1],
        .inner_stride = view->strides[2],
        .lines = view->shape[0] * view->shape[2],
        .length = view->shape[1],
        .inner = view->shape[2],
    };
    lz_dtype dtype = lz_scan_dtype(task->op, task->result.dtype);
    bool tiled = task->target->gpu_loops;
    if (tiled)
        share_among_threads(&scan, task->target, dtype);
    else
        share_among_cores(&scan, task->target);

    int64_t cuts = lz_divide_up(scan.length, scan.segment_length) - 1;
    lz_dtype total_dtype = lz_register_dtype(dtype);
    lz_routine_call call =
        lz_new_call(task, tiled ? LZ_ROUTINE_SCAN_TILES : LZ_ROUTINE_SCAN_LINES, dtype);
    call.op = task->op;
    lz_call_reads(&call, input->slot, input->dtype == task->result.dtype ? dtype : input->dtype);
    lz_call_writes(&call, lz_temporary_for(steps, total_dtype, cuts * scan.lines), total_dtype);
    lz_call_writes(&call, task->result.slot, dtype);

    if (cuts > 0) {
        scan.totals_only = true;
        lz_add_call(steps, &call, cuts * scan.line_groups, &scan, sizeof scan);
        scan.totals_only = false;
    }
    lz_add_call(steps, &call, (cuts + 1) * scan.line_groups, &scan, sizeof scan);
}
