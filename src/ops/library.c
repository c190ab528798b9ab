#include "ops/library.h"

static lz_status record(const lz_library_call *call, int row, lz_array *const *inputs,
                        lz_array **results)
{
    lz_status status = lz_record_call(call, row, call->input_count, inputs, results);
    return status == LZ_OK && call->result_count > 1 ? lz_eval(call->result_count, results)
                                                     : status;
}

static lz_status make_zeros(const lz_library_call *call, lz_device *device, lz_array **results)
{
    for (int i = 0; i < call->result_count; i++) {
        const lz_call_array *result = &call->results[i];
        if (!(results[i] = lz_zeros(device, result->dtype, result->view.rank, result->view.shape)))
            return lz_failure();
    }
    return LZ_OK;
}

static lz_status fail_missing(const lz_call_kind *kind)
{
    return lz_fail(LZ_ERROR_DEVICE, "no library here computes %s of this size; %s", kind->name,
                   kind->remedy);
}

/* `call` is made anew, for the copies of the inputs. */
static lz_status run_on_host(lz_library_call *call, lz_array *const *inputs, lz_array **results)
{
    lz_device *device = lz_device_of(inputs[0]), *host = lz_device_get("cpu");
    lz_array *copies[LZ_CALL_INPUTS] = {0};
    for (int i = 0; i < call->input_count; i++)
        if (!(copies[i] = lz_to_device(inputs[i], host)))
            return lz_failure();
    lz_describe_call(call, call->kind, call->option, call->input_count, copies, NULL);
    int row = lz_find_call(host, call);
    lz_status status = row >= 0 ? record(call, row, copies, results) : fail_missing(call->kind);
    for (int i = 0; i < call->result_count && status == LZ_OK; i++)
        if (!(results[i] = lz_to_device(results[i], device)))
            status = lz_failure();
    return status;
}

static int64_t bytes_of(int count, const lz_call_array *arrays)
{
    int64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += lz_view_size(&arrays[i].view) * lz_dtypes[arrays[i].dtype].size;
    return bytes;
}

static lz_status fall_back(lz_library_call *call, lz_array *const *inputs, lz_array **results)
{
    if (lz_device_of(inputs[0]) == lz_device_get("cpu"))
        return fail_missing(call->kind);
    if (lz_fallback_begin(call->kind->name) != LZ_OK)
        return lz_failure();
    lz_status status = run_on_host(call, inputs, results);
    lz_fallback_end(status == LZ_OK ? bytes_of(call->input_count, call->inputs) +
                                          bytes_of(call->result_count, call->results)
                                    : 0);
    return status;
}

lz_status lz_call_library(const lz_call_kind *kind, int option, int count, lz_array *const *inputs,
                          lz_array **results)
{
    bool is_empty = false;
    for (int i = 0; i < count; i++) {
        if (!lz_check_array(inputs[i]))
            return lz_failure();
        is_empty |= lz_size(inputs[i]) == 0;
    }
    lz_library_call call;
    lz_describe_call(&call, kind, option, count, inputs, NULL);
    if (is_empty)
        return make_zeros(&call, lz_device_of(inputs[0]), results);
    lz_status status;
    if (lz_call_on_host(&call, count, inputs, results, &status))
        return status;
    int row = lz_find_call(lz_device_of(inputs[0]), &call);
    return row >= 0 ? record(&call, row, inputs, results) : fall_back(&call, inputs, results);
}
