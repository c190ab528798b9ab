/* A cache of freed blocks of one size, in front of malloc. It has no lock of its own. */
#ifndef LZ_BASE_FREE_LIST_H
#define LZ_BASE_FREE_LIST_H

#include "base/hints.h"

#include <stdlib.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LZ_ADDRESS_SANITIZER
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define LZ_ADDRESS_SANITIZER
#endif

/* Room for all that is recorded between two automatic cuts. A sanitizer must see every free. */
#ifdef LZ_ADDRESS_SANITIZER
enum { LZ_FREE_LIST_LIMIT = 0 };
#else
enum { LZ_FREE_LIST_LIMIT = 2048 };
#endif

typedef struct lz_free_list {
    void *first;
    int count;
} lz_free_list;

static inline void *lz_free_list_take(lz_free_list *list, size_t size)
{
    void **block = list->first;
    if (LZ_RARELY(!block))
        return malloc(size);
    list->first = *block;
    list->count--;
    return block;
}

static inline void lz_free_list_give(lz_free_list *list, void *block)
{
    if (LZ_RARELY(list->count >= LZ_FREE_LIST_LIMIT)) {
        free(block);
        return;
    }
    *(void **)block = list->first;
    list->first = block;
    list->count++;
}

#endif
