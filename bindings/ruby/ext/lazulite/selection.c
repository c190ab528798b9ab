/* Index views and scatters. A list has an integer NArray or `true` for each axis, and they zip. */
#include "native.h"

typedef struct index_arrays {
    lz_rb_narray *arrays[LZ_MAX_RANK];
} index_arrays;

static index_arrays to_index_arrays(int count, const VALUE *picks)
{
    index_arrays indices = {0};
    for (int axis = 0; axis < count; axis++)
        indices.arrays[axis] = picks[axis] == Qtrue ? NULL : lz_rb_get(picks[axis]);
    return indices;
}

static int list_picks(VALUE list, VALUE *picks)
{
    Check_Type(list, T_ARRAY);
    int count = RARRAY_LEN(list) < LZ_MAX_RANK ? (int)RARRAY_LEN(list) : LZ_MAX_RANK;
    for (int axis = 0; axis < count; axis++)
        picks[axis] = RARRAY_AREF(list, axis);
    return count;
}

/* The indices are copied, so that a later write to them does not move the view. */
static lz_rb_selection snapshot(lz_rb_call *call, lz_rb_narray *source, const index_arrays *indices)
{
    lz_rb_selection selection = {.gathered_at = lz_rb_owner(source)->writes};
    selection.source = lz_rb_input(call, source);
    for (int axis = 0; axis < LZ_MAX_RANK; axis++) {
        if (indices->arrays[axis]) {
            lz_array *original = lz_rb_hold(call, lz_retain(indices->arrays[axis]->handle));
            selection.indices[axis] = lz_rb_hold(call, lz_copy(original));
        }
    }
    return selection;
}

typedef struct selecting {
    lz_rb_call call;
    lz_rb_selection selection;
    lz_array *elements;
    VALUE source;
} selecting;

static VALUE wrap_selection(VALUE argument)
{
    selecting *state = (selecting *)argument;
    VALUE view = lz_rb_wrap_view(state->elements, state->source);
    lz_rb_set_selection(lz_rb_get(view), &state->selection);
    lz_rb_report_if_small(lz_rb_get(view));
    return view;
}

static VALUE end_selecting(VALUE argument)
{
    lz_rb_end(&((selecting *)argument)->call);
    return Qnil;
}

VALUE lz_rb_select(VALUE x, int count, const VALUE *picks)
{
    lz_rb_narray *source = lz_rb_get(x);
    index_arrays indices = to_index_arrays(count, picks);

    selecting state = {.source = x};
    lz_rb_begin(&state.call);
    state.selection = snapshot(&state.call, source, &indices);
    lz_index_item items[LZ_MAX_RANK];
    int rank = lz_rb_selection_items(&state.selection, items);
    state.elements = lz_index(state.selection.source, rank, items);
    return rb_ensure(wrap_selection, (VALUE)&state, end_selecting, (VALUE)&state);
}

static VALUE core_select(VALUE core, VALUE x, VALUE list)
{
    VALUE picks[LZ_MAX_RANK];
    int count = list_picks(list, picks);
    return lz_rb_select(x, count, picks);
}

void lz_rb_scatter(VALUE x, int count, const VALUE *picks, VALUE source, lz_op combine)
{
    lz_rb_operand value = lz_rb_to_operand(source, lz_rb_get(x)->dtype, x);
    lz_rb_narray *target = lz_rb_get_writable(x);
    index_arrays indices = to_index_arrays(count, picks);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_rb_selection selection = snapshot(&call, target, &indices);
    lz_array *input = lz_rb_operand_input(&call, &value);
    if (lz_error_code() == LZ_OK) {
        lz_index_item items[LZ_MAX_RANK];
        int rank = lz_rb_selection_items(&selection, items);
        if (combine)
            lz_index_update(selection.source, rank, items, combine, input);
        else
            lz_index_assign(selection.source, rank, items, input);
        lz_rb_owner(target)->writes++;
    }
    RB_GC_GUARD(value.object);
    lz_rb_end(&call);
}

/* x[list] = source, or with an op, x[list] = op(x[list], source) for each repeat of an index. */
static VALUE core_scatter(VALUE core, VALUE x, VALUE list, VALUE source, VALUE op)
{
    lz_op combine = NIL_P(op) ? 0 : (lz_op)NUM2INT(op);
    VALUE picks[LZ_MAX_RANK];
    int count = list_picks(list, picks);
    lz_rb_scatter(x, count, picks, source, combine);
    return x;
}

/* The source of an index view followed by its index list; nil for a strided array. */
static VALUE core_selection(VALUE core, VALUE x)
{
    const lz_rb_selection *selection = lz_rb_get(x)->selection;
    if (!selection)
        return Qnil;
    VALUE parts = rb_ary_new_from_args(1, lz_rb_wrap_view(lz_retain(selection->source), x));
    for (int axis = 0; axis < lz_ndim(selection->source); axis++) {
        lz_array *indices = selection->indices[axis];
        rb_ary_push(parts, indices ? lz_rb_wrap(lz_retain(indices), lz_rb_get(x)->family) : Qtrue);
    }
    return parts;
}

static VALUE core_is_selection(VALUE core, VALUE x)
{
    return lz_rb_boolean(lz_rb_get(x)->selection != NULL);
}

VALUE lz_rb_nonzero(VALUE x)
{
    lz_rb_call call;
    lz_array *input = lz_rb_begin_with(&call, x);
    return lz_rb_return(&call, lz_flatnonzero(input));
}

static VALUE bit_where(VALUE self)
{
    lz_rb_call call;
    lz_array *input = lz_rb_begin_with(&call, self);
    lz_array *positions = lz_rb_hold(&call, lz_flatnonzero(input));
    return lz_rb_return(&call, lz_astype(positions, lz_rb_position_dtype(input)));
}

void lz_rb_init_selection(void)
{
    rb_define_singleton_method(lz_rb_core, "select", core_select, 2);
    rb_define_singleton_method(lz_rb_core, "scatter", core_scatter, 4);
    rb_define_singleton_method(lz_rb_core, "selection", core_selection, 1);
    rb_define_singleton_method(lz_rb_core, "selection?", core_is_selection, 1);
    rb_define_method(rb_define_module_under(lz_rb_module, "Logical"), "where", bit_where, 0);
}
