/* The public face of the elementwise operations: by number, and one function for each. */
#include "array/handle.h"
#include "base/observer.h"
#include "ops/compose.h"
#include "ops/masks.h"

#include <string.h>

/* clang-format off */
#define UNARY(X) \
    X(abs, ABS) X(negative, NEGATIVE) X(positive, POSITIVE) \
    X(sign, SIGN) X(signbit, SIGNBIT) X(square, SQUARE) \
    X(reciprocal, RECIPROCAL) X(sqrt, SQRT) X(cbrt, CBRT) \
    X(exp, EXP) X(exp2, EXP2) X(exp10, EXP10) \
    X(expm1, EXPM1) X(log, LOG) X(log2, LOG2) \
    X(log10, LOG10) X(log1p, LOG1P) X(sin, SIN) \
    X(cos, COS) X(tan, TAN) X(asin, ASIN) \
    X(acos, ACOS) X(atan, ATAN) X(sinh, SINH) \
    X(cosh, COSH) X(tanh, TANH) X(asinh, ASINH) \
    X(acosh, ACOSH) X(atanh, ATANH) X(erf, ERF) \
    X(erfc, ERFC) X(ceil, CEIL) X(floor, FLOOR) \
    X(trunc, TRUNC) X(round, ROUND) X(round_away, ROUND_AWAY) \
    X(frexp_mantissa, FREXP_MANTISSA) X(frexp_exponent, FREXP_EXPONENT) X(isfinite, ISFINITE) \
    X(isinf, ISINF) X(isnan, ISNAN) X(logical_not, LOGICAL_NOT) \
    X(bitwise_invert, BITWISE_INVERT) X(real, REAL) X(imag, IMAG) \
    X(conj, CONJ)

#define BINARY(X) \
    X(add, ADD) X(subtract, SUBTRACT) X(multiply, MULTIPLY) \
    X(divide, DIVIDE) X(floor_divide, FLOOR_DIVIDE) X(remainder, REMAINDER) \
    X(trunc_divide, TRUNC_DIVIDE) X(fmod, FMOD) X(checked_divide, CHECKED_DIVIDE) \
    X(checked_remainder, CHECKED_REMAINDER) X(pow, POW) X(maximum, MAXIMUM) \
    X(minimum, MINIMUM) X(fmax, FMAX) X(fmin, FMIN) \
    X(atan2, ATAN2) X(hypot, HYPOT) X(copysign, COPYSIGN) \
    X(nextafter, NEXTAFTER) X(logaddexp, LOGADDEXP) X(ldexp, LDEXP) \
    X(equal, EQUAL) X(not_equal, NOT_EQUAL) X(less, LESS) \
    X(less_equal, LESS_EQUAL) X(greater, GREATER) X(greater_equal, GREATER_EQUAL) \
    X(logical_and, LOGICAL_AND) X(logical_or, LOGICAL_OR) X(logical_xor, LOGICAL_XOR) \
    X(bitwise_and, BITWISE_AND) X(bitwise_or, BITWISE_OR) X(bitwise_xor, BITWISE_XOR) \
    X(bitwise_left_shift, BITWISE_LEFT_SHIFT) X(bitwise_right_shift, BITWISE_RIGHT_SHIFT) \
    X(make_complex, MAKE_COMPLEX) X(trunc_pow, TRUNC_POW)
/* clang-format on */

#define FUNCTION_NAME(name, OP) [LZ_OP_##OP] = "lz_" #name,
static const char *const function_names[LZ_OP_COPY] = {[LZ_OP_WHERE] = "lz_where",
                                                       [LZ_OP_CLIP] = "lz_clip",
                                                       UNARY(FUNCTION_NAME) BINARY(FUNCTION_NAME)};
#undef FUNCTION_NAME

static bool is_op(lz_op op)
{
    return (int)op > 0 && (int)op < LZ_OP_COPY && function_names[op];
}

/* Errors name the op's own function, which tells a binding's users more than lz_apply would. */
static const char *name_for(lz_op op, const char *function)
{
    return is_op(op) ? function_names[op] : function;
}

static bool check_call(lz_op op, lz_array *const *args, int count)
{
    if (!is_op(op))
        lz_fail(LZ_ERROR_VALUE, "%d is not an op", (int)op);
    else if (count != lz_ops[op].arity)
        lz_fail(LZ_ERROR_VALUE, "it takes %d operands, not %d", lz_ops[op].arity, count);
    else if (!args)
        lz_fail_null("the list of operands");
    else
        return true;
    return false;
}

