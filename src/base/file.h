/* Whole reads and writes of files. These leave no error: a failure is told by errno. */
#ifndef LZ_BASE_FILE_H
#define LZ_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* How many bytes were read, which is less than `size` only at the end of the file; or -1. */
ssize_t lz_file_read(int file, void *data, size_t size);

bool lz_file_write(int file, const void *data, size_t size);

/* Writing past the process's limit on file sizes raises a signal that ends it, so ask first. */
bool lz_file_may_hold(size_t size);

/* Gives `path` these contents, or leaves it as it was. A pipe or a device is just written to. */
bool lz_file_replace(const char *path, const void *data, size_t size);

#endif
