/* The type _core.gate, which stands before each public function and method. A call with an argument
 * of a kind that it watches for goes to `detour`, with the kinds first. */
#include "binding.h"

#include <structmember.h>

typedef struct gate {
    PyObject ob_base;
    vectorcallfunc call;
    PyObject *attributes;
    PyObject *function, *detour;
    int watched;
} gate;

static PyObject *take_detour(const gate *self, int kinds, PyObject *const *args,
                             size_t flagged_count, PyObject *names)
{
    PyObject *first = kinds < 0 ? NULL : PyLong_FromLong(kinds & self->watched);
    PyObject *method = first ? PyMethod_New(self->detour, first) : NULL;
    PyObject *result = method ? PyObject_Vectorcall(method, args, flagged_count, names) : NULL;
    Py_XDECREF(method);
    Py_XDECREF(first);
    return result;
}

static inline int layout_kind(PyObject *object)
{
    const lz_py_array *x = (lz_py_array *)object;
    if (!lz_py_is_array(object) || !x->is_permuted)
        return 0;
    return lz_ndim(x->handle) == 2 ? LZ_PY_PERMUTED_MATRIX : LZ_PY_PERMUTED;
}

static inline int layout_kinds(PyObject *const *args, Py_ssize_t count)
{
    int kinds = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        kinds |= layout_kind(args[i]);
        if (!lz_py_is_list_or_tuple(args[i]))
            continue;
        for (Py_ssize_t at = 0; at < PySequence_Fast_GET_SIZE(args[i]); at++)
            kinds |= layout_kind(PySequence_Fast_GET_ITEM(args[i], at));
    }
    return kinds;
}

static PyObject *gate_call(PyObject *object, PyObject *const *args, size_t flagged_count,
                           PyObject *names)
{
    const gate *self = (const gate *)object;
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count) + (names ? PyTuple_GET_SIZE(names) : 0);
    int kinds = lz_py_kinds_of(args, count);
    if (self->watched & LZ_PY_PERMUTED)
        kinds |= layout_kinds(args, count);
    if (kinds < 0 || kinds & self->watched)
        return take_detour(self, kinds, args, flagged_count, names);
    return PyObject_Vectorcall(self->function, args, flagged_count, names);
}

static PyObject *gate_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *keyword_names[] = {"", "", "", NULL};
    PyObject *function, *detour;
    int watched;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OOi:gate", keyword_names, &function, &detour,
                                     &watched))
        return NULL;
    gate *self = (gate *)type->tp_alloc(type, 0);
    if (self) {
        self->call = gate_call;
        self->function = Py_NewRef(function);
        self->detour = Py_NewRef(detour);
        self->watched = watched;
    }
    return (PyObject *)self;
}

static int gate_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((gate *)self)->function);
    Py_VISIT(((gate *)self)->detour);
    Py_VISIT(((gate *)self)->attributes);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static void gate_dealloc(PyObject *object)
{
    gate *self = (gate *)object;
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->function);
    Py_XDECREF(self->detour);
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
    return PyObject_Repr(((gate *)self)->function);
}

/* It is pickled by name, as a function is. */
static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return PyObject_GetAttrString(self, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {NULL}};

static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict}, {NULL}};

static PyMemberDef members[] = {
    {"__dictoffset__", T_PYSSIZET, offsetof(gate, attributes), READONLY},
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(gate, call), READONLY},
    {NULL},
};

PyTypeObject *lz_py_make_gate_type(void)
{
    PyType_Slot slots[] = {
        {Py_tp_new, gate_new},           {Py_tp_dealloc, gate_dealloc},
        {Py_tp_traverse, gate_traverse}, {Py_tp_call, PyVectorcall_Call},
        {Py_tp_descr_get, bind},         {Py_tp_repr, describe},
        {Py_tp_methods, methods},        {Py_tp_getset, properties},
        {Py_tp_members, members},        {0},
    };
    /* The interpreter specialises the calls of a method only if its type is immutable. */
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL |
                     Py_TPFLAGS_METHOD_DESCRIPTOR | Py_TPFLAGS_IMMUTABLETYPE;
    PyType_Spec spec = {"lazulite._core.gate", sizeof(gate), 0, flags, slots};
    return (PyTypeObject *)PyType_FromSpec(&spec);
}
