/* exp and log of float32, within 1 ulp and with the same bits on every machine. Those of libmvec
 * are 3 to 4 ulp off, which shows in a softmax, and its double ones take three times as long. There
 * are no branches and no tables here, so that the loops vectorise. */
#include "backend_cpu/loop_set.h"

#include <math.h>
#include <string.h>

/* The first part has so few bits that its product with any exponent is exact. */
#define LN2_HIGH 0x1.62e4p-1F
#define LN2_LOW 0x1.7f7d1cp-20F

enum { FRACTION_BITS = 23, BIAS = 127 };

static inline uint32_t bits_of(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float from_bits(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* exp(x) = 2^k exp(r), where r = x - k ln 2 is at most 0.35, and the series stops at r^7. */
static inline float exp_of(float x)
{
    /* Past these the result is 0 or infinite. Adding `rounder` leaves k in the last bits. */
    const float lowest = -104, highest = 89, rounder = 0x1.8p23F;
    x = x > highest ? highest : x;
    x = x < lowest ? lowest : x;
    float shifted = x * (float)M_LOG2E + rounder, k = shifted - rounder;
    float high = x - k * LN2_HIGH, low = k * -LN2_LOW, r = high + low;
    float tail = 1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040));
    tail = r * r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * tail)));

    /* What 1 + high drops is added back with the small terms. */
    float head = 1 + high, y = head + ((1 - head) + high + (low + tail));

    /* 2^k itself may be no float, but its two halves are. */
    uint32_t exponents = bits_of(shifted) - bits_of(rounder) + 2 * BIAS, half = exponents / 2;
    return y * from_bits(half << FRACTION_BITS) * from_bits((exponents - half) << FRACTION_BITS);
}

/* log(x) = k ln 2 + log(1 + f), where 1 + f is within a factor of sqrt(2) of 1. That is
 * 2 atanh(s) for s = f / (2 + f), whose series stops at s^9. */
static inline float log_of(float x)
{
    const uint32_t sqrt_half = bits_of((float)M_SQRT1_2), one = bits_of(1);
    bool is_subnormal = x < 0x1p-126F;
    uint32_t bits = bits_of(x * (is_subnormal ? 0x1p23F : 1)) + (one - sqrt_half);
    float k = (float)((int32_t)(bits >> FRACTION_BITS) - BIAS) - (is_subnormal ? 23.0F : 0);
    float f = from_bits((bits & ((1U << FRACTION_BITS) - 1)) + sqrt_half) - 1;
    float s = f / (2 + f), z = s * s, half_square = 0.5F * f * f;
    float tail = z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));

    /* The exact terms come last. */
    float y = k * LN2_HIGH + (f - (half_square - (s * (half_square + tail) + k * LN2_LOW)));
    y = x < INFINITY ? y : x;
    y = x == 0 ? -INFINITY : y;
    return x < 0 ? NAN : y;
}

#define DEFINE_LOOP(function, set, TARGET)                                                         \
    TARGET static void function##_##set(void *result, const lz_run *x, const lz_run *y,            \
                                        const lz_run *z, size_t count, const lz_map_loop *loop)    \
    {                                                                                              \
        (void)y, (void)z, (void)loop;                                                              \
        const float *in = x->data;                                                                 \
        float *out = result, values[LZ_CHUNK];                                                     \
        size_t step = x->step;                                                                     \
        for (size_t done = 0; done < count; done += LZ_CHUNK, in += step) {                        \
            for (int i = 0; i < LZ_CHUNK; i++)                                                     \
                values[i] = function##_of(in[i]);                                                  \
            memcpy(out + done, values, sizeof values);                                             \
        }                                                                                          \
    }

#ifdef __x86_64__
#define SETS(X) X(LZ_BASELINE, ) X(LZ_AVX2, LZ_TARGET_AVX2) X(LZ_AVX512, LZ_TARGET_AVX512)
#else
#define SETS(X) X(LZ_BASELINE, )
#endif

#define DEFINE_LOOPS(set, TARGET) DEFINE_LOOP(exp, set, TARGET) DEFINE_LOOP(log, set, TARGET)
SETS(DEFINE_LOOPS)

#define ROW(set, TARGET) [set] = {exp_##set, log_##set},
static const struct {
    lz_map_function *exp, *log;
} loops[] = {SETS(ROW)};

lz_map_function *lz_float_math_loop(int op, lz_instruction_set set)
{
    return op == LZ_OP_EXP ? loops[set].exp : op == LZ_OP_LOG ? loops[set].log : NULL;
}
