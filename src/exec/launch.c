#include "exec/launch.h"

#include "base/stats.h"
#include "exec/interpret.h"
#include "ir/arguments.h"

#include <string.h>

static void list_memories(lz_run *run, const lz_step *step)
{
    for (int i = 0; i < step->use_count; i++)
        run->memories[i] = lz_memory_of(run, step->uses[i]);
}

static void move_addresses(lz_run *run, const lz_step *step)
{
    for (int i = 0; i < step->use_count; i++) {
        int64_t bytes =
            lz_displacement_of(run, step->uses[i]) * lz_dtypes[step->kernel->buffers[i].dtype].size;
        run->memories[i] = (lz_memory)((uintptr_t)run->memories[i] + (uintptr_t)bytes);
    }
}

static void move_offsets(lz_run *run, const lz_step *step)
{
    for (int i = 0; i < step->kernel->form.access_count; i++) {
        uint32_t buffer = step->kernel->accesses[i].buffer;
        if (buffer != LZ_NO_BUFFER)
            lz_pack_position(step->kernel, (char *)step->packed + step->offset_places[i],
                             step->geometry.maps[i].offset +
                                 lz_displacement_of(run, step->uses[buffer]));
    }
}

lz_launch lz_prepare_launch(lz_run *run, int index)
{
    const lz_cached_plan *cached = run->cached;
    const lz_step *step = &cached->plan->steps[index];
    list_memories(run, step);
    if (step->moves)
        (run->device->info.target.addressable ? move_addresses : move_offsets)(run, step);
    for (int i = 0; i < step->kernel->form.scalar_count; i++) {
        const lz_step_scalar *scalar = &step->scalars[i];
        const lz_value *value = lz_scalar_of(run, scalar);
        if (!step->packed)
            run->step_scalars[i] = *value;
        else if (scalar->size == sizeof value->f32)
            memcpy((char *)step->packed + scalar->offset, value, sizeof value->f32);
        else
            memcpy((char *)step->packed + scalar->offset, value, scalar->size);
    }
    return (lz_launch){cached->bindings[index].compiled->kernel,
                       &step->geometry,
                       run->memories,
                       run->step_scalars,
                       step->packed,
                       step->packed_bytes};
}

static lz_status call_library(const lz_run *run, const lz_step *step)
{
    const lz_library_step *library = step->library;
    const lz_library_call *call = &library->call;
    lz_call_operands operands = {.workspace_bytes = run->workspace_bytes};
    memcpy(operands.inputs, run->memories, (size_t)call->input_count * sizeof(lz_memory));
    memcpy(operands.results, run->memories + call->input_count,
           (size_t)call->result_count * sizeof(lz_memory));
    if (run->workspace_bytes > 0)
        operands.workspace = run->buffers[run->buffer_count - 1]->memory;
    for (int i = 0; i < library->scalar_count; i++)
        operands.scalars[i] = run->scalars[library->scalars[i]];

    lz_library_call moved;
    if (step->moves) {
        moved = *call;
        for (int i = 0; i < step->use_count; i++)
            (i < call->input_count ? &moved.inputs[i] : &moved.results[i - call->input_count])
                ->view.offset += lz_displacement_of(run, step->uses[i]);
        call = &moved;
    }
    return run->device->rows[library->row].run(run->device->context, call, &operands);
}

lz_status lz_issue_step(lz_run *run, int index)
{
    const lz_device *device = run->device;
    const lz_step *step = &run->cached->plan->steps[index];
    const lz_binding *binding = &run->cached->bindings[index];
    if (binding->bytecode)
        return lz_launch_code(run, index, &(int){index + 1});
    if (step->kind == LZ_STEP_KERNEL) {
        lz_launch launch = lz_prepare_launch(run, index);
        return device->backend->launch(device->context, binding->compiled->program, &launch);
    }
    list_memories(run, step);
    if (step->kind == LZ_STEP_LIBRARY)
        return call_library(run, step);
    return device->backend->copy(device->context, run->memories[0], run->memories[1],
                                 (size_t)step->copy_bytes);
}

void lz_count_step(const lz_step *step)
{
    static const lz_stat_id counters[] = {[LZ_FOR_VALUES] = LZ_STAT_LAUNCHES,
                                          [LZ_FOR_GEMM] = LZ_STAT_GEMMS,
                                          [LZ_FOR_COPY] = LZ_STAT_DEVICE_COPIES};
    lz_count(counters[step->purpose], 1);
    if (step->packs > 0)
        lz_count(LZ_STAT_GEMM_PACKS, step->packs);
}
