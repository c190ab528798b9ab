/* x[key]: turns a key into the core's index items. */
#include "binding.h"

/* Each axis of the array and of the result takes at most one item, and an ellipsis one more. */
enum { MAX_ITEMS = 2 * LZ_MAX_RANK + 1 };

typedef struct parsed_key {
    int count;
    lz_index_item items[MAX_ITEMS]; /* their arrays are owned */
    uint64_t elements;              /* bit i: item i is an array that stands for a NumPy integer */
} parsed_key;

static void release_key(parsed_key *key)
{
    for (int i = 0; i < key->count; i++) {
        if (key->items[i].array)
            lz_release(key->items[i].array);
    }
}

#define OWNED_KEY(name)                                                                            \
    __attribute__((cleanup(release_key))) parsed_key name;                                         \
    (name).count = 0

static inline bool read_small_bound(PyObject *object, int64_t *bound)
{
    *bound = LZ_NONE;
    return LZ_PY_USUALLY(object == Py_None) || lz_py_read_small(object, bound);
}

static inline bool read_small_slice(PyObject *object, lz_index_item *item)
{
    const PySliceObject *slice = (PySliceObject *)object;
    item->kind = LZ_INDEX_SLICE;
    return read_small_bound(slice->start, &item->start) &&
           read_small_bound(slice->stop, &item->stop) && read_small_bound(slice->step, &item->step);
}

/* An element that the host knows, and that int64 holds. */
LZ_PY_APART static bool read_known_integer(const lz_py_array *element, int64_t *value)
{
    return element->home && lz_dtype_kind(lz_dtype_of(element->handle)) == LZ_KIND_SIGNED &&
           lz_read_int(element->handle, value) == LZ_OK;
}

/* An array's handle is borrowed. */
static inline bool read_plain_item(PyObject *object, lz_index_item *item)
{
    item->kind = LZ_INDEX_INTEGER;
    if (lz_py_read_small(object, &item->start))
        return true;
    if (PySlice_Check(object))
        return read_small_slice(object, item);
    if (lz_py_is_array(object)) {
        if (lz_py_is_element(object))
            return read_known_integer((lz_py_array *)object, &item->start);
        *item = (lz_index_item)LZ_BY(lz_py_handle(object));
        return true;
    }
    item->kind = object == Py_None ? LZ_INDEX_NEW_AXIS : LZ_INDEX_ELLIPSIS;
    return object == Py_None || object == Py_Ellipsis;
}

/* The count of items in a key of small integers, slices of those, arrays, None and an ellipsis;
 * else -1. */
static inline int read_plain_key(PyObject *object, lz_index_item items[LZ_MAX_RANK])
{
    if (!PyTuple_CheckExact(object))
        return read_plain_item(object, items) ? 1 : -1;
    Py_ssize_t count = PyTuple_GET_SIZE(object);
    if (count > LZ_MAX_RANK)
        return -1;
    for (int i = 0; i < count; i++) {
        if (!read_plain_item(PyTuple_GET_ITEM(object, i), &items[i]))
            return -1;
    }
    return (int)count;
}

/* Bounds past 64 bits are clamped, short of the value that means "left out". */
static bool parse_bound(PyObject *object, int64_t *bound)
{
    if (object == Py_None) {
        *bound = LZ_NONE;
        return true;
    }
    Py_ssize_t value = PyNumber_AsSsize_t(object, NULL);
    *bound = Py_MAX(value, LZ_NONE + 1);
    return value != -1 || !PyErr_Occurred();
}

static bool parse_slice(PySliceObject *slice, lz_index_item *item)
{
    item->kind = LZ_INDEX_SLICE;
    return parse_bound(slice->start, &item->start) && parse_bound(slice->stop, &item->stop) &&
           parse_bound(slice->step, &item->step);
}

static bool parse_integer(PyObject *object, lz_index_item *item)
{
    item->kind = LZ_INDEX_INTEGER;
    item->start = PyNumber_AsSsize_t(object, PyExc_IndexError);
    return item->start != -1 || !PyErr_Occurred();
}

static bool refuse(PyObject *object)
{
    PyErr_Format(PyExc_IndexError,
                 "an index is an integer, a slice, an ellipsis, None, or an array of integers or "
                 "bools, not %.100s",
                 Py_TYPE(object)->tp_name);
    return false;
}

