/* The table of dtypes, and one value of any of them. */
#ifndef LZ_IR_DTYPE_H
#define LZ_IR_DTYPE_H

#include "lazulite/dtype.h"

#include <string.h>

/* X(enumerator, name, suffix of its scalar functions, kind, type in memory, type in a register).
 * 16-bit floats are computed as float, and rounded after each op. */
#define LZ_DTYPES(X)                                                                               \
    X(BOOL, "bool", b8, BOOL, uint8_t, uint8_t)                                                    \
    X(INT8, "int8", i8, SIGNED, int8_t, int8_t)                                                    \
    X(INT16, "int16", i16, SIGNED, int16_t, int16_t)                                               \
    X(INT32, "int32", i32, SIGNED, int32_t, int32_t)                                               \
    X(INT64, "int64", i64, SIGNED, int64_t, int64_t)                                               \
    X(UINT8, "uint8", u8, UNSIGNED, uint8_t, uint8_t)                                              \
    X(UINT16, "uint16", u16, UNSIGNED, uint16_t, uint16_t)                                         \
    X(UINT32, "uint32", u32, UNSIGNED, uint32_t, uint32_t)                                         \
    X(UINT64, "uint64", u64, UNSIGNED, uint64_t, uint64_t)                                         \
    X(FLOAT16, "float16", f16, FLOAT, uint16_t, float)                                             \
    X(BFLOAT16, "bfloat16", bf16, FLOAT, uint16_t, float)                                          \
    X(FLOAT32, "float32", f32, FLOAT, float, float)                                                \
    X(FLOAT64, "float64", f64, FLOAT, double, double)                                              \
    X(COMPLEX64, "complex64", c64, COMPLEX, lz_complex64, lz_complex64)                            \
    X(COMPLEX128, "complex128", c128, COMPLEX, lz_complex128, lz_complex128)

enum { LZ_DTYPE_END = LZ_COMPLEX128 + 1 };

typedef struct lz_complex64 {
    float re, im;
} lz_complex64;

typedef struct lz_complex128 {
    double re, im;
} lz_complex128;

/* One element in its register type. Bytes past that type are zero, so values compare by memcmp. */
typedef union lz_value {
    lz_complex128 c128;
    lz_complex64 c64;
    double f64;
    float f32; /* float16 and bfloat16 too */
    int64_t i64;
    int32_t i32;
    int16_t i16;
    int8_t i8;
    uint64_t u64;
    uint32_t u32;
    uint16_t u16;
    uint8_t u8; /* bool too: 0 or 1 */
} lz_value;

/* The same bits, so NaN equals itself and the two zeros differ. */
static inline bool lz_value_same(const lz_value *a, const lz_value *b)
{
    /* NOLINTNEXTLINE(*memory-comparison): no byte of a value is left unset */
    return memcmp(a, b, sizeof *a) == 0;
}

typedef struct lz_dtype_traits {
    const char *name;
    const char *suffix;
    lz_kind kind;
    uint8_t size;
    uint8_t register_size;
    uint8_t register_alignment;
} lz_dtype_traits;

extern const lz_dtype_traits lz_dtypes[LZ_DTYPE_END];

static inline bool lz_is_dtype(lz_dtype dtype)
{
    return (int)dtype > LZ_AUTO && (int)dtype < LZ_DTYPE_END;
}

static inline bool lz_is_integer(lz_dtype dtype)
{
    return lz_dtypes[dtype].kind == LZ_KIND_SIGNED || lz_dtypes[dtype].kind == LZ_KIND_UNSIGNED;
}

static inline bool lz_is_inexact(lz_dtype dtype)
{
    return lz_dtypes[dtype].kind >= LZ_KIND_FLOAT;
}

static inline bool lz_is_complex(lz_dtype dtype)
{
    return lz_dtypes[dtype].kind == LZ_KIND_COMPLEX;
}

static inline bool lz_is_half(lz_dtype dtype)
{
    return dtype == LZ_FLOAT16 || dtype == LZ_BFLOAT16;
}

/* The dtype whose register type `dtype` shares: float32 for the 16-bit floats. */
static inline lz_dtype lz_register_dtype(lz_dtype dtype)
{
    return lz_is_half(dtype) ? LZ_FLOAT32 : dtype;
}

/* The dtype of a complex dtype's parts; any other dtype is its own. */
lz_dtype lz_real_dtype(lz_dtype dtype);

/* The narrowest dtype of `kind` with at least `size` bytes, else its widest. Never bfloat16. */
lz_dtype lz_dtype_with(lz_kind kind, size_t size);

/* Sums and products wrap alike with or without a sign, so one routine serves both. */
lz_dtype lz_without_sign(lz_dtype dtype);

/* NumPy 2's promotion of two arrays, and of an array with a weak scalar. */
lz_dtype lz_promote(lz_dtype a, lz_dtype b);
lz_dtype lz_promote_weak(lz_dtype strong, lz_dtype weak);

/* ---- Single values ----
 *
 * Python's and Ruby's numbers and the usual dtypes take no call through the table in value.c, whose
 * result is also written in parts and then read whole, which stalls. */

lz_value lz_cast_by_table(lz_value value, lz_dtype from, lz_dtype to);
lz_value lz_load_by_table(const void *memory, lz_dtype dtype);
void lz_store_by_table(void *memory, lz_value value, lz_dtype dtype);

static inline lz_value lz_word_value(const void *memory, size_t bytes)
{
    uint64_t word = 0;
    memcpy(&word, memory, bytes);
    lz_value value = {0};
    value.u64 = word;
    return value;
}

/* Gives the bits that LZ_OP_CAST gives on a device. */
static inline lz_value lz_value_cast(lz_value value, lz_dtype from, lz_dtype to)
{
    if (from != LZ_FLOAT64 && from != LZ_INT64)
        return lz_cast_by_table(value, from, to);
    if (to == LZ_FLOAT32)
        return lz_word_value(&(float){from == LZ_FLOAT64 ? (float)value.f64 : (float)value.i64}, 4);
    if (to == LZ_FLOAT64)
        return lz_word_value(&(double){from == LZ_FLOAT64 ? value.f64 : (double)value.i64}, 8);
    if (from == LZ_INT64 && lz_is_integer(to))
        return lz_word_value(&(uint64_t){value.u64 & UINT64_MAX >> (64 - 8 * lz_dtypes[to].size)},
                             8);
    return lz_cast_by_table(value, from, to);
}

/* Between memory, which need not be aligned, and a register. */
static inline lz_value lz_value_load(const void *memory, lz_dtype dtype)
{
    if (dtype == LZ_FLOAT64 || dtype == LZ_INT64)
        return lz_word_value(memory, 8);
    return dtype == LZ_FLOAT32 || dtype == LZ_INT32 ? lz_word_value(memory, 4)
                                                    : lz_load_by_table(memory, dtype);
}

static inline void lz_value_store(void *memory, lz_value value, lz_dtype dtype)
{
    if (dtype == LZ_FLOAT64 || dtype == LZ_INT64)
        memcpy(memory, &value, 8);
    else if (dtype == LZ_FLOAT32 || dtype == LZ_INT32)
        memcpy(memory, &value, 4);
    else
        lz_store_by_table(memory, value, dtype);
}

#endif
