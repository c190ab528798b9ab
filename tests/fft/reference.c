#include "fft/reference.h"

#include <complex.h>
#include <math.h>
#include <string.h>

void need_fft(void)
{
    if (!lz_can_fft(device, LZ_FLOAT32, SHAPE(8, 1009)) ||
        !lz_can_fft(device, LZ_FLOAT64, SHAPE(8, 1009)))
        skip_test("no FFT library is installed");
}

lz_array *noise_for(transform_kind kind, lz_dtype real, int rank, const int64_t *shape)
{
    lz_dtype dtype = kind == RFFT ? real : real == LZ_FLOAT32 ? LZ_COMPLEX64 : LZ_COMPLEX128;
    int64_t count = element_count(rank, shape) * parts_of(dtype);
    double *values = test_alloc((size_t)count + 1, sizeof *values);
    test_rng rng = {(uint64_t)count};
    for (int64_t i = 0; i < count; i++)
        values[i] = rng_uniform(&rng, -1, 1);
    return array_of(dtype, rank, shape, count, values);
}

lz_array *transform(transform_kind kind, lz_array *x, int count, const int *axes,
                    const int64_t *lengths, unsigned flags)
{
    __typeof__(lz_fft) *const functions[] = {lz_fft, lz_ifft, lz_rfft, lz_irfft};
    return functions[kind](x, count, axes, lengths, flags);
}

typedef struct grid {
    int rank;
    int64_t shape[LZ_MAX_RANK];
    double complex *values;
} grid;

static grid read_grid(lz_array *x)
{
    grid g = {lz_ndim(x), .values = test_alloc((size_t)lz_size(x) + 1, sizeof *g.values)};
    memcpy(g.shape, lz_shape(x), (size_t)g.rank * sizeof *g.shape);
    const double *parts = read_doubles(x);
    for (int64_t i = 0; i < lz_size(x); i++)
        g.values[i] =
            parts_of(lz_dtype_of(x)) == 2 ? parts[2 * i] + (I * parts[(2 * i) + 1]) : parts[i];
    return g;
}

/* For a real result, each term but the first and the middle one stands for its mirror image too. */
static void sum_along(grid *g, transform_kind kind, int axis, int64_t n, unsigned flags)
{
    bool inverse = kind == IFFT || kind == IRFFT;
    double divisor = flags == LZ_FFT_ORTHO                        ? sqrt((double)n)
                     : inverse != (flags == LZ_FFT_SCALE_FORWARD) ? (double)n
                                                                  : 1;
    double complex *roots = test_alloc((size_t)n, sizeof *roots);
    for (int64_t i = 0; i < n; i++)
        roots[i] = cexp((inverse ? 2 : -2) * M_PI * I * (double)i / (double)n);
    int64_t given = g->shape[axis], read = kind == IRFFT ? (n / 2) + 1 : n;
    int64_t made = g->shape[axis] = kind == RFFT ? (n / 2) + 1 : n;
    int64_t inner = element_count(g->rank - axis - 1, g->shape + axis + 1);
    int64_t size = element_count(g->rank, g->shape);
    double complex *sums = test_alloc((size_t)size + 1, sizeof *sums);
    for (int64_t i = 0; i < size; i++) {
        const double complex *line = g->values + (i / inner / made * given * inner) + (i % inner);
        for (int64_t j = 0, k = i / inner % made; j < given && j < read; j++) {
            double complex term = line[j * inner] * roots[j * k % n] / divisor;
            sums[i] += kind != IRFFT ? term : creal(term) * (j == 0 || 2 * j == n ? 1 : 2);
        }
    }
    g->values = sums;
}

void check_transform(transform_kind kind, lz_array *x, int count, const int *axes,
                     const int64_t *lengths, unsigned flags)
{
    note_progress("kind %d of %lld %s", kind, (long long)lz_size(x), lz_dtype_name(lz_dtype_of(x)));
    grid before = read_grid(x), expected = before;
    for (int i = 0; i < count; i++) {
        transform_kind own = i == count - 1  ? kind
                             : kind == RFFT  ? FFT
                             : kind == IRFFT ? IFFT
                                             : kind;
        int64_t given = expected.shape[axes[i]];
        int64_t usual = own == IRFFT ? 2 * (given - 1) : given;
        sum_along(&expected, own, axes[i], lengths ? lengths[i] : usual, flags);
    }
    lz_array *result = stored(transform(kind, x, count, axes, lengths, flags));
    assert_shape(result, expected.rank, expected.shape);
    ck_assert(lz_is_contiguous(result));
    ck_assert_int_eq(parts_of(lz_dtype_of(result)), kind == IRFFT ? 1 : 2);

    grid found = read_grid(result);
    double error = 0, norm = 0;
    for (int64_t i = 0; i < lz_size(result); i++) {
        error = hypot(error, cabs(found.values[i] - expected.values[i]));
        norm = hypot(norm, cabs(expected.values[i]));
    }
    bool is_single = lz_dtype_of(result) == LZ_FLOAT32 || lz_dtype_of(result) == LZ_COMPLEX64;
    ck_assert_msg(error <= norm * (is_single ? 2e-6 : 2e-14),
                  "kind %d along %d axes of %lld %s, the last of %lld, is off by %g", kind, count,
                  (long long)lz_size(x), lz_dtype_name(lz_dtype_of(x)),
                  (long long)before.shape[before.rank - 1], error / norm);
    /* A new array, since the host may remember the values of `x`. */
    grid after = read_grid(lz_flip(lz_copy(lz_flip(x, LZ_ALL_AXES, NULL)), LZ_ALL_AXES, NULL));
    ck_assert_mem_eq(after.values, before.values, (size_t)lz_size(x) * sizeof *after.values);
}
