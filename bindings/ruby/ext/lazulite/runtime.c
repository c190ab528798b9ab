/* Evaluation, counters, options, devices and the set-up. */
#include "native.h"

static VALUE core_eval(VALUE core, VALUE list)
{
    lz_rb_inputs inputs = lz_rb_acquire_inputs(list);
    int64_t largest = 0;
    for (int i = 0; i < inputs.count; i++) {
        int64_t bytes = lz_rb_bytes_of(inputs.handles[i]);
        largest = bytes > largest ? bytes : largest;
    }
    lz_eval(inputs.count, inputs.handles);
    lz_rb_release_inputs(&inputs);
    lz_rb_check();
    lz_rb_pace_after_eval(largest);
    return Qnil;
}

static VALUE copy_text(const char *text)
{
    lz_rb_check();
    return rb_utf8_str_new_cstr(text);
}

static VALUE core_explain(VALUE core, VALUE list, VALUE as_dot)
{
    lz_rb_inputs inputs = lz_rb_acquire_inputs(list);
    char *text =
        lz_explain(inputs.count, inputs.handles, RTEST(as_dot) ? LZ_EXPLAIN_DOT : LZ_EXPLAIN_TEXT);
    lz_rb_release_inputs(&inputs);
    return lz_rb_take_text(text);
}

static VALUE lazulite_sync(VALUE module)
{
    lz_sync();
    lz_rb_check();
    lz_rb_pace_collector(0);
    return Qnil;
}

static VALUE lazulite_stats(VALUE module)
{
    VALUE stats = rb_hash_new();
    const char *name;
    for (int position = 0; (name = lz_stat_name(position)); position++)
        rb_hash_aset(stats, ID2SYM(rb_intern(name)), LL2NUM(lz_stat(name)));
    return stats;
}

static VALUE lazulite_reset_peak(VALUE module)
{
    lz_reset_peak();
    return Qnil;
}

static VALUE core_option(VALUE core, VALUE name)
{
    return copy_text(lz_option(StringValueCStr(name)));
}

static VALUE lazulite_options(VALUE module)
{
    VALUE options = rb_hash_new();
    const char *name;
    for (int position = 0; (name = lz_option_name(position)); position++)
        rb_hash_aset(options, ID2SYM(rb_intern(name)), copy_text(lz_option(name)));
    return options;
}

static VALUE core_set_option(VALUE core, VALUE name, VALUE value)
{
    StringValue(name);
    StringValue(value);
    lz_set_option(StringValueCStr(name), StringValueCStr(value));
    lz_rb_check();
    return Qnil;
}

static VALUE lazulite_device(VALUE module)
{
    return rb_utf8_str_new_cstr(lz_device_name(lz_rb_device_like(Qnil)));
}

static VALUE lazulite_devices(VALUE module)
{
    int count = lz_device_count();
    lz_rb_check();
    VALUE names = rb_ary_new();
    for (int position = 0; position < count; position++)
        rb_ary_push(names, copy_text(lz_device_name(lz_device_at(position))));
    return names;
}

lz_device *lz_rb_device_named(VALUE name)
{
    VALUE text = rb_str_new_frozen(rb_String(name));
    lz_device *device = lz_device_get(StringValueCStr(text));
    RB_GC_GUARD(text);
    lz_rb_check();
    return device;
}

static VALUE lazulite_set_device(VALUE module, VALUE name)
{
    lz_set_option("device", lz_device_name(lz_rb_device_named(name)));
    lz_rb_check();
    return name;
}

static VALUE hash_of_two(const char *first_key, VALUE first, const char *second_key, VALUE second)
{
    VALUE hash = rb_hash_new();
    rb_hash_aset(hash, ID2SYM(rb_intern(first_key)), first);
    rb_hash_aset(hash, ID2SYM(rb_intern(second_key)), second);
    return hash;
}

static VALUE lazulite_setup(VALUE module)
{
    bool ready = false;
    VALUE report = lz_rb_take_text(lz_setup_report(&ready));
    return hash_of_two("ready", lz_rb_boolean(ready), "report", report);
}

static VALUE lazulite_cache_usage(VALUE module)
{
    int64_t kernels = 0, bytes = 0;
    lz_cache_usage(&kernels, &bytes);
    lz_rb_check();
    return hash_of_two("kernels", LL2NUM(kernels), "bytes", LL2NUM(bytes));
}

static VALUE lazulite_clear_cache(VALUE module)
{
    lz_cache_clear();
    lz_rb_check();
    return Qnil;
}

void lz_rb_init_runtime(void)
{
    rb_define_const(lz_rb_module, "VERSION", rb_obj_freeze(rb_utf8_str_new_cstr(lz_version())));
    rb_define_singleton_method(lz_rb_module, "sync", lazulite_sync, 0);
    rb_define_singleton_method(lz_rb_module, "stats", lazulite_stats, 0);
    rb_define_singleton_method(lz_rb_module, "reset_peak", lazulite_reset_peak, 0);
    rb_define_singleton_method(lz_rb_module, "device", lazulite_device, 0);
    rb_define_singleton_method(lz_rb_module, "devices", lazulite_devices, 0);
    rb_define_singleton_method(lz_rb_module, "device=", lazulite_set_device, 1);
    rb_define_singleton_method(lz_rb_module, "options", lazulite_options, 0);
    rb_define_singleton_method(lz_rb_module, "setup", lazulite_setup, 0);
    rb_define_singleton_method(lz_rb_module, "cache_usage", lazulite_cache_usage, 0);
    rb_define_singleton_method(lz_rb_module, "clear_cache", lazulite_clear_cache, 0);
    rb_define_singleton_method(lz_rb_core, "eval", core_eval, 1);
    rb_define_singleton_method(lz_rb_core, "explain", core_explain, 2);
    rb_define_singleton_method(lz_rb_core, "option", core_option, 1);
    rb_define_singleton_method(lz_rb_core, "set_option", core_set_option, 2);
}
