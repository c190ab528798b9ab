/* A profile's rows, devices and spans. Running out of memory drops a record, and counts it. */
#include "inspect/profile/profiler.h"

/* Calls from one site that are closer than this show as one span, or they would fill the trace. */
enum { JOINED_GAP = 20000 };

/* The list, with room for one after `count`. It doubles at each power of two. */
static void *with_room(void *list, int count)
{
    return count & (count - 1) ? list
                               : realloc(list, 2 * (size_t)(count ? count : 1) * sizeof list);
}

/* ---- Rows ---- */

static lz_row **link_to(lz_profile *profile, const lz_work *work)
{
    lz_row **link = &profile->buckets[(work->identity + work->site) % LZ_ROW_BUCKETS];
    for (; *link; link = &(*link)->next) {
        const lz_work *other = &(*link)->first;
        if (other->identity == work->identity && other->site == work->site &&
            other->kind == work->kind && other->device == work->device)
            break;
    }
    return link;
}

static lz_row *new_row(lz_profile *profile, const lz_work *work)
{
    const lz_profile_row **rows = with_room((void *)profile->rows, profile->summary.row_count);
    if (!rows)
        return NULL;
    profile->rows = rows;
    lz_row *row = malloc(sizeof *row);
    if (!row)
        return NULL;
    const char *place = lz_site_text(work->site);
    bool is_region = work->kind == LZ_ROW_REGION && place;
    *row = (lz_row){{work->kind, is_region ? place : row->first.name,
                     work->device ? work->device->name : NULL, is_region ? NULL : place,
                     .call = lz_site_call(work->site)},
                    *work};
    rows[profile->summary.row_count++] = &row->totals;
    return row;
}

/* `own` says whether the row is that of this work alone. */
static lz_row *row_for(lz_profile *profile, const lz_work *work, bool *own)
{
    lz_row **link = link_to(profile, work);
    bool is_nameless = work->kind == LZ_ROW_REGION && !work->site;
    *own = !is_nameless && (*link || profile->summary.row_count < LZ_MOST_ROWS);
    if (*own)
        return *link ? *link : (*link = new_row(profile, work));
    lz_work others = {work->kind, LZ_NO_SITE, work->device, UINT64_MAX, "(others)"};
    link = link_to(profile, &others);
    return *link ? *link : (*link = new_row(profile, &others));
}

static lz_device_totals *totals_for(lz_profile *profile, const lz_device *device)
{
    int count = profile->summary.device_count;
    for (int i = 0; i < count; i++)
        if (((const lz_device_totals *)profile->devices[i])->device == device)
            return (lz_device_totals *)profile->devices[i];
    const lz_profile_device **devices = with_room((void *)profile->devices, count);
    if (!devices)
        return NULL;
    profile->devices = devices;
    lz_device_totals *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added =
        (lz_device_totals){{device->name, device->info.description, .is_gpu = device->info.is_gpu},
                           device,
                           0,
                           profile->start};
    devices[profile->summary.device_count++] = &added->totals;
    return added;
}

/* ---- Spans ---- */

static bool grow_spans(lz_profile *profile)
{
    enum { FIRST_CAPACITY = 1024 };
    int64_t capacity = profile->span_capacity ? 2 * profile->span_capacity : FIRST_CAPACITY;
    if (capacity > profile->span_limit)
        capacity = profile->span_limit;
    lz_span *spans = capacity > profile->span_capacity
                         ? realloc(profile->spans, (size_t)capacity * sizeof *spans)
                         : NULL;
    if (!spans) {
        profile->span_limit = profile->span_capacity;
        return false;
    }
    profile->spans = spans;
    profile->span_capacity = capacity;
    return true;
}

static void add_span(lz_profile *profile, lz_span span)
{
    if (!profile->traces || span.end < profile->start)
        return;
    if (profile->span_count == profile->span_capacity && !grow_spans(profile)) {
        profile->summary.dropped_spans++;
        return;
    }
    if (span.start < profile->start)
        span.start = profile->start;
    profile->spans[profile->span_count++] = span;
}

static bool join_span(lz_profile *profile, const lz_span *span)
{
    if (span->kind != LZ_SPAN_RECORDING || profile->span_count == 0 ||
        profile->summary.dropped_spans > 0)
        return false;
    lz_span *last = &profile->spans[profile->span_count - 1];
    if (last->kind != span->kind || last->thread != span->thread ||
        lz_place_of(last->site) != lz_place_of(span->site) || span->start - last->end > JOINED_GAP)
        return false;
    last->end = span->end;
    last->amount += span->amount;
    return true;
}

void lz_note_span(const lz_span *span, bool may_join)
{
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next)
        if (!may_join || !join_span(profile, span))
            add_span(profile, *span);
}

