/* Margins round an array. */
#include "algorithms/common.h"

DEVICE_TEST(pad_repeats_elements_past_the_length_of_the_axis)
{
    lz_array *x = vector_of(LZ_INT32, VALUES(1, 2, 3));
    assert_values(lz_pad(x, SHAPE(5, 2), LZ_PAD_EDGE), VALUES(1, 1, 1, 1, 1, 1, 2, 3, 3, 3));
    assert_values(lz_pad(x, SHAPE(5, 2), LZ_PAD_WRAP), VALUES(2, 3, 1, 2, 3, 1, 2, 3, 1, 2));
    assert_values(lz_pad(x, SHAPE(5, 2), LZ_PAD_REFLECT), VALUES(2, 1, 2, 3, 2, 1, 2, 3, 2, 1));
    assert_values(lz_pad(x, SHAPE(5, 2), LZ_PAD_SYMMETRIC), VALUES(2, 3, 3, 2, 1, 1, 2, 3, 3, 2));
    assert_values(lz_pad(lz_slice(x, 0, 2, 3, 1), SHAPE(1), LZ_PAD_REFLECT), VALUES(3, 3, 3));
}

DEVICE_TEST(pad_takes_each_axis_of_a_view)
{
    lz_array *x = lz_flip(lz_matrix_transpose(counting_array(LZ_FLOAT32, SHAPE(3, 2))), AXES(1));
    assert_same(
        lz_pad(x, SHAPE(1, 0, 0, 2), LZ_PAD_REFLECT),
        array_of(LZ_FLOAT32, SHAPE(3, 5), VALUES(5, 3, 1, 3, 5, 4, 2, 0, 2, 4, 5, 3, 1, 3, 5)));
    assert_values(lz_pad(x, SHAPE(0, 0, 1, 0), LZ_PAD_WRAP), VALUES(0, 4, 2, 0, 1, 5, 3, 1));
    lz_array *same = lz_pad(x, SHAPE(0), LZ_PAD_EDGE);
    assert_same(same, x);
    ck_assert(!lz_same_storage(same, x));
}

DEVICE_TEST(pad_fills_a_corner_by_the_later_axis)
{
    lz_array *x = array_of(LZ_INT16, SHAPE(1, 2), VALUES(8, 9));
    assert_values(
        lz_pad_constant(x, SHAPE(1), array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(1, 2, 3, 4))),
        VALUES(3, 1, 1, 4, 3, 8, 9, 4, 3, 2, 2, 4));
    assert_same(lz_pad_constant(x, SHAPE(0, 1), lz_int(-1)),
                array_of(LZ_INT16, SHAPE(2, 3), VALUES(8, 9, -1, -1, -1, -1)));
    assert_values(lz_pad_constant(lz_slice(x, 1, 0, 0, 1), SHAPE(0, 1), lz_int(5)), VALUES(5, 5));
}

DEVICE_TEST(pad_with_statistics_rounds_them_for_integers)
{
    lz_array *x = array_of(LZ_INT32, SHAPE(2, 3), VALUES(1, 2, 9, 4, 5, 0));
    assert_values(lz_pad(x, SHAPE(0, 1), LZ_PAD_MAXIMUM),
                  VALUES(1, 2, 9, 9, 4, 5, 0, 5, 4, 5, 9, 9));
    assert_values(lz_pad(x, SHAPE(0, 0, 1, 0), LZ_PAD_MINIMUM), VALUES(1, 1, 2, 9, 0, 4, 5, 0));
    assert_values(lz_pad(x, SHAPE(0, 1), LZ_PAD_MEAN), VALUES(1, 2, 9, 4, 4, 5, 0, 3, 2, 4, 4, 3));
    assert_values(lz_pad(x, SHAPE(0, 0, 0, 1), LZ_PAD_MEDIAN), VALUES(1, 2, 9, 2, 4, 5, 0, 4));
}

DEVICE_TEST(pad_refuses_bad_widths_modes_and_constants)
{
    lz_array *x = counting_array(LZ_INT8, SHAPE(2, 2));
    assert_refused(lz_pad(x, SHAPE(1, 2, 3), LZ_PAD_EDGE), LZ_ERROR_SHAPE, "not 3");
    assert_refused(lz_pad(x, SHAPE(-1), LZ_PAD_EDGE), LZ_ERROR_VALUE, "negative");
    assert_refused(lz_pad(x, SHAPE(INT64_MAX), LZ_PAD_EDGE), LZ_ERROR_VALUE, "too large");
    assert_refused(lz_pad(x, SHAPE(1), 0), LZ_ERROR_VALUE, "mode");
    assert_refused(lz_pad(lz_slice(x, 1, 0, 0, 1), SHAPE(1), LZ_PAD_WRAP), LZ_ERROR_VALUE, "empty");
    assert_refused(lz_pad_constant(x, SHAPE(1), lz_int(300)), LZ_ERROR_OVERFLOW, "300");
    assert_refused(lz_pad_constant(x, SHAPE(1), counting_array(LZ_INT8, SHAPE(3))), LZ_ERROR_SHAPE,
                   "(3,)");
}
