/* What every public header needs. Programs include <lazulite.h>. */
#ifndef LAZULITE_BASE_H
#define LAZULITE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define LZ_BEGIN_DECLS extern "C" {
#define LZ_END_DECLS }
#else
#define LZ_BEGIN_DECLS
#define LZ_END_DECLS
#endif

/* A build that embeds the library in another one defines LZ_API as empty, to export nothing. */
#ifndef LZ_API
#define LZ_API __attribute__((visibility("default")))
#endif

/* The version of these headers. lz_version gives that of the library. */
#define LZ_VERSION_MAJOR 0
#define LZ_VERSION_MINOR 1
#define LZ_VERSION_PATCH 0

/* For #if: whether the headers are of this version or a later one. */
#define LZ_VERSION_AT_LEAST(major, minor, patch)                                                   \
    (LZ_VERSION_MAJOR != (major)   ? LZ_VERSION_MAJOR > (major)                                    \
     : LZ_VERSION_MINOR != (minor) ? LZ_VERSION_MINOR > (minor)                                    \
                                   : LZ_VERSION_PATCH >= (patch))

/* The most axes that an array can have. */
#define LZ_MAX_RANK 16

/* In place of a count of axes: every axis. A count of 0 is no axis, which is different. */
#define LZ_ALL_AXES (-1)

/* Each gives the two arguments of a list, its length and a pointer, as in
 * lz_zeros(device, LZ_FLOAT32, LZ_SHAPE(3, 4)). An empty list is `0, NULL`. C++ has no compound
 * literals, so it has none of these. */
#ifndef __cplusplus
#define LZ_LIST(type, ...)                                                                         \
    (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)), ((type[]){__VA_ARGS__})
#define LZ_SHAPE(...) LZ_LIST(int64_t, __VA_ARGS__)
#define LZ_AXES(...) LZ_LIST(int, __VA_ARGS__)
#define LZ_ARRAYS(...) LZ_LIST(lz_array *, __VA_ARGS__)
#define LZ_ITEMS(...) LZ_LIST(lz_index_item, __VA_ARGS__)
#endif

typedef struct lz_array lz_array;
typedef struct lz_device lz_device;

/* Options of the functions that take `flags`, joined with |. A function refuses a flag that its
 * description does not name. */
enum {
    LZ_KEEPDIMS = 1,
    LZ_SKIP_NAN = 2,
    LZ_INCLUDE_INITIAL = 4,
    LZ_DESCENDING = 8,
    LZ_SIDE_RIGHT = 16,
    LZ_ENDPOINT = 32,
    LZ_READ_ONLY = 64,
    LZ_EQUAL_NAN = 128,
    LZ_ALLOW_ALL_NAN = 256,
    LZ_IMMUTABLE = 512,
    LZ_UPPER = 1024,
    LZ_UNIT_DIAGONAL = 2048,
    LZ_FULL_MATRICES = 4096,
    LZ_HERMITIAN = 8192,
    LZ_FFT_ORTHO = 16384,
    LZ_FFT_SCALE_FORWARD = 32768,
    LZ_EVEN_BINS = 65536,
    LZ_SMALLEST = 131072,
};

#endif
