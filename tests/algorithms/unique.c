/* lz_unique, against a table of counts. */
#include "algorithms/common.h"

DEVICE_TEST(unique_gives_values_first_positions_inverse_and_counts)
{
    enum { RANGE = 500 };
    int64_t rows = simulated() ? 20 : 2000, size = rows * 35;
    lz_array *x = lz_matrix_transpose(random_array(LZ_FLOAT32, SHAPE(35, rows), 0, RANGE - 1));
    double *elements = read_doubles(x);
    double first[RANGE], occurrences[RANGE] = {0}, distinct[RANGE], rank[RANGE];
    for (int64_t i = size - 1; i >= 0; i--) {
        first[(int)elements[i]] = (double)i;
        occurrences[(int)elements[i]]++;
    }
    int count = 0;
    for (int value = 0; value < RANGE; value++) {
        if (occurrences[value] == 0)
            continue;
        rank[value] = count;
        distinct[count] = value;
        first[count] = first[value];
        occurrences[count++] = occurrences[value];
    }
    for (int64_t i = 0; i < size; i++)
        elements[i] = rank[(int)elements[i]];

    lz_array *values, *indices, *inverse, *counts;
    mark_counters();
    assert_ok(lz_unique(x, 0, &values, &indices, &inverse, &counts));
    assert_counted("downloads", 1);
    assert_values(values, count, distinct);
    assert_values(indices, count, first);
    assert_values(counts, count, occurrences);
    assert_shape(inverse, SHAPE(rows, 35));
    assert_values(inverse, size, elements);
}

DEVICE_TEST(unique_joins_the_zeros_and_nans_only_when_asked)
{
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(NAN, -0.0, 3, NAN, 0.0));
    lz_array *values, *counts;
    assert_ok(lz_unique(x, 0, &values, NULL, NULL, &counts));
    assert_same(values, vector_of(LZ_FLOAT32, VALUES(-0.0, 3, NAN, NAN)));
    assert_values(counts, VALUES(2, 1, 1, 1));
    assert_ok(lz_unique(x, LZ_EQUAL_NAN, &values, NULL, NULL, &counts));
    assert_values(values, VALUES(0, 3, NAN));
    assert_values(counts, VALUES(2, 1, 2));
}

DEVICE_TEST(unique_takes_every_dtype)
{
    skip_unless_thorough();
    lz_array *values, *indices;
    for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_FLOAT64; dtype++) {
        lz_array *x = vector_of(dtype, VALUES(1, 1, 0, 1, 0));
        assert_ok(lz_unique(x, LZ_EQUAL_NAN, &values, &indices, NULL, NULL));
        assert_same(values, vector_of(dtype, VALUES(0, 1)));
        assert_values(indices, VALUES(2, 0));
    }
    lz_array *pairs = vector_of(LZ_COMPLEX64, VALUES(1, 2, NAN, 5, 1, 1, 0, NAN, 1, 2));
    assert_ok(lz_unique(pairs, LZ_EQUAL_NAN, &values, &indices, NULL, NULL));
    assert_values(values, VALUES(1, 1, 1, 2, NAN, 5));
    assert_values(indices, VALUES(2, 0, 1));
}

DEVICE_TEST(unique_takes_empty_and_0d_arrays)
{
    lz_array *values, *inverse, *counts;
    assert_ok(
        lz_unique(lz_zeros(device, LZ_FLOAT32, SHAPE(2, 0)), 0, &values, NULL, &inverse, &counts));
    assert_shape(values, SHAPE(0));
    assert_dtype(values, LZ_FLOAT32);
    assert_shape(inverse, SHAPE(2, 0));
    assert_dtype(counts, LZ_INT64);

    assert_ok(
        lz_unique(array_of(LZ_FLOAT32, NO_SHAPE, VALUES(7)), 0, &values, NULL, &inverse, &counts));
    assert_values(values, VALUES(7));
    assert_shape(inverse, NO_SHAPE);
    assert_values(counts, VALUES(1));
}

