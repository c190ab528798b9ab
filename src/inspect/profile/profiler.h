/* What the profiler's files share.
 *
 *     host.c, regions.c      what each thread is doing, and where in the user's program
 *     steps.c, transfers.c   the work that a device is given
 *     fallbacks.c, waste.c   what the host does in its place, and what it need not have done
 *     timeline.c             when the device did it, on the host's clock
 *     records.c              the rows and spans that every running profile keeps of all that
 *     session.c, whole_program.c   starting and stopping, by call and by option
 *     verdict.c, report.c, json.c   the results
 *
 * Times are nanoseconds of CLOCK_MONOTONIC. Locks are taken in the order: a device's, its
 * timeline's, the profiler's. */
#ifndef LZ_INSPECT_PROFILE_PROFILER_H
#define LZ_INSPECT_PROFILE_PROFILER_H

#include "device/device.h"
#include "inspect/profile/quote.h"
#include "inspect/profile/whole_program.h"

#include <stdio.h>

/* Counts the stretches of time during which some profile runs, and is 0 between them. */
extern _Atomic uint32_t lz_profile_epoch;

/* The members of the profiler's lz_observer. */
extern const lz_observer lz_profiler;
__typeof__(*lz_profiler.enter) lz_profile_enter;
__typeof__(*lz_profiler.leave) lz_profile_leave, lz_profile_piece_end;
__typeof__(*lz_profiler.site) lz_profile_site;
__typeof__(*lz_profiler.open_phase) lz_phase_open;
__typeof__(*lz_profiler.open_stall) lz_profile_stall;
__typeof__(*lz_profiler.close_phase) lz_phase_close;
__typeof__(*lz_profiler.host_op) lz_profile_host_op;
__typeof__(*lz_profiler.begin_fallback) lz_profile_fallback_begin;
__typeof__(*lz_profiler.end_fallback) lz_profile_fallback_end;
__typeof__(*lz_profiler.cast) lz_profile_cast;
__typeof__(*lz_profiler.host_values) lz_profile_host_values;
__typeof__(*lz_profiler.upload) lz_profile_upload;
__typeof__(*lz_profiler.download) lz_profile_download;
__typeof__(*lz_profiler.synchronize) lz_profile_synchronize;
__typeof__(*lz_profiler.begin_piece) lz_profile_piece_begin;
__typeof__(*lz_profiler.step) lz_profile_step;
__typeof__(*lz_profiler.missing) lz_profile_missing;
__typeof__(*lz_profiler.build) lz_profile_build;

int64_t lz_profile_now(void);

static inline double lz_seconds(int64_t nanoseconds)
{
    return (double)nanoseconds * 1e-9;
}

/* Guards the running profiles, the sites and the open regions. It is never held for long. */
void lz_profiler_lock(void);
void lz_profiler_unlock(void);

/* ---- What a profile holds ---- */

/* One call of what a row totals. The first four members choose the row. */
typedef struct lz_work {
    lz_profile_kind kind;
    lz_site site;
    const lz_device *device;
    uint64_t identity;
    char name[LZ_KERNEL_NAME_SIZE]; /* a region's is its site's */
    int64_t bytes, float64_bytes, launches_saved;
    double operations;
} lz_work;

typedef struct lz_row {
    lz_profile_row totals; /* first, so that a pointer to it is one to the row */
    lz_work first;
    struct lz_row *next; /* in its bucket */
} lz_row;

typedef enum lz_span_kind {
    LZ_SPAN_RECORDING, /* calls from one site that did nothing else; `amount` counts them */
    LZ_SPAN_CALL,
    LZ_SPAN_PHASE,
    LZ_SPAN_WORK,   /* the host's side of a row's work; `amount` is its bytes */
    LZ_SPAN_DEVICE, /* the device's side; the host's starts at `origin`, on `thread` */
} lz_span_kind;

typedef struct lz_span {
    int64_t start, end, origin, amount;
    union {
        const char *name;
        const lz_row *row; /* of the last two kinds */
    };
    lz_site site;
    int32_t thread;
    uint8_t kind, part;
} lz_span;

typedef struct lz_device_totals {
    lz_profile_device totals; /* first, as in a row */
    const lz_device *device;
    int64_t busy, busy_until;
} lz_device_totals;

/* Past this many rows, new work is totalled in one row for each kind and device. */
enum { LZ_MOST_ROWS = 4096, LZ_ROW_BUCKETS = 1024 };

struct lz_profile {
    struct lz_profile *next; /* among the running ones */
    enum { LZ_PROFILE_RUNNING, LZ_PROFILE_STOPPED, LZ_PROFILE_INHERITED } state;
    int64_t start, end;
    int64_t parts[LZ_PROFILE_PARTS];

    lz_profile_summary summary;
    char *verdict;
    /* The lists that the summary shows. */
    const lz_profile_row **rows;
    const lz_profile_device **devices;
    lz_row *buckets[LZ_ROW_BUCKETS];

    lz_span *spans;
    int64_t span_count, span_capacity, span_limit;
    bool traces;
};

/* ---- session.c ---- */

/* Under the profiler's lock. */
extern lz_profile *lz_running_profiles;

/* As lz_profile_start and lz_profile_stop, but they run no pending work. NULL is out of memory. */
lz_profile *lz_session_start(bool traces);
void lz_session_stop(lz_profile *profile);

/* Returns 0, or the reason for a failure as in errno. */
int lz_session_save(const lz_profile *profile, lz_profile_format format, const char *path);

/* Before the first use of any of the profiler's locks. */
void lz_profiler_watch_forks(void);

/* ---- host.c ---- */

