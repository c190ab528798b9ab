#include "exec/replay.h"

#include "base/error.h"
#include "base/options.h"
#include "base/stats.h"

#include <string.h>

enum {
    /* Replaying costs the host about two launches. */
    FEWEST_STEPS = 4,
    /* Recording costs about as much as this many runs, so it at most doubles a loop's time. */
    RUNS_BEFORE_RECORDING = 8,
    MOST_REPLAYS = 128,
};

typedef struct replay {
    lz_table_entry entry;
    const lz_cached_plan *cached;
    lz_recording *recording; /* NULL once the driver has refused, so that it is not asked again */
    uint64_t bases;
    lz_value scalars[]; /* that the recording has */
} replay;

static lz_replay_cache *cache_of(const lz_device *device)
{
    return &lz_executor_of(device)->replays;
}

/* A library's call cannot be amended, so the key covers its scalars and offsets. Those of our own
 * kernels, such as a step size, may change from one replay to the next. False for a plan that
 * copies a whole buffer: the driver ties that to an allocation, where all else needs only the
 * address. */
static bool find_key(lz_run *run, lz_digest *key)
{
    const lz_plan *plan = run->cached->plan;
    for (int i = 0; i < run->buffer_count; i++)
        run->memories[i] = run->buffers[i]->memory;
    *key = lz_hash(run->memories, (size_t)run->buffer_count * sizeof(lz_memory),
                   (uintptr_t)run->cached);
    for (int at = 0; at < plan->step_count; at++) {
        const lz_step *step = &plan->steps[at];
        const lz_library_step *library = step->library;
        if (step->kind == LZ_STEP_COPY || (library && !run->device->rows[library->row].can_capture))
            return false;
        if (!library)
            continue;
        struct {
            lz_digest so_far;
            lz_value scalars[LZ_CALL_SCALARS];
            int64_t displacements[LZ_CALL_INPUTS + LZ_CALL_RESULTS];
        } record = {*key};
        for (int i = 0; i < library->scalar_count; i++)
            record.scalars[i] = run->scalars[library->scalars[i]];
        for (int i = 0; i < step->use_count; i++)
            record.displacements[i] = run->displacements[step->uses[i].slot];
        *key = lz_hash(&record, sizeof record, 0);
    }
    return true;
}

/* Runs that lie far apart do not count: the recording would be evicted before it was used. */
static bool has_run_often(lz_replay_cache *cache, lz_digest key)
{
    lz_sighting *sighting = &cache->sightings[key.high % LZ_SIGHTINGS];
    if (sighting->tag != (uint32_t)key.low || cache->clock - sighting->time > MOST_REPLAYS / 2)
        *sighting = (lz_sighting){(uint32_t)key.low};
    sighting->time = cache->clock;
    sighting->runs = (sighting->runs + 1) % RUNS_BEFORE_RECORDING;
    return sighting->runs == 0;
}

static void discard_recording(lz_device *device, replay *r)
{
    if (r->recording && !device->forked)
        device->backend->recorder->discard(device->context, r->recording);
    r->recording = NULL;
}

static void evict(lz_device *device, replay *r)
{
    discard_recording(device, r);
    lz_table_remove(&cache_of(device)->table, &r->entry);
    free(r);
}

static lz_recording *record(lz_run *run)
{
    const lz_device *device = run->device;
    const lz_cached_plan *cached = run->cached;
    const lz_recorder *recorder = device->backend->recorder;
    if (!recorder->begin(device->context, cached->plan->step_count))
        return NULL;
    lz_attempt attempt = lz_attempt_begin();
    lz_status status = LZ_OK;
    for (int i = 0; i < cached->plan->step_count && status == LZ_OK; i++)
        status = lz_issue_step(run, i);
    lz_attempt_end(&attempt, NULL, 0);
    return recorder->end(device->context, status == LZ_OK);
}

static replay *add_replay(lz_run *run, lz_digest key)
{
    lz_device *device = run->device;
    size_t scalar_bytes = (size_t)run->trace->scalar_count * sizeof(lz_value);
    replay *r = malloc(sizeof *r + scalar_bytes);
    if (!r)
        return NULL;
    if (cache_of(device)->table.count == MOST_REPLAYS)
        evict(device, (replay *)cache_of(device)->table.oldest);
    *r = (replay){{key}, run->cached, record(run), run->trace->bases};
    memcpy(r->scalars, run->trace->scalars, scalar_bytes);
    lz_table_add(&cache_of(device)->table, &r->entry);
    run->cached->was_recorded = true;
    return r;
}

static bool scalars_changed(const lz_trace *trace, const replay *r, const lz_step *step)
{
    for (int i = 0; i < step->kernel->form.scalar_count; i++) {
        int index = step->scalars[i].index;
        if (index >= 0 && !lz_value_same(&trace->scalars[index], &r->scalars[index]))
            return true;
    }
    return false;
}

static bool amend(lz_run *run, replay *r)
{
    const lz_device *device = run->device;
    const lz_plan *plan = r->cached->plan;
    size_t scalar_bytes = (size_t)run->trace->scalar_count * sizeof(lz_value);
    bool moved = r->bases != run->trace->bases;
    if (!moved && memcmp(r->scalars, run->trace->scalars, scalar_bytes) == 0)
        return true;
    for (int i = 0, number = 0; i < plan->step_count; number += plan->steps[i++].kernel != NULL) {
        const lz_step *step = &plan->steps[i];
        if (!step->kernel || !((moved && step->moves) || scalars_changed(run->trace, r, step)))
            continue;
        lz_launch launch = lz_prepare_launch(run, i);
        if (!device->backend->recorder->amend(device->context, r->recording, number,
                                              r->cached->bindings[i].compiled->program, &launch))
            return false;
    }
    memcpy(r->scalars, run->trace->scalars, scalar_bytes);
    r->bases = run->trace->bases;
    return true;
}

bool lz_try_replay(lz_run *run)
{
    lz_device *device = run->device;
    const lz_cached_plan *cached = run->cached;
    const lz_recorder *recorder = device->backend->recorder;
    lz_digest key;
    if (!recorder || cached->plan->step_count < FEWEST_STEPS || !cached->has_run ||
        !cached->ready || !lz_option_number(LZ_OPTION_CUDA_GRAPHS) || !find_key(run, &key))
        return false;
    cache_of(device)->clock++;
    replay *r = (replay *)lz_table_find(&cache_of(device)->table, key);
    if (!r && has_run_often(cache_of(device), key))
        r = add_replay(run, key);
    if (!r || !r->recording)
        return false;
    if (!amend(run, r) || !recorder->replay(device->context, r->recording)) {
        discard_recording(device, r);
        return false;
    }
    for (int i = 0; i < cached->plan->step_count; i++)
        lz_count_step(&cached->plan->steps[i]);
    lz_count(LZ_STAT_REPLAYS, 1);
    return true;
}

void lz_forget_replays(lz_device *device, const lz_cached_plan *cached)
{
    lz_table_entry *entry = cached->was_recorded ? cache_of(device)->table.oldest : NULL;
    while (entry) {
        replay *r = (replay *)entry;
        entry = entry->newer;
        if (r->cached == cached)
            evict(device, r);
    }
}
