/* The plan cache and the kernel caches. What a second process finds is tested
 * in reliability/kernel_cache.c. */
#include "backends/stand_in.h"
#include "core/common.h"

/* x * scale + shift, over a slice of a vector of twos. */
static void scale_and_shift(int64_t start, int64_t length, double scale, double shift)
{
    lz_scope_begin();
    lz_array *x = lz_slice(stored_full(start + length + 1, 2), 0, start, start + length, 1);
    assert_filled(lz_add(lz_multiply(x, lz_float(scale)), lz_float(shift)), (2 * scale) + shift);
    lz_scope_end();
}

DEVICE_TEST(new_scalars_find_their_plan)
{
    scale_and_shift(0, 100, 3, 4);
    mark_counters();
    for (int i = 0; i < 5; i++)
        scale_and_shift(0, 100, i, 1);
    assert_counted("plan_hits", 10);
    assert_counted("plan_misses", 0);
    ck_assert_int_eq(new_kernels(), 0);
}

DEVICE_TEST(new_sizes_and_offsets_compile_nothing)
{
    scale_and_shift(0, 1024, 3, 4);
    scale_and_shift(1, 1023, 3, 4);
    mark_counters();
    for (int64_t length = 2; length < 9000; length = (2 * length) + (length % 3))
        scale_and_shift(length % 7, length, 5, 6);
    ck_assert_int_eq(new_kernels(), 0);
}

DEVICE_TEST(scalars_that_were_equal_by_chance_stay_apart)
{
    lz_array *x = stored_full(8, 2);
    const double factors[] = {3, 3, 5, 3, 7, 3};
    for (int i = 0; i < 6; i++) {
        if (i == 3)
            mark_counters();
        lz_array *y = lz_add(lz_multiply(x, lz_float(3)), lz_multiply(x, lz_float(factors[i])));
        assert_filled(y, 6 + (2 * factors[i]));
    }
    ck_assert_int_eq(new_kernels(), 0);
}

DEVICE_TEST(a_plan_for_apart_slices_does_not_serve_overlapping_ones)
{
    for (int64_t to = 4; to > 0; to -= 3) {
        lz_array *x = stored(counting_array(LZ_INT32, SHAPE(8)));
        lz_assign(lz_slice(x, 0, to, to + 4, 1), lz_add(lz_slice(x, 0, 0, 4, 1), lz_int(10)));
        if (to == 4)
            assert_values(x, VALUES(0, 1, 2, 3, 10, 11, 12, 13));
        else
            assert_values(x, VALUES(0, 10, 11, 12, 13, 5, 6, 7));
    }
}

DEVICE_TEST(fast_math_is_fixed_when_an_op_is_recorded)
{
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(1 + 0x1p-12));
    lz_array *exact = lz_subtract(lz_multiply(x, x), lz_float(1 + 0x1p-11));
    assert_ok(lz_set_option("fast_math", "1"));
    assert_close(lz_subtract(lz_multiply(x, x), lz_float(1 + 0x1p-11)), 1e-6, VALUES(0));
    assert_values(exact, VALUES(0));
}
