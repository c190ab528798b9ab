/* The header of the .npy format: a magic string, a version, a length, then a Python dict. */
#ifndef LZ_IO_NPY_HEADER_H
#define LZ_IO_NPY_HEADER_H

#include "lazulite/dtype.h"
#include "lazulite/error.h"

typedef struct lz_npy_header {
    /* Where the elements start, and where they end. Until the header is `complete`, `end` is how
     * many bytes it takes to learn more, and nothing else is set. */
    int64_t start, end;
    bool complete;

    lz_dtype dtype;
    bool swapped; /* in the other byte order than the host's */
    bool fortran_order;
    int rank;
    int64_t shape[LZ_MAX_RANK];
} lz_npy_header;

/* Reads what there is of a header in `size` bytes. Too few bytes are not a failure. */
lz_status lz_npy_header_parse(const void *data, size_t size, lz_npy_header *header);

/* Enough for the longest shape. */
enum { LZ_NPY_HEADER_CAPACITY = 512 };

/* Writes the header of a C-ordered array, and returns its length; 0 after a failure. */
size_t lz_npy_header_print(lz_dtype dtype, int rank, const int64_t *shape,
                           char text[LZ_NPY_HEADER_CAPACITY]);

#endif
