/* LZ_NODE_TALLY (integers of shape (rows, length)): uint32 counts of shape (rows, segments, bins),
 * of each value below `bins` in each of that many parts of a row. Other values are left out. */
#include "ir/routine_tally.h"
#include "plan/routine_call.h"

void lz_lower_tally(lz_steps *steps, const lz_task *task)
{
    const lz_place *input = &task->operands[0];
    const int64_t *shape = task->result.view.shape;
    lz_tally_arguments tally = lz_describe_tally(&input->view, &task->result.view);
    lz_routine_call call =
        lz_new_call(task, task->target->gpu_loops ? LZ_ROUTINE_TALLY_TILES : LZ_ROUTINE_TALLY_LINES,
                    input->dtype);
    lz_call_reads(&call, input->slot, input->dtype);
    lz_call_writes(&call, task->result.slot, LZ_UINT32);
    lz_add_call(steps, &call, shape[0] * shape[1], &tally, sizeof tally);
}
