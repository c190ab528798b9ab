/* What the files of the extension share. It converts arguments and errors; the rules of arrays
 * belong to the core. Every function here needs the GIL. */
#ifndef LZ_PY_BINDING_H
#define LZ_PY_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <lazulite.h>

/* All that a flat function calls is compiled into it, up to the functions that are kept apart. */
#define LZ_PY_FLAT __attribute__((flatten, hot))
#define LZ_PY_APART __attribute__((noinline))
#define LZ_PY_COLD __attribute__((noinline, cold))
#define LZ_PY_USUALLY(condition) __builtin_expect(!!(condition), 1)

/* ---- Handles ---- */

static inline void lz_py_release_at(lz_array **handle)
{
    lz_release(*handle);
}

/* Marks a variable that owns its handle until the block ends. The core's scopes cannot serve here:
 * converting an argument may run Python code, whose arrays must outlive the call. */
#define LZ_PY_OWNED __attribute__((cleanup(lz_py_release_at)))

/* ---- array.c ---- */

typedef struct lz_py_array {
    PyObject ob_base;
    lz_array *handle; /* never NULL, and valid as long as the object, so a call may borrow it */
    struct lz_py_former *formers; /* the handles that setting the shape has replaced */
    PyObject *weak_references;
    bool is_result;   /* of an operation that in NumPy gives a scalar at rank 0 */
    bool is_exported; /* by its address, until the object goes */
    /* An element that the host knows starts as a scalar in `room`, with its device here. It becomes
     * an array there when a call needs one, and then this is NULL. */
    lz_device *home;
    lz_scalar_room room;
} lz_py_array;

extern PyTypeObject *lz_py_array_type;

static inline bool lz_py_is_array(PyObject *object)
{
    return Py_IS_TYPE(object, lz_py_array_type);
}

LZ_PY_COLD void lz_py_bring_home(lz_py_array *array);

static inline lz_array *lz_py_handle(PyObject *array)
{
    if (((lz_py_array *)array)->home)
        lz_py_bring_home((lz_py_array *)array);
    return ((lz_py_array *)array)->handle;
}

/* The same for an operand beside `peer`, an array, with which a scalar does as well. */
static inline lz_array *lz_py_handle_beside(PyObject *array, const lz_array *peer)
{
    const lz_py_array *self = (lz_py_array *)array;
    return self->home && self->home == lz_device_of(peer) ? self->handle : lz_py_handle(array);
}

/* Whether the array stands for a NumPy scalar: `+=` rebinds it, it hashes, and it indexes as an
 * integer does. */
static inline bool lz_py_is_element(PyObject *array)
{
    return ((lz_py_array *)array)->is_result && lz_ndim(((lz_py_array *)array)->handle) == 0;
}

/* A new handle to take views of. That of an element is a copy's, so that no write reaches it. */
static inline lz_array *lz_py_viewable(PyObject *array)
{
    return (lz_py_is_element(array) ? lz_copy : lz_retain)(lz_py_handle(array));
}

/* Both take over the handle, and raise the core's error if it is NULL. */
PyObject *lz_py_wrap(lz_array *handle);
PyObject *lz_py_wrap_result(lz_array *handle);

/* lz_index, as a result. */
PyObject *lz_py_wrap_index(lz_array *x, int count, const lz_index_item *items);

lz_array *lz_py_reverse_axes(lz_array *x);

PyObject *lz_py_tuple_of(int count, const int64_t *values, int64_t scale);

/* ---- errors.c ---- */

/* Turns the core's error into an exception, and clears it. Returns NULL. */
PyObject *lz_py_raise(void);

/* None, or the exception. */
PyObject *lz_py_none_or_raise(lz_status status);

/* The core's text may quote a driver's log or end inside a character, so it is not always UTF-8. */
PyObject *lz_py_decode(const char *text);

/* A string of the core's text, which is then freed; raises the core's error for NULL. */
PyObject *lz_py_take_text(char *text);

/* ---- helpers.c: objects that are defined in Python ---- */