static bool parse_array(PyObject *object, const lz_array *x, lz_index_item *item)
{
    lz_array *array = lz_py_array_operand(object, x);
    if (!array)
        return PyErr_ExceptionMatches(PyExc_TypeError) && refuse(object);
    /* An empty list has no dtype of its own. */
    if (lz_size(array) == 0 && lz_py_is_list_or_tuple(object)) {
        LZ_PY_OWNED lz_array *floats = array;
        array = lz_astype(floats, LZ_INT64);
        if (!array)
            return lz_py_raise() != NULL;
    }
    item->kind = LZ_INDEX_ARRAY;
    item->array = array;
    return true;
}

/* NumPy's arrays claim to be integers too, and refuse when asked unless they hold just one. */
static bool parse_other(PyObject *object, const lz_array *x, lz_index_item *item)
{
    if (PyFloat_Check(object) || PyUnicode_Check(object))
        return refuse(object);
    if (!lz_py_is_array(object) && !PyBool_Check(object) && PyIndex_Check(object)) {
        if (parse_integer(object, item))
            return true;
        if (!PyErr_ExceptionMatches(PyExc_TypeError))
            return false;
        PyErr_Clear();
    }
    return parse_array(object, x, item);
}

static bool parse_item(PyObject *object, const lz_array *x, lz_index_item *item)
{
    *item = (lz_index_item){0};
    if (PyLong_CheckExact(object))
        return parse_integer(object, item);
    if (PySlice_Check(object))
        return parse_slice((PySliceObject *)object, item);
    if (object != Py_None && object != Py_Ellipsis)
        return parse_other(object, x, item);
    item->kind = object == Py_None ? LZ_INDEX_NEW_AXIS : LZ_INDEX_ELLIPSIS;
    return true;
}

static bool is_integer_element(PyObject *object)
{
    if (!lz_py_is_array(object) || !lz_py_is_element(object))
        return false;
    lz_kind kind = lz_dtype_kind(lz_dtype_of(lz_py_handle(object)));
    return kind == LZ_KIND_SIGNED || kind == LZ_KIND_UNSIGNED;
}

static bool parse_key(PyObject *object, const lz_array *x, parsed_key *key)
{
    bool is_tuple = PyTuple_Check(object);
    Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(object) : 1;
    if (count > MAX_ITEMS) {
        PyErr_Format(PyExc_IndexError, "%zd indices are too many for an array", count);
        return false;
    }
    key->elements = 0;
    for (; key->count < count; key->count++) {
        PyObject *item = is_tuple ? PyTuple_GET_ITEM(object, key->count) : object;
        if (!parse_item(item, x, &key->items[key->count]))
            return false;
        if (is_integer_element(item))
            key->elements |= UINT64_C(1) << key->count;
    }
    return true;
}

/* Whether the key has no array but for elements. */
static bool is_basic(const parsed_key *key)
{
    for (int i = 0; i < key->count; i++) {
        if (key->items[i].kind == LZ_INDEX_ARRAY && !(key->elements >> i & 1))
            return false;
    }
    return true;
}

/* Whether the key would give a view if its elements were integers. */
static bool asks_for_view(const parsed_key *key, int rank)
{
    bool picks_one = key->count == rank;
    for (int i = 0; i < key->count; i++)
        picks_one = picks_one && (key->elements >> i & 1 || key->items[i].kind == LZ_INDEX_INTEGER);
    return !picks_one && is_basic(key);
}

/* In NumPy, rows[scores.argmax()] is a view, and a write to it must not be lost in a copy. A view
 * needs its position on the host. */
static bool read_elements(parsed_key *key)
{
    for (int i = 0; i < key->count; i++) {
        lz_index_item *item = &key->items[i];
        if (!(key->elements >> i & 1))
            continue;
        if (lz_read_int(item->array, &item->start) != LZ_OK)
            return false;
        if (item->start < 0 && lz_dtype_of(item->array) == LZ_UINT64)
            item->start = INT64_MAX;
        lz_release(item->array);
        *item = (lz_index_item)LZ_AT(item->start);
    }
    return true;
}

