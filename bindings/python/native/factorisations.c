/* Linear systems and factorisations. One with several results gives a tuple of those asked for. */
#include "binding.h"

static PyObject *one_result(PyObject *args, __typeof__(lz_inv) *function)
{
    LZ_PY_OWNED lz_array *x = NULL;
    return PyArg_ParseTuple(args, "O&", lz_py_to_array, &x) ? lz_py_wrap_result(function(x)) : NULL;
}

static PyObject *two_results(PyObject *args, __typeof__(lz_lu) *function)
{
    LZ_PY_OWNED lz_array *x = NULL;
    lz_array *made[2];
    if (!PyArg_ParseTuple(args, "O&", lz_py_to_array, &x))
        return NULL;
    return lz_py_wrap_results(function(x, &made[0], &made[1]), 2, made);
}

#define FORWARDED(X)                                                                               \
    X(inv, one_result)                                                                             \
    X(det, one_result)                                                                             \
    X(slogdet, two_results)                                                                        \
    X(lu, two_results)                                                                             \
    X(qr_reflectors, two_results)
FORWARDED(LZ_PY_FORWARD)

LZ_PY_FUNCTION(solve)
{
    LZ_PY_OWNED lz_array *a = NULL, *b = NULL;
    if (!PyArg_ParseTuple(args, "O&O&:solve", lz_py_to_array, &a, lz_py_to_array, &b))
        return NULL;
    return lz_py_wrap(lz_solve(a, b));
}

LZ_PY_FUNCTION(solve_triangular)
{
    LZ_PY_OWNED lz_array *a = NULL, *b = NULL;
    int upper, unit;
    if (!PyArg_ParseTuple(args, "O&O&pp:solve_triangular", lz_py_to_array, &a, lz_py_to_array, &b,
                          &upper, &unit))
        return NULL;
    return lz_py_wrap(
        lz_solve_triangular(a, b, (upper ? LZ_UPPER : 0) | (unit ? LZ_UNIT_DIAGONAL : 0)));
}

LZ_PY_FUNCTION(lstsq)
{
    LZ_PY_OWNED lz_array *a = NULL, *b = NULL;
    double rcond;
    lz_array *made[4];
    if (!PyArg_ParseTuple(args, "O&O&d:lstsq", lz_py_to_array, &a, lz_py_to_array, &b, &rcond))
        return NULL;
    return lz_py_wrap_results(lz_lstsq(a, b, rcond, &made[0], &made[1], &made[2], &made[3]), 4,
                              made);
}

LZ_PY_FUNCTION(cholesky)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int upper;
    if (!PyArg_ParseTuple(args, "O&p:cholesky", lz_py_to_array, &x, &upper))
        return NULL;
    return lz_py_wrap(lz_cholesky(x, upper ? LZ_UPPER : 0));
}

LZ_PY_FUNCTION(qr)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int with_q, full;
    lz_array *made[2] = {0};
    if (!PyArg_ParseTuple(args, "O&pp:qr", lz_py_to_array, &x, &with_q, &full))
        return NULL;
    lz_status status = lz_qr(x, full ? LZ_FULL_MATRICES : 0, with_q ? &made[0] : NULL, &made[1]);
    return lz_py_wrap_results(status, 2, made);
}

LZ_PY_FUNCTION(svd)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int vectors, full, hermitian;
    lz_array *made[3] = {0};
    if (!PyArg_ParseTuple(args, "O&ppp:svd", lz_py_to_array, &x, &vectors, &full, &hermitian))
        return NULL;
    lz_array **u = vectors ? &made[0] : NULL, **vh = vectors ? &made[2] : NULL;
    lz_status status = hermitian ? lz_hermitian_svd(x, u, &made[1], vh)
                                 : lz_svd(x, full ? LZ_FULL_MATRICES : 0, u, &made[1], vh);
    return lz_py_wrap_results(status, 3, made);
}

LZ_PY_FUNCTION(eigh)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int vectors, upper;
    lz_array *made[2] = {0};
    if (!PyArg_ParseTuple(args, "O&pp:eigh", lz_py_to_array, &x, &vectors, &upper))
        return NULL;
    lz_status status = lz_eigh(x, upper ? LZ_UPPER : 0, &made[0], vectors ? &made[1] : NULL);
    return lz_py_wrap_results(status, 2, made);
}

LZ_PY_FUNCTION(eig)
{
    LZ_PY_OWNED lz_array *x = NULL;
    int vectors;
    lz_array *made[2] = {0};
    if (!PyArg_ParseTuple(args, "O&p:eig", lz_py_to_array, &x, &vectors))
        return NULL;
    return lz_py_wrap_results(lz_eig(x, &made[0], vectors ? &made[1] : NULL), 2, made);
}

/* A new handle, or NULL with an exception. None is the usual tolerance. */
static lz_array *rtol_for(lz_array *x, PyObject *given)
{
    if (given != Py_None)
        return lz_py_operand(given, x);
    lz_array *rtol = lz_default_rtol(x);
    if (!rtol)
        lz_py_raise();
    return rtol;
}

LZ_PY_FUNCTION(matrix_rank)
{
    LZ_PY_OWNED lz_array *x = NULL;
    PyObject *absolute, *relative;
    int hermitian;
    if (!PyArg_ParseTuple(args, "O&OOp:matrix_rank", lz_py_to_array, &x, &absolute, &relative,
                          &hermitian))
        return NULL;
    LZ_PY_OWNED lz_array *atol = lz_py_operand(absolute, x);
    LZ_PY_OWNED lz_array *rtol = atol ? rtol_for(x, relative) : NULL;
    return rtol ? lz_py_wrap_result(lz_matrix_rank(x, atol, rtol, hermitian ? LZ_HERMITIAN : 0))
                : NULL;
}

LZ_PY_FUNCTION(pinv)
{
    LZ_PY_OWNED lz_array *x = NULL;
    PyObject *relative;
    int hermitian;
    if (!PyArg_ParseTuple(args, "O&Op:pinv", lz_py_to_array, &x, &relative, &hermitian))
        return NULL;
    LZ_PY_OWNED lz_array *rtol = rtol_for(x, relative);
    return rtol ? lz_py_wrap(lz_pinv(x, rtol, hermitian ? LZ_HERMITIAN : 0)) : NULL;
}

PyMethodDef lz_py_factorisation_functions[] = {
    LZ_PY_ENTRY(solve),
    LZ_PY_ENTRY(solve_triangular),
    LZ_PY_ENTRY(lstsq),
    LZ_PY_ENTRY(cholesky),
    LZ_PY_ENTRY(qr),
    LZ_PY_ENTRY(svd),
    LZ_PY_ENTRY(eigh),
    LZ_PY_ENTRY(eig),
    LZ_PY_ENTRY(matrix_rank),
    LZ_PY_ENTRY(pinv),
    FORWARDED(LZ_PY_FORWARD_ENTRY){NULL},
};
