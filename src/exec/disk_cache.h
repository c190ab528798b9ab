/* Compiled kernels on disk. The cache is disposable: nothing here fails, or leaves an error. */
#ifndef LZ_EXEC_DISK_CACHE_H
#define LZ_EXEC_DISK_CACHE_H

#include "device/backend.h"

/* The key of a binary: `compiler` is lz_device_info's. */
lz_digest lz_disk_cache_key(const char *compiler, bool fast_math, const char *source);

/* False unless a whole entry with a good checksum is there. */
bool lz_disk_cache_read(lz_digest key, lz_binary *binary);

void lz_disk_cache_write(lz_digest key, const lz_binary *binary);

/* Whether what is written now can be expected to be there for the next process. */
bool lz_disk_cache_keeps(void);

#endif
