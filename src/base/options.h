/* The options of lazulite/settings.h, as the library reads them. */
#ifndef LZ_BASE_OPTIONS_H
#define LZ_BASE_OPTIONS_H

#include "lazulite/settings.h"

typedef enum lz_option_id {
    LZ_OPTION_DEVICE,
    LZ_OPTION_FUSION,
    LZ_OPTION_SMALL_WORK,
    LZ_OPTION_FAST_MATH,
    LZ_OPTION_MEMORY_LIMIT,
    LZ_OPTION_CACHE_DIR,
    LZ_OPTION_CACHE_LIMIT,
    LZ_OPTION_COMPILE,
    LZ_OPTION_THREADS,
    LZ_OPTION_OPENCL_LOOPS,
    LZ_OPTION_CUDA_GRAPHS,
    LZ_OPTION_FALLBACK,
    LZ_OPTION_PROFILE,
    LZ_OPTION_PROFILE_SPANS,
    LZ_OPTION_COUNT
} lz_option_id;

/* The values of LZ_OPTION_SMALL_WORK. */
enum { LZ_SMALL_WORK_AUTO, LZ_SMALL_WORK_DEVICE };

/* The values of LZ_OPTION_COMPILE. */
enum { LZ_COMPILE_BACKGROUND, LZ_COMPILE_WAIT, LZ_COMPILE_NEVER };

/* The values of LZ_OPTION_OPENCL_LOOPS. */
enum { LZ_LOOPS_AUTO, LZ_LOOPS_GPU, LZ_LOOPS_CPU };

/* The values of LZ_OPTION_FALLBACK. */
enum { LZ_FALLBACK_WARN, LZ_FALLBACK_ALLOW, LZ_FALLBACK_ERROR };

enum { LZ_OPTION_TEXT_SIZE = 1024 };

/* Reads the environment, once. It fails for as long as a variable's bad value has not been replaced
 * through lz_set_option. No device starts before it has succeeded. */
lz_status lz_options_load(void);

extern _Atomic int64_t lz_option_numbers[LZ_OPTION_COUNT];

static inline int64_t lz_option_number(lz_option_id option)
{
    return lz_option_numbers[option];
}

/* It grows whenever an option is set, so that what was derived from one can be kept until then. */
extern _Atomic uint64_t lz_option_changes;

void lz_option_text(lz_option_id option, char text[LZ_OPTION_TEXT_SIZE]);

#endif
