/* Folds, and the positions of extremes. */
#include "backend_cpu/eager/kinds.h"

/* The input's axes with those that are kept first, or else last. */
static void group_axes(const lz_view *view, uint32_t folded, bool kept_first, lz_view *grouped)
{
    grouped->rank = 0;
    grouped->offset = view->offset;
    for (uint32_t group = 0; group < 2; group++) {
        for (int d = 0; d < view->rank; d++) {
            if ((folded >> d & 1) == (group == kept_first)) {
                grouped->shape[grouped->rank] = view->shape[d];
                grouped->strides[grouped->rank++] = view->strides[d];
            }
        }
    }
}

/* Folds `count` lines of `length` values, or with `across` as many columns, into `results`. */
static lz_status fold(int op, lz_dtype dtype, const void *values, int64_t count, int64_t length,
                      bool across, void *results)
{
    lz_dtype wide = lz_cpu_total_dtype(op, dtype);
    size_t size = lz_dtypes[dtype].size, wide_size = lz_dtypes[wide].size;
    LZ_ROOM(room);
    char *totals = wide == dtype ? results : lz_room_take(&room, count * (int64_t)wide_size);
    if (!totals)
        return LZ_ERROR_MEMORY;
    lz_value identity = op == LZ_OP_ADD ? (lz_value){0} : lz_op_identity(op, wide);
    lz_cpu_fill(totals, &identity, (size_t)count, wide_size);
    lz_fold_loops loops = lz_cpu_fold_loops(op, dtype);
    if (across)
        loops.across(totals, values, (size_t)count, (size_t)length);
    else
        loops.along(totals, values, (size_t)length, (size_t)count);
    for (size_t i = 0; wide != dtype && i < (size_t)count; i++) {
        lz_value total = lz_value_load(totals + (i * wide_size), wide);
        lz_value_store((char *)results + (i * size), lz_value_cast(total, wide, dtype), dtype);
    }
    return LZ_OK;
}

/* Whether the long axis that varies fastest is one that is kept. */
static bool keeps_last_axis(const lz_view *view, uint32_t folded)
{
    int last = view->rank - 1;
    while (view->shape[last] == 1)
        last--;
    return !(folded >> last & 1);
}

lz_status lz_eager_reduce(const lz_eager_node *node)
{
    lz_host_array x = node->operands[0];
    int64_t size = lz_view_size(x.view);
    bool across = keeps_last_axis(x.view, node->axes);
    lz_view grouped;
    group_axes(x.view, node->axes, !across, &grouped);
    x.view = &grouped;
    LZ_ROOM(room);
    const void *values = lz_dense_elements(&x, &grouped, size, x.dtype, &room);
    if (!values)
        return LZ_ERROR_MEMORY;
    return fold(node->op, x.dtype, values, node->size, size / node->size, across,
                node->result.data);
}

/* ---- Locating ---- */

static void test_each(int op, lz_host_array a, lz_host_array b, int64_t size, char *answers)
{
    lz_eager_map(
        &(lz_eager_node){op, 0, size, {answers, a.view, LZ_BOOL}, lz_ops[op].arity, {a, b}});
}

/* As plan/expand.c does it: the extreme of each line, then the first element that matches it. */
lz_status lz_eager_locate(const lz_eager_node *node)
{
    lz_host_array x = node->operands[0];
    lz_dtype dtype = lz_register_dtype(x.dtype);
    int64_t size = lz_view_size(x.view), count = node->size, length = size / count;
    lz_view grouped, lines, column;
    group_axes(x.view, node->axes, true, &grouped);
    x.view = &grouped;
    lz_view_init(&lines, 2, (int64_t[]){count, length});
    lz_view_init(&column, 2, (int64_t[]){count, 1});

    LZ_ROOM(input);
    LZ_ROOM(work);
    int64_t extreme_bytes = count * lz_dtypes[dtype].size;
    lz_host_array values = {(char *)lz_dense_elements(&x, &grouped, size, dtype, &input), &lines,
                            dtype};
    lz_host_array extremes = {lz_room_take(&work, extreme_bytes + size), &column, dtype};
    if (!values.data || !extremes.data)
        return LZ_ERROR_MEMORY;
    char *matches = extremes.data + extreme_bytes;
    fold(node->op, dtype, values.data, count, length, false, extremes.data);
    test_each(LZ_OP_EQUAL, values, extremes, size, matches);

    /* A line with no match has NaN for its extreme. Unless NaN is skipped, the first one is it. */
    int64_t *positions = (int64_t *)node->result.data;
    bool skips_nan = node->op == LZ_OP_FMAX || node->op == LZ_OP_FMIN;
    for (int64_t i = 0; i < count; i++, matches += length) {
        const char *first = memchr(matches, 1, (size_t)length);
        if (!first && !skips_nan) {
            lines.shape[0] = 1;
            lines.offset = i * length;
            test_each(LZ_OP_ISNAN, values, values, length, matches);
            first = memchr(matches, 1, (size_t)length);
        }
        positions[i] = first ? first - matches : 0;
    }
    return LZ_OK;
}
