/* Arrays as text for people to read. Both functions are reads: they run what the array needs. */
#ifndef LAZULITE_PRINTING_H
#define LAZULITE_PRINTING_H

#include "error.h"

LZ_BEGIN_DECLS

/* The values in nested brackets, as NumPy prints them, with floats as "%g" gives them. An array of
 * more than 1,000 elements shows three at each end of a long axis, and only those are downloaded.
 * Free the text with lz_free. */
LZ_API char *lz_to_text(lz_array *x);

/* Writes `label`, unless it is NULL, and that text to standard output. An array with axes has its
 * dtype and shape on a line of their own. */
LZ_API lz_status lz_print(const char *label, lz_array *x);

LZ_END_DECLS

#endif
