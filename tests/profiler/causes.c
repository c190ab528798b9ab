/* The usual causes of a slow program: their rows, and what the verdict says of them. */
#include "inspect/profile/profiler.h"

#include "profiler/common.h"

#include <unistd.h>

enum { SIDE = 128, ELEMENTS = SIDE * SIDE, STEPS = 6 };

static lz_array *matrix(lz_dtype dtype)
{
    if (!lz_device_supports(device, dtype))
        skip_test("the device has no float64");
    return stored(lz_ones(device, dtype, SHAPE(SIDE, SIDE)));
}

typedef lz_array *step_function(lz_array *x, lz_array *weights);

static const lz_profile_summary *profile_steps(step_function *step, lz_array *x, lz_array *weights)
{
    skip_if_simulated();
    lz_profile *profile = start_profile();
    for (int i = 0; i < STEPS; i++) {
        lz_scope_begin();
        lz_region_begin("step");
        stored(step(x, weights));
        lz_region_end();
        lz_scope_end();
    }
    return stop_profile(profile);
}

static void assert_blameless(const lz_profile_summary *summary)
{
    for (lz_profile_kind kind = LZ_ROW_FALLBACK; kind <= LZ_ROW_REUPLOAD; kind++)
        ck_assert_msg(calls_of(summary, kind) == 0, "%s", lz_row_kind_name(kind));
    ck_assert_ptr_null(summary->cause);
}

/* ---- Calls ---- */

DEVICE_TEST(a_row_names_the_function_that_was_called)
{
    skip_if_small_work_is_on_host();
    lz_array *x = stored_ones(1000);
    lz_profile *profile = start_profile();
    lz_region_begin("spread");
    lz_array *variance = lz_var(x, AXES(0), 0, LZ_AUTO, 0);
    lz_region_end();
    read_doubles(variance);
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_int_gt(calls_of(summary, LZ_ROW_KERNEL), 0);
    for (int i = 0; summary->rows[i]->kind == LZ_ROW_KERNEL; i++)
        ck_assert_str_eq(summary->rows[i]->call, "lz_var");
    ck_assert_str_eq(row_at(summary, LZ_ROW_DOWNLOAD, NULL)->call, "lz_read");
}

/* ---- Promotion ---- */

static lz_array *widen_on_purpose(lz_array *x, lz_array *weights)
{
    lz_array *total = lz_sum(x, AXES(0), LZ_FLOAT64, 0);
    return lz_where(lz_less(x, weights), lz_multiply(lz_astype(x, LZ_FLOAT64), weights), total);
}

DEVICE_TEST(a_promotion_is_found_unless_it_was_asked_for)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(LZ_FLOAT32), *weights = matrix(LZ_FLOAT64);
    const lz_profile_summary *summary = profile_steps(lz_multiply, x, weights);
    const lz_profile_row *row = row_at(summary, LZ_ROW_PROMOTION, "step");
    ck_assert(row->calls == STEPS && row->bytes == STEPS * ELEMENTS * 8);
    ck_assert_int_eq(row_at(summary, LZ_ROW_KERNEL, "step")->float64_bytes, STEPS * ELEMENTS * 16);
    ck_assert_ptr_eq(summary->cause, row);
    assert_holds(summary->verdict,
                 "step (lz_multiply), where data is promoted from float32 to float64");
    assert_blameless(profile_steps(widen_on_purpose, x, weights));
    assert_blameless(profile_steps(lz_multiply, x, x));
}

/* ---- Casts ---- */

static lz_array *cast_for_a_product(lz_array *x, lz_array *weights)
{
    return lz_matmul(x, lz_astype(weights, LZ_FLOAT32));
}

static lz_array *cast_in_passing(lz_array *x, lz_array *weights)
{
    return lz_multiply(x, lz_astype(weights, LZ_FLOAT32));
}

static lz_array *cast_after_learning(lz_array *x, lz_array *weights)
{
    lz_apply_into(weights, LZ_OP_ADD, (lz_array *[]){weights, lz_int(1)}, 2);
    return cast_for_a_product(x, stored(weights));
}

