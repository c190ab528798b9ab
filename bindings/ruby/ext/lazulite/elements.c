/* Reading and writing one element. Loops do little else, so the usual case makes no lz_rb_call. */
#include "native.h"

/* The index on each axis, if the list is a small Integer in range for each. */
static inline bool is_usual(const lz_rb_narray *array, int count, const VALUE *list,
                            int64_t *position)
{
    if (count != array->rank)
        return false;
    for (int axis = 0; axis < count; axis++) {
        int64_t length = array->shape[axis];
        int64_t index = FIXNUM_P(list[axis]) ? FIX2LONG(list[axis]) : length;
        position[axis] = index < 0 ? index + length : index;
        if ((uint64_t)position[axis] >= (uint64_t)length)
            return false;
    }
    return true;
}

static inline void to_items(int rank, const int64_t *position, lz_index_item *items)
{
    for (int axis = 0; axis < rank; axis++)
        items[axis] = (lz_index_item)LZ_AT(position[axis]);
}

/* False if the host did not have the element. */
static inline bool read_element(lz_array *handle, int rank, const int64_t *position,
                                lz_rb_element *value)
{
    lz_index_item items[LZ_MAX_RANK + 1];
    lz_scalar_room room;
    to_items(rank, position, items);
    lz_array *element = lz_index_in(&room, handle, rank, items);
    if (element && lz_is_scalar(element))
        return lz_read(element, value, sizeof *value) == LZ_OK;

    /* It has come as a copy, which would take a launch to make. */
    lz_release(element);
    items[rank] = (lz_index_item)LZ_ELLIPSIS;
    lz_array *view = lz_index(handle, rank + 1, items);
    lz_read(view, value, sizeof *value);
    lz_release(view);
    return false;
}

static inline VALUE read_at(lz_rb_narray *array, const int64_t *position)
{
    lz_rb_element value;
    lz_dtype dtype = array->dtype;
    int rank = array->rank;
    if (array->selection || lz_rb_owner(array)->freed) {
        lz_rb_call call;
        lz_rb_begin(&call);
        read_element(lz_rb_input(&call, array), rank, position, &value);
        lz_rb_end(&call);
    } else {
        lz_array *handle = lz_rb_borrow(array);
        bool was_known = read_element(handle, rank, position, &value);
        lz_rb_give_back(array, handle);
        if (!was_known || lz_rb_deferred_jump) {
            lz_rb_check();
            lz_rb_pace_collector(0);
        }
    }
    return lz_rb_unpack(&value, dtype);
}

VALUE lz_rb_get_element(VALUE x, int count, const VALUE *list)
{
    lz_rb_narray *array = lz_rb_get(x);
    int64_t position[LZ_MAX_RANK];
    lz_rb_to_position(array->handle, count, list, position);
    return read_at(array, position);
}

static void write_other(lz_array *target, const int64_t *position, lz_dtype dtype,
                        const lz_rb_element *value)
{
    lz_index_item items[LZ_MAX_RANK];
    int rank = lz_ndim(target);
    to_items(rank, position, items);
    lz_array *scalar = lz_scalar(dtype, value);
    lz_index_assign(target, rank, items, scalar);
    lz_release(scalar);
}

#define WRITERS(X)                                                                                 \
    X(LZ_FLOAT64, double, lz_write_float)                                                          \
    X(LZ_FLOAT32, float, lz_write_float)                                                           \
    X(LZ_INT64, int64_t, lz_write_int)                                                             \
    X(LZ_INT32, int32_t, lz_write_int)                                                             \
    X(LZ_INT16, int16_t, lz_write_int)                                                             \
    X(LZ_INT8, int8_t, lz_write_int)                                                               \
    X(LZ_UINT32, uint32_t, lz_write_int)                                                           \
    X(LZ_UINT16, uint16_t, lz_write_int)                                                           \
    X(LZ_UINT8, uint8_t, lz_write_int)                                                             \
    X(LZ_BOOL, uint8_t, lz_write_int)

static inline void write_at(lz_rb_narray *array, const int64_t *position,
                            const lz_rb_element *value)
{
    lz_array *handle = lz_rb_borrow(array);
    switch (array->dtype) {
#define WRITE(name, type, function)                                                                \
    case name:                                                                                     \
        function(handle, array->rank, position, *(const type *)value);                             \
        break;
        WRITERS(WRITE)
#undef WRITE
    default:
        write_other(handle, position, array->dtype, value);
    }
    lz_rb_give_back(array, handle);
    lz_rb_owner(array)->writes++;
    lz_rb_check();
}

void lz_rb_set_element(VALUE x, int count, const VALUE *list, VALUE number)
{
    lz_rb_element value;
    lz_rb_pack(number, lz_rb_get(x)->dtype, &value);
    lz_rb_narray *array = lz_rb_get_writable(x);
    int64_t position[LZ_MAX_RANK];
    lz_rb_to_position(array->handle, count, list, position);
    write_at(array, position, &value);
}

static VALUE narray_get(int argc, VALUE *argv, VALUE self)
{
    lz_rb_narray *array = lz_rb_get(self);
    bool gives_numbers = array->family == LZ_RB_NUMO || lz_rb_gives_numbers(array->family);
    int64_t position[LZ_MAX_RANK];
    if (gives_numbers && is_usual(array, argc, argv, position))
        return read_at(array, position);
    return lz_rb_get_subscripts(self, argc, argv, gives_numbers);
}

static VALUE narray_set(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
    VALUE number = argv[argc - 1];
    lz_rb_narray *array = lz_rb_get_writable(self);
    int64_t position[LZ_MAX_RANK];
    if ((FIXNUM_P(number) || FLONUM_P(number)) && !array->selection &&
        is_usual(array, argc - 1, argv, position)) {
        lz_rb_element value;
        lz_rb_pack(number, array->dtype, &value);
        write_at(array, position, &value);
    } else {
        lz_rb_set_subscripts(self, argc - 1, argv, number);
    }
    return number;
}

void lz_rb_init_elements(void)
{
    rb_define_method(lz_rb_narray_class, "[]", narray_get, -1);
    rb_define_method(lz_rb_narray_class, "[]=", narray_set, -1);
}
