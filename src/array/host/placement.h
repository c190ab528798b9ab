/* Whether an operation is computed on the host at the call, or recorded for the device.
 *
 * A small one runs on the host if its operands are placed there. Each one that cannot pays what it
 * loses toward moving them, and they move once that has cost as much as the move will. A large one
 * cancels those payments. So a wrong guess costs about as much again as the right one.
 *
 * Between tiny and large, the device wins only on long runs of work that fuses. Each thread keeps a
 * balance of what the device would have saved, less its launches and waits, and streams such work
 * to the device from when that balance is full until it is spent.
 *
 * All of it is counted from the program's own calls, in estimated nanoseconds. Nothing here may
 * depend on what has been evaluated, spilled or freed: math functions and sums differ in their last
 * bits between the two places. Unless it says otherwise, a function needs the device's lock. */
#ifndef LZ_ARRAY_HOST_PLACEMENT_H
#define LZ_ARRAY_HOST_PLACEMENT_H

#include "array/handle.h"
#include "base/options.h"
#include "base/rounding.h"
#include "exec/executor.h"

enum {
    /* The most elements of a small operation. One core goes through them in about a launch. */
    LZ_SMALL_ELEMENTS = 1 << 14,
    /* Up to here, computing takes no longer than recording does. */
    LZ_TINY_ELEMENTS = 256,
    /* A product does this many multiplications in the time of an element of another operation. */
    LZ_TERMS_PER_ELEMENT = 8,
    /* Copying this much costs less than a transfer does, whatever the count of elements. */
    LZ_SMALL_BYTES = 64 << 10,

    /* What the device costs the host: for an op that fuses, beyond recording it; for any other; and
     * for a value to come back. */
    LZ_FUSED_COST = 150,
    LZ_LAUNCH_COST = 4000,
    LZ_WAIT_COST = 20000,
    /* Enough to repay uploading a loop's arrays and planning it, many times over. */
    LZ_FULL_BALANCE = 500000,
};

typedef struct lz_ledger {
    int32_t balance;
    bool is_streaming;
    /* The small operations to come that count as part of a loop which waits in each step. A wait
     * sets it, and a large operation clears it. */
    int8_t waiting_steps;
    /* The work at hand may be for garbage, and so is left out of all counts. */
    bool is_unasked;
} lz_ledger;

extern __attribute__((visibility("hidden"))) _Thread_local lz_ledger lz_thread_ledger;

/* An operation, as far as it matters to where it runs. */
typedef struct lz_job {
    int64_t elements; /* the most that it goes through */
    int32_t saving;   /* of the device over the host, which may be below 0 */
    bool is_tiny;     /* the device never wins, however long the run of work */
    bool writes;      /* to operand 0 */
    bool only_moves;  /* it copies one element, which the host does under any `small_work` */
} lz_job;

static inline bool lz_computes_on_host(void)
{
    return lz_option_number(LZ_OPTION_SMALL_WORK) == LZ_SMALL_WORK_AUTO;
}

/* `cost` is that of an element, as in lz_op_traits. */
static inline lz_job lz_job_of(int64_t elements, lz_dtype dtype, int cost, int device_cost)
{
    /* A core adds about this many bytes in a nanosecond. Loading and storing them take two more. */
    enum { BYTES_PER_NANOSECOND = 64, TRAFFIC = 2 };
    int32_t bytes = (int32_t)lz_lesser(elements, LZ_SMALL_ELEMENTS) * lz_dtypes[dtype].size;
    return (lz_job){elements,
                    (int32_t)((uint32_t)(bytes * (cost + TRAFFIC)) / BYTES_PER_NANOSECOND) -
                        device_cost,
                    elements <= LZ_TINY_ELEMENTS};
}

static inline lz_job lz_map_job(int op, lz_dtype dtype, int64_t size)
{
    return lz_job_of(size, dtype, lz_ops[op].cost, LZ_FUSED_COST);
}

/* These two need no lock. `size` is that of the result, or of the view that is written. */
lz_job lz_node_job(const lz_node_spec *spec, int64_t size, int count, lz_array *const *operands);
lz_job lz_call_job(const lz_library_call *call);

static inline void lz_weigh(int32_t saving)
{
    lz_ledger *ledger = &lz_thread_ledger;
    int32_t balance = ledger->balance + saving;
    if (balance <= 0 || balance >= LZ_FULL_BALANCE) {
        ledger->is_streaming = balance > 0;
        balance = balance > 0 ? LZ_FULL_BALANCE : 0;
    }
    ledger->balance = balance;
}

/* For what was done with values on the host, and would have cost this much on the device. While the
 * thread streams, what is still on the host would stay there. It needs no lock. */
static inline void lz_weigh_on_host(int32_t saving)
{
    if (!lz_thread_ledger.is_streaming)
        lz_weigh(saving);
}

