/* Each allocation fails in turn. ordeal.h says what must then hold. */
#include "backends/stand_in.h"
#include "core/common.h"
#include "reliability/faulty_backend.h"
#include "reliability/heap.h"

static void start_cpu(void)
{
    device = lz_device_get("cpu");
}

FRESH_HOST_TEST(each_host_allocation_fails_in_turn)
{
    start_cpu();
    ck_assert_int_gt(run_ordeal((ordeal){&heap_faults, .cold = true}), 10);
}

FRESH_HOST_TEST(the_heap_runs_out_at_each_allocation_in_turn)
{
    start_cpu();
    ck_assert_int_gt(run_ordeal((ordeal){&heap_faults, .lasting = true, .cold = true}), 10);
}

FRESH_HOST_TEST(each_host_allocation_of_small_work_fails_in_turn)
{
    start_cpu();
    /* The device makes its table of checks once, and only a troubled run would need it. */
    lz_scope_begin();
    lz_array *indices = lz_abs(vector_of(LZ_INT64, VALUES(1, 0)));
    assert_values(lz_take(indices, indices, 0), VALUES(0, 1));
    lz_scope_end();
    put_small_work_on_host();
    ck_assert_int_gt(run_ordeal((ordeal){&heap_faults, .cold = true}), 10);
    ck_assert_int_gt(run_ordeal((ordeal){&heap_faults, .lasting = true, .cold = true}), 10);
}

/* Here the generator, the compiler's wrapper and the disk cache allocate too. */
FRESH_HOST_TEST(each_host_allocation_on_the_way_to_cuda_fails_in_turn)
{
    start_stand_in_device()->eager = true;
    ck_assert_int_gt(
        run_ordeal((ordeal){&heap_faults, .cold = true, .no_values = true, .sampled = true}), 10);
}

FRESH_HOST_TEST(each_host_allocation_of_a_start_fails_in_turn)
{
    install_stand_in();
    fault_timer *timer = heap_faults.timer;
    int64_t blocks = heap_blocks(), call = 0;
    for (; !device; call++) {
        ck_assert_int_eq(heap_blocks(), blocks);
        timer->calls_left = call;
        timer->armed = true;
        device = lz_device_get("cuda");
        timer->armed = false;
        if (!device)
            assert_error(LZ_ERROR_MEMORY, "host memory");
    }
    ck_assert_int_gt(call, 2);
}

FRESH_DEVICE_TEST(each_device_allocation_fails_in_turn)
{
    skip_unless_thorough();
    const fault_source *source = backend_faults(CALL_ALLOCATE);
    ck_assert_int_gt(run_ordeal((ordeal){source, .lasting = true}), 5);
    /* One refusal is overcome by trying again. */
    ck_assert_int_eq(run_ordeal((ordeal){source}), 0);
}
