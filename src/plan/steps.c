/* Adding steps and slots to the plan that is being made. */
#include "ir/arguments.h"
#include "plan/planner.h"

#include <string.h>

int lz_new_storage(lz_planner *planner, lz_dtype dtype, int64_t size)
{
    LZ_PUSH(&planner->scratch, planner->storages, planner->storage_count,
            (lz_storage){size * lz_dtypes[dtype].size, dtype, .leaf = -1});
    return planner->storage_count - 1;
}

int lz_steps_temporary(lz_steps *steps, int64_t bytes)
{
    return lz_new_storage(steps, LZ_UINT8, bytes > 0 ? bytes : 1);
}

int lz_slot_of(lz_planner *planner, lz_vertex *vertex)
{
    lz_vertex *owner = vertex->chain ? vertex->chain : vertex;
    if (owner->slot == LZ_NO_SLOT && owner->layout->size > 0) {
        owner->slot = lz_new_storage(planner, owner->dtype, owner->layout->size);
        lz_storage *storage = &planner->storages[owner->slot];
        if (owner->kind == LZ_NODE_STORED) {
            storage->leaf = owner->node;
            storage->unaligned = owner->facts & LZ_TRACE_UNALIGNED;
            storage->anchor = (lz_anchor){owner->node, planner->trace->entries[owner->node].base};
            storage->kept =
                (owner->facts & (LZ_TRACE_SHARED | LZ_TRACE_BUSY)) || storage->anchor.base;
        }
    }
    return owner->slot;
}

void lz_fix_base(lz_planner *planner, int node)
{
    planner->plan->fixed |= planner->trace->entries[node].base != 0;
}

static void add_step(lz_planner *planner, const lz_step *step, int64_t work)
{
    lz_plan *plan = planner->plan;
    LZ_PUSH(&planner->scratch, planner->steps, planner->step_count, *step);
    if (plan->total_work < LZ_MAX_SIZE)
        plan->total_work += work;
}

static int64_t largest_use(const lz_planner *planner, const lz_step *step)
{
    int64_t largest = 0;
    for (int i = 0; i < step->use_count; i++)
        if (step->uses[i].slot >= 0 && planner->storages[step->uses[i].slot].bytes > largest)
            largest = planner->storages[step->uses[i].slot].bytes;
    return largest;
}

void lz_add_plain_step(lz_planner *planner, lz_step step, const lz_use *uses, int count)
{
    step.uses = lz_arena_copy(&planner->plan->arena, uses, (size_t)count * sizeof *uses);
    step.use_count = count;
    add_step(planner, &step, largest_use(planner, &step));
}

void lz_add_copy(lz_planner *planner, int to, int from)
{
    lz_add_plain_step(
        planner,
        (lz_step){LZ_STEP_COPY, .purpose = LZ_FOR_COPY, .copy_bytes = planner->storages[to].bytes},
        (lz_use[]){{to, true}, {from}}, 2);
}

static int64_t integer_argument(const lz_geometry *geometry, const lz_argument *argument)
{
    switch (argument->kind) {
    case LZ_ARGUMENT_ROUTINE:
        return geometry->arguments[argument->which];
    case LZ_ARGUMENT_EXTENT:
        return geometry->extents[argument->axis];
    case LZ_ARGUMENT_OFFSET:
        return geometry->maps[argument->which].offset;
    case LZ_ARGUMENT_STRIDE:
        return geometry->maps[argument->which].strides[argument->axis];
    case LZ_ARGUMENT_LANE_BITS:
        return geometry->lane_bits;
    default:
        return geometry->lane_shift;
    }
}

/* Scalars change from run to run, so only their places are noted. */
static void pack_argument(void *context, const lz_argument *argument)
{
    lz_step *step = context;
    if (argument->kind == LZ_ARGUMENT_SCALAR) {
        step->scalars[argument->which].offset = (uint16_t)argument->offset;
        step->scalars[argument->which].size = (uint16_t)argument->size;
        return;
    }
    if (argument->kind == LZ_ARGUMENT_OFFSET)
        step->offset_places[argument->which] = (uint16_t)argument->offset;
    lz_pack_position(step->kernel, (char *)step->packed + argument->offset,
                     integer_argument(&step->geometry, argument));
}

void lz_add_kernel(lz_planner *planner, const lz_kernel *kernel, lz_step step, int64_t work)
{
    lz_arena *kept = &planner->plan->arena;
    step.kernel = lz_kernel_copy_to(lz_arena_take(kept, lz_kernel_bytes(kernel)), kernel);
    if (!planner->target->interprets) {
        step.packed_bytes = lz_visit_arguments(kernel, NULL, NULL);
        step.packed = lz_arena_take(kept, step.packed_bytes);
        step.offset_places = LZ_NEW(kept, uint16_t, kernel->form.access_count);
        lz_visit_arguments(kernel, pack_argument, &step);
    }
    add_step(planner, &step, work);
}

void lz_steps_routine(lz_steps *steps, const lz_routine_call *call)
{
    lz_arena *kept = &steps->plan->arena;
    lz_kernel_buffer buffers[LZ_ROUTINE_BUFFERS];
    uint8_t scalar_dtypes[LZ_ROUTINE_SCALARS];
    lz_kernel kernel = {.form = {.routine = (uint8_t)call->routine,
                                 .routine_op = (uint8_t)call->op,
                                 .routine_dtype = (uint8_t)call->dtype,
                                 .fast_math = call->fast_math,
                                 .argument_count = (uint16_t)call->argument_count,
                                 .group_size = (uint16_t)call->group_size,
                                 .buffer_count = (uint16_t)call->buffer_count,
                                 .scalar_count = (uint16_t)call->scalar_count},
                        .buffers = buffers,
                        .scalar_dtypes = scalar_dtypes};
    lz_step step = {LZ_STEP_KERNEL, LZ_NEW(kept, lz_use, call->buffer_count), call->buffer_count,
                    .scalars = LZ_NEW(kept, lz_step_scalar, call->scalar_count),
                    .purpose = call->is_gemm ? LZ_FOR_GEMM : LZ_FOR_VALUES};
    step.geometry.groups = call->groups;
    step.geometry.arguments =
        lz_arena_copy(kept, call->arguments, (size_t)call->argument_count * sizeof(int64_t));
    for (int i = 0; i < call->buffer_count; i++) {
        buffers[i] = (lz_kernel_buffer){(uint8_t)call->buffers[i].dtype, call->buffers[i].written};
        step.uses[i] = (lz_use){call->buffers[i].slot, call->buffers[i].written};
        /* There may be no address to move, and only the routine knows which integers are offsets.
         */
        if (step.uses[i].slot >= 0 && !steps->target->addressable)
            steps->plan->fixed |= steps->storages[step.uses[i].slot].anchor.base != 0;
    }
    for (int i = 0; i < call->scalar_count; i++) {
        scalar_dtypes[i] = (uint8_t)call->dtype;
        step.scalars[i].index = call->scalars[i];
    }
    lz_add_kernel(steps, &kernel, step, largest_use(steps, &step));
}
