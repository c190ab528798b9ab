/* What a test file includes. Tests register themselves:
 *
 *     DEVICE_TEST(adding_broadcasts_a_scalar)
 *     {
 *         lz_array *x = array_of(LZ_FLOAT32, SHAPE(2, 2), VALUES(1, 2, 3, 4));
 *         mark_counters();
 *         assert_values(lz_add(x, lz_float(1)), VALUES(2, 3, 4, 5));
 *         assert_counted("launches", 1);
 *     }
 *
 * Many tests share a process, so caches may be warm and only differences of counters mean anything.
 * Each runs inside a scope, with the options as they started, and fails if it leaves an error. Make
 * assertions on the test's own thread. Each of Check's costs a system call, so a long loop should
 * test with `if`, and call ck_abort_msg. */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <check.h>
#include <lazulite.h>

/* ---- Declaring tests ---- */

/* Runs once, with `device` NULL. */
#define HOST_TEST(name) REGISTER_TEST(name, 0)
/* Runs on every device present, which is also the default device meanwhile. */
#define DEVICE_TEST(name) REGISTER_TEST(name, TEST_ON_DEVICES)
/* Runs on every real GPU, and is reported as skipped if there is none. */
#define GPU_TEST(name) REGISTER_TEST(name, TEST_ON_DEVICES | TEST_NEEDS_GPU)

/* These get a new process and an empty cache folder. In a fresh host
 * test the library has not been called yet, so it may set environment variables and fork. */
#define FRESH_HOST_TEST(name) REGISTER_TEST(name, TEST_FRESH)
#define FRESH_DEVICE_TEST(name) REGISTER_TEST(name, TEST_ON_DEVICES | TEST_FRESH)

extern lz_device *device;

/* Whether kernels are cheap enough to sweep exhaustively: on "cpu", on a real GPU and in host
 * tests, unless the run is --quick. */
bool thorough(void);

/* Whether the device is Oclgrind, which takes about a second for 100,000 elements. */
bool simulated(void);

/* Whether `device` is of this backend: "cuda", "opencl" or "cpu". */
bool on_backend(const char *backend);

/* Ends the test, which is reported as skipped. */
_Noreturn void skip_test(const char *reason);

/* Tests of the runtime's own logic gain nothing from the simulator, which is slow at their size. */
void skip_if_simulated(void);

/* The simulator takes ten times as long over the interpreter as over a compiled kernel. */
void skip_if_simulated_and_interpreted(void);

void skip_unless_thorough(void);

/* Device tests run once with each value of "small_work", which is "device" unless the runner is
 * told otherwise. One that needs its arrays to reach the device, to be pending or to fail at a
 * read, calls the first of these, and is skipped under "auto". One of small work itself calls the
 * second, and has "auto" in both runs. */
void skip_if_small_work_is_on_host(void);
void put_small_work_on_host(void);

/* False in the run under "auto", for a test that has not asked for it. Its counts are then those of
 * work that it has no say in, so assert_counted passes over them, and `counted` skips the rest. */
bool counts_hold(void);

/* "compile" is "wait" unless the runner is told otherwise. Then this skips the test, and so does
 * counting compiles, hits on disk or replays. */
void skip_unless_compiled(void);

/* Says what the test is doing, for the report if its process crashes or hangs. */
void note_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory that is freed when the test ends. */
void *test_alloc(size_t count, size_t size);

/* Calls release(thing) when the test ends, even if it fails; the latest request comes first. */
void at_test_end(void (*release)(void *thing), void *thing);

/* An empty folder that is removed when the run ends. */
const char *test_folder(void);

/* These are valid until the test ends. file_contents adds a NUL, and `size` may be NULL. */
char *path_in(const char *folder, const char *name);
char *file_contents(const char *path, size_t *size);

void write_file(const char *path, const void *data, size_t size);

/* ---- Arrays ---- */

/* Each gives two arguments, a count and a pointer. Rank 0 is NO_SHAPE. */
#define SHAPE(...) LIST_OF(int64_t, __VA_ARGS__)
#define AXES(...) LIST_OF(int, __VA_ARGS__)
#define VALUES(...) LIST_OF(double, __VA_ARGS__)
#define ARRAYS(...) LIST_OF(lz_array *, __VA_ARGS__)
#define ITEMS(...) LIST_OF(lz_index_item, __VA_ARGS__)
#define NO_SHAPE 0, NULL

#define COUNT_OF(list) ((int)(sizeof(list) / sizeof *(list)))

#define FOR_EACH_DTYPE(dtype) for (lz_dtype dtype = LZ_BOOL; dtype <= LZ_COMPLEX128; dtype++)
#define FOR_EACH_DEVICE_DTYPE(dtype) FOR_EACH_DTYPE(dtype) if (lz_device_supports(device, dtype))

int64_t element_count(int rank, const int64_t *shape);

/* Wherever values are doubles, an element is this many: two if it is complex. */
int parts_of(lz_dtype dtype);

