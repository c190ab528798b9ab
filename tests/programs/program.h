/* Random programs over twins.
 *
 * A statement names variables, and makes its other choices from two seeds as it runs. It bends
 * whatever the variables hold to the shapes that it needs, with views, and fills a variable that is
 * empty. So any list of statements is a valid program, and a failing one shrinks by deletion. */
#ifndef TESTS_PROGRAMS_PROGRAM_H
#define TESTS_PROGRAMS_PROGRAM_H

#include "programs/twin.h"

enum { MAX_VARIABLES = 8, PROGRAM_LENGTHS = 3, PROGRAM_DTYPES = 2 };

typedef struct statement {
    int kind;
    int target, operands[3];
    /* A loop repeats `form` with another `detail`, which draws offsets and values. Its steps then
     * differ only in what a cached plan must not depend on, or must notice. */
    uint64_t form, detail;
} statement;

typedef struct program {
    statement *statements;
    int count;
    int64_t lengths[PROGRAM_LENGTHS]; /* the axes of new arrays */
    lz_dtype dtypes[PROGRAM_DTYPES];
    bool release_late;
    bool starts_streaming;  /* as a thread does after a long run of mid-sized steps */
    bool evaluate_together; /* at the end, before the variables are checked */
    const char *option;     /* one that is 0 meanwhile, or NULL */
} program;

/* ---- operands.c: the choices of the running statement ---- */

typedef struct machine {
    const program *program;
    const statement *statement;
    twin *variables[MAX_VARIABLES];
    test_rng form, detail;
} machine;

/* From 0 to count - 1. */
int choose(machine *run, int count);
bool chance(machine *run, int percent);
lz_dtype choose_dtype(machine *run);
twin *choose_scalar(machine *run, lz_dtype dtype);
twin *new_array(machine *run);

/* The variable that operand `which` names. The second copies one that is read-only. */
twin *operand(machine *run, int which);
twin *writable_operand(machine *run, int which);

twin *random_slice(machine *run, twin *x, int axis, int64_t count);
/* Often `x` itself; else some slices and a permutation of it. It is a view either way. */
twin *random_part(machine *run, twin *x);
twin *random_permutation(machine *run, twin *x);
/* With axes of length 1 put in front, if it has too few. */
twin *with_rank(twin *x, int rank);

/* Something made from `x`, mostly by views, that broadcasts to `shape`; or that has that shape. */
twin *conform(machine *run, twin *x, extent shape);
twin *conform_exactly(machine *run, twin *x, extent shape);

enum { TAME_LIMIT = 10 };

/* `x` in `dtype`. For a float dtype, values past `limit` bring all within TAME_LIMIT. */
twin *fit(twin *x, lz_dtype dtype, double limit);

/* ---- statements.c ---- */

/* What a program is mostly made of. */
typedef enum program_style {
    STYLE_MIXED,
    STYLE_WRITES,
    STYLE_LAZY, /* nothing is read until the end */
    STYLE_COUNT
} program_style;

int draw_statement_kind(test_rng *rng, program_style style);

/* False, with world.failure set, if the library and the reference differ. */
bool run_program(const program *code, FILE *trace);

#endif
