/* The description of one kernel, and the sizes that one launch of it runs with.
 *
 * A description holds only what shapes the code. Lengths, offsets, strides and scalars are
 * arguments, so one compiled kernel serves them all. */
#ifndef LZ_IR_KERNEL_H
#define LZ_IR_KERNEL_H

#include "base/hash.h"
#include "ir/dtype.h"
#include "ir/op.h"
#include "ir/target.h"

/* One more than an array has, for the shares of a split reduction. */
enum { LZ_KERNEL_RANK = LZ_MAX_RANK + 1 };

/* The loop shapes on which the planner's geometry and the generated code agree. */
enum {
    /* Without gpu_loops, the elements that a work item takes: enough to hide its overhead. */
    LZ_ITEM_RUN = 2048,
    /* The threads of a tile, each with one chunk. */
    LZ_TILE_THREADS = 256,
};

typedef enum lz_instruction_kind {
    LZ_DO_SCALAR, /* the scalar argument `slot` */
    LZ_DO_LOAD,   /* the element of access `slot` */
    LZ_DO_INDEX,  /* the position of access `slot`, which has no buffer, as int64 */
    LZ_DO_GATHER, /* (offset): the element of access `slot`, displaced; 0 at LZ_NO_OFFSET */
    LZ_DO_OP,     /* (operands) */
    LZ_DO_CHECK,  /* (value, failed, scalar): the value; where failed, sets that fault word */
    LZ_DO_REDUCE, /* (value, identity): folds the inner axes with `op` */
    LZ_DO_STORE,  /* (value) to access `slot` */
    /* (value, offset): stores (op COPY) or combines atomically, as GATHER addresses */
    LZ_DO_SCATTER,
} lz_instruction_kind;

typedef struct lz_instruction {
    uint8_t kind;
    uint8_t op;
    uint8_t dtype;
    /* Whether it runs for each point of the inner axes, rather than once for a row. A REDUCE is not
     * inner, and its operand may be either. */
    uint8_t inner;
    /* How many passes over the inner axes must end before it can run. A REDUCE of phase p is folded
     * during pass p - 1. */
    uint8_t phase;
    uint8_t arity;
    uint16_t slot;
    uint16_t operands[LZ_MAX_ARITY]; /* earlier instructions */
} lz_instruction;

static inline bool lz_writes(const lz_instruction *instruction)
{
    return instruction->kind == LZ_DO_STORE || instruction->kind == LZ_DO_SCATTER;
}

enum { LZ_NO_BUFFER = UINT16_MAX };

/* How an instruction addresses a buffer. Bit d of a mask speaks of axis d; an axis in neither mask
 * has its stride as an argument. */
typedef struct lz_access {
    uint32_t zero_axes;
    uint32_t unit_axes;
    uint32_t buffer;
} lz_access;

typedef struct lz_kernel_buffer {
    uint8_t dtype;
    uint8_t written;
} lz_kernel_buffer;

/* How a thread's `width` elements, its chunk, are taken from the last axis. */
typedef enum lz_chunking {
    /* One by one. On a GPU they lie apart, so that neighbouring threads read neighbours. */
    LZ_CHUNKS_SPACED,
    /* Where they are contiguous, as one aligned vector. The axis holds a whole number of chunks. */
    LZ_CHUNKS_WHOLE,
    /* The same, but the last may be short, so that flat arrays of any length share a kernel. */
    LZ_CHUNKS_TAILED,
} lz_chunking;

/* Everything in a description that is not a list. It has no padding, since it is hashed.
 *
 * A fused kernel runs over `outer_rank` axes (at least one), then `inner_rank` that it reduces. A
 * row is one point of the outer axes. Buffers may alias each other. Wherever a store touches what a
 * load reads, it is at the same point and the load comes first in the list; so rows are independent
 * if each runs its loads before its stores, and its inner stores after its last reduction. The
 * exception is a `sequential` kernel, which has one point and runs in the order listed. */