LZ_PY_APART static PyObject *read_by_any_key(PyObject *self, PyObject *object)
{
    LZ_PY_OWNED lz_array *x = lz_py_viewable(self);
    if (!x)
        return lz_py_raise();
    OWNED_KEY(key);
    if (!parse_key(object, x, &key))
        return NULL;
    if (key.elements && asks_for_view(&key, lz_ndim(x)) && !read_elements(&key))
        return lz_py_raise();
    lz_array *result = lz_index(x, key.count, key.items);
    bool is_snapshot = result && lz_ndim(result) == 0 && !lz_same_storage(result, x);
    return is_snapshot ? lz_py_wrap_result(result) : lz_py_wrap(result);
}

LZ_PY_FLAT LZ_PY_APART static PyObject *read_by_key(PyObject *self, PyObject *object)
{
    lz_index_item items[LZ_MAX_RANK];
    int count = read_plain_key(object, items);
    if (count < 0)
        return read_by_any_key(self, object);
    lz_array *x = lz_py_handle(self);
    PyObject *result = lz_py_wrap_index(x, count, items);
    /* A result of rank 0 is an element, unless an ellipsis has made it a view. */
    if (result && lz_py_is_element(result))
        ((lz_py_array *)result)->is_result = !lz_same_storage(((lz_py_array *)result)->handle, x);
    return result;
}

/* Each of the usual keys has its own copy of the core's short path, with its choices made. */
#define DEFINE_READER(name, key_kind)                                                              \
    LZ_PY_FLAT LZ_PY_APART static PyObject *name(PyObject *self, PyObject *object)                 \
    {                                                                                              \
        lz_index_item item;                                                                        \
        if (!read_plain_item(object, &item) || item.kind != (key_kind))                            \
            return read_by_any_key(self, object);                                                  \
        return lz_py_wrap_index(lz_py_handle(self), 1, &item);                                     \
    }
DEFINE_READER(read_by_integer, LZ_INDEX_INTEGER)
DEFINE_READER(read_by_array, LZ_INDEX_ARRAY)

LZ_PY_FLAT LZ_PY_APART static PyObject *read_by_slice(PyObject *self, PyObject *object)
{
    lz_array *x = ((lz_py_array *)self)->handle;
    lz_index_item item;
    if (!read_small_slice(object, &item) || lz_ndim(x) == 0)
        return read_by_any_key(self, object);
    return lz_py_wrap(lz_slice(x, 0, item.start, item.stop, item.step));
}

static PyObject *array_subscript(PyObject *self, PyObject *object)
{
    if (PySlice_Check(object))
        return read_by_slice(self, object);
    if (lz_py_is_element(self))
        return read_by_any_key(self, object);
    if (PyLong_CheckExact(object))
        return read_by_integer(self, object);
    bool is_array = lz_py_is_array(object) && !lz_py_is_element(object);
    return is_array ? read_by_array(self, object) : read_by_key(self, object);
}

static inline int status_of(lz_status status)
{
    if (status == LZ_OK)
        return 0;
    lz_py_raise();
    return -1;
}

LZ_PY_APART static int write_by_any_key(PyObject *self, PyObject *object, PyObject *new_value)
{
    if (!new_value) {
        PyErr_SetString(PyExc_ValueError, "the elements of an array cannot be deleted");
        return -1;
    }
    lz_array *x = lz_py_handle(self);
    OWNED_KEY(key);
    if (!parse_key(object, x, &key))
        return -1;
    LZ_PY_OWNED lz_array *value = lz_py_written_value(new_value, x, is_basic(&key));
    return value ? status_of(lz_index_assign(x, key.count, key.items, value)) : -1;
}

/* A float or an element may not fit an array of integers, which the general path checks. */
static inline bool is_plain_float(PyObject *value, const lz_array *x)
{
    if (!value || !PyFloat_CheckExact(value))
        return false;
    lz_kind kind = lz_dtype_kind(lz_dtype_of(x));
    if (LZ_PY_USUALLY(kind >= LZ_KIND_FLOAT))
        return true;
    double number = PyFloat_AS_DOUBLE(value);
    double least = kind == LZ_KIND_SIGNED ? INT8_MIN : 0;
    return number >= least && number <= INT8_MAX;
}

