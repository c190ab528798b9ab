/* The order in which to multiply several arrays, chosen by the work and by what is stored on the
 * way. It knows only shapes. */
#ifndef LZ_OPS_CONTRACTION_ORDER_H
#define LZ_OPS_CONTRACTION_ORDER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    /* An axis has a label, which is a bit in a set. */
    LZ_MOST_LABELS = 64,
    /* The most factors for which every order is tried. That takes 3 to this power steps. */
    LZ_MOST_ORDERED = 8,
};

typedef uint64_t lz_labels;

static inline int lz_first_label(lz_labels labels)
{
    return __builtin_ctzll(labels);
}

/* Factors that are multiplied, and summed over each label that the result lacks. Such a label is in
 * two or more of them. */
typedef struct lz_contraction {
    int count;
    lz_labels *factors, result;
    const int64_t *lengths; /* by label */
} lz_contraction;

/* Whether two factors that give these labels are a product of matrices. */
static inline bool lz_is_matrix_product(lz_labels a, lz_labels b, lz_labels product)
{
    return (a & b & ~product) && (a & ~b) && (b & ~a);
}

/* For each set of factors, as bits: the labels of their product, and the subset to multiply by the
 * rest. That is 0 where all are best multiplied and summed in one pass, or are a pair. Only the
 * sets that the order reaches are sure to be filled in. */
typedef struct lz_contraction_order {
    lz_labels labels[1 << LZ_MOST_ORDERED];
    uint8_t part[1 << LZ_MOST_ORDERED];
} lz_contraction_order;

/* For at most LZ_MOST_ORDERED factors. */
void lz_find_best_order(const lz_contraction *c, lz_contraction_order *order);

/* For more: a pair that is good to multiply next, the lower first. Gives their product's labels. */
lz_labels lz_find_greedy_pair(const lz_contraction *c, int pair[2]);

/* For a chain in which matrix i has the shape (sides[i], sides[i + 1]). The run from `start` up to
 * `end` is best parted at entry (start * (count + 1)) + end of the result, which is to be freed.
 * NULL, with no error, when out of memory. */
int *lz_find_chain_order(int count, const int64_t *sides);

#endif
