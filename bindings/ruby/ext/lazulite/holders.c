/* Keeping a loop's state young on Ruby 3.1 and 3.2.
 *
 * There, whatever an old object holds during a minor collection becomes old too. So each one leaves
 * a state of `model.state = step(model.state)` behind for a full collection, which takes thirty
 * times as long. An object that has given up its write barrier is never old, and every minor
 * collection marks through it instead. Any object may do that, so we find those that hold new
 * arrays, and have them do it. */
#include "native.h"

#include <ruby/version.h>
#include <stdlib.h>

#if RUBY_API_VERSION_CODE < 30300

/* These releases export them for their objspace library, but install no header. */
#define IF_EXPORTED __attribute__((weak))
IF_EXPORTED void rb_objspace_each_objects(int (*visit)(void *, void *, size_t, void *), void *data);
IF_EXPORTED void rb_objspace_reachable_objects_from(VALUE object, void (*visit)(VALUE, void *),
                                                    void *data);
IF_EXPORTED extern void *ruby_single_main_ractor;

enum {
    /* Each holder is marked in every minor collection from now on, so they are few and small. */
    MOST_HOLDERS = 512,
    MOST_REFERENCES = 1024,
    /* It would take thousands of smaller arrays to start a collection. */
    LEAST_BYTES = 64 << 10,
};

typedef struct object_list {
    size_t count;
    VALUE objects[MOST_HOLDERS];
} object_list;

typedef struct search {
    size_t since;
    const object_list *sought; /* in order; NULL for the new arrays */
    object_list *found;

    /* Of the object in hand. */
    size_t references;
    bool holds;
} search;

static int compare_objects(const void *a, const void *b)
{
    VALUE first = *(const VALUE *)a, second = *(const VALUE *)b;
    return (first > second) - (first < second);
}

static bool is_new_array(VALUE object, size_t since)
{
    lz_rb_narray *array = lz_rb_is_narray(object) ? RTYPEDDATA_DATA(object) : NULL;
    if (!array || !array->handle || array->made_at < since)
        return false;
    return lz_rb_bytes_of(lz_rb_owner(array)->handle) >= LEAST_BYTES;
}

static void visit_reference(VALUE object, void *data)
{
    search *s = data;
    if (++s->references > MOST_REFERENCES || s->holds)
        return;
    s->holds = s->sought ? bsearch(&object, s->sought->objects, s->sought->count, sizeof object,
                                   compare_objects) != NULL
                         : is_new_array(object, s->since);
}

/* A program assigns to these. The first kind of T_IMEMO has the variables that a block captured. */
static bool can_hold_state(VALUE object)
{
    switch (BUILTIN_TYPE(object)) {
    case T_OBJECT:
    case T_STRUCT:
    case T_ARRAY:
    case T_HASH:
    case T_CLASS:
    case T_MODULE:
        return true;
    case T_IMEMO:
        return (RBASIC(object)->flags >> FL_USHIFT & 0xf) == 0;
    default:
        return false;
    }
}

static int visit_page(void *start, void *end, size_t stride, void *data)
{
    search *s = data;
    for (VALUE object = (VALUE)start; object < (VALUE)end; object += stride) {
        if (!can_hold_state(object))
            continue;
        s->references = 0;
        s->holds = false;
        rb_objspace_reachable_objects_from(object, visit_reference, s);
        if (s->holds && s->references <= MOST_REFERENCES && s->found->count < MOST_HOLDERS)
            s->found->objects[s->found->count++] = object;
    }
    return 0;
}

/* Nothing here allocates, so no collection moves or frees what is listed. Another Ractor could. */
void lz_rb_keep_holders_young(size_t since, int levels)
{
    static object_list lists[2];
    if (!rb_objspace_each_objects || !rb_objspace_reachable_objects_from ||
        !&ruby_single_main_ractor || !ruby_single_main_ractor)
        return;
    search s = {.since = since};
    for (int level = 0; level < levels && (!s.sought || s.sought->count > 0); level++) {
        s.found = &lists[level % 2];
        s.found->count = 0;
        rb_objspace_each_objects(visit_page, &s);
        for (size_t i = 0; i < s.found->count; i++)
            rb_gc_writebarrier_unprotect(s.found->objects[i]);
        qsort(s.found->objects, s.found->count, sizeof(VALUE), compare_objects);
        s.sought = s.found;
    }
}

#else

void lz_rb_keep_holders_young(size_t since, int levels)
{
}

#endif
