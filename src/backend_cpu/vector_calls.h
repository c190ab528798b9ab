/* Loops that call a vector function of libmvec, for each width of vector in bytes. */
#ifndef LZ_BACKEND_CPU_VECTOR_CALLS_H
#define LZ_BACKEND_CPU_VECTOR_CALLS_H

#include "backend_cpu/loops.h"

#define LZ_VECTOR_CALL(bytes, element) lz_vector_call_##bytes##_##element

lz_map_function lz_vector_call_16_float, lz_vector_call_16_double;
lz_map_function lz_vector_call_32_float, lz_vector_call_32_double;
lz_map_function lz_vector_call_64_float, lz_vector_call_64_double;

#endif
