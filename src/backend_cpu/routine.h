/* The routines of ir/routine.h, in plain C. */
#ifndef LZ_BACKEND_CPU_ROUTINE_H
#define LZ_BACKEND_CPU_ROUTINE_H

#include "ir/kernel.h"
#include "ir/routine.h"
#include "lazulite/error.h"

/* Runs a launch whose kernel is a routine, to its end. */
lz_status lz_cpu_run_routine(const lz_launch *launch);

/* A routine whose arguments give all the work to its first item. */
lz_status lz_cpu_run_item(lz_routine_id routine, int op, lz_dtype dtype, const lz_memory *buffers,
                          const void *arguments, const lz_value *scalars);

#endif
