/* Reductions and running totals. */
#include "binding.h"

/* Every reduction takes (x, axis, keepdims, skip_nan, dtype, correction), as far as it needs. */
typedef struct request {
    lz_array *x;
    lz_py_axes axes;
    unsigned flags;
    lz_dtype dtype;
    double correction;
} request;

static void release_request(request *asked)
{
    lz_release(asked->x);
}

#define OWNED_REQUEST __attribute__((cleanup(release_request)))

static bool parse(PyObject *args, request *asked)
{
    int keepdims, skip_nan = 0;
    if (!PyArg_ParseTuple(args, "O&O&p|pO&d", lz_py_to_array, &asked->x, lz_py_to_axes,
                          &asked->axes, &keepdims, &skip_nan, lz_py_to_dtype, &asked->dtype,
                          &asked->correction))
        return false;
    /* NumPy lets a lone number pass for a vector of one. */
    const lz_py_axes *axes = &asked->axes;
    if (lz_ndim(asked->x) == 0 && axes->count == 1 && (axes->axes[0] == 0 || axes->axes[0] == -1))
        asked->axes.count = 0;
    asked->flags = (keepdims ? LZ_KEEPDIMS : 0) | (skip_nan ? LZ_SKIP_NAN : 0);
    return true;
}

static PyObject *plain(PyObject *args, __typeof__(lz_max) *function)
{
    OWNED_REQUEST request asked = {0};
    if (!parse(args, &asked))
        return NULL;
    return lz_py_wrap_result(function(asked.x, asked.axes.count, asked.axes.axes, asked.flags));
}

static PyObject *typed(PyObject *args, __typeof__(lz_sum) *function)
{
    OWNED_REQUEST request asked = {0};
    if (!parse(args, &asked))
        return NULL;
    return lz_py_wrap_result(
        function(asked.x, asked.axes.count, asked.axes.axes, asked.dtype, asked.flags));
}

static PyObject *corrected(PyObject *args, __typeof__(lz_var) *function)
{
    OWNED_REQUEST request asked = {0};
    if (!parse(args, &asked))
        return NULL;
    return lz_py_wrap_result(function(asked.x, asked.axes.count, asked.axes.axes, asked.correction,
                                      asked.dtype, asked.flags));
}

static PyObject *running(PyObject *args, __typeof__(lz_cumulative_sum) *function)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int axis, include_initial, skip_nan;
    lz_dtype dtype;
    if (!PyArg_ParseTuple(args, "O&ippO&", lz_py_to_array, &x, &axis, &include_initial, &skip_nan,
                          lz_py_to_dtype, &dtype))
        return NULL;
    unsigned flags = (include_initial ? LZ_INCLUDE_INITIAL : 0) | (skip_nan ? LZ_SKIP_NAN : 0);
    return lz_py_wrap(function(x, axis, dtype, flags));
}

LZ_PY_FUNCTION(cumulative)
{
    const char *op;
    LZ_PY_OWNED lz_array *x = NULL;
    int axis;
    if (!PyArg_ParseTuple(args, "sO&i:accumulate", &op, lz_py_to_array, &x, &axis))
        return NULL;
    return lz_py_wrap(lz_cumulative(lz_op_from_name(op), x, axis, lz_dtype_of(x)));
}

LZ_PY_FUNCTION(quantile)
{
    LZ_PY_OWNED lz_array *x = NULL;
    PyObject *levels;
    lz_py_axes axes;
    int method, keepdims, skip_nan;
    if (!PyArg_ParseTuple(args, "O&OO&ipp:quantile", lz_py_to_array, &x, &levels, lz_py_to_axes,
                          &axes, &method, &keepdims, &skip_nan))
        return NULL;
    LZ_PY_OWNED lz_array *q = lz_py_operand(levels, x);
    unsigned flags = (keepdims ? LZ_KEEPDIMS : 0) | (skip_nan ? LZ_SKIP_NAN : 0);
    return q ? lz_py_wrap_result(lz_quantile(x, q, axes.count, axes.axes, method, flags)) : NULL;
}

#define FUNCTIONS(X)                                                                               \
    X(max, plain)                                                                                  \
    X(min, plain)                                                                                  \
    X(argmax, plain)                                                                               \
    X(argmin, plain)                                                                               \
    X(median, plain)                                                                               \
    X(any, plain)                                                                                  \
    X(all, plain)                                                                                  \
    X(count_nonzero, plain)                                                                        \
    X(sum, typed)                                                                                  \
    X(prod, typed)                                                                                 \
    X(mean, typed)                                                                                 \
    X(var, corrected)                                                                              \
    X(std, corrected)                                                                              \
    X(cumulative_sum, running)                                                                     \
    X(cumulative_prod, running)
FUNCTIONS(LZ_PY_FORWARD)

PyMethodDef lz_py_reduction_functions[] = {
    LZ_PY_ENTRY(cumulative),
    LZ_PY_ENTRY(quantile),
    FUNCTIONS(LZ_PY_FORWARD_ENTRY){NULL},
};