typedef struct lz_host_thread {
    int32_t id;
    uint32_t epoch; /* the members below hold only while it lasts */
    lz_profile_part part;
    int64_t since;
    int64_t spent[LZ_PROFILE_PARTS];

    int calls; /* they nest when a hook calls the library */
    const char *function;
    lz_site site;
    int64_t call_start;
    lz_profile_part call_outer;
    bool only_records; /* the current call has had no phase */
    bool may_join;     /* its span may be joined to the one before */
    int64_t unblocked; /* lz_host_working when the call began, or last waited */

    int host_ops;          /* of the current call */
    int fallbacks;         /* that are open */
    int64_t in_fallbacks;  /* the time that those which have ended were charged */
    int64_t in_host_steps; /* the part of the waiting in which it ran steps itself */
} lz_host_thread;

lz_host_thread *lz_host_self(void);

/* Under the profiler's lock: brings `spent` up to now, and returns that. No span is joined across
 * it. */
int64_t lz_host_mark(lz_host_thread *thread);

/* The thread's time in the library so far, but for compiling and setup. */
int64_t lz_host_working(const lz_host_thread *thread);

/* One call of some work, as the host saw it. */
typedef struct lz_host_times {
    int64_t start, end;
    int64_t charged, blocked; /* to the row */
    int32_t thread;
    lz_profile_part part;
    int extra_calls; /* that ran side by side with this one */
} lz_host_times;

/* Closes a phase that was one call of some work. */
lz_host_times lz_phase_times(lz_phase phase);

/* Under the profiler's lock: gives the running profiles the time up to now, and returns that. */
int64_t lz_host_settle(void);

/* Under the profiler's lock, at the start of an epoch: no thread is in the library. */
void lz_host_reset(void);

/* ---- regions.c: under the profiler's lock ---- */

/* The site of this thread's innermost region. */
lz_site lz_region_site(void);

/* Gives a profile that is stopping the regions that are still open. */
void lz_regions_cut(lz_profile *profile);

/* In the child of a fork, where the other threads are gone. */
void lz_regions_after_fork(void);

/* ---- fallbacks.c, waste.c ---- */

/* That of the thread's innermost fallback. */
lz_site lz_fallback_site(const lz_host_thread *thread);

/* For a step that is about to run as this work. */
void lz_check_for_recast(const struct lz_run *run, int index, const lz_work *step);

static inline bool lz_is_waste(lz_profile_kind kind)
{
    return kind >= LZ_ROW_PROMOTION && kind <= LZ_ROW_REUPLOAD;
}

/* ---- records.c ---- */

/* These take the profiler's lock, and tell every running profile. In the second, `span` has the
 * times and the thread, or is NULL if the driver gave no times. */
void lz_note_work(const lz_work *work, const lz_host_times *times);
void lz_note_execution(const lz_work *work, const lz_span *span);
void lz_note_timer_cost(int64_t time);

/* Under that lock. */
void lz_note_work_in(lz_profile *profile, const lz_work *work, const lz_host_times *times);
void lz_note_span(const lz_span *span, bool may_join);
void lz_note_lost_place(void);

/* For a profile that is off the list. The first completes its summary. */
void lz_records_finish(lz_profile *profile);
void lz_records_free(lz_profile *profile);

static inline bool lz_runs_on_device(lz_profile_kind kind)
{
    return kind == LZ_ROW_KERNEL || kind == LZ_ROW_GEMM || kind == LZ_ROW_COPY;
}

/* What rows are sorted by. */
static inline double lz_row_weight(const lz_profile_row *row)
{
    if (lz_is_waste(row->kind))
        return (double)row->bytes;
    return row->blocked_seconds > row->seconds ? row->blocked_seconds : row->seconds;
}

/* ---- timeline.c ---- */

typedef struct lz_timeline lz_timeline;

/* NULL for a device whose work ends before its call returns, and when out of memory. */
lz_timeline *lz_timeline_of(const lz_device *device);

/* Bracket the calls that queue `work`, holding the timeline's lock. `after_return` says that the
 * calls took long for reasons of the host's, so the device's time counts from their end. */
void lz_timeline_begin(lz_timeline *timeline, const lz_work *work, int64_t origin);
void lz_timeline_end(lz_timeline *timeline, bool after_return);

/* Adds work that the host has timed. */
void lz_timeline_add(lz_timeline *timeline, const lz_work *work, const lz_span *span);

/* How much work the stream has been given; whether no more can be in it; and the news that this
 * much had ended by `time`. */
uint64_t lz_timeline_position(const lz_timeline *timeline);
bool lz_timeline_is_at(const lz_timeline *timeline, uint64_t position);
void lz_timeline_passed(lz_timeline *timeline, uint64_t position, int64_t time);

/* Records all the work that has ended. */
void lz_timeline_collect(lz_timeline *timeline);

/* ---- transfers.c ---- */

/* Waits for the device, and records all its work. */
lz_status lz_profile_drain(const lz_device *device);

/* ---- The results ---- */

/* Sets `bound`, `where` and `cause` from the rest of the summary. Returns the verdict, to be
 * released with free; NULL when out of memory. */
char *lz_profile_judge(lz_profile_summary *summary);

void lz_write_report(FILE *file, const lz_profile_summary *summary);
void lz_write_json(FILE *file, const lz_profile_summary *summary);
void lz_write_trace(FILE *file, const lz_profile *profile);

/* "user", "recording", ...; and "kernel", "gemm", ... */
const char *lz_part_name(lz_profile_part part);
const char *lz_row_kind_name(lz_profile_kind kind);

/* "1.25 ms" and "64.0 MB" */
typedef struct lz_figure {
    char text[24];
} lz_figure;

lz_figure lz_time_figure(double seconds);
lz_figure lz_bytes_figure(double bytes);

#endif
