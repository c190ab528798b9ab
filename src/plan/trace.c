#include "plan/trace.h"

#include "base/rounding.h"
#include "ir/op.h"
#include "plan/history.h"
#include "plan/tuning.h"

struct lz_trace_frame {
    lz_node *node;
    int next_operand;
};

/* A word, a digest and an offset for the node and for each operand, and room for its facts. */
enum { WORDS_PER_NODE = 5 + (4 * LZ_MAX_OPERANDS), FIRST_CAPACITY = 64 };

#define RESIZE(list, count) resize((void **)&(list), sizeof *(list) * (size_t)(count))

static bool resize(void **list, size_t bytes)
{
    void *larger = realloc(*list, bytes);
    if (larger)
        *list = larger;
    return larger != NULL;
}

static bool grow(lz_trace *trace)
{
    size_t capacity = trace->capacity ? 2 * (size_t)trace->capacity : FIRST_CAPACITY;
    if (capacity > INT32_MAX / WORDS_PER_NODE || !RESIZE(trace->entries, capacity) ||
        !RESIZE(trace->stack, capacity) || !RESIZE(trace->leaves, capacity) ||
        !RESIZE(trace->scalars, capacity * LZ_MAX_OPERANDS) ||
        !RESIZE(trace->words, capacity * WORDS_PER_NODE))
        return false;
    trace->capacity = (int)capacity;
    return true;
}

bool lz_trace_add_root(lz_trace *trace, lz_node *node)
{
    if (trace->root_count == trace->root_capacity) {
        int capacity = trace->root_capacity ? 2 * trace->root_capacity : FIRST_CAPACITY;
        if (!RESIZE(trace->roots, capacity))
            return false;
        trace->root_capacity = capacity;
    }
    trace->roots[trace->root_count++] = node;
    return true;
}

/* Constants and ranges are free to compute, so they are never worth keeping. */
static bool is_loop_state(const lz_node *node, const lz_node *consumer)
{
    if (!(node->flags & LZ_NODE_COMPUTED) || (consumer->flags & LZ_NODE_COMPUTED))
        return false;
    return node->operand_count > 0 && !lz_is_fill(node);
}

/* The ends of the trace's lists are kept here, where the compiler can hold them in registers. */
typedef struct walk {
    lz_trace_entry *entries;
    int count;
    uint64_t *word;
    lz_value *scalar;
    lz_layout *layout; /* the last that was written */
    bool has_offsets, has_loop_state;
} walk;

/* Most of a graph has one layout, so each is written only where it differs from the last. */
static inline void write_word(walk *w, uint64_t word, lz_layout *layout)
{
    *w->word++ = word << 1;
    if (layout == w->layout)
        return;
    lz_digest digest = layout->hashed ? layout->digest : lz_layout_hash(layout);
    if (!w->layout || !lz_digest_equal(digest, w->layout->digest)) {
        w->word[-1] |= 1;
        *w->word++ = digest.low;
        *w->word++ = digest.high;
    }
    w->layout = layout;
}

static inline void append(walk *w, lz_node *node)
{
    node->index = w->count++;
    w->entries[node->index] = (lz_trace_entry){.node = node};
    uint64_t flags = node->flags & ~(unsigned)(LZ_NODE_COMPUTED | LZ_NODE_FRESH);
    int operand_count = node->operand_count;
    write_word(w,
               node->kind | (uint64_t)node->op << 8 | (uint64_t)node->dtype << 16 | flags << 24 |
                   (uint64_t)operand_count << 32 | (uint64_t)node->axes << 40,
               node->layout);
    for (int i = 0; i < operand_count; i++) {
        const lz_operand *operand = &node->operands[i];
        if (!operand->node) {
            *w->word++ = (uint64_t)node->scalar_dtypes[i] << 1;
            *w->scalar++ = operand->scalar;
            continue;
        }
        lz_trace_entry *source = &w->entries[operand->node->index];
        source->uses++;
        if (is_loop_state(operand->node, node)) {
            source->facts |= LZ_TRACE_LOOP_STATE;
            w->has_loop_state = true;
        }
        bool has_offset = operand->layout->view.offset != 0;
        w->has_offsets |= has_offset;
        write_word(w, (uint64_t)operand->node->index << 8 | (uint64_t)has_offset << 7,
                   operand->layout);
    }
    if (lz_is_check(node))
        *w->scalar++ = (lz_value){0};
}

