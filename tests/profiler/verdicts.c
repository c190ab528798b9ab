/* One program of each kind. Each runs on the stand-in for its rows, places and counts, and is then
 * judged on the times that it took on a GPU, so that the machine's load decides nothing.
 *
 * To record them again: PROFILE_RECORD=1 lazulite-tests --device cuda record_the_timings */
#include "inspect/profile/profiler.h"

#include "profiler/common.h"

#include <unistd.h>

/* Every program does some harmless work in the region "bystander", and its worst in "culprit". */

static void many_small_steps(lz_array *x)
{
    for (int i = 0; i < 2000; i++)
        launch_in("culprit", x);
}

static void make_long_passes(lz_array *x, bool reads)
{
    lz_array *large = lz_copy(lz_broadcast_to(x, SHAPE(32000, 1000)));
    lz_eval(1, &large);
    for (int i = 0; i < 20; i++) {
        lz_region_begin("culprit");
        lz_apply_into(large, LZ_OP_ADD, (lz_array *[]){large, lz_float(1)}, 2);
        lz_eval(1, &large);
        lz_region_end();
        if (reads)
            lz_read_float(lz_sum(x, AXES(0), LZ_AUTO, 0), &(double){0});
    }
}

static void long_passes(lz_array *x)
{
    make_long_passes(x, false);
}

static void new_graphs(lz_array *x)
{
    static int length;
    lz_region_begin("culprit");
    for (int i = 0; i < 4; i++) {
        lz_array *y = x;
        length++;
        for (int k = 0; k < length; k++)
            y = lz_cos(y);
        lz_eval(1, &y);
    }
    lz_region_end();
}

static void large_uploads(lz_array *x)
{
    enum { ROWS = 2000 };
    float *batch = test_alloc(ROWS * 1000, sizeof *batch);
    for (int i = 0; i < 10; i++) {
        batch[0] = (float)i;
        lz_scope_begin();
        lz_region_begin("culprit");
        lz_array *uploaded = lz_from_host(lz_device_of(x), LZ_FLOAT32, SHAPE(ROWS, 1000), batch);
        lz_region_end();
        lz_eval(ARRAYS(lz_add(uploaded, x)));
        lz_scope_end();
    }
}

static void reads_in_a_loop(lz_array *x)
{
    for (int i = 0; i < 500; i++) {
        lz_scope_begin();
        lz_array *total = lz_sum(x, AXES(0), LZ_AUTO, 0);
        lz_region_begin("culprit");
        lz_read_float(total, &(double){0});
        lz_region_end();
        lz_scope_end();
    }
}

/* Its reads wait for long kernels, and cost little of their own. */
static void long_passes_with_reads(lz_array *x)
{
    make_long_passes(x, true);
}

static void dense_arithmetic(lz_array *x)
{
    lz_array *large = lz_copy(lz_broadcast_to(x, SHAPE(4000, 1000)));
    lz_eval(1, &large);
    for (int i = 0; i < 3; i++) {
        lz_scope_begin();
        lz_region_begin("culprit");
        lz_array *y = large;
        for (int k = 0; k < 40; k++)
            y = lz_tanh(y);
        lz_eval(1, &y);
        lz_region_end();
        lz_scope_end();
    }
}

static void slow_host_code(lz_array *x)
{
    for (int i = 0; i < 5; i++) {
        launch_in("culprit", x);
        usleep(4000);
    }
}

/* Microseconds: of the parts; and for each kind of row, of those from "culprit" and of the rest. */
typedef struct recording {
    double parts[LZ_PROFILE_PARTS];
    double culprit[LZ_ROW_REGION], others[LZ_ROW_REGION];
    double culprit_blocked, others_blocked;
} recording;

