/* Casts, views in another dtype, and promotion. */
#include "binding.h"

LZ_PY_FUNCTION(astype)
{
    LZ_PY_OWNED lz_array *x = NULL;
    lz_dtype dtype;
    if (!PyArg_ParseTuple(args, "O&O&:astype", lz_py_to_array, &x, lz_py_to_dtype, &dtype))
        return NULL;
    return lz_py_wrap(lz_astype(x, dtype));
}

/* What is taken of an element is an element. */
static PyObject *wrap_view(PyObject *array, lz_array *view)
{
    return lz_py_is_element(array) ? lz_py_wrap_result(view) : lz_py_wrap(view);
}

LZ_PY_FUNCTION(view_as)
{
    PyObject *array;
    lz_dtype dtype;
    if (!PyArg_ParseTuple(args, "O!O&:view", lz_py_array_type, &array, lz_py_to_dtype, &dtype))
        return NULL;
    return wrap_view(array, lz_view_as(lz_py_handle(array), dtype));
}

static PyObject *part(PyObject *args, lz_array *(*function)(lz_array *x))
{
    PyObject *array;
    if (!PyArg_ParseTuple(args, "O!", lz_py_array_type, &array))
        return NULL;
    return wrap_view(array, function(lz_py_handle(array)));
}

LZ_PY_FORWARD(view_real, part)
LZ_PY_FORWARD(view_imag, part)

LZ_PY_FUNCTION(promote_types)
{
    lz_dtype a, b;
    if (!PyArg_ParseTuple(args, "O&O&:promote_types", lz_py_to_dtype, &a, lz_py_to_dtype, &b))
        return NULL;
    return lz_py_from_dtype(lz_promote_types(a, b));
}

/* The dtype in which an array of `dtype` combines with a Python number. */
LZ_PY_FUNCTION(promote_with_number)
{
    static const double zero[2];
    lz_dtype dtype;
    LZ_PY_OWNED lz_array *number = NULL;
    if (!PyArg_ParseTuple(args, "O&O&:result_type", lz_py_to_dtype, &dtype, lz_py_to_scalar,
                          &number))
        return NULL;
    LZ_PY_OWNED lz_array *typed = lz_scalar(dtype, zero);
    return lz_py_from_dtype(lz_result_type(2, (lz_array *[]){typed, number}));
}

LZ_PY_FUNCTION(has_dtype)
{
    const char *name;
    if (!PyArg_ParseTuple(args, "s:has_dtype", &name))
        return NULL;
    return PyBool_FromLong(lz_dtype_from_name(name) != LZ_AUTO);
}

PyMethodDef lz_py_dtype_functions[] = {
    LZ_PY_ENTRY(astype),

    LZ_PY_ENTRY(promote_types),
    LZ_PY_ENTRY(promote_with_number),
    LZ_PY_ENTRY(has_dtype),
    LZ_PY_ENTRY(view_as),
    LZ_PY_ENTRY(view_real),
    LZ_PY_ENTRY(view_imag),
    {NULL},
};
