/* Views in another dtype, and of the parts of complex numbers. */
#include "arrays/common.h"

#include <pthread.h>
#include <string.h>

DEVICE_TEST(the_parts_of_a_complex_array_are_views)
{
    lz_array *z = vector_of(LZ_COMPLEX64, VALUES(1, 2, 3, 4, 5, 6));
    lz_array *real = lz_view_real(z), *imag = lz_view_imag(z), *earlier = lz_copy(imag);
    ck_assert(lz_same_storage(real, z) && lz_strides(imag)[0] == 2 && lz_offset(imag) == 1);
    assert_ok(lz_assign(imag, lz_flip(real, AXES(0))));
    assert_ok(lz_index_assign(real, ITEMS(LZ_AT(1)), lz_float(9)));
    assert_values(z, VALUES(1, 5, 9, 3, 5, 1));
    assert_ok(lz_assign(z, lz_negative(z)));
    assert_values(imag, VALUES(-5, -3, -1));
    assert_values(lz_take(real, INTEGERS(1, 0), 0), VALUES(-9, -1));
    assert_values(earlier, VALUES(2, 4, 6));
    assert_refused(lz_view_imag(real), LZ_ERROR_TYPE, "lz_view_imag", "float32");
}

static void check_pair(lz_dtype stored_dtype, lz_dtype dtype)
{
    enum { BYTES = 64, SKIPPED = 3, VIEWED = 48 };
    unsigned char bytes[BYTES], fresh[VIEWED];
    test_rng rng = {((uint64_t)stored_dtype * 16) + dtype};
    for (int i = 0; i < BYTES; i++)
        bytes[i] = (unsigned char)rng_bits(&rng);
    for (int i = 0; i < VIEWED; i++)
        fresh[i] = (unsigned char)rng_bits(&rng);
    int64_t size = (int64_t)lz_dtype_size(dtype);
    lz_array *x = lz_from_host(device, stored_dtype,
                               SHAPE(BYTES / (int64_t)lz_dtype_size(stored_dtype)), bytes);
    lz_array *part = lz_slice(lz_view_as(x, LZ_UINT8), 0, SKIPPED, SKIPPED + VIEWED, 1);
    ck_assert_mem_eq(read_all(lz_view_as(x, dtype)), bytes, BYTES);
    ck_assert_mem_eq(read_all(lz_view_as(part, dtype)), bytes + SKIPPED, VIEWED);

    lz_array *values = lz_from_host(device, dtype, SHAPE(VIEWED / size), fresh);
    assert_ok(lz_assign(lz_slice(lz_view_as(part, dtype), 0, 0, LZ_NONE, 2),
                        lz_slice(values, 0, 0, LZ_NONE, 2)));
    for (int64_t i = 0; i < VIEWED; i += 2 * size)
        memcpy(bytes + SKIPPED + i, fresh + i, (size_t)size);
    ck_assert_mem_eq(read_all(x), bytes, BYTES);
}

DEVICE_TEST(a_view_of_another_size_reads_and_writes_the_same_bytes)
{
    check_pair(LZ_COMPLEX64, LZ_FLOAT16);
    check_pair(LZ_INT16, LZ_COMPLEX64);
}

SWEEP_TEST(views_between_all_dtypes_keep_every_bit)
{
    FOR_EACH_DEVICE_DTYPE(stored_dtype)
    {
        FOR_EACH_DEVICE_DTYPE(dtype)
        {
            bool is_sampled = on_backend("cpu") || (stored_dtype + dtype) % 7 == 0;
            if (stored_dtype != LZ_BOOL && dtype != LZ_BOOL && is_sampled)
                check_pair(stored_dtype, dtype);
        }
    }
}

DEVICE_TEST(a_view_that_strides_cannot_express_is_refused)
{
    lz_array *x = counting_array(LZ_INT16, SHAPE(2, 3));
    assert_refused(lz_view_as(x, LZ_INT32), LZ_ERROR_VALUE, "lz_view_as", "6 bytes", "int32");
    assert_refused(lz_view_as(lz_matrix_transpose(x), LZ_INT8), LZ_ERROR_VALUE, "no gaps");
    assert_refused(lz_view_as(lz_slice(x, 1, 0, 2, 1), LZ_INT32), LZ_ERROR_UNSUPPORTED, "axis 0");
    assert_refused(lz_as_strided(lz_view_as(x, LZ_INT8), SHAPE(13), (int64_t[]){1}, 0, 0),
                   LZ_ERROR_VALUE, "12 elements");
}

enum { INCREMENTS = 2000 };

static void *keep_adding(void *part)
{
    lz_scalar_room room;
    for (int i = 0; i < INCREMENTS; i++)
        if (lz_apply_into(part, LZ_OP_ADD, (lz_array *[]){part, lz_int_in(&room, 1)}, 2) != LZ_OK)
            return NULL;
    return part;
}

DEVICE_TEST(threads_that_write_the_two_parts_lose_nothing)
{
    if (!thorough())
        skip_test("it compiles a kernel for each way that the threads interleave");
    lz_array *z = lz_zeros(device, LZ_COMPLEX64, SHAPE(1)), *real = lz_view_real(z);
    pthread_t thread;
    void *result = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, keep_adding, real), 0);
    bool is_done = keep_adding(lz_view_imag(z)) != NULL;
    pthread_join(thread, &result);
    ck_assert(is_done && result == real);
    assert_values(z, VALUES(INCREMENTS, INCREMENTS));
}