static const struct {
    const char *name;
    void (*run)(lz_array *x);
    lz_profile_bound bound;
    const char *words;
} programs[] = {
#define PROGRAM(run, bound, words)                                                                 \
    {                                                                                              \
#run, run, LZ_BOUND_##bound, words                                                         \
    }
    PROGRAM(many_small_steps, LAUNCHES,
            "Look at culprit (lz_tanh), where mul_add_tanh runs 2000 times"),
    PROGRAM(long_passes, MEMORY, "Look at culprit (lz_add), where add moves 5.12 GB"),
    PROGRAM(new_graphs, COMPILING, "Look at culprit, where 4 of them"),
    PROGRAM(large_uploads, TRANSFERS,
            "Look at culprit (lz_from_host), where 80.0 MB went in 10 uploads"),
    PROGRAM(reads_in_a_loop, HOST_READS,
            "Look at culprit (lz_read_float), where the program reads 500 times"),
    PROGRAM(long_passes_with_reads, MEMORY, "Look at culprit (lz_add), where add moves"),
    PROGRAM(dense_arithmetic, ARITHMETIC, "Look at culprit (lz_tanh), where tanh takes"),
    PROGRAM(slow_host_code, USER_CODE, "outside Lazulite"),
#undef PROGRAM
};

enum { PROGRAM_COUNT = COUNT_OF(programs) };

static const recording recordings[PROGRAM_COUNT] = {
#include "recordings.inc"
};

/* The first run compiles what the program repeats. */
static const lz_profile_summary *profile_program(int index)
{
    lz_array *x = stored_ones(1000);
    lz_profile *profile = NULL;
    for (int run = 0; run < 2; run++) {
        profile = start_profile();
        lz_scope_begin();
        for (int i = 0; i < 3; i++)
            launch_in("bystander", x);
        programs[index].run(x);
        lz_scope_end();
        stop_profile(profile);
    }
    return lz_profile_summarize(profile);
}

static bool is_culprit(const lz_profile_row *row)
{
    return row->where && strcmp(row->where, "culprit") == 0;
}

/* ---- Recording ---- */

static void print_list(const double *microseconds, int count)
{
    for (int i = 0; i < count; i++)
        printf("%s%.0f%s", i ? "" : "{", microseconds[i], i + 1 < count ? ", " : "}, ");
}

static void print_recording(const char *name, const lz_profile_summary *summary)
{
    recording r = {0};
    for (int part = 0; part < LZ_PROFILE_PARTS; part++)
        r.parts[part] = summary->parts[part] * 1e6;
    for (int i = 0; i < summary->row_count && summary->rows[i]->kind != LZ_ROW_REGION; i++) {
        const lz_profile_row *row = summary->rows[i];
        (is_culprit(row) ? r.culprit : r.others)[row->kind] += row->seconds * 1e6;
        *(is_culprit(row) ? &r.culprit_blocked : &r.others_blocked) += row->blocked_seconds * 1e6;
    }
    printf("/* %s */\n{", name);
    print_list(r.parts, LZ_PROFILE_PARTS);
    print_list(r.culprit, LZ_ROW_REGION);
    print_list(r.others, LZ_ROW_REGION);
    printf("%.0f, %.0f},\n", r.culprit_blocked, r.others_blocked);
}

FRESH_DEVICE_TEST(record_the_timings_of_the_verdicts)
{
    if (!getenv("PROFILE_RECORD"))
        skip_test("only with PROFILE_RECORD=1");
    printf("/* Printed by record_the_timings_of_the_verdicts on %s (%s). */\n",
           lz_device_name(device), lz_device_description(device));
    const lz_profile_summary *summaries[PROGRAM_COUNT];
    for (int i = 0; i < PROGRAM_COUNT; i++) {
        summaries[i] = profile_program(i);
        print_recording(programs[i].name, summaries[i]);
    }
    fflush(stdout);
    for (int i = 0; i < PROGRAM_COUNT; i++)
        ck_assert_msg(summaries[i]->bound == programs[i].bound, "%s: %s", programs[i].name,
                      summaries[i]->verdict);
}

