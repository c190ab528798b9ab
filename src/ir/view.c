#include "ir/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t lz_shape_size(int rank, const int64_t *shape)
{
    int64_t size = 1;
    bool empty = false;
    for (int d = 0; d < rank; d++) {
        if (shape[d] == 0)
            empty = true;
        else if (shape[d] < 0 || __builtin_mul_overflow(size, shape[d], &size) ||
                 size > LZ_MAX_SIZE)
            return -1;
    }
    return empty ? 0 : size;
}

int64_t lz_view_init(lz_view *view, int rank, const int64_t *shape)
{
    int64_t stride = 1, size = 1;
    view->rank = rank;
    view->offset = 0;
    for (int d = rank - 1; d >= 0; d--) {
        view->shape[d] = shape[d];
        view->strides[d] = stride;
        size *= shape[d];
        stride *= shape[d] ? shape[d] : 1;
    }
    return size;
}

int64_t lz_view_size(const lz_view *view)
{
    int64_t size = 1;
    for (int d = 0; d < view->rank; d++)
        size *= view->shape[d];
    return size;
}

bool lz_view_same_shape(const lz_view *a, const lz_view *b)
{
    if (a->rank != b->rank)
        return false;
    for (int d = 0; d < a->rank; d++)
        if (a->shape[d] != b->shape[d])
            return false;
    return true;
}

bool lz_view_equal(const lz_view *a, const lz_view *b)
{
    if (a->offset != b->offset || !lz_view_same_shape(a, b))
        return false;
    for (int d = 0; d < a->rank; d++)
        if (a->strides[d] != b->strides[d] && a->shape[d] > 1)
            return false;
    return true;
}

bool lz_view_is_contiguous(const lz_view *view)
{
    int64_t stride = 1;
    for (int d = view->rank - 1; d >= 0; d--) {
        if (view->shape[d] != 1 && view->strides[d] != stride)
            return lz_view_size(view) == 0;
        stride *= view->shape[d];
    }
    return true;
}

void lz_view_span(const lz_view *view, int64_t *lowest, int64_t *highest)
{
    *lowest = *highest = view->offset;
    for (int d = 0; d < view->rank; d++) {
        int64_t reach = (view->shape[d] - 1) * view->strides[d];
        *(reach < 0 ? lowest : highest) += reach;
    }
}

/* It is so if each axis steps over all that the axes with smaller strides can reach. */
bool lz_view_is_injective(const lz_view *view)
{
    if (lz_view_size(view) == 0)
        return true;
    for (int d = 0; d < view->rank; d++) {
        if (view->shape[d] == 1)
            continue;
        int64_t below = 0;
        for (int e = 0; e < view->rank; e++)
            if (e != d && view->shape[e] > 1 && llabs(view->strides[e]) <= llabs(view->strides[d]))
                below += (view->shape[e] - 1) * llabs(view->strides[e]);
        if (llabs(view->strides[d]) <= below)
            return false;
    }
    return true;
}

/* The view's positions, modulo `modulus`, lie in [*first, *first + *length). */
static void residues(const lz_view *view, int64_t modulus, int64_t *first, int64_t *length)
{
    lz_view rest = *view;
    for (int d = 0; d < rest.rank; d++)
        if (rest.strides[d] % modulus == 0)
            rest.strides[d] = 0;
    int64_t last;
    lz_view_span(&rest, first, &last);
    *length = last - *first + 1;
}

/* Columns, and blocks side by side, are told apart by their positions modulo a stride. */
static bool disjoint_modulo_a_stride(const lz_view *a, const lz_view *b)
{
    for (int d = 0; d < a->rank; d++) {
        if (a->shape[d] == 1 || llabs(a->strides[d]) < 2)
            continue;
        int64_t modulus = llabs(a->strides[d]);
        int64_t a_first, a_length, b_first, b_length;
        residues(a, modulus, &a_first, &a_length);
        residues(b, modulus, &b_first, &b_length);
        int64_t gap = (((b_first - a_first) % modulus) + modulus) % modulus;
        if (gap >= a_length && gap + b_length <= modulus)
            return true;
    }
    return false;
}

bool lz_views_disjoint(const lz_view *a, const lz_view *b)
{
    if (lz_view_size(a) == 0 || lz_view_size(b) == 0)
        return true;
    int64_t a_low, a_high, b_low, b_high;
    lz_view_span(a, &a_low, &a_high);
    lz_view_span(b, &b_low, &b_high);
    return a_high < b_low || b_high < a_low || disjoint_modulo_a_stride(a, b) ||
           disjoint_modulo_a_stride(b, a);
}

bool lz_view_broadcast(const lz_view *view, int rank, const int64_t *shape, lz_view *result)
{
    int added = rank - view->rank;
    if (added < 0)
        return false;
    result->rank = rank;
    result->offset = view->offset;
    for (int d = 0; d < rank; d++) {
        bool stretched = d < added || view->shape[d - added] != shape[d];
        if (stretched && d >= added && view->shape[d - added] != 1)
            return false;
        result->shape[d] = shape[d];
        result->strides[d] = stretched ? 0 : view->strides[d - added];
    }
    return true;
}

bool lz_view_reshape(const lz_view *view, int rank, const int64_t *shape, lz_view *result)
{
    if (lz_shape_size(rank, shape) != lz_view_size(view))
        return false;
    if (lz_view_is_contiguous(view)) {
        lz_view_init(result, rank, shape);
        result->offset = view->offset;
        return true;
    }
    lz_view dense;
    lz_view_init(&dense, rank, shape);
    return lz_view_compose(&dense, view, result);
}

