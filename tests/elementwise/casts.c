/* Casts and bitcasts between every two dtypes, on a device and on the host. */
#include "elementwise/numbers.h"
#include "ir/dtype.h"

enum { COUNT = 601 };

/* Values on and beside the ties of narrower floats, where rounding twice goes wrong, and the ends
 * of the integers' ranges. */
static const long double hard_values[] = {
    0x1.002p0L,
    0x1.0020000000001p0L,
    0x1.005ffffffffffp0L,
    0x1.01p0L,
    0x1.0100000000001p0L,
    0x1.02fffffffffffp0L,
    0x1p-25L,
    0x1.0000000000001p-25L,
    0x1.8p-24L,
    0x1.0000000000001p-134L,
    65519.99999999999L,
    65520,
    0x1.ffp127L,
    0x1.fefffffffffffp127L,
    0x1.010001p24L,
    0x1.01000004p30L,
    0x1.0100000000000004p62L,
    0x1.02fffffffffffffcp62L,
    0x1.0000010000000004p62L,
    0x1.0100000000000002p63L,
    127.9L,
    128,
    255.9L,
    256,
    32768,
    0x1p31L - 1,
    0x1p31L,
    0x1p32L,
    0x1p63L,
    0x1p64L,
    0.9L,
};

static number *sources(lz_dtype dtype)
{
    number *values = samples(dtype, COUNT, 0);
    for (int i = 0; i < 2 * COUNT_OF(hard_values); i++) {
        number hard = {i % 2 ? -hard_values[i / 2] : hard_values[i / 2]};
        values[COUNT - 1 - i] = converted(hard, LZ_FLOAT64, dtype);
    }
    return values;
}

static void check_cast(const number *values, lz_dtype from, lz_array *result)
{
    const number *got = read_numbers(result);
    lz_dtype to = lz_dtype_of(result);
    /* Oclgrind takes 64-bit integers to float through double, and so rounds twice. */
    if (simulated() && lz_is_integer(from) && lz_dtype_size(from) == 8 &&
        lz_real_dtype(to) == LZ_FLOAT32)
        return;
    for (int64_t i = 0; i < lz_size(result); i++) {
        number expected = converted(values[i], from, to);
        if (!same_float(got[i].re, expected.re) || !same_float(got[i].im, expected.im))
            ck_abort_msg("%s %La as %s is %La, not %La", lz_dtype_name(from), values[i].re,
                         lz_dtype_name(to), got[i].re, expected.re);
    }
}

static void check_bitcast(lz_array *source, lz_array *result)
{
    lz_array *expected = lz_from_host(device, lz_dtype_of(result), SHAPE(COUNT), read_all(source));
    assert_same(result, expected);
}

DEVICE_TEST(every_cast_rounds_once_and_saturates)
{
    skip_if_simulated_and_interpreted();
    FOR_EACH_DEVICE_DTYPE(from)
    {
        const number *values = sources(from);
        lz_array *x = upload_numbers(from, COUNT, values), *results[2 * LZ_DTYPE_END];
        int casts = 0;
        FOR_EACH_DEVICE_DTYPE(to)
        {
            results[casts++] = lz_astype(x, to);
        }
        int count = casts;
        for (lz_dtype to = LZ_INT8; to <= LZ_COMPLEX128; to++)
            if (lz_device_supports(device, to) && lz_dtype_size(to) == lz_dtype_size(from))
                results[count++] = lz_bitcast(x, to);
        assert_ok(lz_eval(count, results));
        for (int i = 0; i < casts; i++)
            check_cast(values, from, results[i]);
        for (int i = casts; i < count; i++)
            check_bitcast(x, results[i]);
    }
}

DEVICE_TEST(the_host_casts_values_as_a_device_does)
{
    FOR_EACH_DEVICE_DTYPE(from)
    {
        FOR_EACH_DEVICE_DTYPE(to)
        {
            const number *values = sources(from);
            const char *bytes = read_all(upload_numbers(from, COUNT, values));
            char *cast = test_alloc(COUNT, lz_dtype_size(to));
            for (size_t i = 0; i < COUNT; i++) {
                lz_value value = lz_value_load(bytes + (i * lz_dtype_size(from)), from);
                lz_value_store(cast + (i * lz_dtype_size(to)), lz_value_cast(value, from, to), to);
            }
            check_cast(values, from, lz_from_host(device, to, SHAPE(COUNT), cast));
        }
    }
}

DEVICE_TEST(all_16_bit_floats_widen_exactly_and_keep_their_bits)
{
    int count = simulated() ? 2048 : 65536;
    uint16_t *patterns = test_alloc((size_t)count, sizeof *patterns);
    for (int i = 0; i < count; i++)
        patterns[i] = (uint16_t)(i * 33);
    for (lz_dtype dtype = LZ_FLOAT16; dtype <= LZ_BFLOAT16; dtype++) {
        lz_array *x = lz_from_host(device, dtype, SHAPE(count), patterns);
        lz_array *wide = lz_astype(x, LZ_FLOAT32), *back = lz_negative(lz_negative(x));
        assert_ok(lz_eval(ARRAYS(wide, back)));
        check_cast(read_numbers(x), dtype, wide);
        assert_same(back, x);
    }
}

DEVICE_TEST(any_byte_but_zero_is_true)
{
    lz_array *flags = lz_from_host(device, LZ_BOOL, SHAPE(4), (uint8_t[]){0, 1, 2, 255});
    lz_array *bytes = vector_of(LZ_UINT8, VALUES(0, 4, 1, 128));
    lz_array *both = lz_logical_and(flags, lz_bitcast(bytes, LZ_BOOL));
    assert_values(lz_astype(both, LZ_INT32), VALUES(0, 1, 1, 1));
}