static walk resume(const lz_trace *trace, lz_layout *layout)
{
    return (walk){trace->entries,
                  trace->count,
                  trace->words + trace->word_count,
                  trace->scalars + trace->scalar_count,
                  layout,
                  trace->has_offsets,
                  trace->has_loop_state};
}

static void suspend(lz_trace *trace, const walk *w)
{
    trace->count = w->count;
    trace->has_offsets = w->has_offsets;
    trace->has_loop_state = w->has_loop_state;
    trace->word_count = (int)(w->word - trace->words);
    trace->scalar_count = (int)(w->scalar - trace->scalars);
}

/* A frame holds a node whose operands from `next_operand` on are still to be seen. */
static bool walk_from(lz_trace *trace, lz_node *node, uint64_t stamp)
{
    if (trace->count == trace->capacity && !grow(trace))
        return false;
    walk w = resume(trace, NULL);
    int depth = 0, next = 0;
    node->visit = stamp;
    for (;;) {
        lz_node *source = NULL;
        while (next < node->operand_count && (!source || source->visit == stamp))
            source = node->operands[next++].node;
        if (source && source->visit != stamp) {
            if (w.count + depth + 1 == trace->capacity) {
                suspend(trace, &w);
                if (!grow(trace))
                    return false;
                w = resume(trace, w.layout);
            }
            trace->stack[depth++] = (struct lz_trace_frame){node, next};
            source->visit = stamp;
            node = source;
            next = 0;
            continue;
        }
        append(&w, node);
        if (depth == 0)
            break;
        node = trace->stack[--depth].node;
        next = trace->stack[depth].next_operand;
    }
    suspend(trace, &w);
    return true;
}

static uint8_t facts_of(const lz_trace_entry *entry, const lz_graph *graph)
{
    const lz_node *node = entry->node;
    uint8_t facts = node->references > entry->uses ? LZ_TRACE_HELD : 0;
    if (node->kind == LZ_NODE_STORED) {
        if (node->contents.buffer)
            facts |= graph->buffer_facts(node->contents.buffer);
        if (node->contents.saved_bytes >= lz_node_bytes(node))
            facts |= LZ_TRACE_SAVED_ENOUGH;
    }
    return facts;
}

static int compare_newest_first(const void *a, const void *b)
{
    uint64_t x = ((const struct lz_trace_frame *)a)->node->serial;
    uint64_t y = ((const struct lz_trace_frame *)b)->node->serial;
    return (x < y) - (x > y);
}

/* A loop's state takes the place of the stored values that it is made from. Much more than that is
 * the temporaries of many steps, so only the newest are kept. A table of data counts as one value.
 */
static void keep_newest_loop_state(lz_trace *trace)
{
    struct lz_trace_frame *large = trace->stack;
    size_t count = 0;
    int64_t largest = 0;
    for (int i = 0; i < trace->count; i++) {
        lz_node *node = trace->entries[i].node;
        if ((trace->entries[i].facts & LZ_TRACE_LOOP_STATE) &&
            lz_node_bytes(node) >= LZ_LARGE_BYTES) {
            large[count++].node = node;
            largest = lz_larger(largest, lz_node_bytes(node));
        }
    }
    double added = 0;
    for (int i = 0; i < trace->count; i++)
        if (trace->entries[i].node->kind == LZ_NODE_STORED)
            added -= (double)lz_lesser(lz_node_bytes(trace->entries[i].node), largest);
    qsort(large, count, sizeof *large, compare_newest_first);
    for (size_t i = 0; i < count; i++) {
        added += (double)lz_node_bytes(large[i].node);
        if (lz_is_pile(added, (double)largest))
            trace->entries[large[i].node->index].facts &= ~LZ_TRACE_LOOP_STATE;
    }
}

/* Sets the base of each stored node to the offset of its first view, or below 0 if it cannot move.
 * `leaves` gets the stored node that each entry is a version of, or -1. */
static void find_bases(lz_trace *trace)
{
    for (int i = 0; i < trace->count; i++) {
        const lz_node *node = trace->entries[i].node;
        /* A kernel's positions are narrow or wide by the offsets that it was planned with. */
        bool may_move = node->kind == LZ_NODE_STORED && node->layout->size <= LZ_NARROW_LIMIT;
        if (lz_is_write(node->kind))
            trace->leaves[i] = trace->leaves[node->operands[0].node->index];
        else
            trace->leaves[i] = may_move ? i : -1;
        for (int k = 0; k < node->operand_count; k++) {
            const lz_operand *operand = &node->operands[k];
            int leaf = operand->node ? trace->leaves[operand->node->index] : -1;
            if (leaf >= 0 && operand->layout->view.offset <= 0)
                trace->entries[leaf].base = -1;
            else if (leaf >= 0 && trace->entries[leaf].base == 0)
                trace->entries[leaf].base = operand->layout->view.offset;
        }
    }
}

