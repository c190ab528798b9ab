/* Small library calls, by the libraries of the "cpu" backend. */
#include "array/host/compute.h"

/* It may load a library. These rows use no context. */
static const lz_library_row *find_row(const lz_library_call *call)
{
    for (const lz_library_row *const *table = lz_cpu_backend.calls; *table; table++)
        for (const lz_library_row *row = *table; row->kind; row++)
            if (row->kind == call->kind && row->supports(NULL, call))
                return row;
    return NULL;
}

/* Under the lock. A failure may leave some of the results made. */
static lz_status run(lz_device *device, const lz_library_row *row, const lz_library_call *call,
                     int count, lz_array *const *operands, lz_array **results)
{
    enum { ALIGNMENT = 64 };
    lz_graph *graph = &device->graph;
    lz_call_operands memory = {0};
    for (int i = 0; i < count; i++) {
        if (i < call->input_count)
            memory.inputs[i] = lz_host_values(device, operands[i]->cell);
        else
            memory.scalars[i - call->input_count] = operands[i]->value;
    }
    for (int i = 0; i < call->result_count; i++) {
        const lz_call_array *result = &call->results[i];
        lz_layout *layout = lz_layout_dense(graph, result->view.rank, result->view.shape);
        results[i] =
            lz_host_handle(device, layout ? lz_host_node(graph, result->dtype, layout) : NULL);
        lz_layout_release(graph, layout);
        if (!results[i])
            return lz_fail_host_memory();
        memory.results[i] = results[i]->cell->node->contents.mirror;
    }
    memory.workspace_bytes = row->workspace ? row->workspace(NULL, call) : 0;
    if (memory.workspace_bytes > 0 &&
        !(memory.workspace =
              aligned_alloc(ALIGNMENT, (size_t)lz_round_up(memory.workspace_bytes, ALIGNMENT))))
        return lz_fail_host_memory();
    lz_status status = row->run(NULL, call, &memory);
    free(memory.workspace);
    lz_count_host_op();
    return status;
}

static const lz_library_row *row_if_small(const lz_library_call *call, lz_job job,
                                          lz_array *const *inputs)
{
    if (job.elements > LZ_SMALL_ELEMENTS || !lz_computes_on_host())
        return NULL;
    for (int i = 0; i < call->input_count; i++)
        if (inputs[i]->reinterprets || inputs[i]->layout->size == 0)
            return NULL;
    return find_row(call);
}

bool lz_host_would_call(const lz_library_call *call, lz_array *const *inputs)
{
    bool would = lz_is_small_job(lz_call_job(call));
    for (int i = 0; i < call->input_count; i++)
        would = would && lz_is_on_host(inputs[i]);
    return would;
}

bool lz_host_has_row(const lz_library_call *call)
{
    return find_row(call) != NULL;
}

bool lz_call_on_host(const lz_library_call *call, int count, lz_array *const *operands,
                     lz_array **results, lz_status *status)
{
    lz_job job = lz_call_job(call);
    const lz_library_row *row = row_if_small(call, job, operands);
    if (!row)
        return false;
    lz_device *device = operands[0]->device;
    lz_device_lock(device);
    bool is_taken = lz_try_host(device, job, count, operands);
    for (int i = 0; is_taken && i < call->result_count; i++)
        results[i] = NULL;
    if (is_taken)
        *status = run(device, row, call, count, operands, results);
    lz_device_unlock(device);
    for (int i = 0; is_taken && i < call->result_count; i++) {
        if (*status != LZ_OK && results[i])
            lz_handle_drop(results[i]);
        if (*status != LZ_OK)
            results[i] = NULL;
        else if (!(results[i] = lz_handle_adopt(results[i])))
            *status = LZ_ERROR_MEMORY;
    }
    return is_taken;
}
