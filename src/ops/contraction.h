/* Sums of products over labelled axes. These run inside a call's frame. */
#ifndef LZ_OPS_CONTRACTION_H
#define LZ_OPS_CONTRACTION_H

#include "ops/compose.h"
#include "ops/contraction_order.h"

/* A view of the storage of `values` from its first element, with an axis for each label. Only the
 * strides of its own labels are set. */
typedef struct lz_term {
    lz_array *values;
    lz_labels labels;
    int64_t strides[LZ_MOST_LABELS];
} lz_term;

/* The product of the terms, summed over the labels that `result` lacks, as a new array of `dtype`
 * that is C-ordered by label. It is left in terms[0], and the others are overwritten. No length is
 * below 2. */
bool lz_contract(int count, lz_term *terms, const int64_t *lengths, lz_labels result,
                 lz_dtype dtype);

#endif
