/* The ops that a scan takes, each on the dtypes for which it gives its operands' own: ADD,
 * MULTIPLY, MAXIMUM, MINIMUM, the three bitwise ones, HYPOT, LOGADDEXP, and for floats FMAX and
 * FMIN. */
#ifndef LZ_IR_SCAN_OPS_H
#define LZ_IR_SCAN_OPS_H

#include "ir/dtype.h"
#include "ir/op.h"

/* The dtype of the routine that scans this one. Only an order tells signed integers from unsigned.
 */
static inline lz_dtype lz_scan_dtype(int op, lz_dtype dtype)
{
    return op == LZ_OP_MAXIMUM || op == LZ_OP_MINIMUM ? dtype : lz_without_sign(dtype);
}

#endif
