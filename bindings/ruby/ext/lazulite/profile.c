/* The profiler: running one, regions, and telling the library which line of Ruby is calling. */
#include "native.h"

#include <ruby/debug.h>
#include <string.h>

/* The gem's own calls nest less deeply than this. */
#define MAX_FRAMES 32

/* Most calls come within this many frames of the user's, and each frame costs a line look-up. */
#define NEAR_FRAMES 4

static VALUE source_folder;

/* The frame that the user's line has just been found to call, or 0. */
static VALUE last_callee;

static bool starts_with(VALUE text, const char *prefix, long length)
{
    return RSTRING_LEN(text) >= length && memcmp(RSTRING_PTR(text), prefix, (size_t)length) == 0;
}

static bool is_users(VALUE path)
{
    static const char builtin[] = "<internal:";
    return RB_TYPE_P(path, T_STRING) && !starts_with(path, builtin, sizeof builtin - 1) &&
           !starts_with(path, RSTRING_PTR(source_folder), RSTRING_LEN(source_folder));
}

static const char *search_frames(int limit, int *line)
{
    VALUE frames[MAX_FRAMES];
    int lines[MAX_FRAMES];
    int count = rb_profile_frames(0, limit, frames, lines);
    for (int depth = 0; depth < count; depth++) {
        VALUE path = rb_profile_frame_path(frames[depth]);
        if (lines[depth] > 0 && is_users(path)) {
            *line = lines[depth];
            last_callee = depth > 0 ? frames[depth - 1] : 0;
            return RSTRING_PTR(path);
        }
    }
    return NULL;
}

const char *lz_rb_locate(int *line)
{
    const char *path = source_folder ? search_frames(NEAR_FRAMES, line) : NULL;
    return path || !source_folder ? path : search_frames(MAX_FRAMES, line);
}

/* An operator goes by the library's name for it. Arithmetic casts its operands first, and the
 * profiler is to know those casts from the user's own. A method's name is not a new object. */
const char *lz_rb_callee(void)
{
    static const char *const arithmetic[][2] = {{"+", "add"},      {"-", "subtract"},
                                                {"*", "multiply"}, {"/", "divide"},
                                                {"%", "fmod"},     {"**", "pow"}};
    VALUE method = last_callee ? rb_profile_frame_method_name(last_callee) : Qnil;
    const char *name = RB_TYPE_P(method, T_STRING) ? RSTRING_PTR(method) : "";
    for (size_t i = 0; i < sizeof arithmetic / sizeof *arithmetic; i++)
        if (strcmp(name, arithmetic[i][0]) == 0)
            return arithmetic[i][1];
    return rb_isalpha(name[0]) ? name : NULL;
}

/* Lines of the files under `folder` are never the ones to look at. */
static VALUE core_skip_frames_in(VALUE core, VALUE folder)
{
    StringValue(folder);
    source_folder = rb_str_new_frozen(folder);
    return Qnil;
}

static void free_profile(void *profile)
{
    lz_profile_free(profile);
}

static const rb_data_type_t profile_type = {
    .wrap_struct_name = "Lazulite::Profile",
    .function = {.dfree = free_profile},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

static lz_profile *profile_of(VALUE object)
{
    return rb_check_typeddata(object, &profile_type);
}

static VALUE core_start_profile(VALUE core)
{
    VALUE type = rb_const_get(lz_rb_module, rb_intern("Profile"));
    VALUE object = TypedData_Wrap_Struct(type, &profile_type, NULL);
    RTYPEDDATA_DATA(object) = lz_profile_start();
    lz_rb_check();
    return object;
}

static VALUE core_stop_profile(VALUE core, VALUE object)
{
    lz_profile_stop(profile_of(object));
    lz_rb_check();
    return object;
}

static VALUE profile_report(VALUE self)
{
    return lz_rb_take_text(lz_profile_text(profile_of(self), LZ_PROFILE_REPORT));
}

static VALUE profile_trace(VALUE self)
{
    return lz_rb_take_text(lz_profile_text(profile_of(self), LZ_PROFILE_TRACE));
}

static VALUE core_profile_json(VALUE core, VALUE object)
{
    return lz_rb_take_text(lz_profile_text(profile_of(object), LZ_PROFILE_JSON));
}

static VALUE profile_save_trace(VALUE self, VALUE name)
{
    VALUE path = lz_rb_to_path(name);
    lz_profile_save(profile_of(self), LZ_PROFILE_TRACE, RSTRING_PTR(path));
    RB_GC_GUARD(path);
    lz_rb_check();
    return self;
}

static VALUE core_begin_region(VALUE core, VALUE name)
{
    lz_rb_keep_native_thread();
    lz_region_begin(StringValueCStr(name));
    lz_rb_check();
    return Qnil;
}

static VALUE core_end_region(VALUE core)
{
    lz_region_end();
    lz_rb_check();
    return Qnil;
}

void lz_rb_init_profile(void)
{
    rb_gc_register_address(&source_folder);
    VALUE type = rb_define_class_under(lz_rb_module, "Profile", rb_cObject);
    rb_undef_alloc_func(type);
    rb_define_method(type, "report", profile_report, 0);
    rb_define_method(type, "trace", profile_trace, 0);
    rb_define_method(type, "save_trace", profile_save_trace, 1);

    rb_define_singleton_method(lz_rb_core, "skip_frames_in", core_skip_frames_in, 1);
    rb_define_singleton_method(lz_rb_core, "start_profile", core_start_profile, 0);
    rb_define_singleton_method(lz_rb_core, "stop_profile", core_stop_profile, 1);
    rb_define_singleton_method(lz_rb_core, "profile_json", core_profile_json, 1);
    rb_define_singleton_method(lz_rb_core, "begin_region", core_begin_region, 1);
    rb_define_singleton_method(lz_rb_core, "end_region", core_end_region, 0);
}
