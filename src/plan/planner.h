/* What the planner's passes share. In order:
 *
 *   vertices.c   the trace in program order, repeats merged, and writes safe to run in place
 *   faces.c      for that, the writes of boundaries that are better done as selections
 *   expand.c     and the parts of those, and of composite nodes
 *   fusion.c     which vertices are stored, and which group computes each
 *   small_results.c  which more must be stored, since they could keep large ones
 *   survivors.c  what lives on after the plan, and the copies that this takes
 *   draft.c      a group's instructions
 *   axes.c       the order of its loops
 *   schedule.c   how threads cover them
 *   describe.c   its kernel's description, and the memory and scalars of its step
 *   origins.c    what each step came from
 *   slots.c      which slots share memory */
#ifndef LZ_PLAN_PLANNER_H
#define LZ_PLAN_PLANNER_H

#include "plan/plan.h"

typedef struct lz_vertex lz_vertex;
typedef struct lz_group lz_group;

typedef struct lz_edge {
    lz_vertex *source; /* NULL for a scalar */
    lz_layout *layout;
    int scalar; /* in the trace, or from -1 down among the planner's constants */
    lz_dtype dtype;
} lz_edge;

struct lz_vertex {
    lz_node_kind kind;
    int op;
    lz_dtype dtype;
    uint32_t axes;
    uint8_t flags, facts;
    lz_layout *layout;
    int node; /* in the trace, that it is or is part of; -1 for a copy that the planner added */
    int edge_count;
    lz_edge edges[LZ_MAX_OPERANDS];
    int fault_word;      /* of a check: the scalar that has its number */
    lz_vertex **results; /* of a library call that has several: those that the plan makes */
    /* Of a write that becomes a selection, and of its condition: a bit for the face's axis. These
     * are neither merged nor counted as costly, since to store one would bring a launch back. */
    uint32_t face;

    bool wanted;          /* it must be stored, and kept */
    bool is_small_result; /* it is wanted by small_results.c */
    /* A write runs in its target's memory, so the two are versions on one chain. */
    lz_vertex *chain;        /* the first version; NULL if it is not written, and no write */
    lz_vertex *overwriter;   /* the next version */
    lz_vertex *last_version; /* of the first */
    lz_vertex *last_user;
    lz_vertex *twin;  /* with the same value, that it has given way to */
    bool is_repeated; /* another has given way to it */

    /* Of computing it from stored values, and whether that reaches a reduction. */
    int cost;
    bool after_reduction;
    /* Of a write: its operands overlap its target, so they are stored first. */
    bool isolated;

    struct lz_demand *demands;
    lz_group *group; /* that stores it */
    int slot;        /* -1 until it has one */

    /* For the outline: why its consumers do not compute it, and why none of them stores it. */
    lz_boundary refusal, apart;
    int number;
};

/* A slot, before slots.c has decided which of them share memory. */
typedef struct lz_storage {
    int64_t bytes;
    lz_dtype dtype;
    int leaf;
    lz_anchor anchor;
    bool unaligned;
    bool kept; /* its contents outlive the plan, or are not ours to overwrite */
} lz_storage;

/* The builder of plan/steps.h is the planner itself. */
struct lz_steps {
    const lz_trace *trace;
    const lz_plan_options *options;
    const lz_target *target;
    lz_arena scratch;
    lz_plan *plan;
    bool repeats_large; /* large values are computed as often as the program does */

    lz_vertex **vertices; /* operands first */
    int vertex_count;
    lz_vertex **by_node; /* NULL for a node that was merged into another, */
    lz_vertex **twins;   /* which is then here */
    bool wide;           /* some position may need 64 bits */
    lz_value *constants; /* scalars that follow from the plan's key */
    int constant_count;

    lz_group **groups; /* in the order that they run */
    int group_count;
    struct lz_snapshot *last_snapshots; /* taken after them all */
    int last_snapshot_count;

    lz_storage *storages;
    int storage_count;
    lz_step *steps;
    int step_count;
};

typedef struct lz_steps lz_planner;

void lz_plan_vertices(lz_planner *planner);
void lz_plan_fusion(lz_planner *planner);
/* True if it has made more vertices wanted, so that fusion must be planned again. */
bool lz_want_small_results(lz_planner *planner);
void lz_plan_survivors(lz_planner *planner);
void lz_plan_kernels(lz_planner *planner, const lz_group *group);
void lz_plan_origins(lz_planner *planner);
void lz_plan_slots(lz_planner *planner);

static inline const lz_value *lz_planned_scalar(const lz_planner *planner, int scalar)
{
    return scalar < 0 ? &planner->constants[-1 - scalar] : &planner->trace->scalars[scalar];
}

/* ---- vertices.c ---- */

/* A dense layout of this shape, which lasts as long as the planner. */
lz_layout *lz_scratch_layout(lz_planner *planner, const lz_view *shape);

/* ---- faces.c ---- */

/* Sets `face` in the vertices of the trace's nodes. */
void lz_find_faces(lz_planner *planner, lz_vertex *all);

/* ---- expand.c ---- */

typedef struct lz_vertex_list {
    lz_vertex **items;
    int count;
} lz_vertex_list;

/* Appends the vertex. A composite one comes after its other parts, and becomes the last of them. */
void lz_expand(lz_planner *planner, lz_vertex *vertex, lz_vertex_list *list);

/* ---- repeats.c ---- */

/* Sets `twin` and `last_user` in the vertices of the list, and leads each edge to one that stays.
 */
void lz_merge_repeats(lz_planner *planner, const lz_vertex_list *list);

/* After fusion. If the repeated values that are stored would make a pile, the size of the largest;
 * else 0. */
int64_t lz_piled_repeat_bytes(const lz_planner *planner);

/* ---- library_call.c ---- */

/* If `vertex` is another result of `call`, the CALL before it, makes it a CALL_RESULT of that one.
 * Returns the CALL that is now the last. `call` may be NULL. */
lz_vertex *lz_join_call(lz_planner *planner, lz_vertex *call, lz_vertex *vertex);

/* ---- steps.c ---- */

int lz_new_storage(lz_planner *planner, lz_dtype dtype, int64_t size);

/* The slot of a stored vertex, made on first use; -1 if it is empty. */
int lz_slot_of(lz_planner *planner, lz_vertex *vertex);

/* For steps that do not reach this node's memory through the trace's views alone, and so cannot
 * move with them. */
void lz_fix_base(lz_planner *planner, int node);

/* A step that launches no kernel of ours. */
void lz_add_plain_step(lz_planner *planner, lz_step step, const lz_use *uses, int count);
void lz_add_copy(lz_planner *planner, int to, int from);

/* `step` has its uses, its geometry and its scalars' indices, in the plan's arena. */
void lz_add_kernel(lz_planner *planner, const lz_kernel *kernel, lz_step step, int64_t work);

/* ---- draft.c ---- */

/* Copies views of one shape from a slot to another, one after another from `offset` on. */
void lz_add_slice_copies(lz_planner *planner, lz_dtype dtype, int to, int64_t offset, int from,
                         const lz_view *slices, int count);

static inline int64_t lz_vertex_bytes(const lz_vertex *vertex)
{
    return vertex->layout->size * lz_dtypes[vertex->dtype].size;
}

static inline bool lz_is_task(lz_node_kind kind)
{
    return lz_class_of(kind) == LZ_CLASS_TASK;
}

#endif
