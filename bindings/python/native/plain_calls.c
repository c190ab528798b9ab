/* The usual forms of the functions that loops call most: finding one, and reading its arguments.
 * Each gives what its namesake in the package would, which serves every other form. */
#include "plain_calls.h"

const lz_py_plain_call *lz_py_find_plain_call(const char *name)
{
    const lz_py_plain_call *const tables[] = {lz_py_plain_creation, lz_py_plain_manipulation,
                                              lz_py_plain_numerics};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(tables); i++) {
        for (const lz_py_plain_call *call = tables[i]; call->name; call++)
            if (strcmp(name, call->name) == 0)
                return call;
    }
    return NULL;
}

bool lz_py_bind_names(const lz_py_call *call, int count, const char *const *names,
                      PyObject **values)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(call->names); i++) {
        PyObject *name = PyTuple_GET_ITEM(call->names, i);
        Py_ssize_t at = call->count;
        while (at < count && PyUnicode_CompareWithASCIIString(name, names[at]) != 0)
            at++;
        if (at == count)
            return false;
        values[at] = call->rest[call->count + i];
    }
    return true;
}

bool lz_py_read_dtype(PyObject *object, lz_dtype *dtype)
{
    *dtype = LZ_AUTO;
    if (!object || (!lz_py_is_array(object) && lz_py_to_dtype(object, dtype)))
        return true;
    if (PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_Clear();
    return false;
}
