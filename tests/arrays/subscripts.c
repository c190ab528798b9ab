/* Random subscripts and shapes, against another way to the same result. */
#include "array/record.h"
#include "arrays/common.h"

#include <string.h>

static int64_t random_bound(test_rng *rng)
{
    static const int64_t rare[] = {LZ_NONE, LZ_NONE, LZ_NONE, INT64_MAX, INT64_MIN + 1};
    return rng_between(rng, 0, 1) ? rng_between(rng, -5, 5) : rare[rng_between(rng, 0, 4)];
}

static lz_index_item random_item(test_rng *rng)
{
    static const lz_index_kind kinds[] = {LZ_INDEX_INTEGER, LZ_INDEX_SLICE,    LZ_INDEX_SLICE,
                                          LZ_INDEX_INTEGER, LZ_INDEX_NEW_AXIS, LZ_INDEX_ELLIPSIS};
    lz_index_item item = {kinds[rng_between(rng, 0, COUNT_OF(kinds) - 1)]};
    item.start = item.kind == LZ_INDEX_INTEGER ? rng_between(rng, -4, 3) : random_bound(rng);
    item.stop = random_bound(rng);
    item.step = random_bound(rng);
    return item;
}

static bool is_same_view(const lz_array *a, const lz_array *b)
{
    size_t bytes = (size_t)lz_ndim(a) * sizeof(int64_t);
    return lz_ndim(a) == lz_ndim(b) && lz_same_storage(a, b) && lz_offset(a) == lz_offset(b) &&
           lz_size(a) == lz_size(b) && lz_is_writable(a) == lz_is_writable(b) &&
           memcmp(lz_shape(a), lz_shape(b), bytes) == 0 &&
           memcmp(lz_strides(a), lz_strides(b), bytes) == 0;
}

/* Views of a block of 24 numbers: dense, turned, broadcast, empty, a row and a column. */
static lz_array *base(lz_array *block, int which)
{
    switch (which % 6) {
    case 0:
        return block;
    case 1:
        return lz_flip(lz_matrix_transpose(block), AXES(0));
    case 2:
        return lz_broadcast_to(block, SHAPE(2, 3, 4, 2));
    case 3:
        return lz_slice(block, 1, 2, 2, 1);
    case 4:
        return lz_reshape(block, SHAPE(24));
    default:
        return lz_index(block, ITEMS(LZ_AT(1), LZ_WHOLE, LZ_AT(1)));
    }
}

static void require(bool condition, int round, const char *what)
{
    if (!condition)
        ck_abort_msg("round %d: %s", round, what);
}

DEVICE_TEST(a_slice_is_the_same_whether_its_axis_counts_from_the_start_or_the_end)
{
    lz_array *block = counting_array(LZ_INT32, SHAPE(3, 4, 2));
    test_rng rng = {12};
    int views = 0;
    for (int round = 0; round < 5000; round++) {
        lz_scope_begin();
        lz_array *x = base(block, round);
        int axis = (int)rng_between(&rng, 0, lz_ndim(x) - 1);
        int64_t start = random_bound(&rng), stop = random_bound(&rng), step = random_bound(&rng);
        lz_array *first = lz_slice(x, axis, start, stop, step);
        lz_array *second = lz_slice(x, axis - lz_ndim(x), start, stop, step);
        lz_error_clear();
        require(first && second ? is_same_view(first, second) : first == second, round,
                "the slices differ");
        views += first != NULL;
        lz_scope_end();
    }
    ck_assert(views > 4000 && views < 5000);
}

DEVICE_TEST(a_reshape_is_the_same_at_an_offset)
{
    static const int64_t lengths[] = {-1, -1, 1, 2,  3,         4,
                                      6,  12, 0, -2, INT64_MAX, INT64_C(1) << 32};
    lz_array *dense = counting_array(LZ_INT32, SHAPE(3, 4));
    lz_array *shifted = lz_index(counting_array(LZ_INT32, SHAPE(2, 3, 4)), ITEMS(LZ_AT(1)));
    test_rng rng = {13};
    int views = 0;
    for (int round = 0; round < 20000; round++) {
        lz_scope_begin();
        int64_t shape[4];
        int rank = (int)rng_between(&rng, 0, 4);
        for (int d = 0; d < rank; d++)
            shape[d] = lengths[rng_between(&rng, 0, COUNT_OF(lengths) - 1)];
        lz_array *first = lz_reshape(dense, rank, shape),
                 *second = lz_reshape(shifted, rank, shape);
        lz_error_clear();
        require(!first == !second, round, "one way alone refused the shape");
        if (first) {
            lz_view view = *lz_view_of(second);
            view.offset = 0;
            require(is_same_view(first, lz_with_view(dense, &view, false)), round,
                    "the views differ");
            views++;
        }
        lz_scope_end();
    }
    ck_assert(views > 1000 && views < 19000);
}

/* ---- Against fusion off ---- */

