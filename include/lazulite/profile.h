/* The profiler: where a program's time goes, and which of its lines to look at.
 *
 *     lz_profile *profile = lz_profile_start();
 *     lz_region_begin("sampler");
 *     ...
 *     lz_region_end();
 *     lz_profile_stop(profile);
 *     char *report = lz_profile_text(profile, LZ_PROFILE_REPORT);
 *     fputs(report, stderr);
 *     lz_free(report);
 *     lz_profile_free(profile);
 *
 * LAZULITE_PROFILE=1 profiles a whole program, and prints the report at exit. With a file name in
 * place of 1 it also writes the trace. */
#ifndef LAZULITE_PROFILE_H
#define LAZULITE_PROFILE_H

#include "error.h"

LZ_BEGIN_DECLS

/* ---- Profiling ---- */

typedef struct lz_profile lz_profile;

/* A profile sees every thread and device. Profiles may nest or overlap, and stopping one leaves the
 * others running. The first to start and the last to stop do the same to CUDA's profiler.
 *
 * Both run the pending work and wait for it, so that a profile holds the work that was recorded
 * within it. An error of that work is left for the read that needs it. A second stop is a no-op. */
LZ_API lz_profile *lz_profile_start(void);
LZ_API lz_status lz_profile_stop(lz_profile *profile);

/* It takes NULL, and a profile that is still running. It never waits and calls no hook. */
LZ_API void lz_profile_free(lz_profile *profile);

/* Names a stretch of this thread's work; the name is copied. Regions nest, and a name may be open
 * many times, on any threads. Each is also an NVTX range, whether or not a profile is running. */
LZ_API lz_status lz_region_begin(const char *name);
LZ_API lz_status lz_region_end(void);

/* ---- Results, of a profile that has stopped ---- */

typedef enum lz_profile_format {
    LZ_PROFILE_REPORT = 0, /* for people */
    /* The summary as one object, with the names of the members below, and lists in place of counts:
     * "parts" maps "user", "recording", ... to seconds; "devices" and "rows" are lists of objects.
     * An enumerator is its last words in lower case: "host_reads". NULL is null. */
    LZ_PROFILE_JSON = 1,
    LZ_PROFILE_TRACE = 2, /* Chrome's trace format, which Perfetto opens */
} lz_profile_format;

/* Always valid UTF-8. Free the text with lz_free. */
LZ_API char *lz_profile_text(const lz_profile *profile, lz_profile_format format);

/* Writes the same text to a file, or fails with LZ_ERROR_IO. */
LZ_API lz_status lz_profile_save(const lz_profile *profile, lz_profile_format format,
                                 const char *path);

/* What the host spends its time on. Threads that are in the library at the same moment share it. */
typedef enum lz_profile_part {
    LZ_PART_USER = 0,      /* no thread is in the library */
    LZ_PART_RECORDING = 1, /* and computing small work */
    LZ_PART_PLANNING = 2,
    LZ_PART_COMPILING = 3,
    LZ_PART_LAUNCHING = 4,
    LZ_PART_TRANSFERS = 5,
    LZ_PART_WAITING = 6, /* for the device; on "cpu", running its kernels */
    LZ_PART_SETUP = 7,   /* starting devices and loading their libraries */
} lz_profile_part;

#define LZ_PROFILE_PARTS 8

typedef enum lz_profile_bound {
    LZ_BOUND_NOTHING = 0, /* no work ran */
    LZ_BOUND_LAUNCHES = 1,
    LZ_BOUND_MEMORY = 2,
    LZ_BOUND_COMPILING = 3,
    LZ_BOUND_TRANSFERS = 4,
    LZ_BOUND_HOST_READS = 5,
    LZ_BOUND_ARITHMETIC = 6,
    LZ_BOUND_USER_CODE = 7,
    LZ_BOUND_FALLBACKS = 8,
    LZ_BOUND_HOST_OPS = 9,
} lz_profile_bound;

typedef enum lz_profile_kind {
    LZ_ROW_KERNEL = 0,
    LZ_ROW_GEMM = 1,
    LZ_ROW_COPY = 2, /* within a device */
    LZ_ROW_UPLOAD = 3,
    LZ_ROW_DOWNLOAD = 4,
    LZ_ROW_SYNC = 5,
    LZ_ROW_COMPILE = 6,
    LZ_ROW_REGION = 7,
    LZ_ROW_FALLBACK = 8, /* a host library ran it in place of the device */
    /* Work that could be avoided. These have calls and bytes; their time is in other rows. */
    LZ_ROW_PROMOTION = 9, /* float32 data was widened to match its other operand */
    LZ_ROW_RECAST = 10,   /* an array that had not changed was cast and stored again */
    LZ_ROW_REUPLOAD = 11, /* the same values were uploaded again */
    /* Small work that the host computed. `calls` counts its operations, and the time is that of the
     * library's calls that made them. */
    LZ_ROW_HOST = 12,
} lz_profile_kind;

/* The structs below belong to their profile. Later versions may add members at their ends. */

/* The totals of one piece of work from one place. */
typedef struct lz_profile_row {
    lz_profile_kind kind;
    const char *name;   /* "mul_add_tanh" */
    const char *device; /* NULL for a region or a fallback */
    /* Where it was recorded: "file:line" from the `locate` hook, else the innermost region, else
     * NULL. A kernel has the place of its last operation. */
    const char *where;
    int64_t calls;
    double seconds; /* the device's for a kernel, gemm or copy; else the host's */
    /* Of a download, a sync or a fallback: the whole of the calls, with the launches that they
     * forced and the wait for those, less any compiling. */
    double blocked_seconds;
    int64_t bytes;          /* read and written, each element counted once for a call */
    double operations;      /* an estimate of the arithmetic, in additions */
    int64_t launches_saved; /* by fusion */
    /* The function that was called at that place: "lz_var" in C, "histogram" in a binding; or NULL.
     */
    const char *call;
    int64_t float64_bytes; /* of a kernel's or a gemm's bytes: those of float64 and complex128 */
} lz_profile_row;

typedef struct lz_profile_device {
    const char *name;
    const char *description;
    double busy_seconds, idle_seconds;
    bool is_gpu;
} lz_profile_device;

typedef struct lz_profile_summary {
    double wall_seconds;
    double parts[LZ_PROFILE_PARTS]; /* seconds, which add up to the wall time */
    double timer_seconds; /* of the launching: what the profiler's own timers and hashes took */

    lz_profile_bound bound;
    const char *verdict; /* a few sentences */
    const char *where;   /* the place to look at, or NULL */

    int device_count, row_count;
    const lz_profile_device *const *devices; /* those that did some work */
    const lz_profile_row *const *rows;       /* by kind, then the longest first */

    /* What a long run left out, to keep its memory bounded. Totals still count it. */
    int64_t dropped_spans;  /* from the end of the trace; see the option "profile_spans" */
    int64_t dropped_rows;   /* calls that were put in a row named "(others)" */
    int64_t dropped_places; /* calls whose line or region was not kept */
    int64_t untimed;        /* launches for which the driver gave no time */

    /* The first of the usual causes that the verdict names: a row of a kind from LZ_ROW_FALLBACK
     * to LZ_ROW_REUPLOAD, or NULL. JSON has its kind. */
    const lz_profile_row *cause;
} lz_profile_summary;

LZ_API const lz_profile_summary *lz_profile_summarize(const lz_profile *profile);

LZ_END_DECLS

#endif
