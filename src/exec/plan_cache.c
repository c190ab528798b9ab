#include "exec/plan_cache.h"

#include "exec/replay.h"

/* A loop whose shapes never repeat makes a plan at each step. So a plan starts on a small shelf,
 * and moves to the large one when it is wanted again. It leaves a shelf that is full, or once so
 * many others have been made since its last use. */
static const struct {
    int64_t patience;
    size_t bytes;
} capacities[LZ_SHELVES] = {[LZ_SHELF_NEW] = {64, 1 << 20}, [LZ_SHELF_PROVEN] = {2048, 16 << 20}};

static lz_plan_cache *cache_of(const lz_device *device)
{
    return &lz_executor_of(device)->plans;
}

static void drop_plan(lz_device *device, lz_cached_plan *cached)
{
    lz_forget_replays(device, cached);
    for (int i = 0; cached->bindings && i < cached->plan->step_count; i++)
        lz_unbind(&cached->bindings[i]);
    free(cached->bindings);
    free(cached->works);
    free(cached->run);
    lz_plan_free(cached->plan);
    cache_of(device)->bytes[cached->shelf] -= cached->bytes;
    cached->plan = NULL;
    cached->bindings = NULL;
    cached->works = NULL;
    cached->run = NULL;
    cached->bytes = 0;
    cached->ready = cached->has_run = cached->was_recorded = cached->stale = false;
}

static uint32_t *remembered(lz_plan_cache *cache, lz_digest key)
{
    return &cache->evicted[key.high % LZ_REMEMBERED_PLANS];
}

static void evict(lz_device *device, lz_cached_plan *cached)
{
    *remembered(cache_of(device), cached->entry.key) = (uint32_t)cached->entry.key.low;
    drop_plan(device, cached);
    lz_table_remove(&cache_of(device)->shelves[cached->shelf], &cached->entry);
    free(cached->loop_state);
    free(cached);
}

