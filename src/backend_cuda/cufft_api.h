/* What we use of cuFFT. */
#ifndef LZ_BACKEND_CUDA_CUFFT_API_H
#define LZ_BACKEND_CUDA_CUFFT_API_H

#include "backend_cuda/api.h"
#include "ir/dtype.h"

/* clang-format off */
#define LZ_CUFFT_TYPES(X) \
    X(cufftResult, unsigned) \
    X(cufftType, unsigned) \
    X(cufftHandle, int) \
    X(cufftComplex, lz_complex64) \
    X(cufftDoubleComplex, lz_complex128)

/* cuFFT has no call that names an error. */
#define LZ_CUFFT_ERRORS(X) \
    X(CUFFT_SUCCESS, 0) \
    X(CUFFT_INVALID_PLAN, 1) \
    X(CUFFT_ALLOC_FAILED, 2) \
    X(CUFFT_INVALID_VALUE, 4) \
    X(CUFFT_INTERNAL_ERROR, 5) \
    X(CUFFT_EXEC_FAILED, 6) \
    X(CUFFT_SETUP_FAILED, 7) \
    X(CUFFT_INVALID_SIZE, 8) \
    X(CUFFT_NO_WORKSPACE, 13) \
    X(CUFFT_NOT_SUPPORTED, 16)

#define LZ_CUFFT_CONSTANTS(X) \
    X(CUFFT_FORWARD, -1) \
    X(CUFFT_INVERSE, 1) \
    X(CUFFT_C2C, 0x29) \
    X(CUFFT_R2C, 0x2a) \
    X(CUFFT_C2R, 0x2c) \
    X(CUFFT_Z2Z, 0x69) \
    X(CUFFT_D2Z, 0x6a) \
    X(CUFFT_Z2D, 0x6c)

#define LZ_CUFFT_FUNCTIONS(X) \
    X(cufftResult, cufftCreate, (cufftHandle *)) \
    X(cufftResult, cufftDestroy, (cufftHandle)) \
    X(cufftResult, cufftSetAutoAllocation, (cufftHandle, int)) \
    X(cufftResult, cufftMakePlanMany64, (cufftHandle, int, long long *, \
        long long *, long long, long long, long long *, long long, long long, \
        cufftType, long long, size_t *)) \
    X(cufftResult, cufftSetStream, (cufftHandle, CUstream)) \
    X(cufftResult, cufftSetWorkArea, (cufftHandle, void *)) \
    X(cufftResult, cufftExecC2C, (cufftHandle, cufftComplex *, cufftComplex *, int)) \
    X(cufftResult, cufftExecR2C, (cufftHandle, float *, cufftComplex *)) \
    X(cufftResult, cufftExecC2R, (cufftHandle, cufftComplex *, float *)) \
    X(cufftResult, cufftExecZ2Z, (cufftHandle, cufftDoubleComplex *, cufftDoubleComplex *, int)) \
    X(cufftResult, cufftExecD2Z, (cufftHandle, double *, cufftDoubleComplex *)) \
    X(cufftResult, cufftExecZ2D, (cufftHandle, cufftDoubleComplex *, double *))
/* clang-format on */

LZ_CUFFT_TYPES(LZ_DECLARE_TYPE)
LZ_CUFFT_ERRORS(LZ_DECLARE_CONSTANT)
LZ_CUFFT_CONSTANTS(LZ_DECLARE_CONSTANT)

typedef struct lz_cufft_api {
    LZ_CUFFT_FUNCTIONS(LZ_FUNCTION_MEMBER)
} lz_cufft_api;

#endif
