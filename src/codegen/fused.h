/* What the parts of the generator of fused kernels share.
 *
 * In the text, i0, i1, ... are the coordinates. A thread takes the last axis a chunk at a time:
 * `width` elements, which are neighbours when they can be loaded as one vector, and otherwise lie a
 * `spacing` apart so that neighbouring threads still read neighbouring elements. */
#ifndef LZ_CODEGEN_FUSED_H
#define LZ_CODEGEN_FUSED_H

#include "codegen/codegen.h"
#include "codegen/scalar.h"

typedef struct lz_emitter {
    lz_source *source;
    const lz_target *target;
    const lz_kernel *kernel;
    const lz_kernel_form *form;
    int last;            /* the last axis */
    const char **names;  /* of each instruction's value, where the text has got to */
    uint8_t *some_roles; /* room for one role for each instruction */
} lz_emitter;

static inline const lz_instruction *lz_at(const lz_emitter *e, int index)
{
    return &e->kernel->instructions[index];
}

/* What one pass over a chunk does with each instruction. */
typedef enum lz_role {
    LZ_ROLE_NONE,
    LZ_ROLE_RUN,
    LZ_ROLE_KEEP,  /* it runs, and its value stays in registers for a later pass */
    LZ_ROLE_REUSE, /* an earlier pass kept its value, or loaded its vector */
} lz_role;

static inline bool lz_runs(const uint8_t *roles, int index)
{
    return roles[index] == LZ_ROLE_RUN || roles[index] == LZ_ROLE_KEEP;
}

/* ---- codegen.c ---- */

/* Defines the types `position` and `count`, which is unsigned. */
void lz_define_positions(lz_source *source, const lz_kernel_form *form);

/* Sets the fault word at this address. */
const char *lz_fault_statement(lz_source *source, const char *word);

/* ---- instruction.c ---- */

/* Defines SKIPPED as LZ_NO_OFFSET. */
void lz_define_skipped(lz_source *source);

const char *lz_buffer_name(lz_emitter *e, int buffer);

/* The element of an instruction's access, with `last` for the coordinate of the last axis. */
const char *lz_element(lz_emitter *e, const lz_instruction *instruction, const char *last);

/* One instruction, at the current coordinates. It touches memory only where `guard`, unless that is
 * NULL, holds. A reduction is folded into the value that it is named after. */
void lz_emit_instruction(lz_emitter *e, int index, const char *guard);

/* OpenCL's math functions on a CPU take as long for one number as for a vector of this many. */
enum { LZ_CPU_VECTOR = 8 };

/* Whether the instruction calls one of those. It always takes the vector form, so that its bits do
 * not depend on the kernel. */
bool lz_calls_vector_function(const lz_emitter *e, const lz_instruction *instruction);

/* Defines the coordinates of axes `from` up to `to` from the number `rest`, which it changes. */
void lz_emit_coordinates(lz_emitter *e, const char *rest, int from, int to);

/* The product of those axes' extents and `factor`, as a count. */
const char *lz_extent_product(lz_emitter *e, int from, int to, const char *factor);

/* ---- chunk.c ---- */

/* Defines `chunks`, the number of them in a row. */
void lz_emit_chunk_count(lz_emitter *e);

/* Whether the caller must define `spacing`. */
bool lz_is_spaced(const lz_emitter *e);

bool lz_is_vector_load(const lz_emitter *e, int index);

/* Defines where a chunk starts, from `chunk`: its number, or if spaced its first coordinate. */
void lz_emit_chunk_start(lz_emitter *e);

/* The rest need that and the other axes' coordinates. Vectors are declared and loaded apart from
 * the work, so that a resident kernel can have all of a row's loads in flight at once. */
void lz_emit_vector_declarations(lz_emitter *e, const uint8_t *roles);
void lz_emit_vector_loads(lz_emitter *e, const uint8_t *roles);
void lz_emit_chunk_work(lz_emitter *e, const uint8_t *roles);

/* All three, in that order. */
void lz_emit_chunk(lz_emitter *e, const uint8_t *roles);

/* Float sums that loop keep their rounding errors, so that long ones stay accurate. */
bool lz_is_compensated(const lz_emitter *e, int index);

/* ---- totals.c ---- */

/* The first adds `part` to `total`, and the error to `lost`. The second ends such a sum. */
const char *lz_compensate_statement(lz_source *source, lz_dtype dtype, const char *total,
                                    const char *lost, const char *part);
const char *lz_settle_statement(lz_source *source, const char *total, const char *lost);

/* A function that combines the totals of a row's lanes: the threads whose numbers differ in the
 * bits from `low` up to `high`. Each applies the op to the same operands in the same order, so all
 * end with the same bits. */
typedef struct lz_combiner {
    const char *name, *type;
    int size;
    const char *parameters; /* after its own, each with a comma before it */
    const char *expression; /* of a and b */
    bool commutes;
} lz_combiner;

void lz_print_combiner(lz_source *source, lz_text *text, const lz_combiner *combiner);

/* ---- The kernel's body: map.c and reduce.c ---- */

void lz_emit_map(lz_emitter *e);
void lz_emit_reduce(lz_emitter *e);

/* Fills this pass's row of `roles`, which starts as zeros. Unless it `keeps`, all that it needs
 * runs again. */
void lz_assign_roles(const lz_emitter *e, uint8_t *roles, int pass, int passes, bool keeps);

/* Along contiguous rows, groups that take turns sweep memory together and end together. */
bool lz_interleaves_shares(const lz_emitter *e);

#endif
