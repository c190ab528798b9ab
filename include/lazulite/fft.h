/* Discrete Fourier transforms, by the conventions of numpy.fft. They run on cuFFT, VkFFT or FFTW.
 * What a device has no library for runs on the host's FFTW, which is counted in "fallbacks".
 *
 * Each transforms `count` distinct axes, or LZ_ALL_AXES, for every index of the others. Axis
 * axes[i] is first cut, or padded with zeros, to lengths[i], which is at least 1. With NULL for
 * `lengths` the axes keep theirs. Floats of 16 and 32 bits are transformed in single precision, and
 * integers and bools in double. The result is a new array in C order.
 *
 * An inverse transform divides by n, the product of the lengths. With LZ_FFT_SCALE_FORWARD a
 * forward one does instead, and with LZ_FFT_ORTHO both divide by the square root of n. */
#ifndef LAZULITE_FFT_H
#define LAZULITE_FFT_H

#include "dtype.h"

LZ_BEGIN_DECLS

LZ_API lz_array *lz_fft(lz_array *x, int count, const int *axes, const int64_t *lengths,
                        unsigned flags);
LZ_API lz_array *lz_ifft(lz_array *x, int count, const int *axes, const int64_t *lengths,
                         unsigned flags);

/* Of a real array. Along the last of `axes`, the result has only the length / 2 + 1 terms that
 * decide the rest. */
LZ_API lz_array *lz_rfft(lz_array *x, int count, const int *axes, const int64_t *lengths,
                         unsigned flags);

/* The inverse of that. `lengths` are those of the real result: with NULL, m terms along the last of
 * `axes` give 2 * (m - 1). Of terms that no real array has, it takes the Hermitian part. */
LZ_API lz_array *lz_irfft(lz_array *x, int count, const int *axes, const int64_t *lengths,
                          unsigned flags);

/* Whether the device or the host has a library for transforms of this dtype and these lengths. For
 * a caller with another way to compute them: without one, the functions above fail. */
LZ_API bool lz_can_fft(lz_device *device, lz_dtype dtype, int count, const int64_t *lengths);

LZ_END_DECLS

#endif
