/* Products other than `@`, which is an operator, and norms. */
#include "binding.h"

LZ_PY_FUNCTION(vecdot)
{
    LZ_PY_OWNED lz_array *a = NULL;
    LZ_PY_OWNED lz_array *b = NULL;
    int axis;
    if (!PyArg_ParseTuple(args, "O&O&i:vecdot", lz_py_to_array, &a, lz_py_to_array, &b, &axis))
        return NULL;
    return lz_py_wrap_result(lz_vecdot(a, b, axis));
}

LZ_PY_FUNCTION(tensordot)
{
    LZ_PY_OWNED lz_array *a = NULL;
    LZ_PY_OWNED lz_array *b = NULL;
    lz_py_axes a_axes, b_axes;
    if (!PyArg_ParseTuple(args, "O&O&O&O&:tensordot", lz_py_to_array, &a, lz_py_to_array, &b,
                          lz_py_to_axes, &a_axes, lz_py_to_axes, &b_axes))
        return NULL;
    if (a_axes.count != b_axes.count)
        return PyErr_Format(PyExc_ValueError, "tensordot: the axes must come in pairs");
    return lz_py_wrap_result(lz_tensordot(a, b, a_axes.count, a_axes.axes, b_axes.axes));
}

LZ_PY_FUNCTION(multi_dot)
{
    LZ_PY_OWNED_LIST lz_py_list arrays = {0};
    return lz_py_to_list(args, &arrays)
               ? lz_py_wrap_result(lz_multi_dot(arrays.count, arrays.handles))
               : NULL;
}

LZ_PY_FUNCTION(einsum)
{
    const char *subscripts;
    LZ_PY_OWNED_LIST lz_py_list arrays = {0};
    if (!PyArg_ParseTuple(args, "sO&:einsum", &subscripts, lz_py_to_list, &arrays))
        return NULL;
    LZ_PY_OWNED lz_array *sum = lz_einsum(subscripts, arrays.count, arrays.handles);
    /* An element is a snapshot, so it cannot be a view of the one operand. */
    return lz_py_wrap_result((arrays.count == 1 && lz_ndim(sum) == 0 ? lz_copy : lz_retain)(sum));
}

LZ_PY_FUNCTION(vector_norm)
{
    LZ_PY_OWNED lz_array *x = NULL;
    double order;
    lz_py_axes axes;
    int keepdims;
    if (!PyArg_ParseTuple(args, "O&dO&p:vector_norm", lz_py_to_array, &x, &order, lz_py_to_axes,
                          &axes, &keepdims))
        return NULL;
    return lz_py_wrap_result(
        lz_vector_norm(x, order, axes.count, axes.axes, keepdims ? LZ_KEEPDIMS : 0));
}

/* The core refuses what this gives for any other name. */
static lz_norm norm_named(const char *name)
{
    static const char *const names[] = {
        [LZ_NORM_FROBENIUS] = "fro", [LZ_NORM_NUCLEAR] = "nuc",
        [LZ_NORM_1] = "1",           [LZ_NORM_MINUS_1] = "-1",
        [LZ_NORM_2] = "2",           [LZ_NORM_MINUS_2] = "-2",
        [LZ_NORM_INF] = "inf",       [LZ_NORM_MINUS_INF] = "-inf",
    };
    lz_norm norm = LZ_NORM_MINUS_INF;
    while (norm && strcmp(name, names[norm]) != 0)
        norm--;
    return norm;
}

LZ_PY_FUNCTION(matrix_norm)
{
    LZ_PY_OWNED lz_array *x = NULL;
    const char *name;
    int rows, columns, keepdims;
    if (!PyArg_ParseTuple(args, "O&siip:matrix_norm", lz_py_to_array, &x, &name, &rows, &columns,
                          &keepdims))
        return NULL;
    return lz_py_wrap_result(
        lz_matrix_norm(x, norm_named(name), rows, columns, keepdims ? LZ_KEEPDIMS : 0));
}

LZ_PY_FUNCTION(cond)
{
    LZ_PY_OWNED lz_array *x = NULL;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s:cond", lz_py_to_array, &x, &name))
        return NULL;
    return lz_py_wrap_result(lz_cond(x, norm_named(name)));
}

PyMethodDef lz_py_linalg_functions[] = {
    LZ_PY_ENTRY(vecdot),      LZ_PY_ENTRY(tensordot),   LZ_PY_ENTRY(multi_dot), LZ_PY_ENTRY(einsum),
    LZ_PY_ENTRY(vector_norm), LZ_PY_ENTRY(matrix_norm), LZ_PY_ENTRY(cond),      {NULL},
};
