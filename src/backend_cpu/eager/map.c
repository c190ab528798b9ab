/* Elementwise operations, by the loops that the "cpu" device's kernels are made of. */
#include "backend_cpu/eager/kinds.h"
#include "base/rounding.h"
#include "ir/op_table.h"

#include <stdatomic.h>

/* Elements of one pass over operands that must be copied. Its buffers stay in the first cache. */
enum { BLOCK = 8 * LZ_CHUNK };

/* The loops from operands in memory to a result in memory. Those with no `run` are left out. */
typedef struct recipe {
    lz_map_loop unpack[LZ_MAX_ARITY];
    lz_map_loop loops[3];
    int loop_count;
    bool is_direct; /* it is one loop, which can work on memory as it lies */
} recipe;

static void add_loop(recipe *r, lz_map_loop loop)
{
    if (loop.run)
        r->loops[r->loop_count++] = loop;
}

static void write_recipe(recipe *r, const lz_eager_node *node, lz_dtype from)
{
    lz_dtype to = node->result.dtype;
    *r = (recipe){0};
    bool unpacks = false;
    for (int i = 0; i < node->count; i++) {
        r->unpack[i] = lz_cpu_unpack_loop(node->operands[i].dtype);
        unpacks |= r->unpack[i].run != NULL;
    }
    if (node->op != LZ_OP_CAST) {
        lz_op_form form = lz_op_form_of(node->op, from);
        add_loop(r, lz_cpu_op_loop(node->op, form.dtype));
        if (form.rounds)
            add_loop(r, lz_cpu_cast_loop(form.dtype, to));
    } else if (from != to && lz_register_dtype(from) != to) {
        add_loop(r, lz_cpu_cast_loop(from, to));
    }
    add_loop(r, lz_cpu_pack_loop(to));
    r->is_direct = !unpacks && r->loop_count == 1;
}

/* Finding a loop takes longer than running it, so recipes are kept. A thread that meets one being
 * written makes its own in `spare`. */
static const recipe *recipe_for(const lz_eager_node *node, recipe *spare)
{
    enum { UNKNOWN, CLAIMED, KNOWN };
    static struct {
        _Atomic int state;
        recipe recipe;
    } kept[LZ_DTYPE_END][LZ_OP_END + LZ_DTYPE_END];
    lz_dtype from = node->operands[node->op == LZ_OP_WHERE].dtype;
    __auto_type entry =
        &kept[from][node->op == LZ_OP_CAST ? LZ_OP_END + (int)node->result.dtype : node->op];
    int state = entry->state;
    if (state == KNOWN)
        return &entry->recipe;
    write_recipe(spare, node, from);
    if (state == UNKNOWN && atomic_compare_exchange_strong(&entry->state, &state, CLAIMED)) {
        entry->recipe = *spare;
        entry->state = KNOWN;
    }
    return spare;
}

static const lz_value zeros[LZ_CHUNK];
static const lz_run nothing = {zeros, 0};

typedef struct pass {
    const recipe *recipe;
    int count;
    size_t result_size;
    lz_walk walks[LZ_MAX_ARITY];
    lz_run runs[LZ_MAX_ARITY];
    _Alignas(LZ_CACHE_LINE) lz_value operands[LZ_MAX_ARITY][BLOCK], results[2][BLOCK];
} pass;

/* The next elements of an operand as a run of its registers. */
static void load(pass *p, int i, int64_t count)
{
    lz_walk *walk = &p->walks[i];
    const lz_map_loop *unpack = &p->recipe->unpack[i];
    void *stored = unpack->run ? p->results[0] : p->operands[i];
    if (lz_walk_is_uniform(walk)) {
        lz_cpu_fill(stored, walk->at, LZ_CHUNK, (size_t)walk->element_size);
        count = 1;
    } else if (lz_walk_is_dense(walk) && count % LZ_CHUNK == 0) {
        stored = walk->at;
        walk->at += count * walk->element_size;
    } else {
        lz_walk_read(walk, stored, count);
        lz_cpu_pad(stored, (size_t)count, (size_t)walk->element_size);
    }
    p->runs[i] = (lz_run){stored, lz_walk_is_uniform(walk) ? 0 : LZ_CHUNK};
    if (unpack->run) {
        unpack->run(p->operands[i], &p->runs[i], &nothing, &nothing, (size_t)count, unpack);
        p->runs[i].data = p->operands[i];
    }
}

static void run_block(pass *p, char *result, int64_t count)
{
    for (int i = 0; i < p->count; i++)
        if (!lz_walk_is_uniform(&p->walks[i]))
            load(p, i, count);
    lz_run value = p->runs[0];
    for (int i = 0; i < p->recipe->loop_count; i++) {
        const lz_map_loop *loop = &p->recipe->loops[i];
        bool lands = i + 1 == p->recipe->loop_count && count % LZ_CHUNK == 0;
        void *to = lands ? (void *)result : p->results[i % 2];
        loop->run(to, &value, &p->runs[1], &p->runs[2], (size_t)count, loop);
        value = (lz_run){to, LZ_CHUNK};
    }
    if (value.step == 0)
        lz_cpu_fill(result, value.data, (size_t)count, p->result_size);
    else if (value.data != result)
        memcpy(result, value.data, (size_t)count * p->result_size);
}

