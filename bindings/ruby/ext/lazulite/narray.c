/* The NArray object: its lifetime and its properties. */
#include "native.h"

#include <string.h>

static void drop_selection(lz_rb_narray *array)
{
    lz_rb_selection *selection = array->selection;
    if (!selection)
        return;
    array->selection = NULL;
    for (int axis = 0; axis < LZ_MAX_RANK; axis++)
        lz_release(selection->indices[axis]);
    lz_release(selection->source);
    xfree(selection);
}

static void narray_mark(void *data)
{
    rb_gc_mark_movable(((lz_rb_narray *)data)->base);
}

static void narray_compact(void *data)
{
    lz_rb_narray *array = data;
    array->base = rb_gc_location(array->base);
}

static void narray_free(void *data)
{
    lz_rb_narray *array = data;
    drop_selection(array);
    lz_release(array->handle);
    if (array->host_bytes)
        rb_gc_adjust_memory_usage(-(ssize_t)array->host_bytes);
    xfree(array);
}

static size_t narray_memsize(const void *data)
{
    const lz_rb_narray *array = data;
    return sizeof *array + (array->selection ? sizeof *array->selection : 0);
}

/* Write barriers keep minor collections cheap, and the pacing of device memory relies on those. */
const rb_data_type_t lz_rb_narray_type = {
    .wrap_struct_name = "Lazulite::NArray",
    .function = {narray_mark, narray_free, narray_memsize, narray_compact},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED | RUBY_TYPED_FROZEN_SHAREABLE,
};

static VALUE allocate(VALUE class, lz_rb_family family)
{
    lz_rb_narray *array;
    VALUE object = TypedData_Make_Struct(class, lz_rb_narray, &lz_rb_narray_type, array);
    array->base = Qnil;
    array->family = family;
    return object;
}

VALUE lz_rb_allocate(VALUE class)
{
    return allocate(class, lz_rb_type_of(class).family);
}

void lz_rb_refuse_object(VALUE object)
{
    rb_check_typeddata(object, &lz_rb_narray_type);
    rb_raise(rb_eRuntimeError, "this %" PRIsVALUE " was allocated but never initialized",
             rb_obj_class(object));
}

void lz_rb_refuse_frozen(VALUE object)
{
    rb_frozen_error_raise(object, "can't write to a frozen %" PRIsVALUE, rb_obj_class(object));
}

static void check_not_frozen(VALUE object)
{
    if (OBJ_FROZEN(object))
        lz_rb_refuse_frozen(object);
}

lz_array *lz_rb_exchange_handle(lz_rb_narray *array, lz_array *handle)
{
    lz_array *previous = array->handle;
    for (; previous != handle && array->borrowers > 0; array->borrowers--)
        lz_retain(previous);
    array->handle = handle;
    if (handle) {
        array->shape = lz_shape(handle);
        array->rank = lz_ndim(handle);
        array->dtype = lz_dtype_of(handle);
    }
    return previous;
}

lz_rb_shape lz_rb_shape_of(const lz_array *handle)
{
    lz_rb_shape shape;
    shape.rank = lz_ndim(handle);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.lengths[axis] = lz_shape(handle)[axis];
    return shape;
}

bool lz_rb_has_shape(const lz_array *handle, int rank, const int64_t *lengths)
{
    return lz_ndim(handle) == rank &&
           (rank == 0 || memcmp(lz_shape(handle), lengths, (size_t)rank * sizeof *lengths) == 0);
}

lz_device *lz_rb_device_like(VALUE like)
{
    lz_device *device = NIL_P(like) ? lz_default_device() : lz_device_of(lz_rb_get(like)->handle);
    lz_rb_check();
    return device;
}

typedef struct wrapping {
    lz_array *handle;
    lz_rb_family family;
    VALUE parent;
} wrapping;

static VALUE allocate_wrapper(VALUE argument)
{
    const wrapping *request = (const wrapping *)argument;
    lz_rb_check();
    VALUE class = NIL_P(request->parent)
                      ? lz_rb_class_of((lz_rb_type){lz_dtype_of(request->handle), request->family})
                      : rb_obj_class(request->parent);
    return allocate(class, request->family);
}

