/* The dtype that operands combine in. */
#include "array/handle.h"
#include "ops/compose.h"

lz_dtype lz_common_dtype(int count, lz_array *const *operands)
{
    lz_dtype strong = LZ_AUTO, weak = LZ_AUTO;
    for (int i = 0; i < count; i++) {
        lz_dtype dtype = operands[i]->dtype;
        if (!operands[i]->weak)
            strong = strong == LZ_AUTO || strong == dtype ? dtype : lz_promote(strong, dtype);
        else if (dtype > weak)
            weak = dtype;
    }
    if (strong == LZ_AUTO || weak == LZ_AUTO)
        return strong == LZ_AUTO ? weak : strong;
    return lz_promote_weak(strong, weak);
}

lz_dtype lz_result_type(int count, lz_array *const *operands)
{
    lz_enter(__func__);
    bool valid = lz_check_list(count, operands, "operands");
    for (int i = 0; valid && i < count; i++)
        valid = operands[i] || lz_check_array(operands[i]);
    if (valid && count == 0)
        lz_fail(LZ_ERROR_VALUE, "it needs at least one operand");
    lz_leave();
    return valid ? lz_common_dtype(count, operands) : LZ_AUTO;
}

lz_dtype lz_promote_types(lz_dtype a, lz_dtype b)
{
    lz_enter(__func__);
    bool valid = lz_check_dtype(NULL, a) && lz_check_dtype(NULL, b);
    lz_leave();
    return valid ? lz_promote(a, b) : LZ_AUTO;
}
