/* Selections by a mask stay pending, with their length unknown, until something needs it. */
#include "array/handle.h"

#include "arrays/common.h"

#include <math.h>

static lz_array *select_by(lz_array *x, lz_array *mask)
{
    return lz_index(x, ITEMS(LZ_BY(mask)));
}

/* 0 to 5 in two rows, and the mask of the odd ones. Both are stored on the device. */
static lz_array *table, *odd;

static void prepare(void)
{
    assert_ok(lz_set_option("small_work", "device"));
    table = stored(computed(counting_array(LZ_FLOAT32, SHAPE(2, 3))));
    odd = stored(lz_equal(lz_fmod(table, lz_int(2)), lz_int(1)));
    mark_counters();
}

DEVICE_TEST(work_through_one_mask_is_one_launch_and_no_wait)
{
    prepare();
    lz_array *other = stored(lz_negative(table));
    mark_counters();
    lz_array *value = lz_subtract(lz_multiply(select_by(table, odd), lz_float(10)),
                                  lz_astype(select_by(other, odd), LZ_INT32));
    ck_assert_int_eq(lz_ndim(value), 1);
    assert_ok(lz_apply_into(value, LZ_OP_ADD, (lz_array *[]){value, lz_float(0.5)}, 2));
    assert_ok(lz_index_assign(table, ITEMS(LZ_BY(odd)), value));
    stored(table);
    assert_counted("launches", 1);
    assert_counted("downloads", 0);
    assert_values(table, VALUES(0, 11.5, 2, 33.5, 4, 55.5));
    assert_values(value, VALUES(11.5, 33.5, 55.5));
}

DEVICE_TEST(selections_by_one_mask_share_its_count)
{
    prepare();
    lz_array *first = select_by(table, odd), *second = select_by(lz_negative(table), odd);
    assert_ok(lz_assign(odd, lz_logical_not(odd)));
    lz_array *later = select_by(table, odd);
    ck_assert_int_eq(lz_size(first) + lz_size(second), 6);
    assert_counted("downloads", 1);
    assert_ok(lz_assign(first, lz_int(0)));
    assert_values(second, VALUES(-1, -3, -5));
    assert_values(later, VALUES(0, 2, 4));
}

SWEEP_TEST(a_selection_is_reduced_with_no_count)
{
    prepare();
    lz_array *x = select_by(table, odd), *big = lz_greater(x, lz_int(1));
    lz_array *results[] = {
        lz_sum(x, ALL_AXES, LZ_AUTO, 0),
        lz_prod(x, AXES(0), LZ_AUTO, 0),
        lz_mean(x, AXES(-1), LZ_AUTO, 0),
        lz_var(x, ALL_AXES, 1, LZ_AUTO, 0),
        lz_min(x, ALL_AXES, 0),
        lz_max(lz_negative(x), ALL_AXES, 0),
        lz_count_nonzero(big, ALL_AXES, 0),
        lz_all(x, ALL_AXES, 0),
        lz_any(lz_logical_not(x), ALL_AXES, 0),
        lz_mean(lz_sqrt(lz_subtract(lz_float(3), x)), ALL_AXES, LZ_AUTO, LZ_SKIP_NAN),
    };
    assert_counted("downloads", 0);
    assert_close(lz_stack(COUNT_OF(results), results, 0), 1e-6,
                 VALUES(9, 15, 3, 4, 1, -1, 2, 1, 0, M_SQRT1_2));
}

SWEEP_TEST(an_empty_selection_reduces_as_an_empty_array_does)
{
    prepare();
    lz_array *none = select_by(table, lz_less(table, lz_int(0)));
    assert_values(lz_sum(none, ALL_AXES, LZ_AUTO, 0), VALUES(0));
    assert_values(lz_mean(none, ALL_AXES, LZ_AUTO, 0), VALUES(NAN));
    assert_values(lz_std(none, ALL_AXES, 0, LZ_AUTO, 0), VALUES(NAN));
    assert_failed(lz_read_float(lz_max(none, ALL_AXES, 0), &(double){0}), LZ_ERROR_VALUE,
                  "no extreme");
    assert_shape(none, SHAPE(0));
}

DEVICE_TEST(the_mask_and_the_source_count_as_they_were_at_the_call)
{
    prepare();
    lz_array *before = select_by(table, odd);
    assert_ok(lz_assign(lz_slice(table, 0, 0, 1, 1), lz_float(7)));
    assert_ok(lz_assign(odd, lz_logical_not(odd)));
    lz_array *sum = lz_add(before, select_by(table, odd));
    assert_values(sum, VALUES(8, 10, 9));
    assert_ok(lz_index_assign(table, ITEMS(LZ_BY(odd)), lz_negative(before)));
    assert_values(table, VALUES(-1, 7, -3, 3, -5, 5));
}

