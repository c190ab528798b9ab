/* A row for each piece of work, with its name, its place and its counts. */
#include "inspect/profile/profiler.h"

#include "profiler/common.h"

DEVICE_TEST(a_kernel_has_a_row_named_by_its_ops)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_ones(1000);
    lz_profile *profile = start_profile();
    for (int i = 0; i < 600; i++)
        launch_in("step", x);
    const lz_profile_summary *summary = stop_profile(profile);
    const lz_profile_row *row = row_at(summary, LZ_ROW_KERNEL, "step");
    ck_assert_str_eq(row->name, "mul_add_tanh");
    ck_assert_str_eq(row->device, lz_device_name(device));
    ck_assert_int_eq(row->calls, 600);
    ck_assert_int_eq(row->bytes, 600 * 2 * 4000);
    ck_assert_int_eq(row->launches_saved, 600 * 2);
    ck_assert_double_gt(row->seconds, 0);
    ck_assert_int_eq(summary->untimed, 0);
    ck_assert_int_eq(summary->device_count, 1);
    ck_assert_double_eq_tol(summary->devices[0]->busy_seconds, row->seconds, 0.02 * row->seconds);
}

DEVICE_TEST(a_kernel_belongs_to_the_line_that_recorded_it_and_not_to_the_read)
{
    lz_array *x = stored_ones(100000);
    lz_profile *profile = start_profile();
    for (int line = 10; line <= 20; line += 10) {
        pretend_to_be_at("model.py", line - 1);
        lz_array *y = lz_add(lz_multiply(x, lz_float(2)), lz_float(1));
        pretend_to_be_at("model.py", line);
        y = lz_tanh(y);
        pretend_to_be_at("main.py", 7);
        read_doubles(y);
    }
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, "model.py:10")->calls, 1);
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, "model.py:20")->calls, 1);
    ck_assert_int_eq(row_at(summary, LZ_ROW_DOWNLOAD, "main.py:7")->bytes, 2 * 400000);
}

DEVICE_TEST(an_upload_that_is_put_off_belongs_to_the_line_that_asked_for_it)
{
    skip_if_small_work_is_on_host();
    lz_profile *profile = start_profile();
    pretend_to_be_at("data.py", 3);
    lz_array *batch = vector_of(LZ_FLOAT32, VALUES(1, 2, 3));
    pretend_to_be_at("main.py", 7);
    launch_in(NULL, batch);
    ck_assert_int_eq(row_at(stop_profile(profile), LZ_ROW_UPLOAD, "data.py:3")->bytes, 12);
}

DEVICE_TEST(lines_breed_no_plan_and_no_kernel)
{
    lz_array *x = stored_ones(1000);
    launch_in(NULL, x);
    mark_counters();
    lz_profile *profile = start_profile();
    launch_in("one", x);
    launch_in("another", x);
    stop_profile(profile);
    assert_counted("plan_hits", 2);
    assert_counted("plan_misses", 0);
}

DEVICE_TEST(a_product_and_its_pack_have_rows)
{
    skip_if_small_work_is_on_host();
    lz_array *a = counting_array(LZ_FLOAT32, SHAPE(8, 12));
    lz_array *b = counting_array(LZ_FLOAT32, SHAPE(6, 5));
    lz_profile *profile = start_profile();
    mark_counters();
    lz_region_begin("layer");
    lz_matmul(lz_slice(a, 1, 0, 12, 2), b);
    lz_region_end();
    const lz_profile_summary *summary = stop_profile(profile);
    const lz_profile_row *row = row_at(summary, LZ_ROW_GEMM, "layer");
    ck_assert_int_eq(row->calls, 1);
    ck_assert_double_eq(row->operations, 2 * 8 * 6 * 5);
    ck_assert_double_gt(row->seconds, 0);
    ck_assert_int_eq(summary->untimed, 0);
    ck_assert_int_eq(calls_of(summary, LZ_ROW_KERNEL), counted("gemm_packs"));
    if (counted("gemm_packs") > 0) {
        ck_assert_str_eq(row->name, "gemm (8x6 @ 6x5)");
        ck_assert_int_eq(row->bytes, 4 * (48 + 30 + 40));
    }
}

