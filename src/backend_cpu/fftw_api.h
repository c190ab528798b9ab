/* What we use of FFTW 3, which is one library for each precision. */
#ifndef LZ_BACKEND_CPU_FFTW_API_H
#define LZ_BACKEND_CPU_FFTW_API_H

#include "base/loader.h"

/* clang-format off */
#define LZ_FFTW_CONSTANTS(X) \
    X(FFTW_FORWARD, -1) \
    X(FFTW_BACKWARD, 1) \
    X(FFTW_ESTIMATE, 64)

struct fftw_plan_s;
struct fftwf_plan_s;
struct fftw_iodim64_do_not_use_me;

/* The layout of that last one. */
typedef struct lz_fftw_axis {
    ptrdiff_t length, input_stride, output_stride;
} lz_fftw_axis;

#define LZ_FFTW_AXES int, const struct fftw_iodim64_do_not_use_me *

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define LZ_FFTW_PRECISION(X, prefix, real) \
    X(struct prefix##_plan_s *, prefix##_plan_guru64_dft, (LZ_FFTW_AXES, LZ_FFTW_AXES, \
        real (*)[2], real (*)[2], int, unsigned)) \
    X(struct prefix##_plan_s *, prefix##_plan_guru64_dft_r2c, (LZ_FFTW_AXES, LZ_FFTW_AXES, \
        real *, real (*)[2], unsigned)) \
    X(struct prefix##_plan_s *, prefix##_plan_guru64_dft_c2r, (LZ_FFTW_AXES, LZ_FFTW_AXES, \
        real (*)[2], real *, unsigned)) \
    X(void, prefix##_execute_dft, (struct prefix##_plan_s *, real (*)[2], real (*)[2])) \
    X(void, prefix##_execute_dft_r2c, (struct prefix##_plan_s *, real *, real (*)[2])) \
    X(void, prefix##_execute_dft_c2r, (struct prefix##_plan_s *, real (*)[2], real *)) \
    X(void, prefix##_destroy_plan, (struct prefix##_plan_s *))
/* NOLINTEND(bugprone-macro-parentheses) */

#define LZ_FFTW_FUNCTIONS(X) LZ_FFTW_PRECISION(X, fftw, double)
#define LZ_FFTWF_FUNCTIONS(X) LZ_FFTW_PRECISION(X, fftwf, float)
/* clang-format on */

LZ_FFTW_CONSTANTS(LZ_DECLARE_CONSTANT)

typedef struct lz_fftw_api {
    LZ_FFTW_FUNCTIONS(LZ_FUNCTION_MEMBER)
} lz_fftw_api;

typedef struct lz_fftwf_api {
    LZ_FFTWF_FUNCTIONS(LZ_FUNCTION_MEMBER)
} lz_fftwf_api;

#endif