typedef enum lz_py_helper_name {
    LZ_PY_ASARRAY,
    LZ_PY_EMPTY,
    LZ_PY_DTYPE_NAME,
    LZ_PY_DTYPE_NAMED,
    LZ_PY_CALL_UFUNC,
    LZ_PY_OPERATE,
    LZ_PY_OPERAND_KIND,
    LZ_PY_NUMPY_SCALAR,
    LZ_PY_AXIS_ERROR,
    LZ_PY_HELPER_COUNT,
} lz_py_helper_name;

/* A borrowed reference, or NULL with an exception. */
PyObject *lz_py_helper(lz_py_helper_name name);

/* 1 or 0, or -1 with an exception. */
int lz_py_is_instance(PyObject *object, lz_py_helper_name type);

/* ---- operands.c ---- */

static inline bool lz_py_is_list_or_tuple(PyObject *object)
{
    return PyList_Check(object) || PyTuple_Check(object);
}

/* Reads an int of one digit, as nearly every index is, with no call. */
static inline bool lz_py_read_small(PyObject *object, int64_t *value)
{
    if (!LZ_PY_USUALLY(PyLong_CheckExact(object)))
        return false;
    PyLongObject *integer = (PyLongObject *)object;
#if PY_VERSION_HEX >= 0x030C0000
    if (!PyUnstable_Long_IsCompact(integer))
        return false;
    *value = PyUnstable_Long_CompactValue(integer);
#else
    Py_ssize_t sign = Py_SIZE(object);
    if (sign < -1 || sign > 1)
        return false;
    *value = sign ? sign * (int64_t)integer->ob_digit[0] : 0;
#endif
    return true;
}

/* A scalar in `room` for a float or such an int; NULL for anything else. */
static inline lz_array *lz_py_plain_number(PyObject *object, lz_scalar_room *room)
{
    int64_t small;
    if (PyFloat_CheckExact(object))
        return lz_float_in(room, PyFloat_AS_DOUBLE(object));
    return lz_py_read_small(object, &small) ? lz_int_in(room, small) : NULL;
}

/* The same, or an array's handle, as an operand beside `peer`. It is not to be released. */
static inline lz_array *lz_py_plain_operand(PyObject *object, const lz_array *peer,
                                            lz_scalar_room *room)
{
    return lz_py_is_array(object) ? lz_py_handle_beside(object, peer)
                                  : lz_py_plain_number(object, room);
}

/* False unless the object is a short list or tuple of such numbers. Then it stores their vector, on
 * the device of `peer` or the default one, or NULL with the core's error. */
bool lz_py_upload_numbers(PyObject *object, const lz_array *peer, lz_array **handle);

/* Whether an operator can take the object to the device. -1 on failure. */
int lz_py_is_operand(PyObject *object);

/* A new handle: an array's own, a scalar for a number, or else an upload to the device of `peer`,
 * which may be NULL. On failure, NULL with an exception. */
lz_array *lz_py_operand(PyObject *object, const lz_array *peer);

/* The same for a value that is about to be cast to `dtype`. */
lz_array *lz_py_value(PyObject *object, const lz_array *peer, lz_dtype dtype);

/* A new handle to an array, which a number becomes too. */
lz_array *lz_py_array_operand(PyObject *object, const lz_array *peer);

/* The handle of the first array among the objects, or NULL. */
lz_array *lz_py_first_array(PyObject *const *objects, Py_ssize_t count);

/* ---- operand_kinds.c ---- */

/* Bits, which _operand_kinds.py explains. */
typedef enum lz_py_operand_kind {
    LZ_PY_HOST_ARRAY = 1,
    LZ_PY_SWAPPED = 2,
    LZ_PY_OWN_RULES = 4,
    LZ_PY_DTYPE = 8, /* of a type alone: each instance has a kind of its own */
    LZ_PY_PERMUTED_MATRIX = 16,
    LZ_PY_PERMUTED = 32,
} lz_py_operand_kind;

static inline bool lz_py_is_ordinary(PyObject *object)
{
    return lz_py_is_array(object) || PyLong_CheckExact(object) || PyFloat_CheckExact(object);
}

int lz_py_kinds_of_other(PyObject *object);

