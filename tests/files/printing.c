/* Arrays as text. */
#include "support/harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *text_of(lz_array *x)
{
    char *text = lz_to_text(x);
    assert_ok(lz_error_code());
    at_test_end(lz_free, text);
    return text;
}

DEVICE_TEST(text_has_nested_brackets_and_even_columns)
{
    ck_assert_str_eq(text_of(lz_matrix_transpose(counting_array(LZ_INT16, SHAPE(2, 2, 3)))),
                     "[[[ 0  3]\n  [ 1  4]\n  [ 2  5]]\n\n [[ 6  9]\n  [ 7 10]\n  [ 8 11]]]");
    ck_assert_str_eq(text_of(counting_array(LZ_FLOAT32, SHAPE(30))),
                     "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
                     " 24 25 26 27 28 29]");
    ck_assert_str_eq(text_of(lz_zeros(device, LZ_INT8, SHAPE(1 << 30, 0))), "[]");
    ck_assert_str_eq(text_of(lz_ones(device, LZ_INT8, NO_SHAPE)), "1");
}

DEVICE_TEST(every_dtype_has_a_text)
{
    FOR_EACH_DEVICE_DTYPE(dtype)
    {
        lz_kind kind = lz_dtype_kind(dtype);
        ck_assert_str_eq(text_of(counting_array(dtype, SHAPE(2))),
                         kind == LZ_KIND_BOOL      ? "[false  true]"
                         : kind == LZ_KIND_COMPLEX ? "[0+0j 1+0j]"
                                                   : "[0 1]");
    }
    ck_assert_str_eq(text_of(vector_of(LZ_FLOAT32, VALUES(0.1, -NAN, -INFINITY, 1e-7))),
                     "[  0.1   nan  -inf 1e-07]");
}

HOST_TEST(the_longest_numbers_are_printed_whole)
{
    ck_assert_str_eq(text_of(lz_int(INT64_MIN)), "-9223372036854775808");
    ck_assert_str_eq(text_of(lz_uint(UINT64_MAX)), "18446744073709551615");
    ck_assert_str_eq(text_of(lz_complex(-1.234567e308, -1.234567e-300)),
                     "-1.23457e+308-1.23457e-300j");
}

DEVICE_TEST(a_large_array_shows_its_edges)
{
    ck_assert_str_eq(text_of(counting_array(LZ_INT32, SHAPE(501, 2))),
                     "[[   0    1]\n [   2    3]\n [   4    5]\n ...\n"
                     " [ 996  997]\n [ 998  999]\n [1000 1001]]");
    ck_assert_ptr_null(strstr(text_of(counting_array(LZ_INT32, SHAPE(1000))), "..."));

    /* No machine could hold all of this one. */
    lz_array *column = counting_array(LZ_UINT8, SHAPE(2, 1));
    ck_assert_str_eq(text_of(lz_broadcast_to(column, SHAPE(2, (int64_t)1 << 45))),
                     "[[0 0 0 ... 0 0 0]\n [1 1 1 ... 1 1 1]]");
}

DEVICE_TEST(printing_fails_as_a_read_does)
{
    assert_refused(lz_to_text(NULL), LZ_ERROR_VALUE, "lz_to_text");
    lz_array *x = counting_array(LZ_INT32, SHAPE(2));
    assert_failed(lz_print("x", lz_take(x, lz_add(x, lz_int(1)), 0)), LZ_ERROR_INDEX, "range");
    lz_dim(x, 1);
    assert_failed(lz_print("x", x), LZ_ERROR_AXIS, "lz_dim");
}

FRESH_HOST_TEST(print_writes_the_label_the_dtype_and_the_shape)
{
    const char *path = path_in(test_folder(), "output");
    lz_array *x = lz_eye(lz_device_get("cpu"), LZ_FLOAT32, 2, 2, 0);
    fflush(stdout);
    int original = dup(STDOUT_FILENO);
    ck_assert_ptr_nonnull(freopen(path, "w", stdout));
    lz_print("x", x);
    lz_print("total", lz_sum_all(x));
    lz_print(NULL, lz_diagonal(x, 0, 0, 1));
    fflush(stdout);
    dup2(original, STDOUT_FILENO);
    close(original);
    ck_assert_str_eq(file_contents(path, NULL),
                     "x: float32 (2, 2)\n[[1 0]\n [0 1]]\ntotal: 2\nfloat32 (2,)\n[1 1]\n");
}
