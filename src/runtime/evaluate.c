#include "runtime/evaluate.h"

#include "plan/cut.h"
#include "runtime/compilers.h"
#include "runtime/error.h"
#include "runtime/hooks.h"
#include "runtime/options.h"
#include "runtime/pressure.h"
#include "runtime/profile.h"
#include "runtime/run.h"

enum {
    /* A compile takes as long as this many launches, so that many launches earn one. */
    LAUNCHES_PER_COMPILE = 15000,
    /* Up to this size an op costs a launch, fused or not. */
    SMALL_STEP = 1 << 18,
    /* On "cpu", work that takes longer than handing over an interpreter's lock does. */
    LONG_CPU_WORK = 1 << 16,
    /* Writing this much takes longer than tracing again after the `tidy` hook does. */
    TIDY_BYTES = 16 << 20,
    /* Uploading this much takes longer than weighing all the pending work does. */
    TIDY_UPLOAD_BYTES = 1 << 20,
};

typedef enum roots { ROOTS_CELLS, ROOTS_ALL, ROOTS_OLDER, ROOTS_HELD } roots;

/* Whatever needs the lock released is handed back to the caller, which then tries again from the
 * start, since other threads may have changed the graph meanwhile. */
typedef struct evaluation {
    lz_device *device;
    roots roots;
    lz_cell *const *cells;
    int cell_count;
    bool alone; /* nothing that reads what they overwrite runs with them */

    lz_status status;
    int64_t bytes_in_use; /* after a failure */
    lz_compiled *missing;
    lz_gemm_call *uncompiled_gemm;
    bool is_long, must_settle;
    int64_t untidy_bytes;
    bool tidied;
} evaluation;

static int64_t pinned_limit(void)
{
    int64_t share = lz_option_number(LZ_OPTION_MEMORY_LIMIT) / 8;
    return share > 0 && share < LZ_CUT_PINNED_BYTES ? share : LZ_CUT_PINNED_BYTES;
}

static bool add_roots(const void *argument)
{
    const evaluation *e = argument;
    lz_device *device = e->device;
    lz_trace_clear(&device->trace);
    if (e->roots == ROOTS_ALL)
        return lz_cut_all(&device->graph, &device->trace);
    if (e->roots == ROOTS_HELD)
        return lz_cut_held(&device->graph, &device->trace);
    if (e->roots == ROOTS_OLDER) {
        device->new_bytes = 0;
        return lz_cut_older(&device->graph, pinned_limit(), &device->trace);
    }
    for (int i = 0; i < e->cell_count; i++)
        if (!lz_trace_add_root(&device->trace, e->cells[i]->node))
            return false;
    return true;
}

/* A program that keeps making new small graphs would spend all its time compiling. Once it has used
 * its budget, such a graph runs unfused until it has come back often enough to earn a compile. */
static bool over_budget(const lz_device *device, const lz_cached_plan *cached)
{
    int64_t budget =
        lz_option_number(LZ_OPTION_COMPILE_BUDGET) + (device->launches / LAUNCHES_PER_COMPILE);
    return device->info.target.dialect != LZ_DIALECT_NONE && device->compiles >= budget &&
           cached->plan->largest_step <= SMALL_STEP &&
           cached->deferred_launches < LAUNCHES_PER_COMPILE;
}

/* NULL when out of memory. */
static lz_cached_plan *choose_plan(evaluation *e, bool fuse)
{
    lz_cached_plan *cached = lz_plans_get(e->device, fuse);
    if (cached && !cached->ready && !lz_plan_bind(e->device, cached, &e->missing))
        return NULL;
    return cached;
}

/* A copy of the call. With no memory for one, the library compiles under the lock. */
static lz_gemm_call *find_uncompiled_gemm(const lz_device *device, const lz_plan *plan)
{
    for (int i = 0; device->backend->gemm_would_compile && i < plan->step_count; i++) {
        const lz_step *step = &plan->steps[i];
        if (step->kind != LZ_STEP_GEMM ||
            !device->backend->gemm_would_compile(device->context, &step->gemm->call))
            continue;
        lz_gemm_call *call = malloc(sizeof *call);
        if (call)
            *call = step->gemm->call;
        return call;
    }
    return NULL;
}

static void *run_gemm_compiler(void *argument)
{
    const evaluation *e = argument;
    e->device->backend->compile_gemm(e->device->context, e->uncompiled_gemm);
    return NULL;
}

static void compile_gemm(void *argument)
{
    evaluation *e = argument;
    lz_phase phase = lz_phase_begin(LZ_PART_SETUP);
    lz_run_compilers(1, run_gemm_compiler, e);
    lz_phase_end(phase, "compile the matrix library");
    free(e->uncompiled_gemm);
    e->uncompiled_gemm = NULL;
}

/* What to tell the `tidy` hook, or 0. Where no cells were asked for the roots may be garbage, of
 * which there is another amount each time, and each amount is another kernel. */
