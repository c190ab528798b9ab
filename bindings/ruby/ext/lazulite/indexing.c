/* [] and []= in general: strided views, and what lists of indices pick from those. Layout, in the
 * Ruby source, slices an index view, and combines lists for several axes. */
#include "native.h"

/* ---- Parts ---- */

/* What subscripts select: a view, and a vector of indices or true for each of its axes. */
typedef struct part {
    VALUE view;
    int rank, list_count;
    VALUE picks[LZ_MAX_RANK];
    unsigned marked_axes;
} part;

static bool is_mask(VALUE subscript)
{
    return lz_rb_is_narray(subscript) && lz_rb_get(subscript)->dtype == LZ_BOOL;
}

static bool all_are(bool (*test)(VALUE), int count, const VALUE *list)
{
    for (int position = 0; position < count; position++) {
        if (!test(list[position]))
            return false;
    }
    return true;
}

static VALUE slice_of(VALUE x, const lz_rb_subscripts *subscripts)
{
    lz_rb_narray *array = lz_rb_get(x);
    if (array->selection)
        return rb_funcall(LZ_RB_SOURCE("Layout"), rb_intern("slice"), 2, x,
                          lz_rb_slice_items(subscripts));
    return lz_rb_wrap_view(lz_index(array->handle, subscripts->count, subscripts->items), x);
}

static void select_by_axis(VALUE x, int count, const VALUE *list, bool keep_axes, part *result)
{
    lz_rb_subscripts subscripts;
    lz_rb_to_subscripts(lz_rb_get(x)->handle, count, list, keep_axes, &subscripts);
    result->view = slice_of(x, &subscripts);
    result->rank = subscripts.rank;
    result->marked_axes = subscripts.marked_axes;
    result->list_count = 0;
    for (int axis = 0; axis < subscripts.rank; axis++) {
        VALUE pick = subscripts.picks[axis];
        if (pick != Qtrue) {
            int64_t length = lz_shape(lz_rb_get(result->view)->handle)[axis];
            pick = lz_rb_to_index_vector(pick, length, x);
            result->list_count++;
        }
        result->picks[axis] = pick;
    }
}

static void select_part(VALUE x, int count, const VALUE *list, bool keep_axes, part *result)
{
    const lz_array *handle = lz_rb_get(x)->handle;
    if (lz_size(handle) == 0 && !all_are(is_mask, count, list))
        rb_raise(lz_rb_shape_error, "cannot index an empty array");
    if (count != 1 || !lz_rb_is_flat_subscript(list[0]) ||
        (!keep_axes && lz_rb_names_element(handle, count, list))) {
        select_by_axis(x, count, list, keep_axes, result);
        return;
    }

    VALUE flat = lz_ndim(handle) == 1 ? x : lz_rb_flatten(x);
    if (!RB_TYPE_P(list[0], T_ARRAY) && !lz_rb_is_narray(list[0])) {
        select_by_axis(flat, 1, list, keep_axes, result);
        return;
    }
    result->view = flat;
    result->rank = result->list_count = 1;
    result->picks[0] = lz_rb_to_flat_indices(list[0], x);
    result->marked_axes = 0;
}

/* Whether the library can take the part's indices as they are. */
static bool is_direct(const part *selected)
{
    return selected->list_count == 1 && !lz_rb_get(selected->view)->selection;
}

static VALUE list_of_picks(const part *selected)
{
    return rb_ary_new_from_values(selected->rank, selected->picks);
}

static VALUE view_of(const part *selected)
{
    if (selected->list_count == 0)
        return selected->view;
    if (is_direct(selected))
        return lz_rb_select(selected->view, selected->rank, selected->picks);
    return rb_funcall(LZ_RB_SOURCE("Layout"), rb_intern("pick"), 2, selected->view,
                      list_of_picks(selected));
}

/* As in Numo, indices of several dimensions give a copy. */
static VALUE get_part(VALUE x, int count, const VALUE *list, bool keep_axes)
{
    part selected;
    select_part(x, count, list, keep_axes, &selected);
    VALUE view = view_of(&selected);
    lz_rb_narray *array = lz_rb_get(view);
    if (array->rank > selected.rank)
        return rb_obj_dup(view);
    array->marked_axes = selected.marked_axes;
    return view;
}

static void set_part(VALUE x, int count, const VALUE *list, VALUE value)
{
    part selected;
    select_part(x, count, list, false, &selected);
    if (selected.list_count == 0 || !(lz_rb_is_narray(value) || lz_rb_is_numeric(value)))
        lz_rb_store_object(view_of(&selected), value);
    else if (is_direct(&selected))
        lz_rb_scatter(selected.view, selected.rank, selected.picks, value, 0);
    else
        rb_funcall(LZ_RB_SOURCE("Layout"), rb_intern("scatter"), 3, selected.view,
                   list_of_picks(&selected), value);
}

/* ---- [] and []= ---- */

/* Numbers of any class may name an element. This rounds them into `whole`, if they all are. */
static const VALUE *rounded(int count, const VALUE *list, VALUE *whole)
{
    if (count > LZ_MAX_RANK || !all_are(lz_rb_is_numeric, count, list))
        return list;
    for (int position = 0; position < count; position++)
        whole[position] = FIXNUM_P(list[position]) ? list[position] : rb_to_int(list[position]);
    return whole;
}

