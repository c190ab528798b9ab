/* Reading and writing through a view in another dtype than its storage's.
 *
 * The graph knows one dtype for each storage. So the elements under such a view are decoded into a
 * new array by elementwise operations, which fuse with their readers. A write goes to that array,
 * which is then encoded and written back. Bytes are little-endian, as on every device. */
#include "array/handle.h"
#include "base/rounding.h"

#include <limits.h>

static int size_of(lz_dtype dtype)
{
    return lz_dtypes[dtype].size;
}

static lz_dtype unsigned_of(int size)
{
    return size == 1 ? LZ_UINT8 : size == 2 ? LZ_UINT16 : size == 4 ? LZ_UINT32 : LZ_UINT64;
}

/* ---- Nodes and views. Each fails, as an operation does, if it is given NULL. ---- */

/* It has the shape of `like`. */
static lz_array *map(int op, lz_dtype dtype, const lz_array *like, lz_array *const *operands)
{
    if (!lz_check_array(like))
        return NULL;
    lz_node_spec spec = {LZ_NODE_MAP,
                         op,
                         .device = like->device,
                         .dtype = dtype,
                         .rank = lz_ndim(like),
                         .shape = lz_shape(like)};
    return lz_record(&spec, lz_ops[op].arity, operands);
}

#define MAP(OP, dtype, like, ...) map(LZ_OP_##OP, dtype, like, (lz_array *[]){__VA_ARGS__})

static lz_array *part_of(lz_array *z, int part)
{
    return z ? map(part ? LZ_OP_IMAG : LZ_OP_REAL, lz_real_dtype(z->dtype), z, &z) : NULL;
}

/* `count` elements of an array that has no gaps, from `first` on. */
static lz_array *slice(lz_array *x, int64_t first, int64_t count, int step)
{
    return x ? lz_with_view(x, &(lz_view){1, lz_offset(x) + first, {count}, {step}}, false) : NULL;
}

static lz_array *every(lz_array *x, int step, int first)
{
    return slice(x, first, lz_size(x) / step, step);
}

/* Each element of such a vector, repeated along a second axis. */
static lz_array *repeated(lz_array *x, int64_t count)
{
    return x ? lz_with_view(x, &(lz_view){2, lz_offset(x), {lz_size(x), count}, {1, 0}}, true)
             : NULL;
}

/* ---- Vectors to and from words, which are unsigned integers that divide their elements ---- */

static lz_array *to_words(lz_array *x, int size)
{
    if (x && lz_is_complex(x->dtype)) {
        lz_array *is_imag = lz_as(lz_record_iota(x->device, 1, (int64_t[]){2}), LZ_BOOL);
        lz_array *real = repeated(part_of(x, 0), 2), *imag = repeated(part_of(x, 1), 2);
        x = every(MAP(WHERE, lz_real_dtype(x->dtype), real, is_imag, imag, real), 1, 0);
    }
    if (!x)
        return NULL;
    lz_dtype whole = unsigned_of(size_of(x->dtype));
    int64_t count = size_of(whole) / size;
    if (count == 1)
        return lz_bitcast(x, whole);
    lz_array *places = lz_as(lz_record_iota(x->device, 1, &count), whole);
    lz_array *shifts = MAP(MULTIPLY, whole, places, places, lz_constant(whole, CHAR_BIT * size));
    lz_array *bits = repeated(lz_bitcast(x, whole), count);
    return every(lz_astype(MAP(BITWISE_RIGHT_SHIFT, whole, bits, bits, shifts), unsigned_of(size)),
                 1, 0);
}

/* A register holds a bool as 0 or 1, so no other byte could be read back. */
static lz_array *from_bits(lz_array *x, lz_dtype dtype)
{
    if (x && dtype == LZ_BOOL)
        x = lz_record_check(
            x, MAP(GREATER, LZ_BOOL, x, lz_bitcast(x, LZ_UINT8), lz_constant(LZ_UINT8, 1)),
            LZ_ERROR_VALUE, "a byte of a bool array was given a value other than 0 and 1", false);
    return lz_bitcast(x, dtype);
}