DEVICE_TEST(a_factorisation_has_one_row_and_one_step_for_all_its_results)
{
    skip_if_small_work_is_on_host();
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(3, 5, 2)), *q, *r;
    lz_profile *profile = start_profile();
    assert_ok(lz_qr(x, 0, &q, &r));
    assert_ok(lz_eval(ARRAYS(q, r)));
    const lz_profile_summary *summary = stop_profile(profile);
    int64_t calls = 0;
    for (int i = 0; i < summary->row_count; i++) {
        const lz_profile_row *row = summary->rows[i];
        if (strcmp(row->name, "qr 3x(5x2)") == 0 && row->operations == 3 * 5 * 2 * 2)
            calls += row->calls;
    }
    ck_assert_int_eq(calls, 1);
    ck_assert_int_eq(summary->untimed, 0);

    lz_array *square = lz_slice(x, 1, 0, 2, 1);
    lz_array *solved = lz_solve_triangular(square, square, LZ_UNIT_DIAGONAL);
    if (!on_backend("opencl"))
        assert_holds(explanation_of(1, &solved, LZ_EXPLAIN_TEXT), "triangular_solve 3x(2x2)");
}

DEVICE_TEST(a_copy_belongs_to_the_write_that_needed_it)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_ones(1000);

    lz_profile *profile = start_profile();
    lz_array *reader = lz_negative(x);
    lz_region_begin("write");
    lz_assign(lz_slice(x, 0, 0, 500, 1), lz_float(3));
    lz_region_end();
    assert_ok(lz_eval(1, &x));
    const lz_profile_row *row = row_at(stop_profile(profile), LZ_ROW_COPY, "write");
    ck_assert_int_eq(row->bytes, 2 * 4000);
    ck_assert_double_gt(row->seconds, 0);
    ck_assert_double_eq(read_doubles(reader)[0], -1);
}

static const lz_profile_row *only_kernel(lz_profile *profile)
{
    return row_at(stop_profile(profile), LZ_ROW_KERNEL, NULL);
}

DEVICE_TEST(bytes_count_each_element_once)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_ones(6400), *row = stored_ones(100);
    lz_profile *profile = start_profile();
    lz_add(lz_reshape(x, SHAPE(64, 100)), row);
    ck_assert_int_eq(only_kernel(profile)->bytes, 4 * (6400 + 100 + 6400));

    profile = start_profile();
    lz_add(lz_slice(x, 0, 0, 6399, 1), lz_slice(x, 0, 1, 6400, 1));
    ck_assert_int_eq(only_kernel(profile)->bytes, 4 * (6400 + 6399));

    profile = start_profile();
    lz_sum(lz_reshape(x, SHAPE(64, 100)), AXES(1), LZ_AUTO, 0);
    ck_assert_int_eq(only_kernel(profile)->bytes, 4 * (6400 + 64));
}

static int64_t launches_of_softmax(lz_array *x)
{
    mark_counters();
    lz_scope_begin();
    lz_array *e = lz_exp(lz_subtract(x, lz_max(x, AXES(1), LZ_KEEPDIMS)));
    assert_ok(lz_eval(ARRAYS(lz_divide(e, lz_sum(e, AXES(1), LZ_AUTO, LZ_KEEPDIMS)))));
    lz_scope_end();
    return counted("launches");
}

DEVICE_TEST(the_launches_saved_are_those_that_fusion_off_would_add)
{
    lz_array *x = lz_reshape(stored_ones(6400), SHAPE(64, 100));
    lz_profile *profile = start_profile();
    int64_t fused = launches_of_softmax(x);
    const lz_profile_row *row = only_kernel(profile);
    assert_ok(lz_set_option("fusion", "0"));
    ck_assert_int_eq(row->launches_saved, launches_of_softmax(x) - fused);
}

DEVICE_TEST(a_long_kernel_is_named_by_its_most_telling_ops)
{
    skip_if_small_work_is_on_host();
    lz_array *x = lz_reshape(stored_ones(6400), SHAPE(64, 100));
    lz_profile *profile = start_profile();
    lz_array *y = lz_sqrt(lz_abs(lz_negative(lz_square(lz_floor(lz_ceil(lz_trunc(x)))))));
    lz_sum(lz_astype(y, LZ_INT32), AXES(1), LZ_AUTO, 0);
    ck_assert_str_eq(only_kernel(profile)->name, "trunc_ceil_floor_square_negative_sum");
}

