/* The generator and its distributions. Seeds are fixed, and the statistical bounds lie about five
 * standard errors out. */
#include "arrays/common.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* The one generator of these tests, in a new state. */
static lz_generator *seeded(uint64_t seed, uint64_t position)
{
    static lz_generator *generator;
    if (!generator)
        generator = lz_generator_new(0);
    assert_ok(lz_generator_set_state(generator, seed, position));
    return generator;
}

static uint64_t position_of(const lz_generator *generator)
{
    uint64_t seed;
    uint64_t position;
    assert_ok(lz_generator_state(generator, &seed, &position));
    return position;
}

static lz_array *draw_integers(lz_dtype dtype, int64_t count, lz_array *low, lz_array *high,
                               unsigned flags)
{
    return lz_random_integers(seeded(3, 0), device, dtype, SHAPE(count), low, high, flags);
}

/* ---- The stream ---- */

DEVICE_TEST(the_raw_stream_is_philox_on_every_device)
{
    ck_assert_uint_eq(philox_word(0, 0), 0xE169C58D6627E8D5U); /* the published answer */
    const uint64_t seed = 0x0123456789ABCDEFU;
    const uint64_t starts[] = {0, UINT32_MAX - 5, UINT64_MAX - 5};
    for (int i = 0; i < 3; i++) {
        lz_generator *generator = seeded(seed, starts[i]);
        const uint64_t *words = read_all(lz_random_bits(generator, device, SHAPE(3, 7)));
        for (uint64_t n = 0; n < 21; n++)
            ck_assert_uint_eq(words[n], philox_word(seed, starts[i] + n));
        ck_assert_uint_eq(position_of(generator), starts[i] + 21);
    }
}

SWEEP_TEST(draws_follow_the_order_of_recording_however_they_are_split)
{
    lz_array *whole = lz_random_normal(seeded(1, 0), device, LZ_AUTO, SHAPE(9));
    lz_generator *generator = seeded(1, 0);
    lz_array *first = lz_random_normal(generator, device, LZ_AUTO, SHAPE(4));
    assert_shape(lz_random_normal(generator, device, LZ_AUTO, SHAPE(0)), SHAPE(0));
    lz_array *second = lz_random_normal(generator, device, LZ_AUTO, SHAPE(5));
    assert_same(second, lz_slice(whole, 0, 4, 9, 1));
    assert_same(first, lz_slice(whole, 0, 0, 4, 1));
}

/* Draws of a few values take them from a longer one, which other draws move in and out of step. */
DEVICE_TEST(the_host_draws_the_stream_of_the_device)
{
    skip_if_simulated_and_interpreted();
    enum { STEPS = 150, MOST = 3 };
    static double drawn[2][STEPS][MOST];
    uint64_t ends[2];
    for (int place = 0; place < 2; place++) {
        assert_ok(lz_set_option("small_work", place ? "auto" : "device"));
        lz_generator *generator = seeded(5, UINT64_MAX - 99);
        for (int step = 0; step < STEPS; step++) {
            if (step == STEPS / 2)
                seeded(6, position_of(generator));
            lz_array *x = (step % 3 ? lz_random_normal : lz_random_uniform)(
                generator, device, LZ_FLOAT64, SHAPE(step % 5 ? MOST : 1));
            if (step % 4 == 1)
                x = lz_add(x, lz_random_integers(generator, device, LZ_INT8, SHAPE(1), lz_int(-9),
                                                 lz_int(step / 2), 0));
            assert_ok(lz_read(x, drawn[place][step], sizeof drawn[place][step]));
        }
        ends[place] = position_of(generator);
    }
    ck_assert_uint_eq(ends[0], ends[1]);
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < MOST; i++)
            ck_assert_double_le(fabs(drawn[0][step][i] - drawn[1][step][i]), step % 3 ? 1e-13 : 0);
}

