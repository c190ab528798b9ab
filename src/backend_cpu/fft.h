/* Fourier transforms on the built-in device, through FFTW. */
#ifndef LZ_BACKEND_CPU_FFT_H
#define LZ_BACKEND_CPU_FFT_H

#include "device/backend.h"

extern const lz_library lz_fftw_library, lz_fftwf_library;
extern const lz_library_row lz_fftw_calls[];

#endif
