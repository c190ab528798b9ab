/* The timings that a device still owes, and carrying its clock over to the host's.
 *
 * Nothing is asked of the driver until the ring is full or a profile stops. The two clocks are
 * never compared outright: work cannot start before it was queued, nor end after a wait for it has,
 * and the offset between them moves whenever it would break either rule. That also follows their
 * drift. */
#include "inspect/profile/profiler.h"

enum {
    /* Fewer launches than a driver queues before it blocks. So a host that runs ahead stops here,
     * where that is known to be waiting, and not inside a launch. */
    RING = 256,
    /* A wait frees this much of the ring, and leaves the device the rest to go on with. */
    FREED_BY_A_WAIT = RING / 4,
    /* What events measure round a kernel that does nothing. */
    SHORTEST_WORK = 5000,
};

typedef struct entry {
    lz_work work;
    lz_span span;
    lz_timing timing;
    bool timed_by_host;
    int64_t begun;                 /* just before the driver was called */
    int64_t not_before, not_after; /* 0 where nothing is known */
} entry;

struct lz_timeline {
    const lz_device *device;
    const lz_timer *timer;
    struct lz_timeline *next;

    pthread_mutex_t lock;
    /* Counts of entries. One is `queued` before the driver has it, and `sent` after. */
    _Atomic uint64_t queued, sent;
    uint64_t collected;
    int64_t cost;          /* the host's time in the timer, for the entry that is being added */
    int64_t offset;        /* from the device's clock to ours, */
    uint32_t offset_epoch; /* as found during this epoch */
    entry ring[RING];
};

static lz_timeline *_Atomic timelines;

static lz_timeline *find(const lz_device *device)
{
    lz_timeline *timeline = timelines;
    while (timeline && timeline->device != device)
        timeline = timeline->next;
    return timeline;
}

lz_timeline *lz_timeline_of(const lz_device *device)
{
    if (!device->backend->timer || device->forked)
        return NULL;
    lz_timeline *timeline = find(device);
    if (timeline)
        return timeline;
    lz_profiler_lock();
    timeline = find(device);
    if (!timeline && (timeline = calloc(1, sizeof *timeline))) {
        timeline->device = device;
        timeline->timer = device->backend->timer;
        timeline->next = timelines;
        pthread_mutex_init(&timeline->lock, NULL);
        timelines = timeline;
    }
    lz_profiler_unlock();
    return timeline;
}

/* ---- Under the timeline's lock ---- */

static entry *entry_at(lz_timeline *timeline, uint64_t position)
{
    return &timeline->ring[position % RING];
}

static void carry_over(lz_timeline *timeline, entry *e, const lz_device_times *times)
{
    int64_t least = e->begun - times->queued;
    int64_t most = (e->not_after ? e->not_after : lz_profile_now()) - times->end;
    uint32_t epoch = lz_profile_epoch;
    if (timeline->offset > most)
        timeline->offset = most;
    if (timeline->offset < least || timeline->offset_epoch != epoch)
        timeline->offset = least;
    timeline->offset_epoch = epoch;

    e->span.start = times->start + timeline->offset;
    e->span.end = times->end + timeline->offset;
    int64_t latest = e->span.end - SHORTEST_WORK;
    int64_t start = e->not_before < latest ? e->not_before : latest;
    if (e->span.start < start)
        e->span.start = start;
}

static void collect_ended(lz_timeline *timeline)
{
    for (; timeline->collected < timeline->queued; timeline->collected++) {
        entry *e = entry_at(timeline, timeline->collected);
        lz_device_times times;
        bool has_timer = !e->timed_by_host;
        lz_reading reading =
            has_timer ? timeline->timer->read(timeline->device->context, &e->timing, &times)
                      : LZ_READING_READY;
        if (reading == LZ_READING_PENDING)
            return;
        if (reading == LZ_READING_READY && has_timer)
            carry_over(timeline, e, &times);
        lz_note_execution(&e->work, reading == LZ_READING_READY ? &e->span : NULL);
    }
}

