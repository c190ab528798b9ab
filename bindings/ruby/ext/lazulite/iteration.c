/* each and map. Blocks run on the host, and each sees what the blocks before it wrote. */
#include "native.h"

#include <string.h>

/* One read brings all the elements, and serves until the array or a view of it is written. */
typedef struct walk {
    VALUE array;
    VALUE bytes;
    VALUE cursor; /* of an index view that has been written; else nil */
    uint64_t writes;
    lz_dtype dtype;
    size_t element_size;
    lz_rb_shape shape;
    int64_t size, index[LZ_MAX_RANK];
} walk;

static void start(walk *state, VALUE array)
{
    state->array = array;
    state->cursor = Qnil;
    state->writes = lz_rb_owner(lz_rb_get(array))->writes;
    state->bytes = lz_rb_read_bytes(array, &state->shape, &state->dtype);
    state->element_size = lz_dtype_size(state->dtype);
    state->size = RSTRING_LEN(state->bytes) / (long)state->element_size;
    state->index[0] = 0; /* which an array of no dimensions has too */
    for (int axis = 1; axis < state->shape.rank; axis++)
        state->index[axis] = 0;
}

/* An index view is gathered whole after each write, so its elements are reached in its source. */
static VALUE cursor_of(walk *state)
{
    if (NIL_P(state->cursor) && lz_rb_get(state->array)->selection)
        state->cursor = rb_class_new_instance(1, &state->array, LZ_RB_SOURCE("Cursor"));
    return state->cursor;
}

static VALUE element_at(walk *state, int64_t position)
{
    if (lz_rb_owner(lz_rb_get(state->array))->writes == state->writes)
        return lz_rb_unpack(RSTRING_PTR(state->bytes) + (size_t)position * state->element_size,
                            state->dtype);
    VALUE flat = LL2NUM(position), cursor = cursor_of(state);
    return NIL_P(cursor) ? lz_rb_get_element(state->array, 1, &flat)
                         : rb_funcall(cursor, rb_intern("[]"), 1, flat);
}

static void write_at(walk *state, int64_t position, VALUE number)
{
    VALUE flat = LL2NUM(position), cursor = cursor_of(state);
    if (NIL_P(cursor))
        lz_rb_set_element(state->array, 1, &flat, number);
    else
        rb_funcall(cursor, rb_intern("[]="), 2, flat, number);
}

/* An Array of the element and its index on each axis. It moves the index on. */
static VALUE with_index(walk *state, VALUE element)
{
    int rank = state->shape.rank, count = rank > 0 ? rank : 1;
    VALUE items[1 + LZ_MAX_RANK] = {element};
    for (int axis = 0; axis < count; axis++)
        items[1 + axis] = LL2NUM(state->index[axis]);
    for (int axis = rank - 1; axis >= 0 && ++state->index[axis] == state->shape.lengths[axis];
         axis--)
        state->index[axis] = 0;
    return rb_ary_new_from_values(1 + count, items);
}

static VALUE yield_at(walk *state, int64_t position, bool gives_index)
{
    VALUE element = element_at(state, position);
    return rb_yield(gives_index ? with_index(state, element) : element);
}

static VALUE each(VALUE self, bool gives_index)
{
    walk state;
    start(&state, self);
    for (int64_t position = 0; position < state.size; position++)
        yield_at(&state, position, gives_index);
    RB_GC_GUARD(state.bytes);
    return self;
}

static VALUE map(VALUE self, bool gives_index)
{
    walk state;
    start(&state, self);
    if (lz_rb_get(self)->inplace) {
        for (int64_t position = 0; position < state.size; position++)
            write_at(&state, position, yield_at(&state, position, gives_index));
        RB_GC_GUARD(state.bytes);
        return self;
    }

    /* Each result takes the place of its element, which has been read by then. */
    for (int64_t position = 0; position < state.size; position++) {
        lz_rb_element result;
        lz_rb_pack(yield_at(&state, position, gives_index), state.dtype, &result);
        memcpy(RSTRING_PTR(state.bytes) + (size_t)position * state.element_size, &result,
               state.element_size);
    }
    VALUE result = lz_rb_upload(lz_rb_type_like(lz_rb_get(self)), &state.shape,
                                RSTRING_PTR(state.bytes), self);
    RB_GC_GUARD(state.bytes);
    return result;
}

static VALUE enumerator_size(VALUE self, VALUE arguments, VALUE enumerator)
{
    return LL2NUM(lz_size(lz_rb_get(self)->handle));
}

#define METHODS(X)                                                                                 \
    X(each, each, false)                                                                           \
    X(each_with_index, each, true)                                                                 \
    X(map, map, false)                                                                             \
    X(map_with_index, map, true)

#define IMPLEMENT(name, loop, gives_index)                                                         \
    static VALUE narray_##name(VALUE self)                                                         \
    {                                                                                              \
        RETURN_SIZED_ENUMERATOR(self, 0, NULL, enumerator_size);                                   \
        return loop(self, gives_index);                                                            \
    }
METHODS(IMPLEMENT)
#undef IMPLEMENT

void lz_rb_init_iteration(void)
{
#define DEFINE(name, loop, gives_index)                                                            \
    rb_define_method(lz_rb_narray_class, #name, narray_##name, 0);
    METHODS(DEFINE)
#undef DEFINE
}
