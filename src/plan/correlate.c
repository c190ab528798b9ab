/* LZ_NODE_CORRELATE (signal, taps): a vector of sliding dot products. The operands are vectors of
 * its dtype, and the signal is no shorter. Its length tells how far the taps hang over the ends:
 * equally, or by one more at the start. */
#include "ir/routine_correlate.h"
#include "plan/routine_call.h"

void lz_lower_correlate(lz_steps *steps, const lz_task *task)
{
    const lz_place *signal = &task->operands[0], *taps = &task->operands[1];
    lz_correlate_arguments sums =
        lz_describe_correlation(&signal->view, &taps->view, &task->result.view);
    lz_dtype dtype = lz_without_sign(task->result.dtype);
    bool tiled = task->target->gpu_loops;
    lz_routine_call call =
        lz_new_call(task, tiled ? LZ_ROUTINE_CORRELATE_TILES : LZ_ROUTINE_CORRELATE_BLOCKS, dtype);
    lz_call_reads(&call, signal->slot, dtype);
    lz_call_reads(&call, taps->slot, dtype);
    lz_call_writes(&call, task->result.slot, dtype);
    int64_t results = tiled ? call.group_size * LZ_CORRELATE_ITEMS(lz_dtypes[dtype].register_size)
                            : LZ_CORRELATE_BLOCK;
    lz_add_call(steps, &call, lz_divide_up(sums.count, results), &sums, sizeof sums);
}
