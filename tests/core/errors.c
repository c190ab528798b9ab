/* A bad call names its function and its cause, changes nothing, and cannot pass unseen. */
#include "core/common.h"

#include <pthread.h>

static lz_array *matrix(void)
{
    return counting_array(LZ_INT32, SHAPE(2, 3));
}

#define assert_untouched(x) assert_values(x, VALUES(0, 1, 2, 3, 4, 5))

DEVICE_TEST(shapes_that_do_not_broadcast_are_named)
{
    lz_array *x = matrix(), *y = counting_array(LZ_INT32, SHAPE(4));
    assert_refused(lz_add(x, y), LZ_ERROR_SHAPE, "lz_add", "(2, 3)", "(4,)", "broadcast");
    assert_refused(lz_where(x, x, y), LZ_ERROR_SHAPE, "lz_where", "(2, 3)", "(4,)");
    assert_failed(lz_assign(x, y), LZ_ERROR_SHAPE, "lz_assign", "(4,)", "(2, 3)");
    assert_failed(add_into(x, counting_array(LZ_INT32, SHAPE(1, 2, 3))), LZ_ERROR_SHAPE, "lz_add",
                  "(1, 2, 3)");
    assert_untouched(x);
}

DEVICE_TEST(a_bad_axis_is_named_with_the_rank)
{
    lz_array *x = matrix();
    assert_refused(lz_sum(x, AXES(2), LZ_AUTO, 0), LZ_ERROR_AXIS, "lz_sum", "axis 2", "rank 2");
    assert_refused(lz_slice(x, -3, 0, 1, 1), LZ_ERROR_AXIS, "lz_slice", "axis -3");
    assert_refused(lz_mean(x, AXES(1, -1), LZ_FLOAT32, 0), LZ_ERROR_AXIS, "lz_mean", "repeated");
    assert_untouched(x);
}

DEVICE_TEST(limits_are_stated_and_refused_at_once)
{
    const int64_t big = (int64_t)1 << 32;
    assert_refused(lz_zeros(device, LZ_INT8, SHAPE(big, big)), LZ_ERROR_SHAPE, "lz_zeros",
                   "4294967296", "2^56");
    assert_refused(lz_from_host(device, LZ_INT8, SHAPE(INT64_MAX, 2), ""), LZ_ERROR_SHAPE,
                   "lz_from_host", "overflows");
    lz_array *column = lz_zeros(device, LZ_INT8, SHAPE(big, 1));
    assert_refused(lz_add(column, lz_matrix_transpose(column)), LZ_ERROR_SHAPE, "lz_add",
                   "overflows");
    lz_release(column);
    assert_refused(lz_ones(device, LZ_INT8, SHAPE(2, -1)), LZ_ERROR_SHAPE, "lz_ones", "negative");
    assert_refused(lz_zeros(device, LZ_INT8, LZ_MAX_RANK + 1, (int64_t[LZ_MAX_RANK + 1]){0}),
                   LZ_ERROR_SHAPE, "0 to 16 axes", "17");
}

DEVICE_TEST(a_short_read_buffer_is_left_as_it_was)
{
    lz_array *x = matrix();
    int32_t host[6] = {-1, -1, -1, -1, -1, -1};
    assert_failed(lz_read(x, host, sizeof host - 1), LZ_ERROR_VALUE, "lz_read", "23", "24",
                  "(2, 3)");
    assert_failed(lz_read(x, NULL, sizeof host), LZ_ERROR_VALUE, "lz_read", "NULL");
    assert_failed(lz_read_int(x, &(int64_t){0}), LZ_ERROR_SHAPE, "lz_read_int", "one element",
                  "(2, 3)");
    for (int i = 0; i < 6; i++)
        ck_assert_int_eq(host[i], -1);
}

HOST_TEST(a_missing_device_is_named_with_those_that_there_are)
{
    const char *const malformed[] = {"tpu", "", "cpu:", "cpu:-1", "cpu:1x", "cpu:99999999999"};
    for (int i = 0; i < COUNT_OF(malformed); i++) {
        assert_refused(lz_device_get(malformed[i]), LZ_ERROR_DEVICE, "lz_device_get", malformed[i],
                       "cuda, opencl and cpu");
    }
    assert_refused(lz_device_get("cpu:1"), LZ_ERROR_DEVICE, "cpu:1", "the last is cpu:0");
    assert_ok(lz_set_option("device", "cpu:3"));
    assert_refused(lz_zeros(lz_default_device(), LZ_AUTO, NO_SHAPE), LZ_ERROR_DEVICE,
                   "lz_default_device", "cpu:3");
}

