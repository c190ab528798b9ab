#include "ir/fft.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

lz_transform lz_transform_of(const lz_library_call *call)
{
    const lz_view *input = &call->inputs[0].view;
    lz_transform t = {
        .is_double = lz_real_dtype(call->inputs[0].dtype) == LZ_FLOAT64,
        .is_real = call->option & LZ_FFT_REAL,
        .is_inverse = call->option & LZ_FFT_INVERSE,
        .rank = input->rank - 1,
        .count = input->shape[0],
    };
    memcpy(t.lengths, input->shape + 1, (size_t)t.rank * sizeof *t.lengths);
    if (t.is_real && t.is_inverse)
        t.lengths[t.rank - 1] = (2 * (input->shape[t.rank] - 1)) + !!(call->option & LZ_FFT_ODD);
    return t;
}

bool lz_transforms_equal(const lz_transform *a, const lz_transform *b)
{
    return a->is_double == b->is_double && a->is_real == b->is_real &&
           a->is_inverse == b->is_inverse && a->count == b->count &&
           memcmp(a->lengths, b->lengths, sizeof a->lengths) == 0;
}

static void shape_result(lz_library_call *call)
{
    lz_transform t = lz_transform_of(call);
    int64_t shape[1 + LZ_FFT_MOST_AXES] = {t.count};
    memcpy(shape + 1, t.lengths, sizeof t.lengths);
    if (t.is_real && !t.is_inverse)
        shape[t.rank] = (shape[t.rank] / 2) + 1;
    lz_dtype complex_dtype = t.is_double ? LZ_COMPLEX128 : LZ_COMPLEX64;
    call->result_count = 1;
    call->results[0].dtype =
        t.is_real && t.is_inverse ? lz_real_dtype(complex_dtype) : complex_dtype;
    lz_view_init(&call->results[0].view, 1 + t.rank, shape);
}

static void print_sizes(const lz_library_call *call, char *text, size_t capacity)
{
    lz_transform t = lz_transform_of(call);
    char count[24] = "", lengths[LZ_FFT_MOST_AXES * 24] = "";
    if (t.count > 1)
        snprintf(count, sizeof count, "%" PRId64 "x", t.count);
    for (int d = 0; d < t.rank; d++) {
        size_t used = strlen(lengths);
        snprintf(lengths + used, sizeof lengths - used, "%s%" PRId64, d ? "x" : "", t.lengths[d]);
    }
    snprintf(text, capacity, "%s(%s)", count, lengths);
}

/* By the usual convention, which is the count for radix 2. */
static double operations(const lz_library_call *call)
{
    lz_transform t = lz_transform_of(call);
    double points = (double)lz_shape_size(t.rank, t.lengths);
    return (t.is_real ? 2.5 : 5) * (double)t.count * points * log2(points);
}

const lz_call_kind lz_fft_kind = {
    "fft", shape_result, print_sizes, operations,
    .remedy = "install FFTW (libfftw3-double3 and libfftw3-single3), or for cuda the CUDA "
              "toolkit's cuFFT"};
