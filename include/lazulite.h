/* Lazulite: a lazy array runtime that fuses ordinary array code into few kernels.
 *
 *     lz_scope_begin();
 *     lz_device *device = lz_default_device();
 *     lz_array *x = lz_from_host(device, LZ_FLOAT32, LZ_SHAPE(3, 4), data);
 *     lz_array *y = lz_tanh(lz_multiply(lz_matmul(x, lz_matrix_transpose(x)), lz_float(0.5)));
 *     if (lz_read(y, host, sizeof host) != LZ_OK)
 *         fprintf(stderr, "%s\n", lz_error_message());
 *     lz_scope_end();
 *
 * Laziness. A function that returns an array checks its arguments and records the operation. The
 * work runs when a value is read, at lz_eval or lz_sync, or when enough of it has piled up. The
 * result is always what running each operation at once, in order, would give. Work that is too
 * small to repay a launch is computed on the host, at the call.
 *
 * Arrays follow NumPy 2: broadcasting, promotion, views that alias their base, negative axes and
 * indices. Functions take the names of the Python array API standard. Shapes and strides count
 * elements, and a list is passed as its length followed by a pointer.
 *
 * Ownership. Every function that returns an lz_array returns a new handle, and none takes over its
 * arguments. Inside a scope, the scope releases the handle. Outside, the caller does (array.h).
 *
 * Errors. NULL always means "failed". A function that is given NULL fails too, so a whole
 * expression needs one check, at the read. A failed call changes no array (error.h).
 *
 * Threads. Any handle works on any thread. Scopes and errors belong to their thread.
 */
#ifndef LAZULITE_H
#define LAZULITE_H

#include "lazulite/array.h"
#include "lazulite/creation.h"
#include "lazulite/device.h"
#include "lazulite/dtype.h"
#include "lazulite/elementwise.h"
#include "lazulite/embedding.h"
#include "lazulite/error.h"
#include "lazulite/evaluation.h"
#include "lazulite/factorisations.h"
#include "lazulite/fft.h"
#include "lazulite/histogram.h"
#include "lazulite/indexing.h"
#include "lazulite/interop.h"
#include "lazulite/linalg.h"
#include "lazulite/manipulation.h"
#include "lazulite/norms.h"
#include "lazulite/npy.h"
#include "lazulite/printing.h"
#include "lazulite/profile.h"
#include "lazulite/random.h"
#include "lazulite/reduction.h"
#include "lazulite/settings.h"
#include "lazulite/setup.h"
#include "lazulite/signal.h"
#include "lazulite/sorting.h"

#endif
