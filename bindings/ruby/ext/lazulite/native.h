/* The extension gives the Ruby source its arrays and the private module Lazulite::Core, whose
 * functions are the library's own with Ruby arguments. Numo's rules live in Ruby, but for those of
 * the methods that tight loops call. Such a method hands its rare forms on to the Ruby source.
 *
 * A Ruby exception is a longjmp, so every function has three phases:
 *
 *   1. Convert the arguments. This may raise, and holds no handle.
 *   2. Call the library. This never raises: an lz_rb_call owns the handles, and failures flow on
 *      as NULL. Other threads may run meanwhile, so use no handle that the call does not hold.
 *   3. lz_rb_end or lz_rb_return releases the handles, and then raises any error. */
#ifndef LAZULITE_RUBY_NATIVE_H
#define LAZULITE_RUBY_NATIVE_H

#include <lazulite.h>
#include <ruby.h>
#include <stdatomic.h>

extern VALUE lz_rb_module, lz_rb_core, lz_rb_narray_class;

static inline VALUE lz_rb_boolean(bool value)
{
    return value ? Qtrue : Qfalse;
}

/* A module or class of the Ruby source, such as "Layout". */
#define LZ_RB_SOURCE(name) rb_const_get(lz_rb_module, rb_intern(name))

/* ---- errors.c ---- */

extern VALUE lz_rb_cast_error, lz_rb_shape_error, lz_rb_dimension_error;

/* What rb_protect caught in a hook, which lz_rb_check sends on its way; else 0. */
extern _Thread_local int lz_rb_deferred_jump;

NORETURN(void lz_rb_raise(void));

/* Clears this thread's error, if it has one, and raises it. */
static inline void lz_rb_check(void)
{
    if (lz_error_code() != LZ_OK || lz_rb_deferred_jump)
        lz_rb_raise();
}

/* ---- checks.c ---- */

/* Like a failed call, for a read of an array that `free` has emptied. */
lz_array *lz_rb_refuse_freed(lz_array *handle);

/* The exception for the library's `message` if that is one of the gem's own checks; else nil. */
VALUE lz_rb_failed_check(VALUE message);

/* ---- types.c ---- */

static inline int64_t lz_rb_bytes_of(const lz_array *x)
{
    return lz_size(x) * (int64_t)lz_dtype_size(lz_dtype_of(x));
}

/* A set of element classes. Lazulite's own have Numo's rules; cumo.c tells how Cumo's differ. A
 * result belongs to the later family of its operands. */
typedef enum lz_rb_family { LZ_RB_NUMO, LZ_RB_CUMO, LZ_RB_FAMILY_COUNT } lz_rb_family;

/* What an element class stands for. */
typedef struct lz_rb_type {
    lz_dtype dtype;
    lz_rb_family family;
} lz_rb_type;

/* Defines the element classes in `space`, as subclasses of `base`. */
void lz_rb_define_family(lz_rb_family family, VALUE space, VALUE base);

VALUE lz_rb_class_of(lz_rb_type type);

/* The dtype is LZ_AUTO for a family's NArray. The second raises for that, and both do for a class
 * that does not descend from one. */
lz_rb_type lz_rb_type_or_family_of(VALUE class);
lz_rb_type lz_rb_type_of(VALUE class);

/* The dtype of an operation between an array of `dtype` and a number, Array or NArray. */
lz_dtype lz_rb_upcast(lz_dtype dtype, VALUE other);

/* ---- numbers.c ---- */

/* Room for one element of any dtype. */
typedef struct lz_rb_element {
    double parts[2];
} lz_rb_element;

static inline bool lz_rb_is_numeric(VALUE object)
{
    return FIXNUM_P(object) || FLONUM_P(object) || RTEST(rb_obj_is_kind_of(object, rb_cNumeric));
}

void lz_rb_pack(VALUE number, lz_dtype dtype, void *element);
VALUE lz_rb_unpack(const void *element, lz_dtype dtype);

typedef struct lz_rb_shape {
    int rank;
    int64_t lengths[LZ_MAX_RANK];
} lz_rb_shape;

typedef struct lz_rb_axes {
    int count;
    int axes[LZ_MAX_RANK];
} lz_rb_axes;

lz_rb_shape lz_rb_to_shape(VALUE list);
lz_rb_axes lz_rb_to_axes(VALUE list);

