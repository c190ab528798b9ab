/* What a child of fork can do, and that its parent does not notice. */
#include "backends/stand_in.h"
#include "core/common.h"
#include "support/processes.h"

#include <pthread.h>

static bool squares_on(lz_device *where)
{
    lz_scope_begin();
    lz_array *x = lz_from_host(where, LZ_INT32, SHAPE(2), (int32_t[]){3, 4});
    int32_t y[2] = {0};
    lz_read(lz_multiply(x, x), y, sizeof y);
    lz_scope_end();
    return y[0] == 9 && y[1] == 16;
}

static int use_every_device(void *unused)
{
    (void)unused;
    for (int i = 0; i < lz_device_count(); i++)
        if (!squares_on(lz_device_at(i)))
            return 1 + i;
    return 0;
}

FRESH_HOST_TEST(a_child_forked_before_first_use_has_every_device)
{
    assert_ok(lz_set_option("fusion", "1"));
    ck_assert(squares_on(lz_device_get("cpu")));
    ck_assert_int_eq(run_child(use_every_device, NULL), 0);
}

static bool names_fork(void)
{
    bool named = lz_error_code() == LZ_ERROR_DEVICE && strstr(lz_error_message(), "fork");
    lz_error_clear();
    return named;
}

/* `arrays` are one that is stored, one that is pending, and one that is shared. */
static int use_inherited_device(void *arrays)
{
    lz_array **a = arrays;
    float host[2];
    void *address;
    if (on_backend("cpu"))
        return lz_read(a[1], host, sizeof host) != LZ_OK || host[0] != -3;
    int call = 0;
#define EXPECT_REFUSAL(...)                                                                        \
    if (call++, (__VA_ARGS__), !names_fork())                                                      \
    return call
    EXPECT_REFUSAL(lz_read(a[0], host, sizeof host));
    EXPECT_REFUSAL(lz_eval(1, &a[1]));
    EXPECT_REFUSAL(lz_assign(a[2], lz_int(0)));
    EXPECT_REFUSAL(lz_export(a[0], NULL, &address, &(int64_t){0}));
    EXPECT_REFUSAL(lz_from_host(device, LZ_FLOAT32, SHAPE(2), host));
    EXPECT_REFUSAL(lz_read(lz_matmul(a[0], a[0]), host, sizeof host));
    EXPECT_REFUSAL(lz_device_get(lz_device_name(device)));
#undef EXPECT_REFUSAL
    for (int i = 0; i < 3; i++)
        lz_release(a[i]);
    bool works = lz_device_trim(device) == LZ_OK && squares_on(lz_device_get("cpu"));
    return works && lz_sync() == LZ_OK ? 0 : 100;
}

static void fork_after_start(lz_array *arrays[3])
{
    arrays[0] = stored(vector_of(LZ_FLOAT32, VALUES(3, 4)));
    arrays[1] = lz_negative(arrays[0]);
    arrays[2] = vector_of(LZ_FLOAT32, VALUES(5, 6));
    void *address;
    assert_ok(lz_export(arrays[2], NULL, &address, &(int64_t){0}));
    ck_assert_int_eq(run_child(use_inherited_device, (void *)arrays), 0);
}

FRESH_DEVICE_TEST(a_child_forked_after_a_start_is_told_so_and_the_parent_goes_on)
{
    lz_array *arrays[3];
    fork_after_start(arrays);
    assert_values(arrays[1], VALUES(-3, -4));
    assert_values(arrays[2], VALUES(5, 6));
}

