/* Fourier transforms, as library calls.
 *
 * The input and the result have no gaps. Their first axis counts the transforms, and each of the
 * others is transformed, with no scaling, and stands for a signal of 2 points or more. The input is
 * not written, and may start at any element. */
#ifndef LZ_IR_FFT_H
#define LZ_IR_FFT_H

#include "ir/library_call.h"

/* The most axes that cuFFT and VkFFT take in one call. */
enum { LZ_FFT_MOST_AXES = 3 };

/* The bits of a call's option. */
enum {
    LZ_FFT_INVERSE = 1,
    /* The signal is real, and the spectrum has length / 2 + 1 terms along the last axis. One that
     * is the input is Hermitian. */
    LZ_FFT_REAL = 2,
    LZ_FFT_ODD = 4, /* such a signal's last length is odd */
};

extern const lz_call_kind lz_fft_kind;

/* All that a library's plan depends on. */
typedef struct lz_transform {
    bool is_double, is_real, is_inverse;
    int rank;
    int64_t count;
    int64_t lengths[LZ_FFT_MOST_AXES]; /* of the signal; 0 from `rank` on */
} lz_transform;

lz_transform lz_transform_of(const lz_library_call *call);
bool lz_transforms_equal(const lz_transform *a, const lz_transform *b);

static inline int64_t lz_call_bytes(const lz_call_array *array)
{
    return lz_view_size(&array->view) * lz_dtypes[array->dtype].size;
}

#endif