static int64_t weigh_unasked(const evaluation *e, const lz_cached_plan *cached)
{
    bool has_roots = e->roots != ROOTS_CELLS;
    if (e->missing)
        return has_roots && e->device->info.target.dialect != LZ_DIALECT_NONE ? INT64_MAX : 0;
    int64_t bytes = cached->extra_output_bytes + (has_roots ? cached->root_bytes : 0);
    return bytes >= TIDY_BYTES ? bytes : 0;
}

static lz_status run_trace(evaluation *e)
{
    lz_device *device = e->device;
    bool fuse = lz_option_number(LZ_OPTION_FUSION);
    lz_plans_teach(device);
    lz_cached_plan *cached = choose_plan(e, fuse);
    if (cached && e->missing && fuse && over_budget(device, cached)) {
        cached->deferred_launches += device->trace.count;
        lz_programs_discard(device, e->missing);
        e->missing = NULL;
        cached = choose_plan(e, false);
    }
    if (!cached)
        return lz_fail_host_memory();
    if (!e->tidied && lz_can_tidy() && (e->untidy_bytes = weigh_unasked(e, cached)))
        return LZ_OK;
    if (e->missing && lz_is_profiling())
        lz_profile_missing(device, cached);
    if (!e->missing && !cached->has_run &&
        (e->uncompiled_gemm = find_uncompiled_gemm(device, cached->plan)))
        return LZ_OK;
    e->must_settle = !e->missing && lz_faults_are_full(device, cached->plan);
    if (e->must_settle)
        return LZ_OK;
    e->is_long = device->info.target.dialect == LZ_DIALECT_NONE &&
                 cached->plan->total_work > LONG_CPU_WORK && lz_blocking_matters();
    return e->missing || e->is_long ? LZ_OK : lz_run_plan(device, cached);
}

static bool make_trace(const evaluation *e)
{
    lz_device *device = e->device;
    bool with_readers = e->roots == ROOTS_CELLS && !e->alone;
    return add_roots(e) && (with_readers ? lz_walk_with_readers : lz_trace_walk)(
                               &device->trace, &device->graph, &device->sources);
}

static lz_status try_locked(evaluation *e)
{
    lz_device *device = e->device;
    lz_status status = lz_device_ready(device);
    for (int i = 0; status == LZ_OK && i < e->cell_count; i++)
        if (e->cells[i]->node->kind == LZ_NODE_STORED)
            status = lz_upload_mirror(device, e->cells[i]->node);
    if (status != LZ_OK)
        return status;
    if (!make_trace(e))
        return lz_fail_host_memory();
    return device->trace.count > 0 ? run_trace(e) : LZ_OK;
}

static void try_once(void *argument)
{
    evaluation *e = argument;
    e->is_long = e->must_settle = false;
    lz_phase phase = lz_phase_begin(LZ_PART_PLANNING);
    lz_device_lock(e->device);
    e->status = try_locked(e);
    e->bytes_in_use = e->device->pool.bytes_in_use;
    lz_device_unlock(e->device);
    lz_phase_end(phase, "evaluate");
}

static lz_status fail_full(lz_device *device)
{
    lz_device_lock(device);
    lz_status status = lz_fail_device_memory(device);
    lz_device_unlock(device);
    return status;
}

/* As one plan. It reports a full device as lz_buffer_new does. */
static lz_status evaluate_whole(evaluation *e, bool interruptible)
{
    for (;;) {
        try_once(e);
        if (e->untidy_bytes > 0 && !e->tidied) {
            e->tidied = true;
            lz_programs_discard(e->device, e->missing);
            e->missing = NULL;
            lz_tidy(e->untidy_bytes);
            continue;
        }
        if (e->uncompiled_gemm) {
            lz_run_blocking(compile_gemm, e);
            continue;
        }
        if (e->status == LZ_OK && e->is_long && !e->missing)
            lz_run_blocking(try_once, e);
        if (e->must_settle && (e->status = lz_settle_faults(e->device)) == LZ_OK)
            continue;
        lz_compiled *missing = e->missing;
        e->missing = NULL;

        if (e->status == LZ_OK && missing) {
            lz_status status = lz_profile_build(e->device, missing);
            if (status == LZ_OK && interruptible)
                status = lz_check_interrupt();
            if (status != LZ_OK)
                return status;
            continue;
        }
        lz_programs_discard(e->device, missing);
        return e->status;
    }
}

static lz_status evaluate_spilling(evaluation *e, bool interruptible, lz_spill_rule rule)
{
    lz_status status = evaluate_whole(e, interruptible);
    while (lz_is_device_full(status) && lz_spill(e->device, e->bytes_in_use, rule))
        status = evaluate_whole(e, interruptible);
    return status;
}

