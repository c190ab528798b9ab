/* The report, the JSON and the trace. */
#include "inspect/profile/quote.h"
#include "profiler/common.h"

static lz_profile *profile_of_steps(const char *region, int steps)
{
    lz_array *x = stored_ones(1000);
    launch_in(NULL, x);
    lz_profile *profile = start_profile();
    for (int i = 0; i < steps; i++)
        launch_in(region, x);
    stop_profile(profile);
    return profile;
}

DEVICE_TEST(the_trace_has_both_tracks_and_an_arrow_for_each_launch)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_ones(1000);
    lz_profile *profile = start_profile();
    for (int i = 0; i < 300; i++)
        launch_in("step", x);
    read_doubles(counting_array(LZ_FLOAT32, SHAPE(100000)));
    stop_profile(profile);
    const char *facts = checked("trace", text_of(profile, LZ_PROFILE_TRACE));
    assert_holds(facts, "host track: 1.");
    assert_holds(facts, "device track: 1.");
    assert_holds(facts, "host 'lz_eval' at 'step': 300.");
    assert_holds(facts, "device 'mul_add_tanh' at 'step': 300.");
    assert_holds(facts, "arrow from mul_add_tanh to mul_add_tanh: 300.");
    assert_holds(facts, "arrow from upload to upload: 1.");
    assert_holds(facts, "arrow from download to download: 1.");
    assert_holds(facts, "dropped 0");
}

DEVICE_TEST(a_full_trace_drops_its_end_and_says_so)
{
    skip_if_small_work_is_on_host();
    assert_ok(lz_set_option("profile_spans", "100"));
    lz_profile *profile = profile_of_steps("step", 300);
    const lz_profile_summary *summary = lz_profile_summarize(profile);
    ck_assert_int_ge(summary->dropped_spans, (5 * 300) - 100);
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, "step")->calls, 300);
    assert_holds(checked("trace", text_of(profile, LZ_PROFILE_TRACE)), "span: 100.");
    assert_holds(text_of(profile, LZ_PROFILE_REPORT), "spans from the end of the trace");
}

DEVICE_TEST(the_json_has_what_the_summary_has)
{
    skip_if_small_work_is_on_host();
    const char *facts = checked("summary", text_of(profile_of_steps("step", 3), LZ_PROFILE_JSON));
    assert_holds(facts, "keys wall_seconds parts timer_seconds bound verdict where cause "
                        "dropped_spans dropped_rows "
                        "dropped_places untimed devices rows\n");
    assert_holds(facts,
                 "parts user recording planning compiling launching transfers waiting setup\n");
    assert_holds(facts, "kernel 'mul_add_tanh' 'step' 3 24000\n");
    assert_holds(facts, "region 'step' None 3 0\n");
}

DEVICE_TEST(the_report_has_the_parts_the_device_and_the_rows)
{
    skip_if_small_work_is_on_host();
    const char *report = text_of(profile_of_steps("step", 3), LZ_PROFILE_REPORT);
    const char *const parts[] = {"\nBound by ",
                                 "your code",
                                 "recording",
                                 "planning",
                                 "compiling",
                                 "launching",
                                 "transfers",
                                 "waiting for the device",
                                 "busy",
                                 "idle",
                                 "GB/s",
                                 " 24.0 kB ",
                                 "mul_add_tanh        3 ",
                                 " 6  lz_tanh  step\n",
                                 lz_device_name(device)};
    for (int i = 0; i < COUNT_OF(parts); i++)
        assert_holds(report, parts[i]);
}

DEVICE_TEST(names_and_paths_stay_text)
{
    skip_if_small_work_is_on_host();
    pretend_to_be_at(HOSTILE, 3);
    lz_profile *profile = profile_of_steps(HOSTILE, 1);
    const char *facts = checked("summary", text_of(profile, LZ_PROFILE_JSON));
    assert_holds(facts, "kernel 'mul_add_tanh' '" HOSTILE_PARSED ":3' 1");
    assert_holds(facts, "region '" HOSTILE_PARSED "' None 1");
    facts = checked("trace", text_of(profile, LZ_PROFILE_TRACE));
    assert_holds(facts, "host '" HOSTILE_PARSED "' at None: 1.");
    assert_holds(facts, "device 'mul_add_tanh' at '" HOSTILE_PARSED ":3': 1.");
    assert_holds(text_of(profile, LZ_PROFILE_REPORT), HOSTILE_SHOWN ":3\n");
    ck_assert_ptr_null(strchr(text_of(profile, LZ_PROFILE_REPORT), '\x1B'));
}

HOST_TEST(bytes_that_are_not_utf8_become_replacement_characters)
{
#define REPLACED "\xEF\xBF\xBD"
    static const char *const cases[][2] = {
        {"\xC0\xA2", REPLACED REPLACED},                           /* an overlong quote */
        {"\xED\xA0\x80", REPLACED REPLACED REPLACED},              /* a surrogate */
        {"\xF4\x90\x80\x80", REPLACED REPLACED REPLACED REPLACED}, /* past U+10FFFF */
        {"\xE2\x82", REPLACED REPLACED},                           /* cut short */
        {"\xC3\"", REPLACED "\\\""},
        {"\xE2\x82\xAC\xF4\x8F\xBF\xBF", "\xE2\x82\xAC\xF4\x8F\xBF\xBF"},
        {"\xC2\x9B\xE2\x80\xA8\t", "\\u009b\\u2028\\u0009"},
    };
#undef REPLACED
    for (int i = 0; i < COUNT_OF(cases); i++) {
        lz_quoted quoted = lz_quote(cases[i][0], LZ_FOR_JSON);
        ck_assert_str_eq(quoted.text, cases[i][1]);
    }
}

DEVICE_TEST(a_trace_that_cannot_be_written_is_an_error_and_loses_nothing)
{
    lz_profile *profile = profile_of_steps("step", 3);
    const char *folder = test_folder();
    lz_profile_save(profile, LZ_PROFILE_TRACE, path_in(folder, "missing/trace.json"));
    assert_error(LZ_ERROR_IO, "lz_profile_save", "missing/trace.json", "No such file");
    lz_profile_save(profile, LZ_PROFILE_TRACE, folder);
    assert_error(LZ_ERROR_IO, "directory");
    char *path = path_in(folder, "trace.json");
    assert_ok(lz_profile_save(profile, LZ_PROFILE_TRACE, path));
    ck_assert(strcmp(file_contents(path, NULL), text_of(profile, LZ_PROFILE_TRACE)) == 0);
}
