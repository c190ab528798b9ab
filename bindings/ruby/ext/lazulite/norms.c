/* Norms, and what else follows from singular values. */
#include "native.h"

#define MATRIX_NORMS(X) X(FROBENIUS) X(NUCLEAR) X(1) X(MINUS_1) X(2) X(MINUS_2) X(INF) X(MINUS_INF)

/* Over one axis it is a vector's norm of that order, and over two the lz_norm of that number. */
static VALUE core_norm(VALUE core, VALUE x, VALUE order_number, VALUE list, VALUE keepdims)
{
    lz_rb_axes along = lz_rb_to_axes(list);
    bool of_matrices = along.count == 2;
    double order = of_matrices ? NUM2INT(order_number) : NUM2DBL(order_number);
    unsigned flags = RTEST(keepdims) ? LZ_KEEPDIMS : 0;

    lz_rb_call call;
    lz_array *input = lz_rb_begin_with(&call, x);
    return lz_rb_return_copy(
        &call, of_matrices
                   ? lz_matrix_norm(input, (lz_norm)order, along.axes[0], along.axes[1], flags)
                   : lz_vector_norm(input, order, along.count, along.axes, flags));
}

static VALUE core_cond(VALUE core, VALUE x, VALUE number)
{
    lz_norm norm = (lz_norm)NUM2INT(number);

    lz_rb_call call;
    return lz_rb_return_copy(&call, lz_cond(lz_rb_begin_with(&call, x), norm));
}

/* By the usual tolerance. */
static VALUE core_matrix_rank(VALUE core, VALUE x)
{
    lz_rb_call call;
    lz_array *input = lz_rb_begin_with(&call, x);
    return lz_rb_return_copy(&call, lz_matrix_rank(input, lz_rb_hold(&call, lz_int(0)),
                                                   lz_rb_hold(&call, lz_default_rtol(input)), 0));
}

static VALUE core_pinv(VALUE core, VALUE x, VALUE rcond)
{
    double cutoff = NUM2DBL(rcond);

    lz_rb_call call;
    lz_array *input = lz_rb_begin_with(&call, x);
    return lz_rb_return_copy(&call, lz_pinv(input, lz_rb_hold(&call, lz_float(cutoff)), 0));
}

void lz_rb_init_norms(void)
{
    VALUE names = rb_define_module_under(lz_rb_module, "MatrixNorm");
#define DEFINE(name) rb_define_const(names, "OF_" #name, INT2FIX(LZ_NORM_##name));
    MATRIX_NORMS(DEFINE)
#undef DEFINE
    rb_define_singleton_method(lz_rb_core, "norm", core_norm, 4);
    rb_define_singleton_method(lz_rb_core, "cond", core_cond, 2);
    rb_define_singleton_method(lz_rb_core, "matrix_rank", core_matrix_rank, 1);
    rb_define_singleton_method(lz_rb_core, "pinv", core_pinv, 2);
}
