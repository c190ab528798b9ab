/* Filling an array of numbers with a pattern. */
#include "native.h"

/* Each element is rounded once, from double precision where the device has it. */
static lz_dtype progression_dtype(const lz_array *target, VALUE first, VALUE step)
{
    lz_dtype own = lz_dtype_of(target);
    if (lz_dtype_kind(own) < LZ_KIND_FLOAT && RB_INTEGER_TYPE_P(first) && RB_INTEGER_TYPE_P(step))
        return !FIXNUM_P(first) && RBIGNUM_POSITIVE_P(first) ? LZ_UINT64 : LZ_INT64;
    bool has_double = lz_device_supports(lz_device_of(target), LZ_FLOAT64);
    return lz_promote_types(lz_dtype_kind(own) == LZ_KIND_COMPLEX ? own : LZ_FLOAT32,
                            has_double ? LZ_FLOAT64 : LZ_FLOAT32);
}

/* An array of floats takes the number as one of its elements would. */
static VALUE term(VALUE given, VALUE usual, lz_dtype own)
{
    if (!RTEST(given))
        return usual;
    if (lz_dtype_kind(own) < LZ_KIND_FLOAT)
        return given;
    lz_rb_element element;
    lz_rb_pack(given, own, &element);
    return lz_rb_unpack(&element, own);
}

/* first, first + step, ... in C order. */
static VALUE narray_seq(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 0, 2);
    lz_dtype own = lz_rb_get(self)->dtype;
    VALUE first = term(argc > 0 ? argv[0] : Qnil, INT2FIX(0), own);
    VALUE step = term(argc > 1 ? argv[1] : Qnil, INT2FIX(1), own);
    lz_dtype dtype = progression_dtype(lz_rb_get(self)->handle, first, step);
    lz_rb_operand start = lz_rb_to_operand(first, dtype, self);
    lz_rb_operand stride = lz_rb_to_operand(step, dtype, self);
    lz_rb_narray *array = lz_rb_get_writable(self);
    lz_rb_shape shape = lz_rb_shape_of(array->handle);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *values =
        lz_rb_hold(&call, lz_rb_iota(lz_device_of(array->handle), lz_size(array->handle)));
    if (shape.rank != 1)
        values = lz_rb_hold(&call, lz_reshape(values, shape.rank, shape.lengths));
    if (step != INT2FIX(1) || first != INT2FIX(0))
        values = lz_rb_convert(&call, values, dtype);
    if (step != INT2FIX(1))
        values = lz_rb_hold(&call, lz_multiply(values, lz_rb_operand_input(&call, &stride)));
    if (step != INT2FIX(1) || first != INT2FIX(0))
        values = lz_rb_hold(&call, lz_add(values, lz_rb_operand_input(&call, &start)));
    lz_rb_store(&call, array, lz_rb_convert(&call, values, own));
    RB_GC_GUARD(start.object);
    RB_GC_GUARD(stride.object);
    lz_rb_end(&call);
    return self;
}

/* eye(element = 1, offset = 0) puts `element` on one diagonal, and zeros elsewhere. */
static VALUE narray_eye(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 0, 2);
    lz_rb_shape shape = lz_rb_shape_of_matrices(self);
    int64_t rows = shape.lengths[shape.rank - 2], columns = shape.lengths[shape.rank - 1];
    int64_t offset = lz_rb_to_diagonal(argc > 1 ? argv[1] : Qnil, rows, columns);
    lz_dtype dtype = lz_rb_get(self)->dtype;
    lz_rb_operand element = lz_rb_to_operand(argc > 0 ? argv[0] : INT2FIX(1), dtype, self);
    lz_rb_narray *array = lz_rb_get_writable(self);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *values = lz_rb_hold(&call, lz_eye(lz_device_of(array->handle),
                                                argc > 0 ? LZ_BOOL : dtype, rows, columns, offset));
    if (argc > 0)
        values = lz_rb_hold(&call, lz_where(values, lz_rb_operand_input(&call, &element),
                                            lz_rb_hold(&call, lz_int(0))));
    lz_rb_store(&call, array, values);
    RB_GC_GUARD(element.object);
    lz_rb_end(&call);
    return self;
}

void lz_rb_init_sequences(void)
{
    VALUE sequences = rb_define_module_under(lz_rb_module, "Sequences");
    rb_define_method(sequences, "seq", narray_seq, -1);
    rb_define_method(sequences, "indgen", narray_seq, -1);
    rb_define_method(sequences, "eye", narray_eye, -1);
}
