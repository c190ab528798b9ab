/* The type _core.shortcut: a function of the package whose usual calls stay in C. It is a method
 * too, when it is put on the array type. */
#include "binding.h"

#include <structmember.h>

typedef struct shortcut {
    PyObject ob_base;
    vectorcallfunc call;
    PyObject *attributes;
    PyObject *function;
    const lz_py_plain_call *plain_call;
} shortcut;

static PyObject *shortcut_call(PyObject *object, PyObject *const *args, size_t flagged_count,
                               PyObject *names)
{
    const shortcut *self = (const shortcut *)object;
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    bool has_array = count > 0 && lz_py_is_array(args[0]) && !lz_py_is_element(args[0]);
    if (has_array ? self->plain_call->takes_array : count > 0 && self->plain_call->takes_other) {
        lz_py_call call = {args[0], has_array ? lz_py_handle(args[0]) : NULL, args + 1, count - 1,
                           names};
        PyObject *result = self->plain_call->serve(&call);
        if (result || PyErr_Occurred())
            return result;
    }
    return PyObject_Vectorcall(self->function, args, flagged_count, names);
}

static PyObject *shortcut_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *keyword_names[] = {"", "", NULL};
    PyObject *function;
    const char *name;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!s:shortcut", keyword_names,
                                     &PyFunction_Type, &function, &name))
        return NULL;
    const lz_py_plain_call *plain_call = lz_py_find_plain_call(name);
    if (!plain_call)
        return PyErr_Format(PyExc_ValueError, "there is no shortcut named '%s'", name);
    shortcut *self = (shortcut *)type->tp_alloc(type, 0);
    if (self) {
        self->call = shortcut_call;
        self->function = Py_NewRef(function);
        self->plain_call = plain_call;
    }
    return (PyObject *)self;
}

static int shortcut_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((shortcut *)self)->function);
    Py_VISIT(((shortcut *)self)->attributes);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static void shortcut_dealloc(PyObject *object)
{
    shortcut *self = (shortcut *)object;
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->function);
    Py_XDECREF(self->attributes);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyObject *bind(PyObject *self, PyObject *instance, PyObject *Py_UNUSED(owner))
{
    return !instance || instance == Py_None ? Py_NewRef(self) : PyMethod_New(self, instance);
}

static PyObject *describe(PyObject *self)
{
    return PyObject_Repr(((shortcut *)self)->function);
}

/* It is pickled by name, as a function is. */
static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return PyObject_GetAttrString(((shortcut *)self)->function, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {NULL}};

static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict}, {NULL}};

static PyMemberDef members[] = {
    {"__dictoffset__", T_PYSSIZET, offsetof(shortcut, attributes), READONLY},
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(shortcut, call), READONLY},
    {NULL},
};

PyTypeObject *lz_py_make_shortcut_type(void)
{
    PyType_Slot slots[] = {
        {Py_tp_new, shortcut_new},
        {Py_tp_dealloc, shortcut_dealloc},
        {Py_tp_traverse, shortcut_traverse},
        {Py_tp_call, PyVectorcall_Call},
        {Py_tp_descr_get, bind},
        {Py_tp_repr, describe},
        {Py_tp_methods, methods},
        {Py_tp_getset, properties},
        {Py_tp_members, members},
        {0},
    };
    /* The interpreter specialises the calls of a method only if its type is immutable. */
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL |
                     Py_TPFLAGS_METHOD_DESCRIPTOR | Py_TPFLAGS_IMMUTABLETYPE;
    PyType_Spec spec = {"lazulite._core.shortcut", sizeof(shortcut), 0, flags, slots};
    return (PyTypeObject *)PyType_FromSpec(&spec);
}
