#include "codegen/opcodes.h"

#include "ir/op_table.h"

/* A cast or a bitcast has a row for each dtype that it goes to. */
enum { CAST_ROWS = LZ_OP_END, BITCAST_ROWS = CAST_ROWS + LZ_DTYPE_END };

static bool converts(int op)
{
    return op == LZ_OP_CAST || op == LZ_OP_BITCAST;
}

/* Ops that differ only in how they are recorded share a function. */
static int row_of(lz_typed_op typed)
{
    switch (typed.op) {
    case LZ_OP_CAST:
        return CAST_ROWS + (int)typed.result;
    case LZ_OP_BITCAST:
        return BITCAST_ROWS + (int)typed.result;
    case LZ_OP_TRUNC_POW:
        return LZ_OP_POW;
    case LZ_OP_CHECKED_REMAINDER:
        return LZ_OP_FMOD;
    case LZ_OP_CHECKED_DIVIDE:
    case LZ_OP_TRUNC_DIVIDE:
        return lz_is_inexact(typed.operand) ? LZ_OP_DIVIDE : LZ_OP_TRUNC_DIVIDE;
    default:
        return typed.op;
    }
}

int lz_opcode(lz_typed_op typed)
{
    return (row_of(typed) * LZ_DTYPE_END) + (int)typed.operand;
}

bool lz_decode_op(int opcode, lz_typed_op *typed)
{
    int row = opcode / LZ_DTYPE_END;
    lz_dtype operand = opcode % LZ_DTYPE_END;
    if (row >= CAST_ROWS) {
        lz_dtype result = (row - CAST_ROWS) % LZ_DTYPE_END;
        *typed = (lz_typed_op){row < BITCAST_ROWS ? LZ_OP_CAST : LZ_OP_BITCAST, operand, result};
        return lz_is_dtype(operand) && lz_is_dtype(result) && result != operand &&
               (row < BITCAST_ROWS || lz_dtypes[result].size == lz_dtypes[operand].size);
    }
    lz_signature signature;
    if (!lz_op_signature(row, operand, &signature) ||
        signature.operands[LZ_MAX_ARITY - 1] != operand)
        return false;
    *typed = (lz_typed_op){row, operand, signature.result};
    return row_of(*typed) == row &&
           (lz_op_form_of(row, operand).dtype == operand || lz_can_update(*typed));
}

/* ---- Sets of functions ---- */

/* The list ends in 0. */
static bool is_among(int op, const int *ops)
{
    while (*ops && *ops != op)
        ops++;
    return *ops;
}

static unsigned part_of(lz_dtype dtype)
{
    if (lz_is_complex(dtype))
        return LZ_WITH_COMPLEX;
    if (lz_is_half(dtype))
        return LZ_WITH_HALVES;
    return lz_is_integer(dtype) && lz_dtypes[dtype].size < 4 ? LZ_WITH_SMALL_INTEGERS : 0;
}

unsigned lz_parts_for(lz_typed_op typed)
{
    static const int of_floats[] = {LZ_OP_EXP, LZ_OP_LOG,  LZ_OP_LOG1P, LZ_OP_SIN,   LZ_OP_COS,
                                    LZ_OP_POW, LZ_OP_TANH, LZ_OP_ATAN,  LZ_OP_ATAN2, 0};
    static const int of_int64[] = {LZ_OP_FLOOR_DIVIDE, LZ_OP_REMAINDER, LZ_OP_POW, 0};
    int op = row_of(typed);
    lz_dtype operand = typed.operand;
    /* Bools and 16-bit floats are loaded as small integers, and images come as bytes. */
    if (typed.op == LZ_OP_BITCAST || (typed.op == LZ_OP_CAST && operand == LZ_UINT8))
        return (part_of(operand) | part_of(typed.result)) & ~(unsigned)LZ_WITH_SMALL_INTEGERS;
    unsigned parts = part_of(operand) | part_of(typed.result);
    if (converts(typed.op) || lz_ops[op].cost <= lz_ops[LZ_OP_DIVIDE].cost || op == LZ_OP_PHILOX)
        return parts;
    if (lz_is_complex(operand))
        return op == LZ_OP_EXP ? parts : parts | LZ_WITH_COMPLEX_FUNCTIONS;
    bool usual = lz_is_inexact(operand) ? is_among(op, of_floats)
                                        : parts || (operand == LZ_INT64 && is_among(op, of_int64));
    return usual ? parts : parts | LZ_WITH_RARE_FUNCTIONS;
}

bool lz_can_update(lz_typed_op typed)
{
    static const int ops[] = {
        LZ_OP_ADD,  LZ_OP_MULTIPLY,    LZ_OP_MAXIMUM,    LZ_OP_MINIMUM,     LZ_OP_FMAX,
        LZ_OP_FMIN, LZ_OP_BITWISE_AND, LZ_OP_BITWISE_OR, LZ_OP_BITWISE_XOR, 0};
    return lz_is_complex(typed.operand) ? typed.op == LZ_OP_ADD : is_among(typed.op, ops);
}

static bool is_common(lz_dtype dtype)
{
    return dtype == LZ_FLOAT32 || dtype == LZ_FLOAT64;
}

/* A call for each element costs more than these do, and would keep a step from memory's speed. */
bool lz_is_inlined_map(lz_typed_op typed)
{
    static const int arithmetic[] = {
        LZ_OP_ADD, LZ_OP_SUBTRACT, LZ_OP_MULTIPLY, LZ_OP_NEGATIVE, LZ_OP_SQUARE,
        LZ_OP_ABS, LZ_OP_MAXIMUM,  LZ_OP_LESS,     LZ_OP_WHERE,    LZ_OP_GREATER,
        0};
    static const int functions[] = {LZ_OP_DIVIDE, LZ_OP_SQRT, LZ_OP_EXP, LZ_OP_TANH, 0};
    if (typed.op == LZ_OP_BITCAST)
        return typed.operand == LZ_UINT8 && typed.result == LZ_BOOL;
    return (is_common(typed.operand) && is_among(typed.op, arithmetic)) ||
           (typed.operand == LZ_FLOAT32 && is_among(typed.op, functions));
}

bool lz_is_inlined_fold(lz_typed_op typed)
{
    return typed.op == LZ_OP_ADD ? is_common(typed.operand) || typed.operand == LZ_INT64
                                 : typed.op == LZ_OP_MAXIMUM && is_common(typed.operand);
}
