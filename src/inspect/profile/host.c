/* Where the host's time goes.
 *
 * Each moment is shared equally among the threads that are in the library, and is the user's if
 * none is. So the parts add up to the wall time by construction, however many threads there are. */
#include "base/hooks.h"
#include "inspect/profile/profiler.h"

#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Thread_local lz_host_thread this_thread;

/* Under the profiler's lock. */
static int threads_in[LZ_PROFILE_PARTS], threads_in_library;
static int64_t settled;

int64_t lz_profile_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * INT64_C(1000000000)) + now.tv_nsec;
}

lz_host_thread *lz_host_self(void)
{
    lz_host_thread *thread = &this_thread;
    uint32_t epoch = lz_profile_epoch;
    if (thread->epoch != epoch || thread->id == 0)
        *thread = (lz_host_thread){(int32_t)syscall(SYS_gettid), epoch};
    return thread;
}

int64_t lz_host_working(const lz_host_thread *thread)
{
    const int64_t *spent = thread->spent;
    return spent[LZ_PART_RECORDING] + spent[LZ_PART_PLANNING] + spent[LZ_PART_LAUNCHING] +
           spent[LZ_PART_TRANSFERS] + spent[LZ_PART_WAITING];
}

/* ---- Sharing out the time ---- */

static void give(lz_profile_part part, int64_t time)
{
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next)
        profile->parts[part] += time;
}

int64_t lz_host_settle(void)
{
    int64_t now = lz_profile_now(), left = now - settled;
    settled = now;
    if (threads_in_library == 0)
        give(LZ_PART_USER, left);
    for (int part = LZ_PART_USER + 1, threads = threads_in_library; threads > 0; part++) {
        if (threads_in[part] == 0)
            continue;
        int64_t share = threads_in[part] == threads ? left : left / threads * threads_in[part];
        give(part, share);
        left -= share;
        threads -= threads_in[part];
    }
    return now;
}

void lz_host_reset(void)
{
    memset(threads_in, 0, sizeof threads_in);
    threads_in_library = 0;
}

static void count_thread(lz_profile_part part, int change)
{
    if (part != LZ_PART_USER) {
        threads_in[part] += change;
        threads_in_library += change;
    }
}

/* Under the lock, as is the lz_host_self that gave `thread`. Returns the time. */
static int64_t move_to(lz_host_thread *thread, lz_profile_part part)
{
    int64_t now = lz_host_settle();
    count_thread(thread->part, -1);
    count_thread(part, 1);
    thread->spent[thread->part] += now - thread->since;
    thread->since = now;
    thread->part = part;
    return now;
}

int64_t lz_host_mark(lz_host_thread *thread)
{
    thread->may_join = false;
    return move_to(thread, thread->part);
}

/* ---- Calls ---- */

static lz_site locate(const char *file, int line)
{
    if (!file)
        return lz_region_site();
    lz_site site = lz_site_of_line(file, line);
    if (!site)
        lz_note_lost_place();
    return site;
}

/* What a binding calls on its way through a fallback is that fallback's. */
static lz_site site_of_call(const lz_host_thread *thread, const char *file, int line,
                            const char *callee)
{
    lz_site place = locate(file, line), fallback = lz_fallback_site(thread);
    if (fallback && lz_place_of(fallback) == place)
        return fallback;
    if (!callee)
        callee = thread->function + (file && strncmp(thread->function, "lz_", 3) == 0 ? 3 : 0);
    return lz_site_with_call(place, callee);
}

void lz_profile_enter(const char *function)
{
    int line = 0;
    const char *callee = NULL;
    const char *file = lz_host_self()->calls == 0 ? lz_locate(&line, &callee) : NULL;
    lz_profiler_lock();
    lz_host_thread *thread = lz_host_self();
    if (thread->calls++ == 0) {
        thread->function = function;
        thread->site = site_of_call(thread, file, line, callee);
        thread->only_records = true;
        thread->call_outer = thread->part;
        thread->call_start = move_to(thread, LZ_PART_RECORDING);
        thread->unblocked = lz_host_working(thread);
    }
    lz_profiler_unlock();
}

void lz_profile_host_op(void)
{
    lz_host_thread *thread = lz_host_self();
    thread->host_ops += thread->calls > 0;
}

/* Under the lock, as a call ends. What it spent on transfers or kernels is in their rows, so the
 * time is that since the last of those. */
static void note_host_ops(lz_host_thread *thread, int64_t since, int64_t end)
{
    lz_work work = {LZ_ROW_HOST, thread->site, .name = "small work"};
    lz_host_times times = {thread->call_start, end, end - since,
                           .extra_calls = thread->host_ops - 1};
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next)
        if (times.start >= profile->start)
            lz_note_work_in(profile, &work, &times);
    thread->host_ops = 0;
}

/* A call that began before the epoch did was never entered. */
void lz_profile_leave(void)
{
    lz_profiler_lock();
    lz_host_thread *thread = lz_host_self();
    if (thread->calls > 0 && --thread->calls == 0) {
        int64_t since = thread->since;
        lz_span span = {.start = thread->call_start,
                        .end = move_to(thread, thread->call_outer),
                        .amount = 1,
                        .name = thread->function,
                        .site = thread->site,
                        .thread = thread->id,
                        .kind = thread->only_records ? LZ_SPAN_RECORDING : LZ_SPAN_CALL,
                        .part = LZ_PART_RECORDING};
        lz_note_span(&span, thread->may_join);
        if (thread->host_ops > 0)
            note_host_ops(thread, since, span.end);
        thread->may_join = true;
        thread->site = LZ_NO_SITE;
    }
    lz_profiler_unlock();
}

lz_site lz_profile_site(void)
{
    return lz_host_self()->site;
}

/* ---- Phases ---- */

lz_phase lz_phase_open(lz_profile_part part)
{
    lz_profiler_lock();
    lz_host_thread *thread = lz_host_self();
    lz_phase phase = {&lz_profiler, .epoch = thread->epoch, .outer = thread->part};
    thread->only_records = false;
    if (phase.epoch)
        phase.start = move_to(thread, part);
    lz_profiler_unlock();
    return phase;
}

int64_t lz_phase_close(lz_phase phase, const char *name)
{
    lz_profiler_lock();
    lz_host_thread *thread = lz_host_self();
    lz_span span = {phase.start,          phase.start,          .name = name,
                    .site = thread->site, .thread = thread->id, .kind = LZ_SPAN_PHASE,
                    .part = thread->part};
    if (phase.epoch && phase.epoch == thread->epoch) {
        span.end = move_to(thread, phase.outer);
        if (name)
            lz_note_span(&span, false);
    }
    lz_profiler_unlock();
    return span.end;
}

lz_host_times lz_phase_times(lz_phase phase)
{
    const lz_host_thread *thread = lz_host_self();
    lz_host_times times = {phase.start, .thread = thread->id, .part = thread->part};
    times.end = lz_phase_close(phase, NULL);
    return times;
}
