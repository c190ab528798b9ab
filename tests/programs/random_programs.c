/* Seeded random programs must give what the eager reference gives. One that does not is shrunk, and
 * printed as the body of a test.
 *
 * PROGRAM_SEED=n runs that one program of a test, and prints it as it runs, which shows a crash.
 * PROGRAM_COUNT=n runs that many in each test, for a longer hunt. */
#include "programs/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SHRINK_SECONDS = 30, SEEDS_PER_TEST = 1000000 };

/* One family of programs. */
typedef struct recipe {
    int statements;   /* at most */
    int64_t elements; /* about this many in a new array; 0 is up to a few hundred */
    int style;        /* a program_style, or ANY_STYLE */
    int loop_percent; /* the chance that a statement ends a loop */
    bool crosses;     /* small work is on the host, and arrays go back and forth */
} recipe;

enum { ANY_STYLE = -1 };

/* How many programs a device has time for. PoCL takes a third of a second for each new kernel, and
 * a program makes about half as many as it has statements. */
typedef struct quota {
    int cpu, gpu, oclgrind, pocl;
} quota;

/* ---- Making programs ---- */

static void draw_lengths(test_rng *rng, int64_t elements, int64_t lengths[PROGRAM_LENGTHS])
{
    static const int64_t small[] = {2, 3, 4, 4, 5, 6, 8, 8, 12, 17, 33};
    int rank = (int)rng_between(rng, 1, PROGRAM_LENGTHS);
    bool square = rng_between(rng, 0, 2) == 0;
    int64_t side = (int64_t)pow((double)elements, 1.0 / rank), size = 1;
    for (int axis = 0; axis < PROGRAM_LENGTHS; axis++) {
        lengths[axis] = small[rng_between(rng, 0, rank == PROGRAM_LENGTHS ? 7 : 10)];
        if (square && (axis > 0 || elements))
            lengths[axis] = elements ? side : lengths[0];
    }
    for (int axis = 0; axis < PROGRAM_LENGTHS; axis++) {
        lengths[axis] = axis < PROGRAM_LENGTHS - rank ? 1 : lengths[axis];
        size *= lengths[axis];
    }
    /* One long axis gives tall columns, long rows, and lengths that no vector width divides. */
    if (elements && !square) {
        int64_t *longest = &lengths[PROGRAM_LENGTHS - rng_between(rng, 1, rank)];
        *longest = *longest * elements / size + rng_between(rng, 0, 3);
    }
}

static lz_dtype draw_dtype(test_rng *rng)
{
    static const lz_dtype dtypes[] = {LZ_FLOAT32, LZ_FLOAT32, LZ_FLOAT32, LZ_INT32, LZ_INT32,
                                      LZ_FLOAT64, LZ_INT64,   LZ_INT8,    LZ_UINT8, LZ_INT16,
                                      LZ_UINT32,  LZ_FLOAT16, LZ_BOOL};
    lz_dtype dtype = dtypes[rng_between(rng, 0, COUNT_OF(dtypes) - 1)];
    return lz_device_supports(device, dtype) ? dtype : LZ_FLOAT32;
}

static statement draw_statement(test_rng *rng, program_style style, int variables)
{
    statement drawn = {.kind = draw_statement_kind(rng, style)};
    for (int i = 0; i < 3; i++) {
        /* The same variable again makes overlaps and diamonds. */
        bool again = i > 0 && rng_between(rng, 0, 2) == 0;
        drawn.operands[i] = again ? drawn.operands[0] : (int)rng_between(rng, 0, variables - 1);
    }
    drawn.target = (int)rng_between(rng, 0, variables - 1);
    drawn.form = rng_bits(rng);
    drawn.detail = rng_bits(rng);
    return drawn;
}

/* Repeats the last few statements, some rounds exactly and some with new details. */
static void add_loop(test_rng *rng, program *code, int limit)
{
    int body = (int)rng_between(rng, 1, code->count < 8 ? code->count : 8);
    int64_t rounds = rng_between(rng, 1, 2 + limit / 10);
    bool vary = rng_between(rng, 0, 3) > 0;
    for (int64_t i = 0; i < rounds * body && code->count < limit; i++) {
        statement *next = &code->statements[code->count++];
        *next = next[-body];
        if (vary)
            next->detail = rng_bits(rng);
    }
}

