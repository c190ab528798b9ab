/* Einstein summation: from subscripts to labelled axes, and the layout of the result. */
#include "ops/contraction.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An axis is named by its letter. One under an ellipsis is named by a number below the letters,
 * and the last has ELLIPSIS_END - 1, so that they line up from the right. */
enum { ELLIPSIS_END = LZ_MAX_RANK, NAME_END = 128 };

typedef struct subscript {
    int rank;
    uint8_t names[LZ_MAX_RANK];
} subscript;

typedef struct summation {
    int count;
    lz_array *const *operands;
    subscript *inputs, output;
    int ellipsis_rank;
    int axis_count;         /* of distinct names */
    uint8_t uses[NAME_END]; /* 0, 1, or 2 for more */
    int64_t lengths[NAME_END];
} summation;

/* ---- Subscripts ---- */

/* A subscript as it is written. */
typedef struct word {
    const char *text;
    int length;
    int letter_count, before_ellipsis; /* -1 if it has none */
    uint8_t letters[LZ_MAX_RANK];
} word;

static bool refuse_word(const word *w, const char *reason)
{
    lz_fail(LZ_ERROR_VALUE, "the subscript '%.*s' %s", w->length, w->text, reason);
    return false;
}

static bool read_word(word *w, const char *text, size_t length)
{
    *w = (word){text, length < INT32_MAX ? (int)length : INT32_MAX, 0, -1};
    for (const char *at = text; at < text + length; at++) {
        if ((*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z')) {
            if (w->letter_count == LZ_MAX_RANK)
                return refuse_word(w, "names more axes than an array can have");
            w->letters[w->letter_count++] = (uint8_t)*at;
        } else if (w->before_ellipsis < 0 && strncmp(at, "...", 3) == 0) {
            w->before_ellipsis = w->letter_count;
            at += 2;
        } else if (*at != ' ') {
            return refuse_word(w, "is not letters with at most one ellipsis");
        }
    }
    return true;
}

static bool expand_word(const word *w, int rank, subscript *s)
{
    int covered = rank - w->letter_count, before = w->before_ellipsis;
    if (covered < 0 || (covered > 0 && before < 0)) {
        lz_fail(LZ_ERROR_SHAPE, "the subscript '%.*s' does not fit an array of %d axes", w->length,
                w->text, rank);
        return false;
    }
    s->rank = rank;
    for (int axis = 0, letter = 0; axis < rank; axis++) {
        bool is_covered = axis >= before && axis < before + covered;
        s->names[axis] =
            is_covered ? (uint8_t)(ELLIPSIS_END - covered + axis - before) : w->letters[letter++];
    }
    return true;
}

static bool refuse_length(const summation *s, int operand, int axis, int64_t other)
{
    const lz_array *x = s->operands[operand];
    lz_fail(
        LZ_ERROR_SHAPE,
        "axis %d of operand %d, of shape %s, differs from another of its name, of length %" PRId64,
        axis, operand, lz_shape_text(lz_ndim(x), lz_shape(x)).text, other);
    return false;
}

/* Axes of one name broadcast, unless they are of one operand. */
static bool note_axes(summation *s, int operand)
{
    const subscript *input = &s->inputs[operand];
    const int64_t *shape = lz_shape(s->operands[operand]);
    for (int axis = 0; axis < input->rank; axis++) {
        int name = input->names[axis];
        for (int earlier = 0; earlier < axis; earlier++)
            if (input->names[earlier] == name && shape[earlier] != shape[axis])
                return refuse_length(s, operand, axis, shape[earlier]);
        if (!s->uses[name] || s->lengths[name] == 1)
            s->lengths[name] = shape[axis];
        if (shape[axis] != 1 && shape[axis] != s->lengths[name])
            return refuse_length(s, operand, axis, s->lengths[name]);
        s->axis_count += !s->uses[name];
        s->ellipsis_rank += !s->uses[name] && name < ELLIPSIS_END;
        s->uses[name] += s->uses[name] < 2;
    }
    return true;
}

/* The axes under the ellipsis, and then the letters that occur once, in the order of ASCII. */
static bool imply_output(summation *s)
{
    s->output.rank = 0;
    for (int name = 0; name < NAME_END; name++) {
        if (name < ELLIPSIS_END ? !s->uses[name] : s->uses[name] != 1)
            continue;
        if (!lz_check_result_rank(s->output.rank + 1))
            return false;
        s->output.names[s->output.rank++] = (uint8_t)name;
    }
    return true;
}

static bool read_output(summation *s, const char *text)
{
    word w;
    if (!read_word(&w, text, strlen(text)) ||
        !lz_check_result_rank(w.letter_count + s->ellipsis_rank) ||
        !expand_word(&w, w.letter_count + s->ellipsis_rank, &s->output))
        return false;
    for (int axis = 0; axis < s->output.rank; axis++) {
        int name = s->output.names[axis];
        if (!s->uses[name] || memchr(s->output.names, name, (size_t)axis))
            return refuse_word(&w, "of the output must name distinct axes of the inputs");
    }
    return true;
}

static bool read_subscripts(summation *s, const char *text)
{
    const char *arrow = strstr(text, "->"), *end = arrow ? arrow : text + strlen(text);
    int64_t named = 1;
    for (const char *at = text; at < end; at++)
        named += *at == ',';
    if (named != s->count) {
        lz_fail(LZ_ERROR_VALUE, "'%s' names %" PRId64 " operands, not %d", text, named, s->count);
        return false;
    }
    for (int i = 0; i < s->count; i++) {
        size_t length = i + 1 < s->count ? strcspn(text, ",") : (size_t)(end - text);
        word w;
        if (!read_word(&w, text, length) ||
            !expand_word(&w, lz_ndim(s->operands[i]), &s->inputs[i]) || !note_axes(s, i))
            return false;
        text += length + 1;
    }
    if (s->axis_count > LZ_MOST_LABELS) {
        lz_fail(LZ_ERROR_SHAPE, "there are %d distinct axes, and the most is %d", s->axis_count,
                LZ_MOST_LABELS);
        return false;
    }
    return arrow ? read_output(s, arrow + 2) : imply_output(s);
}

/* ---- Labels: the axes in the order in which the operands have them in memory ---- */

/* That of a diagonal, if the operand has the name twice; 0 if it is broadcast along it. */
static int64_t stride_along(const summation *s, int operand, int name)
{
    const lz_view *view = lz_view_of(s->operands[operand]);
    int64_t stride = 0;
    for (int axis = 0; axis < view->rank; axis++)
        if (s->inputs[operand].names[axis] == name && view->shape[axis] != 1)
            stride += view->strides[axis];
    return stride;
}

typedef enum verdict { NO_VERDICT, STAYS_OUTSIDE, GOES_INSIDE } verdict;

/* As in NumPy, an operand that lacks either axis has no say, and the given order wins a dispute. */
static verdict compare_axes(const summation *s, int outer, int inner)
{
    verdict result = NO_VERDICT;
    for (int i = 0; i < s->count && result != STAYS_OUTSIDE; i++) {
        int64_t a = llabs(stride_along(s, i, outer)), b = a ? llabs(stride_along(s, i, inner)) : 0;
        if (b)
            result = a < b ? GOES_INSIDE : STAYS_OUTSIDE;
    }
    return result;
}

/* Lists the names from the slowest to the fastest, but for those of length 1. Gives their count. */
static int order_names(const summation *s, uint8_t *names)
{
    int count = 0;
    for (int axis = 0; axis < s->output.rank; axis++)
        if (s->lengths[s->output.names[axis]] != 1)
            names[count++] = s->output.names[axis];
    for (int name = 0, kept = count; name < NAME_END; name++)
        if (s->uses[name] && s->lengths[name] != 1 && !memchr(names, name, (size_t)kept))
            names[count++] = (uint8_t)name;
    for (int outer = count - 2; outer >= 0; outer--) {
        uint8_t name = names[outer];
        int place = outer;
        for (int inner = outer + 1; inner < count; inner++) {
            verdict said = compare_axes(s, name, names[inner]);
            if (said == STAYS_OUTSIDE)
                break;
            place = said == GOES_INSIDE ? inner : place;
        }
        memmove(names + outer, names + outer + 1, (size_t)(place - outer));
        names[place] = name;
    }
    return count;
}

/* ---- The sum ---- */

static void label_operand(const summation *s, int operand, const int8_t *labels, lz_term *term)
{
    const subscript *input = &s->inputs[operand];
    term->labels = 0;
    for (int axis = 0; axis < input->rank; axis++) {
        int name = input->names[axis];
        if (lz_shape(s->operands[operand])[axis] == 1)
            continue;
        term->labels |= (lz_labels)1 << labels[name];
        term->strides[labels[name]] = stride_along(s, operand, name);
    }
}

/* `view` has the shape of the result. */
static lz_array *sum_terms(const summation *s, lz_device *device, lz_dtype dtype, lz_view *view,
                           lz_term *terms)
{
    uint8_t names[LZ_MOST_LABELS];
    int8_t labels[NAME_END];
    int64_t lengths[LZ_MOST_LABELS];
    for (int label = order_names(s, names) - 1; label >= 0; label--) {
        labels[names[label]] = (int8_t)label;
        /* A partial sum of nothing, times an infinity, would be NaN. */
        if ((lengths[label] = s->lengths[names[label]]) == 0)
            return lz_zeros(device, dtype, view->rank, view->shape);
    }
    for (int i = 0; i < s->count; i++) {
        lz_array *x = s->operands[i];
        if (!(terms[i].values = lz_is_scalar(x) ? lz_on_device(lz_as(x, dtype), device) : x))
            return NULL;
        label_operand(s, i, labels, &terms[i]);
    }
    lz_labels result = 0;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] > 1)
            result |= (lz_labels)1 << labels[s->output.names[axis]];
    if (!lz_contract(s->count, terms, lengths, result, dtype))
        return NULL;
    view->offset = lz_offset(terms->values);
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] > 1)
            view->strides[axis] = terms->strides[labels[s->output.names[axis]]];
    return lz_with_view(terms->values, view, false);
}

