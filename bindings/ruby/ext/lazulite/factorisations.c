/* Linear systems and factorisations. */
#include "native.h"

static unsigned flag_if(VALUE condition, unsigned flag)
{
    return RTEST(condition) ? flag : 0;
}

static lz_array **place_if(VALUE wanted, lz_array **place)
{
    return RTEST(wanted) ? place : NULL;
}

static VALUE core_solve(VALUE core, VALUE a, VALUE b)
{
    lz_rb_narray *sides = lz_rb_get(b);

    lz_rb_call call;
    lz_array *matrices = lz_rb_begin_with(&call, a);
    return lz_rb_return_copy(&call, lz_solve(matrices, lz_rb_input(&call, sides)));
}

static VALUE core_solve_triangular(VALUE core, VALUE a, VALUE b, VALUE upper, VALUE unit)
{
    lz_rb_narray *sides = lz_rb_get(b);
    unsigned flags = flag_if(upper, LZ_UPPER) | flag_if(unit, LZ_UNIT_DIAGONAL);

    lz_rb_call call;
    lz_array *matrices = lz_rb_begin_with(&call, a);
    return lz_rb_return_copy(&call,
                             lz_solve_triangular(matrices, lz_rb_input(&call, sides), flags));
}

/* [x, residuals, rank, singular values] */
static VALUE core_lstsq(VALUE core, VALUE a, VALUE b, VALUE rcond)
{
    double cutoff = NUM2DBL(rcond);
    lz_rb_narray *sides = lz_rb_get(b);

    lz_rb_call call;
    lz_array *matrix = lz_rb_begin_with(&call, a), *results[4];
    lz_lstsq(matrix, lz_rb_input(&call, sides), cutoff, &results[0], &results[1], &results[2],
             &results[3]);
    return lz_rb_return_all(&call, 4, results);
}

static VALUE pair_of(lz_status (*function)(lz_array *, lz_array **, lz_array **), VALUE x,
                     VALUE wants_second)
{
    lz_rb_call call;
    lz_array *results[2] = {0};
    function(lz_rb_begin_with(&call, x), &results[0], place_if(wants_second, &results[1]));
    return lz_rb_return_all(&call, 2, results);
}

static VALUE core_lu(VALUE core, VALUE x)
{
    return pair_of(lz_lu, x, Qtrue);
}

static VALUE core_slogdet(VALUE core, VALUE x)
{
    return pair_of(lz_slogdet, x, Qtrue);
}

static VALUE core_qr_reflectors(VALUE core, VALUE x)
{
    return pair_of(lz_qr_reflectors, x, Qtrue);
}

static VALUE core_eig(VALUE core, VALUE x, VALUE vectors)
{
    return pair_of(lz_eig, x, vectors);
}

static VALUE core_cholesky(VALUE core, VALUE x, VALUE upper)
{
    lz_rb_call call;
    return lz_rb_return_copy(&call,
                             lz_cholesky(lz_rb_begin_with(&call, x), flag_if(upper, LZ_UPPER)));
}

static VALUE core_qr(VALUE core, VALUE x, VALUE full)
{
    lz_rb_call call;
    lz_array *results[2];
    lz_qr(lz_rb_begin_with(&call, x), flag_if(full, LZ_FULL_MATRICES), &results[0], &results[1]);
    return lz_rb_return_all(&call, 2, results);
}

/* [s, u, vh], which is Numo's order. */
static VALUE core_svd(VALUE core, VALUE x, VALUE vectors, VALUE full)
{
    lz_rb_call call;
    lz_array *results[3] = {0};
    lz_svd(lz_rb_begin_with(&call, x), flag_if(full, LZ_FULL_MATRICES),
           place_if(vectors, &results[1]), &results[0], place_if(vectors, &results[2]));
    return lz_rb_return_all(&call, 3, results);
}

static VALUE core_eigh(VALUE core, VALUE x, VALUE upper, VALUE vectors)
{
    lz_rb_call call;
    lz_array *results[2] = {0};
    lz_eigh(lz_rb_begin_with(&call, x), flag_if(upper, LZ_UPPER), &results[0],
            place_if(vectors, &results[1]));
    return lz_rb_return_all(&call, 2, results);
}

void lz_rb_init_factorisations(void)
{
    rb_define_singleton_method(lz_rb_core, "solve", core_solve, 2);
    rb_define_singleton_method(lz_rb_core, "solve_triangular", core_solve_triangular, 4);
    rb_define_singleton_method(lz_rb_core, "lstsq", core_lstsq, 3);
    rb_define_singleton_method(lz_rb_core, "lu", core_lu, 1);
    rb_define_singleton_method(lz_rb_core, "slogdet", core_slogdet, 1);
    rb_define_singleton_method(lz_rb_core, "qr_reflectors", core_qr_reflectors, 1);
    rb_define_singleton_method(lz_rb_core, "eig", core_eig, 2);
    rb_define_singleton_method(lz_rb_core, "cholesky", core_cholesky, 2);
    rb_define_singleton_method(lz_rb_core, "qr", core_qr, 2);
    rb_define_singleton_method(lz_rb_core, "svd", core_svd, 3);
    rb_define_singleton_method(lz_rb_core, "eigh", core_eigh, 3);
}