static lz_array *from_words(lz_array *words, lz_dtype dtype)
{
    if (!words)
        return NULL;
    lz_dtype real = lz_real_dtype(dtype), whole = unsigned_of(size_of(real));
    int size = size_of(words->dtype), count = size_of(real) / size;
    lz_array *bits = lz_as(every(words, count, 0), whole);
    for (int i = 1; i < count; i++) {
        lz_array *word = lz_as(every(words, count, i), whole);
        word = MAP(BITWISE_LEFT_SHIFT, whole, word, word, lz_constant(whole, CHAR_BIT * size * i));
        bits = MAP(BITWISE_OR, whole, bits, bits, word);
    }
    lz_array *x = from_bits(bits, real);
    if (real == dtype)
        return x;
    lz_array *real_parts = every(x, 2, 0);
    return MAP(MAKE_COMPLEX, dtype, real_parts, real_parts, every(x, 2, 1));
}

/* ---- Decoding ---- */

enum { NO_PART = -1 };

typedef struct decoding {
    lz_array *elements; /* of the storage */
    lz_array *values;   /* the new array */
    lz_array *view;     /* the part of it that stands for the view */
    /* Where each value comes from one element: which part of a complex one, else NO_PART. */
    int part;
    /* Otherwise the elements as words, and those of them that make the values. */
    lz_array *words, *used;
} decoding;

/* Whether each element of the view is one of the storage, or the same part of a complex one. */
static bool decode_one_to_one(lz_array *x, lz_dtype dtype, decoding *d)
{
    lz_dtype stored = x->cell->dtype;
    int parts = size_of(stored) / size_of(dtype);
    if (x->shift != 0 || !(parts == 1 || (parts == 2 && lz_is_complex(stored))))
        return false;
    lz_view view = *lz_view_of(x);
    lz_view_unbroadcast(&view);
    for (int axis = 0; axis < view.rank; axis++) {
        if (view.shape[axis] > 1 && view.strides[axis] % parts != 0)
            return false;
        view.strides[axis] /= parts;
    }
    d->part = parts == 1 ? NO_PART : (int)(view.offset % parts);
    view.offset /= parts;
    d->elements = lz_with_dtype(x, stored, &view, 0);
    lz_array *bits = d->part == NO_PART ? d->elements : part_of(d->elements, d->part);
    d->values = lz_bitcast(bits, dtype);
    d->view = lz_broadcast_operand(d->values, lz_ndim(x), lz_shape(x));
    return true;
}

/* The view's elements `lowest` to `highest`, with the gaps between them. */
static void decode_range(lz_array *x, lz_dtype dtype, int64_t lowest, int64_t highest, decoding *d)
{
    lz_dtype stored = x->cell->dtype;
    int sizes = size_of(lz_real_dtype(stored)) | size_of(lz_real_dtype(dtype)) | x->shift;
    int word = sizes & -sizes;
    int64_t start = (lowest * size_of(dtype)) + x->shift;
    int64_t end = start + ((highest - lowest + 1) * size_of(dtype));
    int64_t first = start / size_of(stored), base = first * size_of(stored);

    lz_view view;
    lz_view_init(&view, 1,
                 &(int64_t){(lz_round_up(end, size_of(stored)) - base) / size_of(stored)});
    view.offset = first;
    d->elements = lz_with_dtype(x, stored, &view, 0);
    d->words = to_words(d->elements, word);
    d->used = slice(d->words, (start - base) / word, (end - start) / word, 1);
    d->values = dtype == LZ_BOOL ? lz_astype(d->used, dtype) : from_words(d->used, dtype);
    view = *lz_view_of(x);
    view.offset -= lowest;
    d->view = lz_with_view(d->values, &view, false);
}

/* A gather or a scatter `reaches` from its view to anywhere in the storage. */
static decoding decode(lz_array *x, lz_dtype dtype, bool reaches)
{
    decoding d = {0};
    if (!reaches && decode_one_to_one(x, dtype, &d))
        return d;
    int64_t lowest = 0, highest = lz_storage_size(x) - 1;
    if (!reaches)
        lz_view_span(lz_view_of(x), &lowest, &highest);
    decode_range(x, dtype, lowest, highest, &d);
    return d;
}

