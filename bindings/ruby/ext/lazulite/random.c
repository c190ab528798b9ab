/* Filling an array with random numbers. */
#include "native.h"

/* Like Numo, a program that never calls srand draws the same numbers in every run. */
#define DEFAULT_SEED 0

static lz_generator *generator;

typedef lz_array *distribution(lz_generator *, lz_device *, lz_dtype, int, const int64_t *);

/* self = draws * factor + offset */
static VALUE fill_with_floats(VALUE self, distribution *draw, VALUE offset, VALUE factor)
{
    lz_dtype dtype = lz_rb_get(self)->dtype;
    lz_rb_operand shift = lz_rb_to_operand(offset, dtype, self);
    lz_rb_operand scale = lz_rb_to_operand(factor, dtype, self);
    lz_rb_narray *array = lz_rb_get_writable(self);
    lz_rb_shape shape = lz_rb_shape_of(array->handle);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *values = lz_rb_hold(
        &call, draw(generator, lz_device_of(array->handle), dtype, shape.rank, shape.lengths));
    if (factor != INT2FIX(1))
        values = lz_rb_hold(&call, lz_multiply(values, lz_rb_operand_input(&call, &scale)));
    if (offset != INT2FIX(0))
        values = lz_rb_hold(&call, lz_add(values, lz_rb_operand_input(&call, &shift)));
    lz_rb_store(&call, array, values);
    RB_GC_GUARD(shift.object);
    RB_GC_GUARD(scale.object);
    lz_rb_end(&call);
    return self;
}

/* rand, rand(high) or rand(low, high), where `high` is left out. */
static VALUE float_rand(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 0, 2);
    if (argc == 2 && RTEST(argv[1]))
        return fill_with_floats(self, lz_random_uniform, argv[0],
                                rb_funcall(argv[1], '-', 1, argv[0]));
    return fill_with_floats(self, lz_random_uniform, INT2FIX(0), argc > 0 ? argv[0] : INT2FIX(1));
}

/* rand_norm(mean = 0, deviation = 1) */
static VALUE float_rand_norm(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 0, 2);
    return fill_with_floats(self, lz_random_normal, argc > 0 ? argv[0] : INT2FIX(0),
                            argc > 1 ? argv[1] : INT2FIX(1));
}

/* rand(high) or rand(low, high), where `high` is left out. */
static VALUE integer_rand(int argc, VALUE *argv, VALUE self)
{
    rb_check_arity(argc, 1, 2);
    bool has_low = argc == 2 && RTEST(argv[1]);
    VALUE low = has_low ? rb_to_int(argv[0]) : INT2FIX(0), high = rb_to_int(argv[has_low]);
    if (!RTEST(rb_funcall(low, '<', 1, high)))
        rb_raise(rb_eArgError, "there is no integer in %" PRIsVALUE "...%" PRIsVALUE, low, high);
    lz_dtype dtype = lz_rb_get(self)->dtype;
    lz_rb_operand lowest = lz_rb_to_operand(low, dtype, self);
    lz_rb_operand highest = lz_rb_to_operand(rb_funcall(high, '-', 1, INT2FIX(1)), dtype, self);
    lz_rb_narray *array = lz_rb_get_writable(self);
    lz_rb_shape shape = lz_rb_shape_of(array->handle);

    lz_rb_call call;
    lz_rb_begin(&call);
    lz_array *draws = lz_random_integers(generator, lz_device_of(array->handle), dtype, shape.rank,
                                         shape.lengths, lz_rb_operand_input(&call, &lowest),
                                         lz_rb_operand_input(&call, &highest), LZ_ENDPOINT);
    lz_rb_store(&call, array, lz_rb_hold(&call, draws));
    lz_rb_end(&call);
    return self;
}

/* Returns the previous seed. */
static VALUE core_seed(VALUE core, VALUE number)
{
    uint64_t seed = NUM2ULL(number), previous = 0, position;
    lz_generator_state(generator, &previous, &position);
    lz_generator_set_state(generator, seed, 0);
    lz_rb_check();
    return ULL2NUM(previous);
}

void lz_rb_init_random(void)
{
    generator = lz_generator_new(DEFAULT_SEED);
    lz_rb_check();
    VALUE floats = rb_define_module_under(lz_rb_module, "RealFloating");
    rb_define_method(floats, "rand", float_rand, -1);
    rb_define_method(floats, "rand_norm", float_rand_norm, -1);
    rb_define_method(rb_define_module_under(lz_rb_module, "Integral"), "rand", integer_rand, -1);
    rb_define_singleton_method(lz_rb_core, "seed", core_seed, 1);
}