DEVICE_TEST(unique_refuses_bad_input_and_gives_no_outputs)
{
    lz_array *x = vector_of(LZ_FLOAT32, VALUES(1));
    lz_array *values = x;
    assert_failed(lz_unique(x, LZ_DESCENDING, &values, NULL, NULL, NULL), LZ_ERROR_VALUE,
                  "lz_unique", "flag");
    ck_assert_ptr_null(values);
    assert_failed(lz_unique(NULL, 0, &values, NULL, NULL, NULL), LZ_ERROR_VALUE, "NULL");
}

DEVICE_TEST(unique_slices_are_in_lexical_order)
{
    lz_array *x = array_of(LZ_FLOAT32, SHAPE(5, 3),
                           VALUES(1, 2, NAN, 1, -0.0, 5, 1, 2, NAN, -3, 9, 9, 1, 0, 5));
    lz_array *values, *indices, *inverse, *counts;
    assert_ok(lz_unique_slices(x, 0, 0, &values, &indices, &inverse, &counts));
    assert_same(values, array_of(LZ_FLOAT32, SHAPE(4, 3),
                                 VALUES(-3, 9, 9, 1, -0.0, 5, 1, 2, NAN, 1, 2, NAN)));
    assert_values(indices, VALUES(3, 1, 0, 2));
    assert_values(inverse, VALUES(2, 1, 3, 0, 1));
    assert_values(counts, VALUES(1, 2, 1, 1));
    assert_ok(
        lz_unique_slices(lz_matrix_transpose(x), -1, LZ_EQUAL_NAN, &values, NULL, NULL, NULL));
    assert_values(values, VALUES(-3, 1, 1, 9, 0, 2, 9, 5, NAN));

    assert_ok(lz_unique_slices(lz_slice(x, 1, 0, 0, 1), 0, 0, &values, NULL, NULL, &counts));
    assert_shape(values, SHAPE(1, 0));
    assert_values(counts, VALUES(5));
    assert_ok(lz_unique_slices(lz_slice(x, 0, 0, 0, 1), 0, 0, &values, NULL, NULL, NULL));
    assert_shape(values, SHAPE(0, 3));
    assert_failed(lz_unique_slices(x, 2, 0, &values, NULL, NULL, NULL), LZ_ERROR_AXIS, "2");
}

DEVICE_TEST(unique_of_wide_rows_waits_once)
{
    int64_t width = simulated() ? 70 : 5000;
    lz_array *x = lz_eye(device, LZ_INT64, 4, width, width - 3), *indices;
    mark_counters();
    assert_ok(lz_unique_slices(lz_tile(x, SHAPE(2, 1)), 0, 0, NULL, &indices, NULL, NULL));
    assert_counted("downloads", 1);
    assert_values(indices, VALUES(3, 2, 1, 0));
}

DEVICE_TEST(isin_compares_exactly_among_few_members_and_many)
{
    for (int64_t copies = 1; copies <= 9; copies *= 9) {
        lz_array *members = lz_tile(vector_of(LZ_FLOAT32, VALUES(4, NAN, 0.0)), SHAPE(copies, 1));
        lz_array *x = array_of(LZ_FLOAT32, SHAPE(2, 3), VALUES(-0.0, NAN, 4, 5, -1, 3));
        assert_same(lz_isin(x, members), array_of(LZ_BOOL, SHAPE(2, 3), VALUES(1, 0, 1, 0, 0, 0)));

        const uint64_t large[] = {UINT64_MAX, (1ULL << 53) + 1};
        const int64_t near[] = {-1, 1LL << 53, (1LL << 53) + 1};
        members = lz_tile(lz_from_host(device, LZ_UINT64, SHAPE(2), large), SHAPE(copies));
        assert_values(lz_isin(lz_from_host(device, LZ_INT64, SHAPE(3), near), members),
                      VALUES(0, 0, 1));
    }
    lz_array *x = vector_of(LZ_INT8, VALUES(44, 3));
    assert_values(lz_isin(x, lz_int(300)), VALUES(0, 0));
    assert_values(lz_isin(lz_int(3), x), VALUES(1));
    assert_values(lz_isin(x, lz_slice(x, 0, 0, 0, 1)), VALUES(0, 0));
}
