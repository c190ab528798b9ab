/* Arrays past 2^31 elements, where 32-bit positions would wrap. */
#include "arrays/common.h"

#include <unistd.h>

#define HUGE_SIZE (((int64_t)1 << 31) + 9)

/* Stored zeros, and nothing else of that size: the tests write in place. */
static lz_array *huge_zeros(void)
{
    if (!thorough())
        skip_test("2 GiB arrays are slow on this device");
    if (on_backend("cpu") && sysconf(_SC_PHYS_PAGES) < 3 * HUGE_SIZE / sysconf(_SC_PAGESIZE))
        skip_test("the machine has less than 6 GiB of memory");
    lz_array *x = lz_zeros(device, LZ_UINT8, SHAPE(HUGE_SIZE));
    if (lz_eval(ARRAYS(x)) == LZ_ERROR_MEMORY) {
        lz_error_clear();
        skip_test("the device has no room for a 2 GiB array");
    }
    return x;
}

DEVICE_TEST(indexing_and_reductions_reach_past_two_billion)
{
    skip_if_small_work_is_on_host();
    lz_array *x = huge_zeros();
    assert_ok(lz_index_assign(x, ITEMS(LZ_AT(-1)), lz_int(7)));
    lz_array *far = computed(INTEGERS(HUGE_SIZE - 3, 4, -3));
    assert_ok(lz_index_assign(x, ITEMS(LZ_BY(far)), vector_of(LZ_UINT8, VALUES(1, 2, 3))));
    assert_ok(lz_index_update(x, ITEMS(LZ_BY(far)), LZ_OP_ADD, lz_int(1)));
    assert_values(lz_take(x, far, 0), VALUES(5, 3, 5));
    assert_values(lz_slice(x, 0, LZ_NONE, -4, -1), VALUES(7, 0, 5));
    assert_values(lz_slice(x, 0, 4, LZ_NONE, HUGE_SIZE - 5), VALUES(3, 7));
    ck_assert_int_eq(read_int(lz_argmax(x, ALL_AXES, 0)), HUGE_SIZE - 1);
    lz_release(x);
    assert_ok(lz_device_trim(device));
}

DEVICE_TEST(views_of_huge_arrays_need_no_memory)
{
    lz_array *wide = lz_broadcast_to(FLOATS(1, 2, 3), SHAPE(1LL << 40, 3));
    lz_array *rows = computed(INTEGERS(0x1p40 - 1, -0x1p40));
    assert_values(lz_index(wide, ITEMS(LZ_BY(rows), LZ_BY(INTEGERS(2, 0)))), VALUES(3, 1));
    lz_array *range = lz_arange(device, LZ_AUTO, lz_int(0), lz_int(1LL << 40), lz_int(1));
    assert_values(lz_add(lz_slice(range, 0, -1, LZ_NONE, -(1LL << 39)), lz_int(1)),
                  VALUES(0x1p40, 0x1p39));
}