DEVICE_TEST(draws_fuse_and_new_positions_compile_nothing)
{
    lz_generator *generator = seeded(2, 0);
    for (int step = 0; step < 4; step++) {
        mark_counters();
        lz_array *noise = lz_random_normal(generator, device, LZ_FLOAT32, SHAPE(64));
        lz_array *chance = lz_random_uniform(generator, device, LZ_FLOAT32, SHAPE(64));
        assert_ok(lz_eval(ARRAYS(lz_less(chance, noise))));
        assert_counted("launches", 1);
        if (step > 0)
            ck_assert_int_eq(new_kernels(), 0);
    }
}

DEVICE_TEST(a_refused_draw_spends_nothing)
{
    lz_generator *generator = seeded(3, 0);
    assert_refused(lz_random_bits(generator, device, SHAPE(-1)), LZ_ERROR_SHAPE, "lz_random_bits");
    assert_refused(lz_random_bits(NULL, device, SHAPE(1)), LZ_ERROR_VALUE, "generator");
    assert_refused(lz_random_uniform(generator, NULL, LZ_FLOAT32, SHAPE(1)), LZ_ERROR_VALUE,
                   "lz_random_uniform");
    assert_refused(lz_random_normal(generator, device, LZ_INT32, SHAPE(1)), LZ_ERROR_TYPE, "int32");
    assert_refused(draw_integers(LZ_FLOAT32, 1, lz_int(0), lz_int(2), 0), LZ_ERROR_TYPE, "float32");
    assert_refused(draw_integers(LZ_AUTO, 1, lz_int(2), lz_int(2), 0), LZ_ERROR_VALUE, "empty");
    assert_refused(draw_integers(LZ_AUTO, 1, lz_int(0), lz_float(2), 0), LZ_ERROR_TYPE, "high");
    assert_refused(draw_integers(LZ_UINT8, 1, lz_int(-1), lz_int(2), 0), LZ_ERROR_VALUE, "uint8");
    assert_refused(draw_integers(LZ_INT8, 1, lz_int(0), lz_int(128), LZ_ENDPOINT), LZ_ERROR_VALUE,
                   "int8");
    assert_failed(lz_generator_state(generator, NULL, NULL), LZ_ERROR_VALUE, "NULL");
    ck_assert_uint_eq(position_of(generator), 0);
}

enum { THREADS = 4, DRAWS = 200 };

typedef struct drawer {
    lz_generator *generator;
    lz_device *cpu;
    uint64_t *words;
} drawer;

static void *draw_words(void *argument)
{
    const drawer *work = argument;
    for (int i = 0; i < DRAWS; i++) {
        lz_array *word = lz_random_bits(work->generator, work->cpu, NO_SHAPE);
        lz_read(word, &work->words[i], sizeof *work->words);
        lz_release(word);
    }
    return NULL;
}