/* The kinds among the objects and in their lists and tuples, or -1 with an exception. */
static inline int lz_py_kinds_of(PyObject *const *objects, Py_ssize_t count)
{
    int kinds = 0;
    for (Py_ssize_t i = 0; i < count && kinds >= 0; i++) {
        if (!LZ_PY_USUALLY(lz_py_is_ordinary(objects[i])))
            kinds |= lz_py_kinds_of_other(objects[i]);
    }
    return kinds;
}

/* ---- arguments.c: converters for "O&" ---- */

typedef struct lz_py_shape {
    int rank;
    int64_t lengths[LZ_MAX_RANK];
} lz_py_shape;

typedef struct lz_py_axes {
    int count; /* LZ_ALL_AXES for None */
    int axes[LZ_MAX_RANK];
} lz_py_axes;

/* The handles of a sequence of arrays. Start it at zero, and declare it LZ_PY_OWNED_LIST. */
typedef struct lz_py_list {
    int count;
    lz_array **handles;
} lz_py_list;

void lz_py_list_release(lz_py_list *list);
#define LZ_PY_OWNED_LIST __attribute__((cleanup(lz_py_list_release)))

int lz_py_to_array(PyObject *object, void *owned_handle);
int lz_py_to_scalar(PyObject *object, void *owned_handle);
int lz_py_to_list(PyObject *object, void *list);
int lz_py_to_shape(PyObject *object, void *address);
int lz_py_to_axes(PyObject *object, void *address);
int lz_py_to_dtype(PyObject *object, void *address);  /* None is LZ_AUTO */
int lz_py_to_device(PyObject *object, void *address); /* None is the default one */
int lz_py_to_stream(PyObject *object, void *address); /* None is LZ_NO_STREAM */

/* Two owned handles to arrays on one device. */
bool lz_py_to_pair(PyObject *first, PyObject *second, lz_array **a, lz_array **b);

PyObject *lz_py_from_dtype(lz_dtype dtype);

/* ---- written_values.c ---- */

/* lz_py_value for a write to `x`, with NumPy's errors for a number that does not fit. NumPy checks
 * its own scalars, and so elements are checked, only where the index is a basic one. */
lz_array *lz_py_written_value(PyObject *object, const lz_array *x, bool is_basic_index);

/* ---- device.c ---- */

extern PyTypeObject *lz_py_device_type;

/* The one object of a device; raises the core's error for NULL. */
PyObject *lz_py_from_device(lz_device *device);
lz_device *lz_py_device_handle(PyObject *object);

/* ---- layouts.c ---- */

/* Whether the array asks for a result that is not C-ordered. A broadcast axis has no say. */
static inline bool lz_py_is_permuted(const lz_array *x)
{
    int rank = lz_ndim(x);
    if (LZ_PY_USUALLY(rank < 2))
        return false;
    const int64_t *strides = lz_strides(x);
    int64_t outer = INT64_MAX;
    for (int axis = 0; axis < rank; axis++) {
        if (strides[axis] == 0 || lz_shape(x)[axis] == 1)
            continue;
        if (llabs(strides[axis]) > outer)
            return lz_size(x) > 0;
        outer = llabs(strides[axis]);
    }
    return false;
}

/* make(x, dtype), in the layout of `x`, of which only the last axis may be broadcast. */
lz_array *lz_py_make_like(lz_array *x, lz_dtype dtype, __typeof__(lz_astype) *make);

LZ_PY_APART PyObject *lz_py_record_in_order(lz_op op, lz_array *const *handles, int count,
                                            PyObject *out);

/* ---- apply.c ---- */

/* op(objects), as a new array or, unless it is NULL, into the array `out`. */
PyObject *lz_py_apply(lz_op op, PyObject *const *objects, int count, PyObject *out);

static inline PyObject *lz_py_record_plainly(lz_op op, lz_array *const *handles, int count,
                                             PyObject *out)
{
    if (!out)
        return lz_py_wrap_result(lz_apply(op, handles, count));
    lz_status status = lz_apply_into(lz_py_handle(out), op, handles, count);
    return status == LZ_OK ? Py_NewRef(out) : lz_py_raise();
}