/* Of a base itself, the planner reads only whether it keeps vectors aligned. */
static void write_offsets(lz_trace *trace)
{
    uint64_t *word = trace->words + trace->word_count;
    for (int i = 0; i < trace->count; i++) {
        lz_trace_entry *entry = &trace->entries[i];
        const lz_node *node = entry->node;
        int leaf = trace->leaves[i];
        entry->base = leaf >= 0 && trace->entries[leaf].base > 0 ? trace->entries[leaf].base : 0;
        if (leaf == i && entry->base > 0) {
            *word++ = (uint64_t)(entry->base * lz_dtypes[node->dtype].size % LZ_VECTOR_BYTES);
            trace->bases = lz_hash(&entry->base, sizeof entry->base, trace->bases).low;
        }
        for (int k = 0; k < node->operand_count; k++) {
            const lz_operand *operand = &node->operands[k];
            if (operand->node && operand->layout->view.offset != 0)
                *word++ = (uint64_t)(operand->layout->view.offset -
                                     trace->entries[operand->node->index].base);
        }
    }
    trace->word_count = (int)(word - trace->words);
}

bool lz_trace_walk(lz_trace *trace, lz_graph *graph)
{
    uint64_t stamp = ++graph->visit;
    trace->count = trace->scalar_count = trace->word_count = 0;
    trace->has_offsets = trace->has_loop_state = trace->has_writes = trace->has_taints = false;
    trace->bases = 0;
    trace->rebuilt_bytes = 0;
    for (int i = 0; i < trace->root_count; i++) {
        lz_node *root = trace->roots[i];
        if (root->kind != LZ_NODE_STORED && root->visit != stamp && !walk_from(trace, root, stamp))
            return false;
    }
    if (trace->count == 0)
        return true;
    for (int i = 0; i < trace->root_count; i++)
        if (trace->roots[i]->visit == stamp)
            trace->entries[trace->roots[i]->index].facts |= LZ_TRACE_ROOT;

    if (trace->has_loop_state)
        keep_newest_loop_state(trace);
    if (trace->has_offsets) {
        find_bases(trace);
        write_offsets(trace);
    }
    uint8_t *facts = (uint8_t *)(trace->words + trace->word_count);
    bool has_writes = false, has_taints = false;
    for (lz_trace_entry *entry = trace->entries, *end = entry + trace->count; entry < end;
         entry++) {
        *facts++ = entry->facts |= facts_of(entry, graph);
        if (entry->node->kind == LZ_NODE_MAP) /* as most are */
            continue;
        has_writes |= lz_is_write(entry->node->kind);
        has_taints |= lz_may_taint(entry->node);
    }
    trace->has_taints = has_taints;
    trace->has_writes = has_writes;
    trace->key = lz_hash(trace->words, (size_t)(facts - (uint8_t *)trace->words), 0);
    return true;
}

uint64_t lz_trace_graph(const lz_trace *trace)
{
    uint64_t hash = lz_hash(trace->words, (size_t)trace->word_count * sizeof *trace->words, 0).low;
    for (int i = 0; i < trace->count; i++) {
        int32_t record[] = {i, trace->entries[i].facts & ~LZ_TRACE_HELD};
        if (record[1])
            hash = lz_hash(record, sizeof record, hash).low;
    }
    return hash;
}

uint64_t lz_trace_structure(const lz_trace *trace)
{
    uint64_t hash = 0;
    for (int i = 0; i < trace->count; i++) {
        const lz_node *node = trace->entries[i].node;
        int32_t record[1 + LZ_MAX_OPERANDS] = {node->kind | node->op << 8 | node->dtype << 16 |
                                               (node->flags & LZ_NODE_FAST_MATH) << 24};
        for (int k = 0; k < node->operand_count; k++)
            record[1 + k] = node->operands[k].node ? node->operands[k].node->index : -1;
        hash = lz_hash(record, sizeof record, hash).low;
    }
    return hash;
}

void lz_trace_free(lz_trace *trace)
{
    free(trace->entries);
    free(trace->scalars);
    free(trace->roots);
    free(trace->stack);
    free(trace->words);
    free(trace->leaves);
    *trace = (lz_trace){0};
}
