/* Elementwise operations. Operands broadcast and promote as in NumPy 2, and have its special
 * values.
 *
 * Each result is rounded or wrapped to its dtype, so it has the same bits whether or not it is
 * fused. Nothing traps: integers wrap (INT_MIN / -1 too), and a shift by the width or more, or by a
 * negative count, shifts every bit out. */
#ifndef LAZULITE_ELEMENTWISE_H
#define LAZULITE_ELEMENTWISE_H

#include "error.h"

LZ_BEGIN_DECLS

typedef enum lz_op {
    /* One operand */
    LZ_OP_ABS = 1,
    LZ_OP_NEGATIVE = 2,
    LZ_OP_POSITIVE = 3,
    LZ_OP_SIGN = 4,
    LZ_OP_SIGNBIT = 5,
    LZ_OP_SQUARE = 6,
    LZ_OP_RECIPROCAL = 7,
    LZ_OP_SQRT = 8,
    LZ_OP_CBRT = 9,
    LZ_OP_EXP = 10,
    LZ_OP_EXP2 = 11,
    LZ_OP_EXP10 = 12,
    LZ_OP_EXPM1 = 13,
    LZ_OP_LOG = 14,
    LZ_OP_LOG2 = 15,
    LZ_OP_LOG10 = 16,
    LZ_OP_LOG1P = 17,
    LZ_OP_SIN = 18,
    LZ_OP_COS = 19,
    LZ_OP_TAN = 20,
    LZ_OP_ASIN = 21,
    LZ_OP_ACOS = 22,
    LZ_OP_ATAN = 23,
    LZ_OP_SINH = 24,
    LZ_OP_COSH = 25,
    LZ_OP_TANH = 26,
    LZ_OP_ASINH = 27,
    LZ_OP_ACOSH = 28,
    LZ_OP_ATANH = 29,
    LZ_OP_ERF = 30,
    LZ_OP_ERFC = 31,
    LZ_OP_CEIL = 32,
    LZ_OP_FLOOR = 33,
    LZ_OP_TRUNC = 34,
    LZ_OP_ROUND = 35,          /* halves go to the even neighbour */
    LZ_OP_ROUND_AWAY = 36,     /* halves go away from zero */
    LZ_OP_FREXP_MANTISSA = 37, /* C's frexp */
    LZ_OP_FREXP_EXPONENT = 38, /* gives int32 */
    LZ_OP_ISFINITE = 39,
    LZ_OP_ISINF = 40,
    LZ_OP_ISNAN = 41,
    LZ_OP_LOGICAL_NOT = 42,
    LZ_OP_BITWISE_INVERT = 43,
    LZ_OP_REAL = 44,
    LZ_OP_IMAG = 45,
    LZ_OP_CONJ = 46,
    /* Two operands */
    LZ_OP_ADD = 100,
    LZ_OP_SUBTRACT = 101,
    LZ_OP_MULTIPLY = 102,
    LZ_OP_DIVIDE = 103,            /* integers give float64 */
    LZ_OP_FLOOR_DIVIDE = 104,      /* rounds down; integers by zero give 0 */
    LZ_OP_REMAINDER = 105,         /* with the divisor's sign */
    LZ_OP_TRUNC_DIVIDE = 106,      /* C's /: integers round toward zero, by zero give 0 */
    LZ_OP_FMOD = 107,              /* C's %: with the dividend's sign */
    LZ_OP_CHECKED_DIVIDE = 108,    /* TRUNC_DIVIDE, but integers by zero are an error */
    LZ_OP_CHECKED_REMAINDER = 109, /* FMOD, but integers by zero are an error */
    LZ_OP_POW = 110,               /* integers to a negative power are an error */
    LZ_OP_MAXIMUM = 111,           /* NaN wins */
    LZ_OP_MINIMUM = 112,           /* NaN wins */
    LZ_OP_FMAX = 113,              /* NaN loses */
    LZ_OP_FMIN = 114,              /* NaN loses */
    LZ_OP_ATAN2 = 115,
    LZ_OP_HYPOT = 116,
    LZ_OP_COPYSIGN = 117,
    LZ_OP_NEXTAFTER = 118,
    LZ_OP_LOGADDEXP = 119,
    LZ_OP_LDEXP = 120, /* the second operand is an integer */
    LZ_OP_EQUAL = 121,
    LZ_OP_NOT_EQUAL = 122,
    LZ_OP_LESS = 123,
    LZ_OP_LESS_EQUAL = 124,
    LZ_OP_GREATER = 125,
    LZ_OP_GREATER_EQUAL = 126,
    LZ_OP_LOGICAL_AND = 127,
    LZ_OP_LOGICAL_OR = 128,
    LZ_OP_LOGICAL_XOR = 129,
    LZ_OP_BITWISE_AND = 130,
    LZ_OP_BITWISE_OR = 131,
    LZ_OP_BITWISE_XOR = 132,
    LZ_OP_BITWISE_LEFT_SHIFT = 133,
    LZ_OP_BITWISE_RIGHT_SHIFT = 134,
    LZ_OP_MAKE_COMPLEX = 135, /* from a real and an imaginary part */
    LZ_OP_TRUNC_POW = 136,    /* POW, but integers to a negative power round toward zero */
    /* Three operands */
    LZ_OP_WHERE = 180, /* condition, value if true, value if false */
    LZ_OP_CLIP = 181,  /* value, lowest, highest */
} lz_op;

