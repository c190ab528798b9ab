/* Loops that read and write single elements from the host. */
#include "arrays/common.h"

static double element_of(lz_array *x, int64_t position)
{
    double value = NAN;
    assert_ok(lz_read_float(lz_slice(x, 0, position, position + 1, 1), &value));
    return value;
}

static void decrement(lz_array *x, int64_t position)
{
    assert_ok(lz_index_assign(x, ITEMS(LZ_AT(position)), lz_float(element_of(x, position) - 1)));
}

static void check_updates(int64_t size, int64_t downloads)
{
    lz_array *x = lz_full(device, LZ_FLOAT32, SHAPE(size), lz_int(5));
    assert_ok(lz_eval(1, &x));
    lz_array *earlier = lz_add(x, lz_int(1));
    mark_counters();
    for (int64_t i = 0; i < 100; i++)
        decrement(x, i * 7);
    assert_ok(lz_eval(1, &x));
    assert_counted("downloads", downloads);
    assert_counted("uploads", 1);
    assert_values(lz_slice(x, 0, 692, 695, 1), VALUES(5, 4, 5));
    assert_values(lz_sum(x, LZ_ALL_AXES, NULL, LZ_AUTO, 0), VALUES((5.0 * (double)size) - 100));
    assert_values(lz_slice(earlier, 0, 0, 2, 1), VALUES(6, 6));
}

DEVICE_TEST(element_updates_share_a_round_trip_though_the_old_value_has_a_reader)
{
    check_updates(20000, 1);
}

DEVICE_TEST(element_updates_of_a_large_array_pay_for_its_mirror)
{
    check_updates(1 << 18, 4);
}

DEVICE_TEST(one_element_a_step_never_moves_a_large_array)
{
    skip_if_simulated();
    lz_array *x = lz_zeros(device, LZ_FLOAT32, SHAPE(1 << 18));
    mark_counters();
    for (int step = 1; step <= 8; step++) {
        assert_ok(lz_assign(x, lz_add(x, lz_int(1))));
        ck_assert_double_eq(element_of(x, 1), step);
        decrement(x, 0);
    }
    assert_counted("downloads", 16);
    assert_counted("uploads", 0);
}

DEVICE_TEST(a_bool_reads_as_0_or_1_whether_or_not_a_kernel_has_copied_it)
{
    const unsigned char bytes[] = {0, 2, 1, 255}, canonical[] = {0, 1, 1, 1};
    lz_array *x = lz_from_host(device, LZ_BOOL, SHAPE(4), bytes);
    ck_assert_mem_eq(read_all(x), canonical, 4);
    ck_assert_mem_eq(read_all(lz_copy(lz_slice(x, 0, 1, 4, 1))), canonical + 1, 3);
    ck_assert_mem_eq(read_all(lz_bitcast(x, LZ_UINT8)), canonical, 4);
}
