/* Uploads, downloads and waits, with the waiting told apart from the copying. */
#include "inspect/profile/profiler.h"

/* The transfer that this thread is making, if its device has a stream. */
typedef struct transfer {
    lz_timeline *timeline;
    lz_work work;
    uint64_t position; /* of a download: what it waited for before it began */
    lz_phase phase;
    int64_t spent_before;
} transfer;

static _Thread_local const transfer *current;

static lz_work work_of(lz_profile_kind kind, const lz_device *device, size_t bytes)
{
    lz_work work = {kind, lz_profile_site(), device, .bytes = (int64_t)bytes};
    snprintf(work.name, sizeof work.name, "%s", lz_row_kind_name(kind));
    return work;
}

/* How long the thread's call has kept the program, since it began or was last asked. */
static int64_t take_blocked_time(void)
{
    lz_host_thread *thread = lz_host_self();
    int64_t before = thread->unblocked;
    thread->unblocked = lz_host_working(thread);
    return thread->unblocked - before;
}

/* ---- Waiting ---- */

static lz_status wait_for(const lz_device *device, transfer *t, lz_host_times *times)
{
    t->position = t->timeline ? lz_timeline_position(t->timeline) : 0;
    lz_phase phase = lz_phase_begin(LZ_PART_WAITING);
    lz_status status = device->backend->synchronize(device->context);
    int64_t end = 0;
    if (times) {
        *times = lz_phase_times(phase);
        end = times->end;
    } else {
        end = lz_phase_close(phase, "wait for the device");
    }
    if (t->timeline && status == LZ_OK)
        lz_timeline_passed(t->timeline, t->position, end);
    return status;
}

lz_status lz_profile_synchronize(const lz_device *device)
{
    transfer t = {lz_timeline_of(device), work_of(LZ_ROW_SYNC, device, 0)};
    lz_host_times times;
    lz_status status = wait_for(device, &t, &times);
    times.charged = times.end - times.start;
    times.blocked = take_blocked_time();
    lz_note_work(&t.work, &times);
    return status;
}

lz_status lz_profile_drain(const lz_device *device)
{
    transfer t = {lz_timeline_of(device)};
    if (!t.timeline)
        return LZ_OK;
    lz_status status = wait_for(device, &t, NULL);
    lz_timeline_collect(t.timeline);
    return status;
}

lz_phase lz_profile_stall(void)
{
    bool is_copying = current && current->work.kind == LZ_ROW_DOWNLOAD &&
                      lz_timeline_is_at(current->timeline, current->position);
    return is_copying ? (lz_phase){0} : lz_phase_open(LZ_PART_WAITING);
}

/* ---- Copying ---- */

static void begin_copy(transfer *t)
{
    t->phase = lz_phase_begin(LZ_PART_TRANSFERS);
    t->spent_before = lz_host_self()->spent[LZ_PART_TRANSFERS];
    current = t->timeline ? t : NULL;
}

/* The device's side of a copy is the host's, unless the backend queued it in pieces. */
static void end_copy(const transfer *t)
{
    current = NULL;
    lz_host_times times = lz_phase_times(t->phase);
    if (!t->phase.epoch || t->phase.epoch != lz_host_self()->epoch)
        return;
    times.charged = lz_host_self()->spent[LZ_PART_TRANSFERS] - t->spent_before;
    if (t->work.kind == LZ_ROW_DOWNLOAD)
        times.blocked = take_blocked_time();
    lz_note_work(&t->work, &times);
    lz_span span = {times.end - times.charged, times.end, times.start, .thread = times.thread};
    if (!t->timeline)
        lz_note_execution(&t->work, &span);
    else if (t->work.kind == LZ_ROW_DOWNLOAD)
        lz_timeline_add(t->timeline, &t->work, &span);
}

lz_status lz_profile_upload(const lz_device *device, lz_memory to, size_t offset, const void *from,
                            size_t bytes, lz_site site)
{
    transfer t = {lz_timeline_of(device), work_of(LZ_ROW_UPLOAD, device, bytes)};
    if (site)
        t.work.site = lz_site_or_place(site, t.work.site);
    begin_copy(&t);
    lz_status status = device->backend->upload(device->context, to, offset, from, bytes);
    end_copy(&t);
    return status;
}

/* A download waits for all earlier work in any case. Doing that first keeps it out of the copy. */
lz_status lz_profile_download(const lz_device *device, void *to, lz_memory from, size_t offset,
                              size_t bytes)
{
    transfer t = {lz_timeline_of(device), work_of(LZ_ROW_DOWNLOAD, device, bytes)};
    lz_status status = t.timeline ? wait_for(device, &t, NULL) : LZ_OK;
    if (status != LZ_OK)
        return status;
    begin_copy(&t);
    status = device->backend->download(device->context, to, from, offset, bytes);
    end_copy(&t);
    return status;
}

void lz_profile_piece_begin(size_t bytes)
{
    if (!current)
        return;
    lz_work piece = current->work;
    piece.bytes = (int64_t)bytes;
    lz_timeline_begin(current->timeline, &piece, current->phase.start);
}

void lz_profile_piece_end(void)
{
    if (current)
        lz_timeline_end(current->timeline, false);
}
