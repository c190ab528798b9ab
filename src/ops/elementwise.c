/* Elementwise operations: promotion, broadcasting, and the few ops that take more than one node. */
#include "array/handle.h"
#include "ops/compose.h"
#include "ops/masks.h"

typedef struct call {
    int op;
    int count;
    lz_array *const *args;
    lz_device *device;
    lz_signature signature;
    int rank;
    const int64_t *shape;
    int64_t merged[LZ_MAX_RANK];
} call;

static bool fail_broadcast(const call *c)
{
    lz_text shapes = {0};
    for (int i = 0; i < c->count; i++)
        lz_text_print(&shapes, "%s%s",
                      i == 0             ? ""
                      : i + 1 < c->count ? ", "
                                         : " and ",
                      lz_shape_text(lz_ndim(c->args[i]), lz_shape(c->args[i])).text);
    char *text = lz_text_finish(&shapes);
    lz_fail(LZ_ERROR_SHAPE, "shapes %s do not broadcast", text ? text : "that were given");
    free(text);
    return false;
}

static bool find_shape(call *c)
{
    const lz_layout *first = NULL;
    bool same = true;
    for (int i = 0; i < c->count; i++) {
        const lz_array *x = c->args[i];
        if (x->device && !first)
            first = x->layout;
        else if (x->device && x->layout != first)
            same &= lz_view_same_shape(&first->view, &x->layout->view);
    }
    c->rank = same && first ? first->view.rank : 0;
    c->shape = same && first ? first->view.shape : c->merged;
    if (same)
        return true;
    for (int i = 0; i < c->count; i++)
        if (!lz_merge_shape(&c->rank, c->merged, lz_ndim(c->args[i]), lz_shape(c->args[i])))
            return fail_broadcast(c);
    return lz_check_shape(c->rank, c->shape);
}

/* A function of floats takes each integer to the smallest float that holds it. So int8 with uint8
 * is float16, though as integers they combine in int16, which needs float32. */
static lz_dtype operands_dtype(const call *c)
{
    if (c->op == LZ_OP_LDEXP)
        return lz_common_dtype(1, c->args);
    int first = c->op == LZ_OP_WHERE;
    lz_dtype common = lz_common_dtype(c->count - first, c->args + first);
    lz_signature signature;
    if (c->count != 2 || c->args[0]->weak || c->args[1]->weak || lz_is_inexact(common) ||
        c->op == LZ_OP_DIVIDE || !lz_op_signature(c->op, common, &signature) ||
        !lz_is_inexact(signature.result))
        return common;
    return lz_promote(lz_promote(c->args[0]->dtype, LZ_FLOAT16), c->args[1]->dtype);
}

static bool find_signature(call *c)
{
    lz_dtype common = operands_dtype(c);
    if (!lz_op_signature(c->op, common, &c->signature)) {
        lz_fail(LZ_ERROR_TYPE, "it does not take %s operands", lz_dtype_name(common));
        return false;
    }
    if (c->device->info.target.has_float64)
        return true;
    for (int i = 0; i < c->count; i++)
        if (!lz_check_dtype(c->device, c->signature.operands[i]))
            return false;
    return lz_check_dtype(c->device, c->signature.result);
}

static lz_array *record_call(const call *c)
{
    lz_array scalars[LZ_MAX_ARITY];
    lz_array *operands[LZ_MAX_ARITY];
    int ready = 0;
    for (; ready < c->count; ready++) {
        /* NOLINTNEXTLINE(*uninitialized*): the count is at most LZ_MAX_ARITY */
        lz_array *x = c->args[ready];
        lz_dtype dtype = c->signature.operands[ready];
        if (x->device) {
            operands[ready] = x->dtype == dtype ? x : lz_as(x, dtype);
        } else {
            scalars[ready] = lz_stack_scalar(dtype, lz_scalar_value(x, dtype));
            operands[ready] = lz_check_scalar_fits(x, dtype) ? &scalars[ready] : NULL;
        }
        if (!operands[ready])
            break;
    }
    lz_node_spec spec = {LZ_NODE_MAP,         c->op,
                         .device = c->device, .dtype = c->signature.result,
                         .rank = c->rank,     .shape = c->shape};
    lz_array *result = ready == c->count ? lz_record_checked(&spec, c->count, operands) : NULL;
    for (int i = 0; i < ready; i++)
        if (operands[i]->device && operands[i] != c->args[i])
            lz_release(operands[i]);
    return result;
}

/* ---- The special cases. They run inside a scope. ---- */

static bool is_comparison(int op)
{
    return op >= LZ_OP_EQUAL && op <= LZ_OP_GREATER_EQUAL;
}

/* The result when operand `which` is below the other, or else above it. */
static lz_array *known_order(int op, int which, bool below)
{
    bool first_below = below == (which == 0);
    bool wants_below = op == LZ_OP_LESS || op == LZ_OP_LESS_EQUAL;
    return lz_bool(op == LZ_OP_NOT_EQUAL || (op != LZ_OP_EQUAL && wants_below == first_below));
}

/* Integers compare exactly, though no dtype may hold both. */
static lz_array *compare_integers(call *c)
{
    for (int i = 0; i < 2; i++)
        if (!c->args[i]->device && !lz_scalar_fits(c->args[i], c->signature.operands[i]))
            return lz_record_fill(c->device, c->rank, c->shape,
                                  known_order(c->op, i, lz_wide_value(c->args[i]) < 0));
    if (lz_is_integer(c->signature.operands[0]))
        return record_call(c);
    int signed_one = c->args[0]->dtype == LZ_UINT64;
    lz_array *both[] = {lz_as(c->args[0], LZ_UINT64), lz_as(c->args[1], LZ_UINT64)};
    return lz_where(lz_less(lz_on_device(c->args[signed_one], c->device), lz_int(0)),
                    known_order(c->op, signed_one, true),
                    lz_map_op(c->op, (lz_array *[]){lz_on_device(both[0], c->device), both[1]}, 2));
}

