/* The plans that a device's FFT library has made, of which the least recently used are dropped. */
#ifndef LZ_DEVICE_FFT_PLANS_H
#define LZ_DEVICE_FFT_PLANS_H

#include "device/backend.h"
#include "ir/fft.h"

#include <pthread.h>

/* Few programs have more shapes than this. A plan holds tables, but no workspace. */
enum { LZ_MOST_FFT_PLANS = 32 };

typedef struct lz_fft_plan {
    lz_transform transform;
    void *handle;
    int64_t workspace_bytes;
} lz_fft_plan;

typedef struct lz_fft_planner {
    /* Fills in the plan for its transform, or fails. */
    lz_status (*create)(lz_context *context, lz_fft_plan *plan);
    /* Queued work may still use the plan. */
    void (*destroy)(lz_context *context, const lz_fft_plan *plan);
} lz_fft_planner;

/* It starts as all zeros but for the first two members. */
typedef struct lz_fft_plans {
    const lz_fft_planner *planner;
    pthread_mutex_t lock; /* over the rest; never held while a library works */
    int count, prepared;  /* the second counts the tries since a plan was last asked for */
    lz_fft_plan plans[2 * LZ_MOST_FFT_PLANS]; /* the newest first */
} lz_fft_plans;

/* With the device locked: finds or makes a plan, which lasts until the next call of this. */
lz_status lz_get_fft_plan(lz_fft_plans *cache, lz_context *context, const lz_transform *transform,
                          lz_fft_plan *plan);

/* The members of lz_library_row of these names. The workspace is 0 if no plan can be made. */
int64_t lz_fft_workspace(lz_fft_plans *cache, lz_context *context, const lz_library_call *call);
bool lz_fft_needs_preparing(lz_fft_plans *cache, const lz_library_call *call);
void lz_fft_prepare(lz_fft_plans *cache, lz_context *context, const lz_library_call *call);

/* Fails if a plan that could be made only when it was run needs more than it was given. */
lz_status lz_check_fft_workspace(const lz_call_operands *operands, int64_t needed);

#endif