/* The same, for a method's arguments. */
lz_rb_shape lz_rb_lengths_to_shape(int count, const VALUE *lengths);

/* ---- narray.c ---- */

/* What an index view shows: source[indices], where NULL stands for a whole axis. */
typedef struct lz_rb_selection {
    lz_array *source;
    lz_array *indices[LZ_MAX_RANK];
    uint64_t gathered_at; /* the owner's count of writes when the elements were last gathered */
} lz_rb_selection;

typedef struct lz_rb_narray {
    lz_array *handle;     /* of an index view: its elements, as last gathered */
    const int64_t *shape; /* of the handle, as are the next two */
    int rank;
    lz_dtype dtype;
    lz_rb_selection *selection; /* NULL but in an index view */
    VALUE base;                 /* of a view: the NArray that owns the storage; else nil */
    uint64_t writes;            /* of an owner: how often it or a view of it was written */
    size_t host_bytes;          /* that Ruby's collector has been told of */
    atomic_uint borrowers;      /* see lz_rb_borrow */
    unsigned marked_axes;       /* a bit for each axis that was indexed with :sum */
    lz_rb_family family;
    bool inplace;
    bool byte_swapped;
    bool freed; /* of an owner: from `free` until it or a view of it is written */
} lz_rb_narray;

extern const rb_data_type_t lz_rb_narray_type;

VALUE lz_rb_allocate(VALUE class);

static inline bool lz_rb_is_narray(VALUE object)
{
    return RB_TYPE_P(object, T_DATA) && RTYPEDDATA_P(object) &&
           RTYPEDDATA_TYPE(object) == &lz_rb_narray_type;
}

NORETURN(void lz_rb_refuse_object(VALUE object));
NORETURN(void lz_rb_refuse_frozen(VALUE object));

/* Raises unless `object` is an initialized NArray. */
static inline lz_rb_narray *lz_rb_get(VALUE object)
{
    if (!lz_rb_is_narray(object) || !((lz_rb_narray *)RTYPEDDATA_DATA(object))->handle)
        lz_rb_refuse_object(object);
    return RTYPEDDATA_DATA(object);
}

static inline lz_rb_narray *lz_rb_owner(lz_rb_narray *array)
{
    return NIL_P(array->base) ? array : RTYPEDDATA_DATA(array->base);
}

/* It also raises if the array or its base is frozen. It is called before a write, so it ends the
 * effect of `free`. */
static inline lz_rb_narray *lz_rb_get_writable(VALUE object)
{
    lz_rb_narray *array = lz_rb_get(object);
    if (RB_OBJ_FROZEN_RAW(object))
        lz_rb_refuse_frozen(object);
    if (!NIL_P(array->base) && RB_OBJ_FROZEN_RAW(array->base))
        lz_rb_refuse_frozen(array->base);
    lz_rb_owner(array)->freed = false;
    return array;
}

static inline lz_rb_type lz_rb_type_like(const lz_rb_narray *array)
{
    return (lz_rb_type){array->dtype, array->family};
}

/* Takes over `handle`, and gives the caller the one before. */
lz_array *lz_rb_exchange_handle(lz_rb_narray *array, lz_array *handle);

/* A reference to the handle for phase 2, without the two atomic instructions that would be a
 * quarter of an element's cost. If another thread replaces the handle meanwhile, it turns each loan
 * into a reference. Ractors may miscount the loans of a frozen array, whose handle stays. */
static inline lz_array *lz_rb_borrow(lz_rb_narray *array)
{
    unsigned before = atomic_load_explicit(&array->borrowers, memory_order_relaxed);
    atomic_store_explicit(&array->borrowers, before + 1, memory_order_relaxed);
    return array->handle;
}

static inline void lz_rb_give_back(lz_rb_narray *array, lz_array *handle)
{
    unsigned before = atomic_load_explicit(&array->borrowers, memory_order_relaxed);
    if (handle == array->handle)
        atomic_store_explicit(&array->borrowers, before - 1, memory_order_relaxed);
    else
        lz_release(handle);
}

lz_rb_shape lz_rb_shape_of(const lz_array *handle);
VALUE lz_rb_shape_list(VALUE x);
bool lz_rb_has_shape(const lz_array *handle, int rank, const int64_t *lengths);

