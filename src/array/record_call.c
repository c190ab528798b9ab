/* Recording a call of one of a device's libraries. */
#include "array/handle.h"
#include "base/options.h"

void lz_describe_call(lz_library_call *call, const lz_call_kind *kind, int option, int count,
                      lz_array *const *inputs, const lz_array *target)
{
    call->kind = kind;
    call->option = option;
    call->fast_math = lz_option_number(LZ_OPTION_FAST_MATH);
    call->updates = target != NULL;
    call->input_count = count;
    for (int i = 0; i < count; i++)
        call->inputs[i] = (lz_call_array){inputs[i]->dtype, *lz_view_of(inputs[i])};
    kind->shape_results(call);
    if (target)
        call->results[0].view = *lz_view_of(target);
}

int lz_find_call(lz_device *device, const lz_library_call *call)
{
    for (int i = 0; i < call->input_count; i++)
        if (lz_view_size(&call->inputs[i].view) == 0)
            return -1;
    return lz_device_find_row(device, call);
}

lz_status lz_record_call(const lz_library_call *call, int row, int count, lz_array *const *operands,
                         lz_array **results)
{
    lz_node_spec specs[LZ_CALL_RESULTS];
    for (int i = 0; i < count; i++)
        if (!lz_check_array(operands[i]))
            return lz_failure();
    for (int i = 0; i < call->result_count; i++) {
        const lz_call_array *result = &call->results[i];
        if (!lz_check_shape(result->view.rank, result->view.shape))
            return lz_failure();
        specs[i] = (lz_node_spec){call->updates ? LZ_NODE_CALL_UPDATE : LZ_NODE_CALL,
                                  row,
                                  lz_call_axes(call->option, i),
                                  .call = call,
                                  .on_device = true,
                                  .device = operands[0]->device,
                                  .dtype = result->dtype,
                                  .rank = result->view.rank,
                                  .shape = result->view.shape};
    }
    return call->updates ? lz_record_write(specs, count, operands)
                         : lz_record_together(call->result_count, specs, count, operands, results);
}
