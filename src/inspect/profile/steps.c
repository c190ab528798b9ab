/* The steps of a plan, and the compiling of their kernels, as work for a profile. */
#include "inspect/profile/steps.h"

#include "exec/launch.h"
#include "inspect/profile/profiler.h"

#include <string.h>

/* ---- Names ---- */

static void name_kernel(const lz_kernel *kernel, char name[LZ_KERNEL_NAME_SIZE])
{
    static const char suffix[] = "_kernel";
    lz_kernel_name(kernel, name);
    size_t length = strlen(name), suffix_length = sizeof suffix - 1;
    if (length > suffix_length && strcmp(name + length - suffix_length, suffix) == 0)
        name[length - suffix_length] = '\0';
}

/* Sizes that do not fit are left out. */
static void name_call(const lz_library_call *call, char name[LZ_KERNEL_NAME_SIZE])
{
    char sizes[LZ_KERNEL_NAME_SIZE];
    call->kind->print_sizes(call, sizes, sizeof sizes);
    if (snprintf(name, LZ_KERNEL_NAME_SIZE, "%s %s", call->kind->name, sizes) >=
        LZ_KERNEL_NAME_SIZE)
        snprintf(name, LZ_KERNEL_NAME_SIZE, "%s", call->kind->name);
}

void lz_step_name(const lz_step *step, char name[LZ_KERNEL_NAME_SIZE])
{
    if (step->kind == LZ_STEP_KERNEL)
        name_kernel(step->kernel, name);
    else if (step->kind == LZ_STEP_LIBRARY)
        name_call(&step->library->call, name);
    else
        snprintf(name, LZ_KERNEL_NAME_SIZE, "copy");
}

/* ---- Traffic ---- */

static bool touches_memory(const lz_instruction *instruction, bool writing)
{
    if (writing)
        return lz_writes(instruction);
    return instruction->kind == LZ_DO_LOAD || instruction->kind == LZ_DO_GATHER;
}

/* The points at which an instruction runs. A split's shares cover the inner axes between them. */
static double points_of(const lz_step *step, const lz_instruction *instruction)
{
    const lz_kernel_form *form = &step->kernel->form;
    bool inner = instruction->inner || instruction->kind == LZ_DO_REDUCE;
    double points = 1;
    for (int d = inner && form->split; d < form->outer_rank + (inner ? form->inner_rank : 0); d++)
        points *= (double)step->geometry.extents[d];
    return points;
}

static double elements_of(const lz_step *step, const lz_instruction *instruction)
{
    if (instruction->kind == LZ_DO_GATHER || instruction->kind == LZ_DO_SCATTER)
        return points_of(step, instruction);
    const lz_kernel_form *form = &step->kernel->form;
    double elements = 1;
    for (int d = 0; d < form->outer_rank + form->inner_rank; d++)
        if (step->geometry.maps[instruction->slot].strides[d] != 0)
            elements *= (double)step->geometry.extents[d];
    return elements;
}

/* The shifted reads of a stencil overlap, so no buffer counts for more than its size each way. */
static int64_t buffer_traffic(const lz_plan *plan, const lz_step *step, int buffer, bool writing)
{
    const lz_kernel *kernel = step->kernel;
    double bytes = 0;
    for (int i = 0; i < kernel->form.instruction_count; i++) {
        const lz_instruction *instruction = &kernel->instructions[i];
        if (touches_memory(instruction, writing) &&
            kernel->accesses[instruction->slot].buffer == (uint32_t)buffer)
            bytes += elements_of(step, instruction) * lz_dtypes[instruction->dtype].size;
    }
    int64_t size = plan->slots[step->uses[buffer].slot].bytes;
    return bytes < (double)size ? (int64_t)bytes : size;
}

static void add_traffic(lz_work *work, lz_dtype dtype, int64_t bytes)
{
    work->bytes += bytes;
    work->float64_bytes += lz_real_dtype(dtype) == LZ_FLOAT64 ? bytes : 0;
}

