#include "base/table.h"

static void link_newest(lz_table *table, lz_table_entry *entry)
{
    entry->older = table->newest;
    entry->newer = NULL;
    *(table->newest ? &table->newest->newer : &table->oldest) = entry;
    table->newest = entry;
}

static void unlink_entry(lz_table *table, const lz_table_entry *entry)
{
    *(entry->older ? &entry->older->newer : &table->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &table->newest) = entry->older;
}

lz_table_entry *lz_table_find(lz_table *table, lz_digest key)
{
    lz_table_entry *entry = table->buckets[key.low % LZ_TABLE_BUCKETS];
    while (entry && !lz_digest_equal(entry->key, key))
        entry = entry->next;
    if (entry && entry != table->newest) {
        unlink_entry(table, entry);
        link_newest(table, entry);
    }
    return entry;
}

lz_table_entry *lz_table_find_low(const lz_table *table, uint64_t low)
{
    lz_table_entry *entry = table->buckets[low % LZ_TABLE_BUCKETS];
    while (entry && entry->key.low != low)
        entry = entry->next;
    return entry;
}

void lz_table_add(lz_table *table, lz_table_entry *entry)
{
    lz_table_entry **bucket = &table->buckets[entry->key.low % LZ_TABLE_BUCKETS];
    entry->next = *bucket;
    *bucket = entry;
    link_newest(table, entry);
    table->count++;
}

void lz_table_remove(lz_table *table, lz_table_entry *entry)
{
    lz_table_entry **link = &table->buckets[entry->key.low % LZ_TABLE_BUCKETS];
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    unlink_entry(table, entry);
    table->count--;
}