static lz_array *rearranged(const summation *s, lz_view *view)
{
    view->offset = lz_view_of(s->operands[0])->offset;
    for (int axis = 0; axis < view->rank; axis++)
        view->strides[axis] = stride_along(s, 0, s->output.names[axis]);
    return lz_with_view(s->operands[0], view, false);
}

static lz_array *sum(summation *s, const char *subscripts, lz_term *terms)
{
    lz_device *device = lz_common_device(s->count, s->operands);
    if (!device || !read_subscripts(s, subscripts))
        return NULL;
    int64_t shape[LZ_MAX_RANK];
    for (int axis = 0; axis < s->output.rank; axis++)
        shape[axis] = s->lengths[s->output.names[axis]];
    if (!lz_check_shape(s->output.rank, shape))
        return NULL;
    lz_view view;
    lz_view_init(&view, s->output.rank, shape);
    if (s->count == 1 && s->axis_count == view.rank)
        return rearranged(s, &view);
    return sum_terms(s, device, lz_common_dtype(s->count, s->operands), &view, terms);
}

static lz_array *einsum(const char *subscripts, int count, lz_array *const *operands)
{
    if (!subscripts) {
        lz_fail_null("the subscripts");
        return NULL;
    }
    if (!lz_check_list(count, operands, "operands"))
        return NULL;
    if (count == 0) {
        lz_fail(LZ_ERROR_VALUE, "there are no operands");
        return NULL;
    }
    lz_term *terms = malloc((size_t)count * (sizeof(lz_term) + sizeof(subscript)));
    if (!terms) {
        lz_fail_host_memory();
        return NULL;
    }
    summation s = {count, operands, (subscript *)(terms + count)};
    lz_array *result = sum(&s, subscripts, terms);
    free(terms);
    return result;
}

lz_array *lz_einsum(const char *subscripts, int count, lz_array *const *operands)
{
    lz_call_begin(__func__);
    return lz_call_result(einsum(subscripts, count, operands));
}
