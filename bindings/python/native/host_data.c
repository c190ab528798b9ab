/* Arrays of the host's data in its common forms: a C-ordered NumPy array, a number, and nested
 * lists of numbers and elements. The package converts the rest through NumPy. No Python code runs
 * while a list is read, so it cannot change. */
#include "binding.h"

static lz_array *from_numpy(PyObject *array, lz_dtype wanted, lz_device *device)
{
    PyObject *described = lz_py_dtype_of_numpy(array);
    lz_dtype dtype = LZ_AUTO;
    bool is_plain = described && lz_py_kinds_of_dtype(described) == 0 &&
                    lz_py_to_dtype(described, &dtype) && (!wanted || wanted == dtype);
    Py_XDECREF(described);
    Py_buffer view;
    if (!is_plain || PyObject_GetBuffer(array, &view, PyBUF_STRIDES) < 0)
        return NULL;
    lz_array *result = NULL;
    if (view.ndim <= LZ_MAX_RANK && PyBuffer_IsContiguous(&view, 'C') &&
        (device || lz_py_to_device(Py_None, &device))) {
        int64_t shape[LZ_MAX_RANK];
        for (int axis = 0; axis < view.ndim; axis++)
            shape[axis] = view.shape[axis];
        if (!(result = lz_from_host(device, dtype, view.ndim, shape, view.buf)))
            lz_py_raise();
    }
    PyBuffer_Release(&view);
    return result;
}

/* ---- Lists: the first pass finds the shape, the dtype and the device ---- */

typedef struct survey {
    lz_py_shape shape;
    int64_t size;
    lz_dtype dtype;
    lz_device *device;   /* of the arrays among the leaves, or NULL */
    int64_t array_count; /* of those that are not scalars, and so may not be on the host */
} survey;

