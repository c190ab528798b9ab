/* Sorting and searching. */
#include "binding.h"

static PyObject *order(PyObject *args, __typeof__(lz_sort) *function)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int axis, descending;
    if (!PyArg_ParseTuple(args, "O&ip", lz_py_to_array, &x, &axis, &descending))
        return NULL;
    return lz_py_wrap(function(x, axis, descending ? LZ_DESCENDING : 0));
}

LZ_PY_FORWARD(sort, order)
LZ_PY_FORWARD(argsort, order)

/* The places come as the bytes of int64, since there may be any number of them. */
static PyObject *part(PyObject *args, __typeof__(lz_partition) *function)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int axis;
    Py_buffer places;
    if (!PyArg_ParseTuple(args, "O&iy*", lz_py_to_array, &x, &axis, &places))
        return NULL;
    int count = (int)Py_MIN(places.len / (Py_ssize_t)sizeof(int64_t), INT_MAX);
    lz_array *result = function(x, count, places.buf, axis);
    PyBuffer_Release(&places);
    return lz_py_wrap(result);
}

LZ_PY_FORWARD(partition, part)
LZ_PY_FORWARD(argpartition, part)

LZ_PY_FUNCTION(isin)
{
    PyObject *first, *second;
    LZ_PY_OWNED lz_array *x = NULL;
    LZ_PY_OWNED lz_array *members = NULL;
    if (!PyArg_ParseTuple(args, "OO:isin", &first, &second) ||
        !lz_py_to_pair(first, second, &x, &members))
        return NULL;
    return lz_py_wrap_result(lz_isin(x, members));
}

LZ_PY_FUNCTION(searchsorted)
{
    LZ_PY_OWNED lz_array *sorted = NULL;
    PyObject *object;
    int is_right;
    if (!PyArg_ParseTuple(args, "O&Op:searchsorted", lz_py_to_array, &sorted, &object, &is_right))
        return NULL;
    LZ_PY_OWNED lz_array *values = lz_py_operand(object, sorted);
    if (!values)
        return NULL;
    return lz_py_wrap_result(lz_searchsorted(sorted, values, is_right ? LZ_SIDE_RIGHT : 0));
}

/* The values, then those of the indices, the inverse and the counts that are asked for. With
 * an axis, the values are slices. */
LZ_PY_FUNCTION(unique)
{
    enum { OUTPUTS = 4 };
    LZ_PY_OWNED lz_array *x = NULL;
    int equal_nan, axis = -1, is_wanted[OUTPUTS] = {1};
    if (!PyArg_ParseTuple(args, "O&pppp|i:unique", lz_py_to_array, &x, &equal_nan, &is_wanted[1],
                          &is_wanted[2], &is_wanted[3], &axis))
        return NULL;

    lz_array *outputs[OUTPUTS];
    lz_array **places[OUTPUTS];
    int count = 0;
    for (int i = 0; i < OUTPUTS; i++)
        places[i] = is_wanted[i] ? &outputs[count++] : NULL;
    unsigned flags = equal_nan ? LZ_EQUAL_NAN : 0;
    lz_status status =
        axis < 0 ? lz_unique(x, flags, places[0], places[1], places[2], places[3])
                 : lz_unique_slices(x, axis, flags, places[0], places[1], places[2], places[3]);
    if (status != LZ_OK)
        return lz_py_raise();

    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; i < count; i++) {
        PyObject *array = lz_py_wrap(outputs[i]);
        if (tuple && array) {
            PyTuple_SET_ITEM(tuple, i, array);
        } else {
            Py_XDECREF(array);
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

PyMethodDef lz_py_sorting_functions[] = {
    LZ_PY_ENTRY(sort), LZ_PY_ENTRY(argsort),      LZ_PY_ENTRY(partition), LZ_PY_ENTRY(argpartition),
    LZ_PY_ENTRY(isin), LZ_PY_ENTRY(searchsorted), LZ_PY_ENTRY(unique),    {NULL},
};
