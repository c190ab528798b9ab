/* Keeping the user's text as text, in whatever it is written into. */
#ifndef LZ_INSPECT_PROFILE_QUOTE_H
#define LZ_INSPECT_PROFILE_QUOTE_H

#include "inspect/profile/sites.h"

typedef enum lz_quoting {
    LZ_FOR_TERMINAL, /* on one line, with control characters spelled out */
    LZ_FOR_JSON,     /* inside a string */
    LZ_FOR_DOT,      /* inside a quoted label, which then shows what a terminal would */
} lz_quoting;

typedef struct lz_quoted {
    char text[LZ_SITE_TEXT_SIZE * sizeof "\\\\u0000"];
} lz_quoted;

/* Valid UTF-8, in which each byte that was not is U+FFFD. Any text of a site's length fits. */
lz_quoted lz_quote(const char *text, lz_quoting quoting);

#endif
