/* Running a plan on a trace. The device's lock is held throughout.
 *
 * When the backend refuses a step before any has overwritten an input, the plan is dropped and
 * nothing has changed. After that there is no way back, so the graph takes the plan's results, and
 * the steps that are left become the device's backlog. They run before anything else is launched or
 * read. No plan is evicted meanwhile, since none is looked up. */
#ifndef LZ_EXEC_RUN_H
#define LZ_EXEC_RUN_H

#include "exec/launch.h"

/* These two report a full device as lz_buffer_new does. */

/* It allocates everything before its first step, so running out of memory changes nothing. */
lz_status lz_run_plan(lz_device *device, lz_cached_plan *cached, lz_trace *trace);

/* Gives a stored node that has only its mirror a buffer too. */
lz_status lz_upload_mirror(lz_device *device, lz_node *node);

/* Before a plan or a download: lz_device_check, and then runs the backlog. After a failure, what is
 * left is still the backlog. */
lz_status lz_device_ready(lz_device *device);

#endif
