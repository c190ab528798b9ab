/* The short paths of slicing and reshaping, which write a view straight into a new layout. */
#include "ops/plain.h"
#include "ops/subscript.h"

static inline lz_array *slice(const lz_array *x, int rank, int axis, int64_t start, int64_t stop,
                              int64_t step)
{
    const lz_view *from = &x->layout->view;
    int64_t length = from->shape[axis], stride = from->strides[axis];
    int64_t offset = from->offset + lz_narrow(&length, &stride, start, stop, step);

    lz_device *device = x->device;
    lz_device_lock(device);
    lz_layout *layout = lz_layout_begin(&device->graph);
    if (layout) {
        lz_view *view = &layout->view;
        view->rank = rank;
        view->offset = offset;
        for (int d = 0; d < rank; d++) {
            view->shape[d] = d == axis ? length : from->shape[d];
            view->strides[d] = d == axis ? stride : from->strides[d];
        }
        lz_layout_finish(layout);
    }
    lz_array *result = lz_handle_viewing(x, layout);
    lz_device_unlock(device);
    return result;
}

/* A vector has its own copy, with no loops. */
LZ_FLAT lz_array *lz_try_plain_slice(const lz_array *x, int axis, int64_t start, int64_t stop,
                                     int64_t step)
{
    int rank = x ? x->layout->view.rank : 0;
    if (LZ_RARELY(axis < 0 || axis >= rank || step == 0))
        return NULL;
    return rank == 1 ? slice(x, 1, 0, start, stop, step) : slice(x, rank, axis, start, stop, step);
}

/* The length that the shape's one -1 stands for, or 1 if it has none; 0 if it does not fit. */
static inline int64_t missing_length(int64_t size, int rank, const int64_t *shape)
{
    int64_t known = 1;
    bool has_unknown = false;
    for (int d = 0; d < rank; d++) {
        if (shape[d] == -1 && !has_unknown)
            has_unknown = true;
        else if (shape[d] <= 0 || __builtin_mul_overflow(known, shape[d], &known))
            return 0;
    }
    if (known == size)
        return 1;
    return has_unknown && size % known == 0 ? size / known : 0;
}

LZ_FLAT lz_array *lz_try_plain_reshape(const lz_array *x, int rank, const int64_t *shape)
{
    if (!x || !x->device || !x->layout->dense || !shape || rank < 0 || rank > LZ_MAX_RANK)
        return NULL;
    int64_t missing = missing_length(x->layout->size, rank, shape);
    if (missing == 0)
        return NULL;

    lz_device *device = x->device;
    lz_device_lock(device);
    lz_layout *layout = lz_layout_begin(&device->graph);
    if (layout) {
        lz_view *view = &layout->view;
        view->rank = rank;
        view->offset = 0;
        int64_t stride = 1;
        for (int d = rank - 1; d >= 0; d--) {
            view->strides[d] = stride;
            stride *= view->shape[d] = shape[d] < 0 ? missing : shape[d];
        }
        layout->size = stride;
        layout->dense = true;
    }
    lz_array *result = lz_handle_viewing(x, layout);
    lz_device_unlock(device);
    return result;
}
