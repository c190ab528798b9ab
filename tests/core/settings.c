/* Options, the environment, and counters. */
#include "base/options.h"
#include "core/common.h"

#include <stdlib.h>
#include <string.h>

static int64_t bytes_meant_by(const char *text)
{
    assert_ok(lz_set_option("memory_limit", text));
    ck_assert_str_eq(lz_option("memory_limit"), text);
    return lz_option_number(LZ_OPTION_MEMORY_LIMIT);
}

HOST_TEST(sizes_take_binary_units_in_either_case)
{
    ck_assert_int_eq(bytes_meant_by("1000"), 1000);
    ck_assert_int_eq(bytes_meant_by("3k"), 3 << 10);
    ck_assert_int_eq(bytes_meant_by("512M"), 512 << 20);
    ck_assert_int_eq(bytes_meant_by("2G"), (int64_t)2 << 30);
    ck_assert_int_eq(bytes_meant_by("8388607T"), (int64_t)8388607 << 40);
}

HOST_TEST(a_bad_value_lists_the_valid_ones_and_changes_nothing)
{
    static const char *const cases[][3] = {
        {"fusion", "maybe", "0 or 1"},          {"fusion", "", "0 or 1"},
        {"memory_limit", "1.5G", "512M"},       {"memory_limit", "-1", "512M"},
        {"memory_limit", "8388608T", "512M"},   {"cache_limit", "99999999999999999999", "512M"},
        {"threads", " 2", "a whole number"},    {"threads", "2147483648", "a whole number"},
        {"opencl_loops", "fast", "gpu or cpu"}, {"fallback", "never", "allow or error"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char before[LZ_OPTION_TEXT_SIZE];
        snprintf(before, sizeof before, "%s", lz_option(cases[i][0]));
        assert_failed(lz_set_option(cases[i][0], cases[i][1]), LZ_ERROR_VALUE, "lz_set_option",
                      cases[i][0], cases[i][1], cases[i][2]);
        ck_assert_str_eq(lz_option(cases[i][0]), before);
    }
    lz_set_option("cache_dir", memset(test_alloc(2000, 1), 'a', 1999));
    assert_error(LZ_ERROR_VALUE, "at most 1023 bytes");
}

HOST_TEST(an_unknown_name_lists_the_known_ones)
{
    assert_failed(lz_set_option("fuson", "1"), LZ_ERROR_VALUE, "\"fuson\"", "device, fusion",
                  "opencl_loops");
    assert_refused(lz_option("%s%n"), LZ_ERROR_VALUE, "lz_option", "\"%s%n\"");
    ck_assert_int_eq(lz_stat("launch"), -1);
    assert_error(LZ_ERROR_VALUE, "lz_stat", "launches", "peak_bytes");
    ck_assert(!lz_option_name(-1) && !lz_stat_name(-1));
}

FRESH_HOST_TEST(a_fallback_is_counted_or_refused)
{
    unsetenv("LAZULITE_FALLBACK");
    assert_ok(lz_fallback_begin("polyfit"));
    lz_fallback_end(0);
    assert_ok(lz_set_option("fallback", "allow"));
    assert_ok(lz_fallback_begin("polyfit"));
    lz_fallback_end(0);
    assert_failed(lz_fallback_begin(NULL), LZ_ERROR_VALUE, "the name");
    assert_ok(lz_set_option("fallback", "error"));
    assert_failed(lz_fallback_begin("polyfit"), LZ_ERROR_UNSUPPORTED, "polyfit", "host");
    ck_assert_int_eq(lz_stat("fallbacks"), 2);
}

FRESH_HOST_TEST(options_start_from_the_environment)
{
    setenv("LAZULITE_DEVICE", "cpu", 1);
    setenv("LAZULITE_FUSION", "off", 1);
    setenv("LAZULITE_THREADS", "3", 1);
    setenv("LAZULITE_MEMORY_LIMIT", "", 1);
    setenv("XDG_CACHE_HOME", "/some/where", 1);
    unsetenv("LAZULITE_CACHE_DIR");
    ck_assert_str_eq(lz_option("cache_dir"), "/some/where/lazulite");
    ck_assert_str_eq(lz_option("memory_limit"), "0");
    ck_assert_ptr_nonnull(strstr(lz_device_description(lz_default_device()), "3 threads"));
    lz_ones(lz_default_device(), LZ_INT8, SHAPE(2));
    ck_assert_int_eq(lz_stat("launches"), 1);
}

FRESH_HOST_TEST(a_mistyped_variable_keeps_devices_from_starting_until_it_is_replaced)
{
    setenv("LAZULITE_MEMORY_LIMIT", "2 gigs", 1);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_refused(lz_device_get("cpu"), LZ_ERROR_VALUE, "LAZULITE_MEMORY_LIMIT", "\"2 gigs\"",
                       "512M or 2G");
    }
    assert_ok(lz_set_option("memory_limit", "2G"));
    ck_assert_ptr_nonnull(lz_device_get("cpu"));
}
