/* Ruby's values as arrays. Conversion, in the Ruby source, reads the Arrays that are not plain, and
 * objects of other kinds. */
#include "native.h"

static VALUE conversion(void)
{
    return LZ_RB_SOURCE("Conversion");
}

static bool measure_rows(VALUE row, int axis, lz_rb_plain *plain)
{
    if (!RB_TYPE_P(row, T_ARRAY) || RARRAY_LEN(row) != plain->shape.lengths[axis])
        return false;
    for (long position = 0; position < RARRAY_LEN(row); position++) {
        VALUE item = RARRAY_AREF(row, position);
        if (axis + 1 < plain->shape.rank) {
            if (!measure_rows(item, axis + 1, plain))
                return false;
        } else if (FIXNUM_P(item)) {
            long value = FIX2LONG(item);
            plain->lowest = value < plain->lowest ? value : plain->lowest;
            plain->highest = value > plain->highest ? value : plain->highest;
        } else if (RB_FLOAT_TYPE_P(item)) {
            plain->has_floats = true;
        } else {
            return false;
        }
    }
    return true;
}

bool lz_rb_measure(VALUE array, lz_rb_plain *plain)
{
    plain->array = array;
    plain->has_floats = false;
    plain->lowest = plain->highest = plain->shape.rank = 0;
    for (VALUE row = array; RB_TYPE_P(row, T_ARRAY); row = rb_ary_entry(row, 0)) {
        if (plain->shape.rank == LZ_MAX_RANK || (RARRAY_LEN(row) == 0 && row != array))
            return false;
        plain->shape.lengths[plain->shape.rank++] = RARRAY_LEN(row);
    }
    return plain->shape.rank > 0 && measure_rows(array, 0, plain);
}

/* Allocating the buffer may run a finalizer, so the rows are not trusted to be as they were. */
static char *pack_rows(VALUE row, int rank, const int64_t *lengths, lz_dtype dtype, char *cursor)
{
    Check_Type(row, T_ARRAY);
    size_t element_size = lz_dtype_size(dtype);
    for (long position = 0; position < lengths[0]; position++) {
        VALUE item = rb_ary_entry(row, position);
        if (rank > 1) {
            cursor = pack_rows(item, rank - 1, lengths + 1, dtype, cursor);
            continue;
        }
        lz_rb_pack(item, dtype, cursor);
        cursor += element_size;
    }
    return cursor;
}

VALUE lz_rb_from_plain(lz_rb_type type, const lz_rb_plain *plain, VALUE like)
{
    VALUE buffer;
    char *data = ALLOCV(buffer, lz_rb_byte_count(&plain->shape, type.dtype));
    pack_rows(plain->array, plain->shape.rank, plain->shape.lengths, type.dtype, data);
    VALUE result = lz_rb_upload(type, &plain->shape, data, like);
    ALLOCV_END(buffer);
    return result;
}

static lz_dtype dtype_for(const lz_rb_plain *plain)
{
    return plain->has_floats                                           ? LZ_FLOAT64
           : plain->lowest >= INT32_MIN && plain->highest <= INT32_MAX ? LZ_INT32
                                                                       : LZ_INT64;
}

/* The first member of an Array of NArrays that all have one shape; else NULL. */
static const lz_array *common_row(VALUE rows)
{
    const lz_array *first = NULL;
    for (long position = 0; RB_TYPE_P(rows, T_ARRAY) && position < RARRAY_LEN(rows); position++) {
        VALUE row = RARRAY_AREF(rows, position);
        if (!lz_rb_is_narray(row) || (first && !lz_rb_same_shape(first, lz_rb_get(row)->handle)))
            return NULL;
        first = first ? first : lz_rb_get(row)->handle;
    }
    return first && lz_size(first) > 0 && lz_ndim(first) < LZ_MAX_RANK ? first : NULL;
}

