/* The plain calls that compute: reductions, scans, sorts and products. */
#include "plain_calls.h"

/* ---- Reductions: f(x), with an integer axis and keepdims ---- */

typedef struct reduction {
    int count, axis;
    unsigned flags;
} reduction;

static bool read_reduction(const lz_py_call *call, reduction *asked)
{
    PyObject *given[2];
    if (!LZ_PY_BIND(call, 1, given, "axis", "keepdims") || (given[1] && !PyBool_Check(given[1])))
        return false;
    *asked = (reduction){lz_py_is_absent(given[0]) ? LZ_ALL_AXES : 1, 0,
                         given[1] == Py_True ? LZ_KEEPDIMS : 0};
    return asked->count == LZ_ALL_AXES ||
           (lz_py_read_axis(given[0], &asked->axis) && lz_ndim(call->x) > 0);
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

/* ---- Along one axis ---- */

static PyObject *scan(const lz_py_call *call, __typeof__(lz_cumulative_sum) *function)
{
    PyObject *given[1];
    int axis;
    LZ_PY_OWNED lz_array *x = NULL;
    if (!LZ_PY_BIND(call, 1, given, "axis") || !lz_py_read_along(call, given[0], &x, &axis))
        return NULL;
    return lz_py_wrap(function(x, axis, LZ_AUTO, 0));
}

static PyObject *plain_cumsum(const lz_py_call *call)
{
    return scan(call, lz_cumulative_sum);
}

static PyObject *plain_cumprod(const lz_py_call *call)
{
    return scan(call, lz_cumulative_prod);
}

static PyObject *order(const lz_py_call *call, __typeof__(lz_sort) *function)
{
    PyObject *given[1];
    int axis = -1;
    if (!LZ_PY_BIND(call, 1, given, "axis") || (given[0] && !lz_py_read_axis(given[0], &axis)))
        return NULL;
    return lz_py_wrap(function(call->x, axis, 0));
}

static PyObject *plain_sort(const lz_py_call *call)
{
    return order(call, lz_sort);
}

static PyObject *plain_argsort(const lz_py_call *call)
{
    return order(call, lz_argsort);
}

static PyObject *plain_diff(const lz_py_call *call)
{
    PyObject *given[1];
    int axis = -1;
    if (!LZ_PY_BIND(call, 0, given, "axis") || (given[0] && !lz_py_read_axis(given[0], &axis)) ||
        lz_ndim(call->x) == 0 || lz_dtype_of(call->x) == LZ_BOOL)
        return NULL;
    LZ_PY_OWNED lz_array *later = lz_slice(call->x, axis, 1, LZ_NONE, 1);
    LZ_PY_OWNED lz_array *earlier = lz_slice(call->x, axis, LZ_NONE, -1, 1);
    return lz_py_wrap(lz_subtract(later, earlier));
}

/* ---- Floats alone ---- */

static bool has_floats(const lz_py_call *call)
{
    return lz_dtype_kind(lz_dtype_of(call->x)) == LZ_KIND_FLOAT;
}

static bool is_bound(PyObject *object)
{
    return lz_py_is_array(object) || lz_py_is_real_number(object);
}

static PyObject *plain_clip(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 2) || !has_floats(call) || !is_bound(call->rest[0]) ||
        !is_bound(call->rest[1]))
        return NULL;
    return lz_py_apply(LZ_OP_CLIP, (PyObject *[]){call->first, call->rest[0], call->rest[1]}, 3,
                       NULL);
}

static PyObject *plain_norm(const lz_py_call *call)
{
    reduction asked;
    /* The squares of 2-byte floats underflow. */
    if (call->count > 0 || !has_floats(call) || lz_dtype_size(lz_dtype_of(call->x)) == 2 ||
        !read_reduction(call, &asked))
        return NULL;
    LZ_PY_OWNED lz_array *squares = lz_square(call->x);
    LZ_PY_OWNED lz_array *sum = lz_sum(squares, asked.count, &asked.axis, LZ_AUTO, asked.flags);
    return lz_py_wrap_result(lz_sqrt(sum));
}

/* ---- Products ---- */

static PyObject *plain_matmul(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 1) || !lz_py_is_array(call->rest[0]))
        return NULL;
    return lz_py_wrap_result(lz_matmul(call->x, lz_py_handle(call->rest[0])));
}

static PyObject *plain_dot(const lz_py_call *call)
{
    bool has_array = call->count > 0 && lz_py_is_array(call->rest[0]);
    int rank = has_array ? lz_ndim(lz_py_handle(call->rest[0])) : 0;
    return (rank == 1 || rank == 2) && lz_ndim(call->x) > 0 ? plain_matmul(call) : NULL;
}

static PyObject *plain_outer(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 1) || !lz_py_is_array(call->rest[0]))
        return NULL;
    LZ_PY_OWNED lz_array *column = lz_reshape(call->x, 2, (int64_t[]){lz_size(call->x), 1});
    LZ_PY_OWNED lz_array *row = lz_py_flattened(lz_py_handle(call->rest[0]));
    return lz_py_wrap(lz_multiply(column, row));
}

#define REDUCTION_ENTRY(name, ...) LZ_PY_OF_ARRAY(name),

const lz_py_plain_call lz_py_plain_numerics[] = {
    LZ_PY_OF_ARRAY(argsort),
    LZ_PY_OF_ARRAY(clip),
    LZ_PY_OF_ARRAY(cumprod),
    LZ_PY_OF_ARRAY(cumsum),
    LZ_PY_OF_ARRAY(diff),
    LZ_PY_OF_ARRAY(dot),
    LZ_PY_OF_ARRAY(matmul),
    LZ_PY_OF_ARRAY(norm),
    LZ_PY_OF_ARRAY(outer),
    LZ_PY_OF_ARRAY(sort),
    REDUCTIONS(REDUCTION_ENTRY){NULL},
};
