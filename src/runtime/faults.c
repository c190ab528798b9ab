#include "runtime/faults.h"

#include "ir/rounding.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/hooks.h"
#include "runtime/profile.h"

enum {
    /* A loop that never reads waits once for this many checks, which costs it well under 1%. The
     * further checks of a plan that has more share the last word. */
    FAULT_WORDS = 4096,
    /* The same bound for the host's memory: about 4 MB. */
    MOST_OPEN_TAINTS = 1 << 16,
};

static lz_status clear_words(lz_device *device, lz_memory words, int count)
{
    static const int32_t zeros[FAULT_WORDS];
    return lz_device_upload(device, words, 0, zeros, (size_t)count * sizeof *zeros);
}

/* ---- Tainting ---- */

bool lz_faults_are_full(const lz_device *device, const lz_plan *plan)
{
    const lz_faults *faults = &device->faults;
    return faults->made - faults->settled >= MOST_OPEN_TAINTS ||
           (faults->words_used > 0 && faults->words_used + plan->check_count > FAULT_WORDS);
}

static lz_status make_words(lz_device *device)
{
    lz_memory words;
    lz_status status =
        device->backend->allocate(device->context, FAULT_WORDS * sizeof(int32_t), &words);
    if (status != LZ_OK)
        return status;
    status = clear_words(device, words, FAULT_WORDS);
    if (status == LZ_OK)
        device->faults.words = words;
    else
        device->backend->release(device->context, words);
    return status;
}

typedef struct tainting {
    lz_faults *faults;
    bool out_of_memory;
} tainting;

static lz_taint *open_taint(tainting *t, lz_taint contents)
{
    lz_faults *faults = t->faults;
    lz_taint *taint = malloc(sizeof *taint);
    if (!taint) {
        t->out_of_memory = true;
        return NULL;
    }
    *taint = contents;
    taint->references = 1;
    taint->open = true;
    lz_taint_retain(taint->parts[0]);
    lz_taint_retain(taint->parts[1]);
    *(faults->newest ? &faults->newest->newer : &faults->oldest) = taint;
    faults->newest = taint;
    faults->made++;
    return taint;
}

static bool covers(const lz_taint *whole, const lz_taint *part)
{
    return !part || whole == part ||
           (whole && (whole->parts[0] == part || whole->parts[1] == part));
}

static lz_taint *join(tainting *t, lz_taint *a, lz_taint *b)
{
    if (covers(a, b))
        return a;
    return covers(b, a) ? b : open_taint(t, (lz_taint){.parts = {a, b}});
}

static void drop_if_passed(lz_taint **taint)
{
    if (*taint && !(*taint)->open && (*taint)->status == LZ_OK) {
        lz_taint_release(*taint);
        *taint = NULL;
    }
}

static lz_taints stored_taints(lz_node *node)
{
    drop_if_passed(&node->contents.taints.values);
    drop_if_passed(&node->contents.taints.writes);
    return node->contents.taints;
}

/* Whether a refused write to this operand is one to the node too, and not an error in its value. */
static bool hands_on_writes(const lz_node *node, int operand)
{
    if (node->flags & LZ_NODE_UNDO)
        return true;
    if (lz_is_write(node->kind))
        return operand == 0 || (operand == 1 && node->kind == LZ_NODE_SCATTER);
    return node->kind == LZ_NODE_MAP && node->op == LZ_OP_COPY;
}

static lz_taints inherit(tainting *t, const lz_node *node)
{
    lz_taints taints = {0};
    /* An undo is the value from before a write, whose taints went to the slices that it saved. */
    for (int k = (node->flags & LZ_NODE_UNDO) != 0; k < node->operand_count; k++) {
        if (!node->operands[k].node)
            continue;
        lz_taints given = t->faults->traced[node->operands[k].node->index];
        taints.values = join(t, taints.values, given.values);
        if (given.writes && given.writes->reported_at && given.writes->reported_at < node->serial)
            continue;
        lz_taint **into = hands_on_writes(node, k) ? &taints.writes : &taints.values;
        *into = join(t, *into, given.writes);
    }
    return taints;
}

static void add_check(tainting *t, const lz_node *node, int word, lz_taints *taints)
{
    const char *message = node->kind == LZ_NODE_CHECK
                              ? (const char *)(uintptr_t)node->operands[2].scalar.u64
                              : LZ_BAD_INDEX_MESSAGE;
    lz_taint *check =
        open_taint(t, (lz_taint){.status = node->op, .message = message, .word = word});
    bool guards_write = node->kind == LZ_NODE_CHECK && node->axes == LZ_CHECK_GUARDS_WRITE;
    lz_taint **into = guards_write ? &taints->writes : &taints->values;
    *into = join(t, *into, check);
}

static bool reserve_traced(lz_faults *faults, int count)
{
    if (count <= faults->traced_capacity)
        return true;
    lz_taints *larger = realloc(faults->traced, 2 * (size_t)count * sizeof *larger);
    if (larger) {
        faults->traced = larger;
        faults->traced_capacity = 2 * count;
    }
    return larger != NULL;
}

