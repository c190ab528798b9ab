/* Results that must be exact, where the math library's bounds would let them be off. */
#include "elementwise/numbers.h"
#include "ir/op.h"
#include "ops/compose.h"

#include <math.h>

DEVICE_TEST(common_exponents_are_plain_arithmetic)
{
    for (lz_dtype dtype = LZ_FLOAT32; dtype <= LZ_COMPLEX64; dtype++) {
        if (!lz_device_supports(device, dtype))
            continue;
        lz_array *x = upload_numbers(dtype, 1001, samples(dtype, 1001, 0));
        lz_array *size = lz_abs(x);
        lz_array *pairs[] = {lz_pow(x, lz_int(2)),        lz_multiply(x, x),
                             lz_pow(size, lz_float(0.5)), lz_sqrt(size),
                             lz_pow(size, lz_int(-1)),    lz_reciprocal(size),
                             lz_pow(x, lz_int(1)),        x};
        assert_ok(lz_eval(COUNT_OF(pairs), pairs));
        for (int i = 0; i < COUNT_OF(pairs); i += 2)
            assert_same(pairs[i], pairs[i + 1]);
    }
}

DEVICE_TEST(whole_powers_are_exact_on_the_cpu)
{
    if (!on_backend("cpu"))
        skip_test("other devices promise only their library's bounds");
    for (lz_dtype dtype = LZ_FLOAT32; dtype <= LZ_FLOAT64; dtype++) {
        lz_array *exponents = vector_of(dtype, VALUES(0, 1, 2, 3, 4, 5, 6, 7, 10));
        lz_array *powers = lz_pow(lz_int(10), exponents);
        assert_values(powers, VALUES(1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e10));
        assert_same(lz_log10(powers), exponents);
        assert_same(lz_log2(lz_pow(lz_int(2), exponents)), exponents);
        assert_values(lz_pow(lz_int(-3), exponents),
                      VALUES(1, -3, 9, -27, 81, -243, 729, -2187, 59049));
    }
}

DEVICE_TEST(complex_division_by_zero_gives_infinities)
{
    lz_array *above = vector_of(LZ_COMPLEX64, VALUES(1, -2, 0, 3, 3e38, 3e38));
    lz_array *below = vector_of(LZ_COMPLEX64, VALUES(0, 0, 0, 0, INFINITY, 1));
    assert_values(lz_divide(above, below), VALUES(INFINITY, -INFINITY, NAN, INFINITY, 0, 0));
}

DEVICE_TEST(philox_gives_its_known_answers)
{
    enum { COUNT = 450 };
    uint32_t digits_of_pi[] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    const uint32_t published[] = {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
    philox_block(digits_of_pi, 0x299f31d0a4093822);
    ck_assert_mem_eq(digits_of_pi, published, sizeof published);

    const number *counters = samples(LZ_UINT64, COUNT, 0), *keys = samples(LZ_UINT64, COUNT, 1);
    lz_array *operands[] = {upload_numbers(LZ_UINT64, COUNT, counters),
                            upload_numbers(LZ_UINT64, COUNT, keys)};
    lz_array *random = lz_map_op(LZ_OP_PHILOX, operands, 2);
    lz_array *high = lz_map_op(LZ_OP_MULTIPLY_HIGH, operands, 2);
    assert_ok(lz_eval(ARRAYS(random, high)));
    const number *words = read_numbers(random), *highs = read_numbers(high);
    ck_assert_uint_eq((uint64_t)words[0].re, 0xe169c58d6627e8d5);
    for (int i = 0; i < COUNT; i++) {
        uint64_t counter = (uint64_t)counters[i].re, key = (uint64_t)keys[i].re;
        if ((uint64_t)words[i].re != philox_word(key, counter) ||
            (uint64_t)highs[i].re != (unsigned __int128)counter * key >> 64)
            ck_abort_msg("element %d differs", i);
    }
}

static int order_of(long double a, long double b)
{
    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

DEVICE_TEST(order_keys_sort_as_their_values_do)
{
    enum { COUNT = 450 };
    for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_FLOAT64; dtype++) {
        if (!lz_device_supports(device, dtype) || !(thorough() || is_floating(dtype)))
            continue;
        const number *values = samples(dtype, COUNT, 0);
        lz_array *x = upload_numbers(dtype, COUNT, values);
        const number *keys = read_numbers(lz_map_op(LZ_OP_ORDER_KEY, &x, 1));
        for (int i = 0; i < COUNT; i++)
            for (int k = 0; k < i; k++)
                if (order_of(values[i].re, values[k].re) != order_of(keys[i].re, keys[k].re))
                    ck_abort_msg("%s: %Lg and %Lg", lz_dtype_name(dtype), values[i].re,
                                 values[k].re);
    }
}

DEVICE_TEST(an_identity_leaves_every_value_unchanged)
{
    static const lz_op ops[] = {LZ_OP_ADD,     LZ_OP_MULTIPLY, LZ_OP_MAXIMUM,
                                LZ_OP_MINIMUM, LZ_OP_FMAX,     LZ_OP_FMIN};
    if (!on_backend("cpu"))
        skip_test("identities are the same on every device");
    FOR_EACH_DTYPE(dtype)
    {
        const number *values = samples(dtype, 20, 0);
        lz_array *x = upload_numbers(dtype, 20, values);
        for (int i = 0; i < COUNT_OF(ops); i++) {
            /* An infinite part times the zero in 1 + 0i is NaN. */
            if (ops[i] == LZ_OP_MULTIPLY && lz_is_complex(dtype))
                continue;
            char identity[sizeof(lz_value)];
            lz_value_store(identity, lz_op_identity(ops[i], dtype), dtype);
            lz_array *same = lz_apply(ops[i], (lz_array *[]){lz_scalar(dtype, identity), x}, 2);
            assert_same(lz_equal(same, x), lz_equal(x, x));
        }
    }
}