DEVICE_TEST(a_mask_that_was_exported_is_not_taken_for_the_same)
{
    if (!on_backend("cpu"))
        skip_test("the host cannot address this device's memory");
    prepare();
    lz_array *before = select_by(table, odd);
    unsigned char *bools;
    int64_t offset;
    assert_ok(lz_export(odd, NULL, (void **)&bools, &offset));
    bools[offset] = 1;
    bools[offset + 5] = 0;
    lz_unexport(odd);
    assert_ok(lz_index_assign(table, ITEMS(LZ_BY(odd)), before));
    assert_values(table, VALUES(1, 3, 2, 5, 4, 5));
}

SWEEP_TEST(elements_outside_the_mask_raise_no_error)
{
    prepare();
    lz_array *whole = lz_astype(table, LZ_INT32);
    lz_array *exponents = lz_where(odd, whole, lz_int(-1)), *divisors = lz_multiply(whole, odd);
    assert_values(lz_pow(lz_int(2), select_by(exponents, odd)), VALUES(2, 8, 32));
    assert_values(lz_checked_divide(lz_int(15), select_by(divisors, odd)), VALUES(15, 5, 3));
    assert_values(lz_sum(lz_log(select_by(lz_astype(odd, LZ_FLOAT32), odd)), ALL_AXES, LZ_AUTO, 0),
                  VALUES(0));
}

DEVICE_TEST(a_selection_that_cannot_be_counted_fails_each_time)
{
    prepare();
    lz_array *row = lz_slice(lz_reshape(table, SHAPE(6)), 0, 0, 2, 1);
    lz_array *bad = lz_greater(lz_take(row, computed(INTEGERS(0, 9)), 0), lz_int(0));
    lz_array *x = select_by(row, bad);
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(lz_size(x), -1);
        assert_error(LZ_ERROR_INDEX, "out of range");
    }
    assert_refused(lz_sort(x, 0, 0), LZ_ERROR_INDEX, "out of range");
    assert_failed(lz_read_float(lz_sum(x, ALL_AXES, LZ_AUTO, 0), &(double){0}), LZ_ERROR_INDEX,
                  "out of range");
}

DEVICE_TEST(selections_that_are_kept_do_not_keep_their_sources)
{
    skip_unless_thorough();
    enum { LENGTH = 1 << 20, STEPS = 100 };
    lz_array *kept[STEPS], *x = lz_retain(stored(lz_zeros(device, LZ_FLOAT64, SHAPE(LENGTH))));
    lz_array *first = stored(
        lz_equal(lz_arange(device, LZ_AUTO, lz_int(0), lz_int(LENGTH), lz_int(1)), lz_int(0)));
    int64_t before = lz_stat("bytes_in_use");
    lz_reset_peak();
    for (int step = 0; step < STEPS; step++) {
        lz_scope_begin();
        kept[step] = lz_keep(select_by(x, first));
        lz_array *next = lz_retain(stored(lz_add(x, lz_float(1))));
        lz_release(x);
        x = next;
        lz_scope_end();
    }
    lz_release(x);
    ck_assert_int_lt(lz_stat("peak_bytes") - before, (int64_t)STEPS / 5 * LENGTH * 8);
    assert_values(lz_sum(lz_concat(STEPS, kept, 0), ALL_AXES, LZ_AUTO, 0), VALUES(4950));
}

DEVICE_TEST(a_selection_that_a_loop_keeps_using_is_packed)
{
    prepare();
    lz_array *reduced = select_by(table, odd), *measured = select_by(table, odd);
    for (int step = 0; step <= 12; step++) {
        ck_assert(lz_is_selection(reduced));
        assert_values(lz_sum(lz_add(reduced, lz_int(step)), ALL_AXES, LZ_AUTO, 0),
                      VALUES(9 + (3 * step)));
    }
    ck_assert(!lz_is_selection(reduced));
    for (int step = 0; step < 3; step++)
        assert_values(lz_add(measured, lz_int(step)), VALUES(1 + step, 3 + step, 5 + step));
    ck_assert(!lz_is_selection(measured));
}

DEVICE_TEST(a_selection_that_awaits_a_collector_adds_no_host_ops)
{
    enum { LENGTH = 20000 };
    put_small_work_on_host();
    lz_array *x =
        lz_from_host(device, LZ_INT64, SHAPE(LENGTH), test_alloc(LENGTH, sizeof(int64_t)));
    lz_array *positions = lz_arange(device, LZ_AUTO, lz_int(0), lz_int(LENGTH), lz_int(1));
    lz_array *garbage = select_by(x, lz_less(positions, lz_int(5)));
    mark_counters();
    for (int i = 0; i < 2; i++)
        select_by(x, lz_less(positions, lz_int(i)));
    ck_assert(!lz_is_selection(garbage));
    assert_counted("host_ops", 0);
}

