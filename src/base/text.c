#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `extra` more bytes and the terminator. */
static bool reserve(lz_text *text, size_t extra)
{
    size_t needed = text->length + extra + 1;
    if (text->failed || needed <= text->capacity)
        return !text->failed;
    size_t capacity = 2 * needed;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void lz_text_append(lz_text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length > 0)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void lz_text_vprint(lz_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    if (length < 0)
        text->failed = true;
    else if (reserve(text, (size_t)length))
        text->length +=
            (size_t)vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    va_end(again);
}

void lz_text_print(lz_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lz_text_vprint(text, format, arguments);
    va_end(arguments);
}

char *lz_text_finish(lz_text *text)
{
    lz_text_append(text, "", 0);
    char *string = text->data;
    if (text->failed) {
        free(string);
        string = NULL;
    }
    *text = (lz_text){0};
    return string;
}
