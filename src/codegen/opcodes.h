/* The op table as the interpreter has it: a numbered function for each op on each dtype. */
#ifndef LZ_CODEGEN_OPCODES_H
#define LZ_CODEGEN_OPCODES_H

#include "ir/op.h"

/* Compile time grows faster than the number of functions, and all of them would take half a minute.
 * So an interpreter has the usual ones, and only those of these parts that its step needs. */
enum {
    LZ_WITH_RARE_FUNCTIONS = 1,
    LZ_WITH_SMALL_INTEGERS = 2,
    LZ_WITH_HALVES = 4,
    LZ_WITH_COMPLEX = 8,
    LZ_WITH_COMPLEX_FUNCTIONS = 16,
    LZ_WITH_ATOMICS = 32,
    LZ_WITH_WIDE_POSITIONS = 64,
    LZ_ALL_PARTS = 127,
};

/* `operand` is as for lz_op_expression. */
typedef struct lz_typed_op {
    int op;
    lz_dtype operand, result;
} lz_typed_op;

int lz_opcode(lz_typed_op typed);

enum { LZ_OPCODE_END = (LZ_OP_END + (2 * LZ_DTYPE_END)) * LZ_DTYPE_END };

/* False if the number is that of no function. Of 16-bit floats there are only those that reduce or
 * scatter, and those that are not float32's. */
bool lz_decode_op(int opcode, lz_typed_op *typed);

unsigned lz_parts_for(lz_typed_op typed);

/* Whether a scatter can combine by it. */
bool lz_can_update(lz_typed_op typed);

/* Whether it is worth a loop of its own over a value's elements, as a map and as a fold. */
bool lz_is_inlined_map(lz_typed_op typed);
bool lz_is_inlined_fold(lz_typed_op typed);

#endif
