/* CUDA text to a binary, through NVRTC. It needs no driver and no card. */
#ifndef LZ_BACKEND_CUDA_COMPILER_H
#define LZ_BACKEND_CUDA_COMPILER_H

#include "backend_cuda/libraries.h"
#include "device/backend.h"

typedef struct lz_nvrtc {
    lz_nvrtc_api api;
    lz_nvrtc_recent_api recent; /* NULL in an older version */
    int major, minor;
    int architecture;
    bool emits_ptx; /* the card is newer than NVRTC, so the driver finishes the work */
} lz_nvrtc;

lz_status lz_nvrtc_open(lz_nvrtc *nvrtc, lz_cuda_platform platform);

/* As `compiler` in lz_device_info. */
void lz_nvrtc_describe(const lz_nvrtc *nvrtc, char *text, size_t capacity);

/* Gives an image for cuModuleLoadData. `name` is the kernel's, for the log. */
lz_status lz_nvrtc_compile(const lz_nvrtc *nvrtc, const char *name, const char *source,
                           bool fast_math, lz_binary *binary);

#endif
