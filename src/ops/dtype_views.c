/* Views of a storage in another dtype than its own. array/reinterpret.c reads and writes through
 * them. */
#include "array/handle.h"
#include "ops/compose.h"

#include <inttypes.h>

/* `view` has the strides of `x`, but for a last axis that is to have no gaps if `is_packed`. The
 * result starts `skipped` bytes into the first element of `x`. */
static lz_array *in_dtype(lz_array *x, lz_dtype dtype, lz_view *view, bool is_packed, int skipped)
{
    int64_t from = lz_dtypes[x->dtype].size, to = lz_dtypes[dtype].size;
    bool is_empty = lz_view_size(view) == 0;
    for (int d = 0; d < view->rank - is_packed; d++) {
        int64_t bytes = view->strides[d] * from;
        if (bytes % to != 0 && view->shape[d] > 1 && !is_empty) {
            lz_fail(LZ_ERROR_UNSUPPORTED,
                    "axis %d has a stride of %" PRId64
                    " bytes, which is no whole number of %s; view a copy",
                    d, bytes, lz_dtype_name(dtype));
            return NULL;
        }
        view->strides[d] = bytes / to;
    }
    if (is_packed)
        view->strides[view->rank - 1] = 1;
    int64_t first = is_empty ? 0 : (view->offset * from) + x->shift + skipped;
    view->offset = first / to;
    return lz_check_shape(view->rank, view->shape)
               ? lz_with_dtype(x, dtype, view, (int)(first % to))
               : NULL;
}

static lz_array *view_as(lz_array *x, lz_dtype dtype)
{
    if (!x || !lz_check_dtype(x->device, dtype))
        return NULL;
    lz_view view = *lz_view_of(x);
    int64_t from = lz_dtypes[x->dtype].size, to = lz_dtypes[dtype].size;
    if (from == to)
        return in_dtype(x, dtype, &view, false, 0);

    int last = view.rank - 1;
    if (last < 0 || (view.strides[last] != 1 && view.shape[last] != 1 && lz_size(x) > 0)) {
        lz_fail(LZ_ERROR_VALUE, "%s and %s differ in size, which needs a last axis with no gaps",
                lz_dtype_name(x->dtype), lz_dtype_name(dtype));
        return NULL;
    }
    int64_t bytes = view.shape[last] * from;
    if (bytes % to != 0) {
        lz_fail(LZ_ERROR_VALUE,
                "the last axis has %" PRId64 " bytes, which is no whole number of %s", bytes,
                lz_dtype_name(dtype));
        return NULL;
    }
    view.shape[last] = bytes / to;
    return in_dtype(x, dtype, &view, true, 0);
}

lz_array *lz_view_as(lz_array *x, lz_dtype dtype)
{
    lz_call_begin(__func__);
    return lz_call_result(view_as(lz_as_array(x), dtype));
}

static lz_array *view_part(lz_array *x, int part)
{
    if (!x)
        return NULL;
    if (!lz_is_complex(x->dtype)) {
        lz_fail(LZ_ERROR_TYPE, "it takes a complex array, not %s", lz_dtype_name(x->dtype));
        return NULL;
    }
    lz_dtype real = lz_real_dtype(x->dtype);
    lz_view view = *lz_view_of(x);
    return in_dtype(x, real, &view, false, part * lz_dtypes[real].size);
}

lz_array *lz_view_real(lz_array *x)
{
    lz_call_begin(__func__);
    return lz_call_result(view_part(lz_as_array(x), 0));
}

lz_array *lz_view_imag(lz_array *x)
{
    lz_call_begin(__func__);
    return lz_call_result(view_part(lz_as_array(x), 1));
}
