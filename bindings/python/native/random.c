/* The type lazulite._core.RandomStream: the core's generator, which lazulite.random builds on. */
#include "binding.h"

typedef struct stream_object {
    PyObject ob_base;
    lz_generator *generator;
} stream_object;

static lz_generator *generator_of(PyObject *self)
{
    return ((stream_object *)self)->generator;
}

static PyObject *stream_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"seed", "position", NULL};
    unsigned long long seed, position = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "K|K:RandomStream", names, &seed, &position))
        return NULL;
    stream_object *self = (stream_object *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->generator = lz_generator_new(seed);
    if (self->generator && lz_generator_set_state(self->generator, seed, position) == LZ_OK)
        return (PyObject *)self;
    Py_DECREF(self);
    return lz_py_raise();
}

static void stream_dealloc(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    lz_generator_free(generator_of(self));
    type->tp_free(self);
    Py_DECREF(type);
}

static PyObject *stream_state(PyObject *self, PyObject *Py_UNUSED(unused))
{
    uint64_t seed, position;
    if (lz_generator_state(generator_of(self), &seed, &position) != LZ_OK)
        return lz_py_raise();
    return Py_BuildValue("KK", (unsigned long long)seed, (unsigned long long)position);
}

static PyObject *stream_reduce(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return Py_BuildValue("ON", Py_TYPE(self), stream_state(self, NULL));
}

static PyObject *draw_floats(PyObject *self, PyObject *args, __typeof__(lz_random_normal) *function)
{
    lz_device *device;
    lz_dtype dtype;
    lz_py_shape shape;
    if (!PyArg_ParseTuple(args, "O&O&O&", lz_py_to_device, &device, lz_py_to_dtype, &dtype,
                          lz_py_to_shape, &shape))
        return NULL;
    return lz_py_wrap_result(
        function(generator_of(self), device, dtype, shape.rank, shape.lengths));
}

static PyObject *stream_uniform(PyObject *self, PyObject *args)
{
    return draw_floats(self, args, lz_random_uniform);
}

static PyObject *stream_normal(PyObject *self, PyObject *args)
{
    return draw_floats(self, args, lz_random_normal);
}

static PyObject *stream_integers(PyObject *self, PyObject *args)
{
    lz_device *device;
    lz_dtype dtype;
    lz_py_shape shape;
    LZ_PY_OWNED lz_array *low = NULL;
    LZ_PY_OWNED lz_array *high = NULL;
    int endpoint;
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&p:integers", lz_py_to_device, &device, lz_py_to_dtype,
                          &dtype, lz_py_to_shape, &shape, lz_py_to_scalar, &low, lz_py_to_scalar,
                          &high, &endpoint))
        return NULL;
    return lz_py_wrap_result(lz_random_integers(generator_of(self), device, dtype, shape.rank,
                                                shape.lengths, low, high,
                                                endpoint ? LZ_ENDPOINT : 0));
}

static PyMethodDef methods[] = {
    {"uniform", stream_uniform, METH_VARARGS, NULL},
    {"normal", stream_normal, METH_VARARGS, NULL},
    {"integers", stream_integers, METH_VARARGS, NULL},
    {"state", stream_state, METH_NOARGS, NULL},
    {"__reduce__", stream_reduce, METH_NOARGS, NULL},
    {NULL},
};

PyTypeObject *lz_py_make_stream_type(void)
{
    PyType_Slot slots[] = {
        {Py_tp_new, stream_new},
        {Py_tp_dealloc, stream_dealloc},
        {Py_tp_methods, methods},
        {0},
    };
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE;
    PyType_Spec spec = {"lazulite._core.RandomStream", sizeof(stream_object), 0, flags, slots};
    return (PyTypeObject *)PyType_FromSpec(&spec);
}
