/* Errors. The library never prints one, and never aborts.
 *
 * A call that fails returns NULL or a status, and leaves an error on its thread. The first error
 * stays until lz_error_clear. Until then reads, lz_eval, lz_sync and lz_export fail with it too, so
 * a failed write cannot pass unseen.
 *
 * An error in data that is on the device, such as an index out of range, touches no memory outside
 * the array, and stays with the values that are made from that data: every read, save or export of
 * one fails, and no other does. A scatter skips its bad indices, and the next read of its target
 * fails, once. lz_sync also reports such an error, unless one has been reported since. */
#ifndef LAZULITE_ERROR_H
#define LAZULITE_ERROR_H

#include "base.h"

LZ_BEGIN_DECLS

typedef enum lz_status {
    LZ_OK = 0,
    LZ_ERROR_VALUE = 1,    /* an argument that makes no sense, or a write to a read-only view */
    LZ_ERROR_SHAPE = 2,    /* shapes that do not fit together, or a size past the limits */
    LZ_ERROR_AXIS = 3,     /* an axis out of range, or named twice */
    LZ_ERROR_TYPE = 4,     /* a dtype that the operation does not take */
    LZ_ERROR_INDEX = 5,    /* an index out of range, or malformed */
    LZ_ERROR_OVERFLOW = 6, /* a scalar that does not fit the array's dtype */
    LZ_ERROR_ZERO_DIVISION = 7, /* from the checked integer divisions, or lz_require */
    LZ_ERROR_MEMORY = 8,        /* out of host or device memory */
    LZ_ERROR_DEVICE = 9,        /* a missing device or library, or a driver's failure */
    LZ_ERROR_COMPILE = 10,      /* a kernel did not compile; the message has the log */
    LZ_ERROR_UNSUPPORTED = 11,  /* a valid request that this device cannot serve */
    LZ_ERROR_IO = 12,           /* a file that cannot be read or written */
    LZ_ERROR_INTERRUPTED = 13,  /* see lz_hooks */
    LZ_ERROR_LINALG = 14, /* a matrix that is not square, is singular, or has no factorisation */
} lz_status;

/* The first error on this thread, or LZ_OK. */
LZ_API lz_status lz_error_code(void);

/* Its text, which names the function and the cause; "" when there is none. It is valid on this
 * thread until lz_error_clear. */
LZ_API const char *lz_error_message(void);

LZ_API void lz_error_clear(void);

LZ_END_DECLS

#endif