VALUE lz_rb_get_subscripts(VALUE self, int count, const VALUE *given, bool gives_numbers)
{
    VALUE whole[LZ_MAX_RANK];
    const VALUE *list = rounded(count, given, whole);
    const lz_array *handle = lz_rb_get(self)->handle;
    if (count == 0 && lz_ndim(handle) > 0)
        return rb_obj_dup(self);
    if (count == 0)
        return lz_rb_get_subscripts(self, 1, (VALUE[]){INT2FIX(0)}, gives_numbers);
    if (gives_numbers && lz_rb_names_element(handle, count, list))
        return lz_rb_get_element(self, count, list);
    return get_part(self, count, list, false);
}

/* read(x, *subscripts) is [] with Numo's rules, whatever the family. */
static VALUE core_read(int argc, VALUE *argv, VALUE core)
{
    rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
    return lz_rb_get_subscripts(argv[0], argc - 1, argv + 1, true);
}

static VALUE narray_slice(int argc, VALUE *argv, VALUE self)
{
    return argc == 0 ? rb_obj_dup(self) : get_part(self, argc, argv, true);
}

/* The count of the mask's ones is not needed, so nothing waits for the device. */
static void fill_through_mask(VALUE self, VALUE mask, VALUE number)
{
    lz_rb_operand value = lz_rb_to_operand(number, lz_rb_get(self)->dtype, self);
    lz_rb_narray *array = lz_rb_get_writable(self), *ones = lz_rb_get(mask);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_index_item item = LZ_BY(lz_rb_input(&call, ones));
    lz_index_assign(lz_rb_input(&call, array), 1, &item, lz_rb_operand_input(&call, &value));
    lz_rb_owner(array)->writes++;
    lz_rb_end(&call);
}

static void check_one_element(VALUE list)
{
    VALUE lengths = rb_funcall(LZ_RB_SOURCE("Nesting"), rb_intern("shape"), 1, list);
    lz_rb_shape shape = lz_rb_to_shape(lengths);
    if (lz_rb_byte_count(&shape, LZ_BOOL) != 1)
        rb_raise(lz_rb_shape_error, "one element cannot hold an Array of shape %+" PRIsVALUE,
                 lengths);
}

void lz_rb_set_subscripts(VALUE self, int count, const VALUE *given, VALUE value)
{
    VALUE whole[LZ_MAX_RANK];
    const VALUE *list = rounded(count, given, whole);
    const lz_rb_narray *array = lz_rb_get_writable(self);
    bool is_direct_number = !array->selection && lz_rb_is_numeric(value);

    if (count == 0) {
        lz_rb_store_object(self, value);
    } else if (is_direct_number && lz_rb_names_element(array->handle, count, list)) {
        lz_rb_set_element(self, count, list, value);
    } else if (is_direct_number && count == 1 && is_mask(list[0]) &&
               lz_rb_same_shape(array->handle, lz_rb_get(list[0])->handle)) {
        fill_through_mask(self, list[0], value);
    } else {
        if (list == whole && RB_TYPE_P(value, T_ARRAY))
            check_one_element(value);
        set_part(self, count, list, value);
    }
}

/* ---- Slices ---- */

static int64_t slice_bound(VALUE slice, int position)
{
    VALUE bound = rb_ary_entry(slice, position);
    return NIL_P(bound) ? LZ_NONE : NUM2LL(bound);
}

static lz_index_item to_basic_item(VALUE item)
{
    if (item == Qtrue)
        return (lz_index_item)LZ_WHOLE;
    if (NIL_P(item))
        return (lz_index_item)LZ_NEW_AXIS;
    if (!RB_TYPE_P(item, T_ARRAY))
        return (lz_index_item)LZ_AT(NUM2LL(item));
    return (lz_index_item)LZ_STEP(slice_bound(item, 0), slice_bound(item, 1), slice_bound(item, 2));
}

/* An item is an Integer, [start, stop, step], true for a whole axis, or nil for a new one. */
static VALUE core_slice(VALUE core, VALUE x, VALUE list)
{
    lz_rb_narray *array = lz_rb_get(x);
    Check_Type(list, T_ARRAY);
    if (RARRAY_LEN(list) >= LZ_RB_MAX_ITEMS)
        rb_raise(rb_eIndexError, "%ld indices are too many", RARRAY_LEN(list));
    int count = (int)RARRAY_LEN(list);
    lz_index_item items[LZ_RB_MAX_ITEMS];
    for (int position = 0; position < count; position++)
        items[position] = to_basic_item(rb_ary_entry(list, position));
    items[count] = (lz_index_item)LZ_ELLIPSIS; /* so that one element is a view too */

    lz_rb_call call;
    lz_rb_begin(&call);
    return lz_rb_return_view(&call, lz_index(lz_rb_input(&call, array), count + 1, items), x);
}

void lz_rb_init_indexing(void)
{
    rb_define_method(lz_rb_narray_class, "slice", narray_slice, -1);
    rb_define_singleton_method(lz_rb_core, "read", core_read, -1);
    rb_define_singleton_method(lz_rb_core, "slice", core_slice, 2);
}
