/* Named regions. */
#include "profiler/common.h"

#include <pthread.h>
#include <unistd.h>

DEVICE_TEST(work_belongs_to_the_innermost_region_that_recorded_it)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_ones(1000);
    lz_profile *profile = start_profile();
    lz_region_begin("outer");
    launch_in("inner", x);
    launch_in(NULL, x);
    launch_in("inner", x);
    lz_region_end();
    launch_in(NULL, x);
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, "inner")->calls, 2);
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, "outer")->calls, 1);
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, NULL)->calls, 1);
    ck_assert_double_gt(row_at(summary, LZ_ROW_REGION, "outer")->seconds,
                        row_at(summary, LZ_ROW_REGION, "inner")->seconds);
}

HOST_TEST(a_region_that_reenters_counts_its_time_once)
{
    enum { DEPTH = 300 };
    lz_profile *profile = start_profile();
    for (int i = 0; i < DEPTH; i++)
        lz_region_begin(i % 2 ? "odd" : "even");
    usleep(2000);
    for (int i = 0; i < DEPTH; i++)
        lz_region_end();
    const lz_profile_summary *summary = stop_profile(profile);
    const lz_profile_row *row = row_at(summary, LZ_ROW_REGION, "odd");
    ck_assert_int_eq(row->calls, DEPTH / 2);
    ck_assert_double_ge(row->seconds, 0.002);
    ck_assert_double_le(row->seconds, summary->wall_seconds);
    assert_holds(checked("trace", text_of(profile, LZ_PROFILE_TRACE)), "'even' at None: 150.");
}

DEVICE_TEST(a_region_may_outlast_a_profile_at_either_end)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_ones(1000);
    char name[] = "around";
    lz_region_begin(name);
    name[0] = '?';
    lz_profile *profile = start_profile();
    launch_in(NULL, x);
    lz_region_begin("unfinished");
    const lz_profile_summary *summary = stop_profile(profile);
    assert_ok(lz_region_end());
    assert_ok(lz_region_end());
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, "around")->calls, 1);
    ck_assert_double_eq_tol(row_at(summary, LZ_ROW_REGION, "around")->seconds,
                            summary->wall_seconds, 1e-9);
    ck_assert_int_eq(row_at(summary, LZ_ROW_REGION, "unfinished")->calls, 1);
    checked("trace", text_of(profile, LZ_PROFILE_TRACE));
}

static void *leave_one_open(void *status)
{
    *(lz_status *)status = lz_region_end();
    lz_region_begin("left open");
    return NULL;
}

HOST_TEST(regions_belong_to_their_thread_and_end_with_it)
{
    lz_profile *profile = start_profile();
    lz_region_begin("main");
    lz_status status = LZ_OK;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, leave_one_open, &status), 0);
    pthread_join(thread, NULL);
    assert_ok(lz_region_end());
    ck_assert_int_eq(status, LZ_ERROR_VALUE);
    ck_assert_int_eq(row_at(stop_profile(profile), LZ_ROW_REGION, "left open")->calls, 1);
    ck_assert_int_eq(stop_profile(start_profile())->row_count, 0);
}

HOST_TEST(misuse_of_a_region_is_an_error)
{
    lz_region_end();
    assert_error(LZ_ERROR_VALUE, "lz_region_end", "no region is open");
    lz_region_begin(NULL);
    assert_error(LZ_ERROR_VALUE, "lz_region_begin", "NULL");
    lz_region_begin("");
    assert_error(LZ_ERROR_VALUE, "lz_region_begin", "empty");
}
