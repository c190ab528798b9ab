/* Errors that a kernel finds in its data, such as an index out of range.
 *
 * Each run of a check has a word in a table on the device, which it sets if it fails. Every value
 * that is stored is tainted with the checks that it depends on, so the error reaches those values
 * and no others. The host downloads the table only when a tainted value is to leave the library, or
 * when the table is full. */
#ifndef LZ_RUNTIME_FAULTS_H
#define LZ_RUNTIME_FAULTS_H

#include "plan/plan.h"
#include "runtime/backend.h"

typedef struct lz_faults {
    lz_memory words;
    int words_used;
    bool words_set; /* one of them may not be 0 */

    /* The open taints, and how many there have been of all and of settled ones. */
    lz_taint *oldest, *newest;
    int64_t made, settled;
    lz_taint *unreported; /* a failure since the last one that was reported, for lz_sync */

    lz_taints *traced; /* for each entry of the trace that is running */
    int traced_capacity;
} lz_faults;

/* ---- Under the lock ---- */

/* Whether lz_settle_faults must come before this plan. */
bool lz_faults_are_full(const lz_device *device, const lz_plan *plan);

/* Before a plan runs for the device's trace: gives its checks their words, and fills `traced`. The
 * taints there are borrowed from the trace's nodes and the device. */
lz_status lz_taint_trace(lz_device *device, const lz_plan *plan);

/* Fails with the error of a stored node, if it has one. If that is not known yet it sets `open`,
 * and lz_settle_faults must come first. */
lz_status lz_report_taints(lz_device *device, lz_node *node, bool *open);

/* ---- These take the lock ---- */

/* Waits for the checks that have been launched, if any, and learns their outcome. */
lz_status lz_settle_faults(lz_device *device);

/* Settles, and fails if a check has failed since the last failure that was reported. */
lz_status lz_report_faults(lz_device *device);

#endif