static inline bool lz_rb_same_shape(const lz_array *a, const lz_array *b)
{
    return lz_rb_has_shape(a, lz_ndim(b), lz_shape(b));
}

/* The device of the NArray `like`, or the default one for nil. */
lz_device *lz_rb_device_like(VALUE like);

/* New objects, which take over `handle` even if they raise. Given NULL they raise its error. */
VALUE lz_rb_wrap(lz_array *handle, lz_rb_family family);
VALUE lz_rb_wrap_view(lz_array *handle, VALUE parent);

/* Gives `object`, which may not be initialized, storage of its own. It takes over `handle`. */
void lz_rb_adopt(VALUE object, lz_array *handle);

/* Makes `array` an index view, with references of its own to the parts of `selection`. */
void lz_rb_set_selection(lz_rb_narray *array, const lz_rb_selection *selection);

/* ---- call.c ---- */

/* The largest call is a gemm: five operands, each an index view on every axis, and cast. */
#define LZ_RB_MAX_HELD (5 * (LZ_MAX_RANK + 5))

typedef struct lz_rb_call {
    int count;
    lz_rb_family family; /* of the result */
    lz_array *held[LZ_RB_MAX_HELD];
} lz_rb_call;

/* A number or an NArray, converted and ready to become a handle of `dtype`. */
typedef struct lz_rb_operand {
    lz_dtype dtype;
    VALUE object;
    lz_rb_narray *array; /* NULL for a number */
    lz_rb_element number;
} lz_rb_operand;

/* Phase 1. An Array becomes an NArray on the device of `like`. Keep the operand's `object` alive.
 */
lz_rb_operand lz_rb_to_operand(VALUE object, lz_dtype dtype, VALUE like);

/* Ends phase 1 by checking the NArray `x`, begins the call, and returns `x` as its input. */
lz_array *lz_rb_begin_with(lz_rb_call *call, VALUE x);

/* Phase 2. The call owns the handles that these return. */
void lz_rb_begin(lz_rb_call *call);
void lz_rb_begin_in(lz_rb_call *call, lz_rb_family family);
lz_array *lz_rb_hold(lz_rb_call *call, lz_array *handle);
lz_array *lz_rb_input(lz_rb_call *call, lz_rb_narray *array);
lz_array *lz_rb_convert(lz_rb_call *call, lz_array *handle, lz_dtype dtype);
lz_array *lz_rb_operand_input(lz_rb_call *call, const lz_rb_operand *operand);
void lz_rb_store(lz_rb_call *call, lz_rb_narray *target, lz_array *value);

/* Fills `items` with the index that `selection` stands for, and returns their count. */
int lz_rb_selection_items(const lz_rb_selection *selection, lz_index_item *items);

/* Phase 3. `result` is a handle that the call does not hold. */
void lz_rb_release_held(lz_rb_call *call); /* which alone raises nothing */
void lz_rb_end(lz_rb_call *call);
VALUE lz_rb_return(lz_rb_call *call, lz_array *result);
VALUE lz_rb_return_view(lz_rb_call *call, lz_array *result, VALUE parent);

/* As lz_rb_return, but a result with no axes is a Ruby number if its family's rules say so. */
VALUE lz_rb_return_reduced(lz_rb_call *call, lz_array *result);

/* The Ruby number in a result of one element. */
VALUE lz_rb_return_number(lz_rb_call *call, lz_array *result);

/* These return copies, which are in C order whatever layout the library chose. The second gives an
 * Array, with nil for each result that is NULL. */
VALUE lz_rb_return_copy(lz_rb_call *call, lz_array *result);
VALUE lz_rb_return_all(lz_rb_call *call, int count, lz_array **results);

/* For a call with any number of operands: references to the values of an Array of NArrays.
 * Acquiring them ends phase 1, and releasing them begins phase 3. */
typedef struct lz_rb_inputs {
    int count;
    lz_rb_family family;
    lz_array **handles;
} lz_rb_inputs;

lz_rb_inputs lz_rb_acquire_inputs(VALUE list);
void lz_rb_release_inputs(lz_rb_inputs *inputs);

/* ---- cumo.c ---- */

/* Whether an element, or a reduction that leaves no axis, is a Ruby number. */
bool lz_rb_gives_numbers(lz_rb_family family);

/* ---- casting.c ---- */

