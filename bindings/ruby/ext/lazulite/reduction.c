/* Work along axes: reductions, running totals and sorting. */
#include "native.h"

/* Numo's variance is that of a sample. */
#define SAMPLE_CORRECTION 1

#define REDUCTIONS(X)                                                                              \
    X(SUM, lz_sum(x, count, axes, LZ_AUTO, flags))                                                 \
    X(PROD, lz_prod(x, count, axes, LZ_AUTO, flags))                                               \
    X(MEAN, lz_mean(x, count, axes, LZ_AUTO, flags))                                               \
    X(VAR, lz_var(x, count, axes, SAMPLE_CORRECTION, LZ_AUTO, flags))                              \
    X(STDDEV, lz_std(x, count, axes, SAMPLE_CORRECTION, LZ_AUTO, flags))                           \
    X(MAX, lz_max(x, count, axes, flags))                                                          \
    X(MIN, lz_min(x, count, axes, flags))                                                          \
    X(ARGMAX, lz_argmax(x, count, axes, flags | LZ_ALLOW_ALL_NAN))                                 \
    X(ARGMIN, lz_argmin(x, count, axes, flags | LZ_ALLOW_ALL_NAN))                                 \
    X(ANY, lz_any(x, count, axes, flags))                                                          \
    X(ALL, lz_all(x, count, axes, flags))                                                          \
    X(COUNT, lz_count_nonzero(x, count, axes, flags))                                              \
    X(CUMSUM, lz_cumulative_sum(x, axes[0], lz_dtype_of(x), flags))                                \
    X(CUMPROD, lz_cumulative_prod(x, axes[0], lz_dtype_of(x), flags))                              \
    X(SORT, lz_sort(x, axes[0], flags))                                                            \
    X(ARGSORT, lz_argsort(x, axes[0], flags))

#define ENUMERATE(name, expression) ALONG_##name,
enum { REDUCTIONS(ENUMERATE) };
#undef ENUMERATE

static lz_array *run(int kind, lz_array *x, int count, const int *axes, unsigned flags)
{
    switch (kind) {
#define RUN(name, expression)                                                                      \
    case ALONG_##name:                                                                             \
        return expression;
        REDUCTIONS(RUN)
#undef RUN
    default:
        return lz_copy(NULL); /* which fails, and so sets an error to raise */
    }
}

static VALUE core_along(VALUE core, VALUE kind_number, VALUE x, VALUE list, VALUE keepdims,
                        VALUE skip_nan)
{
    int kind = NUM2INT(kind_number);
    lz_rb_narray *array = lz_rb_get(x);
    lz_rb_axes axes = lz_rb_to_axes(list);
    unsigned flags = RTEST(keepdims) ? LZ_KEEPDIMS : 0;
    if (RTEST(skip_nan) && lz_dtype_kind(lz_dtype_of(array->handle)) >= LZ_KIND_FLOAT)
        flags |= LZ_SKIP_NAN;

    lz_rb_call call;
    lz_rb_begin(&call);
    return lz_rb_return(&call, run(kind, lz_rb_input(&call, array), axes.count, axes.axes, flags));
}

/* Picks along the last axis, with indices of the rank of `x`. */
static VALUE core_take_along(VALUE core, VALUE x, VALUE positions)
{
    lz_rb_narray *array = lz_rb_get(x), *indices = lz_rb_get(positions);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *result =
        lz_take_along_axis(lz_rb_input(&call, array), lz_rb_input(&call, indices), -1);
    return lz_rb_return(&call, result);
}

void lz_rb_init_reduction(void)
{
    VALUE kinds = rb_define_module_under(lz_rb_module, "Along");
#define DEFINE(name, expression) rb_define_const(kinds, #name, INT2FIX(ALONG_##name));
    REDUCTIONS(DEFINE)
#undef DEFINE
    rb_define_singleton_method(lz_rb_core, "along", core_along, 5);
    rb_define_singleton_method(lz_rb_core, "take_along", core_take_along, 2);
}
