#include "inspect/ahead.h"

#include "base/error.h"
#include "exec/binding.h"
#include "exec/disk_cache.h"
#include "exec/plan_cache.h"
#include "ir/routine.h"

/* The slowest to compile come first. */
static const unsigned usual_parts[] = {LZ_WITH_RARE_FUNCTIONS, LZ_WITH_COMPLEX,
                                       LZ_WITH_SMALL_INTEGERS, LZ_WITH_HALVES,
                                       LZ_WITH_ATOMICS,        0};

typedef struct task {
    lz_node_kind kind;
    int op;
    lz_dtype operand, result;
    bool is_long; /* enough for the radix sort */
} task;

static const task usual_tasks[] = {
    {LZ_NODE_SORT, 0, LZ_UINT32, LZ_INT64},
    {LZ_NODE_SORT, 0, LZ_UINT64, LZ_INT64},
    {LZ_NODE_SORT, 0, LZ_UINT32, LZ_INT64, true},
    {LZ_NODE_SORT, 0, LZ_UINT64, LZ_INT64, true},
    {LZ_NODE_SORT, LZ_SORT_VALUES, LZ_INT64, LZ_INT64, true},
    {LZ_NODE_SORT, LZ_SORT_VALUES, LZ_FLOAT32, LZ_FLOAT32, true},
    {LZ_NODE_SORT, LZ_SORT_VALUES, LZ_FLOAT64, LZ_FLOAT64, true},
    {LZ_NODE_SCAN, LZ_OP_ADD, LZ_BOOL, LZ_INT32},
    {LZ_NODE_SCAN, LZ_OP_ADD, LZ_BOOL, LZ_INT64},
    {LZ_NODE_SCAN, LZ_OP_ADD, LZ_INT32, LZ_INT64},
    {LZ_NODE_SCAN, LZ_OP_ADD, LZ_INT64, LZ_INT64},
    {LZ_NODE_SCAN, LZ_OP_ADD, LZ_FLOAT32, LZ_FLOAT32},
    {LZ_NODE_SCAN, LZ_OP_ADD, LZ_FLOAT64, LZ_FLOAT64},
    {LZ_NODE_SEARCH, 0, LZ_INT64, LZ_INT64},
    {LZ_NODE_SEARCH, 0, LZ_FLOAT32, LZ_INT64},
    {LZ_NODE_SEARCH, 0, LZ_FLOAT64, LZ_INT64},
};

static bool want(lz_device *device, lz_compiled **list, const lz_kernel *kernel)
{
    lz_compiled *compiled = lz_program_find(device, kernel);
    if (compiled)
        compiled->references--;
    /* The report's own check may have begun the usual interpreter. */
    const lz_candidate *candidate = lz_candidate_find(device, kernel);
    return compiled || (candidate && candidate->building) ||
           lz_program_want(list, kernel, LZ_REQUIRED);
}

/* Either takes several tiles, and so every routine of its kind. */
enum { LENGTH = 1 << 16, LONG_LENGTH = 1 << 24 };

static bool applies(const lz_target *target, const task *t)
{
    return (target->has_float64 || t->operand != LZ_FLOAT64) &&
           (!t->is_long || lz_sorts_by_radix(target, t->operand, LONG_LENGTH));
}

/* The task on an array that has no memory. */
static lz_node *record(lz_graph *graph, const task *t)
{
    const int64_t line[] = {1, t->is_long ? LONG_LENGTH : LENGTH, 1};
    bool scans = t->kind == LZ_NODE_SCAN;
    lz_layout *layout = lz_layout_dense(graph, scans ? 3 : 1, line + !scans);
    lz_node *x = layout ? lz_node_new(graph, LZ_NODE_STORED, t->operand, layout) : NULL;
    lz_node *node = x ? lz_node_new(graph, t->kind, t->result, layout) : NULL;
    for (int i = 0; node && i < 1 + (t->kind == LZ_NODE_SEARCH); i++)
        lz_node_add_operand(node, x, layout);
    if (node)
        node->op = (uint8_t)t->op;
    lz_node_release(graph, x);
    lz_layout_release(graph, layout);
    return node;
}

/* The planner knows which routines a task takes. False when out of memory. */
static bool want_routines(lz_device *device, lz_compiled **list, const task *t)
{
    lz_trace *trace = &lz_executor_of(device)->spare_trace;
    lz_node *node = record(&device->graph, t);
    lz_trace_clear(trace);
    lz_plan *plan = node && lz_trace_add_root(trace, node) && lz_trace_walk(trace, &device->graph)
                        ? lz_plan_make(trace, &(lz_plan_options){&device->info.target})
                        : NULL;
    bool wanted = plan != NULL;
    for (int i = 0; wanted && i < plan->step_count; i++)
        wanted = want(device, list, plan->steps[i].kernel);
    lz_plan_free(plan);
    lz_node_release(&device->graph, node);
    return wanted;
}

lz_status lz_compile_ahead(lz_device *device)
{
    const lz_target *target = &device->info.target;
    if (lz_compile_mode(device) == LZ_COMPILE_WAIT || !lz_disk_cache_keeps())
        return LZ_OK;
    lz_compiled *list = NULL;
    bool wanted = true;
    lz_device_lock(device);
    for (size_t i = 0; wanted && i < sizeof usual_parts / sizeof *usual_parts; i++) {
        lz_kernel *kernel = lz_describe_interpreter(target, usual_parts[i]);
        wanted = kernel && want(device, &list, kernel);
        free(kernel);
    }
    for (size_t i = 0; wanted && i < sizeof usual_tasks / sizeof *usual_tasks; i++)
        if (applies(target, &usual_tasks[i]))
            wanted = want_routines(device, &list, &usual_tasks[i]);
    lz_device_unlock(device);
    if (wanted)
        return lz_programs_build(device, list, NULL);
    lz_programs_discard(device, list);
    return lz_fail_host_memory();
}