HOST_TEST(threads_that_share_a_generator_get_each_word_once)
{
    lz_generator *generator = lz_generator_new(4);
    uint64_t words[THREADS * DRAWS] = {0};
    drawer work[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        work[i] = (drawer){generator, lz_device_get("cpu"), &words[i * DRAWS]};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, draw_words, &work[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(position_of(generator), THREADS * DRAWS);
    lz_generator_free(generator);
    for (int n = 0; n < THREADS * DRAWS; n++) {
        uint64_t word = philox_word(4, n);
        int found = 0;
        for (int i = 0; i < THREADS * DRAWS; i++)
            found += words[i] == word;
        ck_assert_int_eq(found, 1);
    }
}

/* ---- Floats ---- */

static void check_uniform(lz_dtype dtype, int bits)
{
    enum { COUNT = 1000 };
    double expected[COUNT];
    for (int n = 0; n < COUNT; n++)
        expected[n] = ldexp((double)(philox_word(5, n) >> (64 - bits)), -bits);
    const double *values =
        read_doubles(lz_random_uniform(seeded(5, 0), device, dtype, SHAPE(COUNT)));
    ck_assert_mem_eq(values, expected, sizeof expected);
}

DEVICE_TEST(uniform_floats_are_the_top_bits_with_no_rounding)
{
    check_uniform(LZ_BFLOAT16, 8);
    check_uniform(LZ_FLOAT16, 11);
    check_uniform(LZ_FLOAT32, 24);
    if (lz_device_supports(device, LZ_FLOAT64))
        check_uniform(LZ_AUTO, 53);
}

static void assert_share(int64_t hits, int64_t count, double probability)
{
    double error = sqrt(probability * (1 - probability) / (double)count);
    ck_assert_double_eq_tol((double)hits / (double)count, probability, 5 * error);
}

static void check_normal(lz_dtype dtype, int64_t count)
{
    const double *values =
        read_doubles(lz_random_normal(seeded(6, 0), device, dtype, SHAPE(count)));
    double sum = 0;
    double squares = 0;
    double neighbours = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += values[i];
        squares += values[i] * values[i];
        neighbours += values[i] * values[(i + 1) % count];
    }
    double bound = 5 / sqrt((double)count);
    ck_assert_double_eq_tol(sum / (double)count, 0, bound);
    ck_assert_double_eq_tol(squares / (double)count, 1, bound * sqrt(2));
    ck_assert_double_eq_tol(neighbours / (double)count, 0, bound);
    for (int edge = -3; edge <= 3; edge++) {
        int64_t below = 0;
        for (int64_t i = 0; i < count; i++)
            below += values[i] < edge;
        assert_share(below, count, erfc(-edge / sqrt(2)) / 2);
    }
}

DEVICE_TEST(normal_floats_have_the_right_moments_and_tails)
{
    skip_if_simulated_and_interpreted();
    check_normal(LZ_FLOAT32, many());
    check_normal(LZ_FLOAT16, 1000);
    if (lz_device_supports(device, LZ_FLOAT64))
        check_normal(LZ_FLOAT64, many());
}

/* ---- Integers ---- */

DEVICE_TEST(small_ranges_are_even_and_reach_both_ends)
{
    const int8_t *values = read_all(draw_integers(LZ_INT8, many(), lz_int(-3), lz_int(4), 0));
    int64_t hits[256] = {0};
    for (int64_t i = 0; i < many(); i++)
        hits[values[i] + 128]++;
    int64_t inside = 0;
    for (int value = -3; value < 4; value++) {
        assert_share(hits[value + 128], many(), 1.0 / 7);
        inside += hits[value + 128];
    }
    ck_assert_int_eq(inside, many());
}

/* Scaling a single word to this range would give multiples of 3 half of the time. */
DEVICE_TEST(a_range_near_the_whole_word_has_no_bias)
{
    uint64_t range = 3ULL << 62;
    const uint64_t *values =
        read_all(draw_integers(LZ_UINT64, many(), lz_int(0), lz_uint(range), 0));
    int64_t multiples = 0;
    int64_t lowest_third = 0;
    int64_t outside = 0;
    for (int64_t i = 0; i < many(); i++) {
        multiples += values[i] % 3 == 0;
        lowest_third += values[i] < range / 3;
        outside += values[i] >= range;
    }
    assert_share(multiples, many(), 1.0 / 3);
    assert_share(lowest_third, many(), 1.0 / 3);
    ck_assert_int_eq(outside, 0);
}

SWEEP_TEST(ranges_from_one_value_to_all)
{
    assert_values(draw_integers(LZ_AUTO, 3, lz_int(-9), lz_int(-9), LZ_ENDPOINT),
                  VALUES(-9, -9, -9));
    assert_same(draw_integers(LZ_UINT64, 9, lz_int(0), lz_uint(UINT64_MAX), LZ_ENDPOINT),
                lz_random_bits(seeded(3, 0), device, SHAPE(9)));
    const uint64_t *all =
        read_all(draw_integers(LZ_INT64, 9, lz_int(INT64_MIN), lz_uint(1ULL << 63), 0));
    for (int n = 0; n < 9; n++)
        ck_assert_uint_eq(all[n], philox_word(3, n) ^ (1ULL << 63));
    lz_array *coins = draw_integers(LZ_BOOL, 1000, lz_int(0), lz_int(2), 0);
    assert_share(read_int(lz_count_nonzero(coins, ALL_AXES, 0)), 1000, 0.5);
    assert_shape(draw_integers(LZ_AUTO, 0, lz_int(0), lz_int(0), 0), SHAPE(0));
}
