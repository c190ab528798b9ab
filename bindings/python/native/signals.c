/* Histograms and sliding products. */
#include "binding.h"

static int to_weights(PyObject *object, void *owned_handle)
{
    return object == Py_None || lz_py_to_array(object, owned_handle);
}

LZ_PY_FUNCTION(bincount)
{
    LZ_PY_OWNED lz_array *x = NULL, *weights = NULL;
    long long min_length;
    if (!PyArg_ParseTuple(args, "O&O&L:bincount", lz_py_to_array, &x, to_weights, &weights,
                          &min_length))
        return NULL;
    return lz_py_wrap(lz_bincount(x, weights, min_length));
}

LZ_PY_FUNCTION(histogram)
{
    LZ_PY_OWNED_LIST lz_py_list coordinates = {0}, edges = {0};
    LZ_PY_OWNED lz_array *weights = NULL;
    int is_even;
    if (!PyArg_ParseTuple(args, "O&O&O&p:histogram", lz_py_to_list, &coordinates, lz_py_to_list,
                          &edges, to_weights, &weights, &is_even))
        return NULL;
    if (coordinates.count != edges.count)
        return PyErr_Format(PyExc_ValueError, "histogram: each dimension needs its edges");
    return lz_py_wrap(lz_histogram(edges.count, coordinates.handles, edges.handles, weights,
                                   is_even ? LZ_EVEN_BINS : 0));
}

/* The mode is NumPy's number for it. */
static PyObject *slide(PyObject *args, __typeof__(lz_convolve) *function)
{
    LZ_PY_OWNED lz_array *a = NULL, *b = NULL;
    unsigned char mode;
    if (!PyArg_ParseTuple(args, "O&O&b", lz_py_to_array, &a, lz_py_to_array, &b, &mode))
        return NULL;
    return lz_py_wrap(function(a, b, (lz_overlap)(LZ_OVERLAP_VALID + mode)));
}

LZ_PY_FORWARD(convolve, slide)
LZ_PY_FORWARD(correlate, slide)

PyMethodDef lz_py_signal_functions[] = {
    LZ_PY_ENTRY(bincount),
    LZ_PY_ENTRY(histogram),
    LZ_PY_ENTRY(convolve),
    LZ_PY_ENTRY(correlate),
    {NULL},
};
