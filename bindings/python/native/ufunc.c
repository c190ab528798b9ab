/* The type lazulite.ufunc: a callable for one elementwise operation. A plain call, with or without
 * `out`, stays in C. The package supplies the other options and the methods. */
#include "binding.h"

#include <structmember.h>

typedef struct ufunc {
    PyObject ob_base;
    vectorcallfunc call;
    PyObject *attributes;
    PyObject *on_numbers; /* takes a call with no array, if it is set */
    lz_op op;
    int arity;
} ufunc;

static PyObject *call_with_options(PyObject *self, PyObject *const *args, size_t count,
                                   PyObject *names)
{
    PyObject *function = lz_py_helper(LZ_PY_CALL_UFUNC);
    PyObject *method = function ? PyMethod_New(function, self) : NULL;
    if (!method)
        return NULL;
    PyObject *result = PyObject_Vectorcall(method, args, count, names);
    Py_DECREF(method);
    return result;
}

static bool ends_with_out(int arity, Py_ssize_t count, PyObject *names)
{
    if (!names)
        return count == arity + 1;
    return count == arity && PyTuple_GET_SIZE(names) == 1 &&
           PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(names, 0), "out") == 0;
}

static PyObject *ufunc_call(PyObject *object, PyObject *const *args, size_t flagged_count,
                            PyObject *names)
{
    const ufunc *self = (const ufunc *)object;
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (self->on_numbers && !names && lz_py_are_numbers(args, count))
        return PyObject_Vectorcall(self->on_numbers, args, flagged_count, NULL);
    int kinds = lz_py_kinds_of(args, Py_MIN(count, self->arity));
    int is_numpys = kinds < 0 ? -1 : kinds & (LZ_PY_OWN_RULES | LZ_PY_OBJECTS | LZ_PY_NONE);
    if (!is_numpys && self->on_numbers)
        is_numpys = lz_py_reports_float_errors();
    if (is_numpys)
        return is_numpys < 0 ? NULL : call_with_options(object, args, flagged_count, names);
    if (count == self->arity && !names)
        return lz_py_apply(self->op, args, self->arity, NULL);
    PyObject *out = ends_with_out(self->arity, count, names) ? args[self->arity] : NULL;
    if (out && (out == Py_None || (lz_py_is_array(out) && !lz_py_is_element(out))))
        return lz_py_apply(self->op, args, self->arity, out == Py_None ? NULL : out);
    return call_with_options(object, args, flagged_count, names);
}

static PyObject *ufunc_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *keyword_names[] = {"", NULL};
    const char *name;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "s:ufunc", keyword_names, &name))
        return NULL;
    lz_op op = lz_op_from_name(name);
    if (!op)
        return PyErr_Format(PyExc_ValueError, "there is no elementwise operation named '%s'", name);
    ufunc *self = (ufunc *)type->tp_alloc(type, 0);
    if (self) {
        self->call = ufunc_call;
        self->op = op;
        self->arity = lz_op_arity(op);
    }
    return (PyObject *)self;
}

static int ufunc_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((ufunc *)self)->attributes);
    Py_VISIT(((ufunc *)self)->on_numbers);
    return 0;
}

static void ufunc_dealloc(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_CLEAR(((ufunc *)self)->attributes);
    Py_CLEAR(((ufunc *)self)->on_numbers);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyObject *get_name(PyObject *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromString(lz_op_name(((ufunc *)self)->op));
}

static PyGetSetDef properties[] = {{"__name__", get_name, NULL, NULL, NULL}, {NULL}};

static PyMemberDef members[] = {
    {"nin", T_INT, offsetof(ufunc, arity), READONLY, "The number of operands."},
    {"_on_numbers", T_OBJECT_EX, offsetof(ufunc, on_numbers), 0},
    {"__dictoffset__", T_PYSSIZET, offsetof(ufunc, attributes), READONLY},
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(ufunc, call), READONLY},
    {NULL},
};

PyTypeObject *lz_py_make_ufunc_type(void)
{
    PyType_Slot slots[] = {
        {Py_tp_doc, "An elementwise function, with NumPy's out=, outer, reduce and at."},
        {Py_tp_new, ufunc_new},
        {Py_tp_dealloc, ufunc_dealloc},
        {Py_tp_traverse, ufunc_traverse},
        {Py_tp_call, PyVectorcall_Call},
        {Py_tp_getset, properties},
        {Py_tp_members, members},
        {0},
    };
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL;
    PyType_Spec spec = {"lazulite.ufunc", sizeof(ufunc), 0, flags, slots};
    return (PyTypeObject *)PyType_FromSpec(&spec);
}
