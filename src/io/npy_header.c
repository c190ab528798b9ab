#include "io/npy_header.h"

#include "array/record.h"

#include <stdio.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

enum {
    MAGIC_BYTES = sizeof magic - 1,
    LENGTH_AT = MAGIC_BYTES + 2, /* after the major and the minor version */
    ALIGNMENT = 64,              /* of the elements, as NumPy writes them */
    WORD_SIZE = 32,              /* longer than any key or dtype that we take */
};

static const char kind_letters[] = {
    [LZ_KIND_BOOL] = 'b',  [LZ_KIND_UNSIGNED] = 'u', [LZ_KIND_SIGNED] = 'i',
    [LZ_KIND_FLOAT] = 'f', [LZ_KIND_COMPLEX] = 'c',
};

static const char host_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

/* ---- Python literals ---- */

typedef struct cursor {
    const char *start, *at, *end;
} cursor;

static bool fail_expecting(const cursor *c, const char *what)
{
    lz_fail(LZ_ERROR_VALUE, "the header is malformed: it lacks %s at byte %td", what,
            c->at - c->start);
    return false;
}

/* The next character that is not white space, or 0 at the end. */
static char peek(cursor *c)
{
    while (c->at < c->end && *c->at != '\0' && strchr(" \t\r\n", *c->at))
        c->at++;
    return c->at < c->end ? *c->at : '\0';
}

static bool accept(cursor *c, const char *token)
{
    size_t length = strlen(token);
    if (peek(c) != token[0] || (size_t)(c->end - c->at) < length ||
        memcmp(c->at, token, length) != 0)
        return false;
    c->at += length;
    return true;
}

/* The word goes into messages, so it is cut to fit, and what is not printable becomes '?'. */
static bool read_string(cursor *c, char word[WORD_SIZE])
{
    char quote = peek(c);
    const char *close =
        quote == '\'' || quote == '"' ? memchr(c->at + 1, quote, c->end - c->at - 1) : NULL;
    if (!close)
        return fail_expecting(c, "a string");
    int length = 0;
    for (const char *letter = c->at + 1; letter < close && length < WORD_SIZE - 1; letter++)
        word[length++] = *letter >= ' ' && *letter <= '~' ? *letter : '?';
    word[length] = '\0';
    c->at = close + 1;
    return true;
}

static bool read_length(cursor *c, int64_t *length)
{
    if (peek(c) < '0' || peek(c) > '9')
        return fail_expecting(c, "the length of an axis");
    for (*length = 0; c->at < c->end && *c->at >= '0' && *c->at <= '9'; c->at++) {
        *length = (*length * 10) + (*c->at - '0');
        if (*length > LZ_MAX_SIZE) {
            lz_fail(LZ_ERROR_SHAPE, "the shape is too large: an axis is longer than 2^56");
            return false;
        }
    }
    (void)accept(c, "L"); /* Python 2 wrote this after a long */
    return true;
}

/* ---- The three entries ---- */

static lz_dtype dtype_of_code(const char *code)
{
    for (int dtype = LZ_BOOL; dtype < LZ_DTYPE_END; dtype++) {
        char own[WORD_SIZE];
        snprintf(own, sizeof own, "%c%d", kind_letters[lz_dtypes[dtype].kind],
                 lz_dtypes[dtype].size);
        if (dtype != LZ_BFLOAT16 &&
            (strcmp(code, own) == 0 || strcmp(code, lz_dtypes[dtype].name) == 0))
            return dtype;
    }
    return strcmp(code, "?") == 0 ? LZ_BOOL : LZ_AUTO;
}

static const char *foreign_contents(const char *code)
{
    switch (code[0]) {
    case 'O':
        return "Python objects";
    case 'V':
        return "records or raw bytes";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or durations";
    default:
        return "values of an unknown type";
    }
}

static bool read_descr(cursor *c, lz_npy_header *header)
{
    if (peek(c) == '[' || peek(c) == '(') {
        lz_fail(LZ_ERROR_TYPE, "it holds records, and an array holds only numbers; save each field "
                               "as an array of its own");
        return false;
    }
    char descr[WORD_SIZE];
    if (!read_string(c, descr))
        return false;
    const char *code = descr + (descr[0] != '\0' && strchr("<>|=", descr[0]));
    header->swapped = (descr[0] == '<' || descr[0] == '>') && descr[0] != host_order;
    header->dtype = dtype_of_code(code);
    if (header->dtype == LZ_AUTO)
        lz_fail(LZ_ERROR_TYPE, "it holds %s ('%s'), for which there is no dtype",
                foreign_contents(code), descr);
    return header->dtype != LZ_AUTO;
}

static bool read_order(cursor *c, lz_npy_header *header)
{
    header->fortran_order = accept(c, "True");
    return header->fortran_order || accept(c, "False") || fail_expecting(c, "True or False");
}

