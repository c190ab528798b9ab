#include "ops/contraction_order.h"

#include "lazulite.h"

#include <math.h>
#include <stdlib.h>

/* Costs count the multiplications of a fused kernel. */
enum {
    /* A library does about this many in the time of one. */
    MATRIX_SPEED = 16,
    /* Writing an element and reading it back. */
    STORE_COST = 4,
    /* What one more step costs the host. */
    STEP_COST = 1000,
    /* A value that is larger than this, and than every operand and the result, may not fit in
     * memory. Each further element is worth much work to avoid. */
    LARGE_SIZE = 1 << 27,
    OVERSIZE_COST = 1 << 12,
};

static double storing_cost(double size, double largest_given)
{
    double excess = size - fmax(largest_given, LARGE_SIZE);
    return STEP_COST + (size * STORE_COST) + (excess > 0 ? excess * OVERSIZE_COST : 0);
}

/* ---- Any contraction ---- */

static double size_of(const lz_contraction *c, lz_labels labels)
{
    double size = 1;
    for (; labels; labels &= labels - 1)
        size *= (double)c->lengths[lz_first_label(labels)];
    return size;
}

static bool fit_one_array(lz_labels labels)
{
    return __builtin_popcountll(labels) <= LZ_MAX_RANK;
}

/* A pass over all the labels, which has to be expressed as one array. */
static double fused_cost(const lz_contraction *c, lz_labels labels, int factor_count)
{
    return fit_one_array(labels) ? size_of(c, labels) * (factor_count - 1) : INFINITY;
}

static double pair_cost(const lz_contraction *c, lz_labels a, lz_labels b, lz_labels product)
{
    if (!lz_is_matrix_product(a, b, product))
        return fused_cost(c, a | b, 2);
    return (size_of(c, a | b) / MATRIX_SPEED) + size_of(c, a) + size_of(c, b);
}

void lz_find_best_order(const lz_contraction *c, lz_contraction_order *order)
{
    unsigned all = (1U << c->count) - 1;
    lz_labels touched[1 << LZ_MOST_ORDERED];
    double costs[1 << LZ_MOST_ORDERED], largest = size_of(c, c->result);
    touched[0] = 0;
    for (unsigned set = 1; set <= all; set++)
        touched[set] = touched[set & (set - 1)] | c->factors[__builtin_ctz(set)];
    for (int i = 0; i < c->count; i++)
        largest = fmax(largest, size_of(c, c->factors[i]));
    order->labels[all] = c->result;
    order->part[all] = 0;
    if (c->count <= 2 || fused_cost(c, touched[all], c->count) <= STEP_COST)
        return;

    for (unsigned set = 1; set <= all; set++) {
        lz_labels product = order->labels[set] = touched[set] & (c->result | touched[all & ~set]);
        unsigned others = set & (set - 1);
        order->part[set] = 0;
        costs[set] = 0;
        if (!others)
            continue;
        double best = fused_cost(c, touched[set], __builtin_popcount(set));
        for (unsigned part = others; part; part = (part - 1) & others) {
            double cost = costs[part] + costs[set & ~part];
            if (cost >= best)
                continue;
            cost += pair_cost(c, order->labels[part], order->labels[set & ~part], product);
            if (cost < best) {
                best = cost;
                order->part[set] = (uint8_t)part;
            }
        }
        costs[set] =
            fit_one_array(product) ? best + storing_cost(size_of(c, product), largest) : INFINITY;
    }
}

/* Of those that share a label, if any do, the pair whose product frees the most memory. */
lz_labels lz_find_greedy_pair(const lz_contraction *c, int pair[2])
{
    lz_labels once = 0, twice = 0, needed_later = c->result, chosen = 0;
    for (int i = 0; i < c->count; i++) {
        needed_later |= twice & c->factors[i];
        twice |= once & c->factors[i];
        once |= c->factors[i];
    }
    double least = 0;
    bool is_linked = false;
    pair[1] = 0;
    for (int second = 1; second < c->count; second++) {
        for (int first = 0; first < second; first++) {
            lz_labels a = c->factors[first], b = c->factors[second];
            bool links = (a & b) != 0;
            if (is_linked && !links)
                continue;
            lz_labels product = (a ^ b) | (a & b & needed_later);
            double growth = size_of(c, product) - size_of(c, a) - size_of(c, b);
            if (pair[1] && links == is_linked && growth >= least)
                continue;
            pair[0] = first;
            pair[1] = second;
            chosen = product;
            least = growth;
            is_linked = links;
        }
    }
    return chosen;
}

/* ---- A chain of matrices, for which the best order is cheap to find ---- */

static void fill_chain_order(int count, const int64_t *sides, int *splits, double *costs)
{
    size_t row = (size_t)count + 1;
    double largest = (double)sides[0] * (double)sides[count];
    for (int i = 0; i < count; i++)
        largest = fmax(largest, (double)sides[i] * (double)sides[i + 1]);
    for (int length = 2; length <= count; length++) {
        for (int start = 0, end = length; end <= count; start++, end++) {
            double size = (double)sides[start] * (double)sides[end], best = INFINITY;
            for (int at = start + 1; at < end; at++) {
                double cost = costs[(start * row) + at] + costs[(at * row) + end] +
                              (size * (double)sides[at] / MATRIX_SPEED);
                if (cost < best) {
                    best = cost;
                    splits[(start * row) + end] = at;
                }
            }
            costs[(start * row) + end] = best + storing_cost(size, largest);
        }
    }
}

int *lz_find_chain_order(int count, const int64_t *sides)
{
    size_t entries = ((size_t)count + 1) * ((size_t)count + 1);
    double *costs = calloc(entries, sizeof *costs);
    int *splits = costs ? calloc(entries, sizeof *splits) : NULL;
    if (splits)
        fill_chain_order(count, sides, splits, costs);
    free(costs);
    return splits;
}