static program make_program(const recipe *family, uint64_t seed, statement *room)
{
    test_rng rng = {seed};
    program code = {.statements = room};
    draw_lengths(&rng, family->elements, code.lengths);
    for (int i = 0; i < PROGRAM_DTYPES; i++)
        code.dtypes[i] = draw_dtype(&rng);
    code.release_late = rng_between(&rng, 0, 2) == 0;
    code.evaluate_together = rng_between(&rng, 0, 1);
    code.option = rng_between(&rng, 0, 29) < 2 ? "fusion" : NULL;

    int style =
        family->style == ANY_STYLE ? (int)rng_between(&rng, 0, STYLE_COUNT - 1) : family->style;
    code.starts_streaming = family->crosses && rng_between(&rng, 0, 1);
    int variables = (int)rng_between(&rng, 2, MAX_VARIABLES);
    int limit = (int)rng_between(&rng, family->statements / 3, family->statements);
    while (code.count < limit) {
        code.statements[code.count++] = draw_statement(&rng, style, variables);
        if (rng_between(&rng, 0, 99) < family->loop_percent)
            add_loop(&rng, &code, limit);
    }
    return code;
}

/* ---- Shrinking ---- */

typedef struct shrinker {
    program best; /* it fails */
    statement *spare;
    time_t deadline;
} shrinker;

static bool adopt_if_failing(shrinker *state, program candidate)
{
    if (time(NULL) > state->deadline || run_program(&candidate, NULL))
        return false;
    if (candidate.statements != state->best.statements)
        state->spare = state->best.statements;
    state->best = candidate;
    return true;
}

static bool delete_statements(shrinker *state, int first, int count)
{
    program candidate = state->best;
    candidate.statements = state->spare;
    candidate.count = 0;
    for (int i = 0; i < state->best.count; i++)
        if (i < first || i >= first + count)
            candidate.statements[candidate.count++] = state->best.statements[i];
    return adopt_if_failing(state, candidate);
}

static bool shrink_once(shrinker *state)
{
    bool shrunk = false;
    for (int run = state->best.count / 2; run >= 1; run /= 2)
        for (int first = state->best.count - run; first >= 0; first -= run)
            shrunk |= delete_statements(state, first, run);
    for (int axis = 0; axis < PROGRAM_LENGTHS; axis++) {
        program candidate = state->best;
        candidate.lengths[axis] /= 2;
        shrunk |= candidate.lengths[axis] > 0 && adopt_if_failing(state, candidate);
    }
    program plainer = state->best;
    plainer.option = NULL;
    return (state->best.option && adopt_if_failing(state, plainer)) || shrunk;
}

static _Noreturn void report_failure(program code, uint64_t seed)
{
    enum { TRACE_SIZE = 12000 };
    char first_failure[sizeof world.failure];
    memcpy(first_failure, world.failure, sizeof first_failure);
    shrinker state = {code, test_alloc(code.count, sizeof(statement)), time(NULL) + SHRINK_SECONDS};
    while (shrink_once(&state))
        continue;

    char *text = test_alloc(TRACE_SIZE + 1, 1);
    FILE *trace = fmemopen(text, TRACE_SIZE, "w");
    ck_assert_ptr_nonnull(trace);
    bool repeats = !run_program(&state.best, trace);
    fclose(trace);
    fail_at(HERE, "PROGRAM_SEED=%" PRIu64 ": %s\nShrunk to %d statements: %s\n%s", seed,
            first_failure, state.best.count, repeats ? world.failure : "it does not always fail",
            text);
}

/* ---- Tests ---- */

static int program_count(quota allowed)
{
    const char *asked = getenv("PROGRAM_COUNT");
    if (asked)
        return (int)strtol(asked, NULL, 10);
    if (simulated())
        return allowed.oclgrind;
    int count = on_backend("cpu")          ? allowed.cpu
                : lz_device_is_gpu(device) ? allowed.gpu
                                           : allowed.pocl;
    return thorough() || count == allowed.pocl ? count : (count + 9) / 10;
}

