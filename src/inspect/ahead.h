/* Compiling the kernels that do not depend on the program before any program needs them. */
#ifndef LZ_INSPECT_AHEAD_H
#define LZ_INSPECT_AHEAD_H

#include "device/device.h"

/* Puts the usual interpreters, sorts, scans and searches in the disk cache, if the device
 * interprets and there is one. */
lz_status lz_compile_ahead(lz_device *device);

#endif
