/* lz_explain: the steps, the reason for each boundary, and the graph. */
#include "device/device.h"

#include "ops/linalg.h"
#include "profiler/common.h"

#define EXPLAIN(...) explanation_of(ARRAYS(__VA_ARGS__), LZ_EXPLAIN_TEXT)

static lz_array *matrix(int64_t rows, int64_t columns)
{
    float *zeros = test_alloc((size_t)(rows * columns), sizeof *zeros);
    return lz_from_host(device, LZ_FLOAT32, SHAPE(rows, columns), zeros);
}

static lz_array *costly(lz_array *x)
{
    return lz_tanh(lz_exp(lz_sin(x)));
}

DEVICE_TEST(explain_gives_the_steps_and_their_source_and_runs_nothing)
{
    skip_if_small_work_is_on_host();
    lz_array *y = lz_tanh(lz_add(lz_multiply(matrix(4, 8), lz_float(2)), lz_float(1)));
    mark_counters();
    const char *text = EXPLAIN(y);
    assert_holds(text, "1 step on ");
    assert_holds(text, "  1. mul_add_tanh over (32,): loads 1, ops 3, stores 1\n"
                       "     stores tanh, float32 (4, 8): it is a result\n");
    assert_holds(text, "mul_add_tanh_kernel(");
    explanation_of(1, &y, LZ_EXPLAIN_DOT);
    const char *const counters[] = {"launches", "compiles", "disk_hits", "uploads", "downloads"};
    for (int i = 0; i < COUNT_OF(counters); i++)
        assert_counted(counters[i], 0);
}

DEVICE_TEST(explain_gives_the_reasons_round_a_product_a_sort_and_an_index)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(8, 8);
    const char *text = EXPLAIN(lz_tanh(lz_matmul(lz_exp(x), x)));
    assert_holds(text, "stores exp, float32 (8, 8): a product, scan, sort or search reads it");
    assert_holds(text, "stores gemm, float32 (8, 8): it is made by steps of its own");
    assert_holds(EXPLAIN(lz_exp(lz_sort(x, 1, 0))), "stores sort, int64 (8, 8): it is made by");
    assert_holds(EXPLAIN(lz_take(lz_exp(x), vector_of(LZ_INT64, VALUES(1, 5)), 0)),
                 "stores exp, float32 (8, 8): it is indexed by an array");
}

DEVICE_TEST(explain_gives_the_reasons_to_store_what_could_be_computed_again)
{
    skip_if_small_work_is_on_host();
    lz_array *shared = costly(matrix(64, 8));
    assert_holds(EXPLAIN(lz_add(lz_slice(shared, 0, 0, 63, 1), lz_slice(shared, 0, 1, 64, 1))),
                 "stores tanh, float32 (64, 8): it is read in several places");
    assert_holds(EXPLAIN(lz_add(costly(matrix(1, 512)), matrix(512, 1))),
                 "stores tanh, float32 (1, 512): it is broadcast");
    lz_array *sums = lz_sum(matrix(8, 8), AXES(1), LZ_AUTO, LZ_KEEPDIMS);
    assert_holds(EXPLAIN(lz_add(sums, lz_matrix_transpose(sums))),
                 "stores sum, float32 (8, 1): it is a reduction that is read in more than one way");
}

DEVICE_TEST(explain_gives_the_reasons_that_a_kernel_refuses_a_value)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(8, 8);
    assert_holds(EXPLAIN(lz_sum(lz_max(x, AXES(1), 0), AXES(0), LZ_AUTO, 0)),
                 "stores max, float32 (8,): its reader's kernel cannot also reduce");
    assert_holds(EXPLAIN(lz_exp(x), lz_exp(matrix(3, 5))),
                 "it is a result; and no other kernel that can run with it has its shape");
    lz_array *chain = x;
    for (int i = 0; i < 400; i++)
        chain = lz_sin(chain);
    assert_holds(EXPLAIN(chain), "stores sin, float32 (8, 8): the kernel that could take it is at");
    lz_array *exact = lz_exp(x);
    assert_ok(lz_set_option("fast_math", "1"));
    assert_holds(EXPLAIN(lz_sin(exact)), "stores exp, float32 (8, 8): fast math and exact math");
    assert_ok(lz_set_option("fusion", "0"));
    assert_holds(EXPLAIN(chain), "stores sin, float32 (8, 8): fusion is off");
}

DEVICE_TEST(explain_gives_the_reason_for_a_split_reduction)
{
    if (device->info.target.compute_units == 1)
        skip_test("one compute unit gains nothing from a split");
    lz_array *x = matrix(1, 1 << 20);
    const char *text = EXPLAIN(lz_subtract(x, lz_max(x, AXES(1), LZ_KEEPDIMS)));
    assert_holds(text, "3 steps");
    assert_holds(text, "stores the shares");
    assert_holds(text, "stores max, float32 (1, 1): its long rows are reduced in shares");
}

