/* Calls of libmvec's functions for one instruction set; it is compiled once for each.
 *
 * A function's target attribute is not enough here: Clang passes wide vectors on the stack unless
 * the whole file is compiled for their registers, where the library expects them. */
#include "backend_cpu/vector_calls.h"

#if (VECTOR_BYTES == 32 && !defined(__AVX2__)) || (VECTOR_BYTES == 64 && !defined(__AVX512F__))
#error "this file needs the compiler's flag for its instruction set"
#endif

/* The vector ABI passes floats and doubles in the same registers, so one type serves both. */
typedef float vector __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));

static inline void call(vector *out, const lz_run *x, const lz_run *y, size_t count,
                        const lz_map_loop *loop, size_t element_size)
{
    vector (*function)(vector, vector) = (vector(*)(vector, vector))loop->library_function;
    const vector *a = x->data, *b = y->data;
    size_t per_chunk = LZ_CHUNK * element_size / sizeof(vector);
    for (size_t done = 0; done < count; done += LZ_CHUNK) {
        for (size_t i = 0; i < per_chunk; i++)
            *out++ = function(a[i], b[i]);
        a += x->step ? per_chunk : 0;
        b += y->step ? per_chunk : 0;
    }
}

#define DEFINE_CALL(bytes, element)                                                                \
    void LZ_VECTOR_CALL(bytes, element)(void *result, const lz_run *x, const lz_run *y,            \
                                        const lz_run *z, size_t count, const lz_map_loop *loop)    \
    {                                                                                              \
        (void)z;                                                                                   \
        call(result, x, y, count, loop, sizeof(element));                                          \
    }

DEFINE_CALL(VECTOR_BYTES, float)
DEFINE_CALL(VECTOR_BYTES, double)
