/* Running recorded work, and seeing how it would run. No program needs these to be right. */
#ifndef LAZULITE_EVALUATION_H
#define LAZULITE_EVALUATION_H

#include "error.h"

LZ_BEGIN_DECLS

/* Launches the work that these arrays need, together, and returns without waiting. Results over one
 * index space share a kernel. */
LZ_API lz_status lz_eval(int count, lz_array *const *arrays);

/* On every device in use: runs the pending values that nothing has consumed, and waits. */
LZ_API lz_status lz_sync(void);

typedef enum lz_explain_format {
    /* The steps, the reason for each boundary between them, and the source of each kernel. */
    LZ_EXPLAIN_TEXT = 0,
    /* The graph for Graphviz, grouped by kernel. */
    LZ_EXPLAIN_DOT = 1,
} lz_explain_format;

/* What lz_eval would do with these arrays, without doing it. Operations that were recorded while a
 * profile ran show their lines. Free the text with lz_free. */
LZ_API char *lz_explain(int count, lz_array *const *arrays, lz_explain_format format);

LZ_API void lz_free(void *text);

LZ_END_DECLS

#endif
