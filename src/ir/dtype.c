#include "ir/dtype.h"

#include "base/hints.h"

#include <stdalign.h>
#include <string.h>

#define TRAITS(id, name, suffix, kind, memory, reg)                                                \
    [LZ_##id] = {name, #suffix, LZ_KIND_##kind, sizeof(memory), sizeof(reg), alignof(reg)},
const lz_dtype_traits lz_dtypes[LZ_DTYPE_END] = {LZ_DTYPES(TRAITS)};
#undef TRAITS

const char *lz_dtype_name(lz_dtype dtype)
{
    return lz_is_dtype(dtype) ? lz_dtypes[dtype].name : NULL;
}

lz_dtype lz_dtype_from_name(const char *name)
{
    for (lz_dtype dtype = LZ_BOOL; name && lz_is_dtype(dtype); dtype++)
        if (strcmp(name, lz_dtypes[dtype].name) == 0)
            return dtype;
    return LZ_AUTO;
}

size_t lz_dtype_size(lz_dtype dtype)
{
    return lz_is_dtype(dtype) ? lz_dtypes[dtype].size : 0;
}

lz_kind lz_dtype_kind(lz_dtype dtype)
{
    return lz_is_dtype(dtype) ? lz_dtypes[dtype].kind : LZ_KIND_NONE;
}

lz_dtype lz_real_dtype(lz_dtype dtype)
{
    return lz_is_complex(dtype) ? lz_dtype_with(LZ_KIND_FLOAT, lz_dtypes[dtype].size / 2) : dtype;
}

LZ_APART lz_dtype lz_dtype_with(lz_kind kind, size_t size)
{
    lz_dtype found = LZ_AUTO;
    for (lz_dtype dtype = LZ_BOOL; lz_is_dtype(dtype); dtype++) {
        if (lz_dtypes[dtype].kind != kind || dtype == LZ_BFLOAT16)
            continue;
        found = dtype;
        if (lz_dtypes[dtype].size >= size)
            break;
    }
    return found;
}

lz_dtype lz_without_sign(lz_dtype dtype)
{
    return lz_is_integer(dtype) ? lz_dtype_with(LZ_KIND_UNSIGNED, lz_dtypes[dtype].size) : dtype;
}

/* The bytes of the float that holds this dtype's values, or each of their parts. */
static size_t float_size(lz_dtype dtype)
{
    size_t size = lz_dtypes[lz_real_dtype(dtype)].size;
    return lz_is_integer(dtype) ? 2 * size : size;
}

LZ_APART static lz_dtype promote_unlike(lz_dtype a, lz_dtype b)
{
    lz_dtype low = lz_dtypes[a].kind <= lz_dtypes[b].kind ? a : b;
    lz_dtype high = low == a ? b : a;
    size_t low_size = lz_dtypes[low].size;
    size_t high_size = lz_dtypes[high].size;

    if (low == LZ_BOOL)
        return high;
    if (lz_is_half(low) && lz_is_half(high))
        return LZ_FLOAT32;
    if (lz_dtypes[low].kind == lz_dtypes[high].kind)
        return low_size > high_size ? low : high;
    if (lz_is_integer(high)) {
        if (low == LZ_UINT64)
            return LZ_FLOAT64;
        return high_size > low_size ? high : lz_dtype_with(LZ_KIND_SIGNED, 2 * low_size);
    }
    if (float_size(high) >= float_size(low))
        return high;
    return lz_dtype_with(lz_dtypes[high].kind, float_size(low) * (lz_is_complex(high) ? 2 : 1));
}

lz_dtype lz_promote(lz_dtype a, lz_dtype b)
{
    return a == b ? a : promote_unlike(a, b);
}

lz_dtype lz_promote_weak(lz_dtype strong, lz_dtype weak)
{
    if (lz_dtypes[weak].kind <= lz_dtypes[strong].kind ||
        (lz_is_integer(weak) && lz_is_integer(strong)))
        return strong;
    if (lz_dtypes[strong].kind == LZ_KIND_FLOAT)
        return lz_dtype_with(LZ_KIND_COMPLEX, (size_t)2 * lz_dtypes[strong].size);
    return weak;
}
