/* In place of fft.c, for a build without VkFFT's header. */
#include "backend_opencl/context.h"

const lz_library lz_vkfft_library = {
    .title = "VkFFT",
    .remedy = "for Fourier transforms on OpenCL GPUs, install libvkfft-dev and build again",
};

const lz_fft_planner lz_vkfft_planner = {0};
const lz_library_row lz_vkfft_calls[] = {{0}};
