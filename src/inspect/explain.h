/* Describing the plan of an evaluation, without running it. */
#ifndef LZ_INSPECT_EXPLAIN_H
#define LZ_INSPECT_EXPLAIN_H

#include "base/text.h"
#include "device/device.h"
#include "lazulite/evaluation.h"
#include "plan/plan.h"

/* What lz_explain gives for any number of devices: its start, a part for each, and its end. Running
 * out of memory fails the text. */
void lz_explain_begin(lz_text *text, lz_explain_format format);
void lz_explain_cells(lz_text *text, lz_explain_format format, lz_device *device, int count,
                      lz_cell *const *cells);
void lz_explain_end(lz_text *text, lz_explain_format format);

/* ---- Shared by the two formats ---- */

/* "tanh", "sum", "input" */
const char *lz_value_word(const lz_outline_value *value);

/* Adds why the value is stored, with `separator` before a second reason. */
void lz_explain_boundary(lz_text *text, const lz_outline_value *value, const char *separator);

/* In explain_dot.c. */
void lz_explain_graph(lz_text *text, const lz_device *device, const lz_plan *plan);

#endif
