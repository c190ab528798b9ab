/* The short forms of common calls, and the header's macros. */
#include "support/harness.h"

#include <math.h>
#include <stdio.h>

#if !LZ_VERSION_AT_LEAST(LZ_VERSION_MAJOR, LZ_VERSION_MINOR, LZ_VERSION_PATCH) ||                  \
    !LZ_VERSION_AT_LEAST(0, 0, 99) ||                                                              \
    LZ_VERSION_AT_LEAST(LZ_VERSION_MAJOR, LZ_VERSION_MINOR, LZ_VERSION_PATCH + 1) ||               \
    LZ_VERSION_AT_LEAST(LZ_VERSION_MAJOR, LZ_VERSION_MINOR + 1, 0) ||                              \
    LZ_VERSION_AT_LEAST(LZ_VERSION_MAJOR + 1, 0, 0)
#error "LZ_VERSION_AT_LEAST compares wrongly"
#endif

HOST_TEST(the_library_has_the_version_of_its_headers)
{
    char text[40];
    snprintf(text, sizeof text, "%d.%d.%d", LZ_VERSION_MAJOR, LZ_VERSION_MINOR, LZ_VERSION_PATCH);
    ck_assert_str_eq(lz_version(), text);
}

DEVICE_TEST(list_macros_count_their_members_and_evaluate_them_once)
{
    int64_t length = 2;
    lz_array *x = lz_ones(device, LZ_INT32, LZ_SHAPE(length++, 3, 4));
    ck_assert_int_eq(length, 3);
    assert_shape(lz_sum(x, LZ_AXES(0, -1), LZ_AUTO, 0), SHAPE(3));
    assert_shape(lz_index(x, LZ_ITEMS(LZ_AT(0), LZ_RANGE(1, 3))), SHAPE(2, 4));
    assert_shape(lz_stack(LZ_ARRAYS(x, x, x), 0), SHAPE(3, 2, 3, 4));
}

DEVICE_TEST(dim_checks_its_axis)
{
    lz_array *x = lz_ones(device, LZ_INT32, SHAPE(2, 0, 4));
    ck_assert(lz_dim(x, 0) == 2 && lz_dim(x, 1) == 0 && lz_dim(x, -1) == 4 && lz_dim(x, -3) == 2);
    ck_assert_int_eq(lz_dim(x, 3), -1);
    assert_error(LZ_ERROR_AXIS, "lz_dim");
    ck_assert_int_eq(lz_dim(x, -4), -1);
    assert_error(LZ_ERROR_AXIS, "lz_dim");
    ck_assert_int_eq(lz_dim(lz_int(1), 0), -1);
    assert_error(LZ_ERROR_AXIS, "lz_dim");
    ck_assert_int_eq(lz_dim(NULL, 0), -1);
    assert_error(LZ_ERROR_VALUE, "lz_dim");
}

DEVICE_TEST(reductions_of_everything_read_as_doubles)
{
    lz_array *x = array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(1, -2, 7, 4));
    assert_shape(lz_sum_all(x), NO_SHAPE);
    ck_assert(lz_to_double(lz_sum_all(x)) == 10 && lz_to_double(lz_mean_all(x)) == 2.5);
    ck_assert(lz_to_double(lz_max_all(x)) == 7 && lz_to_double(lz_min_all(x)) == -2);
    assert_dtype(lz_sum_all(lz_less(x, lz_int(2))), LZ_INT64);

    ck_assert(isnan(lz_to_double(x)));
    assert_error(LZ_ERROR_SHAPE, "lz_to_double");
    ck_assert(isnan(lz_to_double(lz_max_all(lz_slice(x, 0, 0, 0, 1)))));
    assert_error(LZ_ERROR_VALUE, "lz_max_all");
}

DEVICE_TEST(replace_carries_state_past_scopes_and_leaks_none)
{
    skip_if_small_work_is_on_host();
    assert_ok(lz_sync());
    int64_t before = lz_stat("bytes_in_use");
    lz_array *older = NULL, *newer = NULL;
    lz_scope_begin();
    lz_replace(&older, vector_of(LZ_INT32, VALUES(1, 2)));
    lz_replace(&newer, older);
    lz_scope_end();
    for (int step = 0; step < 5; step++) {
        lz_scope_begin();
        lz_array *sum = stored(lz_add(older, newer));
        lz_replace(&older, newer);
        lz_replace(&newer, sum);
        lz_scope_end();
        lz_replace(&newer, newer);
    }
    assert_values(newer, VALUES(13, 26));
    lz_release(older);
    lz_replace(&newer, NULL);
    ck_assert_ptr_null(newer);
    assert_ok(lz_sync());
    ck_assert_int_eq(lz_stat("bytes_in_use"), before);

    lz_replace(NULL, NULL);
    assert_error(LZ_ERROR_VALUE, "lz_replace", "variable");
}
