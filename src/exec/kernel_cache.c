#include "exec/kernel_cache.h"

#include "base/compile_threads.h"
#include "base/error.h"
#include "base/hooks.h"
#include "base/stats.h"
#include "codegen/codegen.h"
#include "exec/disk_cache.h"

enum {
    /* A loaded kernel takes some tens of kilobytes; one that is evicted comes back from disk. */
    MOST_PROGRAMS = 2048,
    MESSAGE_BYTES = 8 << 10,
};

void (*lz_kernel_observer)(const lz_kernel *kernel, const lz_target *target);

lz_compiled *lz_program_find(lz_device *device, const lz_kernel *kernel)
{
    lz_compiled *compiled =
        (lz_compiled *)lz_table_find(&lz_executor_of(device)->programs, kernel->digest);
    if (compiled)
        compiled->references++;
    return compiled;
}

bool lz_program_want(lz_compiled **list, const lz_kernel *kernel)
{
    for (; *list; list = &(*list)->next)
        if (lz_digest_equal((*list)->entry.key, kernel->digest))
            return true;
    lz_compiled *compiled = malloc(sizeof *compiled + lz_kernel_bytes(kernel));
    if (compiled)
        *compiled =
            (lz_compiled){{kernel->digest}, .kernel = lz_kernel_copy_to(compiled + 1, kernel)};
    *list = compiled;
    return compiled != NULL;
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

void lz_programs_trim(lz_device *device)
{
    lz_table_entry *entry = lz_executor_of(device)->programs.oldest;
    while (entry && lz_executor_of(device)->programs.count > MOST_PROGRAMS) {
        lz_compiled *compiled = (lz_compiled *)entry;
        entry = entry->newer;
        if (compiled->references == 0) {
            lz_table_remove(&lz_executor_of(device)->programs, &compiled->entry);
            discard(device, compiled);
        }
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
    lz_binary binary = {0};
    lz_status status = device->backend->compile(device->context, compiled->kernel, source,
                                                &compiled->program, &binary);
    if (status != LZ_OK) {
        compiled->program = NULL;
        return status;
    }
    lz_count(LZ_STAT_COMPILES, 1);
    compiled->from_source = source != NULL;
    if (source && binary.size > 0)
        lz_disk_cache_write(key, &binary);
    free(binary.data);
    return LZ_OK;
}

static lz_status build(lz_device *device, lz_compiled *compiled)
{
    const lz_target *target = &device->info.target;
    if (lz_kernel_observer)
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
        bool first = status != LZ_OK &&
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

/* A kernel that needs many registers may not run with the group that it was planned for. The device
 * then gets smaller groups for good, and the caller plans again. */
static bool fits_its_group(lz_device *device, const lz_compiled *compiled)
{
    int size = compiled->kernel->form.group_size;
    int limit = size > 1 && device->backend->group_limit
                    ? device->backend->group_limit(device->context, compiled->program)
                    : size;
    if (limit >= size)
        return true;
    lz_target *target = &device->info.target;
    while (target->largest_group > limit && target->largest_group > 1)
        target->largest_group /= 2;
    if (target->group_size > target->largest_group)
        target->group_size = target->largest_group;
    return false;
}

/* Another thread may have built the same kernel meanwhile. */
static void adopt(lz_device *device, lz_compiled *list)
{
    lz_device_lock(device);
    while (list) {
        lz_compiled *compiled = list;
        list = list->next;
        lz_executor_of(device)->compiles += compiled->from_source;
        if (compiled->program && fits_its_group(device, compiled) &&
            !lz_table_find(&lz_executor_of(device)->programs, compiled->entry.key))
            lz_table_add(&lz_executor_of(device)->programs, &compiled->entry);
        else
            discard(device, compiled);
    }
    lz_device_unlock(device);
}

lz_status lz_programs_build(lz_device *device, lz_compiled *list)
{
    batch b = {device, list, LZ_OK, malloc(MESSAGE_BYTES)};
    if (!b.message) {
        lz_programs_discard(device, list);
        return lz_fail_host_memory();
    }
    if (device->info.target.interprets)
        build_some(&b);
    else
        lz_run_blocking(build_all, &b);
    adopt(device, list);
    if (b.status != LZ_OK)
        lz_fail(b.status, "%s", b.message);
    free(b.message);
    return b.status;
}