/* ---- Work ---- */

void lz_note_work_in(lz_profile *profile, const lz_work *work, const lz_host_times *times)
{
    bool own;
    lz_row *row = row_for(profile, work, &own);
    profile->summary.dropped_rows += !row || !own;
    if (!row)
        return;
    lz_profile_row *totals = &row->totals;
    totals->calls += 1 + times->extra_calls;
    totals->seconds += lz_seconds(times->charged);
    totals->blocked_seconds += lz_seconds(times->blocked);
    totals->bytes += work->bytes;
    totals->float64_bytes += work->float64_bytes;
    totals->operations += work->operations;
    totals->launches_saved += work->launches_saved;
    if (lz_is_waste(work->kind) || work->kind == LZ_ROW_HOST)
        return;
    add_span(profile, (lz_span){times->start, times->end, .amount = work->bytes, .row = row,
                                .site = work->site, .thread = times->thread, .kind = LZ_SPAN_WORK,
                                .part = times->part});
}

void lz_note_work(const lz_work *work, const lz_host_times *times)
{
    lz_profiler_lock();
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next)
        if (times->start >= profile->start)
            lz_note_work_in(profile, work, times);
    lz_profiler_unlock();
}

/* A device does one thing at a time, though its clock, carried over to ours, may jitter. */
static void note_execution_in(lz_profile *profile, const lz_work *work, lz_span span)
{
    bool own;
    lz_row *row = row_for(profile, work, &own);
    lz_device_totals *device = totals_for(profile, work->device);
    if (!row || !device) {
        profile->summary.untimed++;
        return;
    }
    if (lz_runs_on_device(work->kind))
        row->totals.seconds += lz_seconds(span.end - span.start);
    if (span.start < device->busy_until)
        span.start = device->busy_until;
    if (span.end < span.start)
        span.end = span.start;
    device->busy += span.end - span.start;
    device->busy_until = span.end;
    span.kind = LZ_SPAN_DEVICE;
    span.row = row;
    span.site = work->site;
    span.amount = work->bytes;
    add_span(profile, span);
}

void lz_note_execution(const lz_work *work, const lz_span *span)
{
    lz_profiler_lock();
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next) {
        if (!span)
            profile->summary.untimed++;
        else if (span->origin >= profile->start)
            note_execution_in(profile, work, *span);
    }
    lz_profiler_unlock();
}

void lz_note_timer_cost(int64_t time)
{
    lz_profiler_lock();
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next)
        profile->summary.timer_seconds += lz_seconds(time);
    lz_profiler_unlock();
}

void lz_note_lost_place(void)
{
    for (lz_profile *profile = lz_running_profiles; profile; profile = profile->next)
        profile->summary.dropped_places++;
}

/* ---- The end ---- */

static int compare_rows(const void *first, const void *second)
{
    const lz_profile_row *a = *(const lz_profile_row *const *)first;
    const lz_profile_row *b = *(const lz_profile_row *const *)second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (lz_row_weight(a) < lz_row_weight(b)) - (lz_row_weight(a) > lz_row_weight(b));
}

void lz_records_finish(lz_profile *profile)
{
    lz_profile_summary *summary = &profile->summary;
    int64_t wall = profile->end - profile->start;
    summary->wall_seconds = lz_seconds(wall);
    for (int part = 0; part < LZ_PROFILE_PARTS; part++)
        summary->parts[part] = lz_seconds(profile->parts[part]);
    /* Threads that time two devices at once have each counted the same moments. */
    if (summary->timer_seconds > summary->parts[LZ_PART_LAUNCHING])
        summary->timer_seconds = summary->parts[LZ_PART_LAUNCHING];
    for (int i = 0; i < summary->device_count; i++) {
        lz_device_totals *device = (lz_device_totals *)profile->devices[i];
        int64_t busy = device->busy < wall ? device->busy : wall;
        device->totals.busy_seconds = lz_seconds(busy);
        device->totals.idle_seconds = lz_seconds(wall - busy);
    }
    if (summary->row_count > 0)
        qsort((void *)profile->rows, (size_t)summary->row_count, sizeof *profile->rows,
              compare_rows);
    summary->rows = profile->rows;
    summary->devices = profile->devices;
    profile->verdict = lz_profile_judge(summary);
    summary->verdict = profile->verdict ? profile->verdict : "There was no memory for a verdict.";
}

void lz_records_free(lz_profile *profile)
{
    for (int i = 0; i < profile->summary.row_count; i++)
        free((void *)profile->rows[i]);
    for (int i = 0; i < profile->summary.device_count; i++)
        free((void *)profile->devices[i]);
    free((void *)profile->rows);
    free((void *)profile->devices);
    free(profile->spans);
    free(profile->verdict);
}
