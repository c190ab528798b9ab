/* Fourier transforms. */
#include "binding.h"

/* It takes the array, the axes, a length for each, and whether the norm is ortho or forward. */
static PyObject *transform(PyObject *args, __typeof__(lz_fft) *function)
{
    LZ_PY_OWNED lz_array *x = NULL;
    lz_py_axes axes;
    lz_py_shape lengths;
    int is_ortho, is_forward;
    if (!PyArg_ParseTuple(args, "O&O&O&pp", lz_py_to_array, &x, lz_py_to_axes, &axes,
                          lz_py_to_shape, &lengths, &is_ortho, &is_forward))
        return NULL;
    if (axes.count != lengths.rank)
        return PyErr_Format(PyExc_ValueError, "each axis needs one length");
    unsigned flags = (is_ortho ? LZ_FFT_ORTHO : 0) | (is_forward ? LZ_FFT_SCALE_FORWARD : 0);
    return lz_py_wrap(function(x, axes.count, axes.axes, lengths.lengths, flags));
}

LZ_PY_FORWARD(fft, transform)
LZ_PY_FORWARD(ifft, transform)
LZ_PY_FORWARD(rfft, transform)
LZ_PY_FORWARD(irfft, transform)

LZ_PY_FUNCTION(can_fft)
{
    LZ_PY_OWNED lz_array *x = NULL;
    lz_py_shape lengths;
    if (!PyArg_ParseTuple(args, "O&O&:can_fft", lz_py_to_array, &x, lz_py_to_shape, &lengths))
        return NULL;
    bool can = lz_can_fft(lz_device_of(x), lz_dtype_of(x), lengths.rank, lengths.lengths);
    return can || lz_error_code() == LZ_OK ? PyBool_FromLong(can) : lz_py_raise();
}

PyMethodDef lz_py_fft_functions[] = {
    LZ_PY_ENTRY(fft),   LZ_PY_ENTRY(ifft),    LZ_PY_ENTRY(rfft),
    LZ_PY_ENTRY(irfft), LZ_PY_ENTRY(can_fft), {NULL},
};
