/* The type lazulite.Device. A device has one object, so identity is equality. */
#include "binding.h"

PyTypeObject *lz_py_device_type;

typedef struct device_object {
    PyObject ob_base;
    lz_device *handle;
    struct device_object *next;
} device_object;

/* Holds a reference to each, since devices live as long as the process. */
static device_object *known_devices;

PyObject *lz_py_from_device(lz_device *device)
{
    if (!device)
        return lz_py_raise();
    for (device_object *known = known_devices; known; known = known->next) {
        if (known->handle == device)
            return Py_NewRef(known);
    }
    device_object *object = PyObject_New(device_object, lz_py_device_type);
    if (!object)
        return NULL;
    object->handle = device;
    object->next = known_devices;
    known_devices = object;
    return Py_NewRef(object);
}

lz_device *lz_py_device_handle(PyObject *object)
{
    return ((device_object *)object)->handle;
}

static PyObject *device_new(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *keywords)
{
    static char *names[] = {"name", NULL};
    lz_device *device;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&:Device", names, lz_py_to_device, &device))
        return NULL;
    return lz_py_from_device(device);
}

static PyObject *device_str(PyObject *self)
{
    return PyUnicode_FromString(lz_device_name(lz_py_device_handle(self)));
}

static PyObject *device_repr(PyObject *self)
{
    return PyUnicode_FromFormat("Device('%s')", lz_device_name(lz_py_device_handle(self)));
}

static PyObject *description_of(lz_device *device)
{
    const char *text = lz_device_description(device);
    return text ? lz_py_decode(text) : lz_py_raise();
}

static PyObject *stream_of(lz_device *device)
{
    void *stream = lz_device_stream(device);
    if (lz_error_code() != LZ_OK)
        return lz_py_raise();
    return stream == LZ_NO_STREAM ? Py_NewRef(Py_None) : PyLong_FromVoidPtr(stream);
}

/* name, its value for the device `x`, and its docstring */
#define PROPERTIES(X)                                                                              \
    X(name, PyUnicode_FromString(lz_device_name(x)), "As in 'cuda:0', 'opencl:0' or 'cpu'.")       \
    X(backend, PyUnicode_FromString(lz_device_backend(x)), "'cuda', 'opencl' or 'cpu'.")           \
    X(number, PyLong_FromLong(lz_device_number(x)), "Its position among its backend's devices.")   \
    X(description, description_of(x), "The maker's name for the hardware.")                        \
    X(is_gpu, PyBool_FromLong(lz_device_is_gpu(x)), "Whether it is a GPU.")                        \
    X(stream, stream_of(x), "The address of its CUstream or cl_command_queue; None on 'cpu'.")

#define DEFINE_GETTER(name, value, text)                                                           \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        lz_device *x = lz_py_device_handle(self);                                                  \
        return value;                                                                              \
    }
PROPERTIES(DEFINE_GETTER)

static PyObject *device_supports(PyObject *self, PyObject *object)
{
    lz_dtype dtype;
    if (!lz_py_to_dtype(object, &dtype))
        return NULL;
    bool is_supported = lz_device_supports(lz_py_device_handle(self), dtype);
    return lz_error_code() == LZ_OK ? PyBool_FromLong(is_supported) : lz_py_raise();
}

static PyObject *device_trim(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return lz_py_none_or_raise(lz_device_trim(lz_py_device_handle(self)));
}

static PyObject *device_wait_for(PyObject *self, PyObject *object)
{
    void *stream;
    if (!lz_py_to_stream(object, (void *)&stream))
        return NULL;
    return lz_py_none_or_raise(lz_device_wait_for(lz_py_device_handle(self), stream));
}

static PyObject *device_reduce(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return Py_BuildValue("O(N)", Py_TYPE(self), device_str(self));
}

static PyGetSetDef properties[] = {PROPERTIES(LZ_PY_PROPERTY_ENTRY){NULL}};

static PyMethodDef methods[] = {
    {"supports", device_supports, METH_O,
     "supports($self, dtype, /)\n--\n\nWhether the device can compute with this dtype."},
    {"trim", device_trim, METH_NOARGS,
     "trim($self, /)\n--\n\nGive the unused memory of the device's pool back to the system."},
    {"wait_for", device_wait_for, METH_O,
     "wait_for($self, stream, /)\n--\n\n"
     "Make later work wait for what another library's stream, given by its address, holds now."},
    {"__reduce__", device_reduce, METH_NOARGS, NULL},
    {NULL},
};

PyTypeObject *lz_py_make_device_type(void)
{
    PyType_Slot slots[] = {
        {Py_tp_doc, "Device(name)\n--\n\n"
                    "The device named 'cuda', 'opencl' or 'cpu', with an optional number: "
                    "'cuda:1'.\nIf it is missing, the error says why."},
        {Py_tp_new, device_new},
        {Py_tp_str, device_str},
        {Py_tp_repr, device_repr},
        {Py_tp_getset, properties},
        {Py_tp_methods, methods},
        {0},
    };
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE;
    PyType_Spec spec = {"lazulite.Device", sizeof(device_object), 0, flags, slots};
    lz_py_device_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return lz_py_device_type;
}

LZ_PY_FUNCTION(devices)
{
    int count = lz_device_count();
    PyObject *devices = count < 0 ? lz_py_raise() : PyTuple_New(count);
    for (int i = 0; devices && i < count; i++) {
        PyObject *device = lz_py_from_device(lz_device_at(i));
        if (device)
            PyTuple_SET_ITEM(devices, i, device);
        else
            Py_CLEAR(devices);
    }
    return devices;
}

PyMethodDef lz_py_device_functions[] = {
    LZ_PY_PUBLIC_ENTRY(devices, "The devices of this machine, GPUs first."), {NULL}};
