/* Every op on every dtype that it computes in, against the reference. */
#include "elementwise/reference.h"
#include "ir/op.h"

#include <stdio.h>
#include <string.h>

enum { MOST_OPS = LZ_OP_CLIP, MESSAGE_SIZE = 3000 };

typedef struct trial {
    lz_dtype dtype;
    int count;
    number *values[LZ_MAX_ARITY + 1]; /* the last are exponents for ldexp */
    lz_array *arrays[LZ_MAX_ARITY + 1];
    int op_count;
    lz_op ops[MOST_OPS];
} trial;

/* Elsewhere an op is a cast and then one of these; those that check are the plain ones. */
static bool computes_in(lz_op op, lz_dtype dtype)
{
    lz_signature signature;
    if (!lz_op_name(op) || op == LZ_OP_CHECKED_DIVIDE || op == LZ_OP_CHECKED_REMAINDER ||
        (op == LZ_OP_POW && !lz_is_inexact(dtype)) ||
        (op == LZ_OP_TRUNC_POW && lz_is_inexact(dtype)))
        return false;
    bool logical = op == LZ_OP_LOGICAL_NOT || (op >= LZ_OP_LOGICAL_AND && op <= LZ_OP_LOGICAL_XOR);
    return logical || (lz_op_signature(op, dtype, &signature) && signature.operands[2] == dtype);
}

static trial prepare(lz_dtype dtype, int count)
{
    trial setup = {dtype, count};
    for (int i = 0; i <= LZ_MAX_ARITY; i++) {
        lz_dtype type = i < LZ_MAX_ARITY ? dtype : LZ_INT32;
        setup.values[i] = samples(type, count, i < LZ_MAX_ARITY ? i : 1);
        setup.arrays[i] = upload_numbers(type, count, setup.values[i]);
    }
    for (lz_op op = 1; op <= LZ_OP_CLIP; op++)
        if (computes_in(op, dtype))
            setup.ops[setup.op_count++] = op;
    return setup;
}

static int second_operand(lz_op op)
{
    return op == LZ_OP_LDEXP ? LZ_MAX_ARITY : 1;
}

/* All in one evaluation, which is a few kernels. */
static void evaluate(const trial *setup, lz_array *const *arrays, lz_array **results)
{
    for (int i = 0; i < setup->op_count; i++) {
        lz_op op = setup->ops[i];
        lz_array *operands[] = {arrays[0], arrays[second_operand(op)], arrays[2]};
        results[i] = lz_apply(op, operands, lz_op_arity(op));
    }
    assert_ok(lz_eval(setup->op_count, results));
}

/* Adds the op's first wrong element to the message. */
static void check_op(const trial *setup, lz_op op, lz_array *result, char *message)
{
    const number *got = read_numbers(result);
    lz_dtype result_dtype = lz_dtype_of(result);
    size_t used = strlen(message);
    int judged = 0;
    for (int i = 0; i < setup->count; i++) {
        number a = setup->values[0][i], b = setup->values[second_operand(op)][i];
        expectation expected = reference(op, setup->dtype, a, b, setup->values[2][i]);
        judged += !expected.unknown;
        if (expected.unknown || meets(expected, result_dtype, got[i]))
            continue;
        snprintf(message + used, MESSAGE_SIZE - used,
                 "\n%s of %s (%.20Lg, %.20Lg), (%.20Lg, %.20Lg) is (%.20Lg, %.20Lg), "
                 "not (%.20Lg, %.20Lg)",
                 lz_op_name(op), lz_dtype_name(setup->dtype), a.re, a.im, b.re, b.im, got[i].re,
                 got[i].im, expected.value.re, expected.value.im);
        return;
    }
    ck_assert_int_gt(judged, setup->count / 20);
}

static void check_dtypes(lz_dtype first, lz_dtype last)
{
    char message[MESSAGE_SIZE] = "";
    for (lz_dtype dtype = first; dtype <= last; dtype++) {
        if (!lz_device_supports(device, dtype))
            skip_test("the device has no double precision");
        trial setup = prepare(dtype, simulated() ? 101 : thorough() ? 4001 : 1001);
        lz_array *results[MOST_OPS];
        evaluate(&setup, setup.arrays, results);
        for (int i = 0; i < setup.op_count; i++)
            check_op(&setup, setup.ops[i], results[i], message);
    }
    ck_assert_msg(message[0] == '\0', "%s", message);
}

