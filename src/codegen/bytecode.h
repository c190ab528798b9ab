/* One launch of a fused kernel as a step of bytecode, which ir/routine_interpret.h lays out.
 *
 * The interpreter gives the bits that the compiled kernel does. It runs the same expressions, and
 * in a reduction each of its lanes folds the same elements in the same order. */
#ifndef LZ_CODEGEN_BYTECODE_H
#define LZ_CODEGEN_BYTECODE_H

#include "base/rounding.h"
#include "codegen/opcodes.h"
#include "ir/kernel.h"
#include "ir/routine_interpret.h"

/* The words of a cell that an element needs. */
static inline int lz_words_of(lz_dtype dtype)
{
    return (int)lz_divide_up(lz_dtypes[dtype].register_size, sizeof(uint32_t));
}

typedef struct lz_code_cell {
    _Alignas(LZ_CELL_BYTES) uint32_t words[LZ_CELL_BYTES / sizeof(uint32_t)];
} lz_code_cell;

/* Where its accesses and its scalars are left to be filled in for each run. After the kernel's own
 * accesses comes one for the fault words, if it checks. */
typedef struct lz_bytecode {
    unsigned parts;    /* of the interpreter, that it needs */
    int64_t band_work; /* the instructions that a work-group runs for each band, roughly */
    int first_access, access_cells;
    lz_code_cell cells[];
} lz_bytecode;

static inline const lz_coded_step *lz_coded_step_of(const lz_bytecode *bytecode)
{
    return (const lz_coded_step *)bytecode->cells;
}

/* The planes that fit beside the scalars and the addresses of OpenCL's buffers. */
static inline int lz_interpreter_planes(const lz_target *target)
{
    enum { OTHER_BYTES = 4 << 10, MOST_PLANES = 16 };
    return (int)lz_lesser(
        (target->shared_bytes - OTHER_BYTES) / (target->group_size * LZ_CELL_BYTES), MOST_PLANES);
}

/* The work-groups that a multiprocessor runs at a time. With more, their registers spill; with
 * fewer, too few loads are in flight to keep memory busy. */
enum { LZ_INTERPRETER_GROUPS = 3 };

/* No step is longer. */
enum { LZ_MOST_CODE_CELLS = 1 << 14 };

/* The description of the interpreter, to be released with free; NULL when out of memory. Its first
 * buffer is the code. A target that is not addressable takes those of the steps after it. */
lz_kernel *lz_describe_interpreter(const lz_target *target, unsigned parts);

/* `memories` has a number for each buffer, which is the same for those that are the same memory.
 * `bytecode` is to be released with free. It is NULL for a kernel that only its compiled form can
 * run: a routine, one with fast math, whose bits are the compiler's choice, or one that keeps more
 * values at once than there is room for. False when out of memory. */
bool lz_translate(const lz_kernel *kernel, const lz_geometry *geometry, const int *memories,
                  const lz_target *target, lz_bytecode **bytecode);

/* These fill in a copy of its cells. */

static inline lz_coded_access *lz_coded_access_at(const lz_bytecode *bytecode, lz_code_cell *copy,
                                                  int access)
{
    return (lz_coded_access *)&copy[bytecode->first_access + (access * bytecode->access_cells)];
}

static inline void lz_set_coded_scalar(const lz_bytecode *bytecode, lz_code_cell *copy, int scalar,
                                       const lz_value *value)
{
    lz_code_cell given;
    memcpy(&given, value, sizeof given);
    size_t mask = ((size_t)1 << lz_coded_step_of(bytecode)->word_bits) - 1;
    for (size_t w = 0; w < sizeof given.words / sizeof *given.words; w++)
        copy[lz_coded_step_of(bytecode)->scalars + scalar].words[w] = given.words[w & mask];
}

#endif
