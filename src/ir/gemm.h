/* A matrix product in the terms of a BLAS library. */
#ifndef LZ_IR_GEMM_H
#define LZ_IR_GEMM_H

#include "ir/library_call.h"
#include "ir/routine_gemm.h"

/* (a, b, alpha), or in place (a, b, alpha, beta), with the shapes that lz_gemm_describe takes. */
extern const lz_call_kind lz_gemm_kind;

enum { LZ_GEMM_A, LZ_GEMM_B, LZ_GEMM_C, LZ_GEMM_MATRICES };
enum { LZ_GEMM_BATCH_RANK = LZ_MAX_RANK - 2 };

/* Positions and strides count elements. */
typedef struct lz_gemm_matrix {
    int64_t offset;
    int64_t leading;
    bool transposed; /* never C */
} lz_gemm_matrix;

typedef struct lz_gemm_axis {
    int64_t length;
    int64_t strides[LZ_GEMM_MATRICES];
} lz_gemm_axis;

/* C = alpha * op(A) * op(B) + beta * C in column-major order, at each point of the batch axes. C is
 * m by n. */
typedef struct lz_gemm_call {
    lz_dtype dtype;
    bool fast_math;
    bool swapped; /* A is the right operand and B the left, which transposes the product */
    int64_t m, n, k;
    lz_gemm_matrix matrices[LZ_GEMM_MATRICES];
    int64_t batches;
    int batch_rank;
    lz_gemm_axis axes[LZ_GEMM_BATCH_RANK]; /* innermost first; none has length 1 */
} lz_gemm_call;

/* Whether a library can address the matrices in the last two axes of a view that is not empty. */
bool lz_gemm_takes(const lz_view *view);

/* The call for c = a @ b, with as few batch axes as the strides allow. The views are not empty, and
 * have shapes (batch..., m, k), (batch..., k, n) and (batch..., m, n). It returns false unless a
 * library takes all three. The caller sets the dtype and fast math. */
bool lz_gemm_describe(const lz_view *a, const lz_view *b, const lz_view *c, lz_gemm_call *call);

/* The same for a call of lz_gemm_kind, with its dtype and fast math. */
bool lz_gemm_of(const lz_library_call *given, lz_gemm_call *call);

typedef struct lz_gemm_operands {
    lz_memory a, b, c, scratch;
    lz_value alpha, beta; /* in the call's dtype */
} lz_gemm_operands;

lz_gemm_operands lz_gemm_operands_of(const lz_gemm_call *call, const lz_call_operands *given);

/* Whether one strided call covers the batch. */
bool lz_gemm_is_strided(const lz_gemm_call *call);

/* Whether the lengths and leading dimensions fit in an int. */
bool lz_gemm_fits_int(const lz_gemm_call *call);

/* Products that one strided call covers. No stride is negative. */
typedef struct lz_gemm_run {
    int64_t count;
    int64_t offsets[LZ_GEMM_MATRICES];
    int64_t strides[LZ_GEMM_MATRICES];
    int64_t done; /* the products before this run */
} lz_gemm_run;

/* A GPU grid has at most 65,535 layers. A multiple of 16 keeps runs as aligned as the first. */
enum { LZ_GEMM_LONGEST_RUN = 65520 };

/* Steps through the batch in runs of at most `longest`, from a `run` of all zeros. False at the
 * end. */
bool lz_gemm_next_run(const lz_gemm_call *call, int64_t longest, lz_gemm_run *run);

/* The longest run that CLBlast's strided call computes correctly. */
int64_t lz_gemm_longest_clblast_run(const lz_gemm_call *call);

/* c = a @ b for the routines, which take any strides. The shapes are as for lz_gemm_describe. */
void lz_describe_product(lz_gemm_arguments *gemm, const lz_view *a, const lz_view *b,
                         const lz_view *c);

#endif