static lz_status evaluate(evaluation *e, bool interruptible)
{
    lz_status status = evaluate_whole(e, interruptible);
    if (status != LZ_ERROR_MEMORY)
        return status;
    if (lz_is_device_full(status)) {
        lz_collect();
        status = evaluate_spilling(e, interruptible, LZ_SPILL_UNTRACED_INPUTS);
    }
    if (lz_is_device_full(status)) {
        status = lz_run_in_pieces(e->device, add_roots, e);
        /* Cells that were stored on the host have yet to be uploaded. */
        if (status == LZ_OK && e->roots == ROOTS_CELLS)
            status = evaluate_spilling(e, interruptible, LZ_SPILL_UNTRACED_INPUTS);
    }
    return status == LZ_ERROR_MEMORY ? fail_full(e->device) : status;
}

lz_status lz_evaluate_piece(lz_device *device, int count, lz_cell *const *cells, lz_spill_rule rule)
{
    evaluation e = {device, ROOTS_CELLS, cells, count, .alone = rule == LZ_SPILL_ANY_UNTRACED};
    return evaluate_spilling(&e, false, rule);
}

LZ_APART lz_status lz_evaluate(lz_device *device, int count, lz_cell *const *cells,
                               bool interruptible)
{
    return evaluate(&(evaluation){device, ROOTS_CELLS, cells, count}, interruptible);
}

static void synchronize(void *argument)
{
    evaluation *e = argument;
    e->status = lz_device_synchronize(e->device);
}

lz_status lz_wait_for_device(lz_device *device)
{
    evaluation e = {device};
    if (device->backend->stream)
        lz_run_blocking(synchronize, &e);
    return e.status;
}

static bool may_be_tainted(lz_device *device, const lz_cell *cell)
{
    lz_trace *trace = &device->trace;
    lz_device_lock(device);
    lz_trace_clear(trace);
    bool may = lz_may_taint(cell->node) || !lz_trace_add_root(trace, cell->node) ||
               !lz_trace_walk(trace, &device->graph, &device->sources) || trace->has_taints;
    lz_device_unlock(device);
    return may;
}

lz_status lz_verify(lz_device *device, lz_cell *cell)
{
    lz_status status = LZ_OK;
    for (bool open = may_be_tainted(device, cell); open && status == LZ_OK;) {
        status = lz_evaluate(device, 1, &cell, false);
        lz_device_lock(device);
        if (status == LZ_OK && cell->node->kind == LZ_NODE_STORED)
            status = lz_report_taints(device, cell->node, &open);
        lz_device_unlock(device);
        if (status == LZ_OK && open)
            status = lz_settle_faults(device);
    }
    return status;
}

lz_status lz_evaluate_all(lz_device *device, bool interruptible)
{
    return evaluate(&(evaluation){device, ROOTS_ALL}, interruptible);
}

void lz_evaluate_held(lz_device *device)
{
    lz_attempt attempt = lz_attempt_begin();
    evaluate(&(evaluation){device, ROOTS_HELD}, false);
    lz_attempt_end(&attempt, NULL, 0);
}

LZ_APART void lz_cut(lz_device *device)
{
    lz_attempt attempt = lz_attempt_begin();
    lz_status status = evaluate(&(evaluation){device, ROOTS_OLDER}, false);
    lz_attempt_end(&attempt, NULL, 0);

    /* After a failure, waiting for twice as much keeps the cost of trying again linear. */
    lz_device_lock(device);
    int doubled =
        device->graph.fresh_count < INT32_MAX / 2 ? 2 * device->graph.fresh_count : INT32_MAX;
    device->cut_at = status != LZ_OK && doubled > LZ_CUT_FRESH_NODES ? doubled : LZ_CUT_FRESH_NODES;
    lz_device_unlock(device);
}

static lz_status try_allocate(lz_device *device, int64_t bytes, lz_buffer **buffer, int64_t *in_use)
{
    lz_device_lock(device);
    lz_status status = lz_device_check(device);
    if (status == LZ_OK)
        status = lz_buffer_new(device, bytes, buffer);
    if (status == LZ_OK)
        (*buffer)->holder = NULL;
    *in_use = device->pool.bytes_in_use;
    lz_device_unlock(device);
    return status;
}

lz_status lz_allocate(lz_device *device, int64_t bytes, lz_buffer **buffer)
{
    /* The earlier uploads that a collector lets go of are still held by the work that reads them.
     */
    if (bytes >= TIDY_UPLOAD_BYTES && lz_can_tidy()) {
        lz_tidy(bytes);
        lz_cut(device);
    }
    int64_t in_use;
    lz_status status = try_allocate(device, bytes, buffer, &in_use);
    if (lz_is_device_full(status) && lz_collect())
        status = try_allocate(device, bytes, buffer, &in_use);
    if (lz_is_device_full(status)) {
        lz_attempt attempt = lz_attempt_begin();
        lz_evaluate_all(device, false);
        lz_attempt_end(&attempt, NULL, 0);
        status = try_allocate(device, bytes, buffer, &in_use);
    }
    while (lz_is_device_full(status) && lz_spill(device, in_use, LZ_SPILL_INPUTS))
        status = try_allocate(device, bytes, buffer, &in_use);
    return status == LZ_ERROR_MEMORY ? fail_full(device) : status;
}
