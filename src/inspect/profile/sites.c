#include "inspect/profile/sites.h"

#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUCKETS = 1 << 12 };

typedef struct entry {
    lz_digest key;
    lz_site next;
    char text[];
} entry;

/* An entry never changes or moves, so whoever has its number reads it without the lock. */
static entry *entries[1 + LZ_MOST_LINES + LZ_MOST_REGIONS + LZ_MOST_CALLEES];
_Static_assert(sizeof entries / sizeof *entries <= 1 << LZ_PLACE_BITS, "a site has two numbers");
static lz_site buckets[BUCKETS];
static int line_count, region_count, callee_count;

static lz_site find(lz_digest key)
{
    lz_site site = buckets[key.low % BUCKETS];
    while (site && !lz_digest_equal(entries[site]->key, key))
        site = entries[site]->next;
    return site;
}

static lz_site add(lz_digest key, const char *text, int *count)
{
    size_t size = strlen(text) + 1;
    entry *added = malloc(sizeof *added + size);
    if (!added)
        return LZ_NO_SITE;
    *added = (entry){key, buckets[key.low % BUCKETS]};
    memcpy(added->text, text, size);
    ++*count;
    lz_site site = (lz_site)(line_count + region_count + callee_count);
    entries[site] = added;
    buckets[key.low % BUCKETS] = site;
    return site;
}

lz_site lz_site_of_line(const char *file, int line)
{
    enum { LONGEST_PATH = LZ_SITE_TEXT_SIZE - sizeof "...:-2147483648" };
    size_t length = strlen(file);
    lz_digest key = lz_hash(file, length, (uint32_t)line);
    lz_site site = find(key);
    if (site || line_count == LZ_MOST_LINES)
        return site;
    size_t skipped = length > LONGEST_PATH ? length - LONGEST_PATH : 0;
    char text[LZ_SITE_TEXT_SIZE];
    snprintf(text, sizeof text, "%s%s:%d", skipped ? "..." : "", file + skipped, line);
    return add(key, text, &line_count);
}

/* `seed` is no line's, and keeps the kinds of name apart. */
static lz_site number_of(const char *name, uint64_t seed, int *count, int most)
{
    enum { LONGEST_NAME = LZ_SITE_TEXT_SIZE - sizeof "..." };
    size_t length = strlen(name);
    lz_digest key = lz_hash(name, length, seed);
    lz_site site = find(key);
    if (site || *count == most)
        return site;
    char text[LZ_SITE_TEXT_SIZE];
    snprintf(text, sizeof text, "%.*s%s", LONGEST_NAME, name, length > LONGEST_NAME ? "..." : "");
    return add(key, text, count);
}

lz_site lz_site_of_region(const char *name)
{
    return number_of(name, UINT64_MAX, &region_count, LZ_MOST_REGIONS);
}

lz_site lz_site_with_call(lz_site site, const char *function)
{
    lz_site callee = number_of(function, UINT64_MAX - 1, &callee_count, LZ_MOST_CALLEES);
    return lz_site_or_place(callee << LZ_PLACE_BITS, site);
}

const char *lz_site_text(lz_site site)
{
    return lz_place_of(site) ? entries[lz_place_of(site)]->text : NULL;
}

const char *lz_site_call(lz_site site)
{
    return site >> LZ_PLACE_BITS ? entries[site >> LZ_PLACE_BITS]->text : NULL;
}

const char *lz_short_place(const char *place)
{
    char folder[LZ_SITE_TEXT_SIZE];
    if (place[0] != '/' || !getcwd(folder, sizeof folder))
        return place;
    size_t length = strlen(folder);
    return strncmp(place, folder, length) == 0 && place[length] == '/' ? place + length + 1 : place;
}
