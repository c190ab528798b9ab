/* One kernel description to CUDA or OpenCL text. */
#ifndef LZ_CODEGEN_CODEGEN_H
#define LZ_CODEGEN_CODEGEN_H

#include "codegen/source.h"
#include "ir/kernel.h"

/* The text, to be released with free; NULL when out of memory. It defines the kernel that
 * lz_kernel_name names, and includes nothing. */
char *lz_generate(const lz_kernel *kernel, const lz_target *target);

/* The part of that for a routine: writes its argument struct and its kernel, called `name`. */
void lz_generate_routine(lz_source *source, const lz_kernel *kernel, const lz_target *target,
                         const char *name);
void lz_generate_interpreter(lz_source *source, const lz_kernel *kernel, const lz_target *target,
                             const char *name);

/* Defines the words that routines/README.md gives to every routine. */
void lz_define_routine_words(lz_source *source, const lz_target *target);

#endif
