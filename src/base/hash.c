#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

lz_digest lz_hash(const void *bytes, size_t length, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, length, seed);
    return (lz_digest){hash.low64, hash.high64};
}
