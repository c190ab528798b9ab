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

/* Python's and Ruby's numbers and the usual dtypes take no call through the table, whose result is
 * also written in parts and then read whole, which stalls. */

static lz_value of_word(const void *memory, size_t bytes)
{
    uint64_t word = 0;
    memcpy(&word, memory, bytes);
    lz_value value = {0};
    value.u64 = word;
    return value;
}

LZ_APART static lz_value cast_any(lz_value value, lz_dtype from, lz_dtype to)
{
    lz_value result = {0};
    conversions_of[to].cast(&result, &value, from);
    return result;
}

lz_value lz_value_cast(lz_value value, lz_dtype from, lz_dtype to)
{
    if (to == LZ_FLOAT32 && (from == LZ_FLOAT64 || from == LZ_INT64))
        return of_word(&(float){from == LZ_FLOAT64 ? (float)value.f64 : (float)value.i64}, 4);
    if (to == LZ_FLOAT64 && (from == LZ_FLOAT64 || from == LZ_INT64))
        return of_word(&(double){from == LZ_FLOAT64 ? value.f64 : (double)value.i64}, 8);
    return cast_any(value, from, to);
}

LZ_APART static lz_value load_any(const void *memory, lz_dtype dtype)
{
    lz_value result = {0};
    conversions_of[dtype].load(&result, memory);
    return result;
}

lz_value lz_value_load(const void *memory, lz_dtype dtype)
{
    if (dtype == LZ_FLOAT32 || dtype == LZ_INT32)
        return of_word(memory, 4);
    return dtype == LZ_FLOAT64 || dtype == LZ_INT64 ? of_word(memory, 8) : load_any(memory, dtype);
}

LZ_APART static void store_any(void *memory, lz_value value, lz_dtype dtype)
{
    conversions_of[dtype].store(memory, &value);
}

void lz_value_store(void *memory, lz_value value, lz_dtype dtype)
{
    if (dtype == LZ_FLOAT32 || dtype == LZ_INT32)
        memcpy(memory, &value, 4);
    else if (dtype == LZ_FLOAT64 || dtype == LZ_INT64)
        memcpy(memory, &value, 8);
    else
        store_any(memory, value, dtype);
}
