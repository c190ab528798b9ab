/* Going through strided arrays, and writing one to another. */
#include "backend_cpu/eager/kinds.h"
#include "base/rounding.h"

void lz_walk_begin(lz_walk *walk, const lz_host_array *x, const lz_view *shape)
{
    const lz_view *view = x->view;
    int rank = 0;
    for (int d = shape->rank - 1, own = view->rank - 1; d >= 0; d--, own--) {
        int64_t length = shape->shape[d];
        int64_t stride = own >= 0 && view->shape[own] > 1 ? view->strides[own] : 0;
        if (length == 1)
            continue;
        if (rank > 0 && stride == walk->axes[rank - 1].length * walk->axes[rank - 1].stride)
            walk->axes[rank - 1].length *= length;
        else
            walk->axes[rank++] = (__typeof__(*walk->axes)){length, stride};
    }
    /* An axis above the last lets a line always be one of several. */
    walk->axes[rank] = (__typeof__(*walk->axes)){1, 0};
    if (rank == 0)
        walk->axes[++rank] = (__typeof__(*walk->axes)){1, 0};
    walk->rank = rank;
    walk->element_size = lz_dtypes[x->dtype].size;
    walk->at = lz_first_element(x);
}

/* After the last element it stands at the first again. */
static void advance(lz_walk *walk, int axis, int64_t count)
{
    int64_t moved = 0;
    for (; axis < walk->rank; axis++, count = 1) {
        moved += count * walk->axes[axis].stride;
        if ((walk->axes[axis].index += count) < walk->axes[axis].length)
            break;
        moved -= walk->axes[axis].length * walk->axes[axis].stride;
        walk->axes[axis].index = 0;
    }
    walk->at += moved * walk->element_size;
}

static inline void move(lz_walk *walk, char *dense, int64_t count, bool reads)
{
    while (count > 0) {
        int64_t line = walk->axes[0].length, height = 1;
        int64_t width = lz_lesser(line - walk->axes[0].index, count);
        if (width == line && count > line)
            height = lz_lesser(walk->axes[1].length - walk->axes[1].index, count / line);
        lz_grid own = {walk->at, walk->axes[0].stride, walk->axes[1].stride};
        lz_grid other = {dense, 1, width};
        lz_cpu_copy_grid(reads ? other : own, reads ? own : other, width, height,
                         (size_t)walk->element_size);
        advance(walk, width == line, width == line ? height : width);
        dense += width * height * walk->element_size;
        count -= width * height;
    }
}

void lz_walk_read(lz_walk *walk, void *to, int64_t count)
{
    move(walk, to, count, true);
}

void lz_walk_write(lz_walk *walk, const void *from, int64_t count)
{
    move(walk, (char *)from, count, false);
}

/* Two imports may share memory, so their cells do not tell. */
bool lz_may_overlap(const lz_host_array *a, const lz_host_array *b)
{
    uintptr_t first[2], end[2];
    for (int i = 0; i < 2; i++) {
        const lz_host_array *x = i == 0 ? a : b;
        int64_t lowest, highest, size = lz_dtypes[x->dtype].size;
        lz_view_span(x->view, &lowest, &highest);
        first[i] = (uintptr_t)(x->data + (lowest * size));
        end[i] = (uintptr_t)(x->data + ((highest + 1) * size));
    }
    return first[0] < end[1] && first[1] < end[0];
}

lz_status lz_eager_update(const lz_eager_node *node)
{
    const lz_host_array *target = &node->result, *value = &node->operands[1];
    lz_walk to, from;
    lz_walk_begin(&to, target, target->view);
    lz_walk_begin(&from, value, target->view);
    bool overlaps = lz_may_overlap(target, value);
    if (!overlaps && to.rank == 1 && from.rank == 1) {
        lz_cpu_copy_grid((lz_grid){to.at, to.axes[0].stride},
                         (lz_grid){from.at, from.axes[0].stride}, node->size, 1,
                         (size_t)to.element_size);
    } else if (!overlaps && lz_walk_is_dense(&to)) {
        lz_walk_read(&from, to.at, node->size);
    } else if (!overlaps && lz_walk_is_dense(&from)) {
        lz_walk_write(&to, from.at, node->size);
    } else {
        LZ_ROOM(room);
        void *copy = lz_room_take(&room, node->size * to.element_size);
        if (!copy)
            return LZ_ERROR_MEMORY;
        lz_walk_read(&from, copy, node->size);
        lz_walk_write(&to, copy, node->size);
    }
    return LZ_OK;
}
