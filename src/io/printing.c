/* Arrays as text. */
#include "array/record.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NumPy's defaults: the most elements that are all shown, how many are at each end of an axis
 * otherwise, and the width of a line. */
enum { MOST_IN_FULL = 1000, EDGE = 3, LINE_WIDTH = 75 };

typedef struct word {
    char text[32]; /* the longest is "-1.23457e+308-1.23457e+308j" */
} word;

typedef struct printer {
    lz_text text;
    size_t line_start;
    lz_dtype dtype;
    int rank, width;
    const int64_t *whole, *shown; /* the array's shape, and that of its part which is printed */
    const char *next;             /* element of that part */
} printer;

/* The sign of a NaN means nothing, and differs between devices. */
static double tidy_nan(double number)
{
    return isnan(number) ? NAN : number;
}

static word to_word(const char *element, lz_dtype dtype)
{
    word w;
    lz_value value = lz_value_load(element, dtype);
    double parts[2];
    lz_value_store(parts, lz_value_cast(value, dtype, LZ_COMPLEX128), LZ_COMPLEX128);
    switch (lz_dtype_kind(dtype)) {
    case LZ_KIND_BOOL:
        snprintf(w.text, sizeof w.text, "%s", value.u8 ? "true" : "false");
        break;
    case LZ_KIND_SIGNED:
        snprintf(w.text, sizeof w.text, "%" PRId64, lz_value_cast(value, dtype, LZ_INT64).i64);
        break;
    case LZ_KIND_UNSIGNED:
        snprintf(w.text, sizeof w.text, "%" PRIu64, lz_value_cast(value, dtype, LZ_UINT64).u64);
        break;
    case LZ_KIND_COMPLEX:
        snprintf(w.text, sizeof w.text, "%g%+gj", tidy_nan(parts[0]), tidy_nan(parts[1]));
        break;
    default:
        snprintf(w.text, sizeof w.text, "%g", tidy_nan(parts[0]));
    }
    return w;
}

/* What goes between two members of an axis, the second of which is `width` wide. */
static void separate(printer *p, int axis, int width)
{
    bool is_last = axis == p->rank - 1;
    if (is_last && p->text.length - p->line_start + (size_t)(1 + width + p->rank) <= LINE_WIDTH) {
        lz_text_print(&p->text, " ");
        return;
    }
    lz_text_print(&p->text, axis < p->rank - 2 ? "\n\n" : "\n");
    p->line_start = p->text.length;
    lz_text_print(&p->text, "%*s", axis + 1, "");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the rank */
static void print_axis(printer *p, int axis)
{
    if (axis == p->rank) {
        lz_text_print(&p->text, "%*s", p->width, to_word(p->next, p->dtype).text);
        p->next += lz_dtype_size(p->dtype);
        return;
    }
    lz_text_print(&p->text, "[");
    for (int64_t i = 0; i < p->shown[axis]; i++) {
        if (i == EDGE && p->shown[axis] < p->whole[axis]) {
            separate(p, axis, 3);
            lz_text_print(&p->text, "...");
        }
        if (i > 0)
            separate(p, axis, p->width);
        print_axis(p, axis + 1);
    }
    lz_text_print(&p->text, "]");
}

static lz_array *shown_part(lz_array *x)
{
    if (lz_size(x) <= MOST_IN_FULL)
        return x;
    for (int axis = 0; x && axis < lz_ndim(x); axis++)
        if (lz_dim(x, axis) > EDGE + EDGE)
            x = lz_concat(
                LZ_ARRAYS(lz_slice(x, axis, 0, EDGE, 1), lz_slice(x, axis, -EDGE, LZ_NONE, 1)),
                axis);
    return x;
}

static char *layout(const lz_array *x, const lz_array *part, const char *elements)
{
    printer p = {.dtype = lz_dtype_of(x),
                 .rank = lz_ndim(x),
                 .whole = lz_shape(x),
                 .shown = lz_shape(part),
                 .next = elements};
    for (int64_t i = 0; i < lz_size(part); i++) {
        word w = to_word(elements + ((size_t)i * lz_dtype_size(p.dtype)), p.dtype);
        if ((int)strlen(w.text) > p.width)
            p.width = (int)strlen(w.text);
    }
    if (lz_size(x) > 0)
        print_axis(&p, 0);
    else
        lz_text_print(&p.text, "[]");
    return lz_text_finish(&p.text);
}

static lz_status to_text(lz_array *x, char **text)
{
    lz_array *part = lz_check_array(x) ? shown_part(x) : NULL;
    if (!part)
        return lz_failure();
    size_t bytes = (size_t)lz_size(part) * lz_dtype_size(lz_dtype_of(part));
    char *elements = malloc(bytes + 1);
    lz_status status = elements ? lz_read(part, elements, bytes) : lz_fail_host_memory();
    if (status == LZ_OK && !(*text = layout(x, part, elements)))
        status = lz_fail_host_memory();
    free(elements);
    return status;
}

char *lz_to_text(lz_array *x)
{
    char *text = NULL;
    lz_call_begin(__func__);
    lz_call_status(to_text(x, &text));
    return text;
}

/* One call of printf, so that the output of threads does not mix. */
static lz_status print(const char *label, lz_array *x)
{
    char *text = NULL;
    lz_status status = to_text(x, &text);
    if (!text)
        return status;
    const char *name = label ? label : "", *colon = label ? ": " : "";
    int written = lz_ndim(x) == 0
                      ? printf("%s%s%s\n", name, colon, text)
                      : printf("%s%s%s %s\n%s\n", name, colon, lz_dtype_name(lz_dtype_of(x)),
                               lz_shape_text(lz_ndim(x), lz_shape(x)).text, text);
    if (written < 0)
        status = lz_fail(LZ_ERROR_IO, "cannot write to standard output: %s", strerror(errno));
    free(text);
    return status;
}

lz_status lz_print(const char *label, lz_array *x)
{
    lz_call_begin(__func__);
    return lz_call_status(print(label, x));
}
