/* Checks of data that Numo makes and the library does not. A failure may come at a later read, as
 * a status and a message, so the message tells which of Numo's classes to raise. */
#include "native.h"

#include <string.h>

enum { CHECK_ABS_FITS, CHECK_CLIP_ORDER, CHECK_NOT_FREED, CHECK_COUNT };

static const struct {
    const char *error_class, *message;
} checks[CHECK_COUNT] = {
    [CHECK_ABS_FITS] = {"Lazulite::NArray::ValueError",
                        "the absolute value of the lowest integer does not fit its class"},
    [CHECK_CLIP_ORDER] = {"Lazulite::NArray::OperationError", "a min of clip is above its max"},
    [CHECK_NOT_FREED] = {"RuntimeError", "cannot read an NArray after free, until it is written"},
};

lz_array *lz_rb_refuse_freed(lz_array *handle)
{
    lz_array *never = lz_bool(false);
    lz_array *result = lz_require(handle, never, LZ_ERROR_VALUE, checks[CHECK_NOT_FREED].message);
    lz_release(never);
    return result;
}

VALUE lz_rb_failed_check(VALUE message)
{
    for (int check = 0; check < CHECK_COUNT; check++) {
        if (strstr(StringValueCStr(message), checks[check].message))
            return rb_exc_new_cstr(rb_path2class(checks[check].error_class), checks[check].message);
    }
    return Qnil;
}

/* The values of `x`, which cannot be read unless every element of the Bit `condition` is 1. */
static VALUE core_check(VALUE core, VALUE number, VALUE x, VALUE condition)
{
    unsigned check = NUM2UINT(number);
    if (check >= CHECK_COUNT)
        rb_raise(rb_eArgError, "there is no check %u", check);
    lz_rb_narray *values = lz_rb_get(x), *holds = lz_rb_get(condition);

    lz_rb_call call;
    lz_rb_begin(&call);
    return lz_rb_return(&call, lz_require(lz_rb_input(&call, values), lz_rb_input(&call, holds),
                                          LZ_ERROR_VALUE, checks[check].message));
}

void lz_rb_init_checks(void)
{
    VALUE names = rb_define_module_under(lz_rb_module, "Check");
    rb_define_const(names, "ABS_FITS", INT2FIX(CHECK_ABS_FITS));
    rb_define_const(names, "CLIP_ORDER", INT2FIX(CHECK_CLIP_ORDER));
    rb_define_singleton_method(lz_rb_core, "check", core_check, 3);
}
