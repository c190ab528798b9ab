/* Compiles the text of the routines that are not cooperative as C, once for each dtype. */
#include "backend_cpu/routine.h"

#include "backend_cpu/threads.h"
#include "base/error.h"
#include "ir/routine.h"
#include "ir/routine_gemm.h"
#include "ir/routine_scan.h"
#include "ir/routine_search.h"
#include "ir/routine_sort.h"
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

lz_status lz_cpu_run_routine(const lz_launch *launch)
{
    const lz_kernel_form *form = &launch->kernel->form;
    lz_cpu_task *task = choosers[form->routine_dtype](form);
    if (!task)
        return lz_fail(LZ_ERROR_UNSUPPORTED, "the cpu device has no %s for %s",
                       lz_routine_name(form->routine), lz_dtypes[form->routine_dtype].name);
    job work = {launch->buffers, launch->geometry->arguments, launch->scalars};
    lz_cpu_parallel_for(launch->geometry->groups, task, &work);
    return LZ_OK;
}
