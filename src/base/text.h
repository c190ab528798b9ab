/* A growing string. Running out of memory is remembered, and later appends do nothing. */
#ifndef LZ_BASE_TEXT_H
#define LZ_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define LZ_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Starts as all zeros. */
typedef struct lz_text {
    char *data;
    size_t length, capacity;
    bool failed;
} lz_text;

void lz_text_append(lz_text *text, const char *bytes, size_t length);
void lz_text_print(lz_text *text, const char *format, ...) LZ_PRINTF(2);
void lz_text_vprint(lz_text *text, const char *format, va_list arguments);

/* Hands over the string, to be released with free; NULL if memory ran out. */
char *lz_text_finish(lz_text *text);

#endif
