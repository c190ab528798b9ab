/* What we use of CBLAS. */
#ifndef LZ_BACKEND_CPU_CBLAS_API_H
#define LZ_BACKEND_CPU_CBLAS_API_H

#include "base/loader.h"

/* clang-format off */
#define LZ_CBLAS_TYPES(X) \
    X(CBLAS_LAYOUT, int) \
    X(CBLAS_TRANSPOSE, int)

#define LZ_CBLAS_CONSTANTS(X) \
    X(CblasColMajor, 102) \
    X(CblasNoTrans, 111) \
    X(CblasTrans, 112)

#define LZ_CBLAS_PRECISION(X, letter, scalar, element) \
    X(void, cblas_##letter##gemm, (CBLAS_LAYOUT, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int, int, int, \
        scalar, const element *, int, const element *, int, scalar, element *, int)) \
    X(void, cblas_##letter##gemv, (CBLAS_LAYOUT, CBLAS_TRANSPOSE, int, int, \
        scalar, const element *, int, const element *, int, scalar, element *, int))

#define LZ_CBLAS_FUNCTIONS(X) \
    LZ_CBLAS_PRECISION(X, s, float, float) \
    LZ_CBLAS_PRECISION(X, d, double, double) \
    LZ_CBLAS_PRECISION(X, c, const void *, void) \
    LZ_CBLAS_PRECISION(X, z, const void *, void)
/* clang-format on */

LZ_CBLAS_TYPES(LZ_DECLARE_TYPE)
LZ_CBLAS_CONSTANTS(LZ_DECLARE_CONSTANT)

typedef struct lz_cblas_api {
    LZ_CBLAS_FUNCTIONS(LZ_FUNCTION_MEMBER)
} lz_cblas_api;

#endif