static void read_timers(lz_timeline *timeline)
{
    lz_phase phase = lz_phase_begin(LZ_PART_LAUNCHING);
    collect_ended(timeline);
    lz_note_timer_cost(lz_phase_close(phase, "read the device's timers") - phase.start);
}

static void wait_for_entry(lz_timeline *timeline, uint64_t position)
{
    entry *e = entry_at(timeline, position);
    if (e->timed_by_host)
        return;
    lz_phase phase = lz_phase_begin(LZ_PART_WAITING);
    timeline->timer->wait(timeline->device->context, &e->timing);
    lz_stall_end(phase);
    e->not_after = lz_profile_now();
    read_timers(timeline);
}

/* The last of those to be freed may have no event to wait for. The oldest always has, or it would
 * have been read. */
static void make_room(lz_timeline *timeline)
{
    uint64_t goal = timeline->collected + FREED_BY_A_WAIT;
    read_timers(timeline);
    if (timeline->collected < goal)
        wait_for_entry(timeline, goal - 1);
    while (timeline->collected < goal)
        wait_for_entry(timeline, timeline->collected);
}

static entry *next_entry(lz_timeline *timeline, const lz_work *work)
{
    if (timeline->queued - timeline->collected == RING)
        make_room(timeline);
    entry *e = entry_at(timeline, timeline->queued);
    e->work = *work;
    e->span = (lz_span){.thread = lz_host_self()->id};
    e->timed_by_host = false;
    e->not_before = e->not_after = 0;
    return e;
}

/* ---- Adding work ---- */

void lz_timeline_begin(lz_timeline *timeline, const lz_work *work, int64_t origin)
{
    pthread_mutex_lock(&timeline->lock);
    entry *e = next_entry(timeline, work);
    timeline->queued++;
    e->span.origin = origin;
    e->begun = lz_profile_now();
    timeline->timer->begin(timeline->device->context, &e->timing, work->kind == LZ_ROW_GEMM);
    timeline->cost = lz_profile_now() - e->begun;
}

void lz_timeline_end(lz_timeline *timeline, bool after_return)
{
    entry *e = entry_at(timeline, timeline->queued - 1);
    int64_t returned = lz_profile_now();
    if (after_return)
        e->not_before = returned;
    timeline->timer->end(timeline->device->context, &e->timing);
    if (lz_runs_on_device(e->work.kind))
        lz_note_timer_cost(timeline->cost + (lz_profile_now() - returned));
    timeline->sent = timeline->queued;
    pthread_mutex_unlock(&timeline->lock);
}

void lz_timeline_add(lz_timeline *timeline, const lz_work *work, const lz_span *span)
{
    pthread_mutex_lock(&timeline->lock);
    entry *e = next_entry(timeline, work);
    e->span = *span;
    e->timed_by_host = true;
    timeline->sent = ++timeline->queued;
    pthread_mutex_unlock(&timeline->lock);
}

uint64_t lz_timeline_position(const lz_timeline *timeline)
{
    return timeline->sent;
}

bool lz_timeline_is_at(const lz_timeline *timeline, uint64_t position)
{
    return timeline->queued == position;
}

/* This only sharpens the clock, so it does not wait for a thread that is making room. */
void lz_timeline_passed(lz_timeline *timeline, uint64_t position, int64_t time)
{
    if (pthread_mutex_trylock(&timeline->lock) != 0)
        return;
    for (; position > timeline->collected && !entry_at(timeline, position - 1)->not_after;
         position--)
        entry_at(timeline, position - 1)->not_after = time;
    pthread_mutex_unlock(&timeline->lock);
}

void lz_timeline_collect(lz_timeline *timeline)
{
    pthread_mutex_lock(&timeline->lock);
    read_timers(timeline);
    pthread_mutex_unlock(&timeline->lock);
}
