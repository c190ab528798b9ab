/* The element classes, and Numo's rules for combining them. */
#include "native.h"

static const char *const class_names[] = {
    [LZ_BOOL] = "Bit",
    [LZ_INT8] = "Int8",
    [LZ_INT16] = "Int16",
    [LZ_INT32] = "Int32",
    [LZ_INT64] = "Int64",
    [LZ_UINT8] = "UInt8",
    [LZ_UINT16] = "UInt16",
    [LZ_UINT32] = "UInt32",
    [LZ_UINT64] = "UInt64",
    [LZ_FLOAT32] = "SFloat",
    [LZ_FLOAT64] = "DFloat",
    [LZ_COMPLEX64] = "SComplex",
    [LZ_COMPLEX128] = "DComplex",
};

enum { DTYPE_COUNT = sizeof class_names / sizeof class_names[0] };

/* A family's NArray has the place of LZ_AUTO. */
static VALUE classes[LZ_RB_FAMILY_COUNT][DTYPE_COUNT];

void lz_rb_define_family(lz_rb_family family, VALUE space, VALUE base)
{
    classes[family][LZ_AUTO] = base;
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (!class_names[dtype])
            continue;
        classes[family][dtype] = rb_define_class_under(space, class_names[dtype], base);
        rb_define_alloc_func(classes[family][dtype], lz_rb_allocate);
    }
}

VALUE lz_rb_class_of(lz_rb_type type)
{
    if ((int)type.dtype >= DTYPE_COUNT || !classes[type.family][type.dtype])
        rb_raise(lz_rb_cast_error, "no NArray class holds %s", lz_dtype_name(type.dtype));
    return classes[type.family][type.dtype];
}

NORETURN(static void refuse_class(VALUE class));

static void refuse_class(VALUE class)
{
    rb_raise(rb_eTypeError, "%+" PRIsVALUE " is not an element class, such as DFloat or Int32",
             class);
}

lz_rb_type lz_rb_type_or_family_of(VALUE class)
{
    for (VALUE ancestor = class; RB_TYPE_P(ancestor, T_CLASS);
         ancestor = rb_class_superclass(ancestor)) {
        for (int family = 0; family < LZ_RB_FAMILY_COUNT; family++) {
            for (int dtype = DTYPE_COUNT - 1; dtype >= 0; dtype--) {
                if (classes[family][dtype] == ancestor)
                    return (lz_rb_type){(lz_dtype)dtype, (lz_rb_family)family};
            }
        }
    }
    refuse_class(class);
}

lz_rb_type lz_rb_type_of(VALUE class)
{
    lz_rb_type type = lz_rb_type_or_family_of(class);
    if (type.dtype == LZ_AUTO)
        refuse_class(class);
    return type;
}

static lz_dtype signed_of_size(size_t bytes)
{
    return bytes == 1 ? LZ_INT8 : bytes == 2 ? LZ_INT16 : bytes == 4 ? LZ_INT32 : LZ_INT64;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Unlike NumPy, Numo never widens a float for an integer's sake, and a signed integer takes the
 * size of a larger unsigned one, or twice that if it is an Int8. */
static lz_dtype upcast_dtypes(lz_dtype left, lz_dtype right)
{
    if (left == right)
        return left;
    lz_kind left_kind = lz_dtype_kind(left), right_kind = lz_dtype_kind(right);
    size_t left_size = lz_dtype_size(left), right_size = lz_dtype_size(right);

    if ((left_kind >= LZ_KIND_FLOAT) != (right_kind >= LZ_KIND_FLOAT))
        return left_kind > right_kind ? left : right;
    bool mixes_signs = (left_kind == LZ_KIND_SIGNED && right_kind == LZ_KIND_UNSIGNED) ||
                       (left_kind == LZ_KIND_UNSIGNED && right_kind == LZ_KIND_SIGNED);
    if (!mixes_signs)
        return lz_promote_types(left, right);
    size_t size = larger(left_size, right_size);
    return signed_of_size(size > 1 && (left == LZ_INT8 || right == LZ_INT8) ? 2 * size : size);
}

lz_dtype lz_rb_upcast(lz_dtype dtype, VALUE other)
{
    if (lz_rb_is_narray(other))
        return upcast_dtypes(dtype, lz_rb_get(other)->dtype);

    if (NIL_P(other)) /* which as an element is NaN */
        rb_raise(rb_eTypeError, "nil cannot be an operand");

    bool is_integral = lz_dtype_kind(dtype) < LZ_KIND_FLOAT;
    if (RB_TYPE_P(other, T_COMPLEX))
        return is_integral ? LZ_COMPLEX128 : lz_promote_types(dtype, LZ_COMPLEX64);
    if (is_integral && !RB_INTEGER_TYPE_P(other) && lz_rb_is_numeric(other))
        return LZ_FLOAT64;
    return dtype;
}

/* `other` is an element class, or a value. The result is in the family of `class`. */
static VALUE core_upcast(VALUE core, VALUE class, VALUE other)
{
    lz_rb_type type = lz_rb_type_of(class);
    type.dtype = RB_TYPE_P(other, T_CLASS) ? upcast_dtypes(type.dtype, lz_rb_type_of(other).dtype)
                                           : lz_rb_upcast(type.dtype, other);
    return lz_rb_class_of(type);
}

/* The counterpart of `class`, which may be NArray, in the family of a class or of an array. */
static VALUE core_kin(VALUE core, VALUE class, VALUE member)
{
    lz_rb_type type = lz_rb_type_or_family_of(class);
    type.family = RB_TYPE_P(member, T_CLASS) ? lz_rb_type_or_family_of(member).family
                                             : lz_rb_get(member)->family;
    return lz_rb_class_of(type);
}

static VALUE core_is_element_class(VALUE core, VALUE class)
{
    return lz_rb_boolean(lz_rb_type_or_family_of(class).dtype != LZ_AUTO);
}

/* The number as an element of `class` would hold it. */
static VALUE core_round(VALUE core, VALUE number, VALUE class)
{
    lz_dtype dtype = lz_rb_type_of(class).dtype;
    lz_rb_element element;
    lz_rb_pack(number, dtype, &element);
    return lz_rb_unpack(&element, dtype);
}

static VALUE core_element_size(VALUE core, VALUE class)
{
    return SIZET2NUM(lz_dtype_size(lz_rb_type_of(class).dtype));
}

void lz_rb_init_types(void)
{
    lz_rb_define_family(LZ_RB_NUMO, lz_rb_module, lz_rb_narray_class);
    rb_define_singleton_method(lz_rb_core, "upcast", core_upcast, 2);
    rb_define_singleton_method(lz_rb_core, "kin", core_kin, 2);
    rb_define_singleton_method(lz_rb_core, "element_class?", core_is_element_class, 1);
    rb_define_singleton_method(lz_rb_core, "round", core_round, 2);
    rb_define_singleton_method(lz_rb_core, "element_size", core_element_size, 1);
}
