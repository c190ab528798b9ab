/* Sharing memory by its bare address, for __cuda_array_interface__. */
#include "binding.h"

static void drop_reference(void *object)
{
    Py_DECREF((PyObject *)object);
}

static void release_owner(void *owner)
{
    lz_py_delete_owner(drop_reference, owner);
}

/* Only CUDA addresses are taken: a wrong one is an error there, and would be a crash on the host.
 */
LZ_PY_FUNCTION(import_cuda_address)
{
    lz_device *device;
    lz_dtype dtype;
    lz_py_shape shape, strides;
    PyObject *address_object, *owner;
    void *stream;
    int is_read_only;
    if (!PyArg_ParseTuple(args, "O&O&O&O&OO&pO:asarray", lz_py_to_device, &device, lz_py_to_dtype,
                          &dtype, lz_py_to_shape, &shape, lz_py_to_shape, &strides, &address_object,
                          lz_py_to_stream, &stream, &is_read_only, &owner))
        return NULL;
    void *address = PyLong_AsVoidPtr(address_object);
    if (PyErr_Occurred())
        return NULL;
    if (strcmp(lz_device_backend(device), "cuda") != 0)
        return PyErr_Format(PyExc_ValueError, "%s is not a CUDA device", lz_device_name(device));
    if (strides.rank && strides.rank != shape.rank)
        return PyErr_Format(PyExc_ValueError, "each axis needs one stride");

    lz_array *x = lz_import(device, dtype, shape.rank, shape.lengths,
                            strides.rank ? strides.lengths : NULL, address, 0, stream,
                            release_owner, Py_NewRef(owner), is_read_only ? LZ_READ_ONLY : 0);
    if (!x)
        Py_DECREF(owner);
    return lz_py_wrap(x);
}

/* The consumer keeps the object, and gives no other sign of how long it uses the address. */
LZ_PY_FUNCTION(export_address)
{
    PyObject *array;
    void *stream, *address;
    int64_t byte_offset;
    if (!PyArg_ParseTuple(args, "O!O&:export_address", lz_py_array_type, &array, lz_py_to_stream,
                          &stream))
        return NULL;
    if (lz_export(lz_py_handle(array), stream, &address, &byte_offset) != LZ_OK)
        return lz_py_raise();
    if (((lz_py_array *)array)->is_exported)
        lz_unexport(lz_py_handle(array));
    ((lz_py_array *)array)->is_exported = true;
    return PyLong_FromUnsignedLongLong((uintptr_t)address + (uint64_t)byte_offset);
}

PyMethodDef lz_py_sharing_functions[] = {
    LZ_PY_ENTRY(import_cuda_address),
    LZ_PY_ENTRY(export_address),
    {NULL},
};
