#include "exec/earning.h"

#include "base/options.h"

enum {
    /* The interpreter's pace, in nanoseconds. */
    INSTRUCTION_TIME = 200,
    /* Sending a step's code takes about this long, and so does a launch. */
    LAUNCH_TIME = 5000,
    COMPILE_TIME = 100000000,
    /* A compile in the background takes a core that was idle, so a small part of its time earns it:
     * twenty runs of a small step, or two of a large one. */
    EARNING_TIME = COMPILE_TIME / 1000,
    /* An interpreter with rarer parts takes far longer to compile, and exit may have to wait for
     * it. It is earned by the time spent waiting for the kernels that it would have run. */
    PARTS_EARNING_TIME = 8 * COMPILE_TIME,
};

bool lz_is_brief(const lz_bytecode *bytecode)
{
    return lz_coded_step_of(bytecode)->bands <=
           LAUNCH_TIME / INSTRUCTION_TIME / bytecode->band_work;
}

/* A compiled kernel takes about half of the interpreter's time. */
static int64_t time_lost(const lz_device *device, const lz_bytecode *bytecode)
{
    int64_t waves =
        lz_divide_up(lz_coded_step_of(bytecode)->bands,
                     (int64_t)device->info.target.compute_units * LZ_INTERPRETER_GROUPS);
    double time = (double)waves * (double)bytecode->band_work * INSTRUCTION_TIME / 2;
    return LAUNCH_TIME + (time < COMPILE_TIME ? (int64_t)time : COMPILE_TIME);
}

bool lz_outlasts_compile(const lz_device *device, const lz_bytecode *bytecode)
{
    return time_lost(device, bytecode) > COMPILE_TIME;
}

void lz_note_interpreted(lz_device *device, const lz_step *step, const lz_bytecode *bytecode)
{
    lz_candidate *candidate = lz_option_number(LZ_OPTION_COMPILE) == LZ_COMPILE_BACKGROUND
                                  ? lz_candidate_find(device, step->kernel)
                                  : NULL;
    if (!candidate)
        return;
    int64_t run = lz_executor_of(device)->runs;
    if (candidate->lost_nanoseconds == 0)
        candidate->first_run = run;
    candidate->lost_nanoseconds += time_lost(device, bytecode);
    if (run != candidate->first_run && candidate->lost_nanoseconds >= EARNING_TIME)
        lz_program_request(device, candidate, step->kernel, candidate->lost_nanoseconds);
}

void lz_note_absent(lz_device *device, lz_candidate *candidate, const lz_kernel *interpreter)
{
    candidate->lost_nanoseconds += COMPILE_TIME;
    if (interpreter->form.routine_op == 0 || candidate->lost_nanoseconds >= PARTS_EARNING_TIME)
        lz_program_request(device, candidate, interpreter, INT64_MAX);
}
