/* Choosing what runs each step of a plan: its compiled kernel, or the interpreter. The two give the
 * same bits, so the choice may follow the disk cache and the background. The device's lock is held
 * throughout. */
#ifndef LZ_EXEC_BINDING_H
#define LZ_EXEC_BINDING_H

#include "base/options.h"
#include "exec/plan_cache.h"

/* The option "compile", where the device has the interpreter; else it waits. */
int64_t lz_compile_mode(const lz_device *device);

/* False once every step has its compiled kernel, and may go on using it. */
static inline bool lz_needs_binding(const lz_cached_plan *cached)
{
    return !cached->ready || lz_option_number(LZ_OPTION_COMPILE) == LZ_COMPILE_NEVER;
}

/* Gives each step a program, and lists what must be built before all can have one. False when out
 * of memory. */
bool lz_plan_bind(lz_device *device, const lz_trace *trace, lz_cached_plan *cached,
                  lz_compiled **missing);

#endif
