/* The compiled kernels of a device, by the digest of their description. */
#ifndef LZ_EXEC_KERNEL_CACHE_H
#define LZ_EXEC_KERNEL_CACHE_H

#include "exec/executor.h"

typedef struct lz_compiled {
    lz_table_entry entry;
    int references; /* from cached plans */
    lz_program *program;
    struct lz_compiled *next; /* on a list to build */
    bool from_source;
    lz_kernel *kernel;
} lz_compiled;

/* If set, it sees each kernel that a device prepares, on any thread. It is for tests. */
extern void (*lz_kernel_observer)(const lz_kernel *kernel, const lz_target *target);

/* Under the lock. Finding retains. */
lz_compiled *lz_program_find(lz_device *device, const lz_kernel *kernel);

/* Puts the kernel on `list`, unless it is there. False when out of memory. */
bool lz_program_want(lz_compiled **list, const lz_kernel *kernel);
void lz_programs_discard(lz_device *device, lz_compiled *list);

/* Without the lock. Loads or compiles the kernels of the list, side by side, and gives the device
 * those that succeed. */
lz_status lz_programs_build(lz_device *device, lz_compiled *list);

/* Under the lock. Unloads the least used, if there are too many. */
void lz_programs_trim(lz_device *device);

#endif