static void weigh_kernel(const lz_plan *plan, const lz_step *step, lz_work *work)
{
    const lz_kernel *kernel = step->kernel;
    for (int i = 0; i < step->use_count; i++) {
        if (step->uses[i].slot < 0)
            continue;
        add_traffic(work, kernel->buffers[i].dtype,
                    kernel->form.routine ? plan->slots[step->uses[i].slot].bytes
                                         : buffer_traffic(plan, step, i, false) +
                                               buffer_traffic(plan, step, i, true));
    }
    for (int i = 0; i < kernel->form.instruction_count; i++) {
        const lz_instruction *instruction = &kernel->instructions[i];
        if (instruction->kind == LZ_DO_OP || instruction->kind == LZ_DO_REDUCE)
            work->operations += lz_ops[instruction->op].cost * points_of(step, instruction);
    }
}

static int64_t distinct_bytes(lz_call_array array)
{
    lz_view_unbroadcast(&array.view);
    return lz_view_size(&array.view) * lz_dtypes[array.dtype].size;
}

static void weigh_call(const lz_library_call *call, lz_work *work)
{
    for (int i = 0; i < call->input_count; i++)
        add_traffic(work, call->inputs[i].dtype, distinct_bytes(call->inputs[i]));
    for (int i = 0; i < call->result_count; i++)
        add_traffic(work, call->results[i].dtype,
                    distinct_bytes(call->results[i]) * (call->updates ? 2 : 1));
    work->operations = call->kind->operations(call);
}

static lz_work describe(const lz_device *device, const lz_plan *plan, const lz_step *step)
{
    static const lz_profile_kind kinds[] = {
        [LZ_FOR_VALUES] = LZ_ROW_KERNEL, [LZ_FOR_GEMM] = LZ_ROW_GEMM, [LZ_FOR_COPY] = LZ_ROW_COPY};
    lz_work work = {kinds[step->purpose], .device = device,
                    .launches_saved = step->origin.launches_saved,
                    .operations = step->origin.products};
    lz_step_name(step, work.name);
    work.identity = lz_hash(work.name, strlen(work.name), 0).low;
    if (step->kind == LZ_STEP_KERNEL) {
        work.identity = step->kernel->digest.low;
        weigh_kernel(plan, step, &work);
    } else if (step->kind == LZ_STEP_LIBRARY) {
        weigh_call(&step->library->call, &work);
    } else {
        work.bytes = 2 * step->copy_bytes;
    }
    return work;
}

/* ---- Launching ---- */

/* A node that was recorded before the profile began has no place. The call that runs it has. */
static lz_site site_of(const lz_trace *trace, const lz_step *step)
{
    int node = step->origin.node;
    lz_site site = node >= 0 && trace ? trace->entries[node].node->site : LZ_NO_SITE;
    return lz_site_or_place(site, lz_profile_site());
}

/* Its interpreted runs have a row of their own. */
static void mark_interpreted(lz_device *device, const lz_step *step, lz_work *work)
{
    const lz_candidate *candidate = lz_candidate_find(device, step->kernel);
    bool failed = candidate && candidate->failed;
    const char *mark = failed ? " (interpreted: did not compile)" : " (interpreted)";
    size_t length = (size_t)lz_lesser((int64_t)strlen(work->name),
                                      (int64_t)(sizeof work->name - strlen(mark) - 1));
    memcpy(work->name + length, mark, strlen(mark) + 1);
    work->identity += 1 + failed;
}

/* A plan's steps are described once. Sites are no part of a plan, and are found each time. */
static lz_work work_of(const lz_run *run, int index)
{
    lz_cached_plan *cached = run->cached;
    const lz_plan *plan = cached->plan;
    if (!cached->works)
        cached->works = calloc((size_t)plan->step_count, sizeof(lz_work));
    lz_work uncached = {0};
    lz_work *work = cached->works ? &cached->works[index] : &uncached;
    if (!work->device)
        *work = describe(run->device, plan, &plan->steps[index]);
    work->site = site_of(run->trace, &plan->steps[index]);
    return *work;
}

