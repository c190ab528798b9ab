/* Matrix products by plain loops, and the operands to compare them on. */
#ifndef TESTS_LINALG_REFERENCE_H
#define TESTS_LINALG_REFERENCE_H

#include "device/backend.h"
#include "ir/gemm.h"
#include "ops/linalg.h"
#include "support/harness.h"

/* ---- Views of host memory ---- */

/* Views for c = a @ b, with up to three batch axes. */
void random_product(test_rng *rng, lz_view views[LZ_GEMM_MATRICES]);

/* Runs a float32 call whose memory is the host's. */
typedef lz_status (*host_gemm)(const lz_gemm_call *call, lz_gemm_operands *operands);

/* Asserts that the call for these views gives c = 2 * a @ b + 3 * c, and writes nothing else. */
void check_layout(host_gemm gemm, const lz_view *a, const lz_view *b, const lz_view *c);
void check_random_layouts(host_gemm gemm, int count);

/* ---- Arrays on `device` ---- */

/* Integers from -2 to 2, whose short sums are exact in every dtype; 0 and 1 if it has no sign. */
lz_array *small_integers(lz_dtype dtype, int rank, const int64_t *shape);

static inline lz_array *floats(int rank, const int64_t *shape)
{
    return small_integers(LZ_FLOAT32, rank, shape);
}

/* A view of new storage that holds such integers. */
lz_array *view_of_small_integers(lz_dtype dtype, const lz_view *view);

/* a @ b in C order, as read_doubles gives it, for operands of one dtype and rank 2 or more. */
double *expected_product(lz_array *a, lz_array *b);

/* Asserts the values of lz_matmul(a, b), and returns it. Only its evaluation is counted. */
lz_array *check_matmul(lz_array *a, lz_array *b);

/* Asserts what that evaluation took: one product and, where a library ran it, `packs` packs. */
void assert_one_product(lz_dtype dtype, int packs);

#endif
