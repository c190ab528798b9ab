/* The profiler on CUDA, against the stand-in for the driver, whose clock is simulated. */
#include "device/staging.h"
#include "profiler/common.h"

#include <pthread.h>
#include <unistd.h>

static stand_in_state *stand_in;

static void install_with_tools(void)
{
    stand_in = use_stand_in();
    stand_in->kernel_nanoseconds = 700;
}

FRESH_HOST_TEST(cuda_times_come_from_events_with_no_wait_for_each_kernel)
{
    enum { LAUNCHES = 2000 };
    install_with_tools();
    lz_array *x = stored_ones(1000);
    launch_in(NULL, x);
    ck_assert_int_eq(stand_in->events, 0);
    lz_profile *profile = start_profile();
    int waits = stand_in->waits;
    for (int i = 0; i < 200; i++)
        launch_in("step", x);
    ck_assert_int_eq(stand_in->waits, waits);
    for (int i = 200; i < LAUNCHES; i++)
        launch_in("step", x);
    ck_assert_int_le(stand_in->waits - waits, LAUNCHES / 50);
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_double_eq_tol(row_at(summary, LZ_ROW_KERNEL, "step")->seconds, LAUNCHES * 700e-9,
                            1e-9);
    ck_assert_double_gt(summary->timer_seconds, 0);
    ck_assert_double_lt(summary->timer_seconds, summary->parts[LZ_PART_LAUNCHING]);
    ck_assert_int_le(stand_in->events, 600);
    ck_assert_int_eq(stand_in->calls_without_context, 0);
    assert_holds(checked("trace", text_of(profile, LZ_PROFILE_TRACE)),
                 "device 'mul_add_tanh' at 'step': 2000.");
}

/* ---- Waiting is never charged to a copy ---- */

enum { STALL_MICROSECONDS = 30000 };

static void *end_the_stall(void *unused)
{
    while (stand_in->waiting == 0)
        usleep(100);
    usleep(STALL_MICROSECONDS);
    stand_in->stalled = false;
    return unused;
}

static pthread_t stall_the_device(void)
{
    pthread_t thread;
    stand_in->stalled = true;
    ck_assert_int_eq(pthread_create(&thread, NULL, end_the_stall, NULL), 0);
    return thread;
}

/* The parts add up, so what is waiting cannot also be in the transfers. */
static void assert_stall_is_waiting(lz_profile *profile, pthread_t stall, lz_profile_kind kind)
{
    pthread_join(stall, NULL);
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_double_ge(summary->parts[LZ_PART_WAITING], STALL_MICROSECONDS * 1e-6);
    if (kind != LZ_ROW_KERNEL)
        ck_assert_double_eq_tol(row_at(summary, kind, NULL)->seconds,
                                summary->parts[LZ_PART_TRANSFERS], 1e-8);
}

FRESH_HOST_TEST(a_download_behind_a_kernel_is_waiting)
{
    install_with_tools();
    lz_array *x = stored_ones(100000);
    lz_profile *profile = start_profile();
    pthread_t stall = stall_the_device();
    assert_ok(lz_read(lz_negative(x), test_alloc(100000, sizeof(float)), 100000 * sizeof(float)));
    assert_stall_is_waiting(profile, stall, LZ_ROW_DOWNLOAD);
    ck_assert_double_ge(row_at(stop_profile(profile), LZ_ROW_DOWNLOAD, NULL)->blocked_seconds,
                        STALL_MICROSECONDS * 1e-6);
}

FRESH_HOST_TEST(an_upload_behind_a_full_queue_is_waiting)
{
    enum { LENGTH = LZ_STAGING_BLOCK_BYTES };
    install_with_tools();
    void *bytes = test_alloc(LENGTH, 1);
    lz_device *cuda = lz_default_device();
    lz_profile *profile = start_profile();
    pthread_t stall = stall_the_device();
    for (int i = 0; i <= LZ_STAGING_RING_BLOCKS; i++)
        lz_release(lz_from_host(cuda, LZ_UINT8, SHAPE(LENGTH), bytes));
    assert_stall_is_waiting(profile, stall, LZ_ROW_UPLOAD);
}

FRESH_HOST_TEST(a_launch_behind_a_full_queue_is_waiting)
{
    install_with_tools();
    lz_array *x = stored_ones(1000);
    lz_profile *profile = start_profile();
    pthread_t stall = stall_the_device();
    for (int i = 0; i < 1000; i++)
        launch_in(NULL, x);
    assert_stall_is_waiting(profile, stall, LZ_ROW_KERNEL);
}

FRESH_HOST_TEST(a_driver_that_gives_no_times_harms_nothing_and_is_told)
{
    install_with_tools();
    lz_array *x = stored_ones(1000);
    lz_profile *profile = start_profile();
    const char *const functions[] = {"cuEventCreate", "cuEventRecord", "cuEventElapsedTime"};
    for (int i = 0; i < 3; i++) {
        make_fail(functions[i], CUDA_ERROR_OUT_OF_MEMORY);
        launch_in(NULL, x);
    }
    const lz_profile_summary *summary = stop_profile(profile);
    assert_ok(lz_error_code());
    ck_assert_int_eq(calls_of(summary, LZ_ROW_KERNEL), 3);
    ck_assert_int_eq(summary->untimed, 3);
    assert_holds(text_of(profile, LZ_PROFILE_REPORT), "3 device times");
}

/* ---- Nsight ---- */

FRESH_HOST_TEST(the_outermost_profile_drives_the_cuda_profiler)
{
    install_with_tools();
    lz_profile *outer = start_profile();
    ck_assert_str_eq(stand_in->tool_log, "");
    lz_default_device();
    ck_assert_str_eq(stand_in->tool_log, "start ");
    stop_profile(start_profile());
    ck_assert_str_eq(stand_in->tool_log, "start ");
    stop_profile(outer);
    stop_profile(outer);
    stop_profile(start_profile());
    ck_assert_str_eq(stand_in->tool_log, "start stop start stop ");
    ck_assert_int_eq(stand_in->calls_without_context, 0);
}

FRESH_HOST_TEST(regions_are_nvtx_ranges_with_or_without_a_profile)
{
    install_with_tools();
    lz_region_begin("epoch");
    lz_region_begin("batch");
    lz_region_end();
    lz_region_end();
    lz_region_end();
    assert_error(LZ_ERROR_VALUE, "no region is open");
    ck_assert_str_eq(stand_in->tool_log, "epoch batch pop pop ");
}
