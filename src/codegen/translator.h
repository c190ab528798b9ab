/* What the two halves of a translation to bytecode share. bytecode.c makes a step's stages and
 * their instructions; bytecode_layout.c gives their values locations, and writes the cells. */
#ifndef LZ_CODEGEN_TRANSLATOR_H
#define LZ_CODEGEN_TRANSLATOR_H

#include "codegen/bytecode.h"
#include "codegen/fused.h"

/* Values are numbered as they are made. A scalar's number is -1 - its slot. */
enum { LZ_NO_VALUE = INT32_MIN };

/* One that is made along a row has a cell for each that is taken at a time; one of the row itself
 * has just one. Each kind has its own registers. */
typedef enum lz_value_level { LZ_ALONG_ROW, LZ_OF_ROW, LZ_LEVELS } lz_value_level;

typedef struct lz_step_value {
    lz_value_level level;
    int made_at, last_used; /* places among the instructions */
    int place;              /* its register */
} lz_step_value;

typedef struct lz_step_code {
    lz_coded_instruction coded;
    int result, operands[LZ_MAX_ARITY];
} lz_step_code;

typedef struct lz_step_fold {
    lz_coded_reduction coded;
    int identity, total, part, result;
} lz_step_fold;

typedef struct lz_translator {
    lz_emitter e; /* which prints nothing, but is asked about the kernel's loops */
    const lz_geometry *geometry;
    const int *memories;
    lz_coded_step step;
    unsigned parts; /* these three are as in lz_bytecode */
    int first_access, access_cells;

    int *value_of; /* for each of the kernel's instructions */
    lz_step_value *values;
    lz_step_code *instructions;
    lz_step_fold *reductions;
    lz_coded_stage *stages;
    int value_count, instruction_count, reduction_count;
    lz_value_level level; /* of the stage that is being made */
    int next_fold;        /* among the reductions */

    int registers[LZ_LEVELS];
    int cells;   /* at a time */
    int scratch; /* planes that come first, for what is moved; 0 if all fits */
} lz_translator;

static inline int lz_elements_in_cell(const lz_translator *t)
{
    return lz_words_of(LZ_COMPLEX128) >> t->step.word_bits;
}

/* Chooses the cells of the accesses and the scalars, before any instruction names one. */
void lz_place_step_data(lz_translator *t);

/* As lz_translate, once the stages are made. */
bool lz_lay_out_step(lz_translator *t, lz_bytecode **bytecode);

#endif