/* Applies `op` to `count` operands. This is the form for bindings; the functions below call it. */
LZ_API lz_array *lz_apply(lz_op op, lz_array *const *args, int count);

/* target[...] = op(args), as NumPy's `out=`: `x += y` is lz_apply_into(x, LZ_OP_ADD, {x, y}, 2).
 * The result must broadcast to the target, and may not be of a higher kind: no float goes into an
 * integer array. */
LZ_API lz_status lz_apply_into(lz_array *target, lz_op op, lz_array *const *args, int count);

/* Look-ups, by the name of the op's function without "lz_". Given something that is no op they
 * return NULL or 0, and leave no error. */
LZ_API const char *lz_op_name(lz_op op);
LZ_API lz_op lz_op_from_name(const char *name);
LZ_API int lz_op_arity(lz_op op);

LZ_API lz_array *lz_abs(lz_array *x);
LZ_API lz_array *lz_negative(lz_array *x);
LZ_API lz_array *lz_positive(lz_array *x);
LZ_API lz_array *lz_sign(lz_array *x);
LZ_API lz_array *lz_signbit(lz_array *x);
LZ_API lz_array *lz_square(lz_array *x);
LZ_API lz_array *lz_reciprocal(lz_array *x);
LZ_API lz_array *lz_sqrt(lz_array *x);
LZ_API lz_array *lz_cbrt(lz_array *x);
LZ_API lz_array *lz_exp(lz_array *x);
LZ_API lz_array *lz_exp2(lz_array *x);
LZ_API lz_array *lz_exp10(lz_array *x);
LZ_API lz_array *lz_expm1(lz_array *x);
LZ_API lz_array *lz_log(lz_array *x);
LZ_API lz_array *lz_log2(lz_array *x);
LZ_API lz_array *lz_log10(lz_array *x);
LZ_API lz_array *lz_log1p(lz_array *x);
LZ_API lz_array *lz_sin(lz_array *x);
LZ_API lz_array *lz_cos(lz_array *x);
LZ_API lz_array *lz_tan(lz_array *x);
LZ_API lz_array *lz_asin(lz_array *x);
LZ_API lz_array *lz_acos(lz_array *x);
LZ_API lz_array *lz_atan(lz_array *x);
LZ_API lz_array *lz_sinh(lz_array *x);
LZ_API lz_array *lz_cosh(lz_array *x);
LZ_API lz_array *lz_tanh(lz_array *x);
LZ_API lz_array *lz_asinh(lz_array *x);
LZ_API lz_array *lz_acosh(lz_array *x);
LZ_API lz_array *lz_atanh(lz_array *x);
LZ_API lz_array *lz_erf(lz_array *x);
LZ_API lz_array *lz_erfc(lz_array *x);
LZ_API lz_array *lz_ceil(lz_array *x);
LZ_API lz_array *lz_floor(lz_array *x);
LZ_API lz_array *lz_trunc(lz_array *x);
LZ_API lz_array *lz_round(lz_array *x);
LZ_API lz_array *lz_round_away(lz_array *x);
LZ_API lz_array *lz_frexp_mantissa(lz_array *x);
LZ_API lz_array *lz_frexp_exponent(lz_array *x);
LZ_API lz_array *lz_isfinite(lz_array *x);
LZ_API lz_array *lz_isinf(lz_array *x);
LZ_API lz_array *lz_isnan(lz_array *x);
LZ_API lz_array *lz_logical_not(lz_array *x);
LZ_API lz_array *lz_bitwise_invert(lz_array *x);
LZ_API lz_array *lz_real(lz_array *x);
LZ_API lz_array *lz_imag(lz_array *x);
LZ_API lz_array *lz_conj(lz_array *x);