DEVICE_TEST(the_rows_agree_with_the_counters)
{
    enum { LENGTH = 1200000 };
    float *values = test_alloc(LENGTH, sizeof *values);
    lz_profile *profile = start_profile();
    mark_counters();
    lz_array *x = lz_from_host(device, LZ_FLOAT32, SHAPE(LENGTH), values);
    read_doubles(lz_sum(x, AXES(0), LZ_AUTO, 0));
    read_doubles(lz_cumulative_sum(vector_of(LZ_FLOAT32, VALUES(1, 2, 3)), 0, LZ_AUTO, 0));
    assert_ok(lz_sync());
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_int_eq(calls_of(summary, LZ_ROW_KERNEL), counted("launches"));
    ck_assert_int_eq(calls_of(summary, LZ_ROW_DOWNLOAD), counted("downloads"));
    ck_assert_int_eq(calls_of(summary, LZ_ROW_COMPILE), new_kernels());
    ck_assert_int_eq(row_at(summary, LZ_ROW_UPLOAD, NULL)->calls, counted("uploads"));
    ck_assert_int_eq(row_at(summary, LZ_ROW_UPLOAD, NULL)->bytes, 4 * (LENGTH + 3));
    ck_assert_int_ge(calls_of(summary, LZ_ROW_SYNC), 1);
    ck_assert_int_eq(summary->untimed, 0);
}

/* ---- Bounded memory ---- */

FRESH_HOST_TEST(past_the_limits_on_rows_and_lines_the_totals_hold_and_the_loss_is_told)
{
    enum { EXTRA = 50, LINES = LZ_MOST_LINES + EXTRA };
    assert_ok(lz_set_option("device", "cpu"));
    lz_array *x = stored_ones(4);
    launch_in(NULL, x);
    lz_profile *profile = start_profile();
    for (int line = 1; line <= LINES; line++) {
        pretend_to_be_at("generated.py", line);
        launch_in(NULL, x);
    }
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_int_eq(summary->row_count, LZ_MOST_ROWS + 1);
    ck_assert_int_eq(calls_of(summary, LZ_ROW_KERNEL), LINES);
    ck_assert_int_eq(summary->dropped_rows, LINES - LZ_MOST_ROWS);
    ck_assert_int_ge(summary->dropped_places, EXTRA);
    ck_assert_str_eq(row_at(summary, LZ_ROW_KERNEL, NULL)->name, "(others)");
    assert_holds(text_of(profile, LZ_PROFILE_REPORT), "they are in \"(others)\"");
    assert_holds(text_of(profile, LZ_PROFILE_REPORT), "lines or regions, as there are too many");
}

FRESH_HOST_TEST(regions_named_by_a_counter_leave_room_for_lines)
{
    assert_ok(lz_set_option("device", "cpu"));
    lz_array *x = stored_ones(4);
    lz_profile *profile = start_profile();
    for (int i = 0; i < LZ_MOST_REGIONS + 10; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", i);
        lz_region_begin(name);
        lz_region_end();
    }
    ck_assert_int_eq(calls_of(stop_profile(profile), LZ_ROW_REGION), LZ_MOST_REGIONS + 10);
    profile = start_profile();
    pretend_to_be_at("late.py", 1);
    launch_in(NULL, x);
    ck_assert_int_eq(row_at(stop_profile(profile), LZ_ROW_KERNEL, "late.py:1")->calls, 1);
}

DEVICE_TEST(a_long_path_keeps_its_end_and_its_line)
{
    enum { LENGTH = 5000 };
    char *path = memset(test_alloc(LENGTH + sizeof "/model.py", 1), '\n', LENGTH);
    memcpy(path + LENGTH, "/model.py", sizeof "/model.py");
    lz_array *x = stored_ones(1000);
    lz_profile *profile = start_profile();
    pretend_to_be_at(path, 12);
    launch_in(NULL, x);
    stop_profile(profile);
    assert_holds(text_of(profile, LZ_PROFILE_JSON), "\"where\":\"...\\n\\n");
    assert_holds(text_of(profile, LZ_PROFILE_JSON), "\\n/model.py:12\",\"calls\":1");
}
