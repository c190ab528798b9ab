/* Calls that a host library serves in place of the device.
 *
 * A fallback first reads its operands, and so runs whatever was pending for them. That work would
 * have been done in any case, so the row has it only as time that it blocked. */
#include "base/rounding.h"
#include "base/thread_exit.h"
#include "inspect/profile/profiler.h"

#include <stdlib.h>
#include <string.h>

/* They nest when the library calls the user back. Deeper ones count with the one around them. */
enum { MOST_OPEN = 4 };

typedef struct fallback {
    lz_work work;
    bool is_the_cores; /* it runs as steps of "cpu" */
    int64_t start, own, working;
} fallback;

static _Thread_local fallback *open_fallbacks;

static void free_fallbacks(void)
{
    free(open_fallbacks);
    open_fallbacks = NULL;
}

/* With no memory, the thread's fallbacks get no rows. */
static bool has_room(void)
{
    if (!open_fallbacks && (open_fallbacks = malloc(MOST_OPEN * sizeof *open_fallbacks)))
        lz_at_thread_exit(LZ_EXIT_FALLBACKS, free_fallbacks);
    return open_fallbacks != NULL;
}

/* Running totals of the thread's time that such a fallback counts: as its own, and as blocked. */
static int64_t own_time(const lz_host_thread *thread, const fallback *f)
{
    const int64_t *spent = thread->spent;
    return spent[LZ_PART_USER] + spent[LZ_PART_RECORDING] + spent[LZ_PART_TRANSFERS] +
           (f->is_the_cores ? thread->in_host_steps : 0) - thread->in_fallbacks;
}

static int64_t working_time(const lz_host_thread *thread)
{
    return thread->spent[LZ_PART_USER] + lz_host_working(thread);
}

void lz_profile_fallback_begin(const char *name, lz_site site)
{
    lz_profiler_lock();
    lz_host_thread *thread = lz_host_self();
    if (thread->epoch && has_room() && thread->fallbacks++ < MOST_OPEN) {
        fallback *f = &open_fallbacks[thread->fallbacks - 1];
        f->is_the_cores = thread->calls > 0;
        site = f->is_the_cores ? site : lz_site_with_call(site, name);
        f->work = (lz_work){LZ_ROW_FALLBACK, site, .identity = lz_hash(name, strlen(name), 0).low};
        snprintf(f->work.name, sizeof f->work.name, "%s", name);
        f->start = lz_host_mark(thread);
        f->own = own_time(thread, f);
        f->working = working_time(thread);
        thread->only_records = false;
    }
    lz_profiler_unlock();
}

/* One that began before the epoch did was never opened. */
void lz_profile_fallback_end(int64_t bytes)
{
    lz_profiler_lock();
    lz_host_thread *thread = lz_host_self();
    if (thread->fallbacks == 0 || --thread->fallbacks >= MOST_OPEN) {
        lz_profiler_unlock();
        return;
    }
    fallback *f = &open_fallbacks[thread->fallbacks];
    lz_host_times times = {f->start, lz_host_mark(thread), .thread = thread->id};
    times.charged = lz_larger(0, own_time(thread, f) - f->own);
    times.blocked = lz_larger(times.charged, working_time(thread) - f->working);
    thread->in_fallbacks += times.charged;
    lz_profiler_unlock();
    f->work.bytes = bytes;
    lz_note_work(&f->work, &times);
}

lz_site lz_fallback_site(const lz_host_thread *thread)
{
    int depth = (int)lz_lesser(thread->fallbacks, MOST_OPEN);
    return depth > 0 ? open_fallbacks[depth - 1].work.site : LZ_NO_SITE;
}
