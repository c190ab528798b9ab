/* The arguments of the interpreter, and the bytecode that it runs. Kernels carry this text too.
 *
 * Bytecode is a list of steps, each one launch of a fused kernel. A step is made of cells of 16
 * bytes, which its parts name by their distance from its start.
 *
 * Values come in cells too. One holds four elements, or two or one if some dtype of the step takes
 * 8 or 16 bytes: each element then has that much room, whatever its own dtype. An instruction takes
 * several cells of each thread at a time, which is what hides the cost of decoding it. */
#ifndef LZ_IR_ROUTINE_INTERPRET_H
#define LZ_IR_ROUTINE_INTERPRET_H

typedef struct lz_interpret_arguments {
    long first_cell, cells;
    long groups; /* 1 if there are several steps */
} lz_interpret_arguments;

/* Instructions work in shared memory. That has planes, each with a cell for every thread, and after
 * them the step's first scalars. What does not fit is moved there when it is needed. */
enum {
    LZ_CELL_BYTES = 16,
    LZ_MOST_CELLS_AT_A_TIME = 4,
    LZ_SHARED_SCALARS = 176,
    /* Cells on a thread's stack, which fit the 1 KiB that CUDA sets aside for it. */
    LZ_STACK_CELLS = 40,
};

/* A location is the number of a cell, and these. */
enum {
    LZ_CELL_NUMBER = 0xffff,
    LZ_FOR_EACH_THREAD = 0xff << 16, /* it is a plane, and not a scalar */
    LZ_FOR_EACH_CELL = 1 << 24,      /* the cells that are taken at a time are in the next planes */
    LZ_ON_STACK = 1 << 25,
    LZ_IN_STEP = 1 << 26,
};

enum {
    LZ_CODE_APPLY, /* (a, b, c), by `function` */

    /* For these, c is the cell of an access, and `function` is the format of its elements. */
    LZ_CODE_LOAD,
    LZ_CODE_GATHER, /* (unused, offset) */
    LZ_CODE_INDEX,
    LZ_CODE_STORE,  /* (value). From here on they have no result */
    LZ_CODE_PUT,    /* (value, offset) */
    LZ_CODE_UPDATE, /* (value, offset): atomically, by the function in the high half of c */
    LZ_CODE_CHECK,  /* (failed, the number of a fault word) */

    LZ_CODE_FOLD, /* (values): c is the cell of its reduction */
    LZ_CODE_MOVE, /* (from, to), which alone may be outside shared memory */
};

/* A format is the bytes of an element, and this too if it is aligned to only half of them. */
enum { LZ_IN_HALVES = 32 };

typedef struct lz_coded_instruction {
    unsigned a, b, c;
    unsigned char code;
    unsigned char result; /* its first plane */
    unsigned short function;
} lz_coded_instruction;

/* The strides follow, from the last axis back. There are at least three. */
typedef struct lz_coded_access {
    long memory; /* an address, or where there are none a place among the kernel's buffers */
    long offset, share_stride;
} lz_coded_access;

typedef struct lz_coded_reduction {
    unsigned function;
    unsigned compensated; /* the format of a sum that keeps its error too, or 0 */
    /* Locations. The part is the sum of a chunk so far, if that is not taken all at once. */
    unsigned identity, total, part, result;
    unsigned unused[2];
} lz_coded_reduction;

/* Instructions that a thread runs for each of its chunks of a row, and the reductions that end with
 * them. A row has `lines` of the last axis, each of `line_chunks`. A lane's first chunk is
 * share * share_step + lane * lane_step; the next is `stride` on, while that is in the share. */
typedef struct lz_coded_stage {
    long instructions, instruction_count;
    long reductions, reduction_count;
    long turns; /* the lanes that a thread stands for, where a row has more than a group */
    long chunks, line_chunks;
    long share_step, share_chunks, lane_step, stride;
    /* A chunk is `width` elements, `spacing` apart, from its number in the line times `pitch`. */
    long width, spacing, pitch;
    long cells; /* at a time: a chunk in each, or parts of one that needs several */
} lz_coded_stage;

/* The extents follow, from the last axis back. The axis of a split's shares is not among them. */
typedef struct lz_coded_step {
    long cells;
    long scalars, scalar_count;
    long stages, stage_count;
    long bands; /* of rows, each of which a work-group takes at once */
    long shares, rows, lines;
    long lane_bits, lane_shift; /* as in lz_geometry */
    long word_bits;             /* an element has 1 << word_bits words of a cell */
    long rank;
} lz_coded_step;

#endif
