/* New arrays. `like` is an NArray whose device to use, or nil. */
#include "native.h"

VALUE lz_rb_full(lz_rb_type type, const lz_rb_shape *shape, VALUE value, VALUE like)
{
    lz_rb_operand operand = lz_rb_to_operand(value, type.dtype, like);
    lz_device *device = lz_rb_device_like(like);

    lz_rb_call call;
    lz_rb_begin_in(&call, type.family);
    lz_array *result = lz_full(device, type.dtype, shape->rank, shape->lengths,
                               lz_rb_operand_input(&call, &operand));
    RB_GC_GUARD(operand.object);
    return lz_rb_return(&call, result);
}

static VALUE core_full(VALUE core, VALUE class, VALUE lengths, VALUE value, VALUE like)
{
    lz_rb_type type = lz_rb_type_of(class);
    lz_rb_shape shape = lz_rb_to_shape(lengths);
    return lz_rb_full(type, &shape, value, like);
}

/* The elements start as zeros, which take no memory until they have to be stored. */
static VALUE narray_initialize(int argc, VALUE *argv, VALUE self)
{
    lz_dtype dtype = lz_rb_type_of(rb_obj_class(self)).dtype;
    lz_rb_shape shape = argc == 1 && RB_TYPE_P(argv[0], T_ARRAY)
                            ? lz_rb_to_shape(argv[0])
                            : lz_rb_lengths_to_shape(argc, argv);
    lz_rb_adopt(self, lz_zeros(lz_rb_device_like(Qnil), dtype, shape.rank, shape.lengths));
    return self;
}

static VALUE narray_zeros(int argc, VALUE *argv, VALUE class)
{
    return rb_class_new_instance(argc, argv, class);
}

static VALUE narray_initialize_copy(VALUE self, VALUE original)
{
    bool byte_swapped = lz_rb_get(original)->byte_swapped;
    lz_rb_operand value = lz_rb_to_operand(original, lz_rb_type_of(rb_obj_class(self)).dtype, Qnil);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *copy = lz_copy(lz_rb_operand_input(&call, &value));
    lz_rb_release_held(&call);
    lz_rb_adopt(self, copy);
    lz_rb_get(self)->byte_swapped = byte_swapped;
    return self;
}

/* Ruby calls this for a number on the left of an operator. */
static VALUE narray_coerce(VALUE self, VALUE other)
{
    lz_rb_type type = lz_rb_type_like(lz_rb_get(self));
    type.dtype = lz_rb_upcast(type.dtype, other);
    return rb_assoc_new(lz_rb_cast(other, type, self), self);
}

lz_array *lz_rb_iota(lz_device *device, int64_t count)
{
    lz_scalar_room start, stop, step;
    return lz_arange(device, LZ_INT64, lz_int_in(&start, 0), lz_int_in(&stop, count),
                     lz_int_in(&step, 1));
}

static VALUE core_arange(VALUE core, VALUE count, VALUE like)
{
    int64_t stop = NUM2LL(count);
    lz_rb_family family = lz_rb_get(like)->family;
    return lz_rb_wrap(lz_rb_iota(lz_rb_device_like(like), stop), family);
}

void lz_rb_init_creation(void)
{
    rb_define_singleton_method(lz_rb_narray_class, "zeros", narray_zeros, -1);
    rb_define_method(lz_rb_narray_class, "initialize", narray_initialize, -1);
    rb_define_method(lz_rb_narray_class, "initialize_copy", narray_initialize_copy, 1);
    rb_define_method(lz_rb_narray_class, "coerce", narray_coerce, 1);
    rb_define_singleton_method(lz_rb_core, "full", core_full, 4);
    rb_define_singleton_method(lz_rb_core, "arange", core_arange, 2);
}