/* The host's share of the work is the same whenever handles are released. */
static void check_placement_repeats(program code, int64_t host_ops, uint64_t seed)
{
    code.release_late = !code.release_late;
    int64_t before = lz_stat("host_ops");
    if (!run_program(&code, NULL))
        report_failure(code, seed);
    if (lz_stat("host_ops") - before != host_ops)
        fail_at(HERE, "PROGRAM_SEED=%" PRIu64 ": when handles are released changes where work runs",
                seed);
}

static void try_programs(int test_number, recipe family, quota allowed)
{
    statement *room = test_alloc(family.statements, sizeof *room);
    const char *chosen = getenv("PROGRAM_SEED");
    uint64_t first = chosen ? strtoull(chosen, NULL, 10) : (uint64_t)test_number * SEEDS_PER_TEST;
    int count = chosen ? 1 : program_count(allowed);
    if (count == 0 || first / SEEDS_PER_TEST != (uint64_t)test_number)
        skip_test(chosen ? "the seed is another test's" : "too slow on this device");
    if (family.crosses)
        put_small_work_on_host();
    for (uint64_t seed = first; seed < first + count; seed++) {
        note_progress("PROGRAM_SEED=%" PRIu64, seed);
        program code = make_program(&family, seed, room);
        int64_t before = lz_stat("host_ops");
        if (!run_program(&code, chosen ? stderr : NULL))
            report_failure(code, seed);
        if (family.crosses)
            check_placement_repeats(code, lz_stat("host_ops") - before, seed);
    }
    if (family.crosses && !chosen)
        ck_assert(counted("host_ops") > 0 && counted("launches") > 0 && counted("uploads") > 0);
}

/* Several tests share a family, so that their compiles run side by side. */
#define PROGRAM_TEST(name, number, family, ...)                                                    \
    DEVICE_TEST(random_##name)                                                                     \
    {                                                                                              \
        try_programs(number, family, (quota){__VA_ARGS__});                                        \
    }

static const recipe mixed = {20, 0, STYLE_MIXED, 3};
static const recipe writes = {20, 0, STYLE_WRITES, 3};
static const recipe lazy = {30, 0, STYLE_LAZY, 3};
static const recipe loops = {40, 0, ANY_STYLE, 30};
static const recipe medium = {16, 3000, ANY_STYLE, 5};
static const recipe large = {16, 150000, ANY_STYLE, 5};
static const recipe lengthy = {3000, 0, ANY_STYLE, 2};
/* Whole arrays are just too large for the host, or are small only until the thread streams. */
static const recipe crossing = {60, 24000, ANY_STYLE, 20, true};
static const recipe streaming = {80, 1500, ANY_STYLE, 20, true};
/* Races hide in arrays that one wave of threads covers. */
static const recipe huge_overlaps = {8, 2500000, STYLE_WRITES, 0};

/* clang-format off */
PROGRAM_TEST(mixed_programs,        1, mixed,         1500, 30, 12, 3)
PROGRAM_TEST(more_mixed_programs,   2, mixed,         1500, 30, 12, 3)
PROGRAM_TEST(writing_programs,      3, writes,        1500, 30, 12, 3)
PROGRAM_TEST(more_writing_programs, 4, writes,        1500, 30, 12, 3)
PROGRAM_TEST(lazy_programs,         5, lazy,          1500, 25, 8,  2)
PROGRAM_TEST(looping_programs,      6, loops,         1500, 20, 6,  2)
PROGRAM_TEST(medium_programs,       7, medium,        300,  25, 6,  2)
PROGRAM_TEST(large_programs,        8, large,         30,   20, 0,  2)
PROGRAM_TEST(lengthy_programs,      9, lengthy,       20,   0,  0,  0)
PROGRAM_TEST(huge_overlaps,        10, huge_overlaps, 2,    8,  0,  0)
PROGRAM_TEST(crossing_programs,    11, crossing,      60,   20, 0,  2)
PROGRAM_TEST(streaming_programs,   12, streaming,     300,  30, 4,  3)
/* clang-format on */
