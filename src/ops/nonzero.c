/* Where the elements that are not zero lie. */
#include "array/host/placement.h"
#include "base/rounding.h"
#include "device/device.h"
#include "ops/compose.h"
#include "ops/scan.h"

#include <stdlib.h>
#include <string.h>

lz_array *lz_running_count(lz_array *mask)
{
    if (!mask)
        return NULL;
    return lz_scan(mask, LZ_OP_ADD, 0, lz_size(mask) <= INT32_MAX ? LZ_INT32 : LZ_INT64);
}

lz_array *lz_scatter_anew(int64_t length, lz_array *offsets, lz_array *values)
{
    if (!offsets)
        return NULL;
    lz_array *result = lz_record_blank(lz_device_of(offsets), LZ_INT64, 1, &length, 2,
                                       (lz_array *[]){offsets, values});
    if (!result || length == 0)
        return result;
    lz_view origin = {.rank = 1, .shape = {lz_size(offsets)}};
    lz_array *operands[] = {lz_with_view(result, &origin, false), offsets, values};
    lz_node_spec scatter = {.kind = LZ_NODE_SCATTER, .op = LZ_OP_COPY};
    return lz_record_write(&scatter, 3, operands) == LZ_OK ? result : NULL;
}

lz_array *lz_true_positions(lz_array *mask, lz_array *running_count)
{
    int64_t count = 0;
    /* The mask is read again below, and often by the caller, so it is stored on the way. */
    if (lz_eval(2, (lz_array *[]){mask, running_count}) != LZ_OK ||
        lz_read_int(lz_slice(running_count, 0, -1, LZ_NONE, 1), &count) != LZ_OK)
        return NULL;
    lz_array *places = lz_subtract(lz_as(running_count, LZ_INT64), lz_int(1));
    lz_array *positions = lz_record_iota(lz_device_of(mask), 1, lz_shape(mask));
    return lz_scatter_anew(count, lz_where(mask, places, lz_int(LZ_NO_OFFSET)), positions);
}

enum { WORD = sizeof(uint64_t) };

/* The mask is padded with zeros to whole words. `found` has room for one more than it will hold. */
static void list_true_positions(const unsigned char *mask, int64_t size, int64_t *found)
{
    for (int64_t start = 0; start < size; start += WORD) {
        uint64_t word;
        memcpy(&word, mask + start, WORD);
        for (int64_t i = start; word && i < start + WORD; i++) {
            *found = i;
            found += mask[i];
        }
    }
}

/* `grid` is the C-ordered view whose coordinates are wanted. */
static lz_array *coordinates_in(lz_device *device, const unsigned char *mask, const lz_view *grid)
{
    int64_t size = lz_view_size(grid), count = 0;
    for (int64_t i = 0; i < size; i++)
        count += mask[i];
    int64_t *found = malloc((size_t)((lz_larger(grid->rank, 1) * count) + 1) * sizeof *found);
    if (!found) {
        lz_fail_host_memory();
        return NULL;
    }
    list_true_positions(mask, size, found);
    for (int d = grid->rank - 1; d > 0; d--) {
        for (int64_t i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(*UndefinedBinaryOperatorResult): `count` positions were listed */
            found[(d * count) + i] = found[i] % grid->shape[d];
            found[i] /= grid->shape[d];
        }
    }
    lz_array *result = lz_from_host(device, LZ_INT64, 2, (int64_t[]){grid->rank, count}, found);
    free(found);
    return result;
}

static lz_array *coordinates_on_host(lz_array *x, const lz_view *grid)
{
    size_t size = (size_t)lz_size(x);
    unsigned char *mask = malloc(size + WORD);
    if (!mask) {
        lz_fail_host_memory();
        return NULL;
    }
    memset(mask + size, 0, WORD);
    lz_status status = lz_read(lz_dtype_of(x) == LZ_BOOL ? x : lz_as(x, LZ_BOOL), mask, size);
    lz_array *result = status == LZ_OK ? coordinates_in(lz_device_of(x), mask, grid) : NULL;
    free(mask);
    return result;
}

static lz_array *coordinates_on_device(lz_array *x, const lz_view *grid)
{
    lz_array *mask = lz_dtype_of(x) == LZ_BOOL ? x : lz_not_equal(x, lz_int(0));
    mask = lz_reshape(mask, 1, (int64_t[]){-1});
    lz_array *positions = lz_true_positions(mask, lz_running_count(mask));
    if (grid->rank == 1)
        return lz_expand_dims(positions, 1, (int[]){0});
    int64_t column[] = {grid->rank, 1};
    lz_array *strides = lz_from_host(lz_device_of(x), LZ_INT64, 2, column, grid->strides);
    lz_array *lengths = lz_from_host(lz_device_of(x), LZ_INT64, 2, column, grid->shape);
    return lz_fmod(lz_trunc_divide(positions, strides), lengths);
}

/* The count must come to the host in any case, and a small mask comes as soon as that. */
bool lz_is_counted_on_host(lz_array *x)
{
    if (lz_computes_on_host() || lz_size(x) == 0)
        return lz_size(x) <= LZ_SMALL_ELEMENTS;
    return lz_dtype_of(x) == LZ_BOOL && lz_peek(x, NULL);
}

/* In the host's own memory, one pass beats a scan and a scatter, unless they have many cores and
 * enough to share among them. */
static bool is_searched_by_host(lz_array *x)
{
    enum { MOST_FOR_ONE_CORE = 1 << 22 };
    return lz_is_counted_on_host(x) ||
           (lz_computes_on_host() && lz_device_of(x)->info.target.host_memory &&
            lz_size(x) <= MOST_FOR_ONE_CORE);
}

/* In shape (rank, count), where a flattened array has rank 1. */
static lz_array *coordinates(lz_array *x, bool flattened)
{
    if (!lz_check_array(x))
        return NULL;
    x = lz_as_array(x);
    if (!x)
        return NULL;
    int64_t size = lz_size(x);
    lz_view grid;
    lz_view_init(&grid, flattened ? 1 : lz_ndim(x), flattened ? &size : lz_shape(x));
    return is_searched_by_host(x) ? coordinates_on_host(x, &grid) : coordinates_on_device(x, &grid);
}

lz_array *lz_flatnonzero(lz_array *x)
{
    lz_call_begin(__func__);
    return lz_call_result(lz_squeeze(coordinates(x, true), 1, (int[]){0}));
}

lz_array *lz_nonzero(lz_array *x)
{
    lz_call_begin(__func__);
    return lz_call_result(coordinates(x, false));
}
