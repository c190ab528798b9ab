#include "codegen/scalar_text.h"

#include "codegen/scalar.h"
#include "ir/op_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- Finding a function's generic text ---- */

static const char cuda_text[] =
#include "cuda.inc.h"
    ;
static const char opencl_text[] =
#include "opencl.inc.h"
    ;
static const char single_dtype_text[] =
#include "single_dtype.inc.h"
    ;
static const char variates_text[] =
#include "variates.inc.h"
    ;
static const char integer_text[] =
#include "integer.inc.h"
    ;
static const char signed_text[] =
#include "signed.inc.h"
    ;
static const char unsigned_text[] =
#include "unsigned.inc.h"
    ;
static const char half_text[] =
#include "half.inc.h"
    ;
static const char float_text[] =
#include "float.inc.h"
    ;
static const char complex_text[] =
#include "complex.inc.h"
    ;
static const char complex_functions_text[] =
#include "complex_functions.inc.h"
    ;

typedef struct span {
    const char *begin, *end;
} span;

static int span_length(span text)
{
    return (int)(text.end - text.begin);
}

static bool is_word(span word, const char *text)
{
    size_t length = (size_t)span_length(word);
    return strncmp(word.begin, text, length) == 0 && text[length] == '\0';
}

/* The definition whose first line has `declarator`, with its comment. Empty if there is none. */
static span find_in(const char *text, const char *declarator)
{
    for (const char *line = strstr(text, "\nDEVICE "); line; line = strstr(line + 1, "\nDEVICE ")) {
        const char *after_type = strchr(line + strlen("\nDEVICE "), ' ') + 1;
        if (strncmp(after_type, declarator, strlen(declarator)) != 0)
            continue;
        const char *begin = line;
        while (begin[-1] != '\n' || begin[0] != '\n')
            begin--;
        return (span){begin + 1, strstr(line, "\n}\n") + strlen("\n}\n")};
    }
    return (span){text, text};
}

static span find_definition(lz_source *source, const char *name, lz_dtype dtype)
{
    static const char *const of_kind[][2] = {
        [LZ_KIND_BOOL] = {"", ""},
        [LZ_KIND_UNSIGNED] = {unsigned_text, integer_text},
        [LZ_KIND_SIGNED] = {signed_text, integer_text},
        [LZ_KIND_FLOAT] = {float_text, ""},
        [LZ_KIND_COMPLEX] = {complex_text, complex_functions_text},
    };
    const char *const *generic = of_kind[lz_dtypes[dtype].kind];
    const char *texts[] = {source->dialect == LZ_DIALECT_CUDA ? cuda_text : opencl_text,
                           single_dtype_text, lz_is_half(dtype) ? half_text : generic[0],
                           generic[1], variates_text};
    int stem = (int)(strrchr(name, '_') - name);
    const char *declarators[] = {lz_format(source, "%s(", name),
                                 lz_format(source, "FN(%.*s)(", stem, name)};
    span found = {name, name};
    for (size_t i = 0; i < 2 * sizeof texts / sizeof *texts && found.begin == found.end; i++)
        found = find_in(texts[i / 2], declarators[i % 2]);
    return found;
}

/* ---- Filling in its words ---- */

typedef struct instance {
    lz_source *source;
    lz_dtype dtype;
    const char *const *arguments; /* NULL in a function, whose a, b and c are its own */
    lz_text text;
} instance;

static void expand(instance *self, span text);

static const char *expanded(instance self, span text)
{
    expand(&self, text);
    char *owned = lz_text_finish(&self.text);
    self.source->body.failed |= !owned;
    const char *kept = lz_format(self.source, "%s", owned ? owned : "");
    free(owned);
    return kept;
}

/* A name that ends in a dtype's suffix is one of our functions. */
static const char *use_name(lz_source *source, const char *name)
{
    const char *underscore = strrchr(name, '_');
    for (lz_dtype dtype = LZ_BOOL; underscore && (int)dtype < LZ_DTYPE_END; dtype++)
        if (strcmp(underscore + 1, lz_dtypes[dtype].suffix) == 0 && lz_first_use(source, name)) {
            span definition = find_definition(source, name, dtype);
            lz_add_helper(source, expanded((instance){source, dtype}, definition));
        }
    return name;
}

static lz_dtype part_dtype(const instance *self)
{
    return lz_register_dtype(lz_real_dtype(self->dtype));
}

static int part_bits(const instance *self)
{
    return 8 * lz_dtypes[part_dtype(self)].size;
}

/* The one place that knows how the dialects name the math library's functions. */
static const char *library_name(const instance *self, span name)
{
    static const char *const approximated[] = {"exp",   "exp10", "log", "log2",
                                               "log10", "sin",   "cos"};
    bool is_cuda = self->source->dialect == LZ_DIALECT_CUDA, single = part_bits(self) == 32;
    const char *prefix = "";
    for (size_t i = 0; i < sizeof approximated / sizeof *approximated; i++)
        if (self->source->fast_math && single && self->arguments && is_word(name, approximated[i]))
            prefix = is_cuda ? "__" : "native_";
    return lz_format(self->source, "%s%.*s%s", prefix, span_length(name), name.begin,
                     is_cuda && single ? "f" : "");
}

