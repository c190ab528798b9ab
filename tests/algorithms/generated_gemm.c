/* The matrix products that need no library, against plain loops. Integers reach them everywhere. */
#include "algorithms/common.h"
#include "linalg/reference.h"

static void check_product(lz_array *a, lz_array *b)
{
    const double *expected = expected_product(a, b);
    lz_array *product = lz_zeros_like(lz_matmul(a, b), LZ_AUTO);
    assert_ok(lz_gemm(lz_int(1), a, b, lz_int(0), product));
    mark_counters();
    assert_ok(lz_eval(1, &product));
    if (lz_dtype_kind(lz_dtype_of(a)) < LZ_KIND_FLOAT) {
        assert_counted("gemms", 1);
        assert_counted("launches", 0);
    }
    assert_values(product, lz_size(product) * parts_of(lz_dtype_of(a)), expected);
}

static void check_sizes(lz_dtype dtype, int64_t batches, int64_t m, int64_t k, int64_t n)
{
    if (too_slow(batches * m * k * n / 10))
        return;
    lz_scope_begin();
    check_product(random_array(dtype, SHAPE(batches, m, k), -2, 2),
                  random_array(dtype, SHAPE(batches, k, n), -2, 1));
    lz_scope_end();
}

DEVICE_TEST(generated_gemm_at_the_edges_of_tiles_and_blocks)
{
    static const int64_t sizes[][4] = {
        {1, 1, 1, 2},      {1, 3, 4, 5},    {2, 5, 257, 4},  {1, 22, 3, 23},   {1, 23, 15, 23},
        {1, 64, 16, 64},   {1, 65, 17, 63}, {2, 31, 1, 65},  {1, 24, 64, 32},  {1, 24, 65, 33},
        {3, 130, 200, 70}, {1, 1, 700, 90}, {1, 900, 50, 1}, {70000, 2, 3, 2}, {70000, 1, 2, 5},
    };
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_sizes(LZ_INT32, sizes[i][0], sizes[i][1], sizes[i][2], sizes[i][3]);
}

DEVICE_TEST(generated_gemm_takes_every_dtype)
{
    for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_COMPLEX128; dtype++) {
        if (!worth_a_kernel(dtype))
            continue;
        check_sizes(dtype, 1, 30, dtype == LZ_BOOL ? 3 : 19, 35);
        check_sizes(dtype, 2, 3, 5, 2);
    }
}

DEVICE_TEST(generated_gemm_takes_any_strides)
{
    for (int64_t side = 3; side <= 27; side += 24) {
        lz_array *x = random_array(LZ_INT32, SHAPE(2, side, 2 * side), -9, 9);
        lz_array *views[] = {
            lz_matrix_transpose(lz_slice(x, 2, 1, side + 1, 1)),
            lz_flip(lz_slice(x, 2, 0, LZ_NONE, 2), LZ_ALL_AXES, NULL),
            lz_broadcast_to(lz_index(x, ITEMS(LZ_AT(1), LZ_AT(2), LZ_RANGE(0, side))),
                            SHAPE(2, side, side)),
        };
        for (int i = 0; i < COUNT_OF(views); i++)
            check_product(views[i], views[(i + 1) % COUNT_OF(views)]);
    }
}

DEVICE_TEST(generated_gemm_takes_fourteen_batch_axes_in_one_call)
{
    skip_if_simulated();
    int64_t shape[LZ_MAX_RANK];
    int reversed[LZ_MAX_RANK];
    for (int d = 0; d < LZ_MAX_RANK; d++) {
        shape[d] = 2;
        reversed[d] = LZ_MAX_RANK - 1 - d;
    }
    lz_array *x = random_array(LZ_INT32, LZ_MAX_RANK, shape, -9, 9);
    check_product(x, lz_permute_dims(x, LZ_MAX_RANK, reversed));
}

DEVICE_TEST(generated_gemm_scales_and_updates_a_view)
{
    for (int64_t side = 3; side <= 27; side += 24) {
        lz_array *a = random_array(LZ_INT32, SHAPE(side, 6), -9, 9);
        lz_array *b = random_array(LZ_INT32, SHAPE(6, side), -9, 8);
        lz_array *whole = random_array(LZ_INT32, SHAPE(side, 2 * side), -9, 7);
        const double *sums = expected_product(a, b);
        double *expected = read_doubles(whole);
        for (int64_t i = 0; i < side * side; i++) {
            double *element = expected + (i % side * 2 * side) + (i / side * 2) + 1;
            *element = (3 * sums[i]) - (2 * *element);
        }
        lz_array *target = lz_matrix_transpose(lz_slice(whole, 1, 1, LZ_NONE, 2));
        assert_ok(lz_gemm(lz_int(3), a, b, lz_int(-2), target));
        assert_values(whole, 2 * side * side, expected);
    }
}

DEVICE_TEST(generated_gemm_compiles_nothing_for_a_new_size)
{
    check_sizes(LZ_INT32, 1, 30, 2, 30);
    int64_t before = lz_stat("compiles") + lz_stat("disk_hits");
    check_sizes(LZ_INT32, 2, 70, 5, 41);
    ck_assert_int_eq(lz_stat("compiles") + lz_stat("disk_hits"), before);
}
