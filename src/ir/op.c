/* This file quotes the table, so it must not see the macros of <math.h> or of ir/each_dtype.h. */
#include "ir/op_table.h"

#define TRAITS(NAME, name, arity, cost, ...) [LZ_OP_##NAME] = {name, arity, cost},

const lz_op_traits lz_ops[LZ_OP_END] = {[LZ_OP_CAST] = {"cast", 1, 1},
                                        [LZ_OP_BITCAST] = {"bitcast", 1, 0},
                                        LZ_OPS(TRAITS) LZ_WORD_OPS(TRAITS)};

enum { ON_BOOL, ON_INTEGER, ON_FLOAT, ON_COMPLEX, COLUMNS };

typedef struct column {
    const char *text;
    lz_dtype promote_with;
} column;

typedef struct row {
    lz_rule rule;
    column columns[COLUMNS];
    lz_dtype only; /* the dtype of an op that has just one */
} row;

// clang-format off
#define COLUMN_ON(expression) {#expression, LZ_AUTO}
#define COLUMN_AS(dtype) {NULL, LZ_##dtype}
#define COLUMN_NO {NULL, LZ_AUTO}
// clang-format on
#define ROW(NAME, name, arity, cost, rule, boolean, integer, real, complex)                        \
    [LZ_OP_##NAME] = {LZ_RULE_##rule,                                                              \
                      {COLUMN_##boolean, COLUMN_##integer, COLUMN_##real, COLUMN_##complex}},
#define WORD_ROW(NAME, name, arity, cost, dtype, suffix, expression)                               \
    [LZ_OP_##                                                                                      \
        NAME] = {LZ_RULE_SAME,                                                                     \
                 {[LZ_##dtype == LZ_FLOAT64 ? ON_FLOAT : ON_INTEGER] = COLUMN_ON(expression)},     \
                 LZ_##dtype},

static const row rows[LZ_OP_END] = {LZ_OPS(ROW) LZ_WORD_OPS(WORD_ROW)};

static int column_number(lz_dtype dtype)
{
    switch (lz_dtypes[dtype].kind) {
    case LZ_KIND_BOOL:
        return ON_BOOL;
    case LZ_KIND_FLOAT:
        return ON_FLOAT;
    case LZ_KIND_COMPLEX:
        return ON_COMPLEX;
    default:
        return ON_INTEGER;
    }
}

const char *lz_op_text(int op, lz_dtype dtype)
{
    return rows[op].columns[column_number(dtype)].text;
}

#define CAST_ROW(NAME, suffix, boolean, integer, half, real, complex)                              \
    [LZ_##NAME] = {#boolean, #integer, #real, #complex, #half},

const char *lz_cast_text(lz_dtype from, lz_dtype to)
{
    static const char *const casts[LZ_DTYPE_END][COLUMNS + 1] = {LZ_CASTS(CAST_ROW)};
    return casts[lz_register_dtype(from)][lz_is_half(to) ? COLUMNS : column_number(to)];
}

lz_op_form lz_op_form_of(int op, lz_dtype operand)
{
    lz_rule rule = rows[op].rule;
    if (!lz_is_half(operand) || rule == LZ_RULE_STEP || rule == LZ_RULE_KEY)
        return (lz_op_form){operand, false};
    return (lz_op_form){LZ_FLOAT32, rule == LZ_RULE_SAME || rule == LZ_RULE_SCALE};
}

/* LZ_AUTO if the op does not take `common`. */
static lz_dtype computing_dtype(const row *op, lz_dtype common)
{
    const column *entry = &op->columns[column_number(common)];
    if (entry->promote_with == LZ_BOOL)
        return LZ_BOOL;
    if (entry->promote_with)
        return lz_promote(common, entry->promote_with);
    if (!entry->text)
        return LZ_AUTO;
    if (op->only)
        return op->only;
    return op->rule == LZ_RULE_PAIR ? lz_register_dtype(common) : common;
}

static lz_dtype result_dtype(lz_rule rule, lz_dtype dtype)
{
    switch (rule) {
    case LZ_RULE_TEST:
        return LZ_BOOL;
    case LZ_RULE_PART:
        return lz_real_dtype(dtype);
    case LZ_RULE_PAIR:
        return dtype == LZ_FLOAT64 ? LZ_COMPLEX128 : LZ_COMPLEX64;
    case LZ_RULE_EXPONENT:
        return LZ_INT32;
    case LZ_RULE_KEY:
        return lz_dtype_with(LZ_KIND_UNSIGNED, lz_dtypes[dtype].size);
    default:
        return dtype;
    }
}

bool lz_op_signature(int op, lz_dtype common, lz_signature *signature)
{
    if (op < 0 || op >= LZ_OP_END || !lz_is_dtype(common))
        return false;
    lz_dtype dtype = computing_dtype(&rows[op], common);
    if (dtype == LZ_AUTO)
        return false;
    lz_rule rule = rows[op].rule;
    signature->operands[0] = rule == LZ_RULE_SELECT ? LZ_BOOL : dtype;
    signature->operands[1] = rule == LZ_RULE_SCALE ? LZ_INT32 : dtype;
    signature->operands[2] = dtype;
    signature->result = result_dtype(rule, dtype);
    return true;
}

lz_value lz_op_identity(int op, lz_dtype dtype)
{
    /* Casts saturate, so the infinities become the ends of an integer's range. */
    double bound = op == LZ_OP_MAXIMUM || op == LZ_OP_FMAX ? -__builtin_inf() : __builtin_inf();
    if ((op == LZ_OP_FMAX || op == LZ_OP_FMIN) && lz_is_inexact(dtype))
        bound = __builtin_nan("");
    if (dtype == LZ_BOOL)
        bound = bound > 0;

    lz_value value = {.c128 = {bound, bound}};
    if (op == LZ_OP_ADD || op == LZ_OP_MULTIPLY)
        value.c128 = (lz_complex128){op == LZ_OP_MULTIPLY, 0};
    return lz_value_cast(value, LZ_COMPLEX128, dtype);
}