static VALUE wrap(wrapping request)
{
    int raised = 0;
    VALUE object = rb_protect(allocate_wrapper, (VALUE)&request, &raised);
    if (raised) {
        lz_release(request.handle);
        rb_jump_tag(raised);
    }
    lz_rb_exchange_handle(RTYPEDDATA_DATA(object), request.handle);
    return object;
}

VALUE lz_rb_wrap(lz_array *handle, lz_rb_family family)
{
    VALUE object = wrap((wrapping){handle, family, Qnil});
    lz_rb_report_if_small(RTYPEDDATA_DATA(object));
    return object;
}

VALUE lz_rb_wrap_view(lz_array *handle, VALUE parent)
{
    const lz_rb_narray *original = RTYPEDDATA_DATA(parent);
    VALUE object = wrap((wrapping){handle, original->family, parent});
    lz_rb_narray *array = RTYPEDDATA_DATA(object);
    RB_OBJ_WRITE(object, &array->base, NIL_P(original->base) ? parent : original->base);
    array->byte_swapped = original->byte_swapped;
    return object;
}

void lz_rb_set_selection(lz_rb_narray *array, const lz_rb_selection *selection)
{
    lz_rb_selection *copy = ALLOC(lz_rb_selection);
    *copy = *selection;
    lz_retain(copy->source);
    for (int axis = 0; axis < LZ_MAX_RANK; axis++) {
        if (copy->indices[axis])
            lz_retain(copy->indices[axis]);
    }
    drop_selection(array);
    array->selection = copy;
}

static void replace(VALUE object, lz_array *handle, VALUE base, bool byte_swapped)
{
    lz_rb_narray *array = RTYPEDDATA_DATA(object);
    lz_array *previous = lz_rb_exchange_handle(array, handle);
    array->byte_swapped = byte_swapped;
    array->marked_axes = 0;
    array->freed = false;
    RB_OBJ_WRITE(object, &array->base, base);
    drop_selection(array);
    lz_release(previous);
}

void lz_rb_adopt(VALUE object, lz_array *handle)
{
    if (handle && !OBJ_FROZEN(object))
        replace(object, handle, Qnil, false);
    else
        lz_release(handle);
    lz_rb_check();
    check_not_frozen(object);
    lz_rb_report_if_small(RTYPEDDATA_DATA(object));
}

/* Makes `object` show what `other` shows: a new array, or a strided view of `object` itself. */
static VALUE core_become(VALUE core, VALUE object, VALUE other)
{
    rb_check_typeddata(object, &lz_rb_narray_type);
    lz_rb_narray *model = lz_rb_get(other);
    check_not_frozen(object);
    if (model->selection || model->dtype != lz_rb_type_of(rb_obj_class(object)).dtype)
        rb_raise(rb_eTypeError, "a %" PRIsVALUE " cannot take the place of a %" PRIsVALUE,
                 rb_obj_class(other), rb_obj_class(object));

    replace(object, lz_retain(model->handle), model->base == object ? Qnil : model->base,
            model->byte_swapped);
    return object;
}

VALUE lz_rb_shape_list(VALUE self)
{
    lz_rb_shape shape = lz_rb_shape_of(lz_rb_get(self)->handle);
    VALUE list = rb_ary_new_capa(shape.rank);
    for (int axis = 0; axis < shape.rank; axis++)
        rb_ary_push(list, LL2NUM(shape.lengths[axis]));
    return list;
}

static VALUE narray_ndim(VALUE self)
{
    return INT2FIX(lz_rb_get(self)->rank);
}

static VALUE narray_size(VALUE self)
{
    return LL2NUM(lz_size(lz_rb_get(self)->handle));
}

static VALUE narray_is_empty(VALUE self)
{
    return lz_rb_boolean(lz_size(lz_rb_get(self)->handle) == 0);
}

