/* A matrix product that no library serves, as one launch of a routine. */
#include "ir/gemm.h"
#include "plan/routine_call.h"

_Static_assert(LZ_GEMM_BATCH_AXES == LZ_MAX_RANK - 2, "every batch axis has its arguments");
_Static_assert(sizeof(lz_gemm_arguments) <= LZ_ROUTINE_ARGUMENTS * sizeof(int64_t),
               "the arguments fit in a call");

/* A tile or block makes an element about this many times faster than a lone dot product does, so it
 * wins while more than one part in this many of it is used. */
enum { TILE_ADVANTAGE = 8 };

/* These two choose the routine, and return its number of groups. */
static int64_t share_among_threads(lz_gemm_arguments *gemm, lz_routine_call *call)
{
    int threads_across = 1 << (lz_bits_for(call->group_size) / 2);
    int64_t side = (int64_t)threads_across * LZ_GEMM_THREAD_SIDE;
    int64_t tiles = lz_divide_up(gemm->m, side) * lz_divide_up(gemm->n, side);
    if (gemm->m * gemm->n / tiles * TILE_ADVANTAGE > side * side) {
        call->routine = LZ_ROUTINE_GEMM_TILES;
        call->group_size = threads_across * threads_across;
        return gemm->batches * tiles;
    }
    gemm->item_results = 1;
    return lz_divide_up(gemm->batches * gemm->m * gemm->n, call->group_size);
}

static int64_t share_among_cores(lz_gemm_arguments *gemm, lz_routine_call *call)
{
    if (gemm->n * TILE_ADVANTAGE > LZ_GEMM_BLOCK_COLUMNS) {
        call->routine = LZ_ROUTINE_GEMM_BLOCKS;
        return gemm->batches * lz_divide_up(gemm->m, LZ_GEMM_BLOCK_ROWS) *
               lz_divide_up(gemm->n, LZ_GEMM_BLOCK_COLUMNS);
    }
    gemm->item_results = lz_divide_up(LZ_CORE_GRAIN, gemm->k);
    return lz_divide_up(gemm->batches * gemm->m * gemm->n, gemm->item_results);
}

void lz_lower_gemm(lz_steps *steps, const lz_task *task)
{
    bool updates = task->kind == LZ_NODE_GEMM_UPDATE;
    const lz_place *a = &task->operands[updates ? 1 : 0];
    const lz_place *b = a + 1;
    const lz_place *alpha = a + 2;
    lz_gemm_arguments gemm;
    lz_describe_product(&gemm, &a->view, &b->view, &task->result.view);
    gemm.updates = updates;

    lz_dtype dtype = lz_without_sign(task->result.dtype);
    lz_routine_call call = lz_new_call(task, LZ_ROUTINE_GEMM_DOTS, dtype);
    call.is_gemm = true;
    call.fast_math = task->fast_math;
    lz_call_reads(&call, a->slot, dtype);
    lz_call_reads(&call, b->slot, dtype);
    lz_call_writes(&call, task->result.slot, dtype);
    /* With no beta, alpha stands in its place unused, so that one kernel serves both kinds. */
    call.scalar_count = 2;
    call.scalars[0] = alpha->slot;
    call.scalars[1] = alpha[updates ? 1 : 0].slot;

    int64_t groups = task->target->gpu_loops ? share_among_threads(&gemm, &call)
                                             : share_among_cores(&gemm, &call);
    lz_add_call(steps, &call, groups, &gemm, sizeof gemm);
}