/* The rows stay on their device. */
static VALUE stack(VALUE rows, lz_rb_type type)
{
    VALUE cast_rows = rb_ary_new_capa(RARRAY_LEN(rows));
    for (long position = 0; position < RARRAY_LEN(rows); position++)
        rb_ary_push(cast_rows, lz_rb_cast(RARRAY_AREF(rows, position), type, Qnil));
    lz_rb_inputs inputs = lz_rb_acquire_inputs(cast_rows);
    lz_array *result = lz_stack(inputs.count, inputs.handles, 0);
    lz_rb_release_inputs(&inputs);
    return lz_rb_wrap(result, type.family);
}

VALUE lz_rb_cast(VALUE object, lz_rb_type type, VALUE like)
{
    lz_rb_plain plain;
    if (lz_rb_is_narray(object)) {
        lz_rb_type own = lz_rb_type_like(lz_rb_get(object));
        return own.dtype == type.dtype && own.family == type.family ? object
                                                                    : lz_rb_copy(object, type);
    }
    if (lz_rb_is_numeric(object)) {
        plain.shape.rank = 0;
        return lz_rb_full(type, &plain.shape, object, like);
    }
    if (lz_rb_measure(object, &plain))
        return lz_rb_from_plain(type, &plain, like);
    if (common_row(object))
        return stack(object, type);
    return rb_funcall(conversion(), rb_intern("from_other"), 3, lz_rb_class_of(type), object, like);
}

/* cast(class, object, like = nil) */
static VALUE conversion_cast(int argc, VALUE *argv, VALUE module)
{
    rb_check_arity(argc, 2, 3);
    return lz_rb_cast(argv[1], lz_rb_type_of(argv[0]), argc > 2 ? argv[2] : Qnil);
}

/* A family's NArray chooses the class. An array that has the class already is returned as it is. */
static VALUE narray_cast(VALUE class, VALUE object)
{
    lz_rb_type type = lz_rb_type_or_family_of(class);
    lz_rb_plain plain;
    if (type.dtype != LZ_AUTO)
        return lz_rb_cast(object, type, Qnil);
    if (lz_rb_is_narray(object)) {
        type.dtype = lz_rb_get(object)->dtype;
        return lz_rb_cast(object, type, Qnil);
    }
    if (!lz_rb_measure(object, &plain))
        return rb_funcall(conversion(), rb_intern("to_any_class"), 2, class, object);
    type.dtype = dtype_for(&plain);
    return lz_rb_from_plain(type, &plain, Qnil);
}

/* An NArray broadcasts. An Array is cut, or padded with zeros. */
VALUE lz_rb_store_object(VALUE target, VALUE source)
{
    const lz_rb_narray *array = lz_rb_get(target);
    const lz_array *row = common_row(source);
    const int64_t *shape = lz_shape(array->handle);
    lz_rb_plain plain;
    if (row && array->rank > 0 && shape[0] == RARRAY_LEN(source) &&
        lz_rb_has_shape(row, array->rank - 1, shape + 1))
        source = stack(source, lz_rb_type_like(array));
    else if (lz_rb_measure(source, &plain) &&
             lz_rb_has_shape(array->handle, plain.shape.rank, plain.shape.lengths))
        source = lz_rb_from_plain(lz_rb_type_like(array), &plain, target);
    else if (!lz_rb_is_narray(source) && !lz_rb_is_numeric(source))
        source = rb_funcall(conversion(), rb_intern("storable"), 2, target, source);
    return lz_rb_fill(target, source);
}

void lz_rb_init_casting(void)
{
    rb_define_singleton_method(rb_define_module_under(lz_rb_module, "Conversion"), "cast",
                               conversion_cast, -1);
    rb_define_singleton_method(lz_rb_narray_class, "cast", narray_cast, 1);
    rb_define_singleton_method(lz_rb_narray_class, "[]", narray_cast, -2);
    rb_define_method(lz_rb_narray_class, "store", lz_rb_store_object, 1);
}
