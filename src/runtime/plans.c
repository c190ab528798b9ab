#include "runtime/plans.h"

#include "runtime/replay.h"

/* A loop whose shapes never repeat makes a plan at each step. So a plan starts on a small shelf,
 * and moves to the large one when it is wanted again. It leaves a shelf that is full, or once so
 * many others have been made since its last use. */
static const struct {
    int64_t patience;
    size_t bytes;
} capacities[LZ_SHELVES] = {[LZ_SHELF_NEW] = {64, 1 << 20}, [LZ_SHELF_PROVEN] = {2048, 16 << 20}};

static void drop_plan(lz_device *device, lz_cached_plan *cached)
{
    lz_forget_replays(device, cached);
    for (int i = 0; cached->programs && i < cached->plan->step_count; i++)
        if (cached->programs[i])
            cached->programs[i]->references--;
    free(cached->programs);
    free(cached->works);
    lz_plan_free(cached->plan);
    device->plans.bytes[cached->shelf] -= cached->bytes;
    cached->plan = NULL;
    cached->programs = NULL;
    cached->works = NULL;
    cached->bytes = 0;
    cached->ready = cached->has_run = cached->was_recorded = cached->stale = false;
}

static uint32_t *remembered(lz_plan_cache *cache, lz_digest key)
{
    return &cache->evicted[key.high % LZ_REMEMBERED_PLANS];
}

static void evict(lz_device *device, lz_cached_plan *cached)
{
    *remembered(&device->plans, cached->entry.key) = (uint32_t)cached->entry.key.low;
    drop_plan(device, cached);
    lz_table_remove(&device->plans.shelves[cached->shelf], &cached->entry);
    free(cached->lessons);
    free(cached);
}

static void make_room_for(lz_device *device, const lz_cached_plan *cached)
{
    lz_plan_cache *cache = &device->plans;
    for (int shelf = 0; shelf < LZ_SHELVES; shelf++) {
        lz_cached_plan *oldest;
        while ((oldest = (lz_cached_plan *)cache->shelves[shelf].oldest) && oldest != cached &&
               (cache->made - oldest->last_used >= capacities[shelf].patience ||
                cache->bytes[shelf] > capacities[shelf].bytes))
            evict(device, oldest);
    }
}

static void promote(lz_device *device, lz_cached_plan *cached)
{
    lz_plan_cache *cache = &device->plans;
    lz_table_remove(&cache->shelves[LZ_SHELF_NEW], &cached->entry);
    cache->bytes[LZ_SHELF_NEW] -= cached->bytes;
    cached->shelf = LZ_SHELF_PROVEN;
    lz_table_add(&cache->shelves[LZ_SHELF_PROVEN], &cached->entry);
    cache->bytes[LZ_SHELF_PROVEN] += cached->bytes;
    make_room_for(device, cached);
}

static lz_cached_plan *find(lz_plan_cache *cache, lz_digest key)
{
    lz_table_entry *entry = lz_table_find(&cache->shelves[LZ_SHELF_PROVEN], key);
    lz_cached_plan *cached =
        (lz_cached_plan *)(entry ? entry : lz_table_find(&cache->shelves[LZ_SHELF_NEW], key));
    if (cached)
        cached->last_used = cache->made;
    return cached;
}

/* Where the plan for the trace's key is fixed to other bases, these get a plan of their own. */
static lz_cached_plan *find_for_trace(lz_device *device, bool fuse, lz_digest *key)
{
    *key = device->trace.key;
    key->low = (key->low & ~(uint64_t)1) | fuse;
    lz_cached_plan *cached = find(&device->plans, *key);
    if (!cached || !cached->plan->fixed || cached->bases == device->trace.bases)
        return cached;
    *key = lz_hash(key, sizeof *key, device->trace.bases);
    return find(&device->plans, *key);
}

/* A short trace has few ways to come out. A long one that has needed new kernels this often with
 * the same ops will go on needing them. */
enum { SHORTEST_BREEDER = 64, BROODS_BEFORE_DISTRUST = 2 };

/* NULL for a short trace. */
static lz_breeder *breeder_of(lz_device *device)
{
    if (device->trace.count < SHORTEST_BREEDER)
        return NULL;
    uint64_t structure = lz_trace_structure(&device->trace);
    lz_breeder *breeder = &device->plans.breeders[structure % LZ_BREEDERS];
    if (breeder->structure != structure)
        *breeder = (lz_breeder){structure};
    return breeder;
}

static lz_plan_options options_for(lz_device *device, const lz_cached_plan *cached, bool fuse)
{
    const lz_breeder *breeder = breeder_of(device);
    return (lz_plan_options){&device->info.target, fuse, !cached || !cached->scalars_differ,
                             cached ? cached->lessons : NULL,
                             breeder && breeder->broods >= BROODS_BEFORE_DISTRUST};
}

