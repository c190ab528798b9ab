/* The lines and regions that work has come from. A node may outlive any profile, so they are kept
 * for the life of the process, and their number is bounded. */
#ifndef LZ_INSPECT_PROFILE_SITES_H
#define LZ_INSPECT_PROFILE_SITES_H

#include "base/site.h"

/* Of a site's text, with its terminator. A longer name loses its end, and a path its start. */
enum { LZ_SITE_TEXT_SIZE = 512 };

/* Each kind has its own quota, so that regions named by a counter cannot crowd out the lines. */
enum { LZ_MOST_LINES = 1 << 15, LZ_MOST_REGIONS = 1 << 13 };

/* Under the profiler's lock. They give LZ_NO_SITE once there are too many. */
lz_site lz_site_of_line(const char *file, int line);
lz_site lz_site_of_region(const char *name);

/* "file:line", or a region's name; NULL for LZ_NO_SITE. */
const char *lz_site_text(lz_site site);

/* Such a text, less the working folder if it starts with that. */
const char *lz_short_place(const char *place);

#endif
