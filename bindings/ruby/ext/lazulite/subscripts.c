/* Numo's subscripts: what stands between the commas of a[2, 1..5, true, rows]. */
#include "native.h"

typedef enum role {
    ROLE_POSITION,
    ROLE_RANGE, /* or something that is no subscript */
    ROLE_WHOLE,
    ROLE_MARK, /* a whole axis, which reductions then take by default */
    ROLE_REVERSE,
    ROLE_LIST,
    ROLE_NEW_AXIS,
    ROLE_REST,
} role;

static struct {
    const char *name;
    role role;
    VALUE symbol;
} named_roles[] = {
    {"new", ROLE_NEW_AXIS}, {"-", ROLE_NEW_AXIS}, {"rest", ROLE_REST},       {"~", ROLE_REST},
    {"*", ROLE_WHOLE},      {"all", ROLE_WHOLE},  {"reverse", ROLE_REVERSE}, {"sum", ROLE_MARK},
    {"reduce", ROLE_MARK},  {"+", ROLE_MARK},
};

enum { NAMED_ROLE_COUNT = sizeof named_roles / sizeof named_roles[0] };

static role role_of(VALUE subscript)
{
    if (RB_INTEGER_TYPE_P(subscript) || RB_FLOAT_TYPE_P(subscript))
        return ROLE_POSITION;
    if (subscript == Qtrue || NIL_P(subscript))
        return ROLE_WHOLE;
    if (subscript == Qfalse)
        return ROLE_REST;
    for (int row = 0; SYMBOL_P(subscript) && row < NAMED_ROLE_COUNT; row++) {
        if (subscript == named_roles[row].symbol)
            return named_roles[row].role;
    }
    return RB_TYPE_P(subscript, T_ARRAY) || lz_rb_is_narray(subscript) ? ROLE_LIST : ROLE_RANGE;
}

bool lz_rb_is_flat_subscript(VALUE subscript)
{
    return role_of(subscript) < ROLE_NEW_AXIS;
}

bool lz_rb_names_element(const lz_array *handle, int count, const VALUE *list)
{
    if (count == 0 || (count != 1 && count != lz_ndim(handle)) || lz_size(handle) == 0)
        return false;
    for (int position = 0; position < count; position++) {
        if (role_of(list[position]) != ROLE_POSITION)
            return false;
    }
    return true;
}

/* Numo raises IndexError for the index of an element, and RangeError for one of a view. */
static int64_t element_index(VALUE number, int64_t length, int axis)
{
    VALUE whole = FIXNUM_P(number) ? number : rb_to_int(number);
    int64_t index = FIXNUM_P(whole) ? FIX2LONG(whole) : INT64_MAX;
    if (index < -length || index >= length)
        rb_raise(rb_eIndexError, "index %" PRIsVALUE " is out of range for axis %d, of length %lld",
                 whole, axis, (long long)length);
    return index < 0 ? index + length : index;
}

static int64_t from_start(VALUE number, int64_t length)
{
    int64_t index = NUM2LL(number);
    return index < 0 ? index + length : index;
}

static lz_index_item position_item(VALUE number, int64_t length, bool keep_axis)
{
    int64_t index = from_start(number, length);
    if (index < 0 || index >= length)
        rb_raise(rb_eRangeError, "index %" PRIsVALUE " is out of range for length %lld", number,
                 (long long)length);
    return keep_axis ? (lz_index_item)LZ_RANGE(index, index + 1) : (lz_index_item)LZ_AT(index);
}

static rb_arithmetic_sequence_components_t parts_of(VALUE range)
{
    rb_arithmetic_sequence_components_t parts;
    if (!rb_arithmetic_sequence_extract(range, &parts)) {
        VALUE plain = rb_funcall(LZ_RB_SOURCE("Subscript"), rb_intern("range_of"), 1, range);
        if (!rb_arithmetic_sequence_extract(plain, &parts))
            rb_raise(rb_eTypeError, "expected a Range");
    }
    return parts;
}

/* Unlike a slice of NumPy, a range must have both its ends inside the axis. */
lz_index_item lz_rb_to_slice(VALUE range, int64_t length)
{
    rb_arithmetic_sequence_components_t parts = parts_of(range);
    int64_t step = NUM2LL(parts.step);
    if (step == 0)
        rb_raise(rb_eArgError, "the step of %+" PRIsVALUE " is not a nonzero integer", range);

    int direction = step > 0 ? 1 : -1;
    int64_t first = step > 0 ? 0 : length - 1, last = length - 1 - first;
    if (!NIL_P(parts.begin))
        first = from_start(parts.begin, length);
    if (!NIL_P(parts.end)) {
        last = from_start(parts.end, length);
        if (parts.exclude_end && last >= -1 && last <= length)
            last -= direction;
    }
    if (first < 0 || first >= length || last < 0 || last >= length)
        rb_raise(rb_eRangeError, "%+" PRIsVALUE " is out of range for length %lld", range,
                 (long long)length);

    int64_t stop = last + direction < 0 ? LZ_NONE : last + direction;
    return (lz_index_item)LZ_STEP(first, stop, step < -length ? -length : step);
}