/* A library loads or compiles its kernels when it first meets a shape, and then takes far longer
 * than this to return. */
enum { LIBRARY_COMPILE = 1000000 };

static lz_status queue_step(lz_run *run, int index, lz_timeline *timeline, const lz_work *work)
{
    const lz_library_step *step = run->cached->plan->steps[index].library;
    bool may_compile = step && !run->cached->has_run;
    lz_phase phase = lz_phase_begin(LZ_PART_LAUNCHING);
    lz_timeline_begin(timeline, work, phase.start);
    lz_phase call = may_compile ? lz_phase_begin(LZ_PART_COMPILING) : (lz_phase){0};
    lz_status status = lz_issue_step(run, index);
    lz_host_times library = may_compile ? lz_phase_times(call) : (lz_host_times){0};
    library.charged = library.end - library.start;
    lz_timeline_end(timeline, library.charged > LIBRARY_COMPILE);
    lz_host_times times = lz_phase_times(phase);
    lz_note_work(work, &times);
    if (library.charged > LIBRARY_COMPILE) {
        lz_work compile = {LZ_ROW_COMPILE, lz_place_of(work->site), run->device};
        snprintf(compile.name, sizeof compile.name, "%s", step->call.kind->name);
        lz_note_work(&compile, &library);
    }
    return status;
}

lz_status lz_profile_step(lz_run *run, int index)
{
    lz_work work = work_of(run, index);
    lz_check_for_recast(run, index, &work);
    if (run->cached->bindings[index].bytecode)
        mark_interpreted(run->device, &run->cached->plan->steps[index], &work);
    lz_timeline *timeline = lz_timeline_of(run->device);
    if (timeline)
        return queue_step(run, index, timeline, &work);

    bool runs_here = run->device->info.target.synchronous;
    lz_phase phase = lz_phase_begin(runs_here ? LZ_PART_WAITING : LZ_PART_LAUNCHING);
    lz_status status = lz_issue_step(run, index);
    lz_host_times times = lz_phase_times(phase);
    lz_note_work(&work, &times);
    lz_host_self()->in_host_steps += runs_here ? times.end - times.start : 0;
    lz_span span = {times.start, times.end, times.start, .thread = times.thread};
    lz_note_execution(&work, runs_here ? &span : NULL);
    return status;
}

/* ---- Compiling ---- */

/* The first kernel of the batch that this thread is about to build. */
static _Thread_local struct {
    const lz_device *device;
    lz_site place;
    char name[LZ_KERNEL_NAME_SIZE];
} next_compile;

void lz_profile_missing(const lz_device *device, const lz_cached_plan *cached,
                        const lz_trace *trace)
{
    for (int i = 0; i < cached->plan->step_count; i++) {
        const lz_step *step = &cached->plan->steps[i];
        if (step->kernel && !cached->bindings[i].compiled) {
            next_compile.device = device;
            next_compile.place = lz_place_of(site_of(trace, step));
            lz_step_name(step, next_compile.name);
            return;
        }
    }
}

/* One place's kernels share a row, since a place that keeps making new ones is the thing to find.
 */
lz_status lz_profile_build(lz_device *device, lz_compiled *list)
{
    lz_work work = {LZ_ROW_COMPILE, next_compile.place, next_compile.device};
    memcpy(work.name, next_compile.name, sizeof work.name);
    next_compile.device = NULL;
    if (work.device != device)
        return lz_programs_build(device, list, NULL);
    int count;
    lz_phase phase = lz_phase_begin(LZ_PART_COMPILING);
    lz_status status = lz_programs_build(device, list, &count);
    lz_host_times times = lz_phase_times(phase);
    times.charged = times.end - times.start;
    times.extra_calls = count - 1;
    if (count > 0)
        lz_note_work(&work, &times);
    return status;
}
