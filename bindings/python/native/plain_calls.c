/* The usual forms of the functions that loops call most. Each gives what its namesake in the
 * package would, which serves every other form. */
#include "binding.h"

/* ---- Reductions: f(x), with an integer axis and keepdims ---- */

typedef struct reduction {
    int count, axis;
    unsigned flags;
} reduction;

static bool read_axis(PyObject *object, reduction *asked)
{
    if (!PyLong_CheckExact(object))
        return object == Py_None;
    int overflow;
    long axis = PyLong_AsLongAndOverflow(object, &overflow);
    asked->count = 1;
    asked->axis = (int)axis;
    return !overflow && axis >= -LZ_MAX_RANK && axis < LZ_MAX_RANK;
}

static bool is_named(PyObject *name, const char *text)
{
    return PyUnicode_CompareWithASCIIString(name, text) == 0;
}

static bool read_reduction(const lz_py_call *call, reduction *asked)
{
    *asked = (reduction){.count = LZ_ALL_AXES};
    if (call->count > 1 || (call->count == 1 && !read_axis(call->rest[0], asked)))
        return false;
    for (Py_ssize_t i = 0; call->names && i < PyTuple_GET_SIZE(call->names); i++) {
        PyObject *name = PyTuple_GET_ITEM(call->names, i), *value = call->rest[call->count + i];
        if (PyBool_Check(value) && is_named(name, "keepdims"))
            asked->flags = value == Py_True ? LZ_KEEPDIMS : 0;
        else if (call->count == 1 || !is_named(name, "axis") || !read_axis(value, asked))
            return false;
    }
    return asked->count == LZ_ALL_AXES || lz_ndim(call->x) > 0;
}

/* The name, and the core's arguments that follow the axes. */
#define REDUCTIONS(X)                                                                              \
    X(all, asked.flags)                                                                            \
    X(any, asked.flags)                                                                            \
    X(argmax, asked.flags)                                                                         \
    X(argmin, asked.flags)                                                                         \
    X(max, asked.flags)                                                                            \
    X(min, asked.flags)                                                                            \
    X(mean, LZ_AUTO, asked.flags)                                                                  \
    X(prod, LZ_AUTO, asked.flags)                                                                  \
    X(sum, LZ_AUTO, asked.flags)                                                                   \
    X(std, 0, LZ_AUTO, asked.flags)                                                                \
    X(var, 0, LZ_AUTO, asked.flags)