LZ_API lz_array *lz_add(lz_array *a, lz_array *b);
LZ_API lz_array *lz_subtract(lz_array *a, lz_array *b);
LZ_API lz_array *lz_multiply(lz_array *a, lz_array *b);
LZ_API lz_array *lz_divide(lz_array *a, lz_array *b);
LZ_API lz_array *lz_floor_divide(lz_array *a, lz_array *b);
LZ_API lz_array *lz_remainder(lz_array *a, lz_array *b);
LZ_API lz_array *lz_trunc_divide(lz_array *a, lz_array *b);
LZ_API lz_array *lz_fmod(lz_array *a, lz_array *b);
LZ_API lz_array *lz_pow(lz_array *a, lz_array *b);
LZ_API lz_array *lz_trunc_pow(lz_array *a, lz_array *b);
LZ_API lz_array *lz_maximum(lz_array *a, lz_array *b);
LZ_API lz_array *lz_minimum(lz_array *a, lz_array *b);
LZ_API lz_array *lz_fmax(lz_array *a, lz_array *b);
LZ_API lz_array *lz_fmin(lz_array *a, lz_array *b);
LZ_API lz_array *lz_atan2(lz_array *a, lz_array *b);
LZ_API lz_array *lz_hypot(lz_array *a, lz_array *b);
LZ_API lz_array *lz_copysign(lz_array *a, lz_array *b);
LZ_API lz_array *lz_nextafter(lz_array *a, lz_array *b);
LZ_API lz_array *lz_logaddexp(lz_array *a, lz_array *b);
LZ_API lz_array *lz_ldexp(lz_array *a, lz_array *b);
LZ_API lz_array *lz_equal(lz_array *a, lz_array *b);
LZ_API lz_array *lz_not_equal(lz_array *a, lz_array *b);
LZ_API lz_array *lz_less(lz_array *a, lz_array *b);
LZ_API lz_array *lz_less_equal(lz_array *a, lz_array *b);
LZ_API lz_array *lz_greater(lz_array *a, lz_array *b);
LZ_API lz_array *lz_greater_equal(lz_array *a, lz_array *b);
LZ_API lz_array *lz_logical_and(lz_array *a, lz_array *b);
LZ_API lz_array *lz_logical_or(lz_array *a, lz_array *b);
LZ_API lz_array *lz_logical_xor(lz_array *a, lz_array *b);
LZ_API lz_array *lz_bitwise_and(lz_array *a, lz_array *b);
LZ_API lz_array *lz_bitwise_or(lz_array *a, lz_array *b);
LZ_API lz_array *lz_bitwise_xor(lz_array *a, lz_array *b);
LZ_API lz_array *lz_bitwise_left_shift(lz_array *a, lz_array *b);
LZ_API lz_array *lz_bitwise_right_shift(lz_array *a, lz_array *b);
LZ_API lz_array *lz_make_complex(lz_array *a, lz_array *b);

LZ_API lz_array *lz_where(lz_array *condition, lz_array *if_true, lz_array *if_false);
LZ_API lz_array *lz_clip(lz_array *x, lz_array *lowest, lz_array *highest);

/* A copy of `x` that has an error in data (see error.h) wherever `condition`, which broadcasts to
 * it, is zero; or the error at once, if the host has the condition. It does not wait. `status` is
 * from LZ_ERROR_VALUE to LZ_ERROR_ZERO_DIVISION, and `message` must last as long as the process. */
LZ_API lz_array *lz_require(lz_array *x, lz_array *condition, lz_status status,
                            const char *message);

LZ_END_DECLS

#endif
