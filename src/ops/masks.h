/* Work on selections by a mask that needs no count of it; see array/masked.h. Each of these
 * declines, with no error and having done nothing, where the selection must be packed. */
#ifndef LZ_OPS_MASKS_H
#define LZ_OPS_MASKS_H

#include "array/masked.h"

/* x[mask], inside a frame. `mask` may be any index array, or NULL. */
lz_array *lz_try_select(lz_array *x, lz_array *mask, lz_packer *pack);

/* lz_map_op. If it is taken, `result` is set, to NULL for a failure. */
bool lz_try_map_selections(int op, lz_array *const *args, int count, lz_array **result);

/* lz_apply_into, inside a frame. It also declines if it fails. */
bool lz_try_update_selection(lz_array *target, int op, lz_array *const *args, int count);

/* x[mask] = value. If it is taken, `status` is set. */
bool lz_try_write_back(lz_array *x, lz_array *mask, lz_array *value, lz_status *status);

#endif