static VALUE narray_device(VALUE self)
{
    return rb_utf8_str_new_cstr(lz_device_name(lz_rb_device_like(self)));
}

static VALUE narray_is_contiguous(VALUE self)
{
    const lz_rb_narray *array = lz_rb_get(self);
    return lz_rb_boolean(!array->selection && lz_is_contiguous(array->handle));
}

static VALUE narray_is_inplace(VALUE self)
{
    return lz_rb_boolean(lz_rb_get(self)->inplace);
}

static VALUE narray_is_byte_swapped(VALUE self)
{
    return lz_rb_boolean(lz_rb_get(self)->byte_swapped);
}

static VALUE core_is_initialized(VALUE core, VALUE object)
{
    const lz_rb_narray *array = rb_check_typeddata(object, &lz_rb_narray_type);
    return lz_rb_boolean(array->handle != NULL);
}

static VALUE core_is_view(VALUE core, VALUE object)
{
    return lz_rb_boolean(!NIL_P(lz_rb_get(object)->base));
}

static VALUE core_is_freed(VALUE core, VALUE object)
{
    return lz_rb_boolean(lz_rb_owner(lz_rb_get(object))->freed);
}

static VALUE core_mark_freed(VALUE core, VALUE object, VALUE flag)
{
    lz_rb_owner(lz_rb_get_writable(object))->freed = RTEST(flag);
    return object;
}

/* A count that changes whenever the array's storage is written, through any view. */
static VALUE core_writes(VALUE core, VALUE object)
{
    return ULL2NUM(lz_rb_owner(lz_rb_get(object))->writes);
}

static VALUE core_mark_inplace(VALUE core, VALUE object, VALUE flag)
{
    lz_rb_get(object)->inplace = RTEST(flag);
    return object;
}

static VALUE core_mark_byte_swapped(VALUE core, VALUE object, VALUE flag)
{
    lz_rb_get(object)->byte_swapped = RTEST(flag);
    return object;
}

static VALUE core_supports(VALUE core, VALUE type, VALUE like)
{
    lz_dtype dtype = lz_rb_type_of(type).dtype;
    return lz_rb_boolean(lz_device_supports(lz_rb_device_like(like), dtype));
}

void lz_rb_init_narray(void)
{
    rb_undef_alloc_func(lz_rb_narray_class);
    rb_define_method(lz_rb_narray_class, "shape", lz_rb_shape_list, 0);
    rb_define_method(lz_rb_narray_class, "ndim", narray_ndim, 0);
    rb_define_method(lz_rb_narray_class, "size", narray_size, 0);
    rb_define_method(lz_rb_narray_class, "empty?", narray_is_empty, 0);
    rb_define_method(lz_rb_narray_class, "device", narray_device, 0);
    rb_define_method(lz_rb_narray_class, "contiguous?", narray_is_contiguous, 0);
    rb_define_method(lz_rb_narray_class, "inplace?", narray_is_inplace, 0);
    rb_define_method(lz_rb_narray_class, "byte_swapped?", narray_is_byte_swapped, 0);

    rb_define_const(lz_rb_core, "MAX_RANK", INT2FIX(LZ_MAX_RANK));
    rb_define_singleton_method(lz_rb_core, "become", core_become, 2);
    rb_define_singleton_method(lz_rb_core, "initialized?", core_is_initialized, 1);
    rb_define_singleton_method(lz_rb_core, "view?", core_is_view, 1);
    rb_define_singleton_method(lz_rb_core, "freed?", core_is_freed, 1);
    rb_define_singleton_method(lz_rb_core, "mark_freed", core_mark_freed, 2);
    rb_define_singleton_method(lz_rb_core, "writes", core_writes, 1);
    rb_define_singleton_method(lz_rb_core, "mark_inplace", core_mark_inplace, 2);
    rb_define_singleton_method(lz_rb_core, "mark_byte_swapped", core_mark_byte_swapped, 2);
    rb_define_singleton_method(lz_rb_core, "supports?", core_supports, 2);
}