DEVICE_TEST(every_op_on_bools_and_signed_integers)
{
    check_dtypes(LZ_BOOL, LZ_INT64);
}

DEVICE_TEST(every_op_on_unsigned_integers)
{
    check_dtypes(LZ_UINT8, LZ_UINT64);
}

DEVICE_TEST(every_op_on_16_bit_floats)
{
    check_dtypes(LZ_FLOAT16, LZ_BFLOAT16);
}

DEVICE_TEST(every_op_on_float32)
{
    check_dtypes(LZ_FLOAT32, LZ_FLOAT32);
}

DEVICE_TEST(every_op_on_float64)
{
    check_dtypes(LZ_FLOAT64, LZ_FLOAT64);
}

DEVICE_TEST(every_op_on_complex64)
{
    check_dtypes(LZ_COMPLEX64, LZ_COMPLEX64);
}

DEVICE_TEST(every_op_on_complex128)
{
    check_dtypes(LZ_COMPLEX128, LZ_COMPLEX128);
}

/* Vector functions take a slow path for a whole vector when one element needs it. */
DEVICE_TEST(an_element_does_not_depend_on_its_neighbours)
{
    enum { COUNT = 2003, STRIDE = 37, TAKEN = 1500 };
    skip_unless_thorough();
    for (lz_dtype dtype = LZ_FLOAT32; dtype <= LZ_FLOAT64; dtype++) {
        trial setup = prepare(dtype, COUNT);
        number *moved = test_alloc(TAKEN, sizeof *moved);
        lz_array *shuffled[LZ_MAX_ARITY + 1], *results[MOST_OPS], *again[MOST_OPS];
        for (int operand = 0; operand <= LZ_MAX_ARITY; operand++) {
            for (int i = 0; i < TAKEN; i++)
                moved[i] = setup.values[operand][i * STRIDE % COUNT];
            shuffled[operand] = upload_numbers(lz_dtype_of(setup.arrays[operand]), TAKEN, moved);
        }
        evaluate(&setup, setup.arrays, results);
        evaluate(&setup, shuffled, again);
        for (int op = 0; op < setup.op_count; op++) {
            const number *first = read_numbers(results[op]), *second = read_numbers(again[op]);
            for (int i = 0; i < TAKEN; i++)
                if (!same_float(first[i * STRIDE % COUNT].re, second[i].re))
                    ck_abort_msg("%s differs at %d", lz_op_name(setup.ops[op]), i);
        }
    }
}

/* Each op of the chain feeds the next, so a contraction or a skipped rounding would show. */
static lz_array *chain(lz_array *const *x, bool stepwise)
{
    static const lz_op ops[] = {LZ_OP_MULTIPLY, LZ_OP_ADD,      LZ_OP_MULTIPLY, LZ_OP_SUBTRACT,
                                LZ_OP_SQUARE,   LZ_OP_ADD,      LZ_OP_TANH,     LZ_OP_DIVIDE,
                                LZ_OP_EXP,      LZ_OP_MULTIPLY, LZ_OP_ADD};
    lz_array *value = x[0];
    for (int i = 0; i < COUNT_OF(ops); i++) {
        if (!computes_in(ops[i], lz_dtype_of(value)))
            continue;
        value = lz_apply(ops[i], (lz_array *[]){value, x[1 + (i % 2)]}, lz_op_arity(ops[i]));
        if (stepwise)
            assert_ok(lz_eval(ARRAYS(value)));
    }
    return value;
}

DEVICE_TEST(fused_ops_give_the_bits_of_separate_ones)
{
    FOR_EACH_DTYPE(dtype)
    {
        if (!lz_device_supports(device, dtype) ||
            !(thorough() || dtype == LZ_FLOAT16 || dtype == LZ_FLOAT32))
            continue;
        trial setup = prepare(dtype, 1001);
        lz_array *separate = chain(setup.arrays, true);
        mark_counters();
        assert_same(chain(setup.arrays, false), separate);
        assert_counted("launches", 1);
    }
}
