#include "inspect/profile/quote.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { REPLACEMENT = 0xFFFD, MOST_BYTES_OF_ONE = sizeof "\\\\u0000" };

/* Gives the length of the character at `bytes`. A byte that starts none is a REPLACEMENT. */
static int decode(const unsigned char *bytes, uint32_t *character)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    *character = REPLACEMENT;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 1;
    int length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3F);
    }
    if (value < least_of_length[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 1;
    *character = value;
    return length;
}

/* The two separators end a line for some readers, and XML has no room for the last two. */
static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7F && character < 0xA0) || character == 0x2028 ||
           character == 0x2029 || character == 0xFFFE || character == 0xFFFF;
}

/* NULL if the character needs no spelling of its own. */
static const char *spelling(uint32_t character, lz_quoting quoting)
{
    switch (character) {
    case '\n':
        return quoting == LZ_FOR_DOT ? "\\\\n" : "\\n";
    case '"':
        return quoting == LZ_FOR_TERMINAL ? NULL : "\\\"";
    case '\\':
        return quoting == LZ_FOR_TERMINAL ? NULL : "\\\\";
    case '&':
        return quoting == LZ_FOR_DOT ? "&amp;" : NULL;
    case REPLACEMENT:
        return "\xEF\xBF\xBD";
    default:
        return NULL;
    }
}

lz_quoted lz_quote(const char *text, lz_quoting quoting)
{
    lz_quoted quoted;
    char *to = quoted.text;
    const char *last = quoted.text + sizeof quoted.text - MOST_BYTES_OF_ONE;
    while (*text && to <= last) {
        uint32_t character;
        int length = decode((const unsigned char *)text, &character);
        const char *spelled = spelling(character, quoting);
        if (spelled)
            to = stpcpy(to, spelled);
        else if (is_control(character))
            to += snprintf(to, MOST_BYTES_OF_ONE, "%s\\u%04x", quoting == LZ_FOR_DOT ? "\\" : "",
                           (unsigned)(uint16_t)character);
        else
            to = mempcpy(to, text, (size_t)length);
        text += length;
    }
    *to = '\0';
    return quoted;
}