/* A plain Array: rows of equal length, with nothing in them but Floats and small Integers. */
typedef struct lz_rb_plain {
    VALUE array;
    lz_rb_shape shape;
    bool has_floats;
    long lowest, highest; /* of the Integers, and 0 */
} lz_rb_plain;

bool lz_rb_measure(VALUE array, lz_rb_plain *plain);
VALUE lz_rb_from_plain(lz_rb_type type, const lz_rb_plain *plain, VALUE like);

/* Any object as an NArray of `type`. One that has to be made goes on the device of `like`. */
VALUE lz_rb_cast(VALUE object, lz_rb_type type, VALUE like);

/* NArray#store, which also takes Arrays. */
VALUE lz_rb_store_object(VALUE target, VALUE source);

/* ---- elementwise.c ---- */

/* `source` is a number, or an NArray that broadcasts. */
VALUE lz_rb_fill(VALUE target, VALUE source);

/* A new contiguous array. */
VALUE lz_rb_copy(VALUE x, lz_rb_type type);

/* ---- creation.c ---- */

VALUE lz_rb_full(lz_rb_type type, const lz_rb_shape *shape, VALUE value, VALUE like);

/* Phase 2. 0, 1, ... up to but not including `count`, as Int64. */
lz_array *lz_rb_iota(lz_device *device, int64_t count);

/* ---- axes.c ---- */

/* A position from 0. Numo's methods disagree on the class of the error, so the caller names it. */
int lz_rb_to_axis(VALUE number, int rank, VALUE error);

/* The arguments that Numo's reductions share. The axes are in order, and none is named twice. */
typedef struct lz_rb_reduction {
    lz_rb_axes axes;
    bool keepdims, nan;
} lz_rb_reduction;

/* For a method that takes them as `argv`, over an array of `rank` whose `marked` axes are the
 * default ones. */
lz_rb_reduction lz_rb_to_reduction(int rank, unsigned marked, int argc, const VALUE *argv);

/* Raises if the NArray `x` is empty. */
lz_rb_narray *lz_rb_get_reducible(VALUE x);

/* ---- subscripts.c ---- */

/* Every axis may be removed by an integer and replaced by a new one, and an ellipsis ends the list.
 */
#define LZ_RB_MAX_ITEMS (2 * LZ_MAX_RANK + 1)

/* A strided view, and the Arrays or NArrays that then pick from its axes. */
typedef struct lz_rb_subscripts {
    int count, rank;
    lz_index_item items[LZ_RB_MAX_ITEMS];
    VALUE picks[LZ_MAX_RANK]; /* true where the axis stays whole */
    unsigned marked_axes;
} lz_rb_subscripts;

/* Whether this subscript, if it stands alone, counts through the whole array. */
bool lz_rb_is_flat_subscript(VALUE subscript);

/* Whether these are numbers that name one element: one for each axis, or one for them all. */
bool lz_rb_names_element(const lz_array *handle, int count, const VALUE *list);

/* The index on each axis of the element that such a list names. It raises if there is none. */
void lz_rb_to_position(const lz_array *handle, int count, const VALUE *list, int64_t *position);

/* The slice that a Range stands for. Its stop is LZ_NONE if it runs through the first element. */
lz_index_item lz_rb_to_slice(VALUE range, int64_t length);

/* The items as Core.slice takes them. */
VALUE lz_rb_slice_items(const lz_rb_subscripts *subscripts);

/* Phase 1. With `keep_axes` an integer leaves its axis in the view. */
void lz_rb_to_subscripts(const lz_array *handle, int count, const VALUE *list, bool keep_axes,
                         lz_rb_subscripts *result);

/* ---- elements.c ---- */

/* One element, as a Ruby number whatever the family. The list must name one. */
VALUE lz_rb_get_element(VALUE x, int count, const VALUE *list);
void lz_rb_set_element(VALUE x, int count, const VALUE *list, VALUE number);

/* ---- indexing.c ---- */

/* [] and []=, for any subscripts. */
VALUE lz_rb_get_subscripts(VALUE x, int count, const VALUE *list, bool gives_numbers);
void lz_rb_set_subscripts(VALUE x, int count, const VALUE *list, VALUE value);

/* ---- indices.c ---- */

/* An Array or NArray that stands alone between the brackets of `x`, as an NArray of flat indices.
 */
