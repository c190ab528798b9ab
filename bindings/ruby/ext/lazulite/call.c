/* One call into the library: its operands, and the handles that it holds until it ends. */
#include "native.h"

lz_rb_operand lz_rb_to_operand(VALUE object, lz_dtype dtype, VALUE like)
{
    lz_rb_operand operand = {.dtype = dtype, .object = object};
    if (!lz_rb_is_narray(object)) {
        if (RB_SPECIAL_CONST_P(object) || lz_rb_is_numeric(object)) {
            lz_rb_pack(object, dtype, &operand.number);
            return operand;
        }
        operand.object = lz_rb_cast(object, (lz_rb_type){dtype, LZ_RB_NUMO}, like);
    }

    operand.array = lz_rb_get(operand.object);
    lz_dtype own = operand.array->dtype;
    if (own != dtype && lz_dtype_kind(own) == LZ_KIND_COMPLEX &&
        lz_dtype_kind(dtype) != LZ_KIND_COMPLEX)
        rb_raise(lz_rb_cast_error, "cannot cast %" PRIsVALUE " to %" PRIsVALUE ": take real or abs",
                 rb_obj_class(operand.object),
                 lz_rb_class_of((lz_rb_type){dtype, operand.array->family}));
    return operand;
}

void lz_rb_begin_in(lz_rb_call *call, lz_rb_family family)
{
    call->count = 0;
    call->family = family;
}

void lz_rb_begin(lz_rb_call *call)
{
    lz_rb_begin_in(call, LZ_RB_NUMO);
}

lz_array *lz_rb_hold(lz_rb_call *call, lz_array *handle)
{
    call->held[call->count++] = handle;
    return handle;
}

void lz_rb_release_held(lz_rb_call *call)
{
    while (call->count > 0)
        lz_release(call->held[--call->count]);
}

int lz_rb_selection_items(const lz_rb_selection *selection, lz_index_item *items)
{
    int rank = lz_ndim(selection->source);
    for (int axis = 0; axis < rank; axis++) {
        lz_array *indices = selection->indices[axis];
        items[axis] = indices ? (lz_index_item)LZ_BY(indices) : (lz_index_item)LZ_WHOLE;
    }
    return rank;
}

static int hold_selection(lz_rb_call *call, const lz_rb_selection *selection, lz_index_item *items)
{
    lz_rb_hold(call, lz_retain(selection->source));
    int count = lz_rb_selection_items(selection, items);
    for (int axis = 0; axis < count; axis++) {
        if (items[axis].array)
            lz_rb_hold(call, lz_retain(items[axis].array));
    }
    return count;
}

static lz_array *gather_again(lz_rb_call *call, lz_rb_narray *array)
{
    lz_index_item items[LZ_MAX_RANK];
    uint64_t writes = lz_rb_owner(array)->writes;
    int count = hold_selection(call, array->selection, items);
    lz_array *elements = lz_rb_hold(call, lz_index(array->selection->source, count, items));

    /* Another thread may have replaced the view meanwhile. A Ractor may share a frozen one, but
     * then its base is frozen too, and it never gets here. */
    if (elements && array->selection) {
        lz_rb_hold(call, lz_rb_exchange_handle(array, lz_retain(elements)));
        array->selection->gathered_at = writes;
    }
    return elements;
}

lz_array *lz_rb_input(lz_rb_call *call, lz_rb_narray *array)
{
    if (array->family > call->family)
        call->family = array->family;
    if (lz_rb_owner(array)->freed)
        return lz_rb_hold(call, lz_rb_refuse_freed(array->handle));
    if (array->selection && array->selection->gathered_at != lz_rb_owner(array)->writes)
        return gather_again(call, array);
    return lz_rb_hold(call, lz_retain(array->handle));
}

lz_array *lz_rb_begin_with(lz_rb_call *call, VALUE x)
{
    lz_rb_narray *array = lz_rb_get(x);
    lz_rb_begin(call);
    return lz_rb_input(call, array);
}

/* The library saturates a float that does not fit an integer. Numo wraps it. */
static bool wraps_through_int64(lz_dtype from, lz_dtype to)
{
    lz_kind kind = lz_dtype_kind(to);
    return lz_dtype_kind(from) == LZ_KIND_FLOAT && lz_dtype_size(to) < sizeof(int64_t) &&
           (kind == LZ_KIND_SIGNED || kind == LZ_KIND_UNSIGNED);
}

/* An int64 cannot hold the upper half of a uint64, so only negative floats go through one. */
static lz_array *float_to_uint64(lz_array *x)
{
    lz_rb_call steps;
    lz_rb_begin(&steps);
    lz_array *negative = lz_rb_hold(&steps, lz_signbit(x));
    lz_array *whole = lz_rb_hold(&steps, lz_astype(x, LZ_INT64));
    lz_array *result = lz_where(negative, lz_rb_hold(&steps, lz_astype(whole, LZ_UINT64)),
                                lz_rb_hold(&steps, lz_astype(x, LZ_UINT64)));
    lz_rb_release_held(&steps);
    return result;
}