static inline bool is_well_formed(lz_op op, lz_array *const *args, int count)
{
    return is_op(op) && args && count == lz_ops[op].arity;
}

LZ_COLD static lz_array *apply_in_frame(lz_op op, lz_array *const *args, int count)
{
    lz_enter(name_for(op, "lz_apply"));
    return lz_leave_pointer(check_call(op, args, count) ? lz_map_op((int)op, args, count) : NULL);
}

/* A frame serves errors and the profiler, and costs a tenth of a simple op. */
LZ_FLAT lz_array *lz_apply(lz_op op, lz_array *const *args, int count)
{
    lz_array *simple = is_well_formed(op, args, count) && !lz_observing()
                           ? lz_try_simple_map((int)op, args, count)
                           : NULL;
    return simple ? lz_handle_adopt(simple) : apply_in_frame(op, args, count);
}

/* A write to shared memory runs at once, and its value can be computed in the same kernel. */
static lz_array *apply_for_write(const lz_array *target, lz_op op, lz_array *const *args, int count)
{
    lz_device_lock(target->device);
    bool is_shared = target->cell->shared;
    lz_device_unlock(target->device);
    if (!is_shared)
        return lz_map_op((int)op, args, count);
    lz_array *feeding[LZ_MAX_ARITY];
    for (int i = 0; i < count; i++)
        if ((feeding[i] = lz_alias(args[i])))
            feeding[i]->feeds_write = true;
    return lz_map_op((int)op, feeding, count);
}

static lz_status apply_into(lz_array *target, lz_op op, lz_array *const *args, int count)
{
    if (is_well_formed(op, args, count) && lz_try_update_selection(target, (int)op, args, count))
        return LZ_OK;
    if (lz_call_has_failed() || !lz_check_writable(target) || !check_call(op, args, count))
        return lz_failure();
    lz_array *result = apply_for_write(target, op, args, count);
    if (!result)
        return lz_failure();
    lz_dtype from = lz_dtype_of(result), to = lz_dtype_of(target);
    if (lz_dtypes[from].kind > lz_dtypes[to].kind)
        return lz_fail(LZ_ERROR_TYPE, "a result of %s cannot be cast to the target's %s",
                       lz_dtype_name(from), lz_dtype_name(to));
    if (lz_ndim(result) > lz_ndim(target))
        result = lz_broadcast_operand(result, lz_ndim(target), lz_shape(target));
    return lz_assign_temporary(target, result, NULL);
}

lz_status lz_apply_into(lz_array *target, lz_op op, lz_array *const *args, int count)
{
    lz_enter(name_for(op, __func__));
    if (is_well_formed(op, args, count) && lz_try_simple_map_into(target, (int)op, args, count))
        return lz_leave_status(LZ_OK);
    lz_scope_begin();
    return lz_call_status(apply_into(target, op, args, count));
}

const char *lz_op_name(lz_op op)
{
    return is_op(op) ? lz_ops[op].name : NULL;
}

lz_op lz_op_from_name(const char *name)
{
    for (int op = 0; name && op < LZ_OP_COPY; op++)
        if (is_op((lz_op)op) && strcmp(name, lz_ops[op].name) == 0)
            return (lz_op)op;
    return (lz_op)0;
}

int lz_op_arity(lz_op op)
{
    return is_op(op) ? lz_ops[op].arity : 0;
}

#define DEFINE_UNARY(name, OP)                                                                     \
    lz_array *lz_##name(lz_array *x)                                                               \
    {                                                                                              \
        return lz_apply(LZ_OP_##OP, &x, 1);                                                        \
    }
#define DEFINE_BINARY(name, OP)                                                                    \
    lz_array *lz_##name(lz_array *a, lz_array *b)                                                  \
    {                                                                                              \
        return lz_apply(LZ_OP_##OP, (lz_array *[]){a, b}, 2);                                      \
    }
UNARY(DEFINE_UNARY)
BINARY(DEFINE_BINARY)

lz_array *lz_where(lz_array *condition, lz_array *if_true, lz_array *if_false)
{
    return lz_apply(LZ_OP_WHERE, (lz_array *[]){condition, if_true, if_false}, 3);
}

lz_array *lz_clip(lz_array *x, lz_array *lowest, lz_array *highest)
{
    return lz_apply(LZ_OP_CLIP, (lz_array *[]){x, lowest, highest}, 3);
}