/* How many axes `false` stands for. */
static int count_rest(int rank, int count, const VALUE *list)
{
    int given = 0, rests = 0;
    for (int position = 0; position < count; position++) {
        role kind = role_of(list[position]);
        rests += kind == ROLE_REST;
        given += kind < ROLE_NEW_AXIS;
    }
    if (rests > 1)
        rb_raise(rb_eIndexError, "only one index may stand for the remaining axes");
    if (given > rank || (given < rank && rests == 0))
        rb_raise(rb_eIndexError, "an array of %d dimensions takes %d indices or 1, not %d", rank,
                 rank, given);
    return rank - given;
}

static void add_item(lz_rb_subscripts *result, lz_index_item item, VALUE pick)
{
    if (item.kind != LZ_INDEX_INTEGER) {
        if (result->rank == LZ_MAX_RANK)
            rb_raise(lz_rb_dimension_error, "the result would have more than %d dimensions",
                     LZ_MAX_RANK);
        result->picks[result->rank++] = pick;
    }
    result->items[result->count++] = item;
}

static lz_index_item axis_item(VALUE subscript, role kind, int64_t length, bool keep_axis)
{
    switch (kind) {
    case ROLE_POSITION:
        return position_item(subscript, length, keep_axis);
    case ROLE_RANGE:
        return lz_rb_to_slice(subscript, length);
    case ROLE_REVERSE:
        return (lz_index_item)LZ_STEP(LZ_NONE, LZ_NONE, -1);
    default:
        return (lz_index_item)LZ_WHOLE;
    }
}

/* One index counts through the whole array, in C order. */
void lz_rb_to_position(const lz_array *handle, int count, const VALUE *list, int64_t *position)
{
    const int64_t *shape = lz_shape(handle);
    int rank = lz_ndim(handle);
    if (count == rank) {
        for (int axis = 0; axis < rank; axis++)
            position[axis] = element_index(list[axis], shape[axis], axis);
        return;
    }
    int64_t flat = element_index(list[0], lz_size(handle), 0);
    for (int axis = rank - 1; axis >= 0; axis--) {
        position[axis] = flat % shape[axis];
        flat /= shape[axis];
    }
}

static void add_element(lz_rb_subscripts *result, const lz_array *handle, int count,
                        const VALUE *list)
{
    int64_t position[LZ_MAX_RANK];
    lz_rb_to_position(handle, count, list, position);
    for (int axis = 0; axis < lz_ndim(handle); axis++)
        add_item(result, (lz_index_item)LZ_AT(position[axis]), Qtrue);
}

static void add_subscripts(lz_rb_subscripts *result, const lz_array *handle, int count,
                           const VALUE *list, bool keep_axes)
{
    lz_rb_shape shape = lz_rb_shape_of(handle);
    int rest = count_rest(shape.rank, count, list), axis = 0;
    for (int position = 0; position < count; position++) {
        VALUE subscript = list[position];
        role kind = role_of(subscript);
        if (kind == ROLE_NEW_AXIS) {
            add_item(result, (lz_index_item)LZ_NEW_AXIS, Qtrue);
        } else if (kind == ROLE_REST) {
            for (int end = axis + rest; axis < end; axis++)
                add_item(result, (lz_index_item)LZ_WHOLE, Qtrue);
        } else {
            result->marked_axes |= (unsigned)(kind == ROLE_MARK) << result->rank;
            add_item(result, axis_item(subscript, kind, shape.lengths[axis++], keep_axes),
                     kind == ROLE_LIST ? subscript : Qtrue);
        }
    }
}

void lz_rb_to_subscripts(const lz_array *handle, int count, const VALUE *list, bool keep_axes,
                         lz_rb_subscripts *result)
{
    result->count = result->rank = 0;
    result->marked_axes = 0;
    if (!keep_axes && lz_rb_names_element(handle, count, list))
        add_element(result, handle, count, list);
    else
        add_subscripts(result, handle, count, list, keep_axes);
    result->items[result->count++] = (lz_index_item)LZ_ELLIPSIS; /* one element is a view too */
}

static VALUE bound_to_ruby(int64_t bound)
{
    return bound == LZ_NONE ? Qnil : LL2NUM(bound);
}

static VALUE item_to_ruby(lz_index_item item)
{
    if (item.kind == LZ_INDEX_SLICE)
        return rb_ary_new_from_args(3, bound_to_ruby(item.start), bound_to_ruby(item.stop),
                                    LL2NUM(item.step));
    return item.kind == LZ_INDEX_INTEGER ? LL2NUM(item.start) : Qnil;
}

VALUE lz_rb_slice_items(const lz_rb_subscripts *subscripts)
{
    VALUE items = rb_ary_new();
    for (int position = 0; position < subscripts->count - 1; position++)
        rb_ary_push(items, item_to_ruby(subscripts->items[position]));
    return items;
}

/* [start, stop, step], where a stop of nil runs through the first element. */
static VALUE core_bounds(VALUE core, VALUE range, VALUE length)
{
    return item_to_ruby(lz_rb_to_slice(range, NUM2LL(length)));
}

void lz_rb_init_subscripts(void)
{
    for (int row = 0; row < NAMED_ROLE_COUNT; row++) {
        named_roles[row].symbol = ID2SYM(rb_intern(named_roles[row].name));
        rb_gc_register_mark_object(named_roles[row].symbol);
    }
    rb_define_singleton_method(lz_rb_core, "bounds", core_bounds, 2);
}
