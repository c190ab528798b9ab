/* Loops over the vector functions of glibc's libmvec, which is opened if it is there. */
#include "backend_cpu/loop_set.h"

/* Vector functions may be 4 ulp off. Those whose results people expect to be exact, as log10(1000),
 * cbrt(27) and hypot(3, 4) are, stay with the scalar library. */
const bool lz_cpu_has_vector_function[LZ_OP_END] = {
    [LZ_OP_EXP] = true,  [LZ_OP_EXPM1] = true, [LZ_OP_LOG] = true,  [LZ_OP_LOG1P] = true,
    [LZ_OP_SIN] = true,  [LZ_OP_COS] = true,   [LZ_OP_TAN] = true,  [LZ_OP_ATAN] = true,
    [LZ_OP_SINH] = true, [LZ_OP_COSH] = true,  [LZ_OP_TANH] = true, [LZ_OP_ERF] = true,
    [LZ_OP_ERFC] = true, [LZ_OP_POW] = true,
};

#if defined(__x86_64__) && defined(__GLIBC__)

#include "backend_cpu/vector_calls.h"
#include "ir/scalar.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

/* An easy exponent has the same result whether all elements share it or only some. */
#define POW_LOOP(set, TARGET, bytes, element, suffix)                                              \
    TARGET static void pow_##set##_##element(void *result, const lz_run *x, const lz_run *y,       \
                                             const lz_run *z, size_t count,                        \
                                             const lz_map_loop *loop)                              \
    {                                                                                              \
        const element *a = x->data, *b = y->data;                                                  \
        element *out = result, powers[LZ_CHUNK], shared = b[0];                                    \
        bool all_easy = y->step == 0 && LZ_JOIN(is_easy_exponent, suffix)(shared);                 \
        for (size_t done = 0; done < count; done += LZ_CHUNK, a += x->step, b += y->step) {        \
            if (all_easy) {                                                                        \
                for (int i = 0; i < LZ_CHUNK; i++)                                                 \
                    powers[i] = LZ_JOIN(easy_pow, suffix)(a[i], shared);                           \
            } else {                                                                               \
                LZ_VECTOR_CALL(bytes, element)                                                     \
                (powers, &(lz_run){a}, &(lz_run){b}, z, LZ_CHUNK, loop);                           \
                for (int i = 0; i < LZ_CHUNK && y->step != 0; i++)                                 \
                    if (LZ_JOIN(is_easy_exponent, suffix)(b[i]))                                   \
                        powers[i] = LZ_JOIN(easy_pow, suffix)(a[i], b[i]);                         \
            }                                                                                      \
            memcpy(out + done, powers, sizeof powers);                                             \
        }                                                                                          \
    }

POW_LOOP(sse, , 16, float, _f32)
POW_LOOP(sse, , 16, double, _f64)
POW_LOOP(avx2, LZ_TARGET_AVX2, 32, float, _f32)
POW_LOOP(avx2, LZ_TARGET_AVX2, 32, double, _f64)
POW_LOOP(avx512, LZ_TARGET_AVX512, 64, float, _f32)
POW_LOOP(avx512, LZ_TARGET_AVX512, 64, double, _f64)

/* Loops are for float, then double. */
static const struct {
    char letter; /* in the mangled name */
    int bytes;
    lz_map_function *call[2], *pow[2];
} sets[] = {
    [LZ_BASELINE] = {'b',
                     16,
                     {lz_vector_call_16_float, lz_vector_call_16_double},
                     {pow_sse_float, pow_sse_double}},
    [LZ_AVX2] = {'d',
                 32,
                 {lz_vector_call_32_float, lz_vector_call_32_double},
                 {pow_avx2_float, pow_avx2_double}},
    [LZ_AVX512] = {'e',
                   64,
                   {lz_vector_call_64_float, lz_vector_call_64_double},
                   {pow_avx512_float, pow_avx512_double}},
};

static void *library;
static pthread_once_t library_once = PTHREAD_ONCE_INIT;

static void open_library(void)
{
    library = dlopen("libmvec.so.1", RTLD_NOW | RTLD_LOCAL);
}

lz_map_loop lz_vector_math_loop(int op, lz_dtype dtype, lz_instruction_set set)
{
    if (!lz_cpu_has_vector_function[op] || (dtype != LZ_FLOAT32 && dtype != LZ_FLOAT64))
        return (lz_map_loop){0};
    pthread_once(&library_once, open_library);
    bool is_double = dtype == LZ_FLOAT64;
    char name[32];
    snprintf(name, sizeof name, "_ZGV%cN%d%s_%s%s", sets[set].letter,
             sets[set].bytes / lz_dtypes[dtype].size, lz_ops[op].arity == 2 ? "vv" : "v",
             lz_ops[op].name, is_double ? "" : "f");
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        return (lz_map_loop){0};
    return (lz_map_loop){op == LZ_OP_POW ? sets[set].pow[is_double] : sets[set].call[is_double],
                         (void (*)(void))function};
}

#else

lz_map_loop lz_vector_math_loop(int op, lz_dtype dtype, lz_instruction_set set)
{
    (void)op, (void)dtype, (void)set;
    return (lz_map_loop){0};
}

#endif
