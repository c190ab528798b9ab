/* One operation at a time on host memory, on the calling thread, with no plan. It is how small work
 * runs, whatever its device. */
#ifndef LZ_BACKEND_CPU_EAGER_EAGER_H
#define LZ_BACKEND_CPU_EAGER_EAGER_H

#include "ir/node_kind.h"
#include "ir/op.h"
#include "ir/view.h"

/* The view's offset counts from `data`. */
typedef struct lz_host_array {
    char *data;
    const lz_view *view;
    lz_dtype dtype;
} lz_host_array;

/* A node as ir/node_kind.h describes it, with each scalar as an array of rank 0. The operands of a
 * pointwise node or a write need only broadcast. Nothing is empty.
 *
 * `result` is C-ordered from offset 0, and overlaps no operand. For a write it is operand 0, which
 * the others may overlap. */
typedef struct lz_eager_node {
    int op;
    uint32_t axes;
    int64_t size; /* of the result's view */
    lz_host_array result;
    int count;
    lz_host_array operands[LZ_MAX_OPERANDS];
} lz_eager_node;

/* It fails for an error in data, or for lack of memory. A write that fails has written nothing. */
typedef lz_status lz_eager_function(const lz_eager_node *node);

/* By kind. NULL for those that only a device runs. */
extern lz_eager_function *const lz_eager_functions[];

/* An op of one element, with the bits that lz_eager_functions gives. `dtype` is the one that it
 * computes in, and spare operands point at a value too. False for what it leaves to those:
 * 16-bit floats, casts, and the math library's vector functions. */
bool lz_eager_element(int op, lz_dtype dtype, void *result,
                      const void *const operands[LZ_MAX_ARITY]);

#endif
