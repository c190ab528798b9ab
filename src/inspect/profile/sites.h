/* The lines and regions that work has come from, and the functions called there. A node may outlive
 * any profile, so they are kept for the life of the process, and their number is bounded. */
#ifndef LZ_INSPECT_PROFILE_SITES_H
#define LZ_INSPECT_PROFILE_SITES_H

#include "base/site.h"

/* Of a site's text, with its terminator. A longer name loses its end, and a path its start. */
enum { LZ_SITE_TEXT_SIZE = 512 };

/* Each kind has its own quota, so that regions named by a counter cannot crowd out the lines. */
enum { LZ_MOST_LINES = 1 << 15, LZ_MOST_REGIONS = 1 << 13 };

/* A site's low bits number its place, and the rest its function. Either may be unknown. */
enum { LZ_PLACE_BITS = 16, LZ_MOST_CALLEES = 1 << 12 };

static inline lz_site lz_place_of(lz_site site)
{
    return site % (1U << LZ_PLACE_BITS);
}

/* `site`, with the place of `other` if it has none. */
static inline lz_site lz_site_or_place(lz_site site, lz_site other)
{
    return lz_place_of(site) ? site : site + lz_place_of(other);
}

/* Under the profiler's lock. They give LZ_NO_SITE once there are too many. */
lz_site lz_site_of_line(const char *file, int line);
lz_site lz_site_of_region(const char *name);

/* Under that lock too: the place of `site`, with this function unless there are too many. */
lz_site lz_site_with_call(lz_site site, const char *function);

/* "file:line", or a region's name; and the function's name. NULL if it is unknown. */
const char *lz_site_text(lz_site site);
const char *lz_site_call(lz_site site);

/* Such a text, less the working folder if it starts with that. */
const char *lz_short_place(const char *place);

#endif