DEVICE_TEST(explain_gives_the_reasons_round_a_write)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(64, 8);
    lz_array *reader = lz_exp(x);
    lz_assign(lz_slice(x, 0, 1, 64, 1), lz_sin(lz_slice(x, 0, 0, 63, 1)));
    const char *text = EXPLAIN(x);
    assert_holds(text, "copy of 2048 bytes\n     saves an array that a write replaces");
    assert_holds(text, "stores sin, float32 (63, 8): its memory overlaps a write's");
    lz_assign(lz_slice(reader, 0, 0, 1, 1), lz_float(0));
    text = EXPLAIN(lz_cos(reader));
    assert_holds(text, "stores exp, float32 (64, 8): a write then replaces part of it");
    assert_holds(text,
                 "stores assign, float32 (64, 8): it is a write in place; and no other kernel");
}

DEVICE_TEST(explain_says_why_two_writes_do_not_share_a_kernel)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(64, 8);
    lz_assign(lz_slice(x, 0, 0, 4, 1), lz_float(1));
    lz_assign(lz_slice(x, 0, 2, 6, 1), lz_float(2));
    assert_holds(EXPLAIN(x), "it is a write in place; and its memory overlaps a write's");
}

DEVICE_TEST(explain_names_loop_state)
{
    skip_if_small_work_is_on_host();
    lz_array *state = lz_exp(matrix(8, 8));
    assert_ok(lz_eval(ARRAYS(lz_sin(state))));
    assert_holds(EXPLAIN(lz_cos(state)), "stores exp, float32 (8, 8): it is loop state");
}

DEVICE_TEST(explain_gives_the_reason_for_each_pack)
{
    skip_if_small_work_is_on_host();
    if (!lz_device_has_gemm(device, LZ_FLOAT32))
        skip_test("the generated product packs nothing");
    lz_array *x = matrix(8, 16), *y = matrix(8, 8);
    assert_holds(EXPLAIN(lz_matmul(lz_slice(x, 1, 0, 16, 2), y)),
                 "it packs an operand of a gemm; the library cannot take its strides (16, 2), as "
                 "neither matrix axis has stride 1");
    assert_holds(EXPLAIN(lz_matmul(lz_flip(y, AXES(0)), y)), "(-8, 1), as a matrix axis runs back");
    assert_holds(EXPLAIN(lz_matmul(y, lz_broadcast_to(matrix(1, 8), SHAPE(8, 8)))),
                 "(0, 1), as a matrix axis is broadcast");
    assert_holds(EXPLAIN(lz_matmul(y, lz_as_strided(x, SHAPE(8, 8), (int64_t[]){2, 1}, 0, 0))),
                 "(2, 1), as its rows overlap");
    ck_assert_ptr_null(strstr(EXPLAIN(lz_matmul(lz_matrix_transpose(x), y)), "packs"));
}

DEVICE_TEST(the_graph_is_grouped_by_kernel)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(8, 8);
    lz_array *cheap = lz_negative(x);
    lz_array *y = lz_add(lz_matmul(lz_exp(cheap), x), cheap);
    const char *facts = checked("dot", explanation_of(1, &y, LZ_EXPLAIN_DOT));
    assert_holds(facts, "3 clusters, 6 nodes, 7 edges");
    assert_holds(facts, "cluster 1. negative_exp | on ");
    assert_holds(facts, "cluster 3. negative_add | on ");
    assert_holds(facts, "node input | float32 (8, 8)\n");
    assert_holds(facts, "node add | float32 (8, 8) | it is a result\n");
    assert_holds(checked("dot", explanation_of(1, &x, LZ_EXPLAIN_DOT)), "0 clusters, 0 nodes");
}

DEVICE_TEST(lines_stay_text_in_an_explanation_and_never_reach_the_source)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(8, 8);
    const char *plain = EXPLAIN(lz_exp(x));
    start_profile();
    pretend_to_be_at(HOSTILE, 9);
    lz_array *y = lz_exp(x);
    const char *text = EXPLAIN(y);
    assert_holds(text, "stores exp, float32 (8, 8), from " HOSTILE_SHOWN ":9: it is a result\n");
    ck_assert(strcmp(strstr(text, "/* Step 1"), strstr(plain, "/* Step 1")) == 0);
    assert_holds(checked("dot", explanation_of(1, &y, LZ_EXPLAIN_DOT)),
                 "node exp | float32 (8, 8) | " HOSTILE_SHOWN ":9 | it is a result\n");
}

HOST_TEST(explain_refuses_an_unknown_format)
{
    assert_refused(lz_explain(0, NULL, (lz_explain_format)7), LZ_ERROR_VALUE, "7 is not a format");
}
