/* The probes through which the library tells the profiler what it is doing. With no profile
 * running, each costs one test of a flag. None of them fails, or leaves an error. */
#ifndef LZ_RUNTIME_PROFILE_H
#define LZ_RUNTIME_PROFILE_H

#include "ir/hints.h"
#include "ir/site.h"
#include "lazulite/profile.h"
#include "runtime/backend.h"

#include <stdatomic.h>

/* Counts the stretches of time during which some profile runs, and is 0 between them. */
extern __attribute__((visibility("hidden"))) _Atomic uint32_t lz_profile_epoch;

static inline bool lz_is_profiling(void)
{
    return __builtin_expect(atomic_load_explicit(&lz_profile_epoch, memory_order_relaxed) != 0, 0);
}

/* ---- Start-up ---- */

/* Starts the profile that the "profile" option asks for, the first time that it is called. */
void lz_profile_program(void);

/* Follows the start of each device, once it is among the started ones. */
void lz_profile_device_started(void);

/* ---- Calls. These three are for use while profiling. ---- */

/* Bracket the outermost public function. The first may call the `locate` hook. */
LZ_COLD void lz_profile_enter(const char *function);
LZ_COLD void lz_profile_leave(void);

/* Where the thread's current call was made. */
LZ_COLD lz_site lz_profile_site(void);

/* ---- Phases: stretches of a thread's time that belong to one part. They nest. ---- */

typedef struct lz_phase {
    int64_t start;
    uint32_t epoch; /* 0 if no profile was running */
    lz_profile_part outer;
} lz_phase;

lz_phase lz_phase_open(lz_profile_part part);
/* Returns the time. */
int64_t lz_phase_close(lz_phase phase, const char *name);

static inline lz_phase lz_phase_begin(lz_profile_part part)
{
    return lz_is_profiling() ? lz_phase_open(part) : (lz_phase){0};
}

/* `name` lives for ever. With NULL, the trace gets no span. */
static inline void lz_phase_end(lz_phase phase, const char *name)
{
    if (phase.epoch)
        lz_phase_close(phase, name);
}

/* ---- Evaluation ---- */

struct lz_cached_plan;
struct lz_compiled;

/* While profiling, and under the device's lock: has `run` launch a step of the plan. */
typedef lz_status lz_step_runner(lz_device *device, const struct lz_cached_plan *cached, int index);
lz_status lz_profile_step(lz_device *device, struct lz_cached_plan *cached, int index,
                          lz_step_runner *run);

/* The same way: notes the plan whose kernels this thread is about to build. */
void lz_profile_missing(const lz_device *device, const struct lz_cached_plan *cached);

/* lz_programs_build, as a phase. */
lz_status lz_profile_build(lz_device *device, struct lz_compiled *list);

/* ---- Transfers and waits ---- */

/* The backend's functions of these names, which are reached through these alone. */
lz_status lz_device_upload(const lz_device *device, lz_memory to, size_t offset, const void *from,
                           size_t bytes);
lz_status lz_device_download(const lz_device *device, void *to, lz_memory from, size_t offset,
                             size_t bytes);
lz_status lz_device_synchronize(const lz_device *device);

/* An upload that was put off, and belongs to the site that asked for it, unless that is unknown. */
lz_status lz_device_upload_for(lz_site site, const lz_device *device, lz_memory to, size_t offset,
                               const void *from, size_t bytes);

/* A backend brackets each piece of an upload that it queues, */
void lz_profile_piece_begin(size_t bytes);
void lz_profile_piece_end(void);

/* and each wait for its stream that is part of another job. Such a wait belongs to a download only
 * if nothing else can be in the stream. */
lz_phase lz_profile_stall_begin(void);

static inline void lz_profile_stall_end(lz_phase phase)
{
    lz_phase_end(phase, "wait for the queue");
}

#endif
