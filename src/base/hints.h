/* Hints for the paths that record an operator, where a call costs as much as the work. */
#ifndef LZ_BASE_HINTS_H
#define LZ_BASE_HINTS_H

/* A function whose callers should be laid out as if it were never called. */
#define LZ_COLD __attribute__((noinline, cold))

#define LZ_RARELY(condition) __builtin_expect(!!(condition), 0)

#endif
