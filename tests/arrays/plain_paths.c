/* The short paths of recording give what the general ones do. */
#include "arrays/common.h"

#include <string.h>

static int64_t random_bound(test_rng *rng)
{
    static const int64_t rare[] = {LZ_NONE, LZ_NONE, LZ_NONE, INT64_MAX, INT64_MIN + 1};
    return rng_between(rng, 0, 1) ? rng_between(rng, -5, 5) : rare[rng_between(rng, 0, 4)];
}

static lz_index_item random_item(test_rng *rng)
{
    static const lz_index_kind kinds[] = {LZ_INDEX_INTEGER, LZ_INDEX_SLICE, LZ_INDEX_SLICE,
                                          LZ_INDEX_NEW_AXIS};
    lz_index_item item = {kinds[rng_between(rng, 0, 3)]};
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

/* An ellipsis at the end picks nothing more, but takes the general path. */
DEVICE_TEST(a_plain_index_gives_the_view_that_one_with_an_ellipsis_does)
{
    lz_array *block = counting_array(LZ_INT32, SHAPE(3, 4, 2));
    lz_array *bases[] = {block, lz_flip(lz_matrix_transpose(block), AXES(0)),
                         lz_broadcast_to(block, SHAPE(2, 3, 4, 2)), lz_slice(block, 1, 2, 2, 1)};
    test_rng rng = {11};
    int views = 0, elements = 0, refusals = 0;
    for (int round = 0; round < 20000; round++) {
        lz_array *x = bases[round % COUNT_OF(bases)];
        lz_index_item items[6];
        int count = (int)rng_between(&rng, 0, 5);
        for (int i = 0; i < count; i++)
            items[i] = random_item(&rng);
        items[count] = (lz_index_item){LZ_INDEX_ELLIPSIS};
        lz_array *plain = lz_index(x, count, items), *general = lz_index(x, count + 1, items);
        lz_error_clear();
        if (!plain || !general) {
            if (plain || general)
                ck_abort_msg("round %d: one path alone refused the index", round);
            refusals++;
        } else if (lz_ndim(general) == 0) {
            ck_assert(!lz_same_storage(plain, x));
            assert_same(plain, general);
            elements++;
        } else {
            if (!is_same_view(plain, general))
                ck_abort_msg("round %d: the views differ", round);
            views++;
        }
        lz_release(plain);
        lz_release(general);
    }
    ck_assert(views > 1000 && elements > 0 && refusals > 1000);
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
