/* The part of routine.c that is compiled for each dtype. A task runs one work item. */

#if FAMILY == LZ_FAMILY_HALF
#define IN_REGISTER PART
#else
#define IN_REGISTER FN
#endif

/* Defines a task as a call of a routine, whose arguments may name `buffers` and `work`. */
#define TASK(name, ...)                                                                            \
    static void TYPED(name##_task)(void *argument, int64_t item, int thread)                       \
    {                                                                                              \
        const job *work = argument;                                                                \
        const lz_memory *buffers = work->buffers;                                                  \
        (void)thread;                                                                              \
        TYPED(run_##name)(__VA_ARGS__, item);                                                      \
    }

/* Signed integers are scanned and multiplied as unsigned ones. */
#if FAMILY != LZ_FAMILY_SIGNED
#define TYPED(name) FN(name##_sum)
#define COMBINE ADD
#include "codegen/routines/scan_lines.inc"
TASK(scan_lines, buffers[0], buffers[1], buffers[2], work->arguments)
#undef TYPED
#undef COMBINE

#define TYPED(name) FN(name##_product)
#define COMBINE MULTIPLY
#include "codegen/routines/scan_lines.inc"
TASK(scan_lines, buffers[0], buffers[1], buffers[2], work->arguments)
#undef TYPED
#undef COMBINE
#endif

#define TYPED FN

#if FAMILY != LZ_FAMILY_SIGNED
#include "codegen/routines/gemm_common.inc"

#include "codegen/routines/gemm_blocks.inc"
#include "codegen/routines/gemm_dots.inc"
TASK(gemm_blocks, buffers[0], buffers[1], buffers[2], work->arguments, work->scalars[0].MEMBER,
     work->scalars[1].MEMBER)
TASK(gemm_dots, buffers[0], buffers[1], buffers[2], work->arguments, work->scalars[0].MEMBER,
     work->scalars[1].MEMBER)

#include "codegen/routines/correlate_blocks.inc"
TASK(correlate_blocks, buffers[0], buffers[1], buffers[2], work->arguments)
#endif

#if FAMILY == LZ_FAMILY_UNSIGNED || FAMILY == LZ_FAMILY_SIGNED
#include "codegen/routines/tally_lines.inc"
TASK(tally_lines, buffers[0], buffers[1], work->arguments)
#endif

#if FAMILY == LZ_FAMILY_UNSIGNED
#include "codegen/routines/merge_path.inc"

#include "codegen/routines/merge_runs.inc"
#include "codegen/routines/sort_runs.inc"
TASK(sort_runs, buffers[0], buffers[1], buffers[2], buffers[3], buffers[4], work->arguments)
TASK(merge_runs, buffers[0], buffers[1], buffers[2], buffers[3], work->arguments)
#endif

#include "codegen/routines/search_sorted.inc"
TASK(search_sorted, buffers[0], buffers[1], buffers[2], work->arguments)

static lz_cpu_task *FN(choose_task)(const lz_kernel_form *form)
{
    switch (form->routine) {
#if FAMILY != LZ_FAMILY_SIGNED
    case LZ_ROUTINE_SCAN_LINES:
        return form->routine_op == LZ_OP_ADD ? FN(scan_lines_task_sum)
                                             : FN(scan_lines_task_product);
    case LZ_ROUTINE_GEMM_BLOCKS:
        return FN(gemm_blocks_task);
    case LZ_ROUTINE_GEMM_DOTS:
        return FN(gemm_dots_task);
    case LZ_ROUTINE_CORRELATE_BLOCKS:
        return FN(correlate_blocks_task);
#endif
#if FAMILY == LZ_FAMILY_UNSIGNED || FAMILY == LZ_FAMILY_SIGNED
    case LZ_ROUTINE_TALLY_LINES:
        return FN(tally_lines_task);
#endif
#if FAMILY == LZ_FAMILY_UNSIGNED
    case LZ_ROUTINE_SORT_RUNS:
        return FN(sort_runs_task);
    case LZ_ROUTINE_MERGE_RUNS:
        return FN(merge_runs_task);
#endif
    case LZ_ROUTINE_SEARCH:
        return FN(search_sorted_task);
    default:
        return NULL;
    }
}

#undef TYPED
#undef TASK
#undef IN_REGISTER
