/* Numo's methods that rearrange an array's axes, and reshape. */
#include "native.h"

/* A view of an index view is the same view of its indices, which Layout makes. */
static VALUE of_index_view(VALUE self, const char *method, int argc, const VALUE *argv)
{
    return rb_funcall(LZ_RB_SOURCE("Layout"), rb_intern("rearrange_with"), 3, self,
                      ID2SYM(rb_intern(method)), rb_ary_new_from_values(argc, argv));
}

NORETURN(static void refuse_order(VALUE self, int argc, const VALUE *argv));

static void refuse_order(VALUE self, int argc, const VALUE *argv)
{
    rb_raise(rb_eArgError,
             "%+" PRIsVALUE " is not a permutation of the first or last axes of shape %+" PRIsVALUE,
             rb_ary_new_from_values(argc, argv), lz_rb_shape_list(self));
}

/* With no axes, reverses them all. Fewer than all permute the first ones, or if negative the last.
 */
static VALUE narray_transpose(int argc, VALUE *argv, VALUE self)
{
    const lz_rb_narray *array = lz_rb_get(self);
    if (array->selection)
        return of_index_view(self, "transpose", argc, argv);
    int rank = array->rank, order[LZ_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = argc == 0 ? rank - 1 - axis : axis;

    bool from_end = argc > 0 && FIXNUM_P(argv[0]) && FIX2LONG(argv[0]) < 0;
    int first = from_end ? rank - argc : 0;
    unsigned seen = 0;
    for (int position = 0; position < argc; position++) {
        long among = FIXNUM_P(argv[position]) ? FIX2LONG(argv[position]) + from_end * argc : -1;
        if (argc > rank || among < 0 || among >= argc || seen >> among & 1)
            refuse_order(self, argc, argv);
        seen |= 1u << among;
        order[first + position] = first + (int)among;
    }
    return lz_rb_wrap_view(lz_permute_dims(array->handle, rank, order), self);
}

static VALUE narray_swapaxes(VALUE self, VALUE first, VALUE second)
{
    const lz_rb_narray *array = lz_rb_get(self);
    if (array->selection)
        return of_index_view(self, "swapaxes", 2, (VALUE[]){first, second});
    int rank = array->rank;
    int one = lz_rb_to_axis(first, rank, lz_rb_dimension_error);
    int other = lz_rb_to_axis(second, rank, lz_rb_dimension_error);
    return lz_rb_wrap_view(lz_swapaxes(array->handle, one, other), self);
}

static VALUE narray_expand_dims(VALUE self, VALUE number)
{
    const lz_rb_narray *array = lz_rb_get(self);
    if (array->selection)
        return of_index_view(self, "expand_dims", 1, &number);
    int axis = lz_rb_to_axis(number, array->rank + 1, lz_rb_dimension_error);
    return lz_rb_wrap_view(lz_expand_dims(array->handle, 1, &axis), self);
}

static lz_rb_axes diagonal_axes(VALUE given, int rank)
{
    if (!RTEST(given))
        return (lz_rb_axes){2, {rank - 2, rank - 1}};
    VALUE list = rb_funcall(rb_ary_new_from_args(1, given), rb_intern("flatten"), 0);
    lz_rb_axes pair = {2, {0, 0}};
    for (long position = 0; RARRAY_LEN(list) == 2 && position < 2; position++)
        pair.axes[position] = lz_rb_to_axis(RARRAY_AREF(list, position), rank, rb_eArgError);
    if (pair.axes[0] == pair.axes[1])
        rb_raise(rb_eArgError, "a diagonal needs two axes, not %+" PRIsVALUE, given);
    return pair;
}

int64_t lz_rb_to_diagonal(VALUE number, int64_t rows, int64_t columns)
{
    int64_t offset = RTEST(number) ? NUM2LL(number) : 0;
    if (offset <= -rows || offset >= columns)
        rb_raise(rb_eArgError, "a %lldx%lld matrix has no diagonal %lld", (long long)rows,
                 (long long)columns, (long long)offset);
    return offset;
}

lz_rb_shape lz_rb_shape_of_matrices(VALUE x)
{
    lz_rb_shape shape = lz_rb_shape_of(lz_rb_get(x)->handle);
    if (shape.rank < 2)
        rb_raise(lz_rb_dimension_error, "shape %+" PRIsVALUE " has no diagonal",
                 lz_rb_shape_list(x));
    return shape;
}

/* It takes an offset and a pair of axes, in either order. */
static VALUE narray_diagonal(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 0, 2);
    if (lz_rb_get(self)->selection)
        return of_index_view(self, "diagonal", argc, argv);
    VALUE given[] = {argc > 0 ? argv[0] : Qnil, argc > 1 ? argv[1] : Qnil};
    bool axes_first = RB_TYPE_P(given[0], T_ARRAY);
    lz_rb_shape shape = lz_rb_shape_of_matrices(self);
    lz_rb_axes pair = diagonal_axes(given[!axes_first], shape.rank);
    int64_t offset = lz_rb_to_diagonal(given[axes_first], shape.lengths[pair.axes[0]],
                                       shape.lengths[pair.axes[1]]);
    return lz_rb_wrap_view(lz_diagonal(lz_rb_get(self)->handle, offset, pair.axes[0], pair.axes[1]),
                           self);
}