/* Indices from -2 to 1, which fit every axis of the block, in any layout. */
static lz_array *random_indices(test_rng *rng, int form)
{
    static const lz_dtype dtypes[] = {LZ_INT64, LZ_INT32, LZ_INT8, LZ_UINT16, LZ_UINT64};
    lz_dtype dtype = dtypes[rng_between(rng, 0, COUNT_OF(dtypes) - 1)];
    double values[6];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = (double)rng_between(rng, lz_dtype_kind(dtype) == LZ_KIND_SIGNED ? -2 : 0, 1);
    lz_array *all = array_of(dtype, SHAPE(2, 3), COUNT_OF(values), values);
    all = rng_between(rng, 0, 1) ? computed(all) : all;
    lz_array *row = lz_index(all, ITEMS(LZ_AT(1)));
    if (form == 0)
        return lz_index(all, ITEMS(LZ_AT(1), LZ_AT(2), LZ_ELLIPSIS));
    if (form == 1)
        return rng_between(rng, 0, 1) ? row : lz_flip(row, AXES(0));
    return rng_between(rng, 0, 1) ? all : lz_broadcast_to(row, SHAPE(2, 3));
}

SWEEP_TEST(taking_gives_the_same_fused_or_not)
{
    lz_array *block = counting_array(LZ_FLOAT32, SHAPE(3, 4, 2));
    test_rng rng = {14};
    int taken = 0;
    for (int round = 0; round < (on_backend("cpu") ? 3000 : 150); round++) {
        lz_scope_begin();
        lz_array *x = base(block, round);
        lz_index_item items[4];
        int count = (int)rng_between(&rng, 1, 4), form = (int)rng_between(&rng, 0, 2);
        int array_at = rng_between(&rng, 0, 2) ? (int)rng_between(&rng, 0, count - 1) : -1;
        for (int i = 0; i < count; i++)
            items[i] = array_at < 0 || i == array_at
                           ? (lz_index_item)LZ_BY(random_indices(&rng, form))
                           : random_item(&rng);
        lz_array *first = lz_index(x, count, items);
        lz_error_clear();
        assert_ok(lz_set_option("fusion", "0"));
        lz_array *second = lz_index(x, count, items);
        lz_error_clear();
        assert_ok(lz_set_option("fusion", "1"));
        require(!first == !second, round, "one way alone refused the index");
        if (first)
            assert_same(first, second);
        taken += first != NULL;
        lz_scope_end();
    }
    ck_assert_int_gt(taken, 50);
}

DEVICE_TEST(one_bad_index_among_several_arrays_is_reported)
{
    skip_if_small_work_is_on_host();
    lz_array *x = lz_add(counting_array(LZ_FLOAT32, SHAPE(2, 3)), lz_int(1));
    assert_refused(lz_index(x, ITEMS(LZ_BY(INTEGERS(0, 1)), LZ_BY(INTEGERS(0, 3)))), LZ_ERROR_INDEX,
                   "index 3", "axis 1");
    lz_array *taken =
        lz_index(x, ITEMS(LZ_BY(computed(INTEGERS(1, 2, -1))), LZ_BY(INTEGERS(0, 0, -1))));
    float sum;
    assert_failed(lz_read(lz_sum(taken, ALL_AXES, LZ_AUTO, 0), &sum, sizeof sum), LZ_ERROR_INDEX,
                  "out of range");
    assert_failed(lz_read(taken, (float[3]){0}, sizeof(float[3])), LZ_ERROR_INDEX, "out of range");
}

/* The value that the next write brings: a number, a part of the array itself, or another's. */
static lz_array *random_value(test_rng *rng, lz_array *x, lz_array *target)
{
    switch (rng_between(rng, 0, 4)) {
    case 0:
        return lz_float(rng_uniform(rng, -50, 50));
    case 1:
        return lz_int(rng_between(rng, -200, 200));
    case 2:
        return lz_flip(target, ALL_AXES);
    case 3:
        return lz_index(x, ITEMS(LZ_AT(2), LZ_AT(1), LZ_RANGE(0, 1)));
    default:
        return lz_add(target, lz_int(1));
    }
}

/* Gives the array after the writes, joined to a copy from half way. */
static lz_array *write_at_random(uint64_t seed, lz_dtype dtype, int *refusals)
{
    test_rng rng = {seed};
    lz_array *x = counting_array(dtype, SHAPE(3, 4, 2)), *earlier = NULL;
    for (int step = 0; step < 12; step++) {
        lz_index_item items[3];
        int count = (int)rng_between(&rng, 0, 3);
        for (int i = 0; i < count; i++)
            items[i] = random_item(&rng);
        lz_array *target = lz_index(x, count, items);
        *refusals += lz_index_assign(x, count, items, random_value(&rng, x, target)) != LZ_OK;
        lz_error_clear();
        earlier = step == 5 ? lz_copy(x) : earlier;
    }
    return lz_stack(ARRAYS(x, earlier), 0);
}