/* What to write to the storage's elements once the values have changed. */
static lz_array *encode(const decoding *d)
{
    lz_dtype stored = d->elements->dtype;
    if (d->words) {
        lz_status status = lz_assign(d->used, to_words(d->values, size_of(d->words->dtype)));
        return status == LZ_OK ? from_words(d->words, stored) : NULL;
    }
    if (d->part == NO_PART)
        return from_bits(d->values, stored);
    lz_array *parts[2];
    parts[d->part] = lz_bitcast(d->values, lz_real_dtype(stored));
    parts[!d->part] = part_of(d->elements, !d->part);
    return map(LZ_OP_MAKE_COMPLEX, stored, d->elements, parts);
}

/* ---- Recording ---- */

static lz_array *ordinary(lz_array *x, bool reaches)
{
    if (!x->reinterprets)
        return x;
    return lz_size(x) > 0 ? decode(x, x->dtype, reaches).view
                          : lz_record_blank(x->device, x->dtype, lz_ndim(x), lz_shape(x), 0, NULL);
}

lz_status lz_record_reinterpreted(int node_count, const lz_node_spec *specs, int count,
                                  lz_array *const *operands, lz_array **results)
{
    lz_scope_begin();
    lz_array *decoded[LZ_MAX_OPERANDS];
    lz_status status = LZ_OK;
    for (int i = 0; i < count && status == LZ_OK; i++)
        if (!(decoded[i] = ordinary(operands[i], i == 0 && specs->kind == LZ_NODE_GATHER)))
            status = lz_failure();
    if (status == LZ_OK)
        status = lz_record_together(node_count, specs, count, decoded, results);
    for (int i = 0; i < node_count && status == LZ_OK; i++)
        lz_keep(results[i]);
    lz_scope_end();
    return status;
}

/* `operands` has room for the decoded target at its start. */
static lz_status write_decoded(lz_array *target, lz_dtype dtype, const lz_node_spec *spec,
                               int count, lz_array **operands, lz_write_guard *guard)
{
    decoding d = decode(target, dtype, spec->kind == LZ_NODE_SCATTER);
    if (!d.view)
        return lz_failure();
    operands[0] = d.words ? d.view : d.values;
    lz_status status = spec->kind == LZ_NODE_UPDATE ? lz_assign(operands[0], operands[1])
                                                    : lz_record_write(spec, count, operands);
    return status == LZ_OK ? lz_assign_temporary(d.elements, encode(&d), guard) : status;
}

/* The bytes beside those that are written are written again, as they were. If another thread has
 * changed them meanwhile, it starts over. */
static lz_status write_reinterpreted(lz_node_spec spec, int count, lz_array *const *operands)
{
    lz_array *target = operands[0], *decoded[LZ_MAX_OPERANDS] = {target};
    /* As bools they would not be as they were. */
    bool as_bytes = target->reinterprets && target->dtype == LZ_BOOL;
    for (int i = 1; i < count; i++) {
        decoded[i] = ordinary(operands[i], false);
        if (as_bytes && operands[i]->dtype == LZ_BOOL)
            decoded[i] = lz_as(decoded[i], LZ_UINT8);
    }
    if (as_bytes && (spec.op == LZ_OP_ADD || spec.op == LZ_OP_MULTIPLY))
        spec.op = spec.op == LZ_OP_ADD ? LZ_OP_BITWISE_OR : LZ_OP_BITWISE_AND;
    spec.spends_value = false;
    if (!target->reinterprets)
        return lz_record_write(&spec, count, decoded);

    lz_dtype dtype = as_bytes ? LZ_UINT8 : target->dtype;
    if (spec.guard)
        return write_decoded(target, dtype, &spec, count, decoded, spec.guard);
    lz_write_guard guard;
    lz_status status;
    do {
        guard = lz_guard_for(target);
        status = write_decoded(target, dtype, &spec, count, decoded, &guard);
    } while (status == LZ_OK && guard.is_stale);
    return status;
}

lz_status lz_write_reinterpreted(const lz_node_spec *spec, int count, lz_array *const *operands)
{
    lz_scope_begin();
    lz_status status = write_reinterpreted(*spec, count, operands);
    lz_scope_end();
    return status;
}
