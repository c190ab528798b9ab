/* Giving each check of a plan its fault word, and each value its taints; see faults.h. The device's
 * lock is held. */
#ifndef LZ_EXEC_TAINTING_H
#define LZ_EXEC_TAINTING_H

#include "exec/executor.h"
#include "plan/plan.h"

/* Whether lz_settle_faults must come before this plan. */
bool lz_faults_are_full(const lz_device *device, const lz_plan *plan);

/* Before a plan runs: puts its checks' words in the trace's scalars, and gives the taints of each
 * entry. They are borrowed from the trace's nodes and the device. */
lz_status lz_taint_trace(lz_device *device, const lz_plan *plan, lz_trace *trace,
                         lz_taints *taints);

lz_status lz_clear_fault_words(lz_device *device, lz_memory words, int count);

#endif
