/* Results that lie in memory as their operands do. The core's are C-ordered, but a NumPy program
 * can tell: by ravel's order "K", and by whether a reshape is a view. */
#include "binding.h"

bool lz_py_is_permuted(const lz_array *x)
{
    if (lz_ndim(x) < 2)
        return false;
    const int64_t *strides = lz_strides(x), *shape = lz_shape(x);
    int64_t outer = INT64_MAX;
    for (int axis = 0, rank = lz_ndim(x); axis < rank; axis++) {
        if (strides[axis] == 0 || shape[axis] == 1)
            continue;
        if (llabs(strides[axis]) > outer)
            return lz_size(x) > 0;
        outer = llabs(strides[axis]);
    }
    return false;
}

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

/* ---- These run inside a scope ---- */

static lz_array *permuted(lz_array *x, int rank, const int *axes)
{
    if (lz_ndim(x) == 0)
        return x;
    int64_t shape[LZ_MAX_RANK];
    for (int i = 0; i < rank; i++)
        shape[i] = length_along(x, rank - 1 - i);
    return lz_permute_dims(lz_ndim(x) == rank ? x : lz_reshape(x, rank, shape), rank, axes);
}

static lz_array *permuted_back(lz_array *x, int rank, const int *axes)
{
    int places[LZ_MAX_RANK];
    for (int i = 0; i < rank; i++)
        places[axes[i]] = i;
    return lz_permute_dims(x, rank, places);
}

/* ---- Elementwise operations ---- */

lz_array *lz_py_apply_in_order(lz_op op, lz_array *const *handles, int count)
{
    int rank = highest_rank(handles, count), axes[LZ_MAX_RANK];
    if (!order_axes(handles, count, rank, axes) || !shapes_fit(handles, count, rank, NULL))
        return lz_apply(op, handles, count);
    lz_scope_begin();
    lz_array *operands[LZ_PY_MAX_OPERANDS];
    for (int i = 0; i < count; i++)
        operands[i] = permuted(handles[i], rank, axes);
    lz_array *result = lz_keep(permuted_back(lz_apply(op, operands, count), rank, axes));
    lz_scope_end();
    return result;
}

lz_status lz_py_apply_in_order_into(lz_array *target, lz_op op, lz_array *const *handles, int count)
{
    int rank = lz_ndim(target), axes[LZ_MAX_RANK];
    if (!order_axes(&target, 1, rank, axes) || !shapes_fit(handles, count, rank, target))
        return lz_apply_into(target, op, handles, count);
    lz_scope_begin();
    lz_array *operands[LZ_PY_MAX_OPERANDS];
    for (int i = 0; i < count; i++)
        operands[i] = permuted(handles[i], rank, axes);
    lz_status status = lz_apply_into(permuted(target, rank, axes), op, operands, count);
    lz_scope_end();
    return status;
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
