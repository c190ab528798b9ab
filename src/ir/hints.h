/* Hints for the paths that record, where a call costs as much as the work. */
#ifndef LZ_IR_HINTS_H
#define LZ_IR_HINTS_H

/* All that the function calls is compiled into it, from other files too if the linker optimises, */
#define LZ_FLAT __attribute__((flatten, hot))
/* up to the functions that are marked so. */
#define LZ_APART __attribute__((noinline))
/* The same, for one whose callers should be laid out as if it were never called. */
#define LZ_COLD __attribute__((noinline, cold))

#define LZ_RARELY(condition) __builtin_expect(!!(condition), 0)

#endif
