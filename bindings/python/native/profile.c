/* Profiles and regions. A profile is a capsule here, and a class in the package. */
#include "binding.h"

static const char capsule_name[] = "lazulite.profile";

static void free_profile(PyObject *capsule)
{
    lz_profile_free(PyCapsule_GetPointer(capsule, capsule_name));
}

static int to_profile(PyObject *capsule, void *profile)
{
    return (*(lz_profile **)profile = PyCapsule_GetPointer(capsule, capsule_name)) != NULL;
}

LZ_PY_FUNCTION(profile_start)
{
    lz_profile *profile = lz_profile_start();
    if (!profile)
        return lz_py_raise();
    PyObject *capsule = PyCapsule_New(profile, capsule_name, free_profile);
    if (!capsule)
        lz_profile_free(profile);
    return capsule;
}

LZ_PY_FUNCTION(profile_stop)
{
    lz_profile *profile;
    if (!PyArg_ParseTuple(args, "O&:profile", to_profile, &profile))
        return NULL;
    return lz_py_none_or_raise(lz_profile_stop(profile));
}

LZ_PY_FUNCTION(profile_text)
{
    lz_profile *profile;
    int format;
    if (!PyArg_ParseTuple(args, "O&i:profile", to_profile, &profile, &format))
        return NULL;
    return lz_py_take_text(lz_profile_text(profile, (lz_profile_format)format));
}

LZ_PY_FUNCTION(profile_save)
{
    lz_profile *profile;
    int format;
    PyObject *path;
    if (!PyArg_ParseTuple(args, "O&iO&:save_trace", to_profile, &profile, &format,
                          PyUnicode_FSConverter, &path))
        return NULL;
    lz_status status = lz_profile_save(profile, (lz_profile_format)format, PyBytes_AS_STRING(path));
    PyObject *none = lz_py_none_or_raise(status);
    Py_DECREF(path);
    return none;
}

LZ_PY_FUNCTION(region_begin)
{
    const char *name;
    if (!PyArg_ParseTuple(args, "y:region", &name))
        return NULL;
    return lz_py_none_or_raise(lz_region_begin(name));
}

LZ_PY_FUNCTION(region_end)
{
    return lz_py_none_or_raise(lz_region_end());
}

PyMethodDef lz_py_profile_functions[] = {
    LZ_PY_ENTRY(profile_start),
    LZ_PY_ENTRY(profile_stop),
    LZ_PY_ENTRY(profile_text),
    LZ_PY_ENTRY(profile_save),
    LZ_PY_ENTRY(region_begin),
    LZ_PY_ENTRY(region_end),
    {NULL},
};
