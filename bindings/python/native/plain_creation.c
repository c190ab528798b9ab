/* The plain calls that make or convert an array. */
#include "plain_calls.h"

static PyObject *of_numbers(PyObject *object)
{
    lz_array *handle;
    return lz_py_upload_numbers(object, NULL, &handle) ? lz_py_wrap(handle) : NULL;
}

/* The copy of a broadcast array has a layout of its own, which the package knows. */
static PyObject *like(lz_array *x, lz_dtype dtype, __typeof__(lz_astype) *make)
{
    for (int axis = 0; axis < lz_ndim(x) - 1; axis++) {
        if (lz_strides(x)[axis] == 0 && lz_shape(x)[axis] > 1)
            return NULL;
    }
    return lz_py_wrap(lz_py_make_like(x, dtype, make));
}

static PyObject *plain_asarray(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 0))
        return NULL;
    return call->x ? Py_NewRef(call->first) : of_numbers(call->first);
}

static PyObject *plain_copy(const lz_py_call *call)
{
    return lz_py_has_arguments(call, 0) ? like(call->x, lz_dtype_of(call->x), lz_astype) : NULL;
}

static PyObject *plain_array(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 0))
        return NULL;
    return call->x ? plain_copy(call) : of_numbers(call->first);
}

static PyObject *plain_copy_method(const lz_py_call *call)
{
    return lz_py_has_arguments(call, 0) ? lz_py_wrap(lz_copy(call->x)) : NULL;
}

static PyObject *plain_astype(const lz_py_call *call)
{
    lz_dtype dtype;
    if (!lz_py_has_arguments(call, 1) || !lz_py_read_dtype(call->rest[0], &dtype) ||
        dtype == LZ_AUTO)
        return NULL;
    return like(call->x, dtype, lz_astype);
}

static PyObject *plain_zeros_like(const lz_py_call *call)
{
    return lz_py_has_arguments(call, 0) ? like(call->x, LZ_AUTO, lz_zeros_like) : NULL;
}

static PyObject *plain_ones_like(const lz_py_call *call)
{
    return lz_py_has_arguments(call, 0) ? like(call->x, LZ_AUTO, lz_ones_like) : NULL;
}

static PyObject *constant(const lz_py_call *call, __typeof__(lz_zeros) *make)
{
    PyObject *given[1];
    lz_dtype dtype;
    lz_py_shape shape;
    if (!LZ_PY_BIND(call, 1, given, "dtype") || !lz_py_read_dtype(given[0], &dtype) ||
        !lz_py_to_shape(call->first, &shape))
        return NULL;
    return lz_py_wrap(make(lz_default_device(), dtype, shape.rank, shape.lengths));
}

static PyObject *plain_zeros(const lz_py_call *call)
{
    return constant(call, lz_zeros);
}

static PyObject *plain_ones(const lz_py_call *call)
{
    return constant(call, lz_ones);
}

static PyObject *plain_full(const lz_py_call *call)
{
    PyObject *given[2];
    lz_dtype dtype;
    lz_py_shape shape;
    if (!LZ_PY_BIND(call, 2, given, "fill_value", "dtype") || !lz_py_is_real_number(given[0]) ||
        !lz_py_read_dtype(given[1], &dtype) || !lz_py_to_shape(call->first, &shape))
        return NULL;
    lz_scalar_room room;
    lz_array *value = lz_py_plain_number(given[0], &room);
    return lz_py_wrap(lz_full(lz_default_device(), dtype, shape.rank, shape.lengths, value));
}

static PyObject *plain_arange(const lz_py_call *call)
{
    PyObject *given[3];
    lz_dtype dtype;
    if (!LZ_PY_BIND(call, 3, given, "stop", "step", "dtype") ||
        !lz_py_is_real_number(call->first) || (given[0] && !lz_py_is_real_number(given[0])) ||
        (given[1] && !lz_py_is_real_number(given[1])) || !lz_py_read_dtype(given[2], &dtype))
        return NULL;
    lz_scalar_room rooms[3];
    lz_array *start = given[0] ? lz_py_plain_number(call->first, rooms) : lz_int_in(rooms, 0);
    lz_array *stop = lz_py_plain_number(given[0] ? given[0] : call->first, rooms + 1);
    lz_array *step = given[1] ? lz_py_plain_number(given[1], rooms + 2) : lz_int_in(rooms + 2, 1);
    return lz_py_wrap(lz_arange(lz_default_device(), dtype, start, stop, step));
}

static PyObject *plain_linspace(const lz_py_call *call)
{
    PyObject *given[2];
    int64_t count;
    if (!LZ_PY_BIND(call, 2, given, "stop", "num") || !lz_py_is_real_number(call->first) ||
        !lz_py_is_real_number(given[0]) || !given[1] || !lz_py_read_small(given[1], &count))
        return NULL;
    lz_scalar_room rooms[2];
    lz_array *start = lz_py_plain_number(call->first, rooms);
    lz_array *stop = lz_py_plain_number(given[0], rooms + 1);
    return lz_py_wrap(
        lz_linspace(lz_default_device(), LZ_FLOAT64, start, stop, count, LZ_ENDPOINT));
}

const lz_py_plain_call lz_py_plain_creation[] = {
    LZ_PY_OF_EITHER(array),
    LZ_PY_OF_EITHER(asarray),
    LZ_PY_OF_ARRAY(astype),
    LZ_PY_OF_ARRAY(copy),
    LZ_PY_OF_ARRAY(copy_method),
    LZ_PY_OF_ARRAY(ones_like),
    LZ_PY_OF_ARRAY(zeros_like),
    LZ_PY_OF_OTHER(arange),
    LZ_PY_OF_OTHER(full),
    LZ_PY_OF_OTHER(linspace),
    LZ_PY_OF_OTHER(ones),
    LZ_PY_OF_OTHER(zeros),
    {NULL},
};
