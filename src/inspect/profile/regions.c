/* Named regions: a stack for each thread, mirrored as NVTX ranges. They are kept even while no
 * profile runs, since one may start inside them. */
#include "base/error.h"
#include "base/loader.h"
#include "base/thread_exit.h"
#include "inspect/profile/profiler.h"

#include <string.h>

typedef struct region {
    struct region *outer;           /* on its thread */
    struct region *previous, *next; /* among the open regions of all threads */
    int64_t start;
    int32_t thread;
    lz_site site;  /* found when a profile first needs it */
    bool reenters; /* one of its name encloses it, and has its time */
    char name[];
} region;

static _Thread_local region *innermost;
static region *open_regions; /* under the profiler's lock */

/* ---- NVTX ---- */

#define NVTX_FUNCTIONS(X)                                                                          \
    X(int, nvtxRangePushA, (const char *))                                                         \
    X(int, nvtxRangePop, (void))

static struct {
    NVTX_FUNCTIONS(LZ_FUNCTION_MEMBER)
} nvtx;
static bool has_nvtx;

static void load_nvtx(void)
{
    static const char *const files[] = {"libnvtx3interop.so.1", "libnvToolsExt.so.1", NULL};
    static const char *const functions[] = {NVTX_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    has_nvtx = lz_library_try(
        &(lz_library){.files = files, .functions = functions, .in_cuda_toolkit = true}, &nvtx);
}

/* ---- Under the profiler's lock ---- */

static lz_site site_of(region *r)
{
    if (!r->site)
        r->site = lz_site_of_region(r->name);
    return r->site;
}

lz_site lz_region_site(void)
{
    if (innermost && !site_of(innermost))
        lz_note_lost_place();
    return innermost ? innermost->site : LZ_NO_SITE;
}

static void note_region(lz_profile *profile, region *r, int64_t end)
{
    int64_t start = r->start > profile->start ? r->start : profile->start;
    lz_note_work_in(profile, &(lz_work){LZ_ROW_REGION, site_of(r)},
                    &(lz_host_times){start, end, r->reenters ? 0 : end - start, 0, r->thread});
}

void lz_regions_cut(lz_profile *profile)
{
    for (region *r = open_regions; r; r = r->next)
        note_region(profile, r, profile->end);
}

static void list_region(region *r)
{
    r->previous = NULL;
    r->next = open_regions;
    if (open_regions)
        open_regions->previous = r;
    open_regions = r;
}

void lz_regions_after_fork(void)
{
    open_regions = NULL;
    for (region *r = innermost; r; r = r->outer)
        list_region(r);
}

/* ---- Opening and closing ---- */

static void close_innermost(void)
{
    region *r = innermost;
    innermost = r->outer;
    lz_profiler_lock();
    *(r->previous ? &r->previous->next : &open_regions) = r->next;
    if (r->next)
        r->next->previous = r->previous;
    int64_t end = lz_profile_now();
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next)
        note_region(profile, r, end);
    lz_host_self()->may_join = false;
    lz_profiler_unlock();
    free(r);
}

static void close_at_thread_exit(void)
{
    while (innermost)
        close_innermost();
}

static void prepare(void)
{
    lz_profiler_watch_forks();
    load_nvtx();
}

static void open_region(region *r)
{
    for (const region *outer = r->outer; outer && !r->reenters; outer = outer->outer)
        r->reenters = strcmp(outer->name, r->name) == 0;
    lz_at_thread_exit(LZ_EXIT_REGIONS, close_at_thread_exit);
    lz_profiler_lock();
    lz_host_thread *thread = lz_host_self();
    thread->may_join = false;
    r->thread = thread->id;
    r->start = lz_profile_now();
    list_region(r);
    lz_profiler_unlock();
    innermost = r;
}

/* Only a failure enters the library: the span of the call would straddle the region's edge. */
lz_status lz_region_begin(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    lz_profile_program();
    size_t size = name ? strlen(name) + 1 : 0;
    region *r = size > 1 ? malloc(sizeof *r + size) : NULL;
    if (!r) {
        lz_enter(__func__);
        if (size == 1)
            return lz_leave_status(lz_fail(LZ_ERROR_VALUE, "the name is empty"));
        return lz_leave_status(name ? lz_fail_host_memory() : lz_fail_null("the name"));
    }
    *r = (region){innermost};
    memcpy(r->name, name, size);
    if (has_nvtx)
        nvtx.nvtxRangePushA(name);
    open_region(r);
    return LZ_OK;
}

lz_status lz_region_end(void)
{
    if (!innermost) {
        lz_enter(__func__);
        return lz_leave_status(lz_fail(LZ_ERROR_VALUE, "no region is open on this thread"));
    }
    close_innermost();
    if (has_nvtx)
        nvtx.nvtxRangePop();
    return LZ_OK;
}
