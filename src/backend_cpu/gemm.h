/* Matrix products on the built-in device, through CBLAS. */
#ifndef LZ_BACKEND_CPU_GEMM_H
#define LZ_BACKEND_CPU_GEMM_H

#include "device/backend.h"
#include "ir/gemm.h"

int lz_cpu_libraries(lz_library libraries[LZ_MOST_LIBRARIES]);
extern const lz_library_row lz_cblas_calls[];
lz_status lz_cpu_gemm(lz_context *context, const lz_gemm_call *call,
                      const lz_gemm_operands *operands);

#endif
