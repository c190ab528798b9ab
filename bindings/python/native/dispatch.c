/* ndarray.__array_ufunc__, which NumPy calls for `numpy.exp(x)` and `numpy.float64(2) * x`. A
 * program's call of a ufunc that is ours too goes to that. The package has the methods of a ufunc,
 * its options, and other libraries' calls. */
#include "binding.h"

/* 1 if the running frame is the program's own, else 0, or -1 with an exception. */
static int is_called_by_program(void)
{
    static PyObject *key, *last_program;
    if (!lz_py_intern(&key, "__name__"))
        return -1;
    PyObject *globals = PyEval_GetGlobals();
    PyObject *module = globals ? PyDict_GetItem(globals, key) : NULL;
    if (!module || module == last_program)
        return 1;
    Py_INCREF(module);
    PyObject *ask = lz_py_helper(LZ_PY_IS_PROGRAM);
    PyObject *answer = ask ? PyObject_CallOneArg(ask, module) : NULL;
    int is_program = answer ? answer == Py_True : -1;
    if (is_program > 0)
        Py_XSETREF(last_program, Py_NewRef(module));
    Py_XDECREF(answer);
    Py_DECREF(module);
    return is_program;
}

/* Our ufunc, borrowed, or NULL. That may come with an exception. */
static PyObject *find_namesake(PyObject *ufunc, PyObject *method, PyObject *const *operands,
                               Py_ssize_t count)
{
    if (!PyUnicode_Check(method) || PyUnicode_CompareWithASCIIString(method, "__call__") != 0 ||
        is_called_by_program() <= 0)
        return NULL;
    int kinds = lz_py_kinds_of(operands, count);
    bool is_ours = kinds >= 0 && !(kinds & (LZ_PY_OWN_RULES | LZ_PY_OBJECTS));
    PyObject *namesakes = is_ours ? lz_py_helper(LZ_PY_NAMESAKES) : NULL;
    return namesakes ? PyDict_GetItemWithError(namesakes, ufunc) : NULL;
}

/* The arguments are NumPy's ufunc, the name of its method, and the operands. */
static PyObject *array_ufunc(PyObject *self, PyObject *const *args, Py_ssize_t count,
                             PyObject *names)
{
    PyObject *ours =
        count > 2 && !names ? find_namesake(args[0], args[1], args + 2, count - 2) : NULL;
    if (ours)
        return PyObject_Vectorcall(ours, args + 2, (size_t)count - 2, NULL);
    PyObject *function = PyErr_Occurred() ? NULL : lz_py_helper(LZ_PY_DISPATCH_UFUNC);
    PyObject *method = function ? PyMethod_New(function, self) : NULL;
    PyObject *result = method ? PyObject_Vectorcall(method, args, (size_t)count, names) : NULL;
    Py_XDECREF(method);
    return result;
}

PyMethodDef lz_py_dispatch_methods[] = {
    {"__array_ufunc__", (PyCFunction)(void (*)(void))array_ufunc, METH_FASTCALL | METH_KEYWORDS,
     "__array_ufunc__($self, ufunc, method, /, *inputs, **options)\n--\n\n"
     "`numpy.exp(x)` and `numpy.float32(2) * x` stay on the device."},
    {NULL},
};
