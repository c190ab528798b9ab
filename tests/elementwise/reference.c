#include "elementwise/reference.h"

#include <complex.h>
#include <math.h>

typedef long double real;
typedef long double complex plane;

/* Each error bound is the largest of the OpenCL 1.2 specification's, the CUDA programming guide's
 * and glibc's, whose vector functions may be 4 ulp off. */
static const struct {
    real (*on_reals)(real);
    plane (*on_complex)(plane);
    double ulps;
} functions[LZ_OP_ADD] = {
    [LZ_OP_CBRT] = {cbrtl, NULL, 4},
    [LZ_OP_EXP] = {expl, cexpl, 4},
    [LZ_OP_EXP2] = {exp2l, NULL, 3},
    [LZ_OP_EXP10] = {exp10l, NULL, 3},
    [LZ_OP_EXPM1] = {expm1l, NULL, 4},
    [LZ_OP_LOG] = {logl, clogl, 4},
    [LZ_OP_LOG2] = {log2l, NULL, 3},
    [LZ_OP_LOG10] = {log10l, clog10l, 3},
    [LZ_OP_LOG1P] = {log1pl, NULL, 4},
    [LZ_OP_SIN] = {sinl, csinl, 4},
    [LZ_OP_COS] = {cosl, ccosl, 4},
    [LZ_OP_TAN] = {tanl, ctanl, 5},
    [LZ_OP_ASIN] = {asinl, casinl, 4},
    [LZ_OP_ACOS] = {acosl, cacosl, 4},
    [LZ_OP_ATAN] = {atanl, catanl, 5},
    [LZ_OP_SINH] = {sinhl, csinhl, 4},
    [LZ_OP_COSH] = {coshl, ccoshl, 4},
    [LZ_OP_TANH] = {tanhl, ctanhl, 5},
    [LZ_OP_ASINH] = {asinhl, casinhl, 4},
    [LZ_OP_ACOSH] = {acoshl, cacoshl, 4},
    [LZ_OP_ATANH] = {atanhl, catanhl, 5},
    [LZ_OP_ERF] = {erfl, NULL, 16},
    [LZ_OP_ERFC] = {erfcl, NULL, 16},
    [LZ_OP_SQRT] = {sqrtl, csqrtl, 0},
    [LZ_OP_CEIL] = {ceill},
    [LZ_OP_FLOOR] = {floorl},
    [LZ_OP_TRUNC] = {truncl},
    [LZ_OP_ROUND] = {rintl},
    [LZ_OP_ROUND_AWAY] = {roundl},
};

/* A complex function chains up to five of the real ones. */
static const double COMPLEX_ULPS = 24;

static expectation within(real value, double ulps)
{
    return (expectation){{value}, ulps};
}

static expectation exactly(real value)
{
    return within(value, 0);
}

static expectation no_opinion(void)
{
    return (expectation){.unknown = true};
}

/* ---- What is the same for every dtype ---- */

static bool has_nan(number x)
{
    return isnan(x.re) || isnan(x.im);
}

static bool is_finite(number x)
{
    return isfinite(x.re) && isfinite(x.im);
}

static bool is_true(number x)
{
    return x.re != 0 || x.im != 0;
}

/* -1, 0 or 1; NaN if there is no order. */
static real compare(number a, number b)
{
    if (has_nan(a) || has_nan(b))
        return NAN;
    return a.re != b.re ? (a.re > b.re) - (a.re < b.re) : (a.im > b.im) - (a.im < b.im);
}

static number extreme(number a, number b, int side, bool nan_wins)
{
    if (has_nan(a) || has_nan(b))
        return (nan_wins ? has_nan(a) : has_nan(b)) ? a : b;
    return compare(a, b) == -side ? b : a;
}

