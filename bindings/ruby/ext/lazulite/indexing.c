/* Reading and writing single elements and slices. */
#include "native.h"

static VALUE indexing_module(void)
{
    return rb_const_get(lz_rb_module, rb_intern("Indexing"));
}

/* ---- [] and []=, for elements and strided views ---- */

static VALUE get_element(lz_rb_narray *array, int count, const VALUE *list)
{
    lz_dtype dtype = lz_dtype_of(array->handle);
    lz_rb_subscripts subscripts;
    lz_rb_to_subscripts(array->handle, count, list, false, &subscripts);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *view = lz_index(lz_rb_input(&call, array), subscripts.count, subscripts.items);
    lz_rb_element element;
    lz_read(lz_rb_hold(&call, view), &element, sizeof element);
    lz_rb_end(&call);
    return lz_rb_unpack(&element, dtype);
}

/* False for the forms that only the Ruby source knows. */
static bool to_subscripts(const lz_rb_narray *array, int count, const VALUE *list,
                          lz_rb_subscripts *subscripts)
{
    if (array->selection || lz_size(array->handle) == 0 || count == 0 ||
        (count == 1 && lz_ndim(array->handle) != 1 && lz_rb_is_flat_subscript(list[0]) &&
         !lz_rb_names_element(array->handle, count, list)))
        return false;
    lz_rb_to_subscripts(array->handle, count, list, false, subscripts);
    return !subscripts->has_picks;
}

static VALUE narray_get(int argc, VALUE *argv, VALUE self)
{
    lz_rb_narray *array = lz_rb_get(self);
    if (lz_rb_names_element(array->handle, argc, argv))
        return get_element(array, argc, argv);
    lz_rb_subscripts subscripts;
    if (!to_subscripts(array, argc, argv, &subscripts))
        return rb_funcall(indexing_module(), rb_intern("get"), 2, self, rb_ary_new4(argc, argv));

    VALUE view = lz_rb_wrap_view(lz_index(array->handle, subscripts.count, subscripts.items), self);
    lz_rb_get(view)->marked_axes = subscripts.marked_axes;
    return view;
}

static void set_view(VALUE self, const lz_rb_subscripts *subscripts, VALUE value)
{
    lz_rb_operand source = lz_rb_to_operand(value, lz_dtype_of(lz_rb_get(self)->handle), self);
    lz_rb_narray *array = lz_rb_get_writable(self);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *target = lz_index(lz_rb_input(&call, array), subscripts->count, subscripts->items);
    lz_assign(lz_rb_hold(&call, target), lz_rb_operand_input(&call, &source));
    lz_rb_owner(array)->writes++;
    lz_rb_end(&call);
}

static VALUE narray_set(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
    int count = argc - 1;
    VALUE value = argv[count];
    const lz_rb_narray *array = lz_rb_get_writable(self);
    bool is_operand = RB_INTEGER_TYPE_P(value) || RB_FLOAT_TYPE_P(value) || lz_rb_is_narray(value);
    lz_rb_subscripts subscripts;

    if (is_operand && to_subscripts(array, count, argv, &subscripts))
        set_view(self, &subscripts, value);
    else
        rb_funcall(indexing_module(), rb_intern("set"), 3, self, rb_ary_new4(count, argv), value);
    return value;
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
    rb_define_method(lz_rb_narray_class, "[]", narray_get, -1);
    rb_define_method(lz_rb_narray_class, "[]=", narray_set, -1);
    rb_define_singleton_method(lz_rb_core, "slice", core_slice, 2);
}
