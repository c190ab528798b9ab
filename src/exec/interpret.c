/* The steps' code goes up in one copy. The stream is in order, so each can replace the last. */
#include "exec/interpret.h"

#include "base/error.h"
#include "base/stats.h"
#include "exec/earning.h"

enum {
    CODE_BYTES = LZ_MOST_CODE_CELLS * LZ_CELL_BYTES,
    /* A group that takes several bands of a step starts once for them all. With this many groups
     * for each multiprocessor, those that end last still leave little of the device idle. */
    GROUPS_PER_UNIT = 32,
};

bool lz_prepare_to_interpret(lz_device *device)
{
    lz_interpreting *state = &lz_executor_of(device)->interpreting;
    if (!state->cells)
        state->cells = malloc(CODE_BYTES);
    if (!state->buffers)
        state->buffers = calloc((size_t)device->info.target.buffer_arguments, sizeof(lz_memory));
    if (!state->code && state->cells && state->buffers) {
        lz_attempt attempt = lz_attempt_begin();
        if (device->backend->allocate(device->context, CODE_BYTES, &state->code) != LZ_OK)
            state->code = NULL;
        lz_attempt_end(&attempt, NULL, 0);
    }
    return state->code != NULL;
}

/* The steps of one launch. */
typedef struct batch {
    lz_run *run;
    lz_interpreting *state;
    const lz_compiled *interpreter;
    int first, end;
    int buffer_count; /* of the state's, of which the first is the code */
    lz_interpret_arguments arguments;
} batch;

static const lz_binding *binding_at(const batch *b, int index)
{
    return &b->run->cached->bindings[index];
}

/* What an access calls this memory. */
static long name_memory(batch *b, lz_memory memory)
{
    if (b->run->device->info.target.addressable)
        return (long)(uintptr_t)memory;
    int place = 1;
    while (place < b->buffer_count && b->state->buffers[place] != memory)
        place++;
    b->state->buffers[place] = memory;
    b->buffer_count += place == b->buffer_count;
    return place - 1;
}

static void add_step(batch *b)
{
    lz_run *run = b->run;
    const lz_step *step = &run->cached->plan->steps[b->end];
    const lz_kernel_form *form = &step->kernel->form;
    const lz_bytecode *bytecode = binding_at(b, b->end++)->bytecode;
    lz_code_cell *cells = &b->state->cells[b->arguments.first_cell + b->arguments.cells];
    memcpy(cells, bytecode->cells, (size_t)lz_coded_step_of(bytecode)->cells * LZ_CELL_BYTES);
    b->arguments.cells += lz_coded_step_of(bytecode)->cells;

    for (int i = 0; i < form->access_count + form->checks; i++) {
        uint32_t buffer =
            i < form->access_count ? step->kernel->accesses[i].buffer : form->buffer_count - 1U;
        if (buffer == LZ_NO_BUFFER)
            continue;
        lz_coded_access *access = lz_coded_access_at(bytecode, cells, i);
        access->memory = name_memory(b, lz_memory_of(run, step->uses[buffer]));
        access->offset += lz_displacement_of(run, step->uses[buffer]);
    }
    for (int i = 0; i < form->scalar_count; i++)
        lz_set_coded_scalar(bytecode, cells, i, lz_scalar_of(run, &step->scalars[i]));
}

static bool needs_one_group(const lz_bytecode *bytecode)
{
    return lz_coded_step_of(bytecode)->bands == 1 || lz_is_brief(bytecode);
}

static bool can_join(const batch *b)
{
    const lz_bytecode *bytecode = binding_at(b, b->end)->bytecode;
    const lz_kernel_form *form = &b->interpreter->kernel->form;
    return needs_one_group(bytecode) && !(bytecode->parts & ~(unsigned)form->routine_op) &&
           (b->run->device->info.target.addressable ||
            b->buffer_count + b->run->cached->plan->steps[b->end].use_count <= form->buffer_count);
}

/* Moves on to the batch after this one, and writes its code. */
static void next_batch(batch *b, int end)
{
    const lz_binding *binding = binding_at(b, b->end);
    *b = (batch){b->run,
                 b->state,
                 binding->compiled,
                 b->end,
                 b->end,
                 1,
                 {b->arguments.first_cell + b->arguments.cells, 0, 1}};
    add_step(b);
    if (!needs_one_group(binding->bytecode))
        b->arguments.groups =
            lz_lesser(lz_coded_step_of(binding->bytecode)->bands,
                      (int64_t)b->run->device->info.target.compute_units * GROUPS_PER_UNIT);
    while (b->arguments.groups == 1 && b->end < end && can_join(b))
        add_step(b);
}

static lz_status launch(const batch *b)
{
    lz_device *device = b->run->device;
    const lz_kernel *kernel = b->interpreter->kernel;
    b->state->buffers[0] = b->state->code;
    for (int i = b->buffer_count; i < kernel->form.buffer_count; i++)
        b->state->buffers[i] = NULL;
    lz_launch launch = {kernel, &(lz_geometry){b->arguments.groups}, b->state->buffers,
                        .packed = &b->arguments, .packed_bytes = sizeof b->arguments};
    return device->backend->launch(device->context, b->interpreter->program, &launch);
}

static batch before_batches(lz_run *run, int first)
{
    return (batch){run, &lz_executor_of(run->device)->interpreting, .end = first};
}

lz_status lz_send_code(lz_run *run, int first, int *end)
{
    const lz_binding *bindings = run->cached->bindings;
    int64_t cells = 0;
    int fitting = first;
    for (; fitting < *end && bindings[fitting].bytecode; fitting++) {
        int64_t more = lz_coded_step_of(bindings[fitting].bytecode)->cells;
        if (cells + more > LZ_MOST_CODE_CELLS)
            break;
        cells += more;
    }
    *end = fitting;
    batch b = before_batches(run, first);
    while (b.end < *end)
        next_batch(&b, *end);
    return run->device->backend->upload(run->device->context, b.state->code, 0, b.state->cells,
                                        (size_t)cells * LZ_CELL_BYTES);
}

/* The batches' lists of buffers are not kept, so each is made again as it is launched. */
lz_status lz_launch_code(lz_run *run, int first, int *end)
{
    for (batch b = before_batches(run, first); b.end < *end;) {
        next_batch(&b, *end);
        lz_status status = launch(&b);
        if (status != LZ_OK) {
            *end = b.first;
            return status;
        }
        lz_count(LZ_STAT_INTERPRETED, b.end - b.first);
        for (int i = b.first; i < b.end; i++)
            lz_note_interpreted(run->device, &run->cached->plan->steps[i],
                                binding_at(&b, i)->bytecode);
    }
    return LZ_OK;
}
