/* What interpreting costs, and when that has earned a compile. The costs are estimates from counts,
 * and decide only how soon work runs. The device's lock is held. */
#ifndef LZ_EXEC_EARNING_H
#define LZ_EXEC_EARNING_H

#include "exec/plan_cache.h"

/* Whether one work-group runs the whole step in about the time that a launch takes. */
bool lz_is_brief(const lz_bytecode *bytecode);

/* Whether waiting for its kernel costs less than interpreting it. `planned` starts as 0 for each
 * plan, and adds up what its steps would lose. */
bool lz_outlasts_compile(const lz_device *device, const lz_bytecode *bytecode, int64_t *planned);

/* Follows each run of an interpreted step. */
void lz_note_interpreted(lz_device *device, const lz_step *step, const lz_bytecode *bytecode);

/* Follows each step that waits for its kernel, because the device lacks this interpreter. */
void lz_note_absent(lz_device *device, lz_candidate *candidate, const lz_kernel *interpreter);

#endif