static inline bool needs_no_check(PyObject *value, const lz_array *x)
{
    if (!lz_py_is_array(value))
        return !PyFloat_CheckExact(value) || is_plain_float(value, x);
    return lz_dtype_of(((lz_py_array *)value)->handle) == lz_dtype_of(x) ||
           lz_dtype_kind(lz_dtype_of(x)) != LZ_KIND_SIGNED || !lz_py_is_element(value);
}

LZ_PY_FLAT LZ_PY_APART static int write_by_key(PyObject *self, PyObject *object, PyObject *value)
{
    lz_array *x = lz_py_handle(self);
    lz_index_item items[LZ_MAX_RANK];
    lz_scalar_room room;
    int count = read_plain_key(object, items);
    bool is_plain = count >= 0 && value && needs_no_check(value, x);
    lz_array *operand = is_plain ? lz_py_plain_operand(value, x, &room) : NULL;
    return operand ? status_of(lz_index_assign(x, count, items, operand))
                   : write_by_any_key(self, object, value);
}

LZ_PY_FLAT LZ_PY_APART static int fill_slice(PyObject *self, PyObject *object, PyObject *value)
{
    lz_index_item item;
    lz_scalar_room room;
    if (!is_plain_float(value, ((lz_py_array *)self)->handle) || !read_small_slice(object, &item))
        return write_by_key(self, object, value);
    return status_of(lz_index_assign(lz_py_handle(self), 1, &item,
                                     lz_float_in(&room, PyFloat_AS_DOUBLE(value))));
}

/* `position` has an index for each axis. */
static inline int write_at(PyObject *self, PyObject *object, PyObject *value, int rank,
                           const int64_t *position)
{
    lz_array *x = ((lz_py_array *)self)->handle;
    int64_t integer;
    if (is_plain_float(value, x))
        return status_of(lz_write_float(x, rank, position, PyFloat_AS_DOUBLE(value)));
    if (value && lz_py_read_small(value, &integer))
        return status_of(lz_write_int(x, rank, position, integer));
    return write_by_key(self, object, value);
}

LZ_PY_FLAT LZ_PY_APART static int write_by_tuple(PyObject *self, PyObject *object, PyObject *value)
{
    int64_t position[LZ_MAX_RANK];
    int rank = lz_ndim(lz_py_handle(self));
    if (PyTuple_GET_SIZE(object) != rank)
        return write_by_key(self, object, value);
    for (int axis = 0; axis < rank; axis++)
        if (!lz_py_read_small(PyTuple_GET_ITEM(object, axis), &position[axis]))
            return write_by_key(self, object, value);
    return write_at(self, object, value, rank, position);
}

LZ_PY_FLAT static int array_assign_subscript(PyObject *self, PyObject *object, PyObject *value)
{
    int64_t index;
    if (lz_py_read_small(object, &index) && lz_ndim(((lz_py_array *)self)->handle) == 1)
        return write_at(self, object, value, 1, &index);
    if (PySlice_Check(object))
        return fill_slice(self, object, value);
    return (PyTuple_CheckExact(object) ? write_by_tuple : write_by_key)(self, object, value);
}

static Py_ssize_t array_length(PyObject *self)
{
    lz_array *x = lz_py_handle(self);
    if (lz_ndim(x) > 0)
        return lz_shape(x)[0];
    PyErr_SetString(PyExc_TypeError, "an array of rank 0 has no length");
    return -1;
}

const PyType_Slot lz_py_subscript_slots[] = {
    {Py_mp_subscript, array_subscript},
    {Py_mp_ass_subscript, array_assign_subscript},
    {Py_mp_length, array_length},
    {0},
};

LZ_PY_FUNCTION(index_update)
{
    PyObject *array, *key_object, *value_object;
    const char *op;
    if (!PyArg_ParseTuple(args, "O!OsO:at", lz_py_array_type, &array, &key_object, &op,
                          &value_object))
        return NULL;
    lz_array *x = lz_py_handle(array);
    OWNED_KEY(key);
    if (!parse_key(key_object, x, &key))
        return NULL;
    LZ_PY_OWNED lz_array *value = lz_py_operand(value_object, x);
    if (!value)
        return NULL;
    lz_status status = lz_index_update(x, key.count, key.items, lz_op_from_name(op), value);
    return lz_py_none_or_raise(status);
}

PyMethodDef lz_py_subscript_functions[] = {LZ_PY_ENTRY(index_update), {NULL}};