lz_status lz_taint_trace(lz_device *device, const lz_plan *plan)
{
    lz_faults *faults = &device->faults;
    lz_trace *trace = &device->trace;
    if (!reserve_traced(faults, trace->count))
        return lz_fail_host_memory();
    lz_status status = plan->check_count > 0 && !faults->words ? make_words(device) : LZ_OK;
    if (status != LZ_OK)
        return status;
    for (int i = 0; i < plan->check_count; i++) {
        faults->words_used = (int)lz_lesser(faults->words_used + 1, FAULT_WORDS);
        trace->scalars[plan->checks[i].word].i32 = faults->words_used - 1;
    }

    tainting t = {faults};
    const lz_plan_check *check = plan->checks, *end = check + plan->check_count;
    for (int i = 0; i < trace->count; i++) {
        lz_node *node = trace->entries[i].node;
        faults->traced[i] = node->kind == LZ_NODE_STORED ? stored_taints(node) : inherit(&t, node);
        if (check < end && check->node == i)
            add_check(&t, node, trace->scalars[check++->word].i32, &faults->traced[i]);
    }
    return t.out_of_memory ? lz_fail_host_memory() : LZ_OK;
}

/* ---- Settling ---- */

typedef struct settlement {
    lz_device *device;
    int32_t *words;
    int word_count;
    int64_t made; /* the taints that these words decide */
    lz_status status;
} settlement;

static void download_words(void *argument)
{
    settlement *s = argument;
    lz_device *device = s->device;
    /* With no stream there is no wait, and only the lock orders this against other threads. */
    bool locks = !device->backend->stream;
    if (locks)
        lz_device_lock(device);
    s->status = lz_device_download(device, s->words, device->faults.words, 0,
                                   (size_t)s->word_count * sizeof *s->words);
    if (locks)
        lz_device_unlock(device);
}

static void settle_union(lz_taint *taint)
{
    const lz_taint *cause = taint->parts[taint->parts[0]->status == LZ_OK];
    taint->status = cause->status;
    taint->message = cause->message;
    for (int i = 0; i < 2; i++) {
        lz_taint_release(taint->parts[i]);
        taint->parts[i] = NULL;
    }
}

static void settle_oldest(lz_faults *faults, const int32_t *words)
{
    lz_taint *taint = faults->oldest;
    faults->oldest = taint->newer;
    if (!faults->oldest)
        faults->newest = NULL;
    faults->settled++;
    taint->open = false;
    if (taint->parts[0]) {
        settle_union(taint);
    } else if (words[taint->word]) {
        faults->words_set = true;
        if (!faults->unreported)
            faults->unreported = lz_taint_retain(taint);
    } else {
        taint->status = LZ_OK;
    }
    lz_taint_release(taint);
}

/* A loop that reads in each step gets the same words each time, so its replays need no change. */
static lz_status reuse_words(lz_device *device)
{
    lz_faults *faults = &device->faults;
    lz_status status =
        faults->words_set ? clear_words(device, faults->words, faults->words_used) : LZ_OK;
    if (status == LZ_OK) {
        faults->words_used = 0;
        faults->words_set = false;
    }
    return status;
}

/* Other threads may add taints during the wait, and settle those that were there. */
lz_status lz_settle_faults(lz_device *device)
{
    lz_faults *faults = &device->faults;
    lz_device_lock(device);
    lz_status status = lz_device_ready(device);
    settlement s = {device, NULL, faults->words_used, faults->made, status};
    lz_device_unlock(device);
    if (s.status == LZ_OK && s.word_count > 0) {
        s.words = malloc((size_t)s.word_count * sizeof *s.words);
        if (!s.words)
            return lz_fail_host_memory();
        lz_run_blocking(download_words, &s);
    }

    lz_device_lock(device);
    while (s.status == LZ_OK && faults->settled < s.made)
        settle_oldest(faults, s.words);
    if (s.status == LZ_OK && !faults->oldest)
        s.status = reuse_words(device);
    lz_device_unlock(device);
    free(s.words);
    return s.status;
}

/* ---- Reporting ---- */

static lz_status report(lz_faults *faults, const lz_taint *taint)
{
    lz_status status = lz_fail(taint->status, "%s", taint->message);
    lz_taint_release(faults->unreported);
    faults->unreported = NULL;
    return status;
}

lz_status lz_report_taints(lz_device *device, lz_node *node, bool *open)
{
    lz_taints taints = stored_taints(node);
    *open = (taints.values && taints.values->open) || (taints.writes && taints.writes->open);
    if (*open)
        return LZ_OK;
    if (taints.values)
        return report(&device->faults, taints.values);
    if (!taints.writes || taints.writes->reported_at)
        return LZ_OK;
    taints.writes->reported_at = device->graph.serial;
    return report(&device->faults, taints.writes);
}

lz_status lz_report_faults(lz_device *device)
{
    lz_status status = lz_settle_faults(device);
    lz_device_lock(device);
    if (status == LZ_OK && device->faults.unreported)
        status = report(&device->faults, device->faults.unreported);
    lz_device_unlock(device);
    return status;
}
