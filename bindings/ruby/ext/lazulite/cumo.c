/* Cumo's classes. They differ from Numo's in one rule: an element, or a reduction that leaves no
 * axis, is an array of no dimensions, so that asking for one does not wait for the device. */
#include "native.h"

#include <dlfcn.h>

/* Cumo's switch back to Numo's rule. */
static atomic_bool is_compatible;

bool lz_rb_gives_numbers(lz_rb_family family)
{
    return family == LZ_RB_NUMO || is_compatible;
}

static VALUE core_define_cumo(VALUE core, VALUE space)
{
    lz_rb_define_family(LZ_RB_CUMO, space,
                        rb_define_class_under(space, "NArray", lz_rb_narray_class));
    return Qnil;
}

static VALUE core_is_compatible(VALUE core)
{
    return lz_rb_boolean(is_compatible);
}

/* Returns the mode before. */
static VALUE core_set_compatible(VALUE core, VALUE flag)
{
    return lz_rb_boolean(atomic_exchange(&is_compatible, RTEST(flag)));
}

static VALUE narray_extract(VALUE self)
{
    const lz_rb_narray *array = lz_rb_get(self);
    if (array->rank > 0 || !lz_rb_gives_numbers(array->family))
        return self;
    return lz_rb_get_element(self, 0, NULL);
}

static VALUE core_trim(VALUE core)
{
    lz_device_trim(lz_rb_device_like(Qnil));
    lz_rb_check();
    return Qnil;
}

/* A function of the CUDA driver, which the library has opened if the default device is CUDA's. */
static void *driver_function(const char *name)
{
    lz_rb_device_like(Qnil);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!driver)
        return NULL;
    void *function = dlsym(driver, name);
    dlclose(driver);
    return function;
}

/* 0 with no driver, as in CUDA. */
static VALUE core_driver_version(VALUE core)
{
    int (*get)(int *) = (int (*)(int *))driver_function("cuDriverGetVersion");
    int version = 0;
    return INT2NUM(get && get(&version) == 0 ? version : 0);
}

/* nil if the driver does not give it. */
static VALUE core_device_attribute(VALUE core, VALUE attribute, VALUE device)
{
    int (*get)(int *, int, int) = (int (*)(int *, int, int))driver_function("cuDeviceGetAttribute");
    int value = 0;
    return get && get(&value, NUM2INT(attribute), NUM2INT(device)) == 0 ? INT2NUM(value) : Qnil;
}

void lz_rb_init_cumo(void)
{
    rb_define_method(lz_rb_narray_class, "extract", narray_extract, 0);
    rb_define_singleton_method(lz_rb_core, "define_cumo", core_define_cumo, 1);
    rb_define_singleton_method(lz_rb_core, "compatible?", core_is_compatible, 0);
    rb_define_singleton_method(lz_rb_core, "set_compatible", core_set_compatible, 1);
    rb_define_singleton_method(lz_rb_core, "trim", core_trim, 0);
    rb_define_singleton_method(lz_rb_core, "driver_version", core_driver_version, 0);
    rb_define_singleton_method(lz_rb_core, "device_attribute", core_device_attribute, 2);
}