/* lz_py_apply for handles, of which one at least is an array's. */
static inline PyObject *lz_py_record(lz_op op, lz_array *const *handles, int count, PyObject *out)
{
    bool is_permuted = out && lz_py_is_permuted(lz_py_handle(out));
    for (int i = 0; !out && i < count; i++)
        is_permuted = is_permuted || lz_py_is_permuted(handles[i]);
    return LZ_PY_USUALLY(!is_permuted) ? lz_py_record_plainly(op, handles, count, out)
                                       : lz_py_record_in_order(op, handles, count, out);
}

/* ---- plain_calls.c ---- */

/* A call as a vectorcall gives it. */
typedef struct lz_py_call {
    PyObject *first;
    lz_array *x;           /* its handle, where the function takes an array; never an element's */
    PyObject *const *rest; /* the others by position, and then those by name */
    Py_ssize_t count;      /* of the others by position */
    PyObject *names;       /* may be NULL */
} lz_py_call;

typedef struct lz_py_plain_call {
    const char *name;
    /* Serves the usual forms. NULL with no exception leaves the call to the Python function. */
    PyObject *(*serve)(const lz_py_call *call);
    bool takes_array, takes_other; /* as its first argument */
} lz_py_plain_call;

/* NULL if the function of this name has none. */
const lz_py_plain_call *lz_py_find_plain_call(const char *name);

/* ---- The parts of the array type and of the module ---- */

extern const PyType_Slot lz_py_operator_slots[];
extern const PyType_Slot lz_py_number_slots[];
extern const PyType_Slot lz_py_subscript_slots[];

PyTypeObject *lz_py_make_array_type(void);
PyTypeObject *lz_py_make_device_type(void);
PyTypeObject *lz_py_make_ufunc_type(void);
PyTypeObject *lz_py_make_stream_type(void);
PyTypeObject *lz_py_make_shortcut_type(void);
PyTypeObject *lz_py_make_gate_type(void);

extern PyMethodDef lz_py_creation_functions[];
extern PyMethodDef lz_py_device_functions[];
extern PyMethodDef lz_py_dlpack_functions[];
extern PyMethodDef lz_py_dtype_functions[];
extern PyMethodDef lz_py_error_functions[];
extern PyMethodDef lz_py_file_functions[];
extern PyMethodDef lz_py_indexing_functions[];
extern PyMethodDef lz_py_layout_functions[];
extern PyMethodDef lz_py_linalg_functions[];
extern PyMethodDef lz_py_manipulation_functions[];
extern PyMethodDef lz_py_number_functions[];
extern PyMethodDef lz_py_operand_functions[];
extern PyMethodDef lz_py_operand_kind_functions[];
extern PyMethodDef lz_py_profile_functions[];
extern PyMethodDef lz_py_reduction_functions[];
extern PyMethodDef lz_py_runtime_functions[];
extern PyMethodDef lz_py_sharing_functions[];
extern PyMethodDef lz_py_sorting_functions[];
extern PyMethodDef lz_py_subscript_functions[];
extern PyMethodDef lz_py_transfer_functions[];

/* The functions of the module are private to the package, which documents them. */
#define LZ_PY_FUNCTION(name) static PyObject *py_##name(PyObject *Py_UNUSED(module), PyObject *args)
/* clang-format off */
#define LZ_PY_ENTRY(name) {#name, py_##name, METH_VARARGS, NULL}
/* clang-format on */

/* For lists of core functions whose arguments one `caller` converts. */
#define LZ_PY_FORWARD(name, caller)                                                                \
    LZ_PY_FUNCTION(name)                                                                           \
    {                                                                                              \
        return caller(args, lz_##name);                                                            \
    }
#define LZ_PY_FORWARD_ENTRY(name, caller) LZ_PY_ENTRY(name),

/* ---- hooks.c ---- */

bool lz_py_install_hooks(void);

/* Calls action(argument) with the GIL, from any thread, leaving a pending exception as it is. Once
 * the interpreter is shutting down it does nothing, since taking the GIL would end the thread. */
void lz_py_with_interpreter(void (*action)(void *argument), void *argument);

/* The same for the owner of imported memory. Memory that went back and forth between libraries has
 * a chain of owners as long as the loop that did it, so they go one by one, with no recursion. */
void lz_py_delete_owner(void (*deleter)(void *owner), void *owner);

#endif
