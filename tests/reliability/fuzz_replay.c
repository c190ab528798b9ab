/* The fuzz targets on seeded random bytes, which needs no libFuzzer. */
#include "core/common.h"
#include "fuzz/targets.h"

static void feed(fuzz_target *target, int inputs, size_t longest)
{
    uint8_t *data = test_alloc(longest, 1);
    for (int seed = 0; seed < inputs; seed++) {
        test_rng rng = {(uint64_t)seed};
        size_t size = (size_t)rng_between(&rng, 0, (int64_t)longest);
        for (size_t i = 0; i < size; i++)
            data[i] = (uint8_t)rng_bits(&rng);
        note_progress("seed %d", seed);
        const char *finding = target(data, size);
        if (finding)
            fail_at(HERE, "seed %d: %s", seed, finding);
    }
}

FRESH_HOST_TEST(random_calls_fail_cleanly_and_laziness_changes_no_value)
{
    feed(fuzz_calls, long_run() ? 300000 : 3000, 200);
}

#define assert_no_finding(bytes)                                                                   \
    ck_assert_pstr_eq(fuzz_calls((const uint8_t *)(bytes), sizeof(bytes) - 1), NULL)

FRESH_HOST_TEST(what_the_fuzzer_has_found_stays_mended)
{
    /* Bools that are neither 0 nor 1, exported while pending work reads them. */
    assert_no_finding("\x0a\x00\x00\x00\x01\x00\x8a\x00\x02\xff\x20\x8d\x43");
    /* One constant to the power of another, whose vectors must reach libmvec whole. */
    assert_no_finding("\xb1\xb1\x05\x00\x00\x4e\x04\x4e\x01\x6e\x6e");
}

FRESH_HOST_TEST(random_bytes_pass_for_no_entry_setting_or_file)
{
    feed(fuzz_cache_entry, 300, 100);
    feed(fuzz_settings, 3000, 6);
    feed(fuzz_npy, 300, 100);
}
