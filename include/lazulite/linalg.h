/* Matrix products. A view with a unit stride along either matrix axis goes to cuBLAS, CLBlast or
 * BLAS as it is: transposed, sliced, padded or broadcast. Any other view is packed first, by one
 * kernel, and counted in "gemm_packs". 16-bit floats accumulate in float32.
 *
 * Only lz_gemm always does so. A tiny lz_matmul of values on the host is computed there, and a
 * small one with a vector is a multiplication and a sum, which fuse. */
#ifndef LAZULITE_LINALG_H
#define LAZULITE_LINALG_H

#include "error.h"

LZ_BEGIN_DECLS

/* a @ b. The axes before the last two broadcast. A vector counts as a row on the left and as a
 * column on the right, and its axis is left out of the result. */
LZ_API lz_array *lz_matmul(lz_array *a, lz_array *b);

/* out[...] = alpha * (a @ b) + beta * out, where alpha and beta are scalars and `out` is any
 * writable view with the product's shape. It may overlap `a` or `b`. With beta 0 its old values are
 * not read, so NaN in them does not spread. */
LZ_API lz_status lz_gemm(lz_array *alpha, lz_array *a, lz_array *b, lz_array *beta, lz_array *out);

/* The sum of conj(a) * b along `axis` of the broadcast operands. */
LZ_API lz_array *lz_vecdot(lz_array *a, lz_array *b, int axis);

/* Sums the products over `count` pairs of axes. The result has the other axes of `a`, and then
 * those of `b`. */
LZ_API lz_array *lz_tensordot(lz_array *a, lz_array *b, int count, const int *a_axes,
                              const int *b_axes);

/* The product of two or more matrices, in the cheapest order. Either end may be a vector. */
LZ_API lz_array *lz_multi_dot(int count, lz_array *const *matrices);

/* The sum that subscripts such as "ij,jk->ik" describe, by the rules of NumPy's einsum: a letter
 * names an axis, "..." stands for the axes that have no letter, and with no "->" the result has
 * those and then the letters that occur once, in the order of ASCII. A letter that an operand has
 * twice takes its diagonal. There may be 64 distinct axes.
 *
 * The order of the products is chosen by their work and by what they store: among all orders for up
 * to 8 operands, and greedily for more. The result has the operands' promoted dtype, and its axes
 * lie in memory as theirs do. One operand with nothing to sum gives a view of it. */
LZ_API lz_array *lz_einsum(const char *subscripts, int count, lz_array *const *operands);

LZ_END_DECLS

#endif
