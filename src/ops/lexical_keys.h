/* Rows as single keys. It runs inside a call's frame. */
#ifndef LZ_OPS_LEXICAL_KEYS_H
#define LZ_OPS_LEXICAL_KEYS_H

#include "array/record.h"

/* For a matrix with one or more rows: a vector of unsigned keys that compare as the rows do, by
 * their first elements that differ. Elements compare as they sort, so NaN equals NaN. */
lz_array *lz_lexical_keys(lz_array *rows);

#endif
