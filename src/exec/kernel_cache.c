#include "exec/kernel_cache.h"

#include "base/compile_threads.h"
#include "base/error.h"
#include "base/hooks.h"
#include "base/stats.h"
#include "codegen/codegen.h"
#include "exec/disk_cache.h"
#include "ir/routine.h"

enum {
    /* A loaded kernel takes some tens of kilobytes; one that is evicted comes back from disk. */
    MOST_PROGRAMS = 2048,
    MOST_CANDIDATES = 2048,
    MESSAGE_BYTES = 8 << 10,
};

void (*lz_kernel_observer)(const lz_kernel *kernel, const lz_target *target);

static lz_kernel_cache *cache_of(const lz_device *device)
{
    return &lz_executor_of(device)->kernels;
}

lz_compiled *lz_program_find(lz_device *device, const lz_kernel *kernel)
{
    lz_compiled *compiled =
        (lz_compiled *)lz_table_find(&cache_of(device)->programs, kernel->digest);
    if (compiled)
        compiled->references++;
    return compiled;
}

lz_candidate *lz_candidate_find(lz_device *device, const lz_kernel *kernel)
{
    return (lz_candidate *)lz_table_find(&cache_of(device)->candidates, kernel->digest);
}

lz_candidate *lz_candidate_get(lz_device *device, const lz_kernel *kernel)
{
    lz_candidate *candidate = lz_candidate_find(device, kernel);
    if (!candidate && (candidate = malloc(sizeof *candidate))) {
        *candidate = (lz_candidate){{kernel->digest}};
        lz_table_add(&cache_of(device)->candidates, &candidate->entry);
    }
    return candidate;
}

bool lz_program_want(lz_compiled **list, const lz_kernel *kernel, lz_urgency urgency)
{
    while (*list && !lz_digest_equal((*list)->entry.key, kernel->digest))
        list = &(*list)->next;
    if (!*list && (*list = malloc(sizeof **list + lz_kernel_bytes(kernel))))
        **list = (lz_compiled){{kernel->digest}, .kernel = lz_kernel_copy_to(*list + 1, kernel)};
    if (*list && urgency > (*list)->urgency)
        (*list)->urgency = urgency;
    return *list != NULL;
}

static void discard(lz_device *device, lz_compiled *compiled)
{
    if (compiled->program)
        device->backend->unload(device->context, compiled->program);
    free(compiled);
}

void lz_programs_discard(lz_device *device, lz_compiled *list)
{
    while (list) {
        lz_compiled *next = list->next;
        discard(device, list);
        list = next;
    }
}

/* One that is being built stays, to receive the result. */
static void forget_candidate(lz_device *device, lz_candidate *candidate)
{
    if (candidate->building)
        return;
    lz_table_remove(&cache_of(device)->candidates, &candidate->entry);
    free(candidate);
}

void lz_programs_trim(lz_device *device)
{
    lz_kernel_cache *cache = cache_of(device);
    lz_table_entry *entry = cache->programs.oldest;
    while (entry && cache->programs.count > MOST_PROGRAMS) {
        lz_compiled *compiled = (lz_compiled *)entry;
        entry = entry->newer;
        if (compiled->references == 0) {
            lz_table_remove(&cache->programs, &compiled->entry);
            discard(device, compiled);
        }
    }
    entry = cache->candidates.oldest;
    while (entry && cache->candidates.count > MOST_CANDIDATES) {
        lz_candidate *candidate = (lz_candidate *)entry;
        entry = entry->newer;
        forget_candidate(device, candidate);
    }
}

/* ---- One kernel ---- */

/* An entry that the driver refuses is compiled again, and replaced. */
static bool load_from_disk(lz_device *device, lz_digest key, lz_compiled *compiled)
{
    lz_binary binary = {0};
    if (!device->backend->load || !lz_disk_cache_read(key, &binary))
        return false;
    lz_attempt attempt = lz_attempt_begin();
    lz_status status =
        device->backend->load(device->context, compiled->kernel, &binary, &compiled->program);
    lz_attempt_end(&attempt, NULL, 0);
    free(binary.data);
    return status == LZ_OK;
}

static lz_status build_from(lz_device *device, lz_compiled *compiled, const char *source)
{
    lz_digest key = {0};
    if (source) {
        key = lz_disk_cache_key(device->info.compiler, compiled->kernel->form.fast_math, source);
        if (load_from_disk(device, key, compiled)) {
            lz_count(LZ_STAT_DISK_HITS, 1);
            return LZ_OK;
        }
    }
    if (compiled->urgency == LZ_IF_ON_DISK)
        return LZ_OK;
    lz_binary binary = {0};
    lz_status status = device->backend->compile(device->context, compiled->kernel, source,
                                                &compiled->program, &binary);
    if (status != LZ_OK) {
        compiled->program = NULL;
        return status;
    }
    lz_count(LZ_STAT_COMPILES, 1);
    if (source && binary.size > 0)
        lz_disk_cache_write(key, &binary);
    free(binary.data);
    return LZ_OK;
}

static lz_status build(lz_device *device, lz_compiled *compiled)
{
    const lz_target *target = &device->info.target;
    compiled->attempted = true;
    if (lz_kernel_observer && compiled->urgency != LZ_IF_ON_DISK)
        lz_kernel_observer(compiled->kernel, target);
    if (target->interprets)
        return build_from(device, compiled, NULL);
    char *source = lz_generate(compiled->kernel, target);
    lz_status status = source ? build_from(device, compiled, source) : lz_fail_host_memory();
    free(source);
    return status;
}