static bool is_list(PyObject *object)
{
    return PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

static bool is_gathered(lz_dtype dtype)
{
    return dtype == LZ_FLOAT64 || dtype == LZ_INT64 || dtype == LZ_FLOAT32 || dtype == LZ_INT32 ||
           dtype == LZ_BOOL;
}

/* LZ_AUTO for anything but a number of such a dtype. */
static lz_dtype survey_leaf(survey *found, PyObject *leaf)
{
    if (PyFloat_CheckExact(leaf) || lz_py_has_type(leaf, LZ_PY_NUMPY_FLOAT64))
        return LZ_FLOAT64;
    if (PyLong_CheckExact(leaf)) {
        int overflow;
        PyLong_AsLongLongAndOverflow(leaf, &overflow);
        return overflow ? LZ_AUTO : LZ_INT64;
    }
    if (!lz_py_is_array(leaf)) {
        if (lz_py_has_type(leaf, LZ_PY_NUMPY_INT64))
            return LZ_INT64;
        return PyBool_Check(leaf) ? LZ_BOOL : LZ_AUTO;
    }
    const lz_py_array *x = (lz_py_array *)leaf;
    lz_device *device = lz_py_device_of(leaf);
    if (lz_ndim(x->handle) > 0 || (found->device && found->device != device))
        return LZ_AUTO;
    found->device = device;
    found->array_count += !x->scalar_device;
    return is_gathered(lz_dtype_of(x->handle)) ? lz_dtype_of(x->handle) : LZ_AUTO;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the rank */
static bool survey_items(survey *found, PyObject *list, int axis)
{
    if (!is_list(list) || PySequence_Fast_GET_SIZE(list) != found->shape.lengths[axis])
        return false;
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(list); i++) {
        PyObject *item = PySequence_Fast_GET_ITEM(list, i);
        if (axis + 1 < found->shape.rank) {
            if (!survey_items(found, item, axis + 1))
                return false;
            continue;
        }
        lz_dtype dtype = survey_leaf(found, item);
        if (!dtype)
            return false;
        if (dtype != found->dtype)
            found->dtype = lz_promote_types(found->dtype, dtype);
    }
    return true;
}

/* Lists that share their items can stand for more elements than memory holds. */
enum { MOST_LISTED = INT32_MAX };

static bool survey_list(survey *found, PyObject *list)
{
    found->shape.rank = 0;
    found->size = 1;
    found->dtype = LZ_BOOL;
    found->device = NULL;
    found->array_count = 0;
    for (PyObject *first = list; is_list(first); first = PySequence_Fast_GET_ITEM(first, 0)) {
        Py_ssize_t length = PySequence_Fast_GET_SIZE(first);
        if (found->shape.rank == LZ_MAX_RANK || length == 0 || length > MOST_LISTED ||
            (found->size *= length) > MOST_LISTED)
            return false;
        found->shape.lengths[found->shape.rank++] = length;
    }
    if (found->shape.rank > 0)
        return survey_items(found, list, 0);
    return (found->dtype = survey_leaf(found, list)) != LZ_AUTO;
}

/* ---- The second stores the numbers, and notes where the arrays go ---- */

typedef struct placed_array {
    lz_array *handle; /* owned */
    int64_t position;
} placed_array;

typedef struct gathering {
    lz_dtype dtype;
    void *values;
    placed_array *arrays;
    int64_t count, array_count;
} gathering;

static void store_float(gathering *into, double value)
{
    if (into->dtype == LZ_FLOAT64)
        ((double *)into->values)[into->count++] = value;
    else
        ((float *)into->values)[into->count++] = (float)value;
}

static void store_integer(gathering *into, int64_t value)
{
    if (into->dtype == LZ_INT64)
        ((int64_t *)into->values)[into->count++] = value;
    else if (into->dtype == LZ_INT32)
        ((int32_t *)into->values)[into->count++] = (int32_t)value;
    else if (into->dtype == LZ_BOOL)
        ((bool *)into->values)[into->count++] = value != 0;
    else
        store_float(into, (double)value);
}

static void gather_element(gathering *into, const lz_py_array *x)
{
    double real = 0;
    int64_t whole = 0;
    if (!x->scalar_device) {
        into->arrays[into->array_count++] = (placed_array){lz_retain(x->handle), into->count};
        store_integer(into, 0);
    } else if (lz_dtype_kind(lz_dtype_of(x->handle)) == LZ_KIND_FLOAT) {
        lz_read_float(x->handle, &real);
        store_float(into, real);
    } else {
        lz_read_int(x->handle, &whole);
        store_integer(into, whole);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the rank */
static void gather(gathering *into, PyObject *item)
{
    if (is_list(item)) {
        for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(item); i++)
            gather(into, PySequence_Fast_GET_ITEM(item, i));
    } else if (lz_py_is_array(item)) {
        gather_element(into, (lz_py_array *)item);
    } else if (!PyLong_Check(item) && PyFloat_Check(item)) {
        store_float(into, PyFloat_AS_DOUBLE(item));
    } else {
        store_integer(into, PyLong_AsLongLong(item));
    }
}

/* The core copies an element that the host has, and records the write of any other. */
static lz_status write_element(lz_array *x, placed_array element)
{
    lz_index_item items[LZ_MAX_RANK];
    lz_py_unravel(x, element.position, items);
    return lz_index_assign(x, lz_ndim(x), items, element.handle);
}

static lz_array *assemble(const survey *found, const gathering *from)
{
    lz_array *x = lz_from_host(found->device, from->dtype, found->shape.rank, found->shape.lengths,
                               from->values);
    for (int64_t i = 0; i < from->array_count; i++) {
        if (x && write_element(x, from->arrays[i]) != LZ_OK) {
            lz_release(x);
            x = NULL;
        }
        lz_release(from->arrays[i].handle);
    }
    if (!x)
        lz_py_raise();
    return x;
}

/* Whether no value can be refused, which is NumPy's to do. */
static bool takes_every_value(lz_dtype wanted, lz_dtype found)
{
    return is_gathered(wanted) &&
           (lz_dtype_kind(wanted) == LZ_KIND_FLOAT || lz_promote_types(wanted, found) == wanted);
}

static lz_array *from_list(PyObject *list, lz_dtype wanted, lz_device *device)
{
    survey found;
    if (!survey_list(&found, list) || (wanted && !takes_every_value(wanted, found.dtype)) ||
        (device && found.device && device != found.device))
        return NULL;
    size_t bytes = (size_t)found.size * sizeof(double);
    char *memory = PyMem_Malloc(bytes + ((size_t)found.array_count * sizeof(placed_array)));
    if (!memory)
        return (lz_array *)PyErr_NoMemory();
    gathering values = {wanted ? wanted : found.dtype, memory, (placed_array *)(memory + bytes)};
    gather(&values, list);
    found.device = device ? device : found.device;
    /* With no device there is no array among the values to release. */
    bool has_device = found.device || lz_py_to_device(Py_None, &found.device);
    lz_array *result = has_device ? assemble(&found, &values) : NULL;
    PyMem_Free(memory);
    return result;
}

lz_array *lz_py_from_host_data(PyObject *object, lz_dtype dtype, lz_device *device)
{
    /* Fetching these imports NumPy, which must not happen in the middle of a list. */
    if (!lz_py_helper(LZ_PY_NUMPY_FLOAT64) || !lz_py_helper(LZ_PY_NUMPY_INT64))
        return NULL;
    if (lz_py_has_type(object, LZ_PY_NUMPY_ARRAY))
        return from_numpy(object, dtype, device);
    return lz_py_is_array(object) ? NULL : from_list(object, dtype, device);
}
