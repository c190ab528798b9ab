/* Writing the .npy format, to files and to memory. */
#include "binding.h"

#include <errno.h>

/* With the system's number, Python picks the subclass: FileNotFoundError and the like. */
static PyObject *raise_for(PyObject *path)
{
    int number = errno;
    if (lz_error_code() != LZ_ERROR_IO || PyErr_Occurred())
        return lz_py_raise();
    lz_error_clear();
    errno = number;
    return PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, path);
}

LZ_PY_FUNCTION(save_npy)
{
    PyObject *path, *encoded;
    LZ_PY_OWNED lz_array *x = NULL;
    if (!PyArg_ParseTuple(args, "OO&:save", &path, lz_py_to_array, &x) ||
        !PyUnicode_FSConverter(path, &encoded))
        return NULL;
    bool is_saved = lz_save_npy(PyBytes_AS_STRING(encoded), x) == LZ_OK;
    PyObject *none = is_saved ? Py_NewRef(Py_None) : raise_for(path);
    Py_DECREF(encoded);
    return none;
}

LZ_PY_FUNCTION(to_npy)
{
    LZ_PY_OWNED lz_array *x = NULL;
    if (!PyArg_ParseTuple(args, "O&:save", lz_py_to_array, &x))
        return NULL;
    size_t size;
    void *contents = lz_to_npy(x, &size);
    if (!contents)
        return lz_py_raise();
    PyObject *bytes = PyBytes_FromStringAndSize(contents, (Py_ssize_t)size);
    lz_free(contents);
    return bytes;
}

PyMethodDef lz_py_file_functions[] = {LZ_PY_ENTRY(save_npy), LZ_PY_ENTRY(to_npy), {NULL}};
