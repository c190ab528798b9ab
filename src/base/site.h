/* A place in the user's program and the function called there, as the profiler numbers them. */
#ifndef LZ_BASE_SITE_H
#define LZ_BASE_SITE_H

#include <stdint.h>

typedef uint32_t lz_site;

enum { LZ_NO_SITE = 0 };

#endif
