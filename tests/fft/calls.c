/* What a transform costs: its launches, and where it runs. */
#include "backend_opencl/context.h"
#include "device/device.h"

#include "backends/hidden.h"
#include "fft/reference.h"

/* VkFFT is used with the loops of a GPU, if the build has it. */
static bool has_own_library(void)
{
    return !on_backend("opencl") || (lz_vkfft_calls[0].kind && device->info.target.gpu_loops);
}

static void need_own_library(void)
{
    need_fft();
    skip_if_simulated();
    if (!has_own_library())
        skip_test("its transforms run on the host");
}

static void assert_launches(lz_array *x, int64_t expected)
{
    mark_counters();
    stored(x);
    assert_counted("launches", expected);
    assert_counted("device_copies", 0);
    assert_counted("downloads", 0);
}

DEVICE_TEST(several_axes_are_one_call_and_no_other_pass)
{
    need_own_library();
    lz_array *z = stored(noise_for(FFT, LZ_FLOAT32, SHAPE(16, 32, 64)));
    lz_array *x = stored(noise_for(RFFT, LZ_FLOAT32, SHAPE(16, 32, 64)));
    assert_launches(lz_fft(z, LZ_ALL_AXES, NULL, NULL, 0), 1);
    assert_launches(lz_fft(z, AXES(2, 1), NULL, 0), 1);
    assert_launches(lz_ifft(z, AXES(2), NULL, LZ_FFT_SCALE_FORWARD), 1);
    /* VkFFT's is a complex transform, between a cast and a slice. */
    assert_launches(lz_rfft(x, AXES(1, 2), NULL, 0), on_backend("opencl") ? 3 : 1);
}

DEVICE_TEST(scaling_fuses_with_the_work_on_the_spectrum)
{
    need_own_library();
    lz_array *z = stored(noise_for(FFT, LZ_FLOAT32, SHAPE(128, 128)));
    lz_scope_begin();
    lz_array *power = lz_keep(lz_abs(lz_fft(z, AXES(0, 1), NULL, LZ_FFT_ORTHO)));
    lz_scope_end();
    assert_launches(power, 2);

    lz_scope_begin();
    lz_array *spectrum = lz_multiply(lz_fft(z, AXES(0, 1), NULL, 0), z);
    lz_array *filtered = lz_keep(lz_ifft(spectrum, AXES(0, 1), NULL, 0));
    lz_scope_end();
    assert_launches(filtered, 3);
}

/* Two of its launches only touch the first and the last column of the spectrum. */
DEVICE_TEST(a_real_filter_has_one_pass_between_its_transforms)
{
    need_own_library();
    if (on_backend("opencl"))
        skip_test("its real transforms are made of complex ones");
    lz_array *x = stored(noise_for(RFFT, LZ_FLOAT32, SHAPE(128, 128)));
    lz_scope_begin();
    lz_array *spectrum = lz_multiply(lz_rfft(x, AXES(0, 1), NULL, 0), lz_slice(x, 1, 0, 65, 1));
    lz_array *filtered = lz_keep(lz_irfft(spectrum, AXES(0, 1), NULL, 0));
    lz_scope_end();
    assert_launches(filtered, 5);
}

DEVICE_TEST(padding_fuses_with_the_work_before_it)
{
    need_own_library();
    lz_array *x = stored(noise_for(RFFT, LZ_FLOAT32, SHAPE(64, 100)));
    lz_scope_begin();
    lz_array *padded = lz_keep(lz_fft(lz_exp(lz_negative(x)), AXES(1), (int64_t[]){256}, 0));
    lz_scope_end();
    assert_launches(padded, 3);
}

DEVICE_TEST(a_transform_sees_the_values_at_its_call)
{
    need_fft();
    lz_array *x = vector_of(LZ_COMPLEX64, VALUES(1, 0, 2, 0));
    lz_array *spectrum = lz_fft(x, AXES(0), NULL, 0);
    assert_ok(lz_assign(x, lz_float(7)));
    assert_values(x, VALUES(7, 0, 7, 0));
    assert_close(spectrum, 1e-6, VALUES(3, 0, -1, 0));
}

DEVICE_TEST(only_a_device_with_no_library_uses_the_hosts)
{
    need_fft();
    lz_array *spectrum = lz_rfft(noise_for(RFFT, LZ_FLOAT32, SHAPE(4, 17)), AXES(0, 1), NULL, 0);
    ck_assert_ptr_eq(lz_device_of(spectrum), device);
    assert_counted("fallbacks", !has_own_library());
}

/* One evaluation has more plans than are kept, and the second time the first ones have gone. */
DEVICE_TEST(transforms_outlast_their_plans)
{
    need_fft();
    skip_unless_thorough();
    enum { SHAPES = 40 };
    lz_array *x = stored(noise_for(FFT, LZ_FLOAT32, SHAPE(SHAPES + 2))), *rounds[2][SHAPES];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < SHAPES; i++)
            rounds[round][i] = lz_fft(x, AXES(0), (int64_t[]){i + 2}, 0);
        assert_ok(lz_eval(SHAPES, rounds[round]));
    }
    for (int i = 0; i < SHAPES; i++)
        assert_same(rounds[0][i], rounds[1][i]);
    check_transform(FFT, x, AXES(0), (int64_t[]){2}, 0);
}

FRESH_HOST_TEST(a_missing_fftw_is_an_error_that_names_the_package)
{
    hide_libraries((const char *const[]){"fftw3f", NULL});
    device = lz_device_get("cpu");
    ck_assert(!lz_can_fft(device, LZ_FLOAT32, SHAPE(4)));
    assert_refused(lz_rfft(counting_array(LZ_FLOAT32, SHAPE(4)), AXES(0), NULL, 0), LZ_ERROR_DEVICE,
                   "lz_rfft", "libfftw3-single3");
}
