/* The factorisations on the built-in device, through LAPACK. */
#ifndef LZ_BACKEND_CPU_LAPACK_H
#define LZ_BACKEND_CPU_LAPACK_H

#include "device/backend.h"

extern const lz_library_row lz_lapack_calls[];

#endif
