/* The dtype of each op's result, as NumPy 2 gives it. */
#include "ir/op.h"
#include "support/harness.h"

#include <string.h>

/* NumPy's letters for the dtypes in order, but t for bool; y is bfloat16, which follows float16. */
static const char letters[] = "-tbhilBHILeyfdFD";

static const struct {
    const char *results, *ops;
} rules[] = {
    {"tbhilBHILeyfdFD", " add multiply maximum minimum fmax fmin where clip "},
    {"-bhilBHILeyfdFD", " negative positive sign subtract "},
    {"bbhilBHILeyfdFD", " square reciprocal conj pow trunc_pow trunc_divide checked_divide "},
    {"bbhilBHILeyfd--", " floor_divide remainder fmod checked_remainder "},
    {"tbhilBHILeyfdfd", " abs real imag "},
    {"tbhilBHILeyfd--", " ceil floor trunc "},
    {"ebhilBHILeyfdFD", " round round_away "},
    {"dddddddddeyfdFD", " divide "},
    {"eefddefddeyfdFD", " sqrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan"
                        " sinh cosh tanh asinh acosh atanh "},
    {"eefddefddeyfd--", " cbrt erf erfc frexp_mantissa atan2 hypot copysign nextafter logaddexp"
                        " ldexp "},
    {"iiiiiiiiiiiii--", " frexp_exponent "},
    {"FFFDDFFDDFFFD--", " make_complex "},
    {"ttttttttttttttt", " isfinite isinf isnan logical_not logical_and logical_or logical_xor equal"
                        " not_equal less less_equal greater greater_equal "},
    {"ttttttttttttt--", " signbit "},
    {"tbhilBHIL------", " bitwise_invert bitwise_and bitwise_or bitwise_xor "},
    {"bbhilBHIL------", " bitwise_left_shift bitwise_right_shift "},
};

static const char *rule_for(const char *name)
{
    for (int i = 0; i < COUNT_OF(rules); i++)
        for (const char *at = strstr(rules[i].ops, name); at; at = strstr(at + 1, name))
            if (at[-1] == ' ' && at[strlen(name)] == ' ')
                return rules[i].results;
    return "no rule";
}

HOST_TEST(every_op_has_the_result_dtypes_of_numpy)
{
    for (int op = 1; op <= LZ_OP_CLIP; op++) {
        if (!lz_ops[op].name)
            continue;
        char results[LZ_DTYPE_END] = "";
        FOR_EACH_DTYPE(dtype)
        {
            lz_signature signature;
            results[dtype - 1] =
                letters[lz_op_signature(op, dtype, &signature) ? signature.result : 0];
        }
        ck_assert_msg(strcmp(results, rule_for(lz_ops[op].name)) == 0, "%s gives %s, not %s",
                      lz_ops[op].name, results, rule_for(lz_ops[op].name));
    }
}
