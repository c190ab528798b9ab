/* Putting interpreted steps on the device's stream. The device's lock is held. */
#ifndef LZ_EXEC_INTERPRET_H
#define LZ_EXEC_INTERPRET_H

#include "exec/launch.h"

/* Makes room for code, on the device and on the host. It leaves no error. */
bool lz_prepare_to_interpret(lz_device *device);

/* Sends the code of the interpreted steps that follow one another from `first` on, and brings `end`
 * back to where those end, or to where there is no more room. */
lz_status lz_send_code(lz_run *run, int first, int *end);

/* Launches the same steps, small ones together. A failure brings `end` back to the first that has
 * not run. */
lz_status lz_launch_code(lz_run *run, int first, int *end);

#endif
