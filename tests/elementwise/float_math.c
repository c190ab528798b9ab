/* The "cpu" device's exp and log of float32, over the whole range of floats. */
#include "support/harness.h"

#include <math.h>
#include <string.h>

/* The stride is odd, so the samples differ in all their bits. */
enum { SAMPLES = 1 << 18, STRIDE = 16383 };

static double ulps_between(float got, double wanted)
{
    float rounded = (float)wanted;
    if (isnan(wanted) || isinf(rounded) || wanted == 0)
        return got == rounded || (isnan(got) && isnan(wanted)) ? 0 : INFINITY;
    return fabs(got - wanted) / ldexp(1, (int)fmax(logb(wanted), -126) - 23);
}

static void check_function(lz_array *(*function)(lz_array *), double (*reference)(double))
{
    if (!on_backend("cpu"))
        skip_test("it is about the cpu device");
    const float special[] = {INFINITY, -INFINITY, NAN, 0.0F, -0.0F, 1, 0x1p-149F, 88.72F, -103.9F};
    float *inputs = test_alloc(SAMPLES, sizeof *inputs);
    for (uint32_t i = 0, bits = 0; i < SAMPLES; i++, bits += STRIDE)
        memcpy(&inputs[i], &bits, sizeof bits);
    memcpy(inputs, special, sizeof special);

    const float *got = read_all(function(lz_from_host(device, LZ_FLOAT32, SHAPE(SAMPLES), inputs)));
    for (int i = 0; i < SAMPLES; i++)
        if (!(ulps_between(got[i], reference(inputs[i])) < 1))
            ck_abort_msg("%a gives %a, not %a", inputs[i], got[i], reference(inputs[i]));
}

DEVICE_TEST(exp_of_float32_is_within_one_ulp)
{
    check_function(lz_exp, exp);
}

DEVICE_TEST(log_of_float32_is_within_one_ulp)
{
    check_function(lz_log, log);
}