/* Arrays on `device`, converted on the host so that they cost no kernel. */
lz_array *array_of(lz_dtype dtype, int rank, const int64_t *shape, int64_t count,
                   const double *values);
lz_array *vector_of(lz_dtype dtype, int64_t count, const double *values);
/* 0, 1, 2, ... in C order. */
lz_array *counting_array(lz_dtype dtype, int rank, const int64_t *shape);

/* Evaluates `x`, and gives it. */
#define stored(x) stored_at(HERE, x)

/* The values in C order, as doubles or in their own dtype, valid until the test ends. */
#define read_doubles(x) read_doubles_at(HERE, x)
#define read_all(x) read_all_at(HERE, x)

#define assert_shape(x, ...) assert_shape_at(HERE, x, __VA_ARGS__)
#define assert_dtype(x, dtype) assert_dtype_at(HERE, x, dtype)

/* assert_values(x, VALUES(1, 2)), or with a count and a pointer. The expected values are rounded to
 * the dtype of `x`. NaN equals NaN, and the two zeros are equal. */
#define assert_values(x, ...) assert_close_at(HERE, x, 0, __VA_ARGS__)
/* Each value may be off by tolerance * max(1, |expected|). */
#define assert_close(x, tolerance, ...) assert_close_at(HERE, x, tolerance, __VA_ARGS__)
/* The same dtype, shape and bits, NaN payloads aside. */
#define assert_same(x, expected) assert_same_at(HERE, x, expected)

/* ---- Errors ---- */

/* Fails with the library's message unless `status` is LZ_OK. */
#define assert_ok(status) assert_ok_at(HERE, status)
/* The thread's error has this status, and its message holds each of the texts. Clears it. */
#define assert_error(status, ...) assert_error_at(HERE, status, LIST_OF(const char *, __VA_ARGS__))

/* The call gives NULL, and the error that assert_error describes. */
#define assert_refused(call, ...)                                                                  \
    do {                                                                                           \
        ck_assert_ptr_null(call);                                                                  \
        assert_error(__VA_ARGS__);                                                                 \
    } while (0)

/* The same for a call that gives a status. */
#define assert_failed(call, status, ...)                                                           \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        assert_error(status, __VA_ARGS__);                                                         \
    } while (0)

/* ---- Counters ---- */

/* counted is how much lz_stat has grown since mark_counters, or else since the test began. */
void mark_counters(void);
int64_t counted(const char *name);
#define assert_counted(name, expected)                                                             \
    do {                                                                                           \
        if (counts_hold())                                                                         \
            ck_assert_int_eq(counted(name), expected);                                             \
    } while (0)

/* The kernels counted as compiled or read from disk, which a warm cache folder does not change. */
int64_t new_kernels(void);

/* ---- Random numbers ---- */

/* Start one with any seed: test_rng rng = {42}. */
typedef struct test_rng {
    uint64_t state;
} test_rng;

uint64_t rng_bits(test_rng *rng);
int64_t rng_between(test_rng *rng, int64_t lowest, int64_t highest); /* both included */
double rng_uniform(test_rng *rng, double low, double high);

/* Philox4x32-10 as Salmon, Moraes, Dror and Shaw define it: a whole block, which the published
 * answers are for, and the half of one that the library uses. */
void philox_block(uint32_t x[4], uint64_t key);
uint64_t philox_word(uint64_t key, uint64_t counter);

/* ---- What the macros stand on ---- */

enum { TEST_ON_DEVICES = 1, TEST_NEEDS_GPU = 2, TEST_FRESH = 4 };

typedef struct test_case {
    const char *name;
    const char *file;
    int line;
    unsigned flags;
    void (*body)(void);
    struct test_case *next;
} test_case;

void register_test(test_case *test);

#define REGISTER_TEST(name, flags)                                                                 \
    static void test_body_##name(void);                                                            \
    __attribute__((constructor)) static void test_register_##name(void)                            \
    {                                                                                              \
        static test_case test = {#name, __FILE__, __LINE__, flags, test_body_##name, NULL};        \
        register_test(&test);                                                                      \
    }                                                                                              \
    static void test_body_##name(void)

#define LIST_OF(type, ...)                                                                         \
    (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)), ((type[]){__VA_ARGS__})

typedef struct test_place {
    const char *file;
    int line;
} test_place;

#define HERE ((test_place){__FILE__, __LINE__})

_Noreturn void fail_at(test_place place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
lz_array *stored_at(test_place place, lz_array *x);
void *read_all_at(test_place place, lz_array *x);
double *read_doubles_at(test_place place, lz_array *x);
void assert_shape_at(test_place place, const lz_array *x, int rank, const int64_t *shape);
void assert_dtype_at(test_place place, const lz_array *x, lz_dtype dtype);
void assert_close_at(test_place place, lz_array *x, double tolerance, int64_t count,
                     const double *expected);
void assert_same_at(test_place place, lz_array *x, lz_array *expected);
void assert_ok_at(test_place place, lz_status status);
void assert_error_at(test_place place, lz_status status, int count, const char *const *texts);

#endif