#define DEFINE_REDUCTION(name, ...)                                                                \
    static PyObject *plain_##name(const lz_py_call *call)                                          \
    {                                                                                              \
        reduction asked;                                                                           \
        if (!read_reduction(call, &asked))                                                         \
            return NULL;                                                                           \
        return lz_py_wrap_result(lz_##name(call->x, asked.count, &asked.axis, __VA_ARGS__));       \
    }
REDUCTIONS(DEFINE_REDUCTION)

/* ---- The rest take their arguments by position ---- */

static bool has_arguments(const lz_py_call *call, Py_ssize_t count)
{
    return call->count == count && !call->names;
}

static PyObject *plain_copy(const lz_py_call *call)
{
    return has_arguments(call, 0) ? lz_py_wrap(lz_copy(call->x)) : NULL;
}

/* What is no dtype is for the function to judge, which takes an array's too. */
static bool read_dtype(PyObject *object, lz_dtype *dtype)
{
    if (!lz_py_is_array(object) && lz_py_to_dtype(object, dtype))
        return true;
    if (PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_Clear();
    return false;
}

static PyObject *plain_astype(const lz_py_call *call)
{
    lz_dtype dtype;
    if (!has_arguments(call, 1) || !read_dtype(call->rest[0], &dtype) || dtype == LZ_AUTO)
        return NULL;
    return lz_py_wrap(lz_astype(call->x, dtype));
}

static PyObject *plain_ravel(const lz_py_call *call)
{
    if (!has_arguments(call, 0) || !lz_is_contiguous(call->x))
        return NULL;
    return lz_py_wrap(lz_reshape(call->x, 1, (int64_t[]){lz_size(call->x)}));
}

static PyObject *plain_reshape(const lz_py_call *call)
{
    lz_py_shape shape;
    if (!has_arguments(call, 1) || !lz_py_to_shape(call->rest[0], &shape))
        return NULL;
    return lz_py_wrap(lz_reshape(call->x, shape.rank, shape.lengths));
}

/* The method also takes the lengths one by one. */
static PyObject *plain_reshape_method(const lz_py_call *call)
{
    if (call->count < 2 || call->count > LZ_MAX_RANK || call->names)
        return plain_reshape(call);
    int64_t lengths[LZ_MAX_RANK];
    for (int i = 0; i < call->count; i++) {
        lengths[i] = PyNumber_AsSsize_t(call->rest[i], PyExc_ValueError);
        if (lengths[i] == -1 && PyErr_Occurred())
            return NULL;
    }
    return lz_py_wrap(lz_reshape(call->x, (int)call->count, lengths));
}

static PyObject *plain_matmul(const lz_py_call *call)
{
    if (!has_arguments(call, 1) || !lz_py_is_array(call->rest[0]))
        return NULL;
    return lz_py_wrap_result(lz_matmul(call->x, lz_py_handle(call->rest[0])));
}

static PyObject *plain_dot(const lz_py_call *call)
{
    bool has_array = call->count > 0 && lz_py_is_array(call->rest[0]);
    int rank = has_array ? lz_ndim(lz_py_handle(call->rest[0])) : 0;
    return (rank == 1 || rank == 2) && lz_ndim(call->x) > 0 ? plain_matmul(call) : NULL;
}

static PyObject *plain_zeros_like(const lz_py_call *call)
{
    return has_arguments(call, 0) ? lz_py_wrap(lz_zeros_like(call->x, LZ_AUTO)) : NULL;
}

static PyObject *plain_ones_like(const lz_py_call *call)
{
    return has_arguments(call, 0) ? lz_py_wrap(lz_ones_like(call->x, LZ_AUTO)) : NULL;
}

/* ---- Constants: f(shape), with a dtype by position or by name ---- */

static PyObject *constant(const lz_py_call *call, __typeof__(lz_zeros) *make)
{
    Py_ssize_t named = call->names ? PyTuple_GET_SIZE(call->names) : 0;
    if (call->count + named > 1 || (named && !is_named(PyTuple_GET_ITEM(call->names, 0), "dtype")))
        return NULL;
    lz_dtype dtype = LZ_AUTO;
    lz_py_shape shape;
    if ((call->count + named == 1 && !read_dtype(call->rest[0], &dtype)) ||
        !lz_py_to_shape(call->first, &shape))
        return NULL;
    return lz_py_wrap(make(lz_default_device(), dtype == LZ_AUTO ? LZ_FLOAT64 : dtype, shape.rank,
                           shape.lengths));
}

static PyObject *plain_zeros(const lz_py_call *call)
{
    return constant(call, lz_zeros);
}

static PyObject *plain_ones(const lz_py_call *call)
{
    return constant(call, lz_ones);
}

const lz_py_plain_call *lz_py_find_plain_call(const char *name)
{
#define OF_ARRAY(name, ...) {#name, plain_##name, true},
    static const lz_py_plain_call calls[] = {{"astype", plain_astype, true},
                                             {"copy", plain_copy, true},
                                             {"dot", plain_dot, true},
                                             {"matmul", plain_matmul, true},
                                             {"ones", plain_ones, false},
                                             {"ones_like", plain_ones_like, true},
                                             {"ravel", plain_ravel, true},
                                             {"reshape", plain_reshape, true},
                                             {"reshape_method", plain_reshape_method, true},
                                             {"zeros", plain_zeros, false},
                                             {"zeros_like", plain_zeros_like, true},
                                             REDUCTIONS(OF_ARRAY)};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(calls); i++) {
        if (strcmp(name, calls[i].name) == 0)
            return &calls[i];
    }
    return NULL;
}
