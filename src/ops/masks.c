#include "ops/masks.h"

#include "array/handle.h"
#include "base/options.h"
#include "ops/compose.h"
#include "ops/scan.h"

/* A mask may select few elements, and the rest are then computed in vain. Up to this cost for each,
 * in additions, that loses no more than packing takes. */
static int cost_limit(const lz_device *device)
{
    enum { ON_A_GPU = 1000, ON_A_PROCESSOR = 100 };
    return lz_device_is_gpu(device) ? ON_A_GPU : ON_A_PROCESSOR;
}

static bool covers(const lz_array *mask, const lz_array *x)
{
    return mask->dtype == LZ_BOOL && x->device && mask->device == x->device && lz_ndim(x) > 0 &&
           lz_view_same_shape(lz_view_of(mask), lz_view_of(x));
}

lz_array *lz_try_select(lz_array *x, lz_array *mask, lz_packer *pack)
{
    bool waits = mask && covers(mask, x) && lz_option_number(LZ_OPTION_FUSION) &&
                 !lz_is_counted_on_host(mask);
    return waits ? lz_select_lazily(x, mask, pack) : NULL;
}

/* ---- Elementwise work ---- */

/* Such an op would find errors in the elements outside the mask too. */
static bool checks_data(int op, lz_array *const *args, int count)
{
    if (count != 2 ||
        (op != LZ_OP_POW && op != LZ_OP_CHECKED_DIVIDE && op != LZ_OP_CHECKED_REMAINDER))
        return false;
    bool is_harmless =
        !args[1]->device && !lz_is_inexact(args[1]->dtype) && lz_wide_value(args[1]) > 0;
    return !is_harmless && !lz_is_inexact(lz_common_dtype(count, args));
}

static uint32_t earlier(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0 ? a : b;
}

/* The op over the whole index space, if each operand is a selection by one mask or a single value.
 * Then `result->values` is NULL only for a failure. */
static bool map_parts(int op, lz_array *const *args, int count, lz_masked *result)
{
    lz_array *operands[LZ_MAX_ARITY];
    int cost = lz_ops[op].cost;
    result->mask = NULL;
    for (int i = 0; i < count; i++) {
        lz_masked parts;
        operands[i] = args[i];
        if (args[i] && lz_ndim(args[i]) == 0)
            continue;
        if (!lz_masked_parts(args[i], &parts))
            return false;
        operands[i] = parts.values;
        if (!result->mask)
            *result = parts;
        if (!lz_have_same_mask(result, &parts))
            return false;
        cost += i > 0 && args[i] == args[i - 1] ? 0 : parts.cost;
        result->selections = earlier(result->selections, parts.selections);
    }
    if (!result->mask || cost > cost_limit(result->mask->device) ||
        checks_data(op, operands, count))
        return false;
    result->cost = cost;
    result->values = lz_map_op(op, operands, count);
    return true;
}

bool lz_try_map_selections(int op, lz_array *const *args, int count, lz_array **result)
{
    bool has_selection = false;
    for (int i = 0; i < count; i++)
        has_selection = has_selection || (args[i] && lz_is_selection(args[i]));
    if (!has_selection)
        return false;
    lz_scope_begin();
    lz_masked parts;
    bool is_taken = map_parts(op, args, count, &parts);
    *result = is_taken ? lz_keep(lz_masked_from(&parts)) : NULL;
    lz_scope_end();
    return is_taken || lz_call_has_failed();
}

bool lz_try_update_selection(lz_array *target, int op, lz_array *const *args, int count)
{
    lz_masked before, after;
    if (!lz_masked_parts(target, &before) || !map_parts(op, args, count, &after) || !after.values ||
        !lz_have_same_mask(&before, &after) ||
        lz_dtypes[after.values->dtype].kind > lz_dtypes[target->dtype].kind)
        return false;
    after.values = lz_as(after.values, target->dtype);
    return after.values && lz_masked_replace(target, &before, &after);
}

/* ---- Writing back ---- */

bool lz_try_write_back(lz_array *x, lz_array *mask, lz_array *value, lz_status *status)
{
    if (!x || !mask || lz_is_selection(x) || x->read_only)
        return false;
    lz_call_begin("lz_index_assign");
    lz_masked parts;
    bool is_taken =
        lz_masked_parts(value, &parts) && lz_is_masked_by(&parts, mask) && covers(mask, x);
    *status = lz_call_has_failed() ? lz_failure() : LZ_OK;
    if (is_taken) {
        /* The elements outside the mask are written too, and another thread may be writing them. */
        lz_write_guard guard = lz_guard_for(x);
        *status =
            lz_assign_temporary(x, lz_where(parts.mask, lz_as(parts.values, x->dtype), x), &guard);
        is_taken = !guard.is_stale;
    }
    return lz_call_status(*status) != LZ_OK || is_taken;
}
