/* Parts a scheduled draft into what shapes its code, and what one launch of that runs with. */
#include "plan/schedule.h"

#include <string.h>

static int use_of(lz_step *step, int slot)
{
    for (int i = 0; i < step->use_count; i++)
        if (step->uses[i].slot == slot)
            return i;
    step->uses[step->use_count] = (lz_use){slot, .pattern = -1};
    return step->use_count++;
}

static int pattern_of(const lz_draft *draft, const lz_instruction *instruction)
{
    if (draft->sequential || (instruction->kind != LZ_DO_LOAD && instruction->kind != LZ_DO_STORE))
        return 0;
    int first = 0;
    while (memcmp(&draft->accesses[first].map, &draft->accesses[instruction->slot].map,
                  sizeof(lz_map)) != 0)
        first++;
    return first + 1;
}

static void describe_access(const lz_draft *draft, const lz_instruction *instruction,
                            lz_kernel *kernel, lz_step *step)
{
    const lz_draft_access *source = &draft->accesses[instruction->slot];
    lz_access *access = &kernel->accesses[instruction->slot];
    step->geometry.maps[instruction->slot] = source->map;
    for (int d = 0; d < draft->rank; d++) {
        access->zero_axes |= (uint32_t)(source->map.strides[d] == 0) << d;
        access->unit_axes |= (uint32_t)(source->map.strides[d] == 1) << d;
    }
    access->buffer = LZ_NO_BUFFER;
    if (source->slot == LZ_NO_SLOT)
        return;
    access->buffer = (uint32_t)use_of(step, source->slot);
    lz_use *use = &step->uses[access->buffer];
    int pattern = pattern_of(draft, instruction);
    use->pattern = use->pattern == -1 || use->pattern == pattern ? pattern : 0;
    use->written |= lz_writes(instruction);
    kernel->buffers[access->buffer] = (lz_kernel_buffer){instruction->dtype, use->written};
}

void lz_draft_describe(lz_planner *planner, const lz_draft *draft, lz_kernel *kernel, lz_step *step)
{
    lz_arena *kept = &planner->plan->arena;
    kernel->instructions = draft->instructions;
    kernel->accesses = LZ_NEW(&planner->scratch, lz_access, draft->access_count);
    kernel->buffers = LZ_NEW(&planner->scratch, lz_kernel_buffer, draft->access_count + 1);
    kernel->scalar_dtypes = LZ_NEW(&planner->scratch, uint8_t, draft->scalar_count);
    step->uses = LZ_NEW(kept, lz_use, draft->access_count + 1);
    step->scalars = LZ_NEW(kept, lz_step_scalar, draft->scalar_count);
    step->geometry.maps = LZ_NEW(kept, lz_map, draft->access_count);
    memcpy(step->geometry.extents, draft->shape, sizeof draft->shape);

    for (int i = 0; i < draft->instruction_count; i++) {
        const lz_instruction *instruction = &draft->instructions[i];
        kernel->form.checks |= instruction->kind == LZ_DO_CHECK;
        if (instruction->kind == LZ_DO_SCALAR) {
            kernel->scalar_dtypes[instruction->slot] = instruction->dtype;
            lz_step_scalar *scalar = &step->scalars[instruction->slot];
            scalar->index = draft->scalars[instruction->slot];
            if (scalar->index < 0)
                scalar->constant = *lz_planned_scalar(planner, scalar->index);
        } else if (lz_has_access(instruction)) {
            describe_access(draft, instruction, kernel, step);
        }
    }
    if (kernel->form.checks) {
        kernel->buffers[step->use_count] = (lz_kernel_buffer){LZ_INT32, true};
        step->uses[step->use_count++] = (lz_use){LZ_FAULT_SLOT, true};
    }
    kernel->form.buffer_count = (uint16_t)step->use_count;
}
