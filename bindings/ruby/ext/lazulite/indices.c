/* Arrays, masks and arrays of numbers as lists of indices. */
#include "native.h"

static VALUE subscript_module(void)
{
    return LZ_RB_SOURCE("Subscript");
}

/* The host has these indices, so they are checked at the call. */
static VALUE upload(VALUE list, int64_t length, VALUE like)
{
    lz_rb_plain plain;
    if (!lz_rb_measure(list, &plain) || plain.has_floats) {
        list = rb_funcall(subscript_module(), rb_intern("whole_numbers"), 1, list);
        if (!lz_rb_measure(list, &plain))
            rb_raise(rb_eIndexError, "an index is out of range for length %lld", (long long)length);
    }
    if (RARRAY_LEN(list) > 0 && (plain.lowest < -length || plain.highest >= length))
        rb_raise(rb_eIndexError, "index %ld is out of range for length %lld",
                 plain.lowest < -length ? plain.lowest : plain.highest, (long long)length);
    VALUE indices = lz_rb_from_plain((lz_rb_type){LZ_INT64, LZ_RB_NUMO}, &plain, like);
    RB_GC_GUARD(list);
    return indices;
}

static VALUE integers(VALUE indices)
{
    const lz_rb_narray *array = lz_rb_get(indices);
    if (lz_dtype_kind(array->dtype) >= LZ_KIND_FLOAT)
        return rb_funcall(subscript_module(), rb_intern("from_floats"), 1, indices);
    return array->selection ? lz_rb_copy(indices, lz_rb_type_like(array)) : indices;
}

VALUE lz_rb_to_flat_indices(VALUE list, VALUE x)
{
    const lz_array *indexed = lz_rb_get(x)->handle;
    if (RB_TYPE_P(list, T_ARRAY))
        return upload(list, lz_size(indexed), x);

    const lz_array *handle = lz_rb_get(list)->handle;
    if (lz_dtype_of(handle) != LZ_BOOL) {
        if (lz_ndim(handle) == 0)
            rb_raise(rb_eIndexError, "an index array has at least 1 dimension");
        return integers(list);
    }
    if (!lz_rb_same_shape(handle, indexed))
        rb_raise(lz_rb_shape_error,
                 "a mask of shape %+" PRIsVALUE " cannot index an array of shape %+" PRIsVALUE,
                 lz_rb_shape_list(list), lz_rb_shape_list(x));
    return lz_rb_nonzero(list);
}

static VALUE from_narray(VALUE list, int64_t length)
{
    const lz_array *handle = lz_rb_get(list)->handle;
    if (lz_dtype_of(handle) != LZ_BOOL)
        return integers(list);
    if (!lz_rb_has_shape(handle, 1, &length))
        rb_raise(rb_eIndexError, "a mask of shape %+" PRIsVALUE " cannot index length %lld",
                 lz_rb_shape_list(list), (long long)length);
    return lz_rb_nonzero(list);
}

VALUE lz_rb_to_index_vector(VALUE list, int64_t length, VALUE like)
{
    if (!lz_rb_is_narray(list) && !RB_TYPE_P(list, T_ARRAY))
        list = rb_funcall(subscript_module(), rb_intern("positions"), 2, list, LL2NUM(length));
    VALUE indices = lz_rb_is_narray(list) ? from_narray(list, length) : upload(list, length, like);
    int rank = lz_rb_get(indices)->rank;
    if (rank != 1)
        rb_raise(rb_eIndexError, "an index array for one axis has 1 dimension, not %d", rank);
    return indices;
}

static VALUE core_index_vector(VALUE core, VALUE list, VALUE length, VALUE like)
{
    return lz_rb_to_index_vector(list, NUM2LL(length), like);
}

void lz_rb_init_indices(void)
{
    rb_define_singleton_method(lz_rb_core, "index_vector", core_index_vector, 3);
}