DEVICE_TEST(a_repeated_cast_is_found_if_it_is_stored_and_its_source_is_unchanged)
{
    skip_if_small_work_is_on_host();
    lz_array *x = matrix(LZ_FLOAT32), *weights = matrix(LZ_INT16);
    const lz_profile_summary *summary = profile_steps(cast_for_a_product, x, weights);
    const lz_profile_row *row = row_at(summary, LZ_ROW_RECAST, "step");
    ck_assert(row->calls == STEPS - 1 && row->bytes == row->calls * ELEMENTS * 6);
    ck_assert_ptr_eq(summary->cause, row);
    assert_holds(summary->verdict, "is cast from int16 to float32 again 5 times");
    assert_blameless(profile_steps(cast_in_passing, x, weights));
    assert_blameless(profile_steps(cast_after_learning, x, weights));
}

/* ---- Uploads ---- */

static const lz_profile_summary *profile_uploads(int64_t length, bool change)
{
    skip_if_simulated();
    float *values = test_alloc((size_t)length, sizeof *values);
    lz_profile *profile = start_profile();
    for (int i = 0; i < STEPS; i++) {
        values[length - 1] += (float)change;
        lz_region_begin("step");
        stored(lz_negative(lz_from_host(device, LZ_FLOAT32, SHAPE(length), values)));
        lz_region_end();
    }
    return stop_profile(profile);
}

/* The second upload of a large array only shows that the later ones are worth hashing. */
DEVICE_TEST(a_repeated_upload_is_found_unless_an_element_changed)
{
    const int64_t lengths[] = {2000, 100000, 300000}, repeats[] = {5, 5, 4};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        const lz_profile_summary *summary = profile_uploads(lengths[i], false);
        const lz_profile_row *row = row_at(summary, LZ_ROW_REUPLOAD, "step");
        ck_assert(row->calls == repeats[i] && row->bytes == repeats[i] * lengths[i] * 4);
        ck_assert_ptr_eq(summary->cause, row);
        assert_holds(summary->verdict, "put them on the device once");
        assert_blameless(profile_uploads(lengths[i], true));
    }
}

/* ---- Fallbacks ---- */

static void fall_back(const char *name, int depth)
{
    assert_ok(lz_fallback_begin(name));
    read_doubles(stored_ones(1000));
    if (depth > 1)
        fall_back("inner", depth - 1);
    usleep(1000);
    lz_fallback_end(100);
}

DEVICE_TEST(a_fallback_has_a_row_and_a_span_and_its_name_stays_text)
{
    skip_if_small_work_is_on_host();
    lz_profile *profile = start_profile();
    pretend_to_be_at("fit.py", 7);
    fall_back(HOSTILE, 1);
    fall_back(HOSTILE, 1);
    const lz_profile_summary *summary = stop_profile(profile);
    const lz_profile_row *row = row_at(summary, LZ_ROW_FALLBACK, "fit.py:7");
    ck_assert(row->calls == 2 && row->bytes == 200);
    ck_assert(row->seconds >= 2e-3 && row->blocked_seconds >= row->seconds);
    ck_assert_str_eq(row_at(summary, LZ_ROW_DOWNLOAD, "fit.py:7")->call, HOSTILE);
    assert_holds(checked("summary", text_of(profile, LZ_PROFILE_JSON)),
                 "fallback '" HOSTILE_PARSED "' 'fit.py:7' 2 200");
    assert_holds(checked("trace", text_of(profile, LZ_PROFILE_TRACE)),
                 "host '" HOSTILE_PARSED "' at 'fit.py:7': 2.");
    ck_assert_ptr_null(strchr(text_of(profile, LZ_PROFILE_REPORT), '\x1B'));
}

DEVICE_TEST(fallbacks_nest_and_may_straddle_a_profiles_ends)
{
    assert_ok(lz_fallback_begin("early"));
    lz_profile *profile = start_profile();
    lz_fallback_end(1);
    fall_back("outer", 6);
    assert_ok(lz_fallback_begin("late"));
    const lz_profile_summary *summary = stop_profile(profile);
    lz_fallback_end(1);
    ck_assert_int_eq(calls_of(summary, LZ_ROW_FALLBACK), 4);
    double seconds = 0;
    for (int i = 0; i < summary->row_count; i++)
        seconds += summary->rows[i]->kind == LZ_ROW_FALLBACK ? summary->rows[i]->seconds : 0;
    ck_assert(seconds >= 6e-3 && seconds <= summary->wall_seconds);
    assert_blameless(stop_profile(start_profile()));
}