static lz_array *saturated(lz_array *scalar, lz_dtype dtype)
{
    if (scalar->device || lz_scalar_fits(scalar, dtype))
        return scalar;
    return lz_value_scalar(
        dtype, lz_op_identity(lz_wide_value(scalar) < 0 ? LZ_OP_MAXIMUM : LZ_OP_MINIMUM, dtype));
}

/* A bound past the dtype's range is no bound. */
static lz_array *clip(call *c)
{
    lz_array *args[] = {c->args[0], saturated(c->args[1], c->signature.operands[1]),
                        saturated(c->args[2], c->signature.operands[2])};
    call bounded = *c;
    bounded.args = args;
    return args[1] && args[2] ? record_call(&bounded) : NULL;
}

/* An exponent that int32 cannot hold is as good as its largest. */
static lz_array *scale_by_power(call *c)
{
    lz_array *exponent = c->args[1];
    if (lz_is_inexact(exponent->dtype)) {
        lz_fail(LZ_ERROR_TYPE, "the exponent must be an integer, not %s",
                lz_dtype_name(exponent->dtype));
        return NULL;
    }
    if (lz_promote(exponent->dtype, LZ_INT32) == LZ_INT32)
        return record_call(c);
    if (exponent->device) {
        exponent = lz_clip(exponent, lz_int(INT32_MIN), lz_int(INT32_MAX));
    } else {
        lz_wide value = lz_wide_value(exponent);
        exponent = lz_int(value < INT32_MIN   ? INT32_MIN
                          : value > INT32_MAX ? INT32_MAX
                                              : (int64_t)value);
    }
    return lz_ldexp(c->args[0], lz_as(exponent, LZ_INT32));
}

static lz_array *divide_checked(call *c)
{
    c->op = c->op == LZ_OP_CHECKED_DIVIDE ? LZ_OP_TRUNC_DIVIDE : LZ_OP_FMOD;
    lz_array *divisor = c->args[1];
    if (!lz_is_integer(c->signature.result) || (!divisor->device && lz_wide_value(divisor) != 0))
        return record_call(c);
    static const char message[] = "an integer is divided by zero";
    if (!divisor->device) {
        lz_fail(LZ_ERROR_ZERO_DIVISION, "%s", message);
        return NULL;
    }
    lz_array *quotient = record_call(c);
    return lz_record_check(quotient, lz_logical_not(divisor), LZ_ERROR_ZERO_DIVISION, message,
                           false);
}

/* Exponents that the host knows are checked at the call. */
static lz_array *raise_integers(call *c)
{
    static const char message[] = "integers cannot take a negative integer power";
    lz_array *exponent = c->args[1], *power = record_call(c);
    if (!power || lz_size(power) == 0 || lz_dtypes[exponent->dtype].kind != LZ_KIND_SIGNED)
        return power;
    int64_t *known = lz_peek_integers(exponent);
    if (!known) {
        lz_array *is_negative = lz_less(lz_on_device(exponent, c->device), lz_int(0));
        return lz_record_check(power, is_negative, LZ_ERROR_VALUE, message, false);
    }
    bool is_valid = true;
    for (int64_t i = 0, count = lz_size(exponent); i < count && is_valid; i++)
        is_valid = known[i] >= 0;
    free(known);
    if (!is_valid)
        lz_fail(LZ_ERROR_VALUE, "%s", message);
    return is_valid ? power : NULL;
}

static lz_array *in_scope(lz_array *(*special)(call *), call *c)
{
    lz_scope_begin();
    lz_array *result = lz_keep(special(c));
    lz_scope_end();
    return result;
}

LZ_APART static lz_array *map_generally(int op, lz_array *const *args, int count)
{
    lz_array *selection;
    if (lz_try_map_selections(op, args, count, &selection))
        return selection;
    call c;
    c.op = op;
    c.count = count;
    c.args = args;
    c.device = lz_common_device(count, args);
    if (!c.device)
        return NULL;
    /* Such a pair promotes to float64, which the device may lack and the comparison never uses. */
    bool integers = is_comparison(op) && !lz_is_inexact(args[0]->dtype) &&
                    !lz_is_inexact(args[1]->dtype) && args[0]->dtype != LZ_BOOL &&
                    args[1]->dtype != LZ_BOOL;
    if (integers) {
        lz_dtype common = lz_common_dtype(count, args);
        c.signature = (lz_signature){{common, common}, LZ_BOOL};
    }
    if ((!integers && !find_signature(&c)) || !find_shape(&c))
        return NULL;

    if (integers)
        return in_scope(compare_integers, &c);
    if (op == LZ_OP_CLIP)
        return in_scope(clip, &c);
    if (op == LZ_OP_LDEXP)
        return in_scope(scale_by_power, &c);
    if (op == LZ_OP_CHECKED_DIVIDE || op == LZ_OP_CHECKED_REMAINDER)
        return in_scope(divide_checked, &c);
    if (op == LZ_OP_POW && lz_is_integer(c.signature.result))
        return in_scope(raise_integers, &c);
    if (op == LZ_OP_TRUNC_POW)
        c.op = LZ_OP_POW;
    return record_call(&c);
}

lz_array *lz_map_op(int op, lz_array *const *args, int count)
{
    lz_array *simple = lz_try_simple_map(op, args, count);
    return simple ? lz_handle_adopt(simple) : map_generally(op, args, count);
}