typedef struct lz_kernel_form {
    uint8_t routine; /* 0 for a fused kernel, else an lz_routine_id; see lz_routine_call */
    uint8_t routine_op;
    uint8_t routine_dtype;
    uint8_t fast_math;
    uint8_t outer_rank;
    uint8_t inner_rank;
    uint8_t sequential;
    /* Outer axis 0 counts shares of the inner axes. Each row reduces only its share: any fixed ones
     * that cover the inner axes once will do. Inner stores are made within the share. */
    uint8_t split;
    uint8_t checks; /* the last buffer is the device's fault words, of int32 */

    /* These shape generated code alone. */
    uint8_t width;    /* elements of the last axis that a thread takes at a time */
    uint8_t wide;     /* positions need 64 bits */
    uint8_t tiled;    /* a work-group covers a tile of the last two axes */
    uint8_t resident; /* the chunks of a row that a thread keeps between passes, or 0 */
    uint8_t chunking;

    uint16_t argument_count; /* a routine's integer arguments */
    uint16_t group_size;
    uint16_t instruction_count;
    uint16_t access_count;
    uint16_t buffer_count;
    uint16_t scalar_count;
} lz_kernel_form;

/* The chunks along a row of a tile. With aligned floats it is 128 bytes each way. Spaced ones are
 * written a few bytes at a time, and fill more sectors in longer runs. */
static inline int lz_tile_chunks(const lz_kernel_form *form)
{
    return form->chunking == LZ_CHUNKS_SPACED ? 16 : 8;
}

typedef struct lz_kernel {
    lz_digest digest; /* of all that follows */
    lz_kernel_form form;
    lz_access *accesses;
    lz_instruction *instructions;
    lz_kernel_buffer *buffers;
    uint8_t *scalar_dtypes;
} lz_kernel;

/* Copies a description, lists included, into lz_kernel_bytes of memory, and sets its digest. */
size_t lz_kernel_bytes(const lz_kernel *kernel);
lz_kernel *lz_kernel_copy_to(void *memory, const lz_kernel *kernel);

/* How many times a row goes over the inner axes; 0 if the kernel has none. */
int lz_kernel_passes(const lz_kernel *kernel);

/* ---- kernel_name.c ---- */

/* An identifier made of its ops: "mul_add_tanh_kernel". */
enum { LZ_KERNEL_NAME_SIZE = 64 };
void lz_kernel_name(const lz_kernel *kernel, char name[LZ_KERNEL_NAME_SIZE]);

/* "sum", for LZ_OP_ADD. */
const char *lz_reduction_word(int op);

/* The position of an access, in elements, is offset + sum(index[d] * strides[d]). */
typedef struct lz_map {
    int64_t offset;
    int64_t strides[LZ_KERNEL_RANK];
} lz_map;

enum { LZ_ROUTINE_ARGUMENTS = 72 };

typedef struct lz_geometry {
    int64_t groups; /* work-groups to launch, in one dimension */

    /* Of a fused kernel. No extent is 0. */
    int64_t extents[LZ_KERNEL_RANK];
    lz_map *maps;   /* one for each access */
    int lane_bits;  /* a row is shared by 1 << lane_bits threads, */
    int lane_shift; /* whose numbers in the group differ from this bit up */

    int64_t *arguments; /* of a routine */
} lz_geometry;

/* What names a piece of device memory to its backend: a pointer, a CUdeviceptr or a cl_mem. */
typedef void *lz_memory;

/* A generated kernel takes its buffers, then one struct by value, which `packed` holds. A device
 * that interprets gets `scalars` and reads the geometry instead. */
typedef struct lz_launch {
    const lz_kernel *kernel;
    const lz_geometry *geometry;
    const lz_memory *buffers;
    const lz_value *scalars;
    const void *packed;
    size_t packed_bytes;
} lz_launch;

#endif
