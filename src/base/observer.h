/* The one table through which the lower layers tell the profiler what they are doing. With no
 * profile running, each probe costs one test. None of them fails by itself, or leaves an error. */
#ifndef LZ_BASE_OBSERVER_H
#define LZ_BASE_OBSERVER_H

#include "base/hints.h"
#include "base/site.h"
#include "lazulite/dtype.h"
#include "lazulite/profile.h"

#include <stdatomic.h>

struct lz_cached_plan;
struct lz_compiled;
struct lz_run;
struct lz_trace;

/* A stretch of a thread's time that belongs to one part. Phases nest. */
typedef struct lz_phase {
    const struct lz_observer *observer; /* NULL if no profile was running */
    int64_t start;
    uint32_t epoch;
    lz_profile_part outer;
} lz_phase;

typedef struct lz_observer {
    /* Bracket the outermost public function. The first may call the `locate` hook. */
    void (*enter)(const char *function);
    void (*leave)(void);
    /* Where the thread's current call was made. */
    lz_site (*site)(void);

    lz_phase (*open_phase)(lz_profile_part part);
    /* A wait for the stream that is part of another job. It belongs to a download only if nothing
     * else can be in the stream. */
    lz_phase (*open_stall)(void);
    /* `name` lives for ever. With NULL, the trace gets no span. */
    int64_t (*close_phase)(lz_phase phase, const char *name);

    /* Bracket a call that a host library serves. */
    void (*begin_fallback)(const char *name, lz_site site);
    void (*end_fallback)(int64_t bytes);
    /* The host computes a small operation. */
    void (*host_op)(void);
    /* A cast is being recorded; an array is being made of these values. */
    void (*cast)(const lz_device *device, lz_dtype from, lz_dtype to, int64_t elements);
    void (*host_values)(const lz_device *device, const void *data, size_t bytes);

    /* Follows the start of each device, once it is among the started ones. */
    void (*device_started)(void);

    /* These call the backend's functions of the same names. An upload that was put off belongs to
     * the site that asked for it, unless that is unknown. */
    lz_status (*upload)(const lz_device *device, void *to, size_t offset, const void *from,
                        size_t bytes, lz_site site);
    lz_status (*download)(const lz_device *device, void *to, void *from, size_t offset,
                          size_t bytes);
    lz_status (*synchronize)(const lz_device *device);
    /* Bracket each piece of an upload that a backend queues. */
    void (*begin_piece)(size_t bytes);
    void (*end_piece)(void);

    /* Under the device's lock. The first calls lz_issue_step. The second tells of the plan whose
     * kernels this thread is about to build. */
    lz_status (*step)(struct lz_run *run, int index);
    void (*missing)(const lz_device *device, const struct lz_cached_plan *cached,
                    const struct lz_trace *trace);
    /* It calls lz_programs_build. */
    lz_status (*build)(lz_device *device, struct lz_compiled *list);
} lz_observer;

/* The profiler sets it for as long as some profile runs. */
extern __attribute__((visibility("hidden"))) const lz_observer *_Atomic lz_current_observer;

static inline const lz_observer *lz_observing(void)
{
    const lz_observer *observer = atomic_load_explicit(&lz_current_observer, memory_order_relaxed);
    return LZ_RARELY(observer) ? observer : NULL;
}

static inline lz_site lz_current_site(void)
{
    const lz_observer *observer = lz_observing();
    return observer ? observer->site() : LZ_NO_SITE;
}

static inline lz_phase lz_phase_begin(lz_profile_part part)
{
    const lz_observer *observer = lz_observing();
    return observer ? observer->open_phase(part) : (lz_phase){0};
}

static inline void lz_phase_end(lz_phase phase, const char *name)
{
    if (phase.observer)
        phase.observer->close_phase(phase, name);
}

static inline lz_phase lz_stall_begin(void)
{
    const lz_observer *observer = lz_observing();
    return observer ? observer->open_stall() : (lz_phase){0};
}

static inline void lz_stall_end(lz_phase phase)
{
    lz_phase_end(phase, "wait for the queue");
}

#endif
