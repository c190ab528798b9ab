/* Results that lie in memory as their operands do. The core's are C-ordered, but a NumPy program
 * can tell: by ravel's order "K", and by whether a reshape is a view. */
#include "binding.h"

enum { MAX_OPERANDS = 3 };

/* Axes are counted from the last, as in broadcasting. */
static int64_t length_along(const lz_array *x, int back)
{
    return back < lz_ndim(x) ? lz_shape(x)[lz_ndim(x) - 1 - back] : 1;
}

static int64_t step_along(const lz_array *x, int back)
{
    return length_along(x, back) == 1 ? 0 : llabs(lz_strides(x)[lz_ndim(x) - 1 - back]);
}

typedef enum verdict { NO_VERDICT, STAYS_OUTSIDE, GOES_INSIDE } verdict;

/* An operand that is broadcast along either axis has no say, and C order wins a dispute. */
static verdict compare_axes(lz_array *const *operands, int count, int outer, int inner)
{
    verdict result = NO_VERDICT;
    for (int i = 0; i < count && result != STAYS_OUTSIDE; i++) {
        int64_t a = step_along(operands[i], outer), b = step_along(operands[i], inner);
        if (a && b)
            result = a < b ? GOES_INSIDE : STAYS_OUTSIDE;
    }
    return result;
}

/* The axes from the slowest to the fastest. Returns whether that is other than C order. */
static bool order_axes(lz_array *const *operands, int count, int rank, int *axes)
{
    int fastest_first[LZ_MAX_RANK];
    bool is_permuted = false;
    for (int back = 0; back < rank; back++) {
        int place = back;
        for (int i = back - 1; i >= 0; i--) {
            verdict said = compare_axes(operands, count, back, fastest_first[i]);
            if (said == STAYS_OUTSIDE)
                break;
            place = said == GOES_INSIDE ? i : place;
        }
        for (int i = back; i > place; i--)
            fastest_first[i] = fastest_first[i - 1];
        fastest_first[place] = back;
        is_permuted = is_permuted || place != back;
    }
    for (int i = 0; i < rank; i++)
        axes[i] = rank - 1 - fastest_first[rank - 1 - i];
    return is_permuted;
}

static int highest_rank(lz_array *const *operands, int count)
{
    int rank = 0;
    for (int i = 0; i < count; i++)
        rank = Py_MAX(rank, lz_ndim(operands[i]));
    return rank;
}

/* Operands that do not fit are left as they are, for the error to name the shapes that were given.
 */
static bool shapes_fit(lz_array *const *operands, int count, int rank, const lz_array *target)
{
    for (int back = 0; back < rank; back++) {
        int64_t length = target ? length_along(target, back) : 1;
        for (int i = 0; i < count; i++) {
            int64_t own = length_along(operands[i], back);
            if (own != 1 && own != length && (length != 1 || target))
                return false;
            length = own == 1 ? length : own;
        }
    }
    return !target || lz_ndim(target) >= highest_rank(operands, count);
}

static lz_array *permuted(lz_array *x, int rank, const int *axes)
{
    if (lz_ndim(x) == rank)
        return lz_permute_dims(x, rank, axes);
    int64_t shape[LZ_MAX_RANK];
    for (int i = 0; i < rank; i++)
        shape[i] = length_along(x, rank - 1 - i);
    LZ_PY_OWNED lz_array *widened = lz_reshape(x, rank, shape);
    return lz_permute_dims(widened, rank, axes);
}

static lz_array *permuted_back(lz_array *x, int rank, const int *axes)
{
    int places[LZ_MAX_RANK];
    for (int i = 0; i < rank; i++)
        places[axes[i]] = i;
    return lz_permute_dims(x, rank, places);
}

lz_array *lz_py_make_like(lz_array *x, lz_dtype dtype, __typeof__(lz_astype) *make)
{
    int axes[LZ_MAX_RANK];
    if (!lz_py_is_permuted(x) || !order_axes(&x, 1, lz_ndim(x), axes))
        return make(x, dtype);
    LZ_PY_OWNED lz_array *view = permuted(x, lz_ndim(x), axes);
    LZ_PY_OWNED lz_array *made = make(view, dtype);
    return permuted_back(made, lz_ndim(x), axes);
}

static PyObject *record_permuted(lz_op op, lz_array *const *operands, int count, PyObject *out,
                                 int rank, const int *axes)
{
    if (out) {
        LZ_PY_OWNED lz_array *target = permuted(lz_py_handle(out), rank, axes);
        return lz_apply_into(target, op, operands, count) == LZ_OK ? Py_NewRef(out) : lz_py_raise();
    }
    LZ_PY_OWNED lz_array *result = lz_apply(op, operands, count);
    return lz_py_wrap(permuted_back(result, rank, axes));
}

PyObject *lz_py_record_in_order(lz_op op, lz_array *const *handles, int count, PyObject *out)
{
    lz_array *target = out ? lz_py_handle(out) : NULL;
    int rank = target ? lz_ndim(target) : highest_rank(handles, count);
    int axes[LZ_MAX_RANK];
    if (!order_axes(target ? &target : handles, target ? 1 : count, rank, axes) ||
        !shapes_fit(handles, count, rank, target))
        return lz_py_record_plainly(op, handles, count, out);
    lz_array *operands[MAX_OPERANDS];
    for (int i = 0; i < count; i++)
        operands[i] = lz_ndim(handles[i]) ? permuted(handles[i], rank, axes) : handles[i];
    PyObject *result = record_permuted(op, operands, count, out, rank, axes);
    for (int i = 0; i < count; i++) {
        if (lz_ndim(handles[i]))
            lz_release(operands[i]);
    }
    return result;
}

/* The axes of these arrays, from the slowest to the fastest. */
LZ_PY_FUNCTION(axis_order)
{
    LZ_PY_OWNED_LIST lz_py_list arrays = {0};
    if (!lz_py_to_list(args, &arrays))
        return NULL;
    int rank = highest_rank(arrays.handles, arrays.count);
    int axes[LZ_MAX_RANK];
    int64_t wide[LZ_MAX_RANK];
    order_axes(arrays.handles, arrays.count, rank, axes);
    for (int i = 0; i < rank; i++)
        wide[i] = axes[i];
    return lz_py_tuple_of(rank, wide, 1);
}

PyMethodDef lz_py_layout_functions[] = {LZ_PY_ENTRY(axis_order), {NULL}};
