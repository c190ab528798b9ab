/* Finding and starting devices. */
#ifndef LZ_EXEC_STARTUP_H
#define LZ_EXEC_STARTUP_H

#include "device/device.h"

/* In the order of preference. */
enum { LZ_BACKEND_COUNT = 3 };
extern const lz_backend *const lz_backends[LZ_BACKEND_COUNT];

/* How many devices that backend has, starting none; and if none, why. `reason` may be NULL. */
int lz_backend_devices(int backend, const char **reason);

/* Each gives the device, having started it if need be, or fails. */
lz_device *lz_start_device(int backend, int number);
lz_device *lz_start_named_device(const char *name);
lz_device *lz_start_default_device(void);

/* lz_resume_after_fork. */
lz_status lz_restart_forked_devices(void);

#endif
