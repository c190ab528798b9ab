#include "base/stats.h"

#include "base/error.h"
#include "base/observer.h"
#include "base/options.h"
#include "lazulite/embedding.h"
#include "lazulite/settings.h"

#include <string.h>

_Atomic int64_t lz_stats[LZ_STAT_COUNT], lz_first_count;
_Atomic uintptr_t lz_first_counter;

#define NAME(id, name) name,
static const char *const names[LZ_STAT_COUNT] = {LZ_STATS(NAME)};
#undef NAME

void lz_count_bytes_in_use(int64_t amount)
{
    int64_t now = atomic_fetch_add(&lz_stats[LZ_STAT_BYTES_IN_USE], amount) + amount;
    int64_t peak = lz_stats[LZ_STAT_PEAK_BYTES];
    while (now > peak && !atomic_compare_exchange_weak(&lz_stats[LZ_STAT_PEAK_BYTES], &peak, now))
        continue;
}

void lz_reset_peak(void)
{
    lz_stats[LZ_STAT_PEAK_BYTES] = lz_stats[LZ_STAT_BYTES_IN_USE];
}

static lz_status count_fallback(const char *name)
{
    if (!name)
        return lz_fail_null("the name");
    lz_status status = lz_options_load();
    if (status != LZ_OK)
        return status;
    if (lz_option_number(LZ_OPTION_FALLBACK) == LZ_FALLBACK_ERROR)
        return lz_fail(LZ_ERROR_UNSUPPORTED,
                       "%.100s would run on the host, and the option fallback is \"error\"", name);
    lz_count(LZ_STAT_FALLBACKS, 1);
    return LZ_OK;
}

/* The call ends before the fallback begins, or their spans in a trace would cross. */
lz_status lz_fallback_begin(const char *name)
{
    lz_enter(__func__);
    lz_site site = lz_current_site();
    lz_status status = lz_leave_status(count_fallback(name));
    const lz_observer *observer = lz_observing();
    if (observer && status == LZ_OK)
        observer->begin_fallback(name, site);
    return status;
}

void lz_fallback_end(int64_t bytes)
{
    const lz_observer *observer = lz_observing();
    if (observer)
        observer->end_fallback(bytes);
}

const char *lz_stat_name(int position)
{
    return position >= 0 && position < LZ_STAT_COUNT ? names[position] : NULL;
}

/* A binding that paces its collector asks after every operation, so most names fail at a glance. */
int64_t lz_stat(const char *name)
{
    for (int stat = 0; name && stat < LZ_STAT_COUNT; stat++)
        if (name[0] == names[stat][0] && strcmp(name, names[stat]) == 0)
            return lz_stats[stat] + (stat == LZ_STAT_HOST_OPS ? lz_first_count : 0);
    lz_enter(__func__);
    if (name)
        lz_fail_unknown("counter", name, lz_stat_name);
    else
        lz_fail_null("the name");
    lz_leave();
    return -1;
}
