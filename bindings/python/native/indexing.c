/* Indexing by functions. */
#include "binding.h"

static PyObject *pick(PyObject *args, __typeof__(lz_take) *function)
{
    PyObject *first, *second;
    int axis;
    LZ_PY_OWNED lz_array *x = NULL;
    LZ_PY_OWNED lz_array *indices = NULL;
    if (!PyArg_ParseTuple(args, "OOi", &first, &second, &axis) ||
        !lz_py_to_pair(first, second, &x, &indices))
        return NULL;
    return lz_py_wrap_result(function(x, indices, axis));
}

LZ_PY_FORWARD(take, pick)
LZ_PY_FORWARD(take_along_axis, pick)

LZ_PY_FUNCTION(put_along_axis)
{
    PyObject *array, *index_object, *value_object;
    int axis;
    if (!PyArg_ParseTuple(args, "O!OOi:put_along_axis", lz_py_array_type, &array, &index_object,
                          &value_object, &axis))
        return NULL;
    lz_array *x = lz_py_handle(array);
    LZ_PY_OWNED lz_array *indices = lz_py_array_operand(index_object, x);
    LZ_PY_OWNED lz_array *value = indices ? lz_py_written_value(value_object, x, false) : NULL;
    return value ? lz_py_none_or_raise(lz_put_along_axis(x, indices, value, axis)) : NULL;
}

PyMethodDef lz_py_indexing_functions[] = {
    LZ_PY_ENTRY(take),
    LZ_PY_ENTRY(take_along_axis),
    LZ_PY_ENTRY(put_along_axis),
    {NULL},
};