static expectation on_any(lz_op op, number a, number b, number c)
{
    switch (op) {
    case LZ_OP_POSITIVE:
        return (expectation){a};
    case LZ_OP_REAL:
        return exactly(a.re);
    case LZ_OP_IMAG:
        return exactly(a.im);
    case LZ_OP_SIGNBIT:
        return exactly(signbit(a.re) != 0);
    case LZ_OP_ISFINITE:
        return exactly(is_finite(a));
    case LZ_OP_ISINF:
        return exactly(isinf(a.re) || isinf(a.im));
    case LZ_OP_ISNAN:
        return exactly(has_nan(a));
    case LZ_OP_LOGICAL_NOT:
        return exactly(!is_true(a));
    case LZ_OP_LOGICAL_AND:
        return exactly(is_true(a) && is_true(b));
    case LZ_OP_LOGICAL_OR:
        return exactly(is_true(a) || is_true(b));
    case LZ_OP_LOGICAL_XOR:
        return exactly(is_true(a) != is_true(b));
    case LZ_OP_EQUAL:
        return exactly(compare(a, b) == 0);
    case LZ_OP_NOT_EQUAL:
        return exactly(compare(a, b) != 0);
    case LZ_OP_LESS:
        return exactly(compare(a, b) < 0);
    case LZ_OP_LESS_EQUAL:
        return exactly(compare(a, b) <= 0);
    case LZ_OP_GREATER:
        return exactly(compare(a, b) > 0);
    case LZ_OP_GREATER_EQUAL:
        return exactly(compare(a, b) >= 0);
    case LZ_OP_MAXIMUM:
    case LZ_OP_FMAX:
        return (expectation){extreme(a, b, 1, op == LZ_OP_MAXIMUM), .any_zero = true};
    case LZ_OP_MINIMUM:
    case LZ_OP_FMIN:
        return (expectation){extreme(a, b, -1, op == LZ_OP_MINIMUM), .any_zero = true};
    case LZ_OP_CLIP:
        return (expectation){extreme(extreme(a, b, 1, true), c, -1, true), .any_zero = true};
    case LZ_OP_WHERE:
        return (expectation){is_true(a) ? b : c};
    default:
        return no_opinion();
    }
}

/* ---- Integers, before they wrap ---- */

static __int128 integer_power(__int128 base, __int128 exponent)
{
    if (exponent < 0)
        return base * base == 1 ? (exponent % 2 ? base : 1) : 0;
    if (exponent == 0)
        return 1;
    uint64_t root = (uint64_t)integer_power(base, exponent / 2);
    return root * root * (exponent % 2 ? (uint64_t)base : 1);
}

static __int128 floor_quotient(__int128 a, __int128 b)
{
    return b == 0 ? 0 : (a - ((a % b + b) % b)) / b;
}

static __int128 on_integers(lz_op op, lz_dtype dtype, __int128 a, __int128 b)
{
    bool shifts_out = b < 0 || b >= 8 * (int)lz_dtype_size(dtype);
    switch (op) {
    case LZ_OP_ABS:
        return a < 0 ? -a : a;
    case LZ_OP_NEGATIVE:
        return -a;
    case LZ_OP_SIGN:
        return a < 0 ? -1 : a != 0;
    case LZ_OP_SQUARE:
        return integer_power(a, 2);
    case LZ_OP_RECIPROCAL:
        return a == 0 ? 0 : 1 / a;
    case LZ_OP_BITWISE_INVERT:
        return dtype == LZ_BOOL ? !a : -a - 1;
    case LZ_OP_ADD:
        return a + b;
    case LZ_OP_SUBTRACT:
        return a - b;
    case LZ_OP_MULTIPLY:
        return (uint64_t)((uint64_t)a * (uint64_t)b);
    case LZ_OP_FLOOR_DIVIDE:
        return floor_quotient(a, b);
    case LZ_OP_REMAINDER:
        return b == 0 ? 0 : a - (b * floor_quotient(a, b));
    case LZ_OP_TRUNC_DIVIDE:
        return b == 0 ? 0 : a / b;
    case LZ_OP_FMOD:
        return b == 0 ? 0 : a % b;
    case LZ_OP_POW:
    case LZ_OP_TRUNC_POW:
        return integer_power(a, b);
    case LZ_OP_BITWISE_AND:
        return a & b;
    case LZ_OP_BITWISE_OR:
        return a | b;
    case LZ_OP_BITWISE_XOR:
        return a ^ b;
    case LZ_OP_BITWISE_LEFT_SHIFT:
        return shifts_out ? 0 : a * ((__int128)1 << b);
    case LZ_OP_BITWISE_RIGHT_SHIFT:
        return floor_quotient(a, (__int128)1 << (shifts_out ? 64 : b));
    default: /* conj, and rounding */
        return a;
    }
}

/* ---- Floats ---- */

static real floor_remainder(real a, real b)
{
    real rest = fmodl(a, b);
    return rest == 0 ? copysignl(0, b) : !signbit(rest) != !signbit(b) ? rest + b : rest;
}

static real floor_of_quotient(real a, real b)
{
    if (b == 0 || a == 0)
        return a / b;
    real rest = fmodl(a, b), truncated = copysignl(rintl((a - rest) / b), a / b);
    return rest != 0 && !signbit(a) != !signbit(b) ? truncated - 1 : truncated;
}

static real neighbour(lz_dtype dtype, real a, real b)
{
    if (isnan(a) || isnan(b) || a == b)
        return isnan(a) ? a : b;
    real from = a, nudged = nextafterl(a, b);
    if (isinf(a))
        from = copysignl(ulp_at(dtype, a) * (2 / ulp_at(dtype, 1)), a);
    real next = from + (a < b ? ulp_at(dtype, nudged) : -ulp_at(dtype, nudged));
    return next == 0 ? copysignl(0, a) : next;
}

