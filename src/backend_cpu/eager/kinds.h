/* What the files of this folder share. */
#ifndef LZ_BACKEND_CPU_EAGER_KINDS_H
#define LZ_BACKEND_CPU_EAGER_KINDS_H

#include "backend_cpu/eager/eager.h"
#include "backend_cpu/moves.h"
#include "base/error.h"

#include <stdlib.h>

lz_eager_function lz_eager_map, lz_eager_update, lz_eager_iota, lz_eager_check;
lz_eager_function lz_eager_reduce, lz_eager_locate;
lz_eager_function lz_eager_gather, lz_eager_take, lz_eager_scatter;
lz_eager_function lz_eager_scan, lz_eager_sort, lz_eager_search, lz_eager_gemm;
lz_eager_function lz_eager_tally, lz_eager_correlate;

static inline char *lz_first_element(const lz_host_array *x)
{
    return x->data + (x->view->offset * lz_dtypes[x->dtype].size);
}

/* ---- walk.c ---- */

/* Goes through an array in C order. The axes are merged, and listed from the fastest. */
typedef struct lz_walk {
    char *at;
    int64_t element_size;
    int rank; /* at least 1 */
    struct {
        int64_t length, stride, index;
    } axes[LZ_MAX_RANK + 1];
} lz_walk;

/* `x` is broadcast to `shape`. */
void lz_walk_begin(lz_walk *walk, const lz_host_array *x, const lz_view *shape);

static inline bool lz_walk_is_dense(const lz_walk *walk)
{
    return walk->rank == 1 && walk->axes[0].stride == 1;
}

static inline bool lz_walk_is_uniform(const lz_walk *walk)
{
    return walk->rank == 1 && walk->axes[0].stride == 0;
}

/* Copy the next `count` elements to or from consecutive ones. */
void lz_walk_read(lz_walk *walk, void *to, int64_t count);
void lz_walk_write(lz_walk *walk, const void *from, int64_t count);

/* Whether the addresses that the two views span meet. */
bool lz_may_overlap(const lz_host_array *a, const lz_host_array *b);

/* ---- Temporary memory: on the stack if it is little ---- */

typedef struct lz_room {
    void *allocated;
    lz_value little[128];
} lz_room;

static inline void lz_room_free(lz_room *room)
{
    free(room->allocated);
}

#define LZ_ROOM(name)                                                                              \
    __attribute__((cleanup(lz_room_free))) lz_room name;                                           \
    (name).allocated = NULL

void *lz_room_allocate(lz_room *room, int64_t bytes);

/* Once for a room. NULL, with the error, when out of memory. */
static inline void *lz_room_take(lz_room *room, int64_t bytes)
{
    if (bytes <= (int64_t)sizeof room->little)
        return room->little;
    return lz_room_allocate(room, bytes);
}

/* ---- map.c ---- */

/* The `count` elements of `x`, broadcast to `shape`, in C order as `dtype`, with bools as 0 and 1.
 * They are where they lay if they were so already, else in `room`. NULL when out of memory. */
const void *lz_dense_elements(const lz_host_array *x, const lz_view *shape, int64_t count,
                              lz_dtype dtype, lz_room *room);

#endif
