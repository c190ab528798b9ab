/* BLAS and LAPACK, by their Fortran names, which every build of them exports.
 *
 * Fortran takes each argument by address, so one declaration serves libraries with integers of 32
 * and of 64 bits. The length of each string follows the last argument. Elements, and the scalars
 * that multiply them, are void here, so that one declaration serves every precision too. */
#ifndef LZ_BACKEND_CPU_BLAS_H
#define LZ_BACKEND_CPU_BLAS_H

#include "base/loader.h"
#include "ir/dtype.h"

typedef union lz_blas_int {
    int32_t narrow;
    int64_t wide;
} lz_blas_int;

static inline lz_blas_int lz_blas_int_of(bool is_wide, int64_t value)
{
    return is_wide ? (lz_blas_int){.wide = value} : (lz_blas_int){.narrow = (int32_t)value};
}

static inline int64_t lz_blas_int_value(bool is_wide, lz_blas_int value)
{
    return is_wide ? value.wide : value.narrow;
}

/* An argument for `api`, which lives to the end of the block. */
#define LZ_BLAS_INT(api, value) ((const lz_blas_int[]){lz_blas_int_of((api)->is_wide, value)})

#define INT const lz_blas_int *
#define LETTER const char *

typedef struct lz_blas_routines {
    void (*gemm)(LETTER transa, LETTER transb, INT m, INT n, INT k, const void *alpha,
                 const void *a, INT lda, const void *b, INT ldb, const void *beta, void *c, INT ldc,
                 size_t, size_t);
    void (*gemv)(LETTER trans, INT m, INT n, const void *alpha, const void *a, INT lda,
                 const void *x, INT incx, const void *beta, void *y, INT incy, size_t);
} lz_blas_routines;

/* `ipiv` and `iwork` hold the library's integers, with no gaps. */
typedef struct lz_lapack_routines {
    void (*trsm)(LETTER side, LETTER uplo, LETTER trans, LETTER diag, INT m, INT n,
                 const void *alpha, const void *a, INT lda, void *b, INT ldb, size_t, size_t,
                 size_t, size_t);
    void (*getrf)(INT m, INT n, void *a, INT lda, void *ipiv, lz_blas_int *info);
    void (*gesv)(INT n, INT nrhs, void *a, INT lda, void *ipiv, void *b, INT ldb,
                 lz_blas_int *info);
    void (*potrf)(LETTER uplo, INT n, void *a, INT lda, lz_blas_int *info, size_t);
    void (*geqrf)(INT m, INT n, void *a, INT lda, void *tau, void *work, INT lwork,
                  lz_blas_int *info);
    void (*orgqr)(INT m, INT n, INT k, void *a, INT lda, const void *tau, void *work, INT lwork,
                  lz_blas_int *info);
    union {
        void (*gesdd)(LETTER jobz, INT m, INT n, void *a, INT lda, void *s, void *u, INT ldu,
                      void *vt, INT ldvt, void *work, INT lwork, void *iwork, lz_blas_int *info,
                      size_t);
        void (*complex_gesdd)(LETTER jobz, INT m, INT n, void *a, INT lda, void *s, void *u,
                              INT ldu, void *vt, INT ldvt, void *work, INT lwork, void *rwork,
                              void *iwork, lz_blas_int *info, size_t);
    };
    union {
        void (*syevd)(LETTER jobz, LETTER uplo, INT n, void *a, INT lda, void *w, void *work,
                      INT lwork, void *iwork, INT liwork, lz_blas_int *info, size_t, size_t);
        void (*heevd)(LETTER jobz, LETTER uplo, INT n, void *a, INT lda, void *w, void *work,
                      INT lwork, void *rwork, INT lrwork, void *iwork, INT liwork,
                      lz_blas_int *info, size_t, size_t);
    };
    union {
        void (*geev)(LETTER jobvl, LETTER jobvr, INT n, void *a, INT lda, void *wr, void *wi,
                     void *vl, INT ldvl, void *vr, INT ldvr, void *work, INT lwork,
                     lz_blas_int *info, size_t, size_t);
        void (*complex_geev)(LETTER jobvl, LETTER jobvr, INT n, void *a, INT lda, void *w, void *vl,
                             INT ldvl, void *vr, INT ldvr, void *work, INT lwork, void *rwork,
                             lz_blas_int *info, size_t, size_t);
    };
} lz_lapack_routines;

#undef INT
#undef LETTER

enum { LZ_BLAS_PRECISIONS = 4 };

/* Of a float or a complex of 32 or 64 bits. */
static inline int lz_blas_precision(lz_dtype dtype)
{
    return (lz_is_complex(dtype) ? 2 : 0) + (lz_real_dtype(dtype) == LZ_FLOAT64);
}

typedef struct lz_blas_api {
    lz_blas_routines routines[LZ_BLAS_PRECISIONS];
    bool is_wide;
} lz_blas_api;

typedef struct lz_lapack_api {
    lz_lapack_routines routines[LZ_BLAS_PRECISIONS];
    bool is_wide;
} lz_lapack_api;

/* The first call loads it. NULL, with no error, if there is none. */
const lz_blas_api *lz_blas(void);
const lz_lapack_api *lz_lapack(void);

/* For the set-up report. */
lz_library lz_blas_library(void);
lz_library lz_lapack_library(void);

#endif
