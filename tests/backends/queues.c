/* Transfers and queues on the real devices. */
#include "device/staging.h"
#include "support/harness.h"

#include <string.h>

DEVICE_TEST(transfers_around_the_size_of_a_staging_block_are_exact)
{
    const int64_t block = LZ_STAGING_BLOCK_BYTES;
    const int64_t sizes[] = {block - 1, block, block + 1, (5 * block) + 12345};
    test_rng rng = {1};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        size_t bytes = (size_t)sizes[i];
        uint64_t *expected = test_alloc((bytes / 8) + 1, 8);
        for (size_t word = 0; word <= bytes / 8; word++)
            expected[word] = rng_bits(&rng);
        void *host = memcpy(test_alloc(bytes, 1), expected, bytes);
        lz_array *x = lz_from_host(device, LZ_UINT8, 1, &sizes[i], host);
        memset(host, 0, bytes);
        assert_ok(lz_read(x, host, bytes));
        ck_assert(memcmp(host, expected, bytes) == 0);
    }
}

/* It queues more commands than OpenCL's milestones let pass, from one host buffer. */
DEVICE_TEST(a_long_queue_of_uploads_and_launches_keeps_each_snapshot)
{
    enum { LENGTH = 5000 };
    int steps = simulated() ? 5 : 1200;
    static int32_t batch[LENGTH];
    lz_array *total = lz_from_host(device, LZ_INT32, SHAPE(LENGTH), memset(batch, 0, sizeof batch));
    for (int step = 1; step <= steps; step++) {
        batch[0] = batch[LENGTH - 1] = step;
        lz_array *x = lz_from_host(device, LZ_INT32, SHAPE(LENGTH), batch);
        lz_apply_into(total, LZ_OP_ADD, (lz_array *[]){total, x}, 2);
        lz_eval(1, &total);
        lz_release(x);
    }
    assert_ok(lz_read(total, batch, sizeof batch));
    ck_assert_int_eq(batch[0], steps * (steps + 1) / 2);
    ck_assert_int_eq(batch[LENGTH - 1], batch[0]);
}
