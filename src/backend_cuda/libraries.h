/* The libraries that this backend opens. */
#ifndef LZ_BACKEND_CUDA_LIBRARIES_H
#define LZ_BACKEND_CUDA_LIBRARIES_H

#include "backend_cuda/api.h"
#include "backend_cuda/cufft_api.h"

/* What decides which toolkit can serve a device. */
typedef struct lz_cuda_platform {
    int driver_version; /* 12040 for CUDA 12.4 */
    int capability;     /* 90 for sm_90 */
} lz_cuda_platform;

/* CUDA 12 serves every platform that we take. CUDA 13 needs its own driver, and a card from Turing
 * on. */
static inline bool lz_runs_cuda_13(lz_cuda_platform platform)
{
    return platform.driver_version >= 13000 && platform.capability >= 75;
}

lz_library lz_cuda_driver_library(void);

/* Binds functions that not every driver has. It leaves no error. */
bool lz_cuda_try_functions(const char *const *functions, void *table);

lz_library lz_nvrtc_library(lz_cuda_platform platform);
lz_library lz_cublas_library(lz_cuda_platform platform);
lz_library lz_cusolver_library(lz_cuda_platform platform);
lz_library lz_cufft_library(lz_cuda_platform platform);

#endif
