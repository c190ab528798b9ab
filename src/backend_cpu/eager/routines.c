/* The kinds that are routines, each run as one work item after another. */
#include "backend_cpu/eager/kinds.h"
#include "backend_cpu/routine.h"
#include "ir/gemm.h"
#include "ir/routine_correlate.h"
#include "ir/routine_scan.h"
#include "ir/routine_search.h"
#include "ir/routine_sort.h"
#include "ir/routine_tally.h"
#include "ir/scan_ops.h"

lz_status lz_eager_scan(const lz_eager_node *node)
{
    const lz_view *view = node->operands[0].view;
    lz_dtype dtype = node->result.dtype;
    LZ_ROOM(room);
    const void *input = lz_dense_elements(&node->operands[0], view, node->size, dtype, &room);
    if (!input)
        return LZ_ERROR_MEMORY;
    int64_t length = view->shape[1], inner = view->shape[2], lines = view->shape[0] * inner;
    lz_scan_arguments scan = {
        .outer_stride = length * inner,
        .step = inner,
        .inner_stride = 1,
        .lines = lines,
        .length = length,
        .inner = inner,
        .segment_length = length,
        .group_lines = lines,
        .line_groups = 1,
    };
    /* Whole lines have no totals. */
    lz_memory buffers[] = {(void *)input, node->result.data, node->result.data};
    return lz_cpu_run_item(LZ_ROUTINE_SCAN_LINES, node->op, lz_scan_dtype(node->op, dtype), buffers,
                           &scan, NULL);
}

lz_status lz_eager_sort(const lz_eager_node *node)
{
    const lz_host_array *keys = &node->operands[0];
    int64_t length = keys->view->shape[keys->view->rank - 1], rows = node->size / length;
    LZ_ROOM(room);
    /* Positions and keys for one row, then the sorted keys. No key is larger than a position. */
    int64_t *spare = lz_room_take(&room, ((2 * length) + node->size) * (int64_t)sizeof *spare);
    if (!spare)
        return LZ_ERROR_MEMORY;
    lz_sort_arguments sort = {keys->view->offset,     rows,        length,
                              .piece_length = length, .pieces = 1, .group_rows = rows};
    lz_memory buffers[] = {keys->data, spare + length, spare, spare + (2 * length),
                           node->result.data};
    return lz_cpu_run_item(LZ_ROUTINE_SORT_RUNS, 0, keys->dtype, buffers, &sort, NULL);
}

lz_status lz_eager_search(const lz_eager_node *node)
{
    const lz_host_array *sorted = &node->operands[0], *values = &node->operands[1];
    lz_search_arguments search = {
        .sorted_offset = sorted->view->offset,
        .sorted_stride = sorted->view->strides[0],
        .length = sorted->view->shape[0],
        .value_offset = values->view->offset,
        .value_stride = values->view->strides[0],
        .count = node->size,
        .item_values = node->size,
        .right = node->op != 0,
    };
    lz_memory buffers[] = {sorted->data, values->data, node->result.data};
    return lz_cpu_run_item(LZ_ROUTINE_SEARCH, 0, sorted->dtype, buffers, &search, NULL);
}

lz_status lz_eager_gemm(const lz_eager_node *node)
{
    const lz_host_array *a = &node->operands[0], *b = &node->operands[1];
    lz_dtype dtype = node->result.dtype;
    lz_gemm_arguments gemm;
    lz_describe_product(&gemm, a->view, b->view, node->result.view);
    gemm.item_results = node->size;
    lz_value alpha = lz_value_load(node->operands[2].data, dtype);
    lz_memory buffers[] = {a->data, b->data, node->result.data};
    return lz_cpu_run_item(LZ_ROUTINE_GEMM_DOTS, 0, lz_without_sign(dtype), buffers, &gemm,
                           (lz_value[]){alpha, alpha});
}

/* A row that is small work is one segment. */
lz_status lz_eager_tally(const lz_eager_node *node)
{
    const lz_host_array *values = &node->operands[0];
    lz_tally_arguments tally = lz_describe_tally(values->view, node->result.view);
    lz_status status = LZ_OK;
    for (int64_t done = 0; done < node->size && status == LZ_OK; done += tally.bins) {
        lz_memory buffers[] = {values->data, (uint32_t *)node->result.data + done};
        status = lz_cpu_run_item(LZ_ROUTINE_TALLY_LINES, 0, values->dtype, buffers, &tally, NULL);
        tally.offset += tally.row_stride;
    }
    return status;
}

lz_status lz_eager_correlate(const lz_eager_node *node)
{
    const lz_host_array *signal = &node->operands[0], *taps = &node->operands[1];
    lz_correlate_arguments sums =
        lz_describe_correlation(signal->view, taps->view, node->result.view);
    lz_dtype dtype = lz_without_sign(node->result.dtype);
    lz_status status = LZ_OK;
    for (; sums.count > 0 && status == LZ_OK; sums.count -= LZ_CORRELATE_BLOCK) {
        char *block = node->result.data + ((node->size - sums.count) * lz_dtypes[dtype].size);
        status = lz_cpu_run_item(LZ_ROUTINE_CORRELATE_BLOCKS, 0, dtype,
                                 (lz_memory[]){signal->data, taps->data, block}, &sums, NULL);
        sums.margin -= LZ_CORRELATE_BLOCK;
    }
    return status;
}
