#include "ops/matrices.h"

#include "base/options.h"

#include <stdlib.h>
#include <string.h>

/* Above this many matrices, a launch that reduces their statuses costs less than reading them. */
enum { LONGEST_READ_INFO = 4096 };

bool lz_promote_matrices(lz_matrices *stack, lz_array *other)
{
    lz_dtype dtype = lz_dtype_of(other);
    if (lz_is_half(dtype)) {
        lz_fail(LZ_ERROR_TYPE, "%s is unsupported in linear algebra; cast to float32",
                lz_dtype_name(dtype));
        return false;
    }
    dtype = lz_is_inexact(dtype) ? dtype : LZ_FLOAT64;
    stack->dtype = stack->dtype ? lz_promote(stack->dtype, dtype) : dtype;
    bool widens =
        !lz_option_number(LZ_OPTION_FAST_MATH) && lz_device_supports(stack->device, LZ_FLOAT64);
    stack->working = widens ? lz_promote(stack->dtype, LZ_FLOAT64) : stack->dtype;
    return lz_check_same_device(stack->device, other) &&
           lz_check_dtype(stack->device, stack->dtype);
}

bool lz_check_matrices(lz_matrices *stack, lz_array *x)
{
    if (!lz_check_array(x))
        return false;
    const lz_view *view = lz_view_of(x);
    if (view->rank < 2) {
        lz_fail(LZ_ERROR_LINALG, "it takes matrices, with at least two axes, not the shape %s",
                lz_shape_text(view->rank, view->shape).text);
        return false;
    }
    *stack = (lz_matrices){lz_device_of(x), .batch_rank = view->rank - 2,
                           .m = view->shape[view->rank - 2], .n = view->shape[view->rank - 1]};
    memcpy(stack->batch, view->shape, (size_t)stack->batch_rank * sizeof *stack->batch);
    return lz_promote_matrices(stack, x);
}

bool lz_check_square(lz_matrices *stack, lz_array *x)
{
    if (!lz_check_matrices(stack, x))
        return false;
    if (stack->m != stack->n)
        lz_fail(LZ_ERROR_LINALG, "it takes square matrices, not the shape %s",
                lz_shape_text(lz_ndim(x), lz_shape(x)).text);
    return stack->m == stack->n;
}

/* The stack's batch axes, and then `count` more. */
static lz_view with_batch(const lz_matrices *stack, int count, const int64_t *lengths)
{
    lz_view shape = {.rank = stack->batch_rank + count};
    memcpy(shape.shape, stack->batch, (size_t)stack->batch_rank * sizeof *lengths);
    memcpy(shape.shape + stack->batch_rank, lengths, (size_t)count * sizeof *lengths);
    return shape;
}

lz_array *lz_pack_matrices(const lz_matrices *stack, lz_array *x)
{
    x = lz_as(lz_matrix_transpose(x), stack->working);
    if (!x)
        return NULL;
    const int64_t *lengths = lz_shape(x) + lz_ndim(x) - 2;
    lz_view shape = with_batch(stack, 2, lengths);
    x = lz_contiguous(lz_broadcast_operand(x, shape.rank, shape.shape));
    return lz_reshape(
        x, 3, (int64_t[]){lz_shape_size(stack->batch_rank, stack->batch), lengths[0], lengths[1]});
}

bool lz_has_library(const lz_call_kind *kind, lz_array *packed)
{
    if (!packed)
        return false;
    lz_library_call call;
    lz_describe_call(&call, kind, 0, 1, &packed, NULL);
    return lz_host_would_call(&call, &packed) ? lz_host_has_row(&call)
                                              : lz_find_call(lz_device_of(packed), &call) >= 0;
}

lz_array *lz_adjoint(lz_array *x)
{
    return lz_matrix_transpose(x && lz_is_complex(lz_dtype_of(x)) ? lz_conj(x) : x);
}

lz_array *lz_unpack_result(const lz_matrices *stack, lz_array *result)
{
    if (!result)
        return NULL;
    lz_view shape = with_batch(stack, lz_ndim(result) - 1, lz_shape(result) + 1);
    lz_array *shaped = lz_reshape(result, shape.rank, shape.shape);
    return lz_ndim(result) == 3 ? lz_matrix_transpose(shaped) : shaped;
}

lz_array *lz_round_result(const lz_matrices *stack, lz_array *x)
{
    if (!x)
        return NULL;
    lz_dtype real = lz_real_dtype(stack->dtype);
    return lz_astype(x, lz_is_complex(lz_dtype_of(x)) ? lz_promote(real, LZ_COMPLEX64) : real);
}

lz_status lz_check_info(lz_array *info, const char *complaint)
{
    if (!info)
        return lz_failure();
    size_t count = (size_t)lz_size(info);
    if (count > LONGEST_READ_INFO && lz_device_is_gpu(lz_device_of(info))) {
        bool any_failed;
        lz_status read =
            lz_read(lz_any(info, LZ_ALL_AXES, NULL, 0), &any_failed, sizeof any_failed);
        if (read != LZ_OK || !any_failed)
            return read;
    }
    int32_t *values = calloc(count + 1, sizeof *values);
    lz_status status =
        values ? lz_read(info, values, count * sizeof *values) : lz_fail_host_memory();
    for (size_t i = 0; status == LZ_OK && i < count; i++)
        if (values[i] != 0)
            status = count > 1
                         ? lz_fail(LZ_ERROR_LINALG, "%s (matrix %zu of the stack)", complaint, i)
                         : lz_fail(LZ_ERROR_LINALG, "%s", complaint);
    free(values);
    return status;
}

lz_status lz_call_results(lz_status status, int count, lz_array *const *results,
                          lz_array **const *places)
{
    if (status == LZ_OK && lz_call_has_failed())
        status = lz_failure();
    for (int i = 0; i < count; i++)
        if (places[i])
            *places[i] = status == LZ_OK ? lz_keep(results[i]) : NULL;
    return lz_call_status(status);
}
