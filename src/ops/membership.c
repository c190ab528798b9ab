/* Whether elements are among those of another array. */
#include "ops/compose.h"
#include "ops/sorting.h"

/* Comparing with this many members fuses, and costs less than a search. */
enum { MOST_COMPARED = 16 };

static lz_array *equals_any(lz_array *x, lz_array *members)
{
    lz_array *found = NULL;
    for (int64_t i = 0; i < lz_size(members); i++) {
        lz_view one = {.offset = lz_offset(members) + (i * lz_strides(members)[0])};
        lz_array *is_equal = lz_equal(x, lz_with_view(members, &one, true));
        found = i == 0 ? is_equal : lz_logical_or(found, is_equal);
    }
    return found;
}

static lz_array *search_among(lz_array *x, lz_array *members)
{
    if (!x || !members)
        return NULL;
    members = lz_sort(members, 0, 0);
    lz_array *nearest = lz_minimum(lz_searchsorted(members, x, 0), lz_int(lz_size(members) - 1));
    nearest = lz_pick(members, lz_reshape(nearest, 1, (int64_t[]){lz_size(x)}), 0);
    return lz_equal(lz_reshape(nearest, lz_ndim(x), lz_shape(x)), x);
}

static lz_array *isin(lz_array *x, lz_array *members)
{
    lz_device *device = lz_common_device(2, (lz_array *[]){x, members});
    if (!device)
        return NULL;
    x = lz_on_device(x, device);
    members = lz_reshape(lz_on_device(members, device), 1, (int64_t[]){lz_size(members)});
    if (!x || !members)
        return NULL;
    if (lz_size(x) == 0 || lz_size(members) == 0)
        return lz_zeros_like(x, LZ_BOOL);
    if (lz_size(members) <= MOST_COMPARED)
        return equals_any(x, members);
    lz_dtype own = lz_dtype_of(x), theirs = lz_dtype_of(members);
    if (lz_is_inexact(own) || lz_is_inexact(theirs) || !lz_is_inexact(lz_promote(own, theirs)))
        return search_among(x, members);
    /* No integer dtype holds both, but only numbers below 2^63 can be in both. */
    lz_array *bits = lz_as(x, LZ_UINT64), *found = search_among(bits, lz_as(members, LZ_UINT64));
    return lz_logical_and(found, lz_less_equal(bits, lz_uint(INT64_MAX)));
}

lz_array *lz_isin(lz_array *x, lz_array *members)
{
    lz_call_begin(__func__);
    return lz_call_result(isin(x, members));
}
