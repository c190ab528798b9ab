/* Matrix products. Views go to the library as they are, so that it sees their strides. */
#include "native.h"

static VALUE matmul(lz_rb_type type, VALUE left, VALUE right)
{
    lz_rb_operand a = lz_rb_to_operand(left, type.dtype, Qnil);
    lz_rb_operand b = lz_rb_to_operand(right, type.dtype, left);

    lz_rb_call call;
    lz_rb_begin_in(&call, type.family);
    lz_array *result = lz_matmul(lz_rb_operand_input(&call, &a), lz_rb_operand_input(&call, &b));
    RB_GC_GUARD(a.object);
    RB_GC_GUARD(b.object);
    return lz_rb_return(&call, result);
}

static VALUE core_matmul(VALUE core, VALUE class, VALUE left, VALUE right)
{
    return matmul(lz_rb_type_of(class), left, right);
}

/* A pair that holds a NaN counts as 0, but the NaN that is 0 times Infinity stays. */
static lz_array *without_nan(lz_rb_call *call, lz_array *a, lz_array *b, lz_array *product)
{
    lz_array *skipped = lz_rb_hold(
        call, lz_logical_or(lz_rb_hold(call, lz_isnan(a)), lz_rb_hold(call, lz_isnan(b))));
    return lz_rb_hold(call, lz_where(skipped, lz_rb_hold(call, lz_int(0)), product));
}

static VALUE sum_of_products(VALUE left, VALUE right, const lz_rb_reduction *how)
{
    lz_dtype dtype = lz_rb_upcast(lz_rb_get(left)->dtype, right);
    lz_rb_operand first = lz_rb_to_operand(left, dtype, Qnil);
    lz_rb_operand second = lz_rb_to_operand(right, dtype, Qnil);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *a = lz_rb_operand_input(&call, &first), *b = lz_rb_operand_input(&call, &second);
    lz_array *product = lz_rb_hold(&call, lz_multiply(a, b));
    if (how->nan && lz_dtype_kind(dtype) >= LZ_KIND_FLOAT)
        product = without_nan(&call, a, b, product);
    unsigned flags = how->keepdims ? LZ_KEEPDIMS : 0;
    return lz_rb_return_reduced(&call,
                                lz_sum(product, how->axes.count, how->axes.axes, dtype, flags));
}

/* mulsum(other, ...) takes what `sum` does, and keeps the class of the product. */
static VALUE narray_mulsum(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 1, UNLIMITED_ARGUMENTS);
    VALUE other = argv[0];
    if (!lz_rb_is_narray(other))
        rb_raise(rb_eTypeError, "mulsum takes an NArray, not %" PRIsVALUE, rb_obj_class(other));
    const lz_rb_narray *array = lz_rb_get_reducible(self);
    int rank = array->rank, gained = lz_ndim(lz_rb_get_reducible(other)->handle) - rank;
    gained = gained > 0 ? gained : 0;
    lz_rb_reduction how =
        lz_rb_to_reduction(rank + gained, array->marked_axes << gained, argc - 1, argv + 1);
    return sum_of_products(self, other, &how);
}

/* Numo lets a summed axis of length 1 broadcast. */
static bool stretches(const lz_array *a, const lz_array *b)
{
    int64_t left = lz_shape(a)[lz_ndim(a) - 1];
    int64_t right = lz_shape(b)[lz_ndim(b) == 1 ? 0 : lz_ndim(b) - 2];
    return (left == 1) != (right == 1);
}

static VALUE narray_dot(VALUE self, VALUE other)
{
    lz_rb_type type = lz_rb_type_like(lz_rb_get(self));
    if (!lz_rb_is_narray(other))
        other = lz_rb_cast(other, type, self);
    const lz_array *a = lz_rb_get(self)->handle, *b = lz_rb_get(other)->handle;
    if (lz_ndim(a) == 1 && lz_ndim(b) == 1) {
        lz_rb_get_reducible(self);
        lz_rb_get_reducible(other);
        return sum_of_products(self, other, &(lz_rb_reduction){.axes = {1, {0}}});
    }
    if (lz_ndim(a) == 0 || lz_ndim(b) == 0 || stretches(a, b))
        return rb_funcall(self, rb_intern("broadcast_dot"), 1, other);
    type.dtype = lz_rb_upcast(type.dtype, other);
    return matmul(type, self, other);
}

/* out = alpha * a.dot(b) + beta * out, for a strided `out`. */
static VALUE core_gemm(VALUE core, VALUE alpha, VALUE a, VALUE b, VALUE beta, VALUE out)
{
    enum { OPERANDS = 4 };
    const VALUE objects[OPERANDS] = {alpha, a, b, beta};
    lz_dtype dtype = lz_rb_get(out)->dtype;
    lz_rb_operand operands[OPERANDS];
    for (int position = 0; position < OPERANDS; position++)
        operands[position] = lz_rb_to_operand(objects[position], dtype, out);
    lz_rb_narray *target = lz_rb_get_writable(out);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *inputs[OPERANDS];
    for (int position = 0; position < OPERANDS; position++)
        inputs[position] = lz_rb_operand_input(&call, &operands[position]);
    lz_gemm(inputs[0], inputs[1], inputs[2], inputs[3], lz_rb_input(&call, target));
    lz_rb_owner(target)->writes++;
    for (int position = 0; position < OPERANDS; position++)
        RB_GC_GUARD(operands[position].object);
    lz_rb_end(&call);
    return out;
}

void lz_rb_init_linalg(void)
{
    VALUE products = rb_define_module_under(lz_rb_module, "Products");
    rb_define_method(products, "mulsum", narray_mulsum, -1);
    rb_define_method(products, "dot", narray_dot, 1);
    rb_define_singleton_method(lz_rb_core, "matmul", core_matmul, 3);
    rb_define_singleton_method(lz_rb_core, "gemm", core_gemm, 5);
}