SWEEP_TEST(writes_leave_the_same_fused_or_not)
{
    int first_refusals = 0, second_refusals = 0, rounds = on_backend("cpu") ? 600 : 12;
    for (int round = 0; round < rounds; round++) {
        lz_scope_begin();
        lz_dtype dtype = round % 2 ? LZ_INT8 : LZ_FLOAT32;
        lz_array *first = stored(write_at_random((uint64_t)round, dtype, &first_refusals));
        assert_ok(lz_set_option("fusion", "0"));
        assert_same(first, write_at_random((uint64_t)round, dtype, &second_refusals));
        assert_ok(lz_set_option("fusion", "1"));
        lz_scope_end();
    }
    ck_assert_int_eq(first_refusals, second_refusals);
    ck_assert(first_refusals > 0 && first_refusals < 8 * rounds);
}

/* ---- Edges ---- */

DEVICE_TEST(more_index_arrays_than_a_node_has_operands_are_taken_too)
{
    lz_array *x = counting_array(LZ_INT32, SHAPE(2, 2, 2, 2, 2));
    lz_array *known = INTEGERS(1, 0), *late = computed(INTEGERS(-1, 1));
    assert_values(
        lz_index(x, ITEMS(LZ_BY(known), LZ_BY(late), LZ_BY(known), LZ_BY(late), LZ_BY(known))),
        VALUES(31, 10));
}

static void index_and_write(lz_array *x, lz_array *rows)
{
    lz_scope_begin();
    lz_array *taken = lz_multiply(lz_index(x, ITEMS(LZ_BY(rows))), lz_index(x, ITEMS(LZ_AT(0))));
    lz_array *y = lz_copy(taken);
    assert_ok(lz_assign(lz_slice(y, 0, 1, 2, 1), lz_int(7)));
    assert_values(y, VALUES(0, 5, 7, 7));
    lz_scope_end();
}

DEVICE_TEST(a_profile_changes_no_graph)
{
    lz_array *x = stored(counting_array(LZ_INT32, SHAPE(3, 2))), *rows = INTEGERS(2, 1);
    index_and_write(x, rows);
    lz_profile *profile = lz_profile_start();
    mark_counters();
    index_and_write(x, rows);
    assert_counted("plan_misses", 0);
    lz_profile_free(profile);
}

DEVICE_TEST(new_axes_fill_the_rank_and_no_more)
{
    lz_array *x = counting_array(LZ_INT32, SHAPE(2));
    lz_index_item items[LZ_MAX_RANK];
    for (int i = 0; i < LZ_MAX_RANK; i++)
        items[i] = (lz_index_item){LZ_INDEX_NEW_AXIS};
    ck_assert_int_eq(lz_ndim(lz_index(x, LZ_MAX_RANK - 1, items)), LZ_MAX_RANK);
    assert_refused(lz_index(x, LZ_MAX_RANK, items), LZ_ERROR_SHAPE, "lz_index");
}

DEVICE_TEST(an_op_into_a_whole_array_shows_through_its_views_and_not_in_earlier_values)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(2, 2));
    lz_array *before = lz_copy(x), *turned = lz_matrix_transpose(x),
             *flat = lz_reshape(x, SHAPE(4));
    mark_counters();
    assert_ok(lz_apply_into(x, LZ_OP_ADD, (lz_array *[]){x, turned}, 2));
    assert_ok(lz_apply_into(flat, LZ_OP_MULTIPLY, (lz_array *[]){flat, lz_int(2)}, 2));
    assert_ok(lz_apply_into(x, LZ_OP_SUBTRACT, (lz_array *[]){x, lz_slice(flat, 0, 0, 2, 1)}, 2));
    assert_counted("launches", 0);
    assert_values(turned, VALUES(0, 6, 0, 6));
    assert_values(before, VALUES(0, 1, 2, 3));
}

DEVICE_TEST(an_op_into_a_whole_array_fuses_with_the_next)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(4));
    lz_array *before = lz_copy(x), *tail = lz_slice(x, 0, 2, 4, 1);
    mark_counters();
    for (int i = 0; i < 3; i++)
        assert_ok(lz_apply_into(x, LZ_OP_ADD, (lz_array *[]){x, x}, 2));
    assert_values(x, VALUES(0, 8, 16, 24));
    assert_counted("launches", 1);
    assert_values(tail, VALUES(16, 24));
    assert_values(before, VALUES(0, 1, 2, 3));
}

DEVICE_TEST(an_op_into_a_whole_array_still_checks_and_broadcasts)
{
    lz_array *x = counting_array(LZ_FLOAT32, SHAPE(2, 2));
    lz_array *row = counting_array(LZ_FLOAT32, SHAPE(2));
    assert_failed(lz_apply_into(lz_broadcast_to(x, SHAPE(2, 2)), LZ_OP_NEGATIVE, &x, 1),
                  LZ_ERROR_VALUE, "read-only");
    assert_failed(lz_apply_into(row, LZ_OP_NEGATIVE, &x, 1), LZ_ERROR_SHAPE, "(2, 2)");
    assert_ok(lz_apply_into(x, LZ_OP_NEGATIVE, &row, 1));
    assert_values(x, VALUES(0, -1, 0, -1));
    assert_ok(lz_apply_into(x, LZ_OP_LESS, (lz_array *[]){x, lz_float(0)}, 2));
    assert_dtype(x, LZ_FLOAT32);
    assert_values(x, VALUES(0, 1, 0, 1));
}
