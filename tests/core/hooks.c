/* The hooks of a language binding: when they are called, and that no lock is held then. */
#include "core/common.h"

static int blockings, collections, depth, deepest;
static lz_array *garbage;
static bool interrupt;

/* It would hang if the device's lock were held. */
static void use_the_library(void)
{
    lz_release(lz_zeros(device, LZ_INT8, NO_SHAPE));
}

static void blocking(void (*work)(void *argument), void *argument)
{
    use_the_library();
    blockings++;
    if (++depth > deepest)
        deepest = depth;
    work(argument);
    depth--;
}

/* As a finaliser may, it fails a call and leaves the error. */
static void collect(void)
{
    collections++;
    lz_release(garbage);
    garbage = NULL;
    lz_exp(NULL);
}

static bool interrupted(void)
{
    use_the_library();
    return interrupt;
}

static void install_hooks(void)
{
    blockings = collections = deepest = 0;
    interrupt = false;
    assert_ok(lz_set_hooks(&(lz_hooks){sizeof(lz_hooks), blocking, collect, interrupted}));
}

DEVICE_TEST(waits_go_through_the_blocking_hook_and_warm_launches_do_not)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_full(8, 1);
    stored(lz_negative(x));
    install_hooks();
    lz_array *y = stored(lz_negative(x));
    ck_assert_int_eq(blockings, 0);
    assert_filled(y, -1);
    ck_assert_int_eq(blockings, 1);
    assert_ok(lz_sync());
    ck_assert_int_eq(blockings, 2);
    ck_assert_int_eq(deepest, 1);
}

FRESH_DEVICE_TEST(compiles_and_long_work_on_cpu_go_through_the_blocking_hook)
{
    skip_unless_compiled();
    skip_if_small_work_is_on_host();
    install_hooks();
    stored_full(on_backend("cpu") ? LARGE : 8, 1);
    ck_assert_int_eq(blockings, 1);
}

DEVICE_TEST(a_full_device_calls_the_collector_and_goes_on)
{
    skip_if_simulated();
    install_hooks();
    leave_room(LARGE_BYTES);
    garbage = stored_full(LARGE, 1);
    ck_assert_int_eq(collections, 0);
    garbage = stored_full(LARGE, 2);
    ck_assert_int_eq(collections, 1);
    lz_array *x = lz_from_host(device, LZ_FLOAT32, SHAPE(LARGE), test_alloc(LARGE_BYTES, 1));
    ck_assert_int_eq(collections, 2);
    assert_filled(x, 0);

    assert_refused(lz_from_host(device, LZ_FLOAT32, SHAPE(LARGE), test_alloc(LARGE_BYTES, 1)),
                   LZ_ERROR_MEMORY, "lz_from_host", "memory_limit");
}

static int64_t untidy_bytes;

static void tidy(int64_t bytes)
{
    untidy_bytes += bytes;
    collect();
}

DEVICE_TEST(garbage_is_tidied_before_much_of_it_is_stored)
{
    skip_if_simulated();
    lz_release(stored(lz_ones(device, LZ_INT8, SHAPE(1000))));
    lz_release(stored(lz_ones(device, LZ_INT8, SHAPE(1 << 27))));
    mark_counters();
    untidy_bytes = 0;
    assert_ok(lz_set_hooks(&(lz_hooks){sizeof(lz_hooks), .tidy = tidy}));
    lz_ones(device, LZ_INT8, SHAPE(1000));
    assert_ok(lz_sync());
    ck_assert_int_eq(untidy_bytes, 0);
    garbage = lz_ones(device, LZ_INT8, SHAPE(1 << 27));
    assert_ok(lz_sync());
    ck_assert_int_eq(untidy_bytes, 1 << 27);
    assert_counted("launches", 1);
}

FRESH_DEVICE_TEST(garbage_is_tidied_before_a_sync_compiles_for_it)
{
    skip_if_small_work_is_on_host();
    if (on_backend("cpu"))
        skip_test("it compiles nothing");
    untidy_bytes = 0;
    assert_ok(lz_set_hooks(&(lz_hooks){sizeof(lz_hooks), .tidy = tidy}));
    lz_array *x = stored(lz_negative(vector_of(LZ_INT32, VALUES(1, 2))));
    ck_assert_int_eq(untidy_bytes, 0);
    garbage = lz_square(x);
    mark_counters();
    assert_ok(lz_sync());
    ck_assert_int_eq(untidy_bytes, INT64_MAX);
    ck_assert_int_eq(new_kernels(), 0);
}

