/* The package's own `asarray`, through which each of its functions takes its operands. */
#include "binding.h"

/* What the array is to be. The objects are borrowed, and None where they were left out. */
typedef struct request {
    lz_dtype dtype;    /* or LZ_AUTO */
    lz_device *device; /* or NULL */
    PyObject *copy, *order;
} request;

/* A capital letter, or 0 with an exception. */
static Py_UCS4 letter_of(PyObject *order)
{
    if (order == Py_None)
        return 'K';
    bool is_letter = PyUnicode_Check(order) && PyUnicode_GET_LENGTH(order) == 1;
    Py_UCS4 letter = is_letter ? PyUnicode_READ_CHAR(order, 0) : 0;
    if (letter == 'C' || letter == 'K')
        return letter;
    PyObject *check = lz_py_helper(LZ_PY_CHECK_ORDER);
    PyObject *checked = check ? PyObject_CallOneArg(check, order) : NULL;
    letter = checked ? PyUnicode_ReadChar(checked, 0) : 0;
    Py_XDECREF(checked);
    return letter;
}

static bool has_order(lz_array *x, Py_UCS4 order)
{
    if (order == 'K' || (order != 'F' && lz_is_contiguous(x)))
        return true;
    LZ_PY_OWNED lz_array *reversed = order == 'C' ? NULL : lz_py_reverse_axes(x);
    return reversed && lz_is_contiguous(reversed);
}

/* The axes of a copy from the slowest to the fastest. LZ_ALL_AXES of them stand for C order. */
static bool find_layout(PyObject *array, Py_UCS4 order, lz_py_axes *layout)
{
    const lz_array *x = lz_py_any_handle(array);
    layout->count = LZ_ALL_AXES;
    if (order == 'C' || lz_ndim(x) < 2 || (order != 'F' && lz_is_contiguous(x)))
        return true;
    PyObject *layout_like = lz_py_helper(LZ_PY_LAYOUT_LIKE);
    PyObject *axes = layout_like ? PyObject_CallFunction(layout_like, "OC", array, order) : NULL;
    bool is_found = axes && lz_py_to_axes(axes, layout);
    Py_XDECREF(axes);
    return is_found;
}

static lz_array *copy_as(lz_array *x, lz_dtype dtype, lz_device *device)
{
    if (!device)
        return dtype ? lz_astype(x, dtype) : lz_copy(x);
    LZ_PY_OWNED lz_array *cast = dtype ? lz_astype(x, dtype) : lz_retain(x);
    return lz_to_device(cast, device);
}

static lz_array *copy_in_layout(lz_array *x, lz_dtype dtype, lz_device *device,
                                const lz_py_axes *layout)
{
    if (layout->count == LZ_ALL_AXES)
        return copy_as(x, dtype, device);
    int places[LZ_MAX_RANK];
    for (int axis = 0; axis < layout->count; axis++)
        places[axis] = axis;
    LZ_PY_OWNED lz_array *in_order = lz_permute_dims(x, layout->count, layout->axes);
    LZ_PY_OWNED lz_array *copy = copy_as(in_order, dtype, device);
    return lz_moveaxis(copy, layout->count, places, layout->axes);
}

/* Unless it is to be copied anyway, an array that lacks order 'A' is copied as `unordered`. */
static PyObject *convert(PyObject *array, const request *asked, Py_UCS4 unordered)
{
    Py_UCS4 order = letter_of(asked->order);
    int must_copy = order ? PyObject_IsTrue(asked->copy) : -1;
    if (must_copy < 0)
        return NULL;
    order = order == 'A' && !must_copy ? unordered : order;
    lz_dtype dtype = asked->dtype == lz_dtype_of(lz_py_any_handle(array)) ? LZ_AUTO : asked->dtype;
    lz_device *device = asked->device == lz_py_device_of(array) ? NULL : asked->device;
    if (!dtype && !device && !must_copy && (order == 'K' || has_order(lz_py_handle(array), order)))
        return Py_NewRef(array);
    if (asked->copy == Py_False)
        return PyErr_Format(PyExc_ValueError, "asarray: another dtype, device or order needs a "
                                              "copy, and copy is False");
    lz_py_axes layout;
    if (!find_layout(array, order, &layout))
        return NULL;
    return lz_py_wrap(copy_in_layout(lz_py_handle(array), dtype, device, &layout));
}

static PyObject *from_other(PyObject *object, const request *asked)
{
    PyObject *helper = lz_py_helper(LZ_PY_FROM_OTHER);
    const char *device = asked->device ? lz_device_name(asked->device) : NULL;
    PyObject *array =
        helper ? PyObject_CallFunction(helper, "OzzOO", object, lz_dtype_name(asked->dtype), device,
                                       asked->copy, asked->order)
               : NULL;
    if (array && !lz_py_is_array(array))
        Py_SETREF(array, PyErr_Format(PyExc_TypeError, "asarray did not make an array"));
    return array;
}

static PyObject *as_array(PyObject *object, const request *asked)
{
    if (lz_py_is_array(object))
        return convert(object, asked, 'K');
    bool is_gathered = asked->copy != Py_False && asked->order == Py_None;
    lz_array *x = is_gathered ? lz_py_from_host_data(object, asked->dtype, asked->device) : NULL;
    if (x)
        return lz_py_wrap(x);
    return PyErr_Occurred() ? NULL : from_other(object, asked);
}

PyObject *lz_py_as_array(PyObject *object, lz_dtype dtype, lz_device *device)
{
    return as_array(object, &(request){dtype, device, Py_None, Py_None});
}

/* The arguments are (obj, dtype=None, device=None, copy=None, order=None, /). */
static bool parse(PyObject *const *args, Py_ssize_t count, request *asked)
{
    *asked = (request){LZ_AUTO, NULL, count > 3 ? args[3] : Py_None, count > 4 ? args[4] : Py_None};
    if (count < 1 || count > 5) {
        PyErr_SetString(PyExc_TypeError, "asarray: takes from 1 to 5 arguments");
        return false;
    }
    return (count < 2 || lz_py_to_dtype(args[1], &asked->dtype)) &&
           (count < 3 || args[2] == Py_None || lz_py_to_device(args[2], &asked->device));
}

static PyObject *py_asarray(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    request asked;
    return parse(args, count, &asked) ? as_array(args[0], &asked) : NULL;
}

/* For `astype`, whose order 'A' asks for a contiguous array. */
static PyObject *py_convert(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    request asked;
    if (!parse(args, count, &asked))
        return NULL;
    return lz_py_is_array(args[0]) ? convert(args[0], &asked, 'A')
                                   : PyErr_Format(PyExc_TypeError, "astype: takes an array");
}

static PyObject *py_asarrays(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    lz_device *device = NULL;
    for (Py_ssize_t i = 0; !device && i < count; i++)
        device = lz_py_is_array(args[i]) ? lz_py_device_of(args[i]) : NULL;
    PyObject *arrays = PyList_New(0);
    for (Py_ssize_t i = 0; arrays && i < count; i++) {
        PyObject *array =
            lz_py_is_array(args[i]) ? Py_NewRef(args[i]) : lz_py_as_array(args[i], LZ_AUTO, device);
        if (!array || PyList_Append(arrays, array) < 0)
            Py_CLEAR(arrays);
        Py_XDECREF(array);
    }
    return arrays;
}

PyMethodDef lz_py_conversion_functions[] = {
    LZ_PY_FAST_ENTRY(asarray),
    LZ_PY_FAST_ENTRY(convert),
    LZ_PY_FAST_ENTRY(asarrays),
    {NULL},
};
