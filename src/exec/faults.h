/* Errors that a kernel finds in its data, such as an index out of range.
 *
 * Each run of a check has a word in a table on the device, which it sets if it fails. Every value
 * that is stored is tainted with the checks that it depends on, so the error reaches those values
 * and no others. The host downloads the table only when a tainted value is to leave the library, or
 * when the table is full. */
#ifndef LZ_EXEC_FAULTS_H
#define LZ_EXEC_FAULTS_H

#include "device/device.h"

/* Under the lock: fails with the error of a stored node, if it has one. If that is not known yet it
 * sets `open`, and lz_settle_faults must come first. */
lz_status lz_report_taints(lz_device *device, lz_node *node, bool *open);

/* ---- These take the lock ---- */

/* Waits for the checks that have been launched, if any, and learns their outcome. */
lz_status lz_settle_faults(lz_device *device);

/* Settles, and fails if a check has failed since the last failure that was reported. */
lz_status lz_report_faults(lz_device *device);

#endif
