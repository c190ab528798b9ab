/* Which of NVIDIA's libraries serve a platform, and how each tells its version. */
#include "backend_cuda/libraries.h"

#include "backend_cuda/cusolver_api.h"

#include <dlfcn.h>
#include <stdio.h>

static void driver_version(void *handle, char *text, size_t capacity)
{
    CUresult (*get)(int *) = dlsym(handle, "cuDriverGetVersion");
    int version = 0;
    if (get(&version) == CUDA_SUCCESS)
        snprintf(text, capacity, "CUDA %d.%d", version / 1000, version % 1000 / 10);
}

static void nvrtc_version(void *handle, char *text, size_t capacity)
{
    nvrtcResult (*get)(int *, int *) = dlsym(handle, "nvrtcVersion");
    int major = 0, minor = 0;
    if (get(&major, &minor) == NVRTC_SUCCESS)
        snprintf(text, capacity, "%d.%d", major, minor);
}

/* The toolkit's math libraries each have a function like this, which returns 0 for success. */
static void version_by_property(int (*get)(int, int *), char *text, size_t capacity)
{
    enum { MAJOR, MINOR, PATCH, PARTS };
    int parts[PARTS];
    for (int part = MAJOR; part < PARTS; part++)
        if (!get || get(part, &parts[part]) != 0)
            return;
    snprintf(text, capacity, "%d.%d.%d", parts[MAJOR], parts[MINOR], parts[PATCH]);
}

static void cublas_version(void *handle, char *text, size_t capacity)
{
    version_by_property(dlsym(handle, "cublasGetProperty"), text, capacity);
}

static void cusolver_version(void *handle, char *text, size_t capacity)
{
    version_by_property(dlsym(handle, "cusolverGetProperty"), text, capacity);
}

lz_library lz_cuda_driver_library(void)
{
    static const char *const files[] = {"libcuda.so.1", NULL};
    static const char *const functions[] = {LZ_CUDA_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    return (lz_library){
        .title = "the CUDA driver",
        .remedy = "install the NVIDIA driver, version 525 or later",
        .files = files,
        .functions = functions,
        .version = driver_version,
    };
}

bool lz_cuda_try_functions(const char *const *functions, void *table)
{
    lz_library driver = {.files = lz_cuda_driver_library().files, .functions = functions};
    return lz_library_try(&driver, table);
}

lz_library lz_nvrtc_library(lz_cuda_platform platform)
{
    static const char *const files[] = {"libnvrtc.so.13", "libnvrtc.so.12", NULL};
    static const char *const functions[] = {LZ_NVRTC_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    bool newest = lz_runs_cuda_13(platform);
    return (lz_library){
        .title = "NVRTC",
        .remedy = newest ? "install the CUDA toolkit or the wheel nvidia-cuda-nvrtc, or name its "
                           "folder in LAZULITE_LIBRARY_PATH"
                         : "this driver and card need CUDA 12: install that toolkit or the wheel "
                           "nvidia-cuda-nvrtc-cu12, or name its folder in LAZULITE_LIBRARY_PATH",
        .files = newest ? files : files + 1,
        .functions = functions,
        .in_cuda_toolkit = true,
        .version = nvrtc_version,
    };
}

lz_library lz_cublas_library(lz_cuda_platform platform)
{
    static const char *const files[] = {"libcublas.so.13", "libcublas.so.12", NULL};
    static const char *const functions[] = {LZ_CUBLAS_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    bool newest = lz_runs_cuda_13(platform);
    return (lz_library){
        .title = "cuBLAS",
        .remedy = newest ? "for faster matrix products on cuda, install the CUDA toolkit or the "
                           "wheel nvidia-cublas"
                         : "for faster matrix products on cuda, install the toolkit of CUDA 12 or "
                           "the wheel nvidia-cublas-cu12",
        .files = newest ? files : files + 1,
        .functions = functions,
        .in_cuda_toolkit = true,
        .version = cublas_version,
    };
}

lz_library lz_cusolver_library(lz_cuda_platform platform)
{
    /* Its versions are one behind the toolkit's. */
    static const char *const files[] = {"libcusolver.so.12", "libcusolver.so.11", NULL};
    static const char *const functions[] = {LZ_CUSOLVER_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    bool newest = lz_runs_cuda_13(platform);
    return (lz_library){
        .title = "cuSOLVER",
        .remedy = newest ? "for factorisations on cuda, install the CUDA toolkit or the wheel "
                           "nvidia-cusolver"
                         : "for factorisations on cuda, install the toolkit of CUDA 12 or the "
                           "wheel nvidia-cusolver-cu12",
        .files = newest ? files : files + 1,
        .functions = functions,
        .in_cuda_toolkit = true,
        .version = cusolver_version,
    };
}

static void cufft_version(void *handle, char *text, size_t capacity)
{
    cufftResult (*get)(int *) = dlsym(handle, "cufftGetVersion");
    int version = 0;
    if (get && get(&version) == CUFFT_SUCCESS)
        snprintf(text, capacity, "%d.%d.%d", version / 1000, version % 1000 / 100, version % 100);
}

/* Its version is one behind that of its toolkit. */
lz_library lz_cufft_library(lz_cuda_platform platform)
{
    static const char *const files[] = {"libcufft.so.12", "libcufft.so.11", NULL};
    static const char *const functions[] = {LZ_CUFFT_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    bool newest = lz_runs_cuda_13(platform);
    return (lz_library){
        .title = "cuFFT",
        .remedy = newest ? "for Fourier transforms on cuda, install the CUDA toolkit or the wheel "
                           "nvidia-cufft"
                         : "for Fourier transforms on cuda, install the toolkit of CUDA 12 or the "
                           "wheel nvidia-cufft-cu12",
        .files = newest ? files : files + 1,
        .functions = functions,
        .in_cuda_toolkit = true,
        .version = cufft_version,
    };
}
