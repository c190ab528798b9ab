/* Work that a small change to the program would avoid: float32 data promoted to float64, and the
 * same values cast or uploaded again. Each is found from shapes and values, never from times. */
#include "exec/launch.h"
#include "inspect/profile/profiler.h"

#include <string.h>

enum {
    /* A smaller cast costs less than a launch, and a smaller upload no more than any other. */
    SMALLEST_CAST = 64 << 10,
    SMALLEST_UPLOAD = 4 << 10,
    /* A larger upload is hashed whole only once a sample of it has been seen before. */
    ALWAYS_HASHED = 1 << 20,
    SAMPLES = 64,
    SAMPLE_BYTES = 64,
    /* Many more than a step has weights. One that loses its place is missed once. */
    REMEMBERED = 1 << 12,
};

/* Whether this profile, or one around it, has met the key before. */
static bool has_seen(lz_digest key)
{
    static uint64_t seen[REMEMBERED];
    lz_profiler_lock();
    uint64_t *place = &seen[key.high % REMEMBERED], tag = key.low + lz_profile_epoch;
    bool was_there = *place == tag;
    *place = tag;
    lz_profiler_unlock();
    return was_there;
}

/* Rows of one kind and site are told apart by their names. */
static void note(lz_work *work)
{
    work->identity = lz_hash(work->name, strlen(work->name), 0).low;
    int64_t now = lz_profile_now();
    lz_note_work(work, &(lz_host_times){now, now});
}

/* ---- Promotion ---- */

/* Whether the call gives its result the dtype that its operands combine in. Any other that widens
 * was asked to, or does so for its own accuracy. */
static bool promotes(const char *call)
{
    static const char *const others[] = {"concat", "concatenate", "dot",    "einsum",    "gemm",
                                         "hstack", "inner",       "matmul", "outer",     "stack",
                                         "vdot",   "vecdot",      "vstack", "tensordot", NULL};
    call += strncmp(call, "lz_", 3) == 0 ? 3 : 0;
    for (int op = 0; op < LZ_OP_COPY; op++)
        if (lz_ops[op].arity > 1 && strcmp(call, lz_ops[op].name) == 0)
            return op < LZ_OP_EQUAL || op > LZ_OP_LOGICAL_XOR;
    for (const char *const *other = others; *other; other++)
        if (strcmp(call, *other) == 0)
            return true;
    return false;
}

void lz_profile_cast(const lz_device *device, lz_dtype from, lz_dtype to, int64_t elements)
{
    int64_t bytes = elements * lz_dtypes[to].size;
    if (lz_real_dtype(from) != LZ_FLOAT32 || lz_real_dtype(to) != LZ_FLOAT64 ||
        bytes < SMALLEST_CAST)
        return;
    lz_work work = {LZ_ROW_PROMOTION, lz_profile_site(), device, .bytes = bytes};
    const char *call = lz_site_call(work.site);
    if (!call || !promotes(call))
        return;
    snprintf(work.name, sizeof work.name, "%s to %s", lz_dtype_name(from), lz_dtype_name(to));
    note(&work);
}

/* ---- Casts ---- */

static bool is_map_of_node(const lz_node *node, int op)
{
    return node->kind == LZ_NODE_MAP && node->op == op && node->operands[0].node;
}

/* Only a cast that is stored counts. One that fuses with its reader costs no traffic. */
void lz_check_for_recast(const lz_run *run, int index, const lz_work *step)
{
    int last = run->cached->plan->steps[index].origin.node;
    if (last < 0 || !run->trace || step->kind != LZ_ROW_KERNEL)
        return;
    const lz_node *cast = run->trace->entries[last].node;
    while (is_map_of_node(cast, LZ_OP_COPY))
        cast = cast->operands[0].node;
    if (!is_map_of_node(cast, LZ_OP_CAST) || lz_node_bytes(cast) < SMALLEST_CAST)
        return;
    const lz_node *source = cast->operands[0].node;
    lz_layout *part = cast->operands[0].layout;
    /* Another library may have written memory that it shares. */
    if (source->kind != LZ_NODE_STORED ||
        (run->trace->entries[source->index].facts & LZ_TRACE_SHARED))
        return;
    const uint64_t key[] = {(uintptr_t)run->device,      source->serial, lz_layout_hash(part).low,
                            (uint64_t)part->view.offset, cast->dtype,    step->site};
    if (!has_seen(lz_hash(key, sizeof key, 0)))
        return;
    lz_work work = {LZ_ROW_RECAST, lz_site_or_place(cast->site, step->site), run->device,
                    .bytes =
                        part->size * (lz_dtypes[source->dtype].size + lz_dtypes[cast->dtype].size)};
    snprintf(work.name, sizeof work.name, "%s to %s", lz_dtype_name(source->dtype),
             lz_dtype_name(cast->dtype));
    note(&work);
}

/* ---- Uploads ---- */

static lz_digest hash_sample(const char *data, size_t bytes, uint64_t seed)
{
    char sample[SAMPLES][SAMPLE_BYTES];
    for (size_t i = 0; i < SAMPLES; i++)
        memcpy(sample[i], data + (bytes / SAMPLES * i), SAMPLE_BYTES);
    return lz_hash(sample, sizeof sample, seed + bytes);
}

/* What a fallback uploads is that row's to answer for. The hashing is a cost of profiling, as the
 * timers are. */
void lz_profile_host_values(const lz_device *device, const void *data, size_t bytes)
{
    if (bytes < SMALLEST_UPLOAD || lz_host_self()->fallbacks > 0)
        return;
    lz_work work = {LZ_ROW_REUPLOAD, lz_profile_site(), device, .name = "the same values",
                    .bytes = (int64_t)bytes};
    uint64_t seed = (uintptr_t)device + work.site;
    lz_phase phase = lz_phase_begin(LZ_PART_LAUNCHING);
    bool repeats = (bytes <= ALWAYS_HASHED || has_seen(hash_sample(data, bytes, seed))) &&
                   has_seen(lz_hash(data, bytes, seed));
    lz_host_times times = lz_phase_times(phase);
    lz_note_timer_cost(times.end - times.start);
    if (repeats)
        note(&work);
}
