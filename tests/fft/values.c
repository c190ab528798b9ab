#include "backend_opencl/context.h"

#include "fft/reference.h"

#define LENGTHS(...) ((int64_t[]){__VA_ARGS__})

static void begin(void)
{
    skip_if_simulated();
    need_fft();
}

DEVICE_TEST(a_short_transform_has_the_known_terms)
{
    need_fft();
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(1, 2, 3, 4));
    assert_close(lz_fft(x, AXES(-1), NULL, 0), 1e-6, VALUES(10, 0, -2, 2, -2, 0, -2, -2));
    lz_array *half = lz_rfft(x, LZ_ALL_AXES, NULL, NULL, 0);
    assert_close(half, 1e-6, VALUES(10, 0, -2, 2, -2, 0));
    assert_close(lz_irfft(half, AXES(0), NULL, 0), 1e-6, VALUES(1, 2, 3, 4));
}

/* The spectra are noise, so those of the inverse real transforms are not Hermitian. */
DEVICE_TEST(transforms_of_any_length_match_the_definition)
{
    begin();
    static const int64_t lengths[] = {1, 2, 3, 16, 17, 5, 12, 77, 127, 256, 390, 1009, 1024, 2310};
    FOR_EACH_KIND_AND_PRECISION(kind, real)
    {
        for (int i = 0; i < (thorough() ? COUNT_OF(lengths) : 5); i++) {
            int64_t given = kind == IRFFT ? (lengths[i] / 2) + 1 : lengths[i];
            check_transform(kind, noise_for(kind, real, SHAPE(3, given)), AXES(1), &lengths[i], 0);
        }
    }
}

DEVICE_TEST(transforms_take_any_axes)
{
    begin();
    FOR_EACH_KIND(kind)
    {
        lz_array *x = noise_for(kind, LZ_FLOAT32, SHAPE(4, 3, 2, 5, 6));
        check_transform(kind, x, AXES(3, 4), NULL, 0);
        check_transform(kind, x, AXES(4, 1), NULL, 0);
        check_transform(kind, x, AXES(0, 1, 2, 3, 4), NULL, 0);
        if (!thorough())
            continue;
        check_transform(kind, x, AXES(0), NULL, 0);
        check_transform(kind, x, AXES(2, 3, 4), NULL, 0);
        check_transform(kind, x, AXES(3, 0, 4, 2), NULL, 0);
    }
}

DEVICE_TEST(larger_transforms_of_several_axes_match_the_definition)
{
    begin();
    skip_unless_thorough();
    FOR_EACH_KIND_AND_PRECISION(kind, real)
    {
        check_transform(kind, noise_for(kind, real, SHAPE(2, 256, 129)), AXES(1, 2), NULL, 0);
        check_transform(kind, noise_for(kind, real, SHAPE(67, 90)), AXES(0, 1), LENGTHS(67, 89), 0);
        check_transform(kind, noise_for(kind, real, SHAPE(32, 35, 33)), AXES(0, 1, 2), NULL, 0);
    }
}

DEVICE_TEST(transforms_pad_cut_and_scale)
{
    begin();
    FOR_EACH_KIND(kind)
    {
        lz_array *x = noise_for(kind, LZ_FLOAT32, SHAPE(6, 2, 5));
        check_transform(kind, x, AXES(0, 2), LENGTHS(4, 15), LZ_FFT_ORTHO);
        check_transform(kind, x, AXES(2, 0), LENGTHS(8, 3), LZ_FFT_SCALE_FORWARD);
        check_transform(kind, x, AXES(0, 2), LENGTHS(7, 1), 0);
        check_transform(kind, x, AXES(0, 2), LENGTHS(1, 2), 0);
    }
}

DEVICE_TEST(transforms_read_views)
{
    begin();
    FOR_EACH_KIND_AND_PRECISION(kind, real)
    {
        lz_array *x = noise_for(kind, real, SHAPE(40));
        check_transform(kind, lz_slice(x, 0, 1, 33, 1), AXES(0), NULL, 0);
        check_transform(kind, lz_slice(x, 0, 39, 7, -1), AXES(0), NULL, 0);
        check_transform(kind, lz_broadcast_to(x, SHAPE(4, 40)), AXES(0, 1), NULL, 0);
    }
}

DEVICE_TEST(where_a_signal_starts_does_not_change_its_bits)
{
    begin();
    FOR_EACH_KIND(kind)
    {
        lz_array *x = noise_for(kind, LZ_FLOAT32, SHAPE(140));
        for (int start = 1; start < 5; start++) {
            lz_array *signal = lz_slice(x, 0, start, start + 128, 1);
            assert_same(transform(kind, signal, AXES(0), NULL, 0),
                        transform(kind, stored(lz_copy(signal)), AXES(0), NULL, 0));
        }
    }
}