FRESH_DEVICE_TEST(a_plan_of_new_kernels_tidies_before_it_stores_values_that_have_handles)
{
    skip_if_simulated();
    enum { LENGTH = 1 << 22 };
    lz_array *x = stored(lz_ones(device, LZ_FLOAT32, SHAPE(LENGTH)));
    lz_array *sums = lz_cumulative_sum(x, 0, LZ_AUTO, 0);
    untidy_bytes = 0;
    assert_ok(lz_set_hooks(&(lz_hooks){sizeof(lz_hooks), .tidy = tidy}));
    stored(lz_max_all(lz_sqrt(sums)));
    assert_ok(lz_set_hooks(NULL));
    ck_assert_int_ge(untidy_bytes, LENGTH * sizeof(float));
}

static int64_t launches_at_wait, downloads_at_wait;

static void note_wait(int64_t bytes)
{
    if (bytes == 0) {
        launches_at_wait = counted("launches");
        downloads_at_wait = counted("downloads");
    }
}

DEVICE_TEST(garbage_is_tidied_between_a_launch_and_its_wait)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored(vector_of(LZ_INT32, VALUES(1, 2)));
    launches_at_wait = downloads_at_wait = -1;
    mark_counters();
    assert_ok(lz_set_hooks(&(lz_hooks){sizeof(lz_hooks), .tidy = note_wait}));
    assert_values(lz_negative(x), VALUES(-1, -2));
    ck_assert_int_eq(launches_at_wait, 1);
    ck_assert_int_eq(downloads_at_wait, 0);
    lz_square(x);
    assert_ok(lz_sync());
    ck_assert_int_eq(launches_at_wait, 2);
}

FRESH_DEVICE_TEST(an_interrupt_loses_nothing)
{
    skip_if_small_work_is_on_host();
    lz_array *x = vector_of(LZ_INT32, VALUES(1, 2));
    add_into(x, x);
    install_hooks();
    interrupt = true;
    assert_failed(lz_eval(1, &x), LZ_ERROR_INTERRUPTED, "lz_eval");
    assert_failed(lz_sync(), LZ_ERROR_INTERRUPTED, "lz_sync");
    interrupt = false;
    assert_values(x, VALUES(2, 4));
    assert_counted("compiles", 1);
}

static lz_array *made_by_hook;

static bool make_an_array(void)
{
    if (!made_by_hook)
        made_by_hook = lz_from_host(device, LZ_FLOAT32, SHAPE(LARGE), test_alloc(LARGE_BYTES, 1));
    return false;
}

DEVICE_TEST(a_handle_that_a_hook_makes_outlives_the_call_that_it_interrupts)
{
    made_by_hook = NULL;
    lz_release(stored_full(8, 1));
    assert_ok(lz_set_hooks(&(lz_hooks){sizeof(lz_hooks), .interrupted = make_an_array}));
    lz_scope_begin();
    assert_ok(lz_sync());
    ck_assert_ptr_nonnull(made_by_hook);
    int64_t bytes = lz_stat("bytes_in_use");
    lz_scope_end();
    ck_assert_int_eq(lz_stat("bytes_in_use"), bytes);
    lz_release(made_by_hook);
    ck_assert_int_le(lz_stat("bytes_in_use"), bytes - LARGE_BYTES);
}

DEVICE_TEST(hooks_of_an_older_header_are_taken_up_to_their_size)
{
    install_hooks();
    interrupt = true;
    lz_hooks hooks = {offsetof(lz_hooks, collect), blocking, collect, interrupted};
    assert_ok(lz_set_hooks(&hooks));
    assert_ok(lz_sync());
    ck_assert_int_gt(blockings, 0);
    assert_failed(lz_set_hooks(&(lz_hooks){0}), LZ_ERROR_VALUE, "sizeof(lz_hooks)");
}
