/* Finds the arguments of a call that NumPy may have to see. The package judges each type, and each
 * dtype, once. */
#include "binding.h"

enum { TOO_DEEP = -2 };

/* The keys are held, so that an address keeps its meaning. */
static int judge(PyObject *key)
{
    enum { KEPT = 61 };
    static PyObject *keys[KEPT];
    static int answers[KEPT];
    size_t slot = (uintptr_t)key % KEPT;
    if (keys[slot] == key)
        return answers[slot];
    PyObject *helper = lz_py_helper(LZ_PY_OPERAND_KIND);
    PyObject *answer = helper ? PyObject_CallOneArg(helper, key) : NULL;
    if (!answer)
        return -1;
    int kind = (int)PyLong_AsLong(answer);
    Py_DECREF(answer);
    answers[slot] = kind;
    Py_XSETREF(keys[slot], Py_NewRef(key));
    return kind;
}

static int kinds_of_host_array(PyObject *array)
{
    static PyObject *name;
    if (!name && !(name = PyUnicode_InternFromString("dtype")))
        return -1;
    PyObject *dtype = PyObject_GetAttr(array, name);
    if (!dtype)
        return -1;
    int kind = judge(dtype);
    Py_DECREF(dtype);
    return kind < 0 ? kind : kind | LZ_PY_HOST_ARRAY;
}

/* As in ">u2" and ">c16". */
static bool spells_swapped_dtype(PyObject *text)
{
    Py_ssize_t length = PyUnicode_GET_LENGTH(text);
    return length >= 2 && length <= 4 &&
           PyUnicode_READ_CHAR(text, 0) == (PY_LITTLE_ENDIAN ? '>' : '<');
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
    if (PyUnicode_Check(object))
        return spells_swapped_dtype(object) ? LZ_PY_SWAPPED : 0;
    int kind = judge((PyObject *)Py_TYPE(object));
    if (kind == LZ_PY_HOST_ARRAY)
        return kinds_of_host_array(object);
    return kind == LZ_PY_DTYPE ? judge(object) : kind;
}

/* A list that holds itself is left to the function, which refuses it. */
int lz_py_kinds_of_other(PyObject *object)
{
    int kinds = kinds_of(object, LZ_MAX_RANK + 1);
    return kinds == TOO_DEEP ? 0 : kinds;
}

LZ_PY_FUNCTION(operand_kinds)
{
    int kinds = lz_py_kinds_of(PySequence_Fast_ITEMS(args), PyTuple_GET_SIZE(args));
    return kinds < 0 ? NULL : PyLong_FromLong(kinds);
}

PyMethodDef lz_py_operand_kind_functions[] = {LZ_PY_ENTRY(operand_kinds), {NULL}};
