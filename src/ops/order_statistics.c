#include "ops/order_statistics.h"

#include "ops/sorting.h"

lz_array *lz_order_statistics(lz_array *rows, lz_array *places)
{
    if (!rows || !places)
        return NULL;
    lz_view result = *lz_view_of(rows);
    int last = result.rank - 1;
    result.shape[last] = lz_shape(places)[lz_ndim(places) - 1];
    places = lz_broadcast_operand(places, result.rank, result.shape);
    int64_t length = lz_shape(rows)[last], count = result.shape[last];
    if (count > 0 && lz_selects_by_radix(length, count)) {
        lz_array *values = lz_select_by_radix(lz_reshape(rows, 2, (int64_t[]){-1, length}),
                                              lz_reshape(places, 2, (int64_t[]){-1, count}));
        return lz_reshape(values, result.rank, result.shape);
    }
    return lz_pick(rows, lz_pick(lz_argsort(rows, last, 0), places, last), last);
}
