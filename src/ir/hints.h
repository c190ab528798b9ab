/* Hints for the paths that record, where a call costs as much as the work. */
#ifndef LZ_IR_HINTS_H
#define LZ_IR_HINTS_H

/* All that the function calls is compiled into it, from other files too if the linker optimises, */
#define LZ_FLAT __attribute__((flatten, hot))
/* up to the functions that are marked so. */
#define LZ_APART __attribute__((noinline))

#endif
