/* Hints for the paths that record an operator, where a call costs as much as the work. */
#ifndef LZ_BASE_HINTS_H
#define LZ_BASE_HINTS_H

/* All that the function calls is compiled into it, from other files too if the linker optimises, */
#define LZ_FLAT __attribute__((flatten, hot))
/* up to the functions that are marked so, whose callers are laid out as if they were never called.
 */
#define LZ_COLD __attribute__((noinline, cold))

/* The same for a function that is often called, but is too large to be compiled into each caller.
 */
#define LZ_APART __attribute__((noinline))

#define LZ_RARELY(condition) __builtin_expect(!!(condition), 0)

#endif
