/* Ruby numbers as elements, and lists of them as shapes and axes. */
#include "native.h"

#include <math.h>

/* Narrow integers wrap, as in Numo, once the number fits a C int. */
#define INTEGER_TYPES(X)                                                                           \
    X(LZ_INT8, int8_t, NUM2INT, INT2NUM)                                                           \
    X(LZ_INT16, int16_t, NUM2INT, INT2NUM)                                                         \
    X(LZ_INT32, int32_t, NUM2INT, INT2NUM)                                                         \
    X(LZ_INT64, int64_t, NUM2LL, LL2NUM)                                                           \
    X(LZ_UINT8, uint8_t, NUM2UINT, UINT2NUM)                                                       \
    X(LZ_UINT16, uint16_t, NUM2UINT, UINT2NUM)                                                     \
    X(LZ_UINT32, uint32_t, NUM2UINT, UINT2NUM)                                                     \
    X(LZ_UINT64, uint64_t, NUM2ULL, ULL2NUM)

static double to_real(VALUE number)
{
    return NIL_P(number) ? NAN : NUM2DBL(number);
}

static double real_part(VALUE number)
{
    return to_real(RB_TYPE_P(number, T_COMPLEX) ? rb_complex_real(number) : number);
}

static double imaginary_part(VALUE number)
{
    return RB_TYPE_P(number, T_COMPLEX) ? NUM2DBL(rb_complex_imag(number)) : 0;
}

static bool to_bit(VALUE number)
{
    if (number == Qtrue || !RTEST(number))
        return number == Qtrue;
    return NUM2DBL(number) != 0;
}

void lz_rb_pack(VALUE number, lz_dtype dtype, void *element)
{
    switch (dtype) {
#define PACK(name, type, from_ruby, to_ruby)                                                       \
    case name:                                                                                     \
        *(type *)element = (type)from_ruby(number);                                                \
        break;
        INTEGER_TYPES(PACK)
#undef PACK
    case LZ_FLOAT32:
        *(float *)element = (float)to_real(number);
        break;
    case LZ_FLOAT64:
        *(double *)element = to_real(number);
        break;
    case LZ_COMPLEX64:
        ((float *)element)[0] = (float)real_part(number);
        ((float *)element)[1] = (float)imaginary_part(number);
        break;
    case LZ_COMPLEX128:
        ((double *)element)[0] = real_part(number);
        ((double *)element)[1] = imaginary_part(number);
        break;
    default:
        *(uint8_t *)element = to_bit(number);
    }
}

VALUE lz_rb_unpack(const void *element, lz_dtype dtype)
{
    switch (dtype) {
#define UNPACK(name, type, from_ruby, to_ruby)                                                     \
    case name:                                                                                     \
        return to_ruby(*(const type *)element);
        INTEGER_TYPES(UNPACK)
#undef UNPACK
    case LZ_FLOAT32:
        return DBL2NUM(*(const float *)element);
    case LZ_FLOAT64:
        return DBL2NUM(*(const double *)element);
    case LZ_COMPLEX64:
        return rb_dbl_complex_new(((const float *)element)[0], ((const float *)element)[1]);
    case LZ_COMPLEX128:
        return rb_dbl_complex_new(((const double *)element)[0], ((const double *)element)[1]);
    default:
        return INT2FIX(*(const uint8_t *)element != 0);
    }
}

static int checked_rank(long count)
{
    if (count > LZ_MAX_RANK)
        rb_raise(lz_rb_dimension_error, "%ld dimensions are too many: the limit is %d", count,
                 LZ_MAX_RANK);
    return (int)count;
}

static int count_of_axes(VALUE list)
{
    Check_Type(list, T_ARRAY);
    return checked_rank(RARRAY_LEN(list));
}

lz_rb_shape lz_rb_lengths_to_shape(int count, const VALUE *lengths)
{
    lz_rb_shape shape;
    shape.rank = checked_rank(count);
    for (int axis = 0; axis < count; axis++) {
        shape.lengths[axis] = NUM2LL(lengths[axis]);
        if (shape.lengths[axis] < 0)
            rb_raise(rb_eArgError, "shape %+" PRIsVALUE " has a negative length",
                     rb_ary_new_from_values(count, lengths));
    }
    return shape;
}

lz_rb_shape lz_rb_to_shape(VALUE list)
{
    VALUE lengths[LZ_MAX_RANK];
    int count = count_of_axes(list);
    for (int axis = 0; axis < count; axis++)
        lengths[axis] = RARRAY_AREF(list, axis);
    return lz_rb_lengths_to_shape(count, lengths);
}

lz_rb_axes lz_rb_to_axes(VALUE list)
{
    lz_rb_axes axes = {.count = count_of_axes(list)};
    for (int position = 0; position < axes.count; position++)
        axes.axes[position] = NUM2INT(rb_ary_entry(list, position));
    return axes;
}
