/* XXH3-128, which keys every cache. */
#ifndef LZ_BASE_HASH_H
#define LZ_BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lz_digest {
    uint64_t low, high;
} lz_digest;

lz_digest lz_hash(const void *bytes, size_t length, uint64_t seed);

static inline bool lz_digest_equal(lz_digest a, lz_digest b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