static real log_of_sum(real a, real b)
{
    real larger = a > b ? a : b;
    if (isnan(a) || isnan(b) || isinf(larger))
        return isnan(a) ? a : larger;
    return larger + logl(expl(a - larger) + expl(b - larger));
}

static expectation on_floats(lz_op op, lz_dtype dtype, real a, real b)
{
    /* OpenCL need not round these two correctly in single precision. */
    double loose = on_backend("opencl") && dtype != LZ_FLOAT64 ? 3 : 0;
    int exponent = 0;
    real mantissa = isfinite(a) ? frexpl(a, &exponent) : a;
    switch (op) {
    case LZ_OP_ABS:
        return exactly(fabsl(a));
    case LZ_OP_NEGATIVE:
        return exactly(-a);
    case LZ_OP_CONJ:
        return exactly(a);
    case LZ_OP_SIGN:
        return exactly(isnan(a) ? a : a == 0 ? 0 : copysignl(1, a));
    case LZ_OP_SQUARE:
        return exactly(a * a);
    case LZ_OP_RECIPROCAL:
        return within(1 / a, loose);
    case LZ_OP_SQRT:
        return within(sqrtl(a), loose);
    case LZ_OP_FREXP_MANTISSA:
        return exactly(mantissa);
    case LZ_OP_FREXP_EXPONENT:
        return exactly(exponent);
    case LZ_OP_ADD:
        return exactly(a + b);
    case LZ_OP_SUBTRACT:
        return exactly(a - b);
    case LZ_OP_MULTIPLY:
        return exactly(a * b);
    case LZ_OP_DIVIDE:
    case LZ_OP_TRUNC_DIVIDE:
        return within(a / b, loose);
    case LZ_OP_FLOOR_DIVIDE:
        return within(floor_of_quotient(a, b), 4);
    case LZ_OP_REMAINDER:
        return exactly(floor_remainder(a, b));
    case LZ_OP_FMOD:
        return exactly(fmodl(a, b));
    case LZ_OP_POW:
    case LZ_OP_TRUNC_POW:
        return within(powl(a, b), b == 2 ? 0 : b == 0.5L ? loose : 16);
    case LZ_OP_ATAN2:
        return within(atan2l(a, b), 6);
    case LZ_OP_HYPOT:
        return within(hypotl(a, b), 4);
    case LZ_OP_COPYSIGN:
        return exactly(copysignl(a, b));
    case LZ_OP_NEXTAFTER:
        return exactly(neighbour(dtype, a, b));
    case LZ_OP_LOGADDEXP:
        return (expectation){{log_of_sum(a, b)}, 6, .floor = 1, .any_zero = true};
    case LZ_OP_LDEXP:
        return exactly(ldexpl(a, (int)b));
    case LZ_OP_MAKE_COMPLEX:
        return (expectation){{a, b}};
    default:
        return within(functions[op].on_reals(a), functions[op].ulps);
    }
}

/* ---- Complex numbers. Infinities and NaN have a table of their own. ---- */

static plane to_plane(number x)
{
    return __builtin_complex(x.re, x.im);
}

static expectation in_each_part(plane z)
{
    return (expectation){{creall(z), cimagl(z)}, COMPLEX_ULPS};
}

/* The error is measured against the whole number, and grows by the function's condition. */
static expectation in_norm(lz_dtype dtype, plane z, real condition)
{
    if (!isfinite(nearest_float(dtype, 4 * cabsl(z))) || !(condition < 1000))
        return no_opinion();
    return (expectation){
        {creall(z), cimagl(z)}, COMPLEX_ULPS * (1 + (double)condition), cabsl(z), .any_zero = true};
}

static expectation complex_power(lz_dtype dtype, plane base, plane exponent)
{
    if (base == 0)
        return creall(exponent) > 0 ? in_norm(dtype, 0, 0) : no_opinion();
    plane logarithm = exponent * clogl(base);
    /* NumPy's negative whole powers divide by the positive ones, which may overflow. */
    if (!isfinite(nearest_float(dtype, 4 * expl(fabsl(creall(logarithm))))))
        return no_opinion();
    return in_norm(dtype, cexpl(logarithm), cabsl(logarithm) + cabsl(exponent));
}

/* Below this the series of expm1 and log1p have converged by their fourth term; above it, adding 1
 * loses little in a long double's spare digits. */
static const real SERIES_RADIUS = 1e-5L;

