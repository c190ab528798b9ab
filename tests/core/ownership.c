/* Who releases a handle, and when. The memory of a stored array shows whether it lives. */
#include "core/common.h"

#include <pthread.h>

enum { LENGTH = 64, BYTES = 256 };

static lz_array *new_array(double value)
{
    return stored_full(LENGTH, value);
}

#define assert_alive(count) assert_counted("bytes_in_use", (count)*BYTES)

DEVICE_TEST(a_scope_releases_its_own_handles_alone)
{
    lz_array *outer = new_array(1);
    lz_scope_begin();
    new_array(2);
    lz_scope_begin();
    new_array(3);
    assert_alive(3);
    lz_scope_end();
    assert_alive(2);
    lz_scope_end();
    assert_alive(1);
    assert_filled(outer, 1);
}

DEVICE_TEST(each_keep_moves_a_handle_out_of_one_scope)
{
    lz_scope_begin();
    lz_scope_begin();
    lz_scope_begin();
    new_array(0);
    lz_array *once = lz_keep(new_array(1)), *twice = lz_keep(new_array(2));
    new_array(0);
    lz_scope_end();
    assert_alive(2);
    assert_filled(once, 1);
    lz_keep(twice);
    lz_scope_end();
    assert_alive(1);
    assert_filled(twice, 2);
    lz_scope_end();
    assert_alive(0);
}

DEVICE_TEST(keeping_a_handle_of_an_outer_scope_changes_nothing)
{
    lz_scope_begin();
    lz_array *x = new_array(1);
    lz_scope_begin();
    ck_assert_ptr_eq(lz_keep(x), x);
    lz_scope_end();
    assert_alive(1);
    lz_scope_end();
    assert_alive(0);
}

DEVICE_TEST(outside_scopes_the_caller_owns_a_handle)
{
    lz_array *kept = lz_keep(new_array(1));
    lz_scope_end();
    lz_array *made = stored(lz_negative(kept));
    assert_alive(2);
    lz_release(kept);
    assert_alive(1);
    assert_filled(made, -1);
    lz_release(made);
    assert_alive(0);
    lz_scope_begin();
}

DEVICE_TEST(a_retained_handle_outlives_its_scope)
{
    lz_scope_begin();
    lz_array *x = lz_retain(new_array(1)), *y = lz_retain(new_array(2));
    lz_release(y);
    assert_filled(y, 2);
    lz_scope_end();
    assert_alive(1);
    assert_filled(x, 1);
    lz_release(x);
    assert_alive(0);
}

DEVICE_TEST(a_loop_releases_its_state_early_among_many_handles)
{
    skip_if_simulated_and_interpreted();
    lz_scope_begin();
    lz_array *x = new_array(0), *one = lz_float(1);
    for (int step = 0; step < 200; step++) {
        lz_array *next = stored(lz_add(x, one));
        lz_release(x);
        x = next;
        lz_int(step);
    }
    assert_alive(1);
    lz_keep(x);
    lz_scope_end();
    assert_filled(x, 200);
}

DEVICE_TEST(views_and_pending_work_keep_what_they_need)
{
    lz_array *x = new_array(3), *y = new_array(4);
    lz_array *view = lz_slice(x, 0, 1, 3, 1), *pending = lz_negative(y);
    lz_release(x);
    lz_release(y);
    assert_alive(2);
    assert_values(view, VALUES(3, 3));
    assert_filled(pending, -4);
    lz_release(view);
    lz_release(pending);
    assert_alive(0);
}

DEVICE_TEST(work_that_nobody_holds_never_runs)
{
    lz_array *x = new_array(1);
    mark_counters();
    lz_scope_begin();
    lz_exp(lz_add(x, x));
    lz_scope_end();
    assert_ok(lz_sync());
    assert_counted("launches", 0);
}

static void *release_elsewhere(void *x)
{
    lz_scope_begin();
    lz_int(1);
    lz_release(x);
    lz_scope_end();
    return NULL;
}

DEVICE_TEST(another_thread_drops_its_reference_and_leaves_the_scopes)
{
    lz_scope_begin();
    lz_array *x = new_array(1);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, release_elsewhere, lz_retain(x)), 0);
    pthread_join(thread, NULL);
    assert_filled(x, 1);
    lz_scope_end();
    assert_alive(0);
}

HOST_TEST(ending_no_scope_is_an_error_and_null_passes_through)
{
    lz_scope_end();
    lz_scope_end();
    lz_scope_begin();
    assert_error(LZ_ERROR_VALUE, "lz_scope_end", "no scope");
    ck_assert(!lz_keep(NULL) && !lz_retain(NULL));
    lz_release(NULL);
}
