/* From views to a BLAS call, with no device. */
#include "backend_cpu/gemm.h"
#include "linalg/reference.h"

static lz_view dense(int rank, const int64_t *shape)
{
    lz_view view;
    lz_view_init(&view, rank, shape);
    return view;
}

static lz_gemm_call describe(lz_view a, lz_view b)
{
    lz_view c = a;
    c.shape[c.rank - 1] = b.shape[b.rank - 1];
    c = dense(c.rank, c.shape);
    lz_gemm_call call;
    ck_assert(lz_gemm_describe(&a, &b, &c, &call));
    return call;
}

HOST_TEST(a_row_major_product_swaps_its_operands)
{
    lz_gemm_call call = describe(dense(SHAPE(3, 4)), (lz_view){2, 0, {4, 5}, {1, 4}});
    ck_assert(call.swapped && call.m == 5 && call.n == 3 && call.k == 4 && call.batches == 1);
    ck_assert(call.matrices[LZ_GEMM_A].transposed && !call.matrices[LZ_GEMM_B].transposed);
    ck_assert(call.matrices[LZ_GEMM_A].leading == 4 && call.matrices[LZ_GEMM_C].leading == 5);
}

HOST_TEST(a_library_takes_a_unit_stride_along_either_axis)
{
    ck_assert(lz_gemm_takes(&(lz_view){2, 7, {3, 4}, {9, 1}}));
    ck_assert(lz_gemm_takes(&(lz_view){2, 7, {3, 4}, {1, 9}}));
    ck_assert(lz_gemm_takes(&(lz_view){2, 0, {1, 4}, {0, 5}}));
    ck_assert(lz_gemm_takes(&(lz_view){2, 0, {1, 1}, {-3, 0}}));
    ck_assert(!lz_gemm_takes(&(lz_view){2, 0, {3, 4}, {8, 2}}));
    ck_assert(!lz_gemm_takes(&(lz_view){2, 8, {3, 4}, {-4, 1}}));
    ck_assert(!lz_gemm_takes(&(lz_view){2, 0, {3, 4}, {0, 1}}));
    ck_assert(!lz_gemm_takes(&(lz_view){2, 0, {3, 4}, {3, 1}}));
}

HOST_TEST(batch_axes_collapse_into_one_stride)
{
    lz_gemm_call call = describe(dense(SHAPE(2, 1, 3, 4, 5)), dense(SHAPE(2, 1, 3, 5, 6)));
    ck_assert(lz_gemm_is_strided(&call) && call.batch_rank == 1 && call.batches == 6);
}

HOST_TEST(a_batch_times_one_matrix_is_one_product)
{
    lz_gemm_call call = describe(dense(SHAPE(7, 3, 4)), (lz_view){3, 0, {7, 4, 5}, {0, 5, 1}});
    ck_assert(call.batch_rank == 0 && call.m == 5 && call.n == 21);
    call = describe((lz_view){3, 0, {7, 3, 4}, {0, 4, 1}}, dense(SHAPE(7, 4, 1)));
    ck_assert(call.batch_rank == 0 && call.m == 3 && call.n == 7);
    call = describe((lz_view){3, 0, {7, 3, 4}, {0, 4, 1}}, dense(SHAPE(7, 4, 5)));
    ck_assert(lz_gemm_is_strided(&call) && call.axes[0].strides[LZ_GEMM_B] == 0);
}

HOST_TEST(runs_follow_the_longest_axis_and_are_capped)
{
    lz_gemm_call call = describe((lz_view){4, 0, {3, 10, 2, 4}, {80, 4, 40, 1}},
                                 (lz_view){4, 0, {3, 10, 4, 2}, {80, 4, 1, 40}});
    ck_assert(!lz_gemm_is_strided(&call));
    lz_gemm_run run = {0};
    for (int i = 0; i < 6; i++)
        ck_assert(lz_gemm_next_run(&call, 6, &run) && run.count == (i % 2 ? 4 : 6));
    ck_assert(!lz_gemm_next_run(&call, 6, &run));
}

HOST_TEST(sizes_past_an_int_are_noticed)
{
    lz_gemm_call call = describe(dense(SHAPE(2, INT32_MAX)), dense(SHAPE(INT32_MAX, 2)));
    ck_assert(lz_gemm_fits_int(&call));
    call = describe((lz_view){2, 0, {2, 2}, {(int64_t)INT32_MAX + 1, 1}}, dense(SHAPE(2, 2)));
    ck_assert(!lz_gemm_fits_int(&call));
}

static lz_status multiply_with_blas(const lz_gemm_call *call, lz_gemm_operands *operands)
{
    return lz_cpu_gemm(NULL, call, operands);
}

HOST_TEST(blas_is_called_rightly_for_random_layouts)
{
    if (!lz_device_has_gemm(lz_device_get("cpu"), LZ_FLOAT32))
        skip_test("no BLAS is installed");
    check_random_layouts(multiply_with_blas, 5000);
}
