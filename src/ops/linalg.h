/* What the matrix products and the other contractions share. */
#ifndef LZ_OPS_LINALG_H
#define LZ_OPS_LINALG_H

#include "array/record.h"

/* The sum of a * b along an axis of the broadcast operands, which promote to `dtype`, as a fused
 * reduction. 16-bit floats give float32, and bools the or of their ands. */
lz_array *lz_sum_of_products(lz_array *a, lz_array *b, lz_dtype dtype, int axis);

/* Whether a library multiplies matrices of this dtype. The first call may load it. */
bool lz_device_has_gemm(lz_device *device, lz_dtype dtype);

#endif
