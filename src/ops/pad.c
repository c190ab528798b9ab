/* Margins round an array. Those that repeat its elements are one gather. The others are a blank
 * result, with a write for the array and for each margin. */
#include "ops/selection.h"

#include <inttypes.h>

enum { BEFORE, AFTER, SIDES };

typedef struct padding {
    lz_array *x;
    int64_t widths[LZ_MAX_RANK][SIDES];
    lz_view shape; /* of the result */
    bool adds_any;
} padding;

static bool check_padding(padding *p, lz_array *x, int count, const int64_t *widths)
{
    *p = (padding){lz_as_array(x)};
    if (!p->x || !lz_check_list(count, widths, "widths"))
        return false;
    p->shape = *lz_view_of(p->x);
    if (count != 1 && count != SIDES && count != SIDES * p->shape.rank) {
        lz_fail(LZ_ERROR_SHAPE, "it takes 1 width, 2, or 2 for each of %d axes, not %d",
                p->shape.rank, count);
        return false;
    }
    for (int i = 0; i < SIDES * p->shape.rank; i++) {
        int64_t width = p->widths[i / SIDES][i % SIDES] = widths[i % count];
        if (width < 0 || width > LZ_MAX_SIZE) {
            lz_fail(LZ_ERROR_VALUE, "the width %" PRId64 " is %s", width,
                    width < 0 ? "negative" : "too large");
            return false;
        }
        p->shape.shape[i / SIDES] += width;
        p->adds_any = p->adds_any || width > 0;
    }
    return lz_check_shape(p->shape.rank, p->shape.shape);
}

static bool is_padded(const padding *p, int axis)
{
    return p->shape.shape[axis] > lz_shape(p->x)[axis];
}

/* ---- Margins that repeat elements ---- */

/* The element that each position of the result repeats, along an axis. */
static lz_array *sources_along(const padding *p, int axis, lz_pad_mode mode)
{
    int64_t length = lz_shape(p->x)[axis];
    lz_array *places = lz_record_iota(lz_device_of(p->x), 1, &p->shape.shape[axis]);
    places = lz_subtract(places, lz_int(p->widths[axis][BEFORE]));
    if (mode == LZ_PAD_EDGE || length == 1)
        return lz_clip(places, lz_int(0), lz_int(length - 1));
    if (mode == LZ_PAD_WRAP)
        return lz_remainder(places, lz_int(length));
    int64_t period = mode == LZ_PAD_REFLECT ? 2 * (length - 1) : 2 * length;
    lz_array *forward = lz_remainder(places, lz_int(period));
    return lz_minimum(forward, lz_subtract(lz_int(period - (mode == LZ_PAD_SYMMETRIC)), forward));
}

static lz_array *gather_margins(const padding *p, lz_pad_mode mode)
{
    lz_selection selection = {.x = p->x, .view = p->shape};
    for (int axis = 0; axis < p->shape.rank; axis++) {
        if (!is_padded(p, axis))
            continue;
        lz_array *sources =
            lz_with_trailing_axes(sources_along(p, axis, mode), p->shape.rank - 1 - axis);
        if (!sources)
            return NULL;
        lz_select_trusted(&selection, sources, axis);
        selection.view.strides[axis] = 0;
    }
    return lz_gather(&selection);
}

/* ---- Margins that are written. A corner is that of the later axis, as in NumPy. ---- */

/* Of the result: all along the axes before `axis`, and where the array lies along the others. */
static lz_view region(const padding *p, const lz_array *result, int axis)
{
    lz_view view = *lz_view_of(result);
    for (; axis < p->shape.rank; axis++) {
        view.offset += p->widths[axis][BEFORE] * view.strides[axis];
        view.shape[axis] = lz_shape(p->x)[axis];
    }
    return view;
}

static lz_status write_region(lz_array *result, const lz_view *view, lz_array *value)
{
    if (!value)
        return lz_failure();
    return lz_view_size(view) ? lz_assign(lz_with_view(result, view, false), value) : LZ_OK;
}

static lz_status write_margin(const padding *p, lz_array *result, int axis, int side,
                              lz_array *value)
{
    lz_view view = region(p, result, axis);
    int64_t width = p->widths[axis][side];
    view.offset += (side == BEFORE ? -width : view.shape[axis]) * view.strides[axis];
    view.shape[axis] = width;
    return write_region(result, &view, value);
}

