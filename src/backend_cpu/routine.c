/* Compiles the text of the routines that are not cooperative as C, once for each dtype. */
#include "backend_cpu/routine.h"

#include "base/error.h"
#include "base/workers.h"
#include "ir/routine.h"
#include "ir/routine_correlate.h"
#include "ir/routine_gemm.h"
#include "ir/routine_scan.h"
#include "ir/routine_search.h"
#include "ir/routine_sort.h"
#include "ir/routine_tally.h"
#include "ir/scalar.h"

/* The words of codegen/routines/README.md, in those of ir/each_dtype.h. */
typedef unsigned int uint;
#define GLOBAL
#define UNROLL
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define ELEMENT STORED
#define INPUT STORED
#define KEY STORED
#define NUMBER T
#define IS_COMPLEX (FAMILY == LZ_FAMILY_COMPLEX)
#define LOAD FN(load)
#define READ FN(load)
#define STORE FN(store)
#define ZERO ((T){0})
#define IS_ZERO(x) IN_REGISTER(apply_EQUAL)(x, ZERO, ZERO)
#define ADD(a, b) IN_REGISTER(apply_ADD)(a, b, ZERO)
#define MULTIPLY(a, b) IN_REGISTER(apply_MULTIPLY)(a, b, ZERO)

/* For the scans. APPLY takes a macro that names an op. */
#define IS_REAL_FLOAT (FAMILY == LZ_FAMILY_FLOAT || FAMILY == LZ_FAMILY_HALF)
#define APPLY(OP, a, b) APPLY_NAMED(OP, a, b)
#define APPLY_NAMED(OP, a, b) IN_REGISTER(apply_##OP)(a, b, ZERO)
#define SCAN_CASE(OP)                                                                              \
    case LZ_OP_##OP:                                                                               \
        return LZ_JOIN(FN(scan_lines_task_by), OP);

/* What every task of a launch is given. */
typedef struct job {
    const lz_memory *buffers;
    const void *arguments;
    const lz_value *scalars;
} job;

#define LZ_TEMPLATE "backend_cpu/routine.inc"
#include "ir/each_dtype.h"

#define CHOOSER(NAME, name, suffix, ...) [LZ_##NAME] = choose_task_##suffix,
static lz_cpu_task *(*const choosers[LZ_DTYPE_END])(const lz_kernel_form *) = {LZ_DTYPES(CHOOSER)};

static lz_status run_items(const lz_kernel_form *form, int64_t count, job *work)
{
    lz_cpu_task *task = choosers[form->routine_dtype](form);
    if (!task)
        return lz_fail(LZ_ERROR_UNSUPPORTED, "the cpu device has no %s for %s",
                       lz_routine_name(form->routine), lz_dtypes[form->routine_dtype].name);
    lz_cpu_parallel_for(count, task, work);
    return LZ_OK;
}

lz_status lz_cpu_run_routine(const lz_launch *launch)
{
    job work = {launch->buffers, launch->geometry->arguments, launch->scalars};
    return run_items(&launch->kernel->form, launch->geometry->groups, &work);
}

lz_status lz_cpu_run_item(lz_routine_id routine, int op, lz_dtype dtype, const lz_memory *buffers,
                          const void *arguments, const lz_value *scalars)
{
    lz_kernel_form form = {.routine = routine, .routine_op = op, .routine_dtype = dtype};
    return run_items(&form, 1, &(job){buffers, arguments, scalars});
}