DEVICE_TEST(transforms_have_numpys_dtypes)
{
    need_fft();
    FOR_EACH_DEVICE_DTYPE(dtype)
    {
        bool is_single = dtype == LZ_FLOAT16 || dtype == LZ_BFLOAT16 || dtype == LZ_FLOAT32 ||
                         dtype == LZ_COMPLEX64;
        if (!is_single && !lz_device_supports(device, LZ_FLOAT64))
            continue;
        lz_array *x = lz_ones(device, dtype, SHAPE(1));
        assert_dtype(lz_fft(x, AXES(0), NULL, 0), is_single ? LZ_COMPLEX64 : LZ_COMPLEX128);
        assert_dtype(lz_irfft(x, AXES(0), LENGTHS(1), 0), is_single ? LZ_FLOAT32 : LZ_FLOAT64);
    }
    if (lz_device_supports(device, LZ_FLOAT64))
        check_transform(RFFT, counting_array(LZ_INT8, SHAPE(6)), AXES(0), NULL, 0);
}

DEVICE_TEST(transforms_of_nothing_need_no_library)
{
    lz_array *none = lz_zeros(device, LZ_FLOAT32, SHAPE(0, 6));
    assert_shape(lz_rfft(none, AXES(1), NULL, 0), SHAPE(0, 4));
    assert_shape(lz_irfft(none, AXES(1), NULL, 0), SHAPE(0, 10));
    assert_values(lz_sum(lz_fft(none, AXES(0), LENGTHS(2), 0), LZ_ALL_AXES, NULL, LZ_AUTO, 0),
                  VALUES(0, 0));

    lz_array *x = vector_of(LZ_COMPLEX64, VALUES(1, 2, 3, 4)), *same = lz_fft(x, 0, NULL, NULL, 0);
    assert_same(same, x);
    ck_assert(!lz_same_storage(same, x));
    assert_counted("fallbacks", 0);
}

DEVICE_TEST(transforms_refuse_bad_arguments)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(1, 4));
    assert_refused(lz_fft(x, AXES(1), LENGTHS(0), 0), LZ_ERROR_VALUE, "lz_fft", "1 point");
    assert_refused(lz_irfft(x, AXES(0), NULL, 0), LZ_ERROR_VALUE, "not 0");
    assert_refused(lz_fft(x, AXES(0, 1), LENGTHS(INT64_MAX, 2), 0), LZ_ERROR_SHAPE, "lz_fft");
    assert_refused(lz_fft(x, AXES(2), NULL, 0), LZ_ERROR_AXIS, "2");
    assert_refused(lz_rfft(x, 0, NULL, NULL, 0), LZ_ERROR_VALUE, "needs an axis");
    assert_refused(lz_rfft(lz_astype(x, LZ_COMPLEX64), AXES(1), NULL, 0), LZ_ERROR_TYPE, "real");
    assert_refused(lz_ifft(x, AXES(1), NULL, LZ_KEEPDIMS), LZ_ERROR_VALUE, "flag");
    assert_refused(lz_ifft(x, AXES(1), NULL, LZ_FFT_ORTHO | LZ_FFT_SCALE_FORWARD), LZ_ERROR_VALUE,
                   "exclude");
    assert_refused(lz_fft(x, AXES(1, -1), NULL, 0), LZ_ERROR_AXIS, "lz_fft");
    assert_refused(lz_fft(NULL, AXES(0), NULL, 0), LZ_ERROR_VALUE, "NULL");
}

/* So that VkFFT runs where there is no GPU too: its radices, its method for primes, and an axis
 * that takes several passes. */
FRESH_HOST_TEST(vkfft_matches_the_definition)
{
    skip_unless_thorough();
    assert_ok(lz_set_option("opencl_loops", "gpu"));
    if (!lz_vkfft_calls[0].kind || !(device = lz_device_get("opencl"))) {
        lz_error_clear();
        skip_test("it needs VkFFT and an OpenCL device");
    }
    check_transform(RFFT, noise_for(RFFT, LZ_FLOAT32, SHAPE(2, 6, 35)), AXES(1, 2), NULL, 0);
    check_transform(IRFFT, noise_for(IRFFT, LZ_FLOAT32, SHAPE(3, 9)), AXES(1), LENGTHS(17), 0);
    check_transform(FFT, noise_for(FFT, LZ_FLOAT32, SHAPE(8192)), AXES(0), NULL, 0);
    assert_counted("fallbacks", 0);
}
