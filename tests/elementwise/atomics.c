/* Updates through repeated indices, for each op and dtype: native atomics and swap loops. */
#include "elementwise/reference.h"

/* Neighbouring small elements share a word, so the slots are few and contended. */
enum { SLOTS = 7, UPDATES = 700 };

/* Values whose combination is exact in any order, even in bfloat16. */
static number operand_for(lz_op op, lz_dtype dtype, test_rng *rng)
{
    number value = {(long double)rng_between(rng, -100, 100)};
    if (op == LZ_OP_ADD)
        value = (number){(long double)rng_between(rng, -1, 2), (long double)rng_between(rng, 0, 1)};
    else if (op == LZ_OP_MULTIPLY)
        value.re = rng_between(rng, 0, 30) == 0 ? -2 : -1;
    else if (op == LZ_OP_BITWISE_AND || op == LZ_OP_BITWISE_OR)
        value.re = (rng_between(rng, 0, 30) == 0) << rng_between(rng, 0, 6) ^
                   (op == LZ_OP_BITWISE_AND ? -1 : 0);
    return converted(value, LZ_INT64, dtype);
}

static void check_update(lz_op op, lz_dtype dtype)
{
    test_rng rng = {(uint64_t)op * dtype};
    number expected[SLOTS], values[UPDATES], indices[UPDATES];
    for (int i = 0; i < SLOTS; i++)
        expected[i] = operand_for(op, dtype, &rng);
    lz_array *x = upload_numbers(dtype, SLOTS, expected);
    for (int i = 0; i < UPDATES; i++) {
        int64_t slot = rng_between(&rng, 0, SLOTS - 1);
        indices[i] = (number){(long double)slot};
        values[i] = operand_for(op, dtype, &rng);
        expected[slot] = reference(op, dtype, expected[slot], values[i], values[i]).value;
    }
    assert_ok(lz_index_update(x, ITEMS(LZ_BY(upload_numbers(LZ_INT64, UPDATES, indices))), op,
                              upload_numbers(dtype, UPDATES, values)));
    const number *got = read_numbers(x);
    for (int i = 0; i < SLOTS; i++)
        if (got[i].re != expected[i].re || got[i].im != expected[i].im)
            ck_abort_msg("%s of %s gives %Lg, not %Lg", lz_op_name(op), lz_dtype_name(dtype),
                         got[i].re, expected[i].re);
}

DEVICE_TEST(every_update_applies_each_repeat)
{
    static const lz_op ops[] = {LZ_OP_ADD,         LZ_OP_MULTIPLY,   LZ_OP_MAXIMUM,
                                LZ_OP_MINIMUM,     LZ_OP_FMAX,       LZ_OP_FMIN,
                                LZ_OP_BITWISE_AND, LZ_OP_BITWISE_OR, LZ_OP_BITWISE_XOR};
    FOR_EACH_DEVICE_DTYPE(dtype)
    {
        int count = lz_dtype_kind(dtype) == LZ_KIND_COMPLEX ? 1 : is_floating(dtype) ? 6 : 9;
        for (int i = 0; i < count; i++)
            if (thorough() || i == (int)dtype % count)
                check_update(ops[i], dtype);
    }
}

DEVICE_TEST(a_scatter_add_keeps_subnormal_numbers_and_the_signs_of_zeros)
{
    const double tiny = 0x1p-149, least_normal = 0x1p-126;
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(0, tiny, 1.5 * least_normal, tiny, -0.0, -0.0, 1));
    lz_array *indices = vector_of(LZ_INT32, VALUES(0, 0, 1, 2, 3, 4, 5, 6));
    lz_array *values =
        vector_of(LZ_FLOAT32, VALUES(tiny, tiny, 0, -least_normal, least_normal, 0, -0.0, 2));
    assert_ok(lz_index_update(x, ITEMS(LZ_BY(indices)), LZ_OP_ADD, values));
    assert_same(x, vector_of(LZ_FLOAT32, VALUES(2 * tiny, tiny, least_normal / 2,
                                                least_normal + tiny, 0, -0.0, 3)));
}
