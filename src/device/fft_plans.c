#include "device/fft_plans.h"

#include "base/compile_threads.h"
#include "base/error.h"

#include <string.h>

/* A planner may run a compiler. */
enum { PLANNER_STACK_BYTES = 4 << 20 };

/* An error belongs to its thread, so it comes back as text. */
typedef struct planning {
    const lz_fft_planner *planner;
    lz_context *context;
    lz_fft_plan *plan;
    lz_status status;
    char message[256];
} planning;

static void *call_planner(void *argument)
{
    planning *p = argument;
    lz_attempt attempt = lz_attempt_begin();
    p->status = p->planner->create(p->context, p->plan);
    lz_attempt_end(&attempt, p->message, sizeof p->message);
    return NULL;
}

static int find(const lz_fft_plans *cache, const lz_transform *transform)
{
    for (int i = 0; i < cache->count; i++)
        if (lz_transforms_equal(&cache->plans[i].transform, transform))
            return i;
    return -1;
}

/* Puts the plan first, in place of the one at `position`. */
static void put_first(lz_fft_plans *cache, int position, const lz_fft_plan *plan)
{
    memmove(cache->plans + 1, cache->plans, (size_t)position * sizeof *plan);
    cache->plans[0] = *plan;
}

static void trim(lz_fft_plans *cache, lz_context *context, int most)
{
    pthread_mutex_lock(&cache->lock);
    while (cache->count > most) {
        lz_fft_plan oldest = cache->plans[--cache->count];
        pthread_mutex_unlock(&cache->lock);
        cache->planner->destroy(context, &oldest);
        pthread_mutex_lock(&cache->lock);
    }
    pthread_mutex_unlock(&cache->lock);
}

lz_status lz_get_fft_plan(lz_fft_plans *cache, lz_context *context, const lz_transform *transform,
                          lz_fft_plan *plan)
{
    trim(cache, context, LZ_MOST_FFT_PLANS);
    pthread_mutex_lock(&cache->lock);
    cache->prepared = 0;
    int position = find(cache, transform);
    if (position >= 0) {
        *plan = cache->plans[position];
        put_first(cache, position, plan);
    }
    pthread_mutex_unlock(&cache->lock);
    if (position >= 0)
        return LZ_OK;

    trim(cache, context, LZ_MOST_FFT_PLANS - 1);
    *plan = (lz_fft_plan){*transform};
    planning p = {cache->planner, context, plan};
    if (!lz_run_with_stack(PLANNER_STACK_BYTES, call_planner, &p))
        return lz_fail(LZ_ERROR_MEMORY, "no thread could be started to plan a Fourier transform");
    if (p.status != LZ_OK)
        return lz_fail(p.status, "%s", p.message);
    pthread_mutex_lock(&cache->lock);
    put_first(cache, cache->count++, plan);
    pthread_mutex_unlock(&cache->lock);
    return LZ_OK;
}

int64_t lz_fft_workspace(lz_fft_plans *cache, lz_context *context, const lz_library_call *call)
{
    lz_transform transform = lz_transform_of(call);
    lz_fft_plan plan;
    lz_attempt attempt = lz_attempt_begin();
    lz_status status = lz_get_fft_plan(cache, context, &transform, &plan);
    lz_attempt_end(&attempt, NULL, 0);
    return status == LZ_OK ? plan.workspace_bytes : 0;
}

lz_status lz_check_fft_workspace(const lz_call_operands *operands, int64_t needed)
{
    return needed <= operands->workspace_bytes
               ? LZ_OK
               : lz_fail(LZ_ERROR_MEMORY, "there was no memory to plan a Fourier transform");
}

/* An evaluation asks until nothing needs preparing, so the answer must become no even if planning
 * fails, or it has more transforms than are kept. */
bool lz_fft_needs_preparing(lz_fft_plans *cache, const lz_library_call *call)
{
    lz_transform transform = lz_transform_of(call);
    pthread_mutex_lock(&cache->lock);
    bool needs = cache->prepared < LZ_MOST_FFT_PLANS && find(cache, &transform) < 0;
    pthread_mutex_unlock(&cache->lock);
    return needs;
}

/* It drops no other plan, since a thread with the device's lock may be running that one. That
 * thread may add one too, for which the last place is kept. */
void lz_fft_prepare(lz_fft_plans *cache, lz_context *context, const lz_library_call *call)
{
    lz_fft_plan plan = {lz_transform_of(call)};
    planning p = {cache->planner, context, &plan};
    call_planner(&p);
    bool is_made = p.status == LZ_OK;

    pthread_mutex_lock(&cache->lock);
    cache->prepared += is_made ? 1 : LZ_MOST_FFT_PLANS;
    bool is_kept =
        is_made && cache->count < (2 * LZ_MOST_FFT_PLANS) - 1 && find(cache, &plan.transform) < 0;
    if (is_kept)
        put_first(cache, cache->count++, &plan);
    pthread_mutex_unlock(&cache->lock);
    if (is_made && !is_kept)
        cache->planner->destroy(context, &plan);
}
