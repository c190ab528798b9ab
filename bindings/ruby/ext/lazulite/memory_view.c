/* Ruby's MemoryView protocol. Both directions copy, so they behave alike on every device. */
#include "native.h"

#include <ruby/memory_view.h>
#include <string.h>

/* ---- Export: a read-only snapshot in C order ---- */

static const char *const formats[] = {
    [LZ_BOOL] = "C",        [LZ_INT8] = "c",    [LZ_INT16] = "s",   [LZ_INT32] = "l",
    [LZ_INT64] = "q",       [LZ_UINT8] = "C",   [LZ_UINT16] = "S",  [LZ_UINT32] = "L",
    [LZ_UINT64] = "Q",      [LZ_FLOAT32] = "f", [LZ_FLOAT64] = "d", [LZ_COMPLEX64] = "ff",
    [LZ_COMPLEX128] = "dd",
};

typedef struct snapshot {
    ssize_t shape[LZ_MAX_RANK], strides[LZ_MAX_RANK];
    lz_rb_element data[];
} snapshot;

static bool can_serve(int flags, int rank)
{
    bool needs_columns = (flags & RUBY_MEMORY_VIEW_ANY_CONTIGUOUS) == RUBY_MEMORY_VIEW_COLUMN_MAJOR;
    return !(flags & RUBY_MEMORY_VIEW_WRITABLE) && !(needs_columns && rank > 1);
}

static bool export_view(VALUE object, rb_memory_view_t *view, int flags)
{
    if (!can_serve(flags, lz_rb_get(object)->rank))
        return false;
    lz_rb_shape shape;
    lz_dtype dtype;
    VALUE bytes = lz_rb_read_bytes(object, &shape, &dtype);
    snapshot *copy = xmalloc(sizeof *copy + (size_t)RSTRING_LEN(bytes));
    memcpy(copy->data, RSTRING_PTR(bytes), (size_t)RSTRING_LEN(bytes));

    rb_memory_view_init_as_byte_array(view, object, copy->data, RSTRING_LEN(bytes), true);
    view->format = formats[dtype];
    view->item_size = (ssize_t)lz_dtype_size(dtype);
    view->ndim = shape.rank;
    view->shape = copy->shape;
    view->strides = copy->strides;
    view->private_data = copy;
    ssize_t stride = view->item_size;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        copy->shape[axis] = shape.lengths[axis];
        copy->strides[axis] = stride;
        stride *= shape.lengths[axis];
    }
    RB_GC_GUARD(bytes);
    return true;
}

static bool release_view(VALUE object, rb_memory_view_t *view)
{
    xfree(view->private_data);
    return true;
}

/* ---- Import ---- */

static lz_rb_shape shape_of_view(const rb_memory_view_t *view)
{
    if (view->ndim < 0 || view->ndim > LZ_MAX_RANK || view->sub_offsets || view->item_size < 1)
        rb_raise(lz_rb_cast_error, "a MemoryView must be direct, with at most %d dimensions",
                 LZ_MAX_RANK);
    if (!view->shape && view->ndim > 0)
        return (lz_rb_shape){1, {view->byte_size / view->item_size}};
    lz_rb_shape shape = {.rank = (int)view->ndim};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.lengths[axis] = view->shape[axis];
    return shape;
}

static void append_strided(VALUE bytes, const rb_memory_view_t *view, int axis, const char *first)
{
    if (axis == view->ndim) {
        rb_str_cat(bytes, first, view->item_size);
        return;
    }
    for (ssize_t index = 0; index < view->shape[axis]; index++)
        append_strided(bytes, view, axis + 1, first + index * view->strides[axis]);
}

static VALUE describe_view(VALUE argument)
{
    const rb_memory_view_t *view = (const rb_memory_view_t *)argument;
    lz_rb_shape shape = shape_of_view(view);
    VALUE lengths = rb_ary_new();
    ssize_t size = view->item_size;
    for (int axis = 0; axis < shape.rank; axis++) {
        rb_ary_push(lengths, LL2NUM(shape.lengths[axis]));
        size *= shape.lengths[axis];
    }

    VALUE bytes = rb_str_buf_new(size);
    if (view->shape && view->strides && !rb_memory_view_is_row_major_contiguous(view))
        append_strided(bytes, view, 0, view->data);
    else
        rb_str_cat(bytes, view->data, size);
    VALUE format = rb_str_new_cstr(view->format ? view->format : "C");
    return rb_ary_new_from_args(4, format, SSIZET2NUM(view->item_size), lengths, bytes);
}

static VALUE finish_view(VALUE argument)
{
    rb_memory_view_release((rb_memory_view_t *)argument);
    return Qnil;
}

/* [format, item size, shape, bytes in C order], or nil if `object` exports no MemoryView. */
static VALUE core_read_memory_view(VALUE core, VALUE object)
{
    rb_memory_view_t view;
    /* The look-up of an exporter runs off the end of the ancestors of a BasicObject. */
    if (!RTEST(rb_obj_is_kind_of(object, rb_cObject)) ||
        !rb_memory_view_get(object, &view, RUBY_MEMORY_VIEW_FORMAT | RUBY_MEMORY_VIEW_STRIDES))
        return Qnil;
    return rb_ensure(describe_view, (VALUE)&view, finish_view, (VALUE)&view);
}

void lz_rb_init_memory_view(void)
{
    static const rb_memory_view_entry_t entry = {export_view, release_view, lz_rb_is_narray};
    rb_memory_view_register(lz_rb_narray_class, &entry);
    rb_define_singleton_method(lz_rb_core, "read_memory_view", core_read_memory_view, 1);
}
