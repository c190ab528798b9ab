/* Moving values: to and from the host, within a device, and between devices. */
#include "binding.h"

static bool holds_exactly(const Py_buffer *bytes, lz_dtype dtype, const lz_py_shape *shape)
{
    int64_t needed = (int64_t)lz_dtype_size(dtype);
    for (int i = 0; i < shape->rank; i++) {
        if (__builtin_mul_overflow(needed, shape->lengths[i], &needed))
            return false;
    }
    return needed == bytes->len;
}

LZ_PY_FUNCTION(from_host)
{
    lz_device *device;
    lz_dtype dtype;
    lz_py_shape shape;
    Py_buffer bytes;
    if (!PyArg_ParseTuple(args, "O&O&O&y*:asarray", lz_py_to_device, &device, lz_py_to_dtype,
                          &dtype, lz_py_to_shape, &shape, &bytes))
        return NULL;
    PyObject *array = NULL;
    if (holds_exactly(&bytes, dtype, &shape))
        array = lz_py_wrap(lz_from_host(device, dtype, shape.rank, shape.lengths, bytes.buf));
    else
        PyErr_SetString(PyExc_ValueError, "the buffer does not match the shape and the dtype");
    PyBuffer_Release(&bytes);
    return array;
}

LZ_PY_FUNCTION(read)
{
    PyObject *array;
    Py_buffer bytes;
    if (!PyArg_ParseTuple(args, "O!w*:read", lz_py_array_type, &array, &bytes))
        return NULL;
    PyObject *none =
        lz_py_none_or_raise(lz_read(lz_py_handle(array), bytes.buf, (size_t)bytes.len));
    PyBuffer_Release(&bytes);
    return none;
}

LZ_PY_FUNCTION(to_device)
{
    LZ_PY_OWNED lz_array *x = NULL;
    lz_device *device;
    if (!PyArg_ParseTuple(args, "O&O&:to_device", lz_py_to_array, &x, lz_py_to_device, &device))
        return NULL;
    return lz_py_wrap(lz_to_device(x, device));
}

PyMethodDef lz_py_transfer_functions[] = {
    LZ_PY_ENTRY(from_host),
    LZ_PY_ENTRY(read),
    LZ_PY_ENTRY(to_device),
    {NULL},
};
