/* Recording one elementwise operation, which is the hot path of a program on small arrays. */
#include "binding.h"

enum { MAX_OPERANDS = 3 };

static bool is_comparison(lz_op op)
{
    return op == LZ_OP_EQUAL || op == LZ_OP_NOT_EQUAL || op == LZ_OP_LESS ||
           op == LZ_OP_LESS_EQUAL || op == LZ_OP_GREATER || op == LZ_OP_GREATER_EQUAL;
}

/* The core has no scalar for an integer past 64 bits. Where the operation is on floats it becomes
 * one, and against integers it compares as an infinity does. Otherwise its exception stays. */
static lz_array *huge_integer(lz_op op, PyObject *integer, const lz_array *peer)
{
    bool is_inexact = peer && lz_dtype_kind(lz_dtype_of(peer)) >= LZ_KIND_FLOAT;
    if (is_inexact || op == LZ_OP_DIVIDE) {
        PyErr_Clear();
        return lz_py_value(integer, peer, LZ_FLOAT64);
    }
    if (!peer || !is_comparison(op))
        return NULL;
    PyErr_Clear();
    int sign;
    PyLong_AsLongLongAndOverflow(integer, &sign);
    lz_array *infinity = lz_float(sign * HUGE_VAL);
    if (!infinity)
        lz_py_raise();
    return infinity;
}

static lz_array *convert(lz_op op, PyObject *object, const lz_array *peer, lz_scalar_room *room)
{
    lz_array *handle = lz_py_plain_number(object, room);
    handle = handle ? handle : lz_py_operand(object, peer);
    return !handle && PyLong_Check(object) ? huge_integer(op, object, peer) : handle;
}

/* With numbers alone the core may give a scalar, and an array object needs a device. */
static PyObject *apply_to_host_values(lz_op op, lz_array *const *handles, int count)
{
    for (int i = 0; i < count; i++) {
        if (!lz_is_scalar(handles[i]))
            return lz_py_record(op, handles, count, NULL);
    }
    LZ_PY_OWNED lz_array *result = lz_apply(op, handles, count);
    bool needs_device = result && lz_is_scalar(result);
    return lz_py_wrap_result(needs_device ? lz_to_device(result, lz_default_device())
                                          : lz_retain(result));
}

PyObject *lz_py_apply(lz_op op, PyObject *const *objects, int count, PyObject *out)
{
    if (out && lz_py_is_element(out))
        return PyErr_Format(PyExc_TypeError, "%s: cannot write to an element, which is a snapshot",
                            lz_op_name(op));
    const lz_array *peer = lz_py_first_array(objects, count);
    if (!peer && out)
        peer = lz_py_handle(out);

    /* The handles of arrays are borrowed, which spares two atomic operations each. */
    lz_array *handles[MAX_OPERANDS];
    lz_scalar_room rooms[MAX_OPERANDS];
    int ready = 0;
    for (; ready < count; ready++) {
        PyObject *object = objects[ready];
        handles[ready] = lz_py_is_array(object) ? lz_py_handle(object)
                                                : convert(op, object, peer, &rooms[ready]);
        if (!handles[ready])
            break;
    }

    PyObject *result = NULL;
    if (ready == count)
        result =
            peer ? lz_py_record(op, handles, count, out) : apply_to_host_values(op, handles, count);
    for (int i = 0; i < ready; i++) {
        if (!lz_py_is_array(objects[i]))
            lz_release(handles[i]);
    }
    return result;
}
