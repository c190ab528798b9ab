/* Fourier transforms by their definition, one axis at a time as NumPy does them. */
#ifndef TESTS_FFT_REFERENCE_H
#define TESTS_FFT_REFERENCE_H

#include "support/harness.h"

typedef enum transform_kind { FFT, IFFT, RFFT, IRFFT, TRANSFORM_KINDS } transform_kind;

/* Skips the test where no library is installed for the device or the host. */
void need_fft(void);

/* Values between -1 and 1, in the dtype that this kind takes in the precision of `real`. */
lz_array *noise_for(transform_kind kind, lz_dtype real, int rank, const int64_t *shape);

#define FOR_EACH_KIND(kind) for (transform_kind kind = FFT; kind < TRANSFORM_KINDS; kind++)

#define FOR_EACH_KIND_AND_PRECISION(kind, real)                                                    \
    for (lz_dtype real = LZ_FLOAT32; real <= LZ_FLOAT64; real++)                                   \
    FOR_EACH_KIND(kind) if (lz_device_supports(device, real))

lz_array *transform(transform_kind kind, lz_array *x, int count, const int *axes,
                    const int64_t *lengths, unsigned flags);

/* Checks the shape and the values of a transform, and that `x` keeps its own. No axis is negative.
 */
void check_transform(transform_kind kind, lz_array *x, int count, const int *axes,
                     const int64_t *lengths, unsigned flags);

#endif
