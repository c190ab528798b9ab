/* Elements to and from Ruby's Arrays and Strings, and between devices. */
#include "native.h"

size_t lz_rb_byte_count(const lz_rb_shape *shape, lz_dtype dtype)
{
    long bytes = (long)lz_dtype_size(dtype);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (__builtin_mul_overflow(bytes, shape->lengths[axis], &bytes))
            rb_raise(lz_rb_shape_error, "the array has more bytes than memory can address");
    }
    return (size_t)bytes;
}

VALUE lz_rb_upload(lz_rb_type type, const lz_rb_shape *shape, const void *data, VALUE like)
{
    lz_device *device = lz_rb_device_like(like);

    lz_rb_call call;
    lz_rb_begin_in(&call, type.family);
    return lz_rb_return(&call, lz_from_host(device, type.dtype, shape->rank, shape->lengths, data));
}

static VALUE core_from_elements(VALUE core, VALUE class, VALUE lengths, VALUE elements, VALUE like)
{
    lz_rb_type type = lz_rb_type_of(class);
    lz_dtype dtype = type.dtype;
    lz_rb_shape shape = lz_rb_to_shape(lengths);
    Check_Type(elements, T_ARRAY);
    size_t bytes = lz_rb_byte_count(&shape, dtype), element_size = lz_dtype_size(dtype);

    VALUE buffer;
    char *data = rb_alloc_tmp_buffer(&buffer, (long)bytes);
    for (size_t position = 0; position < bytes / element_size; position++)
        lz_rb_pack(rb_ary_entry(elements, (long)position), dtype, data + position * element_size);
    VALUE result = lz_rb_upload(type, &shape, data, like);
    rb_free_tmp_buffer(&buffer);
    return result;
}

static VALUE core_from_bytes(VALUE core, VALUE class, VALUE lengths, VALUE string, VALUE like)
{
    lz_rb_type type = lz_rb_type_of(class);
    lz_dtype dtype = type.dtype;
    lz_rb_shape shape = lz_rb_to_shape(lengths);
    Check_Type(string, T_STRING);
    VALUE frozen = rb_str_new_frozen(string); /* which no other thread can change */
    size_t bytes = lz_rb_byte_count(&shape, dtype);
    if ((size_t)RSTRING_LEN(frozen) < bytes)
        rb_raise(rb_eArgError, "shape %+" PRIsVALUE " needs %zu bytes, but the string has %ld",
                 lengths, bytes, RSTRING_LEN(frozen));

    VALUE result = lz_rb_upload(type, &shape, RSTRING_PTR(frozen), like);
    RB_GC_GUARD(frozen);
    return result;
}

VALUE lz_rb_read_bytes(VALUE object, lz_rb_shape *shape, lz_dtype *dtype)
{
    lz_rb_narray *array = lz_rb_get(object);
    *shape = lz_rb_shape_of(array->handle);
    *dtype = array->dtype;
    size_t bytes = lz_rb_byte_count(shape, *dtype);
    VALUE string = rb_str_new(NULL, (long)bytes);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_read(lz_rb_input(&call, array), RSTRING_PTR(string), bytes);
    lz_rb_end(&call);
    return string;
}

static VALUE core_to_bytes(VALUE core, VALUE x)
{
    lz_rb_shape shape;
    lz_dtype dtype;
    return lz_rb_read_bytes(x, &shape, &dtype);
}

/* Takes the elements of one array of rank `rank` from `*cursor`. */
static VALUE nest(const char **cursor, lz_dtype dtype, int rank, const int64_t *lengths)
{
    VALUE list = rb_ary_new_capa(lengths[0]);
    size_t element_size = lz_dtype_size(dtype);
    for (int64_t position = 0; position < lengths[0]; position++) {
        if (rank > 1) {
            rb_ary_push(list, nest(cursor, dtype, rank - 1, lengths + 1));
            continue;
        }
        rb_ary_push(list, lz_rb_unpack(*cursor, dtype));
        *cursor += element_size;
    }
    return list;
}

static VALUE read_elements(VALUE x, bool nested)
{
    lz_rb_shape shape;
    lz_dtype dtype;
    VALUE bytes = lz_rb_read_bytes(x, &shape, &dtype);
    int64_t size = RSTRING_LEN(bytes) / (long)lz_dtype_size(dtype);
    if (!nested || shape.rank == 0 || size == 0)
        shape = (lz_rb_shape){1, {size}};

    const char *cursor = RSTRING_PTR(bytes);
    VALUE list = nest(&cursor, dtype, shape.rank, shape.lengths);
    RB_GC_GUARD(bytes);
    return list;
}

static VALUE narray_to_a(VALUE self)
{
    return read_elements(self, true);
}

static VALUE core_elements(VALUE core, VALUE x)
{
    return read_elements(x, false);
}

static VALUE narray_to_device(VALUE self, VALUE name)
{
    lz_rb_narray *array = lz_rb_get(self);
    lz_device *device = lz_rb_device_named(name);

    lz_rb_call call;
    lz_rb_begin(&call);
    return lz_rb_return(&call, lz_to_device(lz_rb_input(&call, array), device));
}

void lz_rb_init_transfer(void)
{
    rb_define_method(lz_rb_narray_class, "to_a", narray_to_a, 0);
    rb_define_method(lz_rb_narray_class, "to_device", narray_to_device, 1);
    rb_define_singleton_method(lz_rb_core, "from_elements", core_from_elements, 4);
    rb_define_singleton_method(lz_rb_core, "from_bytes", core_from_bytes, 4);
    rb_define_singleton_method(lz_rb_core, "to_bytes", core_to_bytes, 1);
    rb_define_singleton_method(lz_rb_core, "elements", core_elements, 1);
}