/* Whether the host would compute it, if it had the operands. */
static inline bool lz_is_small_job(lz_job job)
{
    return job.elements <= LZ_SMALL_ELEMENTS && (job.is_tiny || !lz_thread_ledger.is_streaming) &&
           (lz_computes_on_host() || job.only_moves);
}

static inline bool lz_is_small_storage(int64_t size, lz_dtype dtype)
{
    return size <= LZ_SMALL_ELEMENTS || size * lz_dtypes[dtype].size <= LZ_SMALL_BYTES;
}

static inline bool lz_is_small_cell(const lz_cell *cell)
{
    return lz_is_small_storage(cell->size, cell->dtype);
}

/* Where the host can read the cell's values as they are, wherever it is placed; or NULL. */
static inline char *lz_host_values(const lz_device *device, const lz_cell *cell)
{
    const lz_node *node = cell->node;
    if (node->kind != LZ_NODE_STORED || lz_has_taints(node->contents.taints))
        return NULL;
    if (node->contents.mirror)
        return node->contents.mirror;
    bool is_readable = device->info.target.host_memory && node->contents.buffer &&
                       !lz_executor_of(device)->backlog;
    return is_readable ? node->contents.buffer->memory : NULL;
}

static inline bool lz_is_at_hand(const lz_array *x)
{
    return !x->device || (x->cell->placement.on_host && lz_host_values(x->device, x->cell));
}

/* Whether writing the cell on the host would leave the device with much to upload again, or leave
 * the other library with memory that is no longer the cell's. */
static inline bool lz_is_held_by_device(const lz_cell *cell)
{
    return (cell->placement.has_twin && !lz_is_small_cell(cell)) ||
           (cell->shared && cell->node->references > 1);
}

/* For lz_try_host. */
LZ_COLD bool lz_try_moving(lz_device *device, lz_job job, int count, lz_array *const *operands);

/* The first half of lz_try_host: whether the job is the device's wherever its operands are. */
static inline bool lz_goes_to_device(lz_job job)
{
    if (job.elements > LZ_SMALL_ELEMENTS || !(lz_computes_on_host() || job.only_moves))
        return true;
    bool is_streamed = !job.is_tiny && lz_thread_ledger.is_streaming;
    if (is_streamed)
        lz_weigh(job.saving);
    return is_streamed;
}

/* Whether the host is to compute it. If so, each operand is at hand. It may release the lock for a
 * while to bring them, and leaves no error. No operand reinterprets its storage. */
static inline bool lz_try_host(lz_device *device, lz_job job, int count, lz_array *const *operands)
{
    if (lz_goes_to_device(job))
        return false;
    /* NOLINTNEXTLINE(*NullDereference): a write has its target */
    bool is_ready = !job.writes || !lz_is_held_by_device(operands[0]->cell);
    for (int i = 0; i < count; i++)
        is_ready = is_ready && lz_is_at_hand(operands[i]);
    if (!is_ready)
        return lz_try_moving(device, job, count, operands);
    lz_weigh_on_host(job.saving);
    return true;
}

/* ---- Work that is recorded for the device ---- */

/* For lz_charge_device. */
LZ_APART int32_t lz_debt_of(int count, lz_array *const *operands);

/* For an operation that is no small job: it cancels what small ones have paid. */
static inline void lz_charge_large(int count, lz_array *const *operands)
{
    lz_thread_ledger.waiting_steps = 0;
    for (int i = 0; i < count; i++)
        if (operands[i]->device && !operands[i]->cell->placement.on_host)
            operands[i]->cell->placement.paid = 0;
}

/* Called before the node is made. Gives what a move of its result must still wait for: it is made
 * from the operands, so it is worth moving only when they are. */
static inline int32_t lz_charge_device(lz_job job, int count, lz_array *const *operands)
{
    if (lz_is_small_job(job))
        return lz_debt_of(count, operands);
    lz_charge_large(count, operands);
    return -1;
}

/* For lz_place_on_device. */
LZ_APART int32_t lz_paid_with_debt(const lz_device *device, const lz_cell *cell, int32_t debt);

/* For the cell of a result or a target, with what lz_charge_device gave. */
static inline void lz_place_on_device(const lz_device *device, lz_cell *cell, int32_t debt)
{
    cell->placement = (lz_placement){.paid = debt < 0 ? 0 : lz_paid_with_debt(device, cell, debt)};
}

/* ---- Reads ---- */

/* For a read of a view that is not at hand: whether its whole storage is to come to the host. */
bool lz_charge_read(const lz_array *x);

static inline void lz_place_on_host(lz_cell *cell)
{
    /* The device keeps its copy, but giving that up has been paid for. */
    if (!cell->placement.on_host)
        cell->placement = (lz_placement){true, .has_twin = lz_is_small_cell(cell)};
}

/* From read.c, without the lock: gives the host the cell's values, unless they are made from bad
 * data. Another thread may change that at once. */
lz_status lz_fetch(lz_device *device, lz_cell *cell);

#endif
