/* An ordeal runs a program that uses every kind of step again and again, and fails the first call
 * of some kind, then the second, and so on. Each time, the statement that met the failure must
 * succeed or leave the right error; every array must keep its value; the statement must succeed
 * when it is tried again; and once all is released, no memory may be left. */
#ifndef TESTS_RELIABILITY_ORDEAL_H
#define TESTS_RELIABILITY_ORDEAL_H

#include <lazulite.h>
#include <stdatomic.h>

typedef struct fault_timer {
    atomic_bool armed;
    _Atomic int64_t calls_left; /* that succeed */
    bool lasting;               /* all later calls fail too, until the statement has ended */
} fault_timer;

/* Counts a call, and says whether it is to fail. */
static inline bool fault_is_due(fault_timer *timer)
{
    if (!atomic_load_explicit(&timer->armed, memory_order_relaxed))
        return false;
    int64_t left = timer->calls_left--;
    return left == 0 || (left < 0 && timer->lasting);
}

typedef struct fault_source {
    fault_timer *timer;
    lz_status status;
    const char *text; /* that each error holds */
} fault_source;

typedef struct ordeal {
    const fault_source *source;
    bool lasting;
    bool cold;      /* each run starts with no plans and no kernels */
    bool no_values; /* the device's kernels do nothing */
    bool of_waits;  /* the calls that fail are those that wait for the device */
    bool sampled;   /* only some of the calls fail, unless the run is a long one */
} ordeal;

/* On `device`. Returns how many of the failures became errors; the rest were overcome. */
int run_ordeal(ordeal settings);

/* ---- ordeal_program.c ---- */

enum { ORDEAL_ARRAYS = 8 };

/* A statement changes at most one of the arrays, by its last call. */
typedef struct statement {
    const char *name;
    void (*run)(lz_array **arrays);
    bool needs_values;
} statement;

extern const statement ordeal_statements[];
extern const int ordeal_length;

#endif
