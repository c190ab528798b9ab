/* What the plain calls share. The readers return false for a form that the Python function is to
 * judge, and take NULL for an argument that was left out. */
#ifndef LZ_PY_PLAIN_CALLS_H
#define LZ_PY_PLAIN_CALLS_H

#include "binding.h"

/* Each ends with a call that has no name. */
extern const lz_py_plain_call lz_py_plain_creation[], lz_py_plain_manipulation[],
    lz_py_plain_numerics[];

/* clang-format off */
#define LZ_PY_OF_ARRAY(name) {#name, plain_##name, true, false}
#define LZ_PY_OF_OTHER(name) {#name, plain_##name, false, true}
#define LZ_PY_OF_EITHER(name) {#name, plain_##name, true, true}
/* clang-format on */

static inline bool lz_py_has_arguments(const lz_py_call *call, Py_ssize_t count)
{
    return call->count == count && !call->names;
}

bool lz_py_bind_names(const lz_py_call *call, int count, const char *const *names,
                      PyObject **values);

/* Finds the arguments after the first, of which at most `positional` may come with no name. */
static inline bool lz_py_bind(const lz_py_call *call, int positional, int count,
                              const char *const *names, PyObject **values)
{
    if (call->count > positional)
        return false;
    for (int i = 0; i < count; i++)
        values[i] = i < call->count ? call->rest[i] : NULL;
    return !call->names || lz_py_bind_names(call, count, names, values);
}

#define LZ_PY_BIND(call, positional, values, ...)                                                  \
    lz_py_bind(call, positional, (int)Py_ARRAY_LENGTH(values), (const char *const[]){__VA_ARGS__}, \
               values)

static inline bool lz_py_is_absent(PyObject *object)
{
    return !object || object == Py_None;
}

static inline bool lz_py_is_real_number(PyObject *object)
{
    int64_t small;
    return object && (PyFloat_CheckExact(object) || lz_py_read_small(object, &small));
}

/* One that an array of the highest rank has. */
static inline bool lz_py_read_axis(PyObject *object, int *axis)
{
    int64_t value;
    if (!object || !lz_py_read_small(object, &value) || value < -LZ_MAX_RANK ||
        value >= LZ_MAX_RANK)
        return false;
    *axis = (int)value;
    return true;
}

/* LZ_AUTO for none. What is no dtype is for the function to judge, which takes an array's too. */
bool lz_py_read_dtype(PyObject *object, lz_dtype *dtype);

static inline lz_array *lz_py_flattened(lz_array *x)
{
    return lz_reshape(x, 1, (int64_t[]){lz_size(x)});
}

/* A new handle to the call's array, with an axis of it; given no axis, to its elements as a vector.
 * The handle is NULL if that fails. */
static inline bool lz_py_read_along(const lz_py_call *call, PyObject *object, lz_array **x,
                                    int *axis)
{
    *axis = 0;
    if (lz_ndim(call->x) == 0 || !(lz_py_is_absent(object) || lz_py_read_axis(object, axis)))
        return false;
    *x = lz_py_is_absent(object) && lz_ndim(call->x) > 1 ? lz_py_flattened(call->x)
                                                         : lz_retain(call->x);
    return true;
}

#endif
