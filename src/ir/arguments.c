#include "ir/arguments.h"

#include "base/rounding.h"

#include <string.h>

typedef struct walk {
    const lz_kernel *kernel;
    lz_argument_visitor *visit;
    void *context;
    size_t size, alignment;
} walk;

/* Members come in order of falling alignment, so none needs padding before it. */
static void add(walk *w, lz_argument argument, size_t alignment)
{
    argument.offset = w->size;
    w->size += argument.size;
    if (alignment > w->alignment)
        w->alignment = alignment;
    if (w->visit)
        w->visit(w->context, &argument);
}

static size_t integer_size(const lz_kernel *kernel)
{
    return kernel->form.wide || kernel->form.routine ? sizeof(int64_t) : sizeof(int32_t);
}

void lz_pack_position(const lz_kernel *kernel, void *member, int64_t value)
{
    int32_t narrow = (int32_t)value;
    size_t size = integer_size(kernel);
    memcpy(member, size == sizeof value ? (void *)&value : (void *)&narrow, size);
}

static void add_integer(walk *w, lz_argument_kind kind, int which, int axis)
{
    size_t size = integer_size(w->kernel);
    add(w, (lz_argument){kind, which, axis, .size = size}, size);
}

static void add_scalars(walk *w, size_t alignment)
{
    for (int i = 0; i < w->kernel->form.scalar_count; i++) {
        const lz_dtype_traits *dtype = &lz_dtypes[w->kernel->scalar_dtypes[i]];
        if (dtype->register_alignment == alignment)
            add(w, (lz_argument){LZ_ARGUMENT_SCALAR, i, .size = dtype->register_size}, alignment);
    }
}

static void add_geometry(walk *w)
{
    const lz_kernel_form *form = &w->kernel->form;
    int rank = form->outer_rank + form->inner_rank;
    for (int axis = 0; axis < rank; axis++)
        add_integer(w, LZ_ARGUMENT_EXTENT, 0, axis);
    if (rank > 1 && form->group_size > 1 && !form->tiled)
        add_integer(w, LZ_ARGUMENT_LANE_BITS, 0, 0);
    if (form->inner_rank > 0 && form->group_size > 1)
        add_integer(w, LZ_ARGUMENT_LANE_SHIFT, 0, 0);
    for (int i = 0; i < form->access_count; i++) {
        const lz_access *access = &w->kernel->accesses[i];
        add_integer(w, LZ_ARGUMENT_OFFSET, i, 0);
        for (int axis = 0; axis < rank; axis++)
            if (!((access->zero_axes | access->unit_axes) >> axis & 1))
                add_integer(w, LZ_ARGUMENT_STRIDE, i, axis);
    }
}

size_t lz_visit_arguments(const lz_kernel *kernel, lz_argument_visitor *visit, void *context)
{
    walk w = {kernel, visit, context, .alignment = 1};
    for (int i = 0; i < kernel->form.argument_count; i++)
        add_integer(&w, LZ_ARGUMENT_ROUTINE, i, 0);
    add_scalars(&w, 8);
    if (!kernel->form.routine)
        add_geometry(&w);
    for (size_t alignment = 4; alignment > 0; alignment /= 2)
        add_scalars(&w, alignment);
    return lz_round_up(w.size, w.alignment);
}
