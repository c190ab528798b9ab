/* The plain calls that rearrange, pick or join elements. */
#include "plain_calls.h"

static PyObject *plain_ravel(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 0) || !lz_is_contiguous(call->x))
        return NULL;
    return lz_py_wrap(lz_py_flattened(call->x));
}

static PyObject *plain_flatten(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 0))
        return NULL;
    LZ_PY_OWNED lz_array *copy = lz_copy(call->x);
    return lz_py_wrap(lz_py_flattened(copy));
}

static PyObject *plain_reshape(const lz_py_call *call)
{
    lz_py_shape shape;
    if (!lz_py_has_arguments(call, 1) || !lz_py_to_shape(call->rest[0], &shape))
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
        if (!lz_py_read_small(call->rest[i], &lengths[i]))
            return NULL;
    }
    return lz_py_wrap(lz_reshape(call->x, (int)call->count, lengths));
}

static PyObject *plain_transpose(const lz_py_call *call)
{
    if (lz_py_has_arguments(call, 0))
        return lz_py_wrap(lz_py_reverse_axes(call->x));
    if (call->count > LZ_MAX_RANK || call->names)
        return NULL;
    int axes[LZ_MAX_RANK];
    for (int i = 0; i < call->count; i++) {
        if (!lz_py_read_axis(call->rest[i], &axes[i]))
            return NULL;
    }
    return lz_py_wrap(lz_permute_dims(call->x, (int)call->count, axes));
}

static PyObject *plain_swapaxes(const lz_py_call *call)
{
    int first, second;
    if (!lz_py_has_arguments(call, 2) || !lz_py_read_axis(call->rest[0], &first) ||
        !lz_py_read_axis(call->rest[1], &second))
        return NULL;
    return lz_py_wrap(lz_swapaxes(call->x, first, second));
}

static PyObject *plain_roll(const lz_py_call *call)
{
    PyObject *given[2];
    int64_t shift;
    int axis = 0;
    if (!LZ_PY_BIND(call, 2, given, "shift", "axis") || !given[0] ||
        !lz_py_read_small(given[0], &shift) ||
        !(lz_py_is_absent(given[1]) || lz_py_read_axis(given[1], &axis)))
        return NULL;
    return lz_py_wrap(lz_roll(call->x, lz_py_is_absent(given[1]) ? LZ_ALL_AXES : 1, &axis, &shift));
}

static PyObject *plain_repeat(const lz_py_call *call)
{
    PyObject *given[2];
    int64_t count;
    int axis;
    LZ_PY_OWNED lz_array *x = NULL;
    if (!LZ_PY_BIND(call, 2, given, "repeats", "axis") || !given[0] ||
        !lz_py_read_small(given[0], &count) || !lz_py_read_along(call, given[1], &x, &axis))
        return NULL;
    LZ_PY_OWNED lz_array *repeats = lz_int(count);
    return lz_py_wrap(lz_repeat(x, repeats, axis));
}

static PyObject *plain_take(const lz_py_call *call)
{
    PyObject *given[2];
    int axis;
    LZ_PY_OWNED lz_array *x = NULL;
    if (!LZ_PY_BIND(call, 2, given, "indices", "axis") || !given[0] || !lz_py_is_array(given[0]) ||
        lz_size(lz_py_handle(given[0])) == 0 ||
        lz_dtype_kind(lz_dtype_of(lz_py_handle(given[0]))) >= LZ_KIND_FLOAT ||
        !lz_py_read_along(call, given[1], &x, &axis))
        return NULL;
    return lz_py_wrap_result(lz_take(x, lz_py_handle(given[0]), axis));
}

static PyObject *plain_where(const lz_py_call *call)
{
    if (!lz_py_has_arguments(call, 2))
        return NULL;
    return lz_py_apply(LZ_OP_WHERE, (PyObject *[]){call->first, call->rest[0], call->rest[1]}, 3,
                       NULL);
}

static PyObject *join_any(PyObject *sequence, int axis, __typeof__(lz_concat) *function)
{
    LZ_PY_OWNED_LIST lz_py_list arrays = {0};
    if (!lz_py_to_list(sequence, &arrays))
        return NULL;
    return lz_py_wrap(function(arrays.count, arrays.handles, axis));
}

static bool are_arrays(PyObject *sequence)
{
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(sequence); i++)
        if (!lz_py_is_array(PySequence_Fast_GET_ITEM(sequence, i)))
            return false;
    return true;
}

/* A few arrays need no conversion and no allocation. They are held, as a hook may change a list. */
static PyObject *join(const lz_py_call *call, __typeof__(lz_concat) *function)
{
    enum { MOST_PIECES = 16 };
    PyObject *given[1];
    int axis = 0;
    if (!LZ_PY_BIND(call, 1, given, "axis") || (given[0] && !lz_py_read_axis(given[0], &axis)) ||
        !(PyList_CheckExact(call->first) || PyTuple_CheckExact(call->first)))
        return NULL;
    PyObject *pieces[MOST_PIECES];
    lz_array *handles[MOST_PIECES];
    Py_ssize_t count = PySequence_Fast_GET_SIZE(call->first);
    if (count > MOST_PIECES || !are_arrays(call->first))
        return join_any(call->first, axis, function);
    for (int i = 0; i < count; i++) {
        pieces[i] = Py_NewRef(PySequence_Fast_GET_ITEM(call->first, i));
        handles[i] = lz_py_handle(pieces[i]);
    }
    PyObject *result = lz_py_wrap(function((int)count, handles, axis));
    for (int i = 0; i < count; i++)
        Py_DECREF(pieces[i]);
    return result;
}

static PyObject *plain_concat(const lz_py_call *call)
{
    return join(call, lz_concat);
}

static PyObject *plain_stack(const lz_py_call *call)
{
    return join(call, lz_stack);
}

const lz_py_plain_call lz_py_plain_manipulation[] = {
    LZ_PY_OF_ARRAY(flatten),
    LZ_PY_OF_ARRAY(ravel),
    LZ_PY_OF_ARRAY(repeat),
    LZ_PY_OF_ARRAY(reshape),
    LZ_PY_OF_ARRAY(reshape_method),
    LZ_PY_OF_ARRAY(roll),
    LZ_PY_OF_ARRAY(swapaxes),
    LZ_PY_OF_ARRAY(take),
    LZ_PY_OF_ARRAY(transpose),
    LZ_PY_OF_ARRAY(where),
    LZ_PY_OF_OTHER(concat),
    LZ_PY_OF_OTHER(stack),
    {NULL},
};
