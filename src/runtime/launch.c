#include "runtime/launch.h"

#include "ir/arguments.h"
#include "runtime/stats.h"

#include <string.h>

static void list_memories(lz_device *device, const lz_step *step)
{
    for (int i = 0; i < step->use_count; i++) {
        int slot = step->uses[i].slot;
        if (slot >= 0)
            device->memories[i] = device->buffers[slot]->memory;
        else
            device->memories[i] = slot == LZ_FAULT_SLOT ? device->faults.words : NULL;
    }
}

int64_t lz_displacement(const lz_device *device, const lz_plan *plan, int slot)
{
    lz_anchor anchor = slot >= 0 ? plan->slots[slot].anchor : (lz_anchor){0};
    return anchor.base ? device->trace.entries[anchor.node].base - anchor.base : 0;
}

static void move_addresses(lz_device *device, const lz_plan *plan, const lz_step *step)
{
    for (int i = 0; i < step->use_count; i++) {
        int64_t bytes = lz_displacement(device, plan, step->uses[i].slot) *
                        lz_dtypes[step->kernel->buffers[i].dtype].size;
        device->memories[i] = (lz_memory)((uintptr_t)device->memories[i] + (uintptr_t)bytes);
    }
}

static void move_offsets(lz_device *device, const lz_plan *plan, const lz_step *step)
{
    for (int i = 0; i < step->kernel->form.access_count; i++) {
        uint32_t buffer = step->kernel->accesses[i].buffer;
        if (buffer != LZ_NO_BUFFER)
            lz_pack_position(step->kernel, (char *)step->packed + step->offset_places[i],
                             step->geometry.maps[i].offset +
                                 lz_displacement(device, plan, step->uses[buffer].slot));
    }
}

lz_launch lz_prepare_launch(lz_device *device, const lz_cached_plan *cached, int index)
{
    const lz_step *step = &cached->plan->steps[index];
    list_memories(device, step);
    if (step->moves)
        (device->backend->addressable ? move_addresses : move_offsets)(device, cached->plan, step);
    for (int i = 0; i < step->kernel->form.scalar_count; i++) {
        const lz_step_scalar *scalar = &step->scalars[i];
        const lz_value *value =
            scalar->index < 0 ? &scalar->constant : &device->trace.scalars[scalar->index];
        if (!step->packed)
            device->scalars[i] = *value;
        else if (scalar->size == sizeof value->f32)
            memcpy((char *)step->packed + scalar->offset, value, sizeof value->f32);
        else
            memcpy((char *)step->packed + scalar->offset, value, scalar->size);
    }
    return (lz_launch){cached->programs[index]->kernel,
                       &step->geometry,
                       device->memories,
                       device->scalars,
                       step->packed,
                       step->packed_bytes};
}

static lz_status multiply(lz_device *device, const lz_plan *plan, const lz_step *step)
{
    const lz_gemm_step *gemm = step->gemm;
    const lz_memory *memories = device->memories;
    lz_gemm_operands operands = {memories[0], memories[1], memories[2], memories[3],
                                 device->trace.scalars[gemm->alpha]};
    if (gemm->beta >= 0)
        operands.beta = device->trace.scalars[gemm->beta];
    if (!step->moves)
        return device->backend->gemm(device->context, &gemm->call, &operands);
    lz_gemm_call moved = gemm->call;
    for (int i = 0; i < LZ_GEMM_MATRICES; i++)
        moved.matrices[i].offset += lz_displacement(device, plan, step->uses[i].slot);
    return device->backend->gemm(device->context, &moved, &operands);
}

lz_status lz_issue_step(lz_device *device, const lz_cached_plan *cached, int index)
{
    const lz_step *step = &cached->plan->steps[index];
    if (step->kind == LZ_STEP_KERNEL) {
        lz_launch launch = lz_prepare_launch(device, cached, index);
        return device->backend->launch(device->context, cached->programs[index]->program, &launch);
    }
    list_memories(device, step);
    if (step->kind == LZ_STEP_GEMM)
        return multiply(device, cached->plan, step);
    return device->backend->copy(device->context, device->memories[0], device->memories[1],
                                 (size_t)step->copy_bytes);
}

void lz_count_step(lz_device *device, const lz_step *step)
{
    static const lz_stat_id counters[] = {[LZ_FOR_VALUES] = LZ_STAT_LAUNCHES,
                                          [LZ_FOR_GEMM] = LZ_STAT_GEMMS,
                                          [LZ_FOR_COPY] = LZ_STAT_DEVICE_COPIES};
    if (step->kind != LZ_STEP_KERNEL) {
        lz_count(step->kind == LZ_STEP_GEMM ? LZ_STAT_GEMMS : LZ_STAT_DEVICE_COPIES, 1);
        return;
    }
    lz_count(counters[step->purpose], 1);
    if (step->packs > 0)
        lz_count(LZ_STAT_GEMM_PACKS, step->packs);
    device->launches++;
}
