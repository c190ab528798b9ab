/* Finds the arguments of a call that NumPy may have to see. The package judges each type, and each
 * dtype, once. */
#include "binding.h"

enum { TOO_DEEP = -2, KEPT = 61 };

/* The answers of one of the package's functions. The keys are held, so that an address keeps its
 * meaning. */
typedef struct verdicts {
    lz_py_helper_name judge;
    PyObject *keys[KEPT];
    int answers[KEPT];
} verdicts;

static verdicts on_types = {LZ_PY_OPERAND_KIND}, on_dtypes = {LZ_PY_DTYPE_KIND};

static int judge(verdicts *known, PyObject *key)
{
    size_t slot = (uintptr_t)key % KEPT;
    if (known->keys[slot] == key)
        return known->answers[slot];
    PyObject *helper = lz_py_helper(known->judge);
    PyObject *answer = helper ? PyObject_CallOneArg(helper, key) : NULL;
    if (!answer)
        return -1;
    int kind = (int)PyLong_AsLong(answer);
    Py_DECREF(answer);
    known->answers[slot] = kind;
    Py_XSETREF(known->keys[slot], Py_NewRef(key));
    return kind;
}

PyObject *lz_py_dtype_of_numpy(PyObject *array)
{
    static PyObject *name;
    return lz_py_intern(&name, "dtype") ? PyObject_GetAttr(array, name) : NULL;
}

static int kinds_of_host_array(PyObject *array)
{
    PyObject *dtype = lz_py_dtype_of_numpy(array);
    if (!dtype)
        return -1;
    int kind = judge(&on_dtypes, dtype);
    Py_DECREF(dtype);
    return kind < 0 ? kind : kind | LZ_PY_HOST_ARRAY;
}

static int kinds_of(PyObject *object, int depth);

/* Judging an item may run code that changes the list. */
static int kinds_of_items(PyObject *sequence, int depth)
{
    if (depth == 0)
        return TOO_DEEP;
    int kinds = 0;
    for (Py_ssize_t i = 0; kinds >= 0 && i < PySequence_Fast_GET_SIZE(sequence); i++) {
        PyObject *item = PySequence_Fast_GET_ITEM(sequence, i);
        int overflow = 0;
        if (PyLong_CheckExact(item))
            PyLong_AsLongLongAndOverflow(item, &overflow);
        if (overflow || item == Py_None)
            kinds |= LZ_PY_OBJECTS;
        if (lz_py_is_ordinary(item))
            continue;
        Py_INCREF(item);
        int more = kinds_of(item, depth - 1);
        Py_DECREF(item);
        kinds = more < 0 ? more : kinds | more;
    }
    return kinds;
}

static int kinds_of(PyObject *object, int depth)
{
    if (lz_py_is_list_or_tuple(object))
        return kinds_of_items(object, depth);
    if (object == Py_None)
        return LZ_PY_NONE;
    int kind = judge(&on_types, (PyObject *)Py_TYPE(object));
    if (kind == LZ_PY_HOST_ARRAY)
        return kinds_of_host_array(object);
    return kind == LZ_PY_DTYPE ? judge(&on_dtypes, object) : kind;
}

/* A list that holds itself is left to the function, which refuses it. */
int lz_py_kinds_of_other(PyObject *object)
{
    int kinds = kinds_of(object, LZ_MAX_RANK + 1);
    return kinds == TOO_DEEP ? 0 : kinds;
}

int lz_py_kinds_of_dtype(PyObject *object)
{
    if (PyUnicode_Check(object) || PyType_Check(object))
        return judge(&on_dtypes, object);
    if (lz_py_is_list_or_tuple(object) || PyDict_Check(object) || PyBytes_Check(object))
        return LZ_PY_HOST_DTYPE;
    int kinds = lz_py_kinds_of_other(object);
    return kinds < 0 ? kinds : kinds & ~(LZ_PY_OBJECTS | LZ_PY_NONE);
}

bool lz_py_are_all_numbers(PyObject *const *objects, Py_ssize_t count)
{
    PyObject *numpy_scalar = lz_py_helper(LZ_PY_NUMPY_SCALAR);
    if (!numpy_scalar)
        PyErr_Clear(); /* the call that follows needs NumPy too, and reports it */
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *each = objects[i];
        if (!PyFloat_Check(each) && !PyLong_Check(each) && !PyComplex_Check(each) &&
            each != Py_None &&
            !(numpy_scalar && PyObject_TypeCheck(each, (PyTypeObject *)numpy_scalar)))
            return false;
    }
    return true;
}

LZ_PY_FUNCTION(operand_kinds)
{
    int kinds = lz_py_kinds_of(PySequence_Fast_ITEMS(args), PyTuple_GET_SIZE(args));
    return kinds < 0 ? NULL : PyLong_FromLong(kinds);
}

PyMethodDef lz_py_operand_kind_functions[] = {LZ_PY_ENTRY(operand_kinds), {NULL}};