/* One length may be nil or true, for whatever is left. */
static lz_rb_shape complete_shape(VALUE x, int count, const VALUE *given)
{
    VALUE lengths[LZ_MAX_RANK];
    int open = -1;
    int64_t known = 1, size = lz_size(lz_rb_get(x)->handle);
    bool is_shape = count > 0, fits = true;
    for (int axis = 0; axis < count; axis++) {
        if (open < 0 && (NIL_P(given[axis]) || given[axis] == Qtrue))
            open = axis;
        else if (!RB_INTEGER_TYPE_P(given[axis]))
            is_shape = false;
        else if (!FIXNUM_P(given[axis]) ||
                 __builtin_mul_overflow(known, FIX2LONG(given[axis]), &known))
            fits = false;
    }
    if (!is_shape)
        rb_raise(rb_eArgError, "a shape is Integers and at most one nil or true, not %+" PRIsVALUE,
                 rb_ary_new_from_values(count, given));

    int64_t rest = open < 0 ? 1 : known > 0 ? size / known : size;
    if (!fits || (known > 0 ? known * rest : known) != size)
        rb_raise(rb_eArgError, "cannot reshape %+" PRIsVALUE " to %+" PRIsVALUE,
                 lz_rb_shape_list(x), rb_ary_new_from_values(count, given));
    for (int axis = 0; axis < count && axis < LZ_MAX_RANK; axis++)
        lengths[axis] = axis == open ? LL2NUM(rest) : given[axis];
    return lz_rb_lengths_to_shape(count, lengths);
}

/* A copy. */
static VALUE narray_reshape(int argc, VALUE *argv, VALUE self)
{
    lz_rb_shape shape = complete_shape(self, argc, argv);

    lz_rb_call call;
    lz_array *input = lz_rb_begin_with(&call, self);
    VALUE copy = lz_rb_return_copy(&call, lz_reshape(input, shape.rank, shape.lengths));
    lz_rb_get(copy)->byte_swapped = lz_rb_get(self)->byte_swapped;
    return copy;
}

void lz_rb_init_views(void)
{
    rb_define_method(lz_rb_narray_class, "transpose", narray_transpose, -1);
    rb_define_method(lz_rb_narray_class, "swapaxes", narray_swapaxes, 2);
    rb_define_method(lz_rb_narray_class, "expand_dims", narray_expand_dims, 1);
    rb_define_method(lz_rb_narray_class, "diagonal", narray_diagonal, -1);
    rb_define_method(lz_rb_narray_class, "reshape", narray_reshape, -1);
}