/* `arrays` are a stored matrix, its pending square, a constant, and one with an error in data. */
static int go_on_with_inherited_arrays(void *arrays)
{
    lz_array **a = arrays;
    float host[4];
    if (lz_resume_after_fork() != LZ_OK || lz_default_device() != device ||
        strcmp(lz_device_backend(device), "cpu") != 0)
        return 1;
    add_into(lz_slice(a[0], 0, 0, 1, 1), lz_int(1));
    if (lz_read(lz_add(lz_matmul(a[0], a[2]), a[1]), host, sizeof host) != LZ_OK || host[0] != 12 ||
        host[3] != 29)
        return 2;
    lz_array *outside = lz_take(a[0], lz_astype(a[1], LZ_INT32), 0);
    for (int i = 0; i < 2; i++) {
        if (lz_read(i ? lz_max(outside, LZ_ALL_AXES, NULL, 0) : a[3], host, sizeof host) !=
            LZ_ERROR_INDEX)
            return 3 + i;
        lz_error_clear();
    }
    return squares_on(device) && squares_on(lz_device_get("cpu")) ? 0 : 5;
}

FRESH_DEVICE_TEST(a_child_of_a_prepared_fork_goes_on_with_its_arrays_on_the_host)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored(lz_add(counting_array(LZ_FLOAT32, SHAPE(2, 2)), lz_int(1)));
    lz_array *indices = lz_negative(vector_of(LZ_INT32, VALUES(7)));
    lz_array *arrays[] = {x, lz_matmul(x, x), lz_ones_like(x, LZ_AUTO), lz_take(x, indices, 0)};
    for (int i = 0; i < 2; i++) {
        mark_counters();
        assert_ok(lz_prepare_fork());
        ck_assert_int_eq(run_child(go_on_with_inherited_arrays, (void *)arrays), 0);
    }
    assert_counted("downloads", 0);
    assert_values(lz_add(x, arrays[1]), VALUES(8, 12, 18, 26));
    assert_failed(lz_read(arrays[3], (float[2]){0}, sizeof(float[2])), LZ_ERROR_INDEX, "range");
}

static int resume_in_vain(void *x)
{
    lz_resume_after_fork();
    lz_read(lz_negative(x), (float[2]){0}, sizeof(float[2]));
    return !names_fork();
}

FRESH_DEVICE_TEST(a_device_that_needs_its_driver_does_not_resume)
{
    skip_if_small_work_is_on_host();
    if (on_backend("cpu"))
        skip_test("it has no driver");
    lz_array *x = stored(lz_negative(vector_of(LZ_FLOAT32, VALUES(3, 4))));
    ck_assert_int_eq(run_child(resume_in_vain, x), 0);
    void *address;
    assert_ok(lz_export(x, NULL, &address, &(int64_t){0}));
    assert_ok(lz_prepare_fork());
    ck_assert_int_eq(run_child(resume_in_vain, x), 0);
}

FRESH_HOST_TEST(a_child_of_a_process_that_has_started_cuda_is_told_so)
{
    start_stand_in_device();
    fork_after_start((lz_array *[3]){0});
}

FRESH_HOST_TEST(a_driver_may_fork_while_it_starts)
{
    install_stand_in()->forks_at_start = true;
    ck_assert_ptr_nonnull(lz_device_get("cuda"));
}

static atomic_bool stopping;

static void *keep_busy(void *x)
{
    while (!stopping) {
        lz_scope_begin();
        add_into(x, lz_float(0));
        lz_eval(1, (lz_array *[]){x});
        lz_option("device");
        lz_scope_end();
    }
    return NULL;
}

static int sum_inherited(void *x)
{
    double total = 0;
    lz_read_float(sum_of(x), &total);
    return total != LARGE || !lz_option("device");
}

FRESH_HOST_TEST(a_fork_while_another_thread_computes_leaves_cpu_whole)
{
    device = lz_device_get("cpu");
    lz_array *x = stored_full(LARGE, 1);
    /* A sanitizer's allocator may be locked at the fork. */
    skip_if_sanitized();
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, keep_busy, x), 0);
    for (int i = 0; i < 30; i++)
        ck_assert_int_eq(run_child(sum_inherited, x), 0);
    stopping = true;
    pthread_join(thread, NULL);
}
