/* The value in x[key] = value. A cast on the device would wrap or saturate it in silence. */
#include "binding.h"

static const char OUT_OF_RANGE[] =
    "a number was written to an array of integers that it does not fit";

/* Python refuses NaN and the infinities here, and the core an integer that is out of range. */
static lz_array *as_python_integer(PyObject *number, const lz_array *x)
{
    PyObject *integer = PyNumber_Long(number);
    lz_array *handle = integer ? lz_py_operand(integer, x) : NULL;
    Py_XDECREF(integer);
    return handle;
}

static lz_array *as_list(PyObject *range, const lz_array *x)
{
    PyObject *list = PySequence_List(range);
    lz_array *handle = list ? lz_py_value(list, x, lz_dtype_of(x)) : NULL;
    Py_XDECREF(list);
    return handle;
}

/* The comparison is in float32 at the least, which holds the limits exactly. */
static lz_array *float_fits(lz_array *element, lz_dtype dtype)
{
    double limit = ldexp(1, (8 * (int)lz_dtype_size(dtype)) - 1);
    lz_array *whole =
        lz_trunc(lz_astype(element, lz_promote_types(lz_dtype_of(element), LZ_FLOAT32)));
    return lz_logical_and(lz_greater_equal(whole, lz_float(-limit)),
                          lz_less(whole, lz_float(limit)));
}

/* The same checks for an element, with no wait. `dtype` is a signed integer. */
static lz_array *checked_on_device(lz_array *element, lz_dtype dtype)
{
    lz_scope_begin();
    lz_array *value = lz_astype(element, dtype);
    if (lz_dtype_kind(lz_dtype_of(element)) == LZ_KIND_FLOAT) {
        lz_array *is_nan = lz_isnan(element);
        value = lz_require(value, lz_logical_not(is_nan), LZ_ERROR_VALUE,
                           "NaN was written to an array of integers");
        value = lz_require(value, lz_logical_or(is_nan, float_fits(element, dtype)),
                           LZ_ERROR_OVERFLOW, OUT_OF_RANGE);
    } else {
        value = lz_require(value, lz_equal(value, element), LZ_ERROR_OVERFLOW, OUT_OF_RANGE);
    }
    lz_keep(value);
    lz_scope_end();
    if (!value)
        lz_py_raise();
    return value;
}

static lz_array *signed_value(PyObject *object, const lz_array *x)
{
    lz_dtype dtype = lz_dtype_of(x);
    if (!lz_py_is_array(object)) {
        int is_scalar = lz_py_is_instance(object, LZ_PY_NUMPY_SCALAR);
        if (is_scalar)
            return is_scalar < 0 ? NULL : as_python_integer(object, x);
    } else if (lz_py_is_element(object)) {
        const lz_py_array *element = (lz_py_array *)object;
        lz_dtype from = lz_dtype_of(element->handle);
        if (lz_promote_types(from, dtype) != dtype && lz_dtype_kind(from) != LZ_KIND_COMPLEX)
            return element->scalar_device ? as_python_integer(object, x)
                                          : checked_on_device(element->handle, dtype);
    }
    return lz_py_value(object, x, dtype);
}

lz_array *lz_py_written_value(PyObject *object, const lz_array *x, bool is_basic_index)
{
    lz_dtype dtype = lz_dtype_of(x);
    lz_kind kind = lz_dtype_kind(dtype);
    if (PyComplex_CheckExact(object) && kind != LZ_KIND_COMPLEX && kind != LZ_KIND_BOOL) {
        PyErr_Format(PyExc_TypeError, "a complex number does not fit %s", lz_dtype_name(dtype));
        return NULL;
    }
    bool is_integral = kind == LZ_KIND_SIGNED || kind == LZ_KIND_UNSIGNED;
    if (is_integral && PyFloat_CheckExact(object))
        return as_python_integer(object, x);
    if (is_integral && PyRange_Check(object))
        return as_list(object, x);
    return is_basic_index && kind == LZ_KIND_SIGNED ? signed_value(object, x)
                                                    : lz_py_value(object, x, dtype);
}