static bool read_shape(cursor *c, lz_npy_header *header)
{
    if (!accept(c, "("))
        return fail_expecting(c, "a tuple");
    for (header->rank = 0; !accept(c, ")"); header->rank++) {
        int64_t length = 0;
        if (!read_length(c, &length))
            return false;
        if (header->rank == LZ_MAX_RANK) {
            lz_fail(LZ_ERROR_SHAPE, "it has more axes than the %d that an array can have",
                    LZ_MAX_RANK);
            return false;
        }
        header->shape[header->rank] = length;
        if (!accept(c, ",") && peek(c) != ')')
            return fail_expecting(c, "',' or ')'");
    }
    return lz_check_shape(header->rank, header->shape);
}

static const struct {
    const char *key;
    bool (*read)(cursor *c, lz_npy_header *header);
} entries[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};

enum { ENTRY_COUNT = sizeof entries / sizeof *entries };

static bool read_entry(cursor *c, lz_npy_header *header, bool seen[ENTRY_COUNT])
{
    char key[WORD_SIZE];
    if (!read_string(c, key))
        return false;
    for (int i = 0; i < ENTRY_COUNT; i++) {
        if (strcmp(key, entries[i].key) == 0) {
            seen[i] = true;
            return accept(c, ":") ? entries[i].read(c, header) : fail_expecting(c, "':'");
        }
    }
    lz_fail(LZ_ERROR_VALUE, "the header is malformed: it has the unknown key '%s'", key);
    return false;
}

static bool read_dict(cursor *c, lz_npy_header *header)
{
    bool seen[ENTRY_COUNT] = {false};
    if (!accept(c, "{"))
        return fail_expecting(c, "'{'");
    while (!accept(c, "}")) {
        if (!read_entry(c, header, seen))
            return false;
        if (!accept(c, ",") && peek(c) != '}')
            return fail_expecting(c, "',' or '}'");
    }
    for (int i = 0; i < ENTRY_COUNT; i++) {
        if (!seen[i]) {
            lz_fail(LZ_ERROR_VALUE, "the header is malformed: it lacks '%s'", entries[i].key);
            return false;
        }
    }
    return (peek(c) == '\0' && c->at == c->end) || fail_expecting(c, "its end");
}

/* ---- The whole ---- */

static lz_status check_magic(const unsigned char *bytes, size_t size)
{
    if (size == 0 || memcmp(bytes, magic, size < MAGIC_BYTES ? size : MAGIC_BYTES) == 0)
        return LZ_OK;
    if (size >= 2 && memcmp(bytes, "PK", 2) == 0)
        return lz_fail(LZ_ERROR_VALUE, "it is a zip archive, as .npz files are; unzip it, and load "
                                       "the .npy files inside");
    return lz_fail(LZ_ERROR_VALUE,
                   "it is not in the .npy format: it does not start with \\x93NUMPY");
}

lz_status lz_npy_header_parse(const void *data, size_t size, lz_npy_header *header)
{
    const unsigned char *bytes = data;
    *header = (lz_npy_header){.end = LENGTH_AT};
    lz_status status = check_magic(bytes, size);
    if (status != LZ_OK || size < LENGTH_AT)
        return status;
    int major = bytes[MAGIC_BYTES], minor = bytes[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return lz_fail(LZ_ERROR_VALUE, "it has format version %d.%d, not 1.0, 2.0 or 3.0", major,
                       minor);

    int dict_at = LENGTH_AT + (major == 1 ? 2 : 4);
    header->end = dict_at;
    if (size < (size_t)dict_at)
        return LZ_OK;
    for (int i = LENGTH_AT; i < dict_at; i++)
        header->end += (int64_t)bytes[i] << (8 * (i - LENGTH_AT));
    if (size < (uint64_t)header->end)
        return LZ_OK;

    const char *text = data;
    if (!read_dict(&(cursor){text, text + dict_at, text + header->end}, header))
        return lz_error_code();
    header->start = header->end;
    header->end += lz_shape_size(header->rank, header->shape) * lz_dtypes[header->dtype].size;
    header->complete = true;
    return LZ_OK;
}

size_t lz_npy_header_print(lz_dtype dtype, int rank, const int64_t *shape,
                           char text[LZ_NPY_HEADER_CAPACITY])
{
    if (dtype == LZ_BFLOAT16) {
        lz_fail(LZ_ERROR_TYPE, "the .npy format has no bfloat16; cast the array to float32, which "
                               "holds every value exactly");
        return 0;
    }
    const lz_dtype_traits *traits = &lz_dtypes[dtype];
    size_t dict_at = LENGTH_AT + 2;
    size_t length =
        dict_at + (size_t)snprintf(text + dict_at, LZ_NPY_HEADER_CAPACITY - dict_at,
                                   "{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
                                   traits->size == 1 ? '|' : host_order, kind_letters[traits->kind],
                                   traits->size, lz_shape_text(rank, shape).text);
    size_t padded = (length / ALIGNMENT + 1) * ALIGNMENT;
    memset(text + length, ' ', padded - length);
    text[padded - 1] = '\n';

    size_t dict_bytes = padded - dict_at;
    const unsigned char version_and_length[] = {1, 0, dict_bytes & 0xff, dict_bytes >> 8};
    memcpy(text, magic, MAGIC_BYTES);
    memcpy(text + MAGIC_BYTES, version_and_length, sizeof version_and_length);
    return padded;
}
