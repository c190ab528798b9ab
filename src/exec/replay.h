/* A plan that keeps running on the same buffers is recorded once its kernels are all compiled, and
 * then replayed by one call of the driver. The device's lock is held throughout. */
#ifndef LZ_EXEC_REPLAY_H
#define LZ_EXEC_REPLAY_H

#include "exec/launch.h"

/* Queues all steps of a plan that has its buffers, or none and returns false, with no error. */
bool lz_try_replay(lz_run *run);

/* For a plan that is being dropped. */
void lz_forget_replays(lz_device *device, const lz_cached_plan *cached);

#endif
