/* Evaluation, options, counters and the set-up. */
#include "binding.h"

static bool check_arrays(const char *function, PyObject *const *objects, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!lz_py_is_array(objects[i])) {
            PyErr_Format(PyExc_TypeError, "%s: takes lazulite arrays, not %.100s", function,
                         Py_TYPE(objects[i])->tp_name);
            return false;
        }
    }
    return true;
}

/* A loop on small arrays calls this at each step, so the usual call allocates nothing. */
static PyObject *py_eval(PyObject *Py_UNUSED(module), PyObject *const *objects, Py_ssize_t count)
{
    enum { USUAL_COUNT = 64 };
    lz_array *on_stack[USUAL_COUNT];
    if (!check_arrays("eval", objects, count))
        return NULL;
    lz_array **handles = on_stack;
    if (count > USUAL_COUNT)
        handles = count <= INT_MAX ? PyMem_New(lz_array *, (size_t)count) : NULL;
    if (!handles)
        return PyErr_NoMemory();
    int pending = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!((lz_py_array *)objects[i])->scalar_device)
            handles[pending++] = lz_py_handle(objects[i]);
    }
    PyObject *none = lz_py_none_or_raise(lz_eval(pending, pending ? handles : NULL));
    if (handles != on_stack)
        PyMem_Free((void *)handles);
    return none;
}

LZ_PY_FUNCTION(explain)
{
    PyObject *tuple;
    int format;
    LZ_PY_OWNED_LIST lz_py_list arrays = {0};
    if (!PyArg_ParseTuple(args, "O!i:explain", &PyTuple_Type, &tuple, &format) ||
        !check_arrays("explain", PySequence_Fast_ITEMS(tuple), PyTuple_GET_SIZE(tuple)) ||
        !lz_py_to_list(tuple, &arrays))
        return NULL;
    return lz_py_take_text(lz_explain(arrays.count, arrays.handles, (lz_explain_format)format));
}

LZ_PY_FUNCTION(sync)
{
    return lz_py_none_or_raise(lz_sync());
}

LZ_PY_FUNCTION(reset_peak)
{
    lz_reset_peak();
    Py_RETURN_NONE;
}

/* A value may be a path, so it travels in the file system's encoding. */
LZ_PY_FUNCTION(set_option)
{
    const char *name;
    PyObject *value;
    if (!PyArg_ParseTuple(args, "sO&:set_options", &name, PyUnicode_FSConverter, &value))
        return NULL;
    PyObject *none = lz_py_none_or_raise(lz_set_option(name, PyBytes_AS_STRING(value)));
    Py_DECREF(value);
    return none;
}

static PyObject *dictionary_of(const char *(*name_at)(int), PyObject *(*value_of)(const char *))
{
    PyObject *dictionary = PyDict_New();
    for (int i = 0; dictionary && name_at(i); i++) {
        PyObject *value = value_of(name_at(i));
        if (!value || PyDict_SetItemString(dictionary, name_at(i), value) < 0)
            Py_CLEAR(dictionary);
        Py_XDECREF(value);
    }
    return dictionary;
}

static PyObject *option_value(const char *name)
{
    const char *value = lz_option(name);
    return value ? PyUnicode_DecodeFSDefault(value) : lz_py_raise();
}

static PyObject *stat_value(const char *name)
{
    return PyLong_FromLongLong(lz_stat(name));
}

LZ_PY_FUNCTION(option)
{
    const char *name;
    return PyArg_ParseTuple(args, "s:option", &name) ? option_value(name) : NULL;
}

LZ_PY_FUNCTION(get_options)
{
    return dictionary_of(lz_option_name, option_value);
}

LZ_PY_FUNCTION(stats)
{
    return dictionary_of(lz_stat_name, stat_value);
}

LZ_PY_FUNCTION(fallback_count)
{
    return stat_value("fallbacks");
}

LZ_PY_FUNCTION(fallback_begin)
{
    const char *name;
    if (!PyArg_ParseTuple(args, "s:fallback_begin", &name))
        return NULL;
    return lz_py_none_or_raise(lz_fallback_begin(name));
}

LZ_PY_FUNCTION(fallback_end)
{
    long long bytes;
    if (!PyArg_ParseTuple(args, "L:fallback_end", &bytes))
        return NULL;
    lz_fallback_end(bytes);
    Py_RETURN_NONE;
}

LZ_PY_FUNCTION(prepare_fork)
{
    return PyArg_ParseTuple(args, ":prepare_fork") ? lz_py_none_or_raise(lz_prepare_fork()) : NULL;
}

LZ_PY_FUNCTION(resume_after_fork)
{
    return PyArg_ParseTuple(args, ":resume_after_fork")
               ? lz_py_none_or_raise(lz_resume_after_fork())
               : NULL;
}

LZ_PY_FUNCTION(setup_report)
{
    bool is_ready;
    PyObject *text = lz_py_take_text(lz_setup_report(&is_ready));
    return text ? Py_BuildValue("NN", text, PyBool_FromLong(is_ready)) : NULL;
}

LZ_PY_FUNCTION(clear_cache)
{
    int64_t kernels;
    if (lz_cache_usage(&kernels, NULL) != LZ_OK || lz_cache_clear() != LZ_OK)
        return lz_py_raise();
    return PyLong_FromLongLong(kernels);
}

PyMethodDef lz_py_runtime_functions[] = {
    {"eval", (PyCFunction)(void (*)(void))py_eval, METH_FASTCALL,
     "eval($module, /, *arrays)\n--\n\n"
     "Launch the work that these arrays need, together, and return without waiting."},
    LZ_PY_ENTRY(explain),
    LZ_PY_PUBLIC_ENTRY(sync,
                       "Run the pending values that nothing has consumed, and wait for them."),
    LZ_PY_PUBLIC_ENTRY(reset_peak, "Start the counter 'peak_bytes' again from 'bytes_in_use'."),
    LZ_PY_ENTRY(set_option),
    LZ_PY_ENTRY(option),
    LZ_PY_PUBLIC_ENTRY(get_options, "Each option's value, as its environment variable spells it."),
    LZ_PY_PUBLIC_ENTRY(stats, "The counters since the process started, such as launches."),
    LZ_PY_ENTRY(prepare_fork),
    LZ_PY_ENTRY(resume_after_fork),
    LZ_PY_ENTRY(fallback_count),
    LZ_PY_ENTRY(fallback_begin),
    LZ_PY_ENTRY(fallback_end),
    LZ_PY_ENTRY(setup_report),
    LZ_PY_ENTRY(clear_cache),
    {NULL},
};
