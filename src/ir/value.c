#include "base/hints.h"
#include "ir/scalar.h"

#define CAST_CASE(NAME, suffix, ...)                                                               \
    case LZ_##NAME: {                                                                              \
        lz_register_##suffix held;                                                                 \
        memcpy(&held, value, sizeof held);                                                         \
        result->MEMBER = FN(cast_##suffix)(held);                                                  \
        break;                                                                                     \
    }

#define LZ_TEMPLATE "ir/value.inc"
#include "ir/each_dtype.h"

typedef struct conversions {
    void (*cast)(lz_value *result, const lz_value *value, lz_dtype from);
    void (*load)(lz_value *result, const void *memory);
    void (*store)(void *memory, const lz_value *value);
} conversions;

#define CONVERSIONS(NAME, name, suffix, ...)                                                       \
    [LZ_##NAME] = {cast_value_##suffix, load_value_##suffix, store_value_##suffix},

static const conversions conversions_of[LZ_DTYPE_END] = {LZ_DTYPES(CONVERSIONS)};

LZ_APART lz_value lz_cast_by_table(lz_value value, lz_dtype from, lz_dtype to)
{
    lz_value result = {0};
    conversions_of[to].cast(&result, &value, from);
    return result;
}

LZ_APART lz_value lz_load_by_table(const void *memory, lz_dtype dtype)
{
    lz_value result = {0};
    conversions_of[dtype].load(&result, memory);
    return result;
}

LZ_APART void lz_store_by_table(void *memory, lz_value value, lz_dtype dtype)
{
    conversions_of[dtype].store(memory, &value);
}
