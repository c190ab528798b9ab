/* What planning and code generation know of a device. */
#ifndef LZ_IR_TARGET_H
#define LZ_IR_TARGET_H

#include "lazulite/base.h"

typedef enum lz_dialect { LZ_DIALECT_CUDA, LZ_DIALECT_OPENCL } lz_dialect;

/* Threads in a GPU's work-group, where it allows that many. Eight warps are enough to hide latency,
 * and few enough for any kernel's registers. */
enum { LZ_USUAL_GROUP = 256, LZ_LARGEST_GROUP = 1024 };

/* What CUDA lets a kernel declare. Four groups with this much fill a large multiprocessor. */
enum { LZ_MOST_SHARED_BYTES = 48 << 10 };

enum { LZ_MOST_CALLS = 32 };

typedef struct lz_target {
    lz_dialect dialect; /* of its kernels' source, which an interpreter only shows */
    bool interprets;    /* it runs kernel descriptions as they are, and compiles nothing */
    bool host_memory; /* its memory is the host's, where a single byte can be updated atomically */
    bool synchronous; /* its work has ended when the call that starts it returns */
    bool addressable; /* an lz_memory is an address that can be added to, rather than a handle */
    /* Shape loops for many small threads that cooperate. Otherwise each work item takes a
     * contiguous run of elements, and no kernel has a barrier. */
    bool gpu_loops;
    /* Its matrix library gives each result to one thread, however few the results and long the
     * sums. */
    bool gemm_needs_breadth;
    bool has_float64;
    bool has_atomics64;
    int group_size;     /* threads in a work-group: a power of two */
    int largest_group;  /* for long rows: a power of two too */
    int compute_units;  /* multiprocessors or cores */
    int shared_bytes;   /* that one work-group may declare */
    int argument_bytes; /* the most that one kernel takes */
    int buffer_arguments;
    /* What each row of its libraries' tables computes. */
    const struct lz_call_kind *calls[LZ_MOST_CALLS];
} lz_target;

#endif
