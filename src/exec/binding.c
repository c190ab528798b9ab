#include "exec/binding.h"

#include "exec/earning.h"
#include "exec/interpret.h"
#include "exec/replay.h"

/* This many brief steps in a row run sooner from one launch than from one each. */
enum { FEWEST_IN_BATCH = 8 };

/* A CPU that is given a GPU's loops would take minutes to compile the interpreter. */
int64_t lz_compile_mode(const lz_device *device)
{
    return device->info.is_gpu && device->info.target.gpu_loops
               ? lz_option_number(LZ_OPTION_COMPILE)
               : LZ_COMPILE_WAIT;
}

/* ---- One step ---- */

typedef struct binder {
    lz_device *device;
    const lz_trace *trace;
    lz_cached_plan *cached;
    lz_compiled **missing;
    int64_t mode;
    int64_t planned_loss;
    bool out_of_memory;
} binder;

static void want(binder *b, const lz_kernel *kernel, lz_urgency urgency)
{
    b->out_of_memory |= !lz_program_want(b->missing, kernel, urgency);
}

/* What is known of a kernel that is not on disk; NULL if it has yet to be looked for there. */
static lz_candidate *search(binder *b, const lz_kernel *kernel)
{
    lz_candidate *candidate = lz_candidate_get(b->device, kernel);
    b->out_of_memory |= !candidate;
    if (candidate && !candidate->searched)
        want(b, kernel, LZ_IF_ON_DISK);
    return candidate && candidate->searched ? candidate : NULL;
}

/* False if the device has no compiled kernel for the step. */
static bool use_compiled(binder *b, int index)
{
    lz_binding *binding = &b->cached->bindings[index];
    if (binding->compiled && !binding->bytecode)
        return true;
    lz_compiled *compiled = lz_program_find(b->device, b->cached->plan->steps[index].kernel);
    if (compiled) {
        lz_unbind(binding);
        binding->compiled = compiled;
    }
    return compiled != NULL;
}

/* Two buffers that other libraries share may be the same memory. */
static int memory_of(const binder *b, lz_use use)
{
    int leaf = use.slot >= 0 ? b->cached->plan->slots[use.slot].leaf : -1;
    return leaf >= 0 && (b->trace->entries[leaf].facts & LZ_TRACE_SHARED) ? LZ_NO_SLOT : use.slot;
}

/* Gives the step its bytecode, unless it cannot be interpreted. */
static bool translate(binder *b, int index)
{
    const lz_step *step = &b->cached->plan->steps[index];
    lz_binding *binding = &b->cached->bindings[index];
    if (binding->bytecode || !step->kernel || !lz_prepare_to_interpret(b->device))
        return binding->bytecode != NULL;
    lz_bytecode *bytecode = NULL;
    int *memories = malloc((size_t)step->use_count * sizeof *memories);
    for (int i = 0; memories && i < step->use_count; i++)
        memories[i] = memory_of(b, step->uses[i]);
    b->out_of_memory |= !memories || !lz_translate(step->kernel, &step->geometry, memories,
                                                   &b->device->info.target, &bytecode);
    free(memories);
    if (!bytecode)
        return false;
    lz_forget_replays(b->device, b->cached);
    lz_unbind(binding);
    binding->bytecode = bytecode;
    return true;
}

/* An interpreter takes longer to compile than many kernels do. So unless it is `required`, one that
 * is not on disk is left to the background, and the result is false. */
static bool use_interpreter(binder *b, int index, bool required)
{
    lz_binding *binding = &b->cached->bindings[index];
    if (binding->compiled)
        return true;
    lz_kernel *kernel = lz_describe_interpreter(&b->device->info.target, binding->bytecode->parts);
    b->out_of_memory |= !kernel;
    lz_candidate *absent = NULL;
    if (kernel && !(binding->compiled = lz_program_find(b->device, kernel))) {
        if (required)
            want(b, kernel, LZ_REQUIRED);
        else
            absent = search(b, kernel);
    }
    if (absent)
        lz_note_absent(b->device, absent, kernel);
    free(kernel);
    return !absent;
}

static void bind_step(binder *b, int index)
{
    const lz_kernel *kernel = b->cached->plan->steps[index].kernel;
    if (b->mode == LZ_COMPILE_NEVER && translate(b, index)) {
        use_interpreter(b, index, true);
        return;
    }
    if (use_compiled(b, index))
        return;
    bool may_interpret = b->mode == LZ_COMPILE_BACKGROUND && !kernel->form.routine;
    const lz_candidate *candidate = may_interpret ? search(b, kernel) : NULL;
    if (may_interpret && !candidate)
        return;
    if (!candidate || !translate(b, index)) {
        want(b, kernel, LZ_REQUIRED);
        return;
    }
    bool is_long =
        lz_outlasts_compile(b->device, b->cached->bindings[index].bytecode, &b->planned_loss);
    if ((is_long && !candidate->failed) || !use_interpreter(b, index, candidate->failed))
        want(b, kernel, LZ_IF_IT_COMPILES);
}

/* ---- A plan ---- */

/* The end of the brief steps from `first` on. */
static int end_of_brief_steps(binder *b, int first)
{
    int end = first;
    while (end < b->cached->plan->step_count && translate(b, end) &&
           lz_is_brief(b->cached->bindings[end].bytecode))
        end++;
    return end;
}

/* Most plans that have not come back never will, so their batches need no kernels looked for. */
static void bind_new_plan(binder *b)
{
    const lz_plan *plan = b->cached->plan;
    for (int first = 0, end; first < plan->step_count; first = end + 1) {
        end = end_of_brief_steps(b, first);
        for (int i = first; i <= end && i < plan->step_count; i++) {
            bool in_batch = i < end && end - first >= FEWEST_IN_BATCH;
            if (plan->steps[i].kernel && !(in_batch && use_interpreter(b, i, false)))
                bind_step(b, i);
        }
    }
}

bool lz_plan_bind(lz_device *device, const lz_trace *trace, lz_cached_plan *cached,
                  lz_compiled **missing)
{
    const lz_plan *plan = cached->plan;
    binder b = {device, trace, cached, missing, lz_compile_mode(device)};
    lz_programs_receive(device);
    if (b.mode == LZ_COMPILE_BACKGROUND && !cached->has_run && plan->step_count >= FEWEST_IN_BATCH)
        bind_new_plan(&b);
    else
        for (int i = 0; i < plan->step_count; i++)
            if (plan->steps[i].kernel)
                bind_step(&b, i);

    cached->ready = !*missing && !b.out_of_memory;
    if (cached->ready)
        lz_programs_trim(device);
    for (int i = 0; i < plan->step_count; i++)
        cached->ready &= !cached->bindings[i].bytecode;
    return !b.out_of_memory;
}