/* The result, with nothing in its margins yet. */
static lz_array *framed(const padding *p, lz_array *values)
{
    lz_array *result = lz_record_blank(lz_device_of(p->x), lz_dtype_of(p->x), p->shape.rank,
                                       p->shape.shape, 2, (lz_array *[]){p->x, values});
    if (!result)
        return NULL;
    lz_view middle = region(p, result, 0);
    return write_region(result, &middle, p->x) == LZ_OK ? result : NULL;
}

static lz_array *statistic(lz_array *lines, int axis, lz_pad_mode mode)
{
    if (mode == LZ_PAD_MAXIMUM || mode == LZ_PAD_MINIMUM)
        return (mode == LZ_PAD_MAXIMUM ? lz_max : lz_min)(lines, 1, &axis, LZ_KEEPDIMS);
    lz_array *value = mode == LZ_PAD_MEAN ? lz_mean(lines, 1, &axis, LZ_AUTO, LZ_KEEPDIMS)
                                          : lz_median(lines, 1, &axis, LZ_KEEPDIMS);
    return !value || lz_is_inexact(lz_dtype_of(lines)) ? value : lz_round(value);
}

static lz_array *pad_with_statistics(const padding *p, lz_pad_mode mode)
{
    lz_array *result = framed(p, p->x);
    for (int axis = 0; axis < p->shape.rank && result && lz_size(result) > 0; axis++) {
        if (!is_padded(p, axis))
            continue;
        lz_view lines = region(p, result, axis);
        lz_array *value = statistic(lz_with_view(result, &lines, true), axis, mode);
        for (int side = BEFORE; side < SIDES; side++)
            if (write_margin(p, result, axis, side, value) != LZ_OK)
                return NULL;
    }
    return result;
}

static lz_array *pad(lz_array *x, int count, const int64_t *widths, lz_pad_mode mode)
{
    padding p;
    if (!check_padding(&p, x, count, widths))
        return NULL;
    if (mode < LZ_PAD_EDGE || mode > LZ_PAD_MEDIAN) {
        lz_fail(LZ_ERROR_VALUE, "%d is not a mode", (int)mode);
        return NULL;
    }
    for (int axis = 0; axis < p.shape.rank; axis++) {
        if (is_padded(&p, axis) && lz_shape(p.x)[axis] == 0) {
            lz_fail(LZ_ERROR_VALUE, "axis %d is empty, so it can take only constants", axis);
            return NULL;
        }
    }
    if (!p.adds_any)
        return lz_copy(p.x);
    return mode <= LZ_PAD_SYMMETRIC ? gather_margins(&p, mode) : pad_with_statistics(&p, mode);
}

lz_array *lz_pad(lz_array *x, int count, const int64_t *widths, lz_pad_mode mode)
{
    lz_call_begin(__func__);
    return lz_call_result(pad(x, count, widths, mode));
}

static lz_array *constant_for(lz_array *pairs, int axis, int side)
{
    if (lz_is_scalar(pairs))
        return pairs;
    const lz_view *view = lz_view_of(pairs);
    lz_view one = {.offset = view->offset + (axis * view->strides[0]) + (side * view->strides[1])};
    return lz_with_view(pairs, &one, true);
}

static lz_array *pad_constant(lz_array *x, int count, const int64_t *widths, lz_array *values)
{
    padding p;
    if (!check_padding(&p, x, count, widths) || !lz_check_array(values) ||
        !lz_check_same_device(lz_device_of(p.x), values))
        return NULL;
    lz_array *pairs =
        lz_broadcast_operand(lz_as(values, lz_dtype_of(p.x)), 2, (int64_t[]){p.shape.rank, SIDES});
    if (!pairs || !p.adds_any)
        return pairs ? lz_copy(p.x) : NULL;
    lz_array *result = framed(&p, pairs);
    for (int axis = 0; axis < p.shape.rank && result; axis++)
        for (int side = BEFORE; side < SIDES; side++)
            if (write_margin(&p, result, axis, side, constant_for(pairs, axis, side)) != LZ_OK)
                return NULL;
    return result;
}

lz_array *lz_pad_constant(lz_array *x, int count, const int64_t *widths, lz_array *values)
{
    lz_call_begin(__func__);
    return lz_call_result(pad_constant(x, count, widths, values));
}