static void make_room_for(lz_device *device, const lz_cached_plan *cached)
{
    lz_plan_cache *cache = cache_of(device);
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
    lz_plan_cache *cache = cache_of(device);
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
static lz_cached_plan *find_for_trace(lz_device *device, const lz_trace *trace, bool fuse,
                                      lz_digest *key)
{
    *key = trace->key;
    key->low = (key->low & ~(uint64_t)1) | fuse;
    lz_cached_plan *cached = find(cache_of(device), *key);
    if (!cached || !cached->plan->fixed || cached->bases == trace->bases)
        return cached;
    *key = lz_hash(key, sizeof *key, trace->bases);
    return find(cache_of(device), *key);
}

/* A short trace has few ways to come out. A long one that has needed new kernels this often with
 * the same ops will go on needing them. */
enum { SHORTEST_COUNTED_TRACE = 64, RECOMPILES_BEFORE_DISTRUST = 2 };

/* NULL for a short trace. */
static lz_recompile_counter *recompiles_of(lz_device *device, const lz_trace *trace)
{
    if (trace->count < SHORTEST_COUNTED_TRACE)
        return NULL;
    uint64_t structure = lz_trace_structure(trace);
    lz_recompile_counter *recompiles =
        &cache_of(device)->recompiles[structure % LZ_RECOMPILE_COUNTERS];
    if (recompiles->structure != structure)
        *recompiles = (lz_recompile_counter){structure};
    return recompiles;
}

static lz_plan_options options_for(lz_device *device, const lz_trace *trace,
                                   const lz_cached_plan *cached, bool fuse)
{
    const lz_recompile_counter *recompiles = recompiles_of(device, trace);
    return (lz_plan_options){&device->info.target, fuse, !cached || !cached->scalars_differ,
                             cached ? cached->loop_state : NULL,
                             recompiles && recompiles->count >= RECOMPILES_BEFORE_DISTRUST};
}

lz_plan_options lz_plans_options(lz_device *device, const lz_trace *trace, bool fuse)
{
    lz_digest key;
    return options_for(device, trace, find_for_trace(device, trace, fuse, &key), fuse);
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

static bool make_plan(lz_device *device, const lz_trace *trace, lz_cached_plan *cached, bool fuse)
{
    lz_plan_options options = options_for(device, trace, cached, fuse);
    cached->plan = lz_plan_make(trace, &options);
    if (cached->plan)
        cached->bindings = calloc((size_t)cached->plan->step_count + 1, sizeof(lz_binding));
    if (!cached->plan || !cached->bindings) {
        evict(device, cached);
        return false;
    }
    weigh_outputs(cached, trace);
    cached->last_used = ++cache_of(device)->made;
    cached->bases = trace->bases;
    cached->largest_group = device->info.target.largest_group;
    cached->bytes = cached->plan->arena.bytes;
    cache_of(device)->bytes[cached->shelf] += cached->bytes;
    make_room_for(device, cached);
    return true;
}

/* The plan after `previous`, or the first for NULL, that was made for the same graph as `cached`.
 */
static lz_cached_plan *next_of_graph(const lz_plan_cache *cache, const lz_cached_plan *cached,
                                     const lz_cached_plan *previous)
{
    int shelf = previous ? (int)previous->shelf : 0;
    lz_table_entry *entry = previous ? previous->entry.newer : cache->shelves[0].oldest;
    while (entry || ++shelf < LZ_SHELVES) {
        lz_cached_plan *other = (lz_cached_plan *)entry;
        if (other && other->graph == cached->graph && other->node_count == cached->node_count)
            return other;
        entry = entry ? entry->newer : cache->shelves[shelf].oldest;
    }
    return NULL;
}

/* It only saves work, so with no memory for it nothing is marked. */
static void mark_loop_state(lz_cached_plan *cached, int node)
{
    if (!cached->loop_state)
        cached->loop_state = calloc((size_t)cached->node_count, sizeof *cached->loop_state);
    if (cached->loop_state && !cached->loop_state[node])
        cached->loop_state[node] = cached->stale = true;
}

/* Else a collection in the middle of a step would have a warm loop learn its state again. */
static void inherit_loop_state(const lz_plan_cache *cache, lz_cached_plan *cached)
{
    const lz_cached_plan *other = next_of_graph(cache, cached, NULL);
    for (int node = 0; other && other->loop_state && node < other->node_count; node++)
        if (other->loop_state[node])
            mark_loop_state(cached, node);
    cached->stale = false;
}

lz_cached_plan *lz_plans_get(lz_device *device, const lz_trace *trace, bool fuse)
{
    lz_digest key;
    lz_cached_plan *cached = find_for_trace(device, trace, fuse, &key);
    if (cached) {
        if (cached->shelf == LZ_SHELF_NEW && cached->has_run)
            promote(device, cached);
        /* Scalars that were once equal were so by chance, and are never merged here again. */
        if (!lz_plan_fits(cached->plan, trace))
            cached->scalars_differ = cached->stale = true;
        if (!cached->stale &&
            (cached->ready || cached->largest_group == device->info.target.largest_group))
            return cached;
        drop_plan(device, cached);
    } else {
        cached = malloc(sizeof *cached);
        if (!cached)
            return NULL;
        bool seen = *remembered(cache_of(device), key) == (uint32_t)key.low;
        *cached = (lz_cached_plan){{key},
                                   .shelf = seen ? LZ_SHELF_PROVEN : LZ_SHELF_NEW,
                                   .node_count = trace->count,
                                   .graph = lz_trace_graph(trace) ^ fuse};
        inherit_loop_state(cache_of(device), cached);
        lz_table_add(&cache_of(device)->shelves[cached->shelf], &cached->entry);
    }
    return make_plan(device, trace, cached, fuse) ? cached : NULL;
}

void lz_note_loop_state(lz_device *device, const lz_trace *trace)
{
    for (int i = 0; trace->has_loop_state && i < trace->count; i++) {
        if (!(trace->entries[i].facts & LZ_TRACE_LOOP_STATE))
            continue;
        const lz_node *node = trace->entries[i].node;
        lz_cached_plan *producer = NULL;
        for (int shelf = 0; shelf < LZ_SHELVES && !producer; shelf++)
            producer = (lz_cached_plan *)lz_table_find_low(&cache_of(device)->shelves[shelf],
                                                           node->computed_by);
        if (!producer || node->computed_at >= producer->node_count ||
            (producer->loop_state && producer->loop_state[node->computed_at]))
            continue;
        for (lz_cached_plan *other = NULL;
             (other = next_of_graph(cache_of(device), producer, other));)
            mark_loop_state(other, node->computed_at);
    }
}

/* The byte that has the mark of a step's kernel, and its bit. */
static uint8_t *mark_of(lz_device *device, const lz_step *step, unsigned *bit)
{
    uint64_t place = step->kernel->digest.high % LZ_KERNEL_MARKS;
    *bit = 1U << (place % 8);
    return &cache_of(device)->kernel_marks[place / 8];
}

bool lz_has_new_kernels(lz_device *device, const lz_trace *trace, lz_cached_plan *cached)
{
    bool any = false;
    for (int i = 0; !any && i < cached->plan->step_count; i++) {
        unsigned bit;
        const lz_step *step = &cached->plan->steps[i];
        any = step->kernel && !(*mark_of(device, step, &bit) & bit);
    }
    lz_recompile_counter *recompiles =
        any && !cached->needed_kernels ? recompiles_of(device, trace) : NULL;
    if (recompiles && recompiles->count < RECOMPILES_BEFORE_DISTRUST)
        recompiles->count++;
    cached->needed_kernels |= any;
    return any;
}

void lz_note_first_run(lz_device *device, lz_cached_plan *cached)
{
    /* With more, a new kernel would too often find its mark set by another. */
    enum { MOST_MARKS = LZ_KERNEL_MARKS / 32 };
    lz_plan_cache *cache = cache_of(device);
    if (cache->marked_kernels > MOST_MARKS) {
        memset(cache->kernel_marks, 0, sizeof cache->kernel_marks);
        cache->marked_kernels = 0;
    }
    for (int i = 0; i < cached->plan->step_count; i++) {
        unsigned bit;
        const lz_step *step = &cached->plan->steps[i];
        uint8_t *mark = step->kernel ? mark_of(device, step, &bit) : NULL;
        if (mark && !(*mark & bit)) {
            *mark |= bit;
            cache->marked_kernels++;
        }
    }
    cached->has_run = true;
}

void lz_plans_clear(lz_device *device)
{
    for (int shelf = 0; shelf < LZ_SHELVES; shelf++)
        while (cache_of(device)->shelves[shelf].oldest)
            evict(device, (lz_cached_plan *)cache_of(device)->shelves[shelf].oldest);
}
