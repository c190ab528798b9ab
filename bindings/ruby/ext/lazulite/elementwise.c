/* Elementwise operations, casts and stores, and Numo's `inplace`. */
#include "native.h"

#define MAX_OPERANDS 3

/* The public ops are numbered below this. */
#define OP_LIMIT 256

static lz_dtype operand_dtype(lz_op op, int position, lz_dtype dtype)
{
    if (op == LZ_OP_WHERE && position == 0)
        return LZ_BOOL;
    if (op == LZ_OP_LDEXP && position == 1)
        return LZ_INT32;
    return dtype;
}

/* Numo divides integers as C does, and refuses to divide them by zero. */
static lz_op op_for_dtype(lz_op op, lz_dtype dtype)
{
    if (lz_dtype_kind(dtype) >= LZ_KIND_FLOAT)
        return op;
    return op == LZ_OP_DIVIDE ? LZ_OP_CHECKED_DIVIDE
           : op == LZ_OP_FMOD ? LZ_OP_CHECKED_REMAINDER
                              : op;
}

static bool is_alike(const lz_array *a, const lz_array *b)
{
    return lz_dtype_of(a) == lz_dtype_of(b) && lz_rb_same_shape(a, b);
}

VALUE lz_rb_fill(VALUE target, VALUE source)
{
    lz_dtype dtype = lz_rb_get(target)->dtype;
    lz_rb_operand value = lz_rb_to_operand(source, dtype, target);
    lz_rb_narray *array = lz_rb_get_writable(target);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_rb_store(&call, array, lz_rb_operand_input(&call, &value));
    RB_GC_GUARD(value.object);
    lz_rb_end(&call);
    return target;
}

/* The first operand that is marked `inplace` and can hold `result`, or nil. */
static VALUE inplace_target(const lz_array *result, int count, const VALUE *operands)
{
    for (int position = 0; position < count; position++) {
        if (!lz_rb_is_narray(operands[position]))
            continue;
        const lz_rb_narray *array = RTYPEDDATA_DATA(operands[position]);
        if (array->inplace && is_alike(array->handle, result))
            return operands[position];
    }
    return Qnil;
}

static VALUE deliver(VALUE result, int count, const VALUE *operands)
{
    VALUE target = inplace_target(lz_rb_get(result)->handle, count, operands);
    return NIL_P(target) ? result : lz_rb_fill(target, result);
}

/* For a result that nobody else has seen. Once stored it is dropped, so that it does not hold the
 * target's new value until the next collection, and make later writes copy it. */
static VALUE deliver_own(VALUE result, int count, const VALUE *operands)
{
    VALUE delivered = deliver(result, count, operands);
    if (delivered != result)
        lz_release(lz_rb_exchange_handle(lz_rb_get(result), NULL));
    return delivered;
}

static VALUE first_narray(int count, const VALUE *objects)
{
    for (int position = 0; position < count; position++) {
        if (lz_rb_is_narray(objects[position]))
            return objects[position];
    }
    return Qnil;
}

static VALUE apply(lz_op named, lz_rb_type type, int count, const VALUE *objects)
{
    lz_dtype dtype = type.dtype;
    lz_op op = op_for_dtype(named, dtype);
    VALUE like = first_narray(count, objects);
    lz_rb_operand operands[MAX_OPERANDS];
    for (int position = 0; position < count; position++)
        operands[position] =
            lz_rb_to_operand(objects[position], operand_dtype(op, position, dtype), like);

    lz_rb_call call;
    lz_rb_begin_in(&call, type.family);
    lz_array *inputs[MAX_OPERANDS];
    for (int position = 0; position < count; position++)
        inputs[position] = lz_rb_operand_input(&call, &operands[position]);
    lz_array *result = lz_apply(op, inputs, count);
    if (result && lz_is_scalar(result))
        result = lz_full(lz_default_device(), LZ_AUTO, 0, NULL, lz_rb_hold(&call, result));
    for (int position = 0; position < count; position++)
        RB_GC_GUARD(operands[position].object);
    return lz_rb_return(&call, result);
}

/* apply(op, type, *operands) casts the operands to `type`, and ignores `inplace`. */
static VALUE core_apply(int argc, VALUE *argv, VALUE core)
{
    rb_check_arity(argc, 3, 2 + MAX_OPERANDS);
    return apply((lz_op)NUM2INT(argv[0]), lz_rb_type_of(argv[1]), argc - 2, argv + 2);
}

/* compute(op, type, *operands) is apply, with `inplace`. */
static VALUE core_compute(int argc, VALUE *argv, VALUE core)
{
    VALUE result = core_apply(argc, argv, core);
    return deliver_own(result, argc - 2, argv + 2);
}

static VALUE core_unary(VALUE core, VALUE op, VALUE x)
{
    return deliver_own(apply((lz_op)NUM2INT(op), lz_rb_type_like(lz_rb_get(x)), 1, &x), 1, &x);
}

static VALUE core_binary(VALUE core, VALUE op, VALUE left, VALUE right)
{
    const VALUE operands[] = {left, right};
    lz_rb_type type = lz_rb_type_like(lz_rb_get(left));
    type.dtype = lz_rb_upcast(type.dtype, right);
    return deliver_own(apply((lz_op)NUM2INT(op), type, 2, operands), 2, operands);
}

/* deliver(result, *operands) applies `inplace` to a result that took several operations. */
static VALUE core_deliver(int argc, VALUE *argv, VALUE core)
{
    rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
    return deliver(argv[0], argc - 1, argv + 1);
}

VALUE lz_rb_copy(VALUE x, lz_rb_type type)
{
    lz_rb_get(x);
    lz_rb_operand value = lz_rb_to_operand(x, type.dtype, x);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *copy = lz_copy(lz_rb_operand_input(&call, &value));
    call.family = type.family;
    return lz_rb_return(&call, copy);
}

static VALUE core_copy(VALUE core, VALUE x, VALUE class)
{
    return lz_rb_copy(x, lz_rb_type_of(class));
}

void lz_rb_init_elementwise(void)
{
    VALUE ops = rb_define_module_under(lz_rb_module, "Op");
    for (int op = 0; op < OP_LIMIT; op++) {
        const char *name = lz_op_name((lz_op)op);
        if (!name)
            continue;
        VALUE constant = rb_funcall(rb_str_new_cstr(name), rb_intern("upcase"), 0);
        rb_const_set(ops, rb_intern_str(constant), INT2FIX(op));
    }
    rb_define_singleton_method(lz_rb_core, "apply", core_apply, -1);
    rb_define_singleton_method(lz_rb_core, "compute", core_compute, -1);
    rb_define_singleton_method(lz_rb_core, "unary", core_unary, 2);
    rb_define_singleton_method(lz_rb_core, "binary", core_binary, 3);
    rb_define_singleton_method(lz_rb_core, "deliver", core_deliver, -1);
    rb_define_method(lz_rb_narray_class, "fill", lz_rb_fill, 1);
    rb_define_singleton_method(lz_rb_core, "copy", core_copy, 2);
}