static expectation on_finite_complex(lz_op op, lz_dtype dtype, plane a, plane b)
{
    bool small = cabsl(a) < SERIES_RADIUS;
    real lost = small || dtype == LZ_COMPLEX64 ? 0 : 1e-4L / cabsl(a);
    switch (op) {
    case LZ_OP_SIGN:
        return in_norm(dtype, a == 0 ? 0 : a / cabsl(a), 0);
    case LZ_OP_SQUARE:
        return in_norm(dtype, a * a, 0);
    case LZ_OP_RECIPROCAL:
        return in_norm(dtype, 1 / a, 0);
    case LZ_OP_MULTIPLY:
        return in_norm(dtype, a * b, 0);
    case LZ_OP_DIVIDE:
    case LZ_OP_TRUNC_DIVIDE:
        return in_norm(dtype, a / b, 0);
    case LZ_OP_POW:
    case LZ_OP_TRUNC_POW:
        return complex_power(dtype, a, b);
    case LZ_OP_EXP2:
        return in_norm(dtype, cexpl(a * logl(2)), fabsl(cimagl(a)));
    case LZ_OP_EXP10:
        return in_norm(dtype, cexpl(a * logl(10)), fabsl(cimagl(a)));
    case LZ_OP_LOG2:
        return in_each_part(to_plane((number){creall(clogl(a)) / logl(2), cargl(a) / logl(2)}));
    case LZ_OP_EXPM1:
        return in_norm(dtype, small ? a * (1 + a / 2 * (1 + a / 3 * (1 + a / 4))) : cexpl(a) - 1,
                       lost);
    case LZ_OP_LOG1P:
        return in_norm(dtype,
                       small ? a * (1 - a * (0.5L - a * (1 / 3.0L - a / 4)))
                             : clogl(to_plane((number){1 + creall(a), cimagl(a)})),
                       lost);
    default:
        return in_each_part(functions[op].on_complex(a));
    }
}

static expectation on_complex(lz_op op, lz_dtype dtype, number a, number b)
{
    switch (op) {
    case LZ_OP_ABS:
        return within(hypotl(a.re, a.im), 4);
    case LZ_OP_NEGATIVE:
        return (expectation){{-a.re, -a.im}};
    case LZ_OP_CONJ:
        return (expectation){{a.re, -a.im}};
    case LZ_OP_ROUND:
    case LZ_OP_ROUND_AWAY:
        return (expectation){{functions[op].on_reals(a.re), functions[op].on_reals(a.im)}};
    case LZ_OP_ADD:
        return (expectation){{a.re + b.re, a.im + b.im}};
    case LZ_OP_SUBTRACT:
        return (expectation){{a.re - b.re, a.im - b.im}};
    default:
        if (!is_finite(a) || (lz_op_arity(op) == 2 && !is_finite(b)))
            return no_opinion();
        return on_finite_complex(op, dtype, to_plane(a), to_plane(b));
    }
}

expectation reference(lz_op op, lz_dtype dtype, number a, number b, number c)
{
    expectation common = on_any(op, a, b, c);
    if (!common.unknown)
        return common;
    if (lz_dtype_kind(dtype) == LZ_KIND_COMPLEX)
        return on_complex(op, dtype, a, b);
    if (is_floating(dtype))
        return on_floats(op, dtype, a.re, b.re);
    return exactly(wrapped(dtype, on_integers(op, dtype, (__int128)a.re, (__int128)b.re)));
}

static bool part_meets(expectation expected, real exact, lz_dtype dtype, real result)
{
    real nearest = nearest_float(dtype, exact);
    if (same_float(result, nearest) || (expected.any_zero && result == nearest))
        return true;
    if (!isfinite(exact) || isnan(result) || (exact == 0 && expected.floor == 0))
        return false;
    /* An infinity is one step past the largest float. */
    real past = ulp_at(dtype, INFINITY) * (2 / ulp_at(dtype, 1));
    real error = fabsl(fminl(fmaxl(result, -past), past) - fminl(fmaxl(exact, -past), past));
    /* A 16-bit float is rounded from float32. The reference's own rounding may break a tie. */
    real ulps = expected.ulps * (lz_dtype_size(dtype) == 2 ? 0x1p-13L : 1);
    real rounding = lz_dtype_size(dtype) == 2 && ulps == 0 ? 0 : 0.501L;
    return error <= (ulps + rounding) * ulp_at(dtype, fmaxl(fabsl(exact), expected.floor)) &&
           (expected.any_zero || !signbit(result) == !signbit(exact));
}

bool meets(expectation expected, lz_dtype result_dtype, number result)
{
    if (!is_floating(result_dtype))
        return result.re == expected.value.re;
    return part_meets(expected, expected.value.re, result_dtype, result.re) &&
           part_meets(expected, expected.value.im, result_dtype, result.im);
}