lz_plan_options lz_plans_options(lz_device *device, bool fuse)
{
    lz_digest key;
    return options_for(device, find_for_trace(device, fuse, &key), fuse);
}

static void weigh_outputs(lz_cached_plan *cached, const lz_trace *trace)
{
    cached->root_bytes = cached->extra_output_bytes = 0;
    for (int i = 0; i < cached->plan->output_count; i++) {
        const lz_trace_entry *entry = &trace->entries[cached->plan->outputs[i].node];
        *(entry->facts & LZ_TRACE_ROOT ? &cached->root_bytes : &cached->extra_output_bytes) +=
            lz_node_bytes(entry->node);
    }
}

static bool make_plan(lz_device *device, lz_cached_plan *cached, bool fuse)
{
    lz_plan_options options = options_for(device, cached, fuse);
    cached->plan = lz_plan_make(&device->trace, &options);
    if (cached->plan)
        cached->programs = calloc((size_t)cached->plan->step_count + 1, sizeof(lz_compiled *));
    if (!cached->plan || !cached->programs) {
        evict(device, cached);
        return false;
    }
    weigh_outputs(cached, &device->trace);
    cached->last_used = ++device->plans.made;
    cached->bases = device->trace.bases;
    cached->largest_group = device->info.target.largest_group;
    cached->bytes = cached->plan->arena.bytes;
    device->plans.bytes[cached->shelf] += cached->bytes;
    make_room_for(device, cached);
    return true;
}

lz_cached_plan *lz_plans_get(lz_device *device, bool fuse)
{
    lz_digest key;
    lz_cached_plan *cached = find_for_trace(device, fuse, &key);
    if (cached) {
        if (cached->shelf == LZ_SHELF_NEW && cached->has_run)
            promote(device, cached);
        /* Scalars that were once equal were so by chance, and are never merged here again. */
        if (!lz_plan_fits(cached->plan, &device->trace))
            cached->scalars_differ = cached->stale = true;
        if (!cached->stale &&
            (cached->ready || cached->largest_group == device->info.target.largest_group))
            return cached;
        drop_plan(device, cached);
    } else {
        cached = malloc(sizeof *cached);
        if (!cached)
            return NULL;
        bool seen = *remembered(&device->plans, key) == (uint32_t)key.low;
        *cached = (lz_cached_plan){{key},
                                   .shelf = seen ? LZ_SHELF_PROVEN : LZ_SHELF_NEW,
                                   .node_count = device->trace.count};
        lz_table_add(&device->plans.shelves[cached->shelf], &cached->entry);
    }
    return make_plan(device, cached, fuse) ? cached : NULL;
}

/* A lesson only saves work, so one that cannot be kept is dropped. */
void lz_plans_teach(lz_device *device)
{
    for (int i = 0; device->trace.has_loop_state && i < device->trace.count; i++) {
        if (!(device->trace.entries[i].facts & LZ_TRACE_LOOP_STATE))
            continue;
        const lz_node *node = device->trace.entries[i].node;
        lz_cached_plan *pupil = NULL;
        for (int shelf = 0; shelf < LZ_SHELVES && !pupil; shelf++)
            pupil =
                (lz_cached_plan *)lz_table_find_low(&device->plans.shelves[shelf], node->teacher);
        if (!pupil || node->teacher_index >= pupil->node_count)
            continue;
        if (!pupil->lessons)
            pupil->lessons = calloc((size_t)pupil->node_count, sizeof *pupil->lessons);
        if (pupil->lessons && !pupil->lessons[node->teacher_index])
            pupil->lessons[node->teacher_index] = pupil->stale = true;
    }
}

bool lz_plan_bind(lz_device *device, lz_cached_plan *cached, lz_compiled **missing)
{
    for (int i = 0; i < cached->plan->step_count; i++) {
        const lz_kernel *kernel = cached->plan->steps[i].kernel;
        if (!kernel || cached->programs[i])
            continue;
        cached->programs[i] = lz_program_find(device, kernel);
        if (!cached->programs[i] && !lz_program_want(missing, kernel))
            return false;
    }
    cached->ready = !*missing;
    if (cached->ready)
        lz_programs_trim(device);
    lz_breeder *breeder = *missing && !cached->needed_kernels ? breeder_of(device) : NULL;
    if (breeder && breeder->broods < BROODS_BEFORE_DISTRUST)
        breeder->broods++;
    cached->needed_kernels |= *missing != NULL;
    return true;
}

void lz_plans_clear(lz_device *device)
{
    for (int shelf = 0; shelf < LZ_SHELVES; shelf++)
        while (device->plans.shelves[shelf].oldest)
            evict(device, (lz_cached_plan *)device->plans.shelves[shelf].oldest);
}
