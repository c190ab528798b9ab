/* Checks of a caller's, which run on the device with the work that needs the checked value. */
#include "array/handle.h"
#include "ops/compose.h"

static lz_array *require(lz_array *x, lz_array *condition, lz_status status, const char *message)
{
    lz_device *device = lz_common_device(2, (lz_array *[]){x, condition});
    if (!device)
        return NULL;
    if (!message) {
        lz_fail_null("the message");
        return NULL;
    }
    if (status < LZ_ERROR_VALUE || status > LZ_ERROR_ZERO_DIVISION) {
        lz_fail(LZ_ERROR_VALUE, "%d is not the status of an error in data", (int)status);
        return NULL;
    }
    x = lz_on_device(x, device);
    if (!x || !lz_broadcast_operand(condition, lz_ndim(x), lz_shape(x)))
        return NULL;
    int64_t *known =
        lz_size(x) > 0 && !lz_is_inexact(condition->dtype) ? lz_peek_integers(condition) : NULL;
    if (!known)
        return lz_record_check(x, lz_logical_not(lz_on_device(condition, device)), status, message,
                               false);
    bool holds = true;
    for (int64_t i = 0; i < lz_size(condition) && holds; i++)
        holds = known[i] != 0;
    free(known);
    if (!holds)
        lz_fail(status, "%s", message);
    return holds ? lz_copy(x) : NULL;
}

lz_array *lz_require(lz_array *x, lz_array *condition, lz_status status, const char *message)
{
    lz_call_begin(__func__);
    return lz_call_result(require(x, condition, status, message));
}
