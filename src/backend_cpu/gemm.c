#include "backend_cpu/gemm.h"

#include "backend_cpu/cblas_api.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static lz_cblas_api blas;
static bool loaded;

static void describe(void *handle, char *text, size_t capacity)
{
    const char *(*configuration)(void) = dlsym(handle, "openblas_get_config");
    if (configuration)
        snprintf(text, capacity, "%s", configuration());
}

static const lz_library library = {
    .title = "CBLAS",
    .remedy = "for faster matrix products on cpu, install OpenBLAS (libopenblas0)",
    .files = (const char *const[]){"libopenblas.so.0", "libflexiblas.so.3", "libmkl_rt.so.2",
                                   "libcblas.so.3", "libblas.so.3", NULL},
    .functions = (const char *const[]){LZ_CBLAS_FUNCTIONS(LZ_FUNCTION_NAME) NULL},
    .version = describe,
};

int lz_cpu_libraries(lz_library libraries[LZ_MOST_LIBRARIES])
{
    libraries[0] = library;
    return 1;
}

static void load(void)
{
    loaded = lz_library_try(&library, &blas);
}

/* CBLAS takes its sizes as int. */
static bool supports(lz_context *context, const lz_library_call *given)
{
    (void)context;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    lz_gemm_call call;
    if (!lz_gemm_of(given, &call) || !lz_is_inexact(call.dtype) || lz_is_half(call.dtype))
        return false;
    pthread_once(&once, load);
    return loaded && lz_gemm_fits_int(&call);
}

/* gemm and gemv end in the same arguments: two operands and the result, each with one stride. */
typedef struct strided {
    void *data;
    int stride;
} strided;

#define CALL_BLAS(routine, dtype, scalars, x, y, z, ...)                                           \
    do {                                                                                           \
        const lz_value *alpha = &(scalars)->alpha;                                                 \
        const lz_value *beta = &(scalars)->beta;                                                   \
        if ((dtype) == LZ_FLOAT32)                                                                 \
            blas.cblas_s##routine(__VA_ARGS__, OPERANDS(alpha->f32, x, y, beta->f32, z));          \
        else if ((dtype) == LZ_FLOAT64)                                                            \
            blas.cblas_d##routine(__VA_ARGS__, OPERANDS(alpha->f64, x, y, beta->f64, z));          \
        else if ((dtype) == LZ_COMPLEX64)                                                          \
            blas.cblas_c##routine(__VA_ARGS__, OPERANDS(alpha, x, y, beta, z));                    \
        else                                                                                       \
            blas.cblas_z##routine(__VA_ARGS__, OPERANDS(alpha, x, y, beta, z));                    \
    } while (0)

#define OPERANDS(alpha, x, y, beta, z)                                                             \
    alpha, (x).data, (x).stride, (y).data, (y).stride, beta, (z).data, (z).stride

static CBLAS_TRANSPOSE operation(bool transposed)
{
    return transposed ? CblasTrans : CblasNoTrans;
}

static void matrix_times_matrix(const lz_gemm_call *call, const lz_gemm_operands *operands,
                                const strided x[LZ_GEMM_MATRICES])
{
    CALL_BLAS(gemm, call->dtype, operands, x[LZ_GEMM_A], x[LZ_GEMM_B], x[LZ_GEMM_C], CblasColMajor,
              operation(call->matrices[LZ_GEMM_A].transposed),
              operation(call->matrices[LZ_GEMM_B].transposed), (int)call->m, (int)call->n,
              (int)call->k);
}

/* Some gemv scale the old values by a beta of 0, which keeps their NaN. */
static void clear_unread(const lz_gemm_call *call, lz_value beta, strided result, int length)
{
    if (lz_value_cast(beta, call->dtype, LZ_BOOL).u8)
        return;
    size_t size = lz_dtypes[call->dtype].size;
    if (result.stride == 1) {
        memset(result.data, 0, (size_t)length * size);
        return;
    }
    for (size_t i = 0; i < (size_t)length; i++)
        memset((char *)result.data + (i * (size_t)result.stride * size), 0, size);
}

/* gemm would copy the whole matrix into panels to use each element once. */
static void matrix_times_vector(const lz_gemm_call *call, const lz_gemm_operands *operands,
                                const strided x[LZ_GEMM_MATRICES])
{
    /* A row times B is the transpose of B times a column. */
    bool by_row = call->n > 1;
    int matrix_at = by_row ? LZ_GEMM_B : LZ_GEMM_A;
    int vector_at = by_row ? LZ_GEMM_A : LZ_GEMM_B;
    bool transposed = call->matrices[matrix_at].transposed != by_row;
    bool vector_is_dense = call->matrices[vector_at].transposed == by_row;
    strided vector = {x[vector_at].data, vector_is_dense ? 1 : x[vector_at].stride};
    strided result = {x[LZ_GEMM_C].data, by_row ? x[LZ_GEMM_C].stride : 1};
    int length = (int)(by_row ? call->n : call->m);
    int rows = transposed ? (int)call->k : length;
    int columns = transposed ? length : (int)call->k;
    clear_unread(call, operands->beta, result, length);
    CALL_BLAS(gemv, call->dtype, operands, x[matrix_at], vector, result, CblasColMajor,
              operation(transposed), rows, columns);
}

lz_status lz_cpu_gemm(lz_context *context, const lz_gemm_call *call,
                      const lz_gemm_operands *operands)
{
    (void)context;
    char *bases[] = {operands->a, operands->b, operands->c};
    int64_t size = lz_dtypes[call->dtype].size;
    for (lz_gemm_run run = {0}; lz_gemm_next_run(call, INT64_MAX, &run);) {
        for (int64_t product = 0; product < run.count; product++) {
            strided x[LZ_GEMM_MATRICES];
            for (int i = 0; i < LZ_GEMM_MATRICES; i++) {
                int64_t position = run.offsets[i] + (product * run.strides[i]);
                x[i] = (strided){bases[i] + (position * size), (int)call->matrices[i].leading};
            }
            if (call->m == 1 || call->n == 1)
                matrix_times_vector(call, operands, x);
            else
                matrix_times_matrix(call, operands, x);
        }
    }
    return LZ_OK;
}

static lz_status run(lz_context *context, const lz_library_call *given,
                     const lz_call_operands *memory)
{
    lz_gemm_call call;
    lz_gemm_of(given, &call);
    lz_gemm_operands operands = lz_gemm_operands_of(&call, memory);
    return lz_cpu_gemm(context, &call, &operands);
}

const lz_library_row lz_cblas_calls[] = {{&lz_gemm_kind, supports, run}, {0}};