VALUE lz_rb_to_flat_indices(VALUE list, VALUE x);

/* An Array, NArray or Range as a vector of indices for an axis, on the device of `like`. */
VALUE lz_rb_to_index_vector(VALUE list, int64_t length, VALUE like);

/* ---- selection.c ---- */

/* `picks` has a strided NArray of integers, or true, for each axis of the strided array `x`. */
VALUE lz_rb_select(VALUE x, int count, const VALUE *picks);
void lz_rb_scatter(VALUE x, int count, const VALUE *picks, VALUE source, lz_op combine);

/* The flat positions of the elements that are not zero, as Int64. */
VALUE lz_rb_nonzero(VALUE x);

/* The class of positions within `array`, in Numo. */
static inline lz_dtype lz_rb_position_dtype(const lz_array *array)
{
    return lz_size(array) > INT32_MAX ? LZ_INT64 : LZ_INT32;
}

/* ---- manipulation.c ---- */

VALUE lz_rb_flatten(VALUE x);

/* ---- views.c ---- */

/* These raise unless the NArray `x` has diagonals, or a matrix has the one that `number` names. */
lz_rb_shape lz_rb_shape_of_matrices(VALUE x);
int64_t lz_rb_to_diagonal(VALUE number, int64_t rows, int64_t columns);

/* ---- transfer.c ---- */

/* Raises if there are more than memory can address. */
size_t lz_rb_byte_count(const lz_rb_shape *shape, lz_dtype dtype);

VALUE lz_rb_upload(lz_rb_type type, const lz_rb_shape *shape, const void *data, VALUE like);

/* The elements of an NArray in C order, as a new String, and the shape that they had. */
VALUE lz_rb_read_bytes(VALUE array, lz_rb_shape *shape, lz_dtype *dtype);

/* ---- runtime.c ---- */

/* Takes a String or a Symbol. Raises if the device is missing. */
lz_device *lz_rb_device_named(VALUE name);

/* ---- strings.c ---- */

/* New Strings, which free what the library returned even if they raise. NULL raises its error. */
VALUE lz_rb_take_bytes(void *data, size_t size);
VALUE lz_rb_take_text(char *text);

/* A String or Pathname as a C string that no other thread can change. */
VALUE lz_rb_to_path(VALUE name);

/* ---- profile.c ---- */

/* The `locate` hook, for a thread that holds the GVL. */
const char *lz_rb_locate(int *line);
const char *lz_rb_callee(void);

/* ---- collector.c ---- */

/* Collects garbage if device memory has grown enough since the last time. It may raise.
 * `live_array` is the size of an array that the call made or was told to store, or 0. */
void lz_rb_pace_collector(int64_t live_array);
void lz_rb_pace_after_eval(int64_t live_array);

/* Tells Ruby's collector of a small array's memory. It is for arrays with elements of their own. */
void lz_rb_report_if_small(lz_rb_narray *array);

/* From Ruby 3.3 on, a Thread in a Ractor may move to another native thread whenever it waits, and
 * the library keeps errors and regions for each of those. After this call the Thread stays. */
void lz_rb_keep_native_thread(void);

/* ---- Each file defines its own classes and methods ---- */

void lz_rb_init_errors(void);
void lz_rb_init_types(void);
void lz_rb_init_narray(void);
void lz_rb_init_axes(void);
void lz_rb_init_casting(void);
void lz_rb_init_checks(void);
void lz_rb_init_collector(void);
void lz_rb_init_creation(void);
void lz_rb_init_cumo(void);
void lz_rb_init_elements(void);
void lz_rb_init_elementwise(void);
void lz_rb_init_factorisations(void);
void lz_rb_init_fft(void);
void lz_rb_init_indexing(void);
void lz_rb_init_indices(void);
void lz_rb_init_iteration(void);
void lz_rb_init_linalg(void);
void lz_rb_init_manipulation(void);
void lz_rb_init_memory_view(void);
void lz_rb_init_norms(void);
void lz_rb_init_npy(void);
void lz_rb_init_profile(void);
void lz_rb_init_random(void);
void lz_rb_init_reduction(void);
void lz_rb_init_runtime(void);
void lz_rb_init_selection(void);
void lz_rb_init_sequences(void);
void lz_rb_init_subscripts(void);
void lz_rb_init_transfer(void);
void lz_rb_init_views(void);

#endif