/* For `size` of at least a chunk. The last chunk is moved back to end with the elements, so it
 * computes some of them again, to the same bits. */
static void run_in_place(pass *p, char *result, int64_t size)
{
    const lz_map_loop *loop = p->recipe->loops;
    for (int64_t first = 0, count = size - (size % LZ_CHUNK);; count = LZ_CHUNK) {
        for (int i = 0; i < p->count; i++)
            if (lz_walk_is_dense(&p->walks[i]))
                p->runs[i] =
                    (lz_run){p->walks[i].at + (first * p->walks[i].element_size), LZ_CHUNK};
        loop->run(result + ((size_t)first * p->result_size), &p->runs[0], &p->runs[1], &p->runs[2],
                  (size_t)count, loop);
        if (first + count == size)
            return;
        first = size - LZ_CHUNK;
    }
}

static void apply(const lz_eager_node *node)
{
    recipe spare;
    pass p;
    p.recipe = recipe_for(node, &spare);
    p.count = node->count;
    p.result_size = lz_dtypes[node->result.dtype].size;
    p.runs[0] = p.runs[1] = p.runs[2] = nothing;
    bool is_direct = p.recipe->is_direct && node->size >= LZ_CHUNK;
    for (int i = 0; i < p.count; i++) {
        lz_walk_begin(&p.walks[i], &node->operands[i], node->result.view);
        if (lz_walk_is_uniform(&p.walks[i]))
            load(&p, i, 1);
        else
            is_direct &= lz_walk_is_dense(&p.walks[i]);
    }
    if (is_direct) {
        run_in_place(&p, node->result.data, node->size);
        return;
    }
    for (int64_t done = 0; done < node->size; done += BLOCK)
        run_block(&p, node->result.data + ((size_t)done * p.result_size),
                  lz_lesser(BLOCK, node->size - done));
}

lz_status lz_eager_map(const lz_eager_node *node)
{
    const lz_host_array *x = &node->operands[0];
    if (node->op != LZ_OP_COPY && node->op != LZ_OP_BITCAST) {
        apply(node);
        return LZ_OK;
    }
    lz_walk walk;
    lz_walk_begin(&walk, x, node->result.view);
    lz_walk_read(&walk, node->result.data, node->size);
    /* Any byte but 0 is true, and a kernel that copies it makes it 1. */
    if (x->dtype == LZ_BOOL || node->result.dtype == LZ_BOOL)
        for (char *at = node->result.data, *end = at + node->size; at < end; at++)
            *at = (char)(*at != 0);
    return LZ_OK;
}

void *lz_room_allocate(lz_room *room, int64_t bytes)
{
    if (!(room->allocated = malloc((size_t)bytes)))
        lz_fail_host_memory();
    return room->allocated;
}

const void *lz_dense_elements(const lz_host_array *x, const lz_view *shape, int64_t count,
                              lz_dtype dtype, lz_room *room)
{
    lz_walk walk;
    lz_walk_begin(&walk, x, shape);
    if (x->dtype == dtype && dtype != LZ_BOOL && (count == 1 || lz_walk_is_dense(&walk)))
        return walk.at;
    lz_eager_node copy;
    copy.op = x->dtype == dtype ? LZ_OP_COPY : LZ_OP_CAST;
    copy.size = count;
    copy.result = (lz_host_array){lz_room_take(room, count * lz_dtypes[dtype].size), shape, dtype};
    copy.count = 1;
    copy.operands[0] = *x;
    if (copy.result.data)
        lz_eager_map(&copy);
    return copy.result.data;
}

lz_status lz_eager_iota(const lz_eager_node *node)
{
    int64_t *positions = (int64_t *)node->result.data;
    for (int64_t i = 0, size = node->size; i < size; i++)
        positions[i] = i;
    return LZ_OK;
}

lz_status lz_eager_check(const lz_eager_node *node)
{
    LZ_ROOM(room);
    const void *failed =
        lz_dense_elements(&node->operands[1], node->result.view, node->size, LZ_BOOL, &room);
    if (!failed)
        return LZ_ERROR_MEMORY;
    if (memchr(failed, 1, (size_t)node->size)) {
        uint64_t message = lz_value_load(node->operands[2].data, LZ_UINT64).u64;
        return lz_fail((lz_status)node->op, "%s", (const char *)(uintptr_t)message);
    }
    lz_eager_node copy = *node;
    copy.op = LZ_OP_COPY;
    return lz_eager_map(&copy);
}