/* ---- Many ---- */

typedef struct batch {
    lz_device *device;
    lz_compiled *_Atomic next;
    _Atomic lz_status status;
    char *message; /* of the first failure */
} batch;

static void *build_some(void *argument)
{
    batch *b = argument;
    lz_compiled *compiled = b->next;
    while (compiled && b->status == LZ_OK) {
        if (!atomic_compare_exchange_weak(&b->next, &compiled, compiled->next))
            continue;
        lz_attempt attempt = lz_attempt_begin();
        lz_status status = build(b->device, compiled);
        bool first = status != LZ_OK && compiled->urgency == LZ_REQUIRED &&
                     atomic_compare_exchange_strong(&b->status, &(lz_status){LZ_OK}, status);
        lz_attempt_end(&attempt, first ? b->message : NULL, MESSAGE_BYTES);
        compiled = b->next;
    }
    return NULL;
}

static void build_all(void *argument)
{
    batch *b = argument;
    int count = 0;
    for (const lz_compiled *compiled = b->next; compiled; compiled = compiled->next)
        count++;
    lz_run_compilers(count, build_some, b);
}

/* A kernel that needs many registers may not run with the group that it was planned for. If it is
 * required, the device then gets smaller groups for good, and the caller plans again. */
static bool fits_its_group(lz_device *device, const lz_compiled *compiled)
{
    int size = compiled->kernel->form.group_size;
    int limit = size > 1 && device->backend->group_limit
                    ? device->backend->group_limit(device->context, compiled->program)
                    : size;
    if (limit >= size || compiled->urgency != LZ_REQUIRED)
        return limit >= size;
    lz_target *target = &device->info.target;
    while (target->largest_group > limit && target->largest_group > 1)
        target->largest_group /= 2;
    if (target->group_size > target->largest_group)
        target->group_size = target->largest_group;
    return false;
}

/* Another thread may have built the same kernel meanwhile. */
static void adopt(lz_device *device, lz_compiled *compiled)
{
    lz_table *programs = &cache_of(device)->programs;
    bool usable = compiled->program && fits_its_group(device, compiled);
    lz_candidate *candidate = lz_candidate_find(device, compiled->kernel);
    if (candidate && candidate->building == compiled)
        candidate->building = NULL;
    if (candidate && usable) {
        forget_candidate(device, candidate);
    } else if (candidate && compiled->attempted) {
        candidate->searched = true;
        candidate->failed |= compiled->urgency != LZ_IF_ON_DISK;
    }
    if (usable && !lz_table_find(programs, compiled->entry.key))
        lz_table_add(programs, &compiled->entry);
    else
        discard(device, compiled);
}

/* Returns how many had been built. */
static int adopt_all(lz_device *device, lz_compiled *list)
{
    int built = 0;
    for (lz_compiled *next; list; list = next) {
        next = list->next;
        built += list->program != NULL;
        adopt(device, list);
    }
    return built;
}

lz_status lz_programs_build(lz_device *device, lz_compiled *list, int *built)
{
    batch b = {device, list, LZ_OK, malloc(MESSAGE_BYTES)};
    if (!b.message)
        b.status = lz_fail_host_memory();
    else if (device->info.target.interprets)
        build_some(&b);
    else
        lz_run_blocking(build_all, &b);
    lz_device_lock(device);
    int count = adopt_all(device, list);
    lz_device_unlock(device);
    if (built)
        *built = count;
    if (b.status != LZ_OK && b.message)
        lz_fail(b.status, "%s", b.message);
    free(b.message);
    return b.status;
}

/* ---- In the background ---- */

static void build_in_background(lz_background_job *job)
{
    lz_compiled *compiled = (lz_compiled *)((char *)job - offsetof(lz_compiled, job));
    lz_attempt attempt = lz_attempt_begin();
    build(compiled->device, compiled);
    lz_attempt_end(&attempt, NULL, 0);
    lz_kernel_cache *cache = cache_of(compiled->device);
    compiled->next = cache->arrivals;
    while (!atomic_compare_exchange_weak(&cache->arrivals, &compiled->next, compiled))
        continue;
}

/* Each later program would start to compile the usual interpreter again. */
static bool serves_later_runs(const lz_kernel *kernel)
{
    return kernel->form.routine == LZ_ROUTINE_INTERPRET && kernel->form.routine_op == 0 &&
           lz_disk_cache_keeps();
}

void lz_program_request(lz_device *device, lz_candidate *candidate, const lz_kernel *kernel,
                        int64_t priority)
{
    if (candidate->building)
        atomic_store_explicit(&candidate->building->job.priority, priority, memory_order_relaxed);
    lz_compiled *compiled = NULL;
    if (candidate->building || candidate->failed ||
        !lz_program_want(&compiled, kernel, LZ_IF_IT_COMPILES))
        return;
    compiled->device = device;
    compiled->job = (lz_background_job){build_in_background, priority, serves_later_runs(kernel)};
    if (lz_start_job(&compiled->job))
        candidate->building = compiled;
    else
        discard(device, compiled);
}

void lz_programs_receive(lz_device *device)
{
    if (cache_of(device)->arrivals)
        adopt_all(device, atomic_exchange(&cache_of(device)->arrivals, NULL));
}
