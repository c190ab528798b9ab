/* A table of entries by digest, in the order of their last use. It owns none of them, and has no
 * lock of its own. */
#ifndef LZ_BASE_TABLE_H
#define LZ_BASE_TABLE_H

#include "base/hash.h"

/* The first member of whatever is put in a table. */
typedef struct lz_table_entry {
    lz_digest key;
    struct lz_table_entry *next, *older, *newer;
} lz_table_entry;

/* The caches hold about this many entries at most, so the table never needs to grow. */
enum { LZ_TABLE_BUCKETS = 4096 };

typedef struct lz_table {
    lz_table_entry *buckets[LZ_TABLE_BUCKETS];
    lz_table_entry *oldest, *newest;
    int count;
} lz_table;

/* Finding an entry counts as using it. */
lz_table_entry *lz_table_find(lz_table *table, lz_digest key);

/* By half of a key, which is enough for a hint. */
lz_table_entry *lz_table_find_low(const lz_table *table, uint64_t low);

void lz_table_add(lz_table *table, lz_table_entry *entry);
void lz_table_remove(lz_table *table, lz_table_entry *entry);

#endif
