/* Matrix products on the built-in device, through BLAS. */
#ifndef LZ_BACKEND_CPU_GEMM_H
#define LZ_BACKEND_CPU_GEMM_H

#include "device/backend.h"
#include "ir/gemm.h"

extern const lz_library_row lz_blas_calls[];
lz_status lz_cpu_gemm(lz_context *context, const lz_gemm_call *call,
                      const lz_gemm_operands *operands);

#endif
