/* The library's errors as Ruby exceptions. */
#include "native.h"

#include <errno.h>
#include <string.h>

VALUE lz_rb_cast_error, lz_rb_shape_error, lz_rb_dimension_error;
_Thread_local int lz_rb_deferred_jump;
static VALUE device_error, compile_error, unsupported_error, lapack_error;

static VALUE exception_class(lz_status status)
{
    switch (status) {
    case LZ_ERROR_VALUE:
        return rb_eArgError;
    case LZ_ERROR_SHAPE:
        return lz_rb_shape_error;
    case LZ_ERROR_AXIS:
        return lz_rb_dimension_error;
    case LZ_ERROR_TYPE:
        return lz_rb_cast_error;
    case LZ_ERROR_INDEX:
        return rb_eIndexError;
    case LZ_ERROR_OVERFLOW:
        return rb_eRangeError;
    case LZ_ERROR_ZERO_DIVISION:
        return rb_eZeroDivError;
    case LZ_ERROR_MEMORY:
        return rb_eNoMemError;
    case LZ_ERROR_COMPILE:
        return compile_error;
    case LZ_ERROR_UNSUPPORTED:
        return unsupported_error;
    case LZ_ERROR_IO:
        return rb_eIOError;
    case LZ_ERROR_LINALG:
        return lapack_error;
    default:
        return device_error;
    }
}

/* A message starts with the name of a C function, which reads as the operation's without "lz_". */
static VALUE copy_message(VALUE unused)
{
    const char *message = lz_error_message();
    return rb_utf8_str_new_cstr(strncmp(message, "lz_", 3) == 0 ? message + 3 : message);
}

static VALUE clear_error(VALUE unused)
{
    lz_error_clear();
    return Qnil;
}

/* The message ends in the system's reason, which Ruby puts in front itself. */
static void raise_system_error(int reason, VALUE message)
{
    VALUE suffix = rb_sprintf(": %s", strerror(reason));
    rb_syserr_fail_str(reason, rb_funcall(message, rb_intern("delete_suffix"), 1, suffix));
}

void lz_rb_raise(void)
{
    int jump = lz_rb_deferred_jump;
    if (jump) {
        lz_rb_deferred_jump = 0;
        lz_error_clear();
        rb_jump_tag(jump);
    }
    lz_status status = lz_error_code();
    int reason = errno;
    VALUE message = rb_ensure(copy_message, Qnil, clear_error, Qnil);
    if (status == LZ_ERROR_IO && reason != 0)
        raise_system_error(reason, message);
    VALUE failed_check = status == LZ_ERROR_VALUE ? lz_rb_failed_check(message) : Qnil;
    rb_exc_raise(NIL_P(failed_check) ? rb_exc_new_str(exception_class(status), message)
                                     : failed_check);
}

static VALUE define_narray_error(const char *name)
{
    return rb_define_class_under(lz_rb_narray_class, name, rb_eStandardError);
}

void lz_rb_init_errors(void)
{
    lz_rb_cast_error = define_narray_error("CastError");
    lz_rb_shape_error = define_narray_error("ShapeError");
    lz_rb_dimension_error = define_narray_error("DimensionError");
    define_narray_error("OperationError");
    define_narray_error("ValueError");

    device_error = rb_define_class_under(lz_rb_module, "DeviceError", rb_eStandardError);
    compile_error = rb_define_class_under(lz_rb_module, "CompileError", device_error);
    unsupported_error = rb_define_class_under(lz_rb_module, "UnsupportedError", device_error);

    VALUE linalg = rb_define_module_under(lz_rb_module, "Linalg");
    lapack_error = rb_define_class_under(linalg, "LapackError", rb_eStandardError);
}