DEVICE_TEST(the_hosts_lapack_has_a_row)
{
    skip_if_small_work_is_on_host();
    lz_array *a = stored(lz_eye(device, LZ_FLOAT32, 8, 8, 0));
    lz_profile *profile = start_profile();
    lz_region_begin("factor");
    stored(lz_cholesky(a, 0));
    lz_region_end();
    const lz_profile_summary *summary = stop_profile(profile);
    ck_assert_int_eq(calls_of(summary, LZ_ROW_FALLBACK), on_backend("opencl"));
    if (!on_backend("opencl"))
        return;
    const lz_profile_row *row = row_at(summary, LZ_ROW_FALLBACK, "factor");
    ck_assert_str_eq(row->call, "lz_cholesky");
    ck_assert_int_eq(row->bytes, (2 * 64 * (lz_device_supports(device, LZ_FLOAT64) ? 8 : 4)) + 4);
    checked("trace", text_of(profile, LZ_PROFILE_TRACE));
}

/* ---- Verdicts, on made-up times ---- */

/* Of one second, in which a kernel moves 1 GB, half of it float64, for all that is not the user's.
 */
static lz_profile_summary judged(double user_seconds, const lz_profile_row *suspect)
{
    static lz_profile_row kernel = {LZ_ROW_KERNEL,
                                    "add",
                                    "cuda:0",
                                    "a.py:1",
                                    100,
                                    .bytes = 1000000000,
                                    .float64_bytes = 500000000};
    kernel.seconds = 1 - user_seconds;
    lz_profile_summary summary = {
        .wall_seconds = 1,
        .parts = {[LZ_PART_USER] = user_seconds, [LZ_PART_WAITING] = kernel.seconds},
        .row_count = 2,
        .rows = (const lz_profile_row *[]){&kernel, suspect}};
    char *verdict = lz_profile_judge(&summary);
    at_test_end(free, verdict);
    summary.verdict = verdict;
    summary.rows = NULL;
    return summary;
}

HOST_TEST(a_fallback_takes_the_blame_in_proportion_to_its_time)
{
    lz_profile_row row = {LZ_ROW_FALLBACK,  "polyfit",        NULL, "a.py:2", 50, 0.8,
                          .bytes = 4000000, .call = "polyfit"};
    lz_profile_summary summary = judged(0.9, &row);
    ck_assert(summary.bound == LZ_BOUND_FALLBACKS && summary.where == row.where);
    ck_assert_str_eq(
        summary.verdict,
        "Bound by fallbacks: work that the host does in place of the device takes 80% of the time. "
        "Look at a.py:2, where polyfit runs on the host 50 times, for 800 ms and 4.00 MB moved; "
        "call it outside the loop, or use functions that the device has.");
    row.seconds = 0.2;
    summary = judged(0.3, &row);
    ck_assert(summary.bound == LZ_BOUND_MEMORY && summary.cause == &row);
    ck_assert_str_eq(summary.where, "a.py:1");
    row.seconds = 0.05;
    ck_assert_ptr_null(judged(0.3, &row).cause);
    summary = judged(0.99, &row);
    ck_assert(summary.bound == LZ_BOUND_USER_CODE && !summary.cause);
}

HOST_TEST(a_cause_that_matters_takes_the_place_of_general_advice)
{
    lz_profile_row row = {LZ_ROW_RECAST,      "float64 to float32", "cuda:0", "a.py:2", 99,
                          .bytes = 300000000, .call = "astype"};
    lz_profile_summary summary = judged(0, &row);
    ck_assert(summary.bound == LZ_BOUND_MEMORY && summary.where == row.where);
    ck_assert_str_eq(summary.verdict,
                     "Bound by memory: long kernels keep the device busy 100% of the time. Look at "
                     "a.py:2 (astype), where an array that has not changed is cast from float64 to "
                     "float32 again 99 times, moving 300 MB; cast it once, before the loop.");
    row.calls = 2;
    ck_assert_ptr_null(judged(0, &row).cause);
    row.calls = 99;
    row.bytes = 1000000;
    assert_holds(judged(0, &row).verdict, "move fewer bytes");
    row.kind = LZ_ROW_REUPLOAD;
    ck_assert_ptr_null(judged(0, &row).cause);
    row.kind = LZ_ROW_PROMOTION;
    ck_assert_ptr_eq(judged(0, &row).cause, &row);
}
