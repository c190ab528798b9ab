#include "reliability/ordeal.h"

#include "backend_cpu/run.h"
#include "exec/plan_cache.h"

#include "core/common.h"
#include "reliability/heap.h"

#include <string.h>

enum { MOST_STATEMENTS = 64, LARGEST_ARRAY_BYTES = 1 << 17, SAMPLE_STRIDE = 23 };

typedef struct trial {
    ordeal settings;
    lz_array *arrays[ORDEAL_ARRAYS];
    /* Of each array before each statement, and after the last, in a run with no failure. */
    uint64_t digests[MOST_STATEMENTS + 1][ORDEAL_ARRAYS];
    int64_t failing_call;
    int errors;
} trial;

static uint64_t digest_of(const trial *t, lz_array *x)
{
    static char values[LARGEST_ARRAY_BYTES];
    if (!x)
        return 0;
    if (lz_read(x, values, sizeof values) != LZ_OK)
        fail_at(HERE, "after failing call %lld: %s", (long long)t->failing_call,
                lz_error_message());
    size_t bytes = (size_t)lz_size(x) * lz_dtype_size(lz_dtype_of(x));
    return t->settings.no_values ? 1 : lz_hash(values, bytes, 0).low;
}

static void check_arrays(const trial *t, int position, const char *name)
{
    for (int i = 0; i < ORDEAL_ARRAYS; i++)
        if (digest_of(t, t->arrays[i]) != t->digests[position][i])
            fail_at(HERE, "array %d is wrong after failing call %lld, in %s", i,
                    (long long)t->failing_call, name);
}

static lz_status run_statement(trial *t, int position)
{
    if (t->settings.no_values && ordeal_statements[position].needs_values)
        return LZ_OK;
    lz_scope_begin();
    ordeal_statements[position].run(t->arrays);
    lz_scope_end();
    return lz_error_code();
}

static void drain(lz_free_list *list)
{
    while (list->count > 0)
        free(lz_free_list_take(list, 0));
}

static void forget_kernels(void)
{
    lz_plans_clear(device);
    while (lz_executor_of(device)->kernels.programs.oldest) {
        lz_compiled *compiled = (lz_compiled *)lz_executor_of(device)->kernels.programs.oldest;
        if (compiled->references != 0)
            fail_at(HERE, "a kernel has %d references and no plan", compiled->references);
        lz_table_remove(&lz_executor_of(device)->kernels.programs, &compiled->entry);
        compiled->next = NULL;
        lz_programs_discard(device, compiled);
    }
}

#define FORGET(list, capacity) (free(list), (list) = NULL, (capacity) = 0)

/* Frees all that the device keeps for reuse, so that the next run allocates it again. */
static void release_everything(trial *t)
{
    for (int i = 0; i < ORDEAL_ARRAYS; i++) {
        lz_release(t->arrays[i]);
        t->arrays[i] = NULL;
    }
    if (lz_sync() != LZ_OK || lz_device_trim(device) != LZ_OK)
        fail_at(HERE, "%s", lz_error_message());
    if (!t->settings.cold)
        return;
    forget_kernels();
    lz_trace_free(&lz_executor_of(device)->spare_trace);
    drain(&device->handles);
    drain(&device->graph.nodes);
    drain(&device->graph.layouts);
    drain(&device->graph.cells);
    if (on_backend("cpu")) {
        lz_cpu_scratch *scratch = (lz_cpu_scratch *)device->context;
        FORGET(scratch->data, scratch->bytes);
    }
}

static void run_untroubled(trial *t)
{
    for (int position = 0; position < ordeal_length; position++) {
        assert_ok(run_statement(t, position));
        for (int i = 0; i < ORDEAL_ARRAYS; i++)
            t->digests[position + 1][i] = digest_of(t, t->arrays[i]);
    }
    release_everything(t);
}

/* Looking at the arrays runs their pending work, so every other retry comes with no look. */
static void recover(trial *t, int position)
{
    const char *name = ordeal_statements[position].name;
    const fault_source *source = t->settings.source;
    if (lz_error_code() != source->status || !strstr(lz_error_message(), source->text))
        fail_at(HERE, "failing call %lld, in %s, gave status %d: %s", (long long)t->failing_call,
                name, lz_error_code(), lz_error_message());
    lz_error_clear();
    /* A write to shared memory has been queued by the time that it waits, and takes effect. */
    if (t->settings.of_waits && strcmp(name, "shared_write") == 0) {
        t->errors++;
        check_arrays(t, position + 1, name);
        return;
    }
    if (t->errors++ % 2)
        check_arrays(t, position, name);
    if (run_statement(t, position) != LZ_OK)
        fail_at(HERE, "the retry of %s after failing call %lld: %s", name,
                (long long)t->failing_call, lz_error_message());
}

/* False if the program made too few calls to meet the failure. */
static bool run_troubled(trial *t)
{
    fault_timer *timer = t->settings.source->timer;
    timer->calls_left = t->failing_call;
    timer->lasting = t->settings.lasting;
    int position = 0;
    for (; position < ordeal_length && timer->calls_left >= 0; position++) {
        timer->armed = true;
        lz_status status = run_statement(t, position);
        timer->armed = false;
        if (status != LZ_OK)
            recover(t, position);
    }
    check_arrays(t, position, ordeal_statements[position - 1].name);
    release_everything(t);
    return timer->calls_left < 0;
}

int run_ordeal(ordeal settings)
{
    ck_assert_int_le(ordeal_length, MOST_STATEMENTS);
    trial *t = test_alloc(1, sizeof *t);
    t->settings = settings;
    run_untroubled(t);
    int64_t blocks = heap_blocks(), device_bytes = lz_stat("bytes_in_use");
    bool sampled = (settings.sampled && !long_run()) || !thorough();
    for (;; t->failing_call += sampled ? SAMPLE_STRIDE : 1) {
        note_progress("failing call %lld", (long long)t->failing_call);
        bool met = run_troubled(t);
        if (lz_stat("bytes_in_use") != device_bytes || (settings.cold && heap_blocks() != blocks))
            fail_at(HERE, "failing call %lld leaked %lld host blocks and %lld device bytes",
                    (long long)t->failing_call, (long long)(heap_blocks() - blocks),
                    (long long)(lz_stat("bytes_in_use") - device_bytes));
        if (!met)
            return t->errors;
    }
}
