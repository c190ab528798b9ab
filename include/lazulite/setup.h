/* What this machine offers the library, and the disk cache. The `lazulite` command shows these. */
#ifndef LAZULITE_SETUP_H
#define LAZULITE_SETUP_H

#include "error.h"

LZ_BEGIN_DECLS

/* A report for people to read: the devices and libraries found, their versions, why any is missing,
 * the cache's place and size, and the options. It starts every device and runs a small kernel
 * there. If the default device is a GPU, it also compiles into the cache the kernels that do not
 * depend on the program, which takes seconds the first time. What is wrong goes into the text and
 * leaves no error. `ready`, unless NULL, is set to whether the default device works. Free the text
 * with lz_free. */
LZ_API char *lz_setup_report(bool *ready);

/* How many compiled kernels the "cache_dir" folder holds, and their bytes. Either may be NULL. A
 * folder that does not exist holds none; one that the library cannot or will not use is an error
 * that says why. */
LZ_API lz_status lz_cache_usage(int64_t *kernels, int64_t *bytes);

/* Removes those kernels, and nothing else in the folder. Processes that use it are not harmed. */
LZ_API lz_status lz_cache_clear(void);

LZ_END_DECLS

#endif
