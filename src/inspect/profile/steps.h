/* What a step is called, in a profile and in an explanation. */
#ifndef LZ_INSPECT_PROFILE_STEPS_H
#define LZ_INSPECT_PROFILE_STEPS_H

#include "plan/plan.h"

/* "mul_add_tanh", or "gemm 8x(64x32 @ 32x16)". */
void lz_step_name(const lz_step *step, char name[LZ_KERNEL_NAME_SIZE]);

#endif
