/* Strided views, and joining. The Ruby source applies these to an index view's indices. */
#include "native.h"

static VALUE narray_view(VALUE x)
{
    lz_rb_narray *array = lz_rb_get(x);
    VALUE view = lz_rb_wrap_view(lz_retain(array->handle), x);
    if (array->selection)
        lz_rb_set_selection(lz_rb_get(view), array->selection);
    return view;
}

static VALUE with_axes(lz_array *(*function)(lz_array *, int, const int *), VALUE x, VALUE list)
{
    lz_rb_narray *array = lz_rb_get(x);
    lz_rb_axes axes = lz_rb_to_axes(list);

    lz_rb_call call;
    lz_rb_begin(&call);
    return lz_rb_return_view(&call, function(lz_rb_input(&call, array), axes.count, axes.axes), x);
}

static VALUE core_permute(VALUE core, VALUE x, VALUE axes)
{
    return with_axes(lz_permute_dims, x, axes);
}

static VALUE core_flip(VALUE core, VALUE x, VALUE axes)
{
    return with_axes(lz_flip, x, axes);
}

/* The result is a view only if it shares the storage of `x`. */
static VALUE with_shape(lz_array *(*function)(lz_array *, int, const int64_t *), VALUE x,
                        VALUE lengths)
{
    lz_rb_narray *array = lz_rb_get(x);
    lz_rb_shape shape = lz_rb_to_shape(lengths);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *input = lz_rb_input(&call, array);
    lz_array *result = function(input, shape.rank, shape.lengths);
    return result && lz_same_storage(input, result) ? lz_rb_return_view(&call, result, x)
                                                    : lz_rb_return(&call, result);
}

static VALUE core_reshape(VALUE core, VALUE x, VALUE lengths)
{
    return with_shape(lz_reshape, x, lengths);
}

VALUE lz_rb_flatten(VALUE x)
{
    lz_rb_narray *array = lz_rb_get(x);
    if (array->selection || !lz_is_contiguous(array->handle))
        return rb_funcall(LZ_RB_SOURCE("Layout"), rb_intern("flatten"), 1, x);
    int64_t size = lz_size(array->handle);
    return lz_rb_wrap_view(lz_reshape(array->handle, 1, &size), x);
}

static VALUE narray_flatten(VALUE self)
{
    return lz_rb_get(self)->rank == 0 ? narray_view(self) : lz_rb_flatten(self);
}

static VALUE core_broadcast(VALUE core, VALUE x, VALUE lengths)
{
    return with_shape(lz_broadcast_to, x, lengths);
}

static lz_array *reshaped_copy(lz_array *x, int rank, const int64_t *shape)
{
    lz_array *reshaped = lz_reshape(x, rank, shape);
    lz_array *copy = lz_copy(reshaped);
    lz_release(reshaped);
    return copy;
}

static VALUE core_reshaped_copy(VALUE core, VALUE x, VALUE lengths)
{
    return with_shape(reshaped_copy, x, lengths);
}

static VALUE core_tile(VALUE core, VALUE x, VALUE counts)
{
    return with_shape(lz_tile, x, counts);
}

static VALUE core_repeat(VALUE core, VALUE x, VALUE counts, VALUE axis_number)
{
    lz_rb_narray *array = lz_rb_get(x);
    int axis = NUM2INT(axis_number);
    lz_rb_operand repeats = lz_rb_to_operand(counts, LZ_INT64, x);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *result =
        lz_repeat(lz_rb_input(&call, array), lz_rb_operand_input(&call, &repeats), axis);
    RB_GC_GUARD(repeats.object);
    return lz_rb_return(&call, result);
}

static VALUE core_concat(VALUE core, VALUE list, VALUE axis_number)
{
    int axis = NUM2INT(axis_number);
    lz_rb_inputs inputs = lz_rb_acquire_inputs(list);
    lz_array *result = lz_concat(inputs.count, inputs.handles, axis);
    lz_rb_release_inputs(&inputs);
    return lz_rb_wrap(result, inputs.family);
}

void lz_rb_init_manipulation(void)
{
    rb_define_method(lz_rb_narray_class, "view", narray_view, 0);
    rb_define_method(lz_rb_narray_class, "flatten", narray_flatten, 0);
    rb_define_singleton_method(lz_rb_core, "permute", core_permute, 2);
    rb_define_singleton_method(lz_rb_core, "flip", core_flip, 2);
    rb_define_singleton_method(lz_rb_core, "reshape", core_reshape, 2);
    rb_define_singleton_method(lz_rb_core, "reshaped_copy", core_reshaped_copy, 2);
    rb_define_singleton_method(lz_rb_core, "broadcast", core_broadcast, 2);
    rb_define_singleton_method(lz_rb_core, "tile", core_tile, 2);
    rb_define_singleton_method(lz_rb_core, "repeat", core_repeat, 3);
    rb_define_singleton_method(lz_rb_core, "concat", core_concat, 2);
}
