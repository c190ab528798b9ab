/* A group: the vertices that one kernel computes, or one vertex that runs as steps of its own.
 *
 * A group has an index space, some axes of which it may reduce. A map is a view over that space: it
 * says which element of a vertex each point needs. */
#ifndef LZ_PLAN_GROUP_H
#define LZ_PLAN_GROUP_H

#include "plan/planner.h"
#include "plan/tuning.h"

/* A vertex, as computed by one group under one map. */
typedef struct lz_member {
    lz_vertex *vertex;
    lz_view *map;
    /* For each edge to a vertex: where its elements are, and the demand for them if there is one.
     * The map of a write is that of its target. */
    lz_view *edge_maps[LZ_MAX_ARITY];
    struct lz_demand *demands[LZ_MAX_ARITY];
    bool stored;
    int value; /* its instruction */
} lz_member;

typedef enum lz_need {
    LZ_NEED_VALUES, /* under `map`, from anywhere */
    LZ_NEED_STORED, /* in memory, from an earlier group */
    LZ_NEED_TARGET, /* in memory, to be written over */
} lz_need;

/* What a group needs of a vertex. */
typedef struct lz_demand {
    struct lz_demand *next;
    lz_group *group;
    lz_need need;
    lz_view *map;      /* NULL if the group does not load it */
    int passes;        /* over the reduced axes, that wait for it */
    lz_member *member; /* that computes it there; NULL if it is loaded */
    int value;         /* the instruction that loads it */
} lz_demand;

/* A read or a write of a chain's memory. With no map, it may touch any element. */
typedef struct lz_touch {
    const lz_vertex *chain;
    lz_view *map;
    bool write;
} lz_touch;

/* A copy of what the plan makes: of a version that it then overwrites, or for a merged node. */
typedef struct lz_snapshot {
    lz_vertex *version;
    int slot;
} lz_snapshot;

/* Some arrays in memory. */
typedef struct lz_load {
    int arrays;
    double bytes;
} lz_load;

/* Whether work that waited for these would hold too much. */
static inline bool lz_is_long_wait(lz_load load)
{
    return load.arrays >= LZ_KERNEL_AWAITED_ARRAYS && load.bytes >= LZ_KERNEL_AWAITED_BYTES;
}

typedef enum lz_math { LZ_MATH_ANY, LZ_MATH_EXACT, LZ_MATH_FAST } lz_math;

struct lz_group {
    /* Deeper groups run earlier. Those of one depth do not depend on each other. */
    int depth;
    lz_group *sibling;
    lz_vertex *task;

    lz_view space; /* squeezed; its strides mean nothing */
    uint32_t reduced;
    bool split;
    bool ordered; /* it scatters, or uses what it writes, so it cannot reduce */
    lz_math math;

    lz_member **members; /* consumers first */
    int member_count;
    lz_touch *touches;
    int touch_count;
    lz_group **before; /* that must have run; the latest first */
    int before_count;
    bool listed;
    lz_snapshot *snapshots; /* of what it overwrites, taken just before it */
    int snapshot_count;
    int first_step, end_step;

    /* What it has used of a kernel's limits. A demand counts as a load until it is computed. */
    int argument_bytes, buffers, reductions;
    /* What it reads of the values that other groups store after the vertex at hand, and the last of
     * those. Then the totals of fusion.c when it was made; the first has its own results too. */
    lz_load awaited;
    const lz_vertex *last_awaited;
    lz_load stored_before, put_off_before;
    lz_load temporaries; /* what it stores, other than results */
};

/* A member that has been found to fit, before anything is changed. */
typedef struct lz_proposal {
    lz_group *group;
    lz_vertex *vertex;
    lz_view *map;
    int passes;
    lz_view space; /* which a reduction may have extended */
    uint32_t reduced;
    bool split;
    lz_view edge_maps[LZ_MAX_ARITY];
    /* When it does not fit because it reads what this write of the group overwrites. */
    lz_vertex *overlaps;
    lz_boundary refusal; /* why it does not fit */
} lz_proposal;

/* Whether `group` can compute `vertex` under `map`, `copies` times over. For a write, the map picks
 * from the elements of its value. The first member of a group always fits. */
bool lz_propose(const lz_planner *planner, lz_proposal *proposal, lz_group *group,
                lz_vertex *vertex, lz_view *map, int passes, int copies);

/* Adds the member, and its demands on its operands. */
lz_member *lz_admit(lz_planner *planner, const lz_proposal *proposal, bool stored);

/* The demand will be met by `member` rather than by a load. */
void lz_meet_demand(const lz_planner *planner, lz_demand *demand, lz_member *member);

lz_demand *lz_add_demand(lz_planner *planner, lz_vertex *vertex, lz_group *group, lz_need need,
                         lz_view *map, int passes);

void lz_run_before(lz_planner *planner, lz_group *earlier, lz_group *later);

/* `map`, with stride 0 along any axes that the group has gained since it was made. */
lz_view *lz_current_map(const lz_group *group, lz_view *map);

/* Whether the map takes each of `size` elements once: at each point, or once for each row. */
bool lz_map_covers(const lz_group *group, lz_view *map, int64_t size);

/* How many times the group evaluates what lies under the map. */
int64_t lz_map_evaluations(const lz_group *group, lz_view *map);

#endif