lz_array *lz_rb_convert(lz_rb_call *call, lz_array *handle, lz_dtype dtype)
{
    if (!handle || lz_dtype_of(handle) == dtype)
        return handle;
    if (dtype == LZ_UINT64 && lz_dtype_kind(lz_dtype_of(handle)) == LZ_KIND_FLOAT)
        return lz_rb_hold(call, float_to_uint64(handle));
    if (wraps_through_int64(lz_dtype_of(handle), dtype))
        handle = lz_rb_hold(call, lz_astype(handle, LZ_INT64));
    return lz_rb_hold(call, lz_astype(handle, dtype));
}

lz_array *lz_rb_operand_input(lz_rb_call *call, const lz_rb_operand *operand)
{
    if (!operand->array)
        return lz_rb_hold(call, lz_scalar(operand->dtype, &operand->number));
    return lz_rb_convert(call, lz_rb_input(call, operand->array), operand->dtype);
}

void lz_rb_store(lz_rb_call *call, lz_rb_narray *target, lz_array *value)
{
    if (target->selection) {
        lz_index_item items[LZ_MAX_RANK];
        int count = hold_selection(call, target->selection, items);
        lz_index_assign(target->selection->source, count, items, value);
    } else {
        lz_assign(lz_rb_input(call, target), value);
    }
    lz_rb_owner(target)->writes++;
}

void lz_rb_end(lz_rb_call *call)
{
    lz_rb_release_held(call);
    lz_rb_check();
    lz_rb_pace_collector(0);
}

VALUE lz_rb_return_view(lz_rb_call *call, lz_array *result, VALUE parent)
{
    lz_rb_release_held(call);
    VALUE object = lz_rb_wrap_view(result, parent);
    lz_rb_pace_collector(lz_rb_bytes_of(result));
    return object;
}

VALUE lz_rb_return(lz_rb_call *call, lz_array *result)
{
    lz_rb_release_held(call);
    VALUE object = lz_rb_wrap(result, call->family);
    lz_rb_pace_collector(lz_rb_bytes_of(result));
    return object;
}

VALUE lz_rb_return_number(lz_rb_call *call, lz_array *result)
{
    lz_rb_element element;
    lz_read(lz_rb_hold(call, result), &element, sizeof element);
    lz_dtype dtype = lz_dtype_of(result);
    lz_rb_end(call);
    return lz_rb_unpack(&element, dtype);
}

VALUE lz_rb_return_reduced(lz_rb_call *call, lz_array *result)
{
    if (result && lz_ndim(result) == 0 && lz_rb_gives_numbers(call->family))
        return lz_rb_return_number(call, result);
    return lz_rb_return(call, result);
}

VALUE lz_rb_return_copy(lz_rb_call *call, lz_array *result)
{
    return lz_rb_return(call, lz_copy(lz_rb_hold(call, result)));
}

static VALUE wrap_held(VALUE address)
{
    const lz_rb_call *call = (const lz_rb_call *)address;
    lz_rb_check();
    VALUE list = rb_ary_new_capa(call->count);
    for (int position = 0; position < call->count; position++) {
        lz_array *handle = call->held[position];
        rb_ary_push(list, handle ? lz_rb_wrap(lz_retain(handle), call->family) : Qnil);
    }
    return list;
}

static VALUE release_wrapped(VALUE address)
{
    lz_rb_release_held((lz_rb_call *)address);
    return Qnil;
}

VALUE lz_rb_return_all(lz_rb_call *call, int count, lz_array **results)
{
    lz_rb_release_held(call);
    int64_t bytes = 0;
    for (int position = 0; position < count; position++) {
        lz_array *result = results[position];
        bytes += result ? lz_rb_bytes_of(result) : 0;
        lz_rb_hold(call, result ? lz_copy(result) : NULL);
        lz_release(result);
    }
    VALUE list = rb_ensure(wrap_held, (VALUE)call, release_wrapped, (VALUE)call);
    lz_rb_pace_collector(bytes);
    return list;
}

lz_rb_inputs lz_rb_acquire_inputs(VALUE list)
{
    Check_Type(list, T_ARRAY);
    VALUE arrays = rb_ary_dup(list); /* which no other thread can change */
    lz_rb_inputs inputs = {.count = RARRAY_LENINT(arrays)};
    for (int position = 0; position < inputs.count; position++)
        lz_rb_get(RARRAY_AREF(arrays, position));
    inputs.handles = ALLOC_N(lz_array *, (unsigned)inputs.count);

    for (int position = 0; position < inputs.count; position++) {
        lz_rb_call call;
        lz_rb_begin_in(&call, inputs.family);
        lz_rb_narray *array = RTYPEDDATA_DATA(RARRAY_AREF(arrays, position));
        inputs.handles[position] = lz_retain(lz_rb_input(&call, array));
        inputs.family = call.family;
        lz_rb_release_held(&call);
    }
    RB_GC_GUARD(arrays);
    return inputs;
}

void lz_rb_release_inputs(lz_rb_inputs *inputs)
{
    while (inputs->count > 0)
        lz_release(inputs->handles[--inputs->count]);
    xfree(inputs->handles);
}
