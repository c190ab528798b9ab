/* The axes that a reduction is given, and its keywords. */
#include "native.h"

static VALUE axis_key, keepdims_key, nan_key;

/* Arrays of axes may nest, but not for ever. */
#define MAX_DEPTH LZ_MAX_RANK

int lz_rb_to_axis(VALUE number, int rank, VALUE error)
{
    long axis = FIXNUM_P(number) ? FIX2LONG(number) : rank;
    if (axis < -rank || axis >= rank)
        rb_raise(error, "axis %+" PRIsVALUE " is not among the %d dimensions of the array", number,
                 rank);
    return (int)(axis < 0 ? axis + rank : axis);
}

/* one(axis, ndim, error = DimensionError) */
static VALUE axes_one(int argc, VALUE *argv, VALUE module)
{
    rb_check_arity(argc, 2, 3);
    return INT2FIX(
        lz_rb_to_axis(argv[0], NUM2INT(argv[1]), argc > 2 ? argv[2] : lz_rb_dimension_error));
}

static unsigned range_bits(VALUE range, int rank)
{
    lz_index_item slice = lz_rb_to_slice(range, rank);
    int64_t stop = slice.stop == LZ_NONE ? -1 : slice.stop;
    int64_t step = slice.step > rank ? rank : slice.step;
    unsigned bits = 0;
    for (int64_t axis = slice.start; step > 0 ? axis < stop : axis > stop; axis += step)
        bits |= 1u << axis;
    return bits;
}

/* A bit for each axis that an Integer or a Range names; with a `depth`, Arrays of them too. */
static unsigned axis_bits(VALUE item, int rank, int depth)
{
    if (RB_TYPE_P(item, T_ARRAY) && depth > 0) {
        unsigned bits = 0;
        for (long position = 0; position < RARRAY_LEN(item); position++)
            bits |= axis_bits(RARRAY_AREF(item, position), rank, depth - 1);
        return bits;
    }
    if (!FIXNUM_P(item) &&
        RTEST(rb_funcall(LZ_RB_SOURCE("Subscript"), rb_intern("range?"), 1, item)))
        return range_bits(item, rank);
    return 1u << lz_rb_to_axis(item, rank, lz_rb_dimension_error);
}

/* No bit means every axis. */
static void list_axes(unsigned bits, int rank, lz_rb_axes *axes)
{
    axes->count = 0;
    for (int axis = 0; axis < rank; axis++) {
        if (bits == 0 || bits >> axis & 1)
            axes->axes[axes->count++] = axis;
    }
}

typedef struct keywords {
    VALUE axis;
    bool keepdims, nan;
} keywords;

static int take_keyword(VALUE key, VALUE value, VALUE address)
{
    keywords *given = (keywords *)address;
    if (key == axis_key)
        given->axis = value;
    else if (key == keepdims_key)
        given->keepdims = RTEST(value);
    else if (key == nan_key)
        given->nan = RTEST(value);
    else
        rb_raise(rb_eArgError, "unknown keyword: %+" PRIsVALUE, key);
    return ST_CONTINUE;
}

lz_rb_reduction lz_rb_to_reduction(int rank, unsigned marked, int argc, const VALUE *argv)
{
    keywords given = {.axis = Qnil};
    if (argc > 0 && RB_TYPE_P(argv[argc - 1], T_HASH) && rb_keyword_given_p())
        rb_hash_foreach(argv[--argc], take_keyword, (VALUE)&given);
    if (RTEST(given.axis) && argc > 0)
        rb_raise(rb_eArgError, "give axes by position or as axis:, not both");

    unsigned bits = RTEST(given.axis) ? axis_bits(given.axis, rank, MAX_DEPTH) : 0;
    for (int position = 0; position < argc; position++)
        bits |= axis_bits(argv[position], rank, 0);
    bool names_none = argc == 0 && (!RTEST(given.axis) || RB_TYPE_P(given.axis, T_ARRAY));

    lz_rb_reduction reduction;
    reduction.keepdims = given.keepdims;
    reduction.nan = given.nan;
    list_axes(bits == 0 && names_none ? marked : bits, rank, &reduction.axes);
    return reduction;
}

lz_rb_narray *lz_rb_get_reducible(VALUE x)
{
    lz_rb_narray *array = lz_rb_get(x);
    if (lz_size(array->handle) == 0)
        rb_raise(lz_rb_shape_error, "cannot reduce an empty array, of shape %+" PRIsVALUE,
                 lz_rb_shape_list(x));
    return array;
}

static VALUE axes_to_ruby(const lz_rb_axes *axes)
{
    VALUE list = rb_ary_new_capa(axes->count);
    for (int position = 0; position < axes->count; position++)
        rb_ary_push(list, INT2FIX(axes->axes[position]));
    return list;
}

/* reduction(x, ...) is [axes, keepdims, nan]. */
static VALUE core_reduction(int argc, VALUE *argv, VALUE core)
{
    rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
    const lz_rb_narray *array = lz_rb_get_reducible(argv[0]);
    lz_rb_reduction how = lz_rb_to_reduction(array->rank, array->marked_axes, argc - 1, argv + 1);
    return rb_ary_new_from_args(3, axes_to_ruby(&how.axes), lz_rb_boolean(how.keepdims),
                                lz_rb_boolean(how.nan));
}

/* axes(x, *items) is the axes alone, and `x` may be empty. */
static VALUE core_axes(int argc, VALUE *argv, VALUE core)
{
    rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
    const lz_rb_narray *array = lz_rb_get(argv[0]);
    lz_rb_reduction how = lz_rb_to_reduction(array->rank, array->marked_axes, argc - 1, argv + 1);
    return axes_to_ruby(&how.axes);
}

static VALUE lasting_symbol(const char *name)
{
    VALUE symbol = ID2SYM(rb_intern(name));
    rb_gc_register_mark_object(symbol);
    return symbol;
}

void lz_rb_init_axes(void)
{
    axis_key = lasting_symbol("axis");
    keepdims_key = lasting_symbol("keepdims");
    nan_key = lasting_symbol("nan");
    rb_define_singleton_method(rb_define_module_under(lz_rb_module, "Axes"), "one", axes_one, -1);
    rb_define_singleton_method(lz_rb_core, "reduction", core_reduction, -1);
    rb_define_singleton_method(lz_rb_core, "axes", core_axes, -1);
}