/* NULL unless `word` is one that takes arguments. */
static const char *call_meaning(const instance *self, span word, span inside)
{
    lz_source *source = self->source;
    int length = span_length(inside);
    if (is_word(word, "FN") || is_word(word, "PART")) {
        const char *suffix = lz_dtypes[is_word(word, "FN") ? self->dtype : part_dtype(self)].suffix;
        return use_name(source, lz_format(source, "%.*s_%s", length, inside.begin, suffix));
    }
    if (is_word(word, "M"))
        return library_name(self, inside);
    if (is_word(word, "K"))
        return lz_format(source, "%.*s%s", length, inside.begin, part_bits(self) == 32 ? "f" : "");
    if (!is_word(word, "EITHER"))
        return NULL;
    const char *comma = strchr(inside.begin, ',');
    span chosen =
        part_bits(self) == 32 ? (span){inside.begin, comma} : (span){comma + 2, inside.end};
    return expanded((instance){source, self->dtype}, chosen);
}

static const char *range_end(lz_source *source, lz_dtype dtype, bool highest)
{
    int bits = 8 * lz_dtypes[dtype].size;
    bool is_signed = lz_dtypes[dtype].kind == LZ_KIND_SIGNED;
    uint64_t top = UINT64_MAX >> (64 - bits + is_signed);
    const char *suffix = bits == 64                 ? (is_signed ? "l" : "ul")
                         : bits == 32 && !is_signed ? "u"
                                                    : "";
    if (highest)
        return lz_format(source, "%" PRIu64 "%s", top, suffix);
    return is_signed ? lz_format(source, "(-%" PRIu64 "%s - 1)", top, suffix) : "0";
}

/* LZ_AUTO unless `word` names a type that the dialects spell otherwise, or must enable. */
static lz_dtype named_type(const instance *self, span word)
{
    static const struct {
        const char *name;
        lz_dtype dtype;
    } types[] = {{"uint16_t", LZ_UINT16},
                 {"uint32_t", LZ_UINT32},
                 {"uint64_t", LZ_UINT64},
                 {"int64_t", LZ_INT64},
                 {"double", LZ_FLOAT64}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (is_word(word, types[i].name))
            return types[i].dtype;
    if (is_word(word, "T"))
        return self->dtype;
    if (is_word(word, "R"))
        return part_dtype(self);
    if (is_word(word, "U"))
        return part_bits(self) == 64 ? LZ_UINT64 : LZ_UINT32;
    if (is_word(word, "WORD"))
        return lz_dtype_with(LZ_KIND_UNSIGNED, (size_t)part_bits(self) / 8);
    return LZ_AUTO;
}

static const char *word_meaning(const instance *self, span word)
{
    lz_source *source = self->source;
    if (self->arguments && span_length(word) == 1 && *word.begin >= 'a' && *word.begin <= 'c')
        return self->arguments[*word.begin - 'a'];
    lz_dtype type = named_type(self, word);
    if (type != LZ_AUTO)
        return lz_register_type(source, type);
    if (is_word(word, "BITS"))
        return lz_format(source, "%d", part_bits(self));
    if (is_word(word, "LOWEST") || is_word(word, "HIGHEST"))
        return range_end(source, self->dtype, is_word(word, "HIGHEST"));
    if (is_word(word, "LZ_NO_OFFSET"))
        return range_end(source, LZ_INT64, false);
    if (!memchr(word.begin, '_', (size_t)span_length(word)))
        return NULL;
    return use_name(source, lz_format(source, "%.*s", span_length(word), word.begin));
}

/* The word, comment or single other character that `text` starts with. */
static span next_token(const char *text)
{
    if (strncmp(text, "/*", 2) == 0)
        return (span){text, strstr(text, "*/") + 2};
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return (span){text, text + (length ? length : 1)};
}

static void expand(instance *self, span text)
{
    for (const char *at = text.begin; at < text.end;) {
        span token = next_token(at);
        at = token.end;
        const char *meaning = NULL;
        if (*at == '(') {
            span inside = {at + 1, strchr(at, ')')};
            meaning = call_meaning(self, token, inside);
            at = meaning ? inside.end + 1 : at;
        }
        if (!meaning)
            meaning = word_meaning(self, token);
        if (meaning)
            lz_text_append(&self->text, meaning, strlen(meaning));
        else
            lz_text_append(&self->text, token.begin, (size_t)span_length(token));
    }
}

const char *lz_instantiate(lz_source *source, const char *expression, lz_dtype dtype,
                           const char *const arguments[])
{
    span whole = {expression, expression + strlen(expression)};
    return expanded((instance){source, dtype, arguments}, whole);
}

void lz_add_helper(lz_source *source, const char *definition)
{
    lz_text_print(&source->helpers, "%s%s", source->helpers.length ? "\n" : "", definition);
}

void lz_use_extension(lz_source *source, const char *name)
{
    if (source->dialect == LZ_DIALECT_OPENCL && lz_first_use(source, name))
        lz_add_helper(source, lz_format(source, "#pragma OPENCL EXTENSION %s : enable\n", name));
}