/* ---- Every other use ---- */

static lz_array *written(lz_array *x, lz_status status)
{
    assert_ok(status);
    return x;
}

static lz_array *unique_values(lz_array *x)
{
    lz_array *values;
    return lz_unique(x, 0, &values, NULL, NULL, NULL) == LZ_OK ? values : NULL;
}

/* clang-format off */
#define USES(X) \
    X(lz_add(x, v)) X(lz_add(lz_ones(device, LZ_FLOAT32, SHAPE(2, 1)), x)) X(lz_where(x, v, x)) \
    X(lz_add(x, select_by(table, lz_less(table, lz_int(1))))) \
    X(lz_copy(x)) X(lz_bitcast(x, LZ_INT32)) X(lz_view_as(x, LZ_UINT8)) X(lz_real(x)) \
    X(lz_reshape(x, SHAPE(1, -1))) X(lz_broadcast_to(x, SHAPE(2, 3))) X(lz_flip(x, ALL_AXES)) \
    X(lz_expand_dims(x, AXES(0))) X(lz_permute_dims(x, AXES(0))) X(lz_slice(x, 0, 1, 9, 1)) \
    X(lz_as_strided(x, 1, (int64_t[]){2}, (int64_t[]){2}, 0, 0)) X(lz_tile(x, SHAPE(2))) \
    X(lz_index(x, ITEMS(LZ_AT(-1)))) X(lz_take(x, INTEGERS(2, 0), 0)) \
    X(select_by(x, lz_greater(x, lz_int(1)))) X(lz_take(table, lz_astype(lz_sign(x), LZ_INT8), 0)) \
    X(lz_take_along_axis(x, INTEGERS(1), 0)) X(lz_repeat(x, lz_int(2), 0)) \
    X(lz_concat(ARRAYS(v, x), 0)) X(lz_stack(ARRAYS(x, v), 1)) X(lz_zeros_like(x, LZ_AUTO)) \
    X(lz_sum(x, ALL_AXES, LZ_AUTO, LZ_KEEPDIMS)) X(lz_argmax(x, ALL_AXES, 0)) \
    X(lz_cumulative_sum(x, 0, LZ_AUTO, 0)) X(lz_argsort(x, 0, LZ_DESCENDING)) X(unique_values(x)) \
    X(lz_searchsorted(x, v, 0)) X(lz_searchsorted(v, x, 0)) X(lz_nonzero(x)) \
    X(lz_matmul(x, x)) X(lz_matmul(table, x)) X(lz_vecdot(v, x, 0)) X(lz_to_device(x, device)) \
    X(lz_require(x, x, LZ_ERROR_VALUE, "")) X(lz_require(v, x, LZ_ERROR_VALUE, "")) \
    X(written(x, lz_assign(x, v))) X(written(v, lz_assign(v, x))) \
    X(written(x, lz_write_float(x, SHAPE(1), 8))) \
    X(written(x, lz_index_assign(x, ITEMS(LZ_AT(0)), lz_int(8)))) \
    X(written(v, lz_index_assign(v, ITEMS(LZ_WHOLE), x))) \
    X(written(v, lz_index_update(v, ITEMS(LZ_BY(INTEGERS(0, 0, 1))), LZ_OP_ADD, x))) \
    X(written(x, lz_apply_into(x, LZ_OP_ADD, (lz_array *[]){v, v}, 2))) \
    X(written(v, lz_apply_into(v, LZ_OP_ADD, (lz_array *[]){x, x}, 2))) \
    X(written(x, lz_gemm(lz_int(1), lz_eye(device, LZ_FLOAT32, 3, 3, 1), v, lz_int(1), x))) \
    X(written(x, lz_eval(1, &x))) X(written(x, lz_export(x, NULL, &(void *){0}, &(int64_t){0})))
/* clang-format on */

static lz_array *use(int which, lz_array *x)
{
    lz_array *v = FLOATS(2, 4, 6);
    int number = 0;
#define USE(call) number++ == which ? (note_progress("%s", #call), call):
    return USES(USE) NULL;
}

SWEEP_TEST(any_other_use_packs_a_selection)
{
#define ONE(call) 1,
    enum { COUNT = sizeof((char[]){USES(ONE)}) };
    prepare();
    for (int i = 0; i < COUNT; i++)
        assert_same(use(i, select_by(table, odd)), use(i, FLOATS(1, 3, 5)));
    assert_values(table, VALUES(0, 1, 2, 3, 4, 5));
}