DEVICE_TEST(mixing_devices_is_an_error_and_moving_mends_it)
{
    if (on_backend("cpu"))
        skip_test("it pairs a device with cpu");
    lz_array *x = matrix(), *y = lz_to_device(x, lz_device_get("cpu"));
    assert_refused(lz_add(x, y), LZ_ERROR_VALUE, "lz_add", lz_device_name(device), "cpu");
    assert_failed(lz_assign(y, x), LZ_ERROR_VALUE, "lz_assign", "different devices");
    assert_values(lz_add(x, lz_to_device(y, device)), VALUES(0, 2, 4, 6, 8, 10));
}

DEVICE_TEST(refused_writes_leave_the_target_as_it_was)
{
    lz_array *x = matrix();
    assert_failed(add_into(x, lz_astype(x, LZ_FLOAT32)), LZ_ERROR_TYPE, "lz_add", "int32");
    assert_failed(lz_assign(x, lz_int(INT64_MAX)), LZ_ERROR_OVERFLOW, "lz_assign",
                  "9223372036854775807", "int32");
    assert_failed(lz_assign(lz_broadcast_to(x, SHAPE(2, 2, 3)), lz_int(1)), LZ_ERROR_VALUE,
                  "read-only");
    assert_failed(lz_assign(lz_int(1), lz_int(2)), LZ_ERROR_VALUE, "scalar");
    assert_untouched(x);
}

DEVICE_TEST(null_flows_through_an_expression_and_the_first_error_stays)
{
    lz_array *x = matrix();
    lz_array *y = sum_of(lz_exp(lz_matmul(lz_reshape(x, SHAPE(4)), x)));
    ck_assert_ptr_null(y);
    ck_assert_int_eq(lz_read_float(y, &(double){0}), LZ_ERROR_SHAPE);
    ck_assert_int_eq(lz_ndim(y), -1);
    assert_error(LZ_ERROR_SHAPE, "lz_reshape");
    ck_assert_str_eq(lz_error_message(), "");
    assert_refused(lz_exp(NULL), LZ_ERROR_VALUE, "lz_exp", "NULL");
}

DEVICE_TEST(a_failed_write_fails_every_way_out_until_it_is_cleared)
{
    lz_array *x = matrix(), *y = lz_negative(x);
    lz_assign(x, counting_array(LZ_INT32, SHAPE(4)));
    int32_t host[6];
    void *address;
    ck_assert_int_eq(lz_read(x, host, sizeof host), LZ_ERROR_SHAPE);
    ck_assert_int_eq(lz_read_int(lz_int(1), &(int64_t){0}), LZ_ERROR_SHAPE);
    ck_assert_int_eq(lz_eval(1, &y), LZ_ERROR_SHAPE);
    ck_assert_int_eq(lz_sync(), LZ_ERROR_SHAPE);
    ck_assert_int_eq(lz_export(x, LZ_NO_STREAM, &address, &(int64_t){0}), LZ_ERROR_SHAPE);
    assert_counted("launches", 0);
    assert_error(LZ_ERROR_SHAPE, "lz_assign");
    assert_values(y, VALUES(0, -1, -2, -3, -4, -5));
}

static void *read_then_fail(void *x)
{
    int32_t host[6];
    bool read = lz_read(x, host, sizeof host) == LZ_OK;
    return read && !lz_slice(x, 5, 0, 1, 1) && lz_error_code() == LZ_ERROR_AXIS ? x : NULL;
}

DEVICE_TEST(an_error_belongs_to_its_thread)
{
    lz_array *x = matrix();
    lz_reshape(x, SHAPE(4));
    pthread_t thread;
    void *result = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, read_then_fail, x), 0);
    pthread_join(thread, &result);
    ck_assert_ptr_eq(result, x);
    assert_error(LZ_ERROR_SHAPE, "lz_reshape");
}

DEVICE_TEST(the_properties_of_a_missing_array_can_be_used_before_the_check)
{
    lz_array *missing = lz_reshape(matrix(), SHAPE(4));
    const int64_t *shape = lz_shape(missing), *strides = lz_strides(missing);
    ck_assert_int_eq(shape[0] | shape[LZ_MAX_RANK - 1] | shape[lz_ndim(missing) - 1], 0);
    ck_assert_int_eq(strides[0], 0);
    ck_assert_str_eq(lz_device_name(lz_device_of(missing)), "");
    assert_failed(lz_read(lz_zeros(device, LZ_INT8, 1, shape), NULL, 0), LZ_ERROR_SHAPE,
                  "lz_reshape");
}