/* ---- Judging ---- */

/* A row's part of the calls of its kind, among the culprit's or among the rest. */
static double share_of(const lz_profile_summary *summary, const lz_profile_row *row)
{
    int64_t calls = 0;
    for (int i = 0; i < summary->row_count; i++)
        if (summary->rows[i]->kind == row->kind && is_culprit(summary->rows[i]) == is_culprit(row))
            calls += summary->rows[i]->calls;
    return (double)row->calls / (double)calls;
}

static lz_profile_summary with_times(const lz_profile_summary *live, const recording *r)
{
    lz_profile_summary summary = {0};
    for (int part = 0; part < LZ_PROFILE_PARTS; part++)
        summary.wall_seconds += summary.parts[part] = r->parts[part] * 1e-6;
    const lz_profile_row **rows = test_alloc((size_t)live->row_count, sizeof *rows);
    for (int i = 0; i < live->row_count && live->rows[i]->kind != LZ_ROW_REGION; i++) {
        lz_profile_row *row = test_alloc(1, sizeof *row);
        *row = *live->rows[i];
        double scale = share_of(live, row) * 1e-6;
        row->seconds = scale * (is_culprit(row) ? r->culprit : r->others)[row->kind];
        if (row->kind == LZ_ROW_DOWNLOAD)
            row->blocked_seconds =
                scale * (is_culprit(row) ? r->culprit_blocked : r->others_blocked);
        rows[summary.row_count++] = row;
    }
    summary.rows = rows;
    return summary;
}

FRESH_HOST_TEST(each_kind_of_program_gets_its_verdict_and_its_line)
{
    use_stand_in();
    for (int i = 0; i < PROGRAM_COUNT; i++) {
        lz_profile_summary summary = with_times(profile_program(i), &recordings[i]);
        char *verdict = lz_profile_judge(&summary);
        at_test_end(free, verdict);
        ck_assert_msg(summary.bound == programs[i].bound, "%s: %s", programs[i].name, verdict);
        ck_assert_pstr_eq(summary.where, summary.bound == LZ_BOUND_USER_CODE ? NULL : "culprit");
        assert_holds(verdict, programs[i].words);
    }
}

HOST_TEST(starting_a_device_does_not_change_a_verdict)
{
    lz_profile_row row = {LZ_ROW_KERNEL, "add", "cuda:0", "a.py:1", 100, 0.05, .bytes = 1000000000};
    lz_profile_summary summary = {
        .wall_seconds = 2.06,
        .parts = {[LZ_PART_USER] = 0.01, [LZ_PART_WAITING] = 0.05, [LZ_PART_SETUP] = 2},
        .row_count = 1,
        .rows = (const lz_profile_row *[]){&row}};
    char *verdict = lz_profile_judge(&summary);
    at_test_end(free, verdict);
    ck_assert_str_eq(
        verdict,
        "Bound by memory: long kernels keep the device busy 83% of the time after start-up. "
        "Look at a.py:1, where add moves 1.00 GB at 20.0 GB/s; move fewer bytes.");
}

HOST_TEST(the_profilers_own_timers_do_not_change_a_verdict)
{
    lz_profile_row row = {LZ_ROW_KERNEL, "add", "cuda:0", "a.py:1", 1000, 0.021, .bytes = 1 << 30};
    lz_profile_summary summary = {
        .wall_seconds = 0.025,
        .parts = {[LZ_PART_RECORDING] = 0.011, [LZ_PART_LAUNCHING] = 0.014},
        .row_count = 1,
        .rows = (const lz_profile_row *[]){&row}};
    free(lz_profile_judge(&summary));
    ck_assert_int_eq(summary.bound, LZ_BOUND_LAUNCHES);
    summary.timer_seconds = 0.009;
    free(lz_profile_judge(&summary));
    ck_assert_int_eq(summary.bound, LZ_BOUND_MEMORY);
}
