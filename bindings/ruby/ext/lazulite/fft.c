/* Fourier transforms over every axis. `lengths` is nil, or has one for each axis. */
#include "native.h"

typedef lz_array *transform(lz_array *, int, const int *, const int64_t *, unsigned);

static VALUE run(transform *function, VALUE x, VALUE lengths)
{
    lz_rb_shape shape = NIL_P(lengths) ? (lz_rb_shape){0} : lz_rb_to_shape(lengths);

    lz_rb_call call;
    lz_array *input = lz_rb_begin_with(&call, x);
    return lz_rb_return(
        &call, function(input, LZ_ALL_AXES, NULL, NIL_P(lengths) ? NULL : shape.lengths, 0));
}

static VALUE core_fft(VALUE core, VALUE x, VALUE lengths)
{
    return run(lz_fft, x, lengths);
}

static VALUE core_ifft(VALUE core, VALUE x, VALUE lengths)
{
    return run(lz_ifft, x, lengths);
}

static VALUE core_rfft(VALUE core, VALUE x, VALUE lengths)
{
    return run(lz_rfft, x, lengths);
}

static VALUE core_irfft(VALUE core, VALUE x, VALUE lengths)
{
    return run(lz_irfft, x, lengths);
}

void lz_rb_init_fft(void)
{
    rb_define_singleton_method(lz_rb_core, "fft", core_fft, 2);
    rb_define_singleton_method(lz_rb_core, "ifft", core_ifft, 2);
    rb_define_singleton_method(lz_rb_core, "rfft", core_rfft, 2);
    rb_define_singleton_method(lz_rb_core, "irfft", core_irfft, 2);
}
