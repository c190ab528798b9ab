/* The cache of plans, with a library that only counts. */
#include "support/harness.h"

#include "base/error.h"
#include "device/fft_plans.h"

static int created, destroyed;
static bool refuses;

static lz_status create(lz_context *context, lz_fft_plan *plan)
{
    (void)context;
    if (refuses)
        return lz_fail(LZ_ERROR_MEMORY, "no room for a plan");
    created++;
    plan->workspace_bytes = plan->transform.lengths[0];
    return LZ_OK;
}

static void destroy(lz_context *context, const lz_fft_plan *plan)
{
    (void)context, (void)plan;
    destroyed++;
}

static lz_fft_plans *new_cache(void)
{
    static const lz_fft_planner planner = {create, destroy};
    lz_fft_plans *cache = test_alloc(1, sizeof *cache);
    *cache = (lz_fft_plans){&planner, PTHREAD_MUTEX_INITIALIZER};
    created = destroyed = 0;
    refuses = false;
    return cache;
}

static const lz_library_call *call_of(int64_t length)
{
    static lz_library_call call = {&lz_fft_kind, .input_count = 1, .inputs = {{LZ_COMPLEX64}}};
    lz_view_init(&call.inputs[0].view, SHAPE(1, length));
    return &call;
}

HOST_TEST(plans_are_bounded_and_one_in_use_stays)
{
    lz_fft_plans *cache = new_cache();
    for (int64_t length = 3; length < 203; length++) {
        ck_assert_int_eq(lz_fft_workspace(cache, NULL, call_of(2)), 2);
        ck_assert_int_eq(lz_fft_workspace(cache, NULL, call_of(length)), length);
    }
    ck_assert_int_eq(created, 201);
    ck_assert_int_eq(created - destroyed, LZ_MOST_FFT_PLANS);
}

HOST_TEST(a_prepared_plan_is_not_made_again)
{
    lz_fft_plans *cache = new_cache();
    ck_assert(lz_fft_needs_preparing(cache, call_of(8)));
    lz_fft_prepare(cache, NULL, call_of(8));
    ck_assert(!lz_fft_needs_preparing(cache, call_of(8)));
    ck_assert_int_eq(lz_fft_workspace(cache, NULL, call_of(8)), 8);
    ck_assert_int_eq(created, 1);

    /* As when two threads prepare the same. */
    lz_fft_prepare(cache, NULL, call_of(8));
    ck_assert_int_eq(created - destroyed, 1);
}

HOST_TEST(preparing_comes_to_an_end)
{
    lz_fft_plans *cache = new_cache();
    for (int64_t length = 2; lz_fft_needs_preparing(cache, call_of(length)); length++)
        lz_fft_prepare(cache, NULL, call_of(length));
    ck_assert_int_eq(created, LZ_MOST_FFT_PLANS);

    cache = new_cache();
    refuses = true;
    lz_fft_prepare(cache, NULL, call_of(8));
    ck_assert(!lz_fft_needs_preparing(cache, call_of(8)));
    ck_assert_int_eq(lz_fft_workspace(cache, NULL, call_of(8)), 0);
    ck_assert_int_eq(lz_error_code(), LZ_OK);
    lz_transform transform = lz_transform_of(call_of(8));
    assert_failed(lz_get_fft_plan(cache, NULL, &transform, &(lz_fft_plan){0}), LZ_ERROR_MEMORY,
                  "no room for a plan");
}
