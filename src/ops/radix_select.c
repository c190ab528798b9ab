/* Order statistics of long rows, with no sort. The key at a place is found a few bits at a time, by
 * counting the next digit of the keys that begin as it does. Nothing waits, and no element moves.
 */
#include "ops/compose.h"
#include "ops/sorting.h"
#include "ops/tally.h"

enum {
    /* Three passes cover 32 bits. */
    DIGIT_BITS = 11,
    /* A row has many more elements than a pass has counters. */
    LEAST_LENGTH = 16 << DIGIT_BITS,
    /* Each place reads the rows again, and more than this cost as much as a sort. */
    MOST_PLACES = 4,
};

bool lz_selects_by_radix(int64_t length, int64_t places)
{
    return length >= LEAST_LENGTH && places <= MOST_PLACES;
}

/* For each row and place, in shape (rows, places, 1): the digits that have been found, and the
 * place among the keys that begin so. `prefix` is NULL at first. */
typedef struct search {
    lz_array *prefix, *rank;
} search;

static search find_digit(search s, lz_array *keys, int shift, int bits)
{
    int last = -1;
    int64_t bins = (int64_t)1 << bits;
    lz_array *high = lz_bitwise_right_shift(keys, lz_int(shift));
    lz_array *digits = lz_bitwise_and(lz_as(high, LZ_UINT16), lz_int(bins - 1));
    if (s.prefix)
        digits = lz_where(lz_equal(lz_bitwise_right_shift(high, lz_int(bits)), s.prefix), digits,
                          lz_int(bins));
    if (!digits)
        return (search){0};
    const int64_t *shape = lz_shape(digits);
    lz_array *counts = lz_tally(lz_reshape(digits, 2, (int64_t[]){-1, shape[2]}), bins);
    counts = lz_reshape(counts, 3, (int64_t[]){shape[0], shape[1], bins});
    lz_array *is_below = lz_less_equal(lz_cumulative_sum(counts, last, LZ_AUTO, 0), s.rank);
    lz_array *digit = lz_as(lz_count_nonzero(is_below, 1, &last, LZ_KEEPDIMS), lz_dtype_of(keys));
    lz_array *passed =
        lz_sum(lz_where(is_below, counts, lz_int(0)), 1, &last, LZ_AUTO, LZ_KEEPDIMS);
    return (search){s.prefix ? lz_bitwise_or(lz_bitwise_left_shift(s.prefix, lz_int(bits)), digit)
                             : digit,
                    lz_subtract(s.rank, passed)};
}

lz_array *lz_select_by_radix(lz_array *rows, lz_array *places)
{
    if (!rows || !places)
        return NULL;
    lz_dtype dtype = lz_dtype_of(rows);
    rows = lz_expand_dims(rows, 1, (int[]){1});
    lz_array *keys = lz_map_op(LZ_OP_ORDER_KEY, &rows, 1);
    search s = {NULL, lz_expand_dims(places, 1, (int[]){-1})};
    for (int left = 8 * lz_dtypes[dtype].size; left > 0 && s.rank;) {
        int bits = left < DIGIT_BITS ? left : DIGIT_BITS;
        left -= bits;
        s = find_digit(s, keys, left, bits);
    }
    /* A key tells neither the sign of a zero nor the bits of a NaN. */
    lz_array *least = lz_value_scalar(dtype, lz_op_identity(LZ_OP_MAXIMUM, dtype));
    return lz_max(lz_where(lz_equal(keys, s.prefix), rows, least), 1, (int[]){-1}, 0);
}
