/* Constant arrays, and those that depend on an element's diagonal. */
#include "array/handle.h"
#include "ops/compose.h"

/* ---- Constant arrays ---- */

static lz_array *full(lz_device *device, lz_dtype dtype, int rank, const int64_t *shape,
                      lz_array *value)
{
    if (!lz_check_device(device) || !lz_check_array(value))
        return NULL;
    if (dtype == LZ_AUTO)
        dtype = lz_dtype_of(value);
    if (!lz_check_dtype(device, dtype) || !lz_check_shape(rank, shape))
        return NULL;
    if (lz_is_scalar(value))
        return lz_record_fill(device, rank, shape, lz_as(value, dtype));
    lz_array *result = lz_record_blank(device, dtype, rank, shape, 0, NULL);
    return lz_assign(result, value) == LZ_OK ? result : NULL;
}

/* `full` of a number, with no temporary handles. */
static lz_array *constant(lz_device *device, lz_dtype dtype, int rank, const int64_t *shape,
                          double number)
{
    if (dtype == LZ_AUTO)
        dtype = LZ_FLOAT64;
    if (!lz_check_dtype(NULL, dtype))
        return NULL;
    lz_value value = lz_value_cast((lz_value){.c128 = {number, 0}}, LZ_FLOAT64, dtype);
    lz_array scalar = lz_stack_scalar(dtype, value);
    lz_node_spec spec = {LZ_NODE_MAP,    LZ_OP_COPY,   .device = device,
                         .dtype = dtype, .rank = rank, .shape = shape};
    return lz_record(&spec, 1, (lz_array *[]){&scalar});
}

lz_array *lz_zeros(lz_device *device, lz_dtype dtype, int rank, const int64_t *shape)
{
    lz_enter(__func__);
    return lz_leave_pointer(constant(device, dtype, rank, shape, 0));
}

lz_array *lz_ones(lz_device *device, lz_dtype dtype, int rank, const int64_t *shape)
{
    lz_enter(__func__);
    return lz_leave_pointer(constant(device, dtype, rank, shape, 1));
}

lz_array *lz_full(lz_device *device, lz_dtype dtype, int rank, const int64_t *shape,
                  lz_array *value)
{
    lz_call_begin(__func__);
    return lz_call_result(full(device, dtype, rank, shape, value));
}

static lz_array *full_like(lz_array *x, lz_dtype dtype, lz_array *value)
{
    if (!lz_check_array(x) || !lz_check_array(value))
        return NULL;
    lz_device *device = lz_common_device(2, (lz_array *[]){x, value});
    return full(device, dtype == LZ_AUTO ? lz_dtype_of(x) : dtype, lz_ndim(x), lz_shape(x), value);
}

static lz_array *constant_like(lz_array *x, lz_dtype dtype, double number)
{
    lz_device *device = lz_common_device(1, &x);
    if (!device)
        return NULL;
    return constant(device, dtype == LZ_AUTO ? x->dtype : dtype, lz_ndim(x), lz_shape(x), number);
}

lz_array *lz_zeros_like(lz_array *x, lz_dtype dtype)
{
    lz_enter(__func__);
    return lz_leave_pointer(constant_like(x, dtype, 0));
}

lz_array *lz_ones_like(lz_array *x, lz_dtype dtype)
{
    lz_enter(__func__);
    return lz_leave_pointer(constant_like(x, dtype, 1));
}

lz_array *lz_full_like(lz_array *x, lz_dtype dtype, lz_array *value)
{
    lz_call_begin(__func__);
    return lz_call_result(full_like(x, dtype, value));
}

/* ---- Diagonals ---- */

/* For matrices in the last two axes: the number of the diagonal that each element lies on. */
static lz_array *diagonal_numbers(lz_device *device, int rank, const int64_t *shape)
{
    lz_array *rows = lz_positions_along(device, rank, shape, 1U << (rank - 2));
    lz_array *columns = lz_positions_along(device, rank, shape, 1U << (rank - 1));
    return lz_subtract(columns, rows);
}

static lz_array *eye(lz_device *device, lz_dtype dtype, const int64_t shape[2], int64_t k)
{
    if (dtype == LZ_AUTO)
        dtype = LZ_FLOAT64;
    if (!lz_check_device(device) || !lz_check_dtype(device, dtype) || !lz_check_shape(2, shape))
        return NULL;
    return lz_as(lz_equal(diagonal_numbers(device, 2, shape), lz_int(k)), dtype);
}

lz_array *lz_eye(lz_device *device, lz_dtype dtype, int64_t rows, int64_t columns, int64_t k)
{
    lz_call_begin(__func__);
    return lz_call_result(eye(device, dtype, (int64_t[]){rows, columns}, k));
}

/* Keeps the elements whose diagonal stands to `k` as `comparison` asks. */
static lz_array *triangle(lz_array *x, lz_op comparison, int64_t k)
{
    if (!lz_check_array(x))
        return NULL;
    if (lz_ndim(x) == 0) {
        lz_fail(LZ_ERROR_SHAPE, "an array of shape () has no triangle");
        return NULL;
    }
    /* As in NumPy, a vector stands for each row of a square matrix. */
    if (lz_ndim(x) == 1)
        x = lz_broadcast_to(x, 2, (int64_t[]){lz_size(x), lz_size(x)});
    if (!x)
        return NULL;
    lz_array *numbers = diagonal_numbers(lz_device_of(x), lz_ndim(x), lz_shape(x));
    lz_array *is_kept = lz_apply(comparison, (lz_array *[]){numbers, lz_int(k)}, 2);
    return lz_where(is_kept, x, lz_constant(lz_dtype_of(x), 0));
}

lz_array *lz_tril(lz_array *x, int64_t k)
{
    lz_call_begin(__func__);
    return lz_call_result(triangle(x, LZ_OP_LESS_EQUAL, k));
}

lz_array *lz_triu(lz_array *x, int64_t k)
{
    lz_call_begin(__func__);
    return lz_call_result(triangle(x, LZ_OP_GREATER_EQUAL, k));
}