static void coordinates_of(const lz_view *view, int64_t position, int64_t *coordinates)
{
    for (int d = view->rank - 1; d >= 0; d--) {
        coordinates[d] = position % view->shape[d];
        position /= view->shape[d];
    }
}

/* One step along an axis of `outer` moves the coordinates in `inner` by a fixed amount, provided
 * that none of them ever leaves its range and carries into the next. */
bool lz_view_compose(const lz_view *outer, const lz_view *inner, lz_view *result)
{
    lz_view under = *inner;
    lz_view_collapse(&under);
    int64_t start[LZ_MAX_RANK], room_below[LZ_MAX_RANK], room_above[LZ_MAX_RANK];
    coordinates_of(&under, outer->offset, start);

    result->rank = outer->rank;
    result->offset = under.offset;
    for (int e = 0; e < under.rank; e++) {
        result->offset += start[e] * under.strides[e];
        room_below[e] = start[e];
        room_above[e] = under.shape[e] - 1 - start[e];
    }
    for (int d = 0; d < outer->rank; d++) {
        int64_t steps = outer->shape[d] - 1;
        result->shape[d] = outer->shape[d];
        result->strides[d] = 0;
        if (steps == 0 || outer->strides[d] == 0)
            continue;
        int64_t next[LZ_MAX_RANK];
        coordinates_of(&under, outer->offset + outer->strides[d], next);
        for (int e = 0; e < under.rank; e++) {
            int64_t move = next[e] - start[e];
            int64_t *room = move < 0 ? &room_below[e] : &room_above[e];
            if (llabs(move) > *room / steps)
                return false;
            *room -= llabs(move) * steps;
            result->strides[d] += move * under.strides[e];
        }
    }
    return true;
}

void lz_view_unbroadcast(lz_view *view)
{
    for (int d = 0; d < view->rank; d++)
        if (view->strides[d] == 0 && view->shape[d] > 1)
            view->shape[d] = 1;
}

void lz_view_squeeze(lz_view *view)
{
    int kept = 0;
    for (int d = 0; d < view->rank; d++) {
        if (view->shape[d] == 1)
            continue;
        view->shape[kept] = view->shape[d];
        view->strides[kept++] = view->strides[d];
    }
    view->rank = kept;
}

void lz_view_collapse(lz_view *view)
{
    lz_view_squeeze(view);
    int kept = 0;
    for (int d = 0; d < view->rank; d++) {
        if (kept > 0 && view->strides[kept - 1] == view->strides[d] * view->shape[d])
            view->shape[kept - 1] *= view->shape[d];
        else
            view->shape[kept++] = view->shape[d];
        view->strides[kept - 1] = view->strides[d];
    }
    view->rank = kept;
}

/* Steps through the rows of a view, which are the runs along its last axis once collapsed. */
typedef struct row_walk {
    lz_view view; /* without the last axis */
    int64_t index[LZ_MAX_RANK];
    int64_t position, length, stride;
} row_walk;

static bool first_row(row_walk *walk, const lz_view *view)
{
    *walk = (row_walk){.view = *view, .position = view->offset, .length = 1, .stride = 1};
    if (lz_view_size(view) == 0)
        return false;
    lz_view_collapse(&walk->view);
    if (walk->view.rank > 0) {
        int last = --walk->view.rank;
        walk->length = walk->view.shape[last];
        walk->stride = walk->view.strides[last];
    }
    return true;
}

static bool next_row(row_walk *walk)
{
    for (int d = walk->view.rank - 1; d >= 0; d--) {
        walk->position += walk->view.strides[d];
        if (++walk->index[d] < walk->view.shape[d])
            return true;
        walk->position -= walk->view.strides[d] * walk->view.shape[d];
        walk->index[d] = 0;
    }
    return false;
}

/* Each case copies a constant size, which compiles to a move rather than a call. */
static void copy_strided(char *to, const char *from, int64_t stride, int64_t count, size_t size)
{
#define COPY_EACH(bytes)                                                                           \
    for (int64_t i = 0; i < count; i++)                                                            \
    memcpy(to + (i * (int64_t)(bytes)), from + (i * stride * (int64_t)(bytes)), bytes)

    if (stride == 1)
        memcpy(to, from, (size_t)count * size);
    else if (size == 4)
        COPY_EACH(4);
    else if (size == 8)
        COPY_EACH(8);
    else
        COPY_EACH(size);
#undef COPY_EACH
}

void lz_view_gather(const lz_view *view, size_t element_size, const void *base, void *dense)
{
    char *to = dense;
    row_walk walk;
    for (bool more = first_row(&walk, view); more; more = next_row(&walk)) {
        copy_strided(to, (const char *)base + (walk.position * (int64_t)element_size), walk.stride,
                     walk.length, element_size);
        to += (size_t)walk.length * element_size;
    }
}

void lz_view_scatter(const lz_view *view, size_t element_size, const void *dense, void *base)
{
    const char *from = dense;
    row_walk walk;
    for (bool more = first_row(&walk, view); more; more = next_row(&walk))
        for (int64_t i = 0; i < walk.length; i++, from += element_size)
            memcpy((char *)base + ((walk.position + (i * walk.stride)) * (int64_t)element_size),
                   from, element_size);
}

lz_shape_string lz_shape_text(int rank, const int64_t *shape)
{
    lz_shape_string string = {"("};
    size_t length = 1;
    for (int d = 0; d < rank && d < LZ_MAX_RANK; d++)
        length += (size_t)snprintf(string.text + length, sizeof string.text - length, "%s%" PRId64,
                                   d ? ", " : "", shape[d]);
    snprintf(string.text + length, sizeof string.text - length, rank == 1 ? ",)" : ")");
    return string;
}
