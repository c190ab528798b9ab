/* What bounds a program, as a function of its summary alone.
 *
 * Five costs compete: fallbacks, compiling, transfers, long kernels, and the overhead of small
 * work. The largest wins, unless the user's own code dwarfs them all. Whichever it is, the verdict
 * goes on to name those of the usual causes that are large enough to matter. */
#include "base/text.h"
#include "inspect/profile/profiler.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A kernel that is shorter than this costs about what it takes to record, plan and launch it. */
static const double long_kernel_seconds = 20e-6;
/* Below this size a download's time is the round trip, not the copy. */
static const double large_download_bytes = 256 << 10;
/* Operations for each byte at which a device stops being bound by its memory. */
static const double dense_on_a_gpu = 16, dense_on_a_cpu = 4;
/* The user's part includes the interpreter's work for each op, which belongs with the overhead. So
 * it must be this much of the whole, with the device idle half the time, to take the blame. */
static const double dominant_user_share = 0.75;
/* Reads take the blame for the overhead from this share on: they also cut fusion short. */
static const double guilty_read_share = 1.0 / 3;
/* This many reads from one place are a loop. */
enum { LOOP_CALLS = 16 };
/* Fallbacks are worth a word from this share of the time on, if they are more than a moment. */
static const double notable_fallback_share = 0.1, notable_fallback_seconds = 1e-3;
/* Shares of the bytes that the device moves. A promotion spreads to all that is computed from it,
 * so it answers for the bytes of float64. An upload's bytes take some fifty times as long as a
 * kernel's. */
static const double notable_float64_share = 0.25, notable_recast_share = 0.05,
                    notable_reupload_share = 0.002;
/* A cast or an upload that one place repeats this often is in a loop. */
enum { LOOP_REPEATS = 3 };

/* A cost, and the row that has most of it. */
typedef struct cost {
    double seconds, weight, most;
    int64_t calls;
    const lz_profile_row *row;
} cost;

typedef struct evidence {
    const lz_profile_summary *summary;
    double total; /* the wall time, less the setup */
    double overhead;
    cost compiling, transfers, long_kernels, reads, launches, fallbacks, host_ops;
    double bytes, float64_bytes;
    cost promotions, recasts, reuploads; /* weighed in bytes */
} evidence;

static void add(cost *c, const lz_profile_row *row, double seconds, double weight)
{
    c->seconds += seconds;
    c->weight += weight;
    c->calls += row->calls;
    if (!c->row || weight > c->most) {
        c->row = row;
        c->most = weight;
    }
}

static void weigh_row(evidence *e, const lz_profile_row *row)
{
    double calls = (double)row->calls;
    bool is_transfer =
        row->kind == LZ_ROW_UPLOAD ||
        (row->kind == LZ_ROW_DOWNLOAD && (double)row->bytes >= large_download_bytes * calls);
    bool is_read = row->kind == LZ_ROW_DOWNLOAD || row->kind == LZ_ROW_SYNC;
    if (lz_runs_on_device(row->kind)) {
        add(&e->launches, row, row->seconds, calls);
        e->bytes += (double)row->bytes;
        e->float64_bytes += (double)row->float64_bytes;
        if (row->seconds >= long_kernel_seconds * calls)
            add(&e->long_kernels, row, row->seconds, row->seconds);
    } else if (row->kind == LZ_ROW_COMPILE) {
        add(&e->compiling, row, row->seconds, row->seconds);
    } else if (row->kind == LZ_ROW_FALLBACK) {
        add(&e->fallbacks, row, row->seconds, row->seconds);
    } else if (row->kind == LZ_ROW_HOST) {
        add(&e->host_ops, row, row->seconds, row->seconds);
    } else if (row->kind == LZ_ROW_PROMOTION) {
        add(&e->promotions, row, 0, (double)row->bytes);
    } else if (lz_is_waste(row->kind) && row->calls >= LOOP_REPEATS) {
        add(row->kind == LZ_ROW_RECAST ? &e->recasts : &e->reuploads, row, 0, (double)row->bytes);
    } else if (is_transfer) {
        add(&e->transfers, row, row->seconds, row->seconds);
    } else if (is_read && row->calls >= LOOP_CALLS) {
        add(&e->reads, row, row->blocked_seconds, row->blocked_seconds);
    }
}

static evidence gather(const lz_profile_summary *summary)
{
    const double *parts = summary->parts;
    evidence e = {summary, summary->wall_seconds - parts[LZ_PART_SETUP]};
    for (int i = 0; i < summary->row_count; i++)
        if (summary->rows[i]->calls > 0)
            weigh_row(&e, summary->rows[i]);
    e.compiling.seconds = parts[LZ_PART_COMPILING];
    e.overhead = fmax(0, parts[LZ_PART_RECORDING] - e.host_ops.seconds) + parts[LZ_PART_PLANNING] +
                 parts[LZ_PART_LAUNCHING] +
                 fmax(0, parts[LZ_PART_TRANSFERS] - e.transfers.seconds) +
                 fmax(0, parts[LZ_PART_WAITING] - e.long_kernels.seconds);
    return e;
}

/* The overhead competes as it would be with no profile running. */
static bool wins(const evidence *e, const cost *c)
{
    double most = fmax(fmax(e->compiling.seconds, e->transfers.seconds),
                       fmax(e->long_kernels.seconds, e->overhead - e->summary->timer_seconds));
    return c->row && c->seconds >= most;
}

static bool is_dense(const lz_profile_summary *summary, const lz_profile_row *row)
{
    double balance = dense_on_a_gpu;
    for (int i = 0; i < summary->device_count; i++)
        if (!summary->devices[i]->is_gpu && strcmp(summary->devices[i]->name, row->device) == 0)
            balance = dense_on_a_cpu;
    return row->operations >= balance * (double)row->bytes;
}

static lz_profile_bound decide(const evidence *e, const lz_profile_row **culprit)
{
    *culprit = NULL;
    /* A binding's fallback runs in the user's part, and has transfers of its own. */
    double own_code = e->summary->parts[LZ_PART_USER] - e->fallbacks.seconds;
    if (wins(e, &e->fallbacks) && own_code < dominant_user_share * e->total) {
        *culprit = e->fallbacks.row;
        return LZ_BOUND_FALLBACKS;
    }
    bool used_device = e->launches.row || e->transfers.row || e->reads.row || e->compiling.row;
    if (!used_device && !e->host_ops.row)
        return LZ_BOUND_NOTHING;
    if (own_code >= dominant_user_share * e->total && e->long_kernels.seconds < e->total / 2)
        return LZ_BOUND_USER_CODE;
    if (!used_device || wins(e, &e->host_ops)) {
        *culprit = e->host_ops.row;
        return LZ_BOUND_HOST_OPS;
    }
    if (wins(e, &e->compiling)) {
        *culprit = e->compiling.row;
        return LZ_BOUND_COMPILING;
    }
    if (wins(e, &e->long_kernels)) {
        *culprit = e->long_kernels.row;
        return is_dense(e->summary, *culprit) ? LZ_BOUND_ARITHMETIC : LZ_BOUND_MEMORY;
    }
    if (wins(e, &e->transfers) || (e->transfers.row && !e->launches.row && !e->reads.row)) {
        *culprit = e->transfers.row;
        return LZ_BOUND_TRANSFERS;
    }
    if (e->reads.row && (e->reads.seconds >= guilty_read_share * e->overhead || !e->launches.row)) {
        *culprit = e->reads.row;
        return LZ_BOUND_HOST_READS;
    }
    *culprit = e->launches.row;
    return *culprit ? LZ_BOUND_LAUNCHES : LZ_BOUND_NOTHING;
}

enum { MOST_CAUSES = 4 };

/* Lists the worst row of each cause that matters, and counts them. */
static int find_causes(const evidence *e, const lz_profile_row *causes[MOST_CAUSES])
{
    int count = 0;
    double notable = fmax(notable_fallback_share * e->total, notable_fallback_seconds);
    if (e->fallbacks.row &&
        (e->summary->bound == LZ_BOUND_FALLBACKS || e->fallbacks.seconds >= notable))
        causes[count++] = e->fallbacks.row;
    if (e->reuploads.row && e->reuploads.weight >= notable_reupload_share * e->bytes)
        causes[count++] = e->reuploads.row;
    if (e->recasts.row && e->recasts.weight >= notable_recast_share * e->bytes)
        causes[count++] = e->recasts.row;
    if (e->promotions.row && e->float64_bytes >= notable_float64_share * e->bytes)
        causes[count++] = e->promotions.row;
    return count;
}

/* Whether the cause is a better thing to look at than the bound's own longest row. */
static bool explains(const lz_profile_row *cause, lz_profile_bound bound)
{
    if (!cause)
        return false;
    if (cause->kind == LZ_ROW_FALLBACK || cause->kind == LZ_ROW_REUPLOAD)
        return bound == LZ_BOUND_TRANSFERS;
    return bound == LZ_BOUND_MEMORY || bound == LZ_BOUND_ARITHMETIC;
}

/* ---- The words ---- */

typedef struct share {
    char text[48];
} share;

static share share_of(const evidence *e, double seconds)
{
    bool setup_shows = e->summary->parts[LZ_PART_SETUP] >= 0.01 * e->summary->wall_seconds;
    share result;
    snprintf(result.text, sizeof result.text, "%d%% of the time%s",
             e->total > 0 ? (int)lround(fmin(100, 100 * seconds / e->total)) : 0,
             setup_shows ? " after start-up" : "");
    return result;
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void point_at(lz_text *text, const lz_profile_row *row)
{
    if (row->where)
        lz_text_print(text, " Look at %s",
                      lz_quote(lz_short_place(row->where), LZ_FOR_TERMINAL).text);
    else
        lz_text_print(text, " Outside any region");
    if (row->call && strcmp(row->call, row->name) != 0)
        lz_text_print(text, " (%s)", lz_quote(row->call, LZ_FOR_TERMINAL).text);
    lz_text_print(text, row->where ? ", where " : ", ");
}

static void name_cause(lz_text *text, const lz_profile_row *row)
{
    lz_figure bytes = lz_bytes_figure((double)row->bytes);
    point_at(text, row);
    if (row->kind == LZ_ROW_FALLBACK)
        lz_text_print(text, "%s runs on the host %" PRId64 " time%s, for %s and %s moved; %s.",
                      lz_quote(row->name, LZ_FOR_TERMINAL).text, row->calls, plural(row->calls),
                      lz_time_figure(row->seconds).text, bytes.text,
                      row->calls >= LOOP_REPEATS
                          ? "call it outside the loop, or use functions that the device has"
                          : "use functions that the device has");
    else if (row->kind == LZ_ROW_REUPLOAD)
        lz_text_print(text,
                      "the same values are uploaded again %" PRId64
                      " times, %s in all; put them on the device once, before the loop.",
                      row->calls, bytes.text);
    else if (row->kind == LZ_ROW_RECAST)
        lz_text_print(text,
                      "an array that has not changed is cast from %s again %" PRId64
                      " times, moving %s; cast it once, before the loop.",
                      row->name, row->calls, bytes.text);
    else
        lz_text_print(text,
                      "data is promoted from %s, which doubles the bytes of all that is computed "
                      "from it; make the other operand single precision too.",
                      row->name);
}

static void blame_launches(lz_text *text, const evidence *e, const lz_profile_row *row)
{
    lz_text_print(text,
                  "Bound by launches: recording, planning and launching %" PRId64
                  " small step%s takes %s.",
                  e->launches.calls, plural(e->launches.calls), share_of(e, e->overhead).text);
    point_at(text, row);
    lz_text_print(text, "%s runs %" PRId64 " time%s for %s each; give each step more data.",
                  row->name, row->calls, plural(row->calls),
                  lz_time_figure(row->seconds / (double)row->calls).text);
}

static void blame_kernels(lz_text *text, const evidence *e, const lz_profile_row *row, bool dense)
{
    lz_text_print(text, "Bound by %s: long kernels keep the device busy %s.",
                  dense ? "arithmetic" : "memory", share_of(e, e->long_kernels.seconds).text);
    if (row == e->summary->cause)
        return;
    point_at(text, row);
    if (dense)
        lz_text_print(text, "%s takes %s at %.0f billion operations a second.", row->name,
                      lz_time_figure(row->seconds).text, row->operations / row->seconds * 1e-9);
    else
        lz_text_print(text, "%s moves %s at %s/s; move fewer bytes.", row->name,
                      lz_bytes_figure((double)row->bytes).text,
                      lz_bytes_figure((double)row->bytes / row->seconds).text);
}

static void blame_compiling(lz_text *text, const evidence *e, const lz_profile_row *row)
{
    lz_text_print(text, "Bound by compiling: building %" PRId64 " kernel%s takes %s.",
                  e->compiling.calls, plural(e->compiling.calls),
                  share_of(e, e->compiling.seconds).text);
    point_at(text, row);
    if (strcmp(row->name, "gemm") == 0)
        lz_text_print(
            text, "the matrix library took %s to prepare its own, which it does once in a process.",
            lz_time_figure(row->seconds).text);
    else
        lz_text_print(text,
                      "%" PRId64 " of them took %s; a loop that repeats its operations builds "
                      "them once, and a second run loads them from disk.",
                      row->calls, lz_time_figure(row->seconds).text);
}

static void blame_transfers(lz_text *text, const evidence *e, const lz_profile_row *row)
{
    lz_text_print(text, "Bound by transfers: copying to and from the device takes %s.",
                  share_of(e, e->transfers.seconds).text);
    if (row == e->summary->cause)
        return;
    point_at(text, row);
    lz_text_print(text, "%s went in %" PRId64 " %s%s; keep the data on the device.",
                  lz_bytes_figure((double)row->bytes).text, row->calls, lz_row_kind_name(row->kind),
                  plural(row->calls));
}

static void blame_reads(lz_text *text, const evidence *e, const lz_profile_row *row)
{
    lz_text_print(text,
                  "Bound by host reads in a loop: %" PRId64
                  " round trips to the device, with the launches that they force, take %s.",
                  e->reads.calls, share_of(e, e->reads.seconds).text);
    point_at(text, row);
    lz_text_print(text, "the program %s %" PRId64 " times; %s.",
                  row->kind == LZ_ROW_SYNC ? "syncs" : "reads", row->calls,
                  row->kind == LZ_ROW_SYNC ? "sync once, after the loop"
                                           : "keep the value on the device, and choose with where");
}

static void blame_host_ops(lz_text *text, const evidence *e, const lz_profile_row *row)
{
    lz_text_print(text, "Bound by small work: %" PRId64 " operation%s on the host take%s %s.",
                  e->host_ops.calls, plural(e->host_ops.calls), e->host_ops.calls == 1 ? "s" : "",
                  share_of(e, e->host_ops.seconds).text);
    point_at(text, row);
    lz_text_print(text,
                  "the program makes %" PRId64 " of them; work on whole arrays, or on many "
                  "cases at once, to gain from the device.",
                  row->calls);
}

char *lz_profile_judge(lz_profile_summary *summary)
{
    evidence e = gather(summary);
    const lz_profile_row *row;
    summary->bound = decide(&e, &row);
    const lz_profile_row *causes[MOST_CAUSES];
    int cause_count = find_causes(&e, causes);
    summary->cause = cause_count > 0 ? causes[0] : NULL;
    if (explains(summary->cause, summary->bound))
        row = summary->cause;
    summary->where = row ? row->where : NULL;
    lz_text text = {0};
    if (summary->bound == LZ_BOUND_USER_CODE)
        lz_text_print(&text,
                      "Bound by your own code: %s is spent outside Lazulite, so a "
                      "profiler for your language will say more.",
                      share_of(&e, summary->parts[LZ_PART_USER] - e.fallbacks.seconds).text);
    else if (!row)
        lz_text_print(&text, "No kernel ran, and little was transferred.");
    else if (summary->bound == LZ_BOUND_FALLBACKS)
        lz_text_print(
            &text, "Bound by fallbacks: work that the host does in place of the device takes %s.",
            share_of(&e, e.fallbacks.seconds).text);
    else if (summary->bound == LZ_BOUND_HOST_OPS)
        blame_host_ops(&text, &e, row);
    else if (summary->bound == LZ_BOUND_LAUNCHES)
        blame_launches(&text, &e, row);
    else if (summary->bound == LZ_BOUND_COMPILING)
        blame_compiling(&text, &e, row);
    else if (summary->bound == LZ_BOUND_TRANSFERS)
        blame_transfers(&text, &e, row);
    else if (summary->bound == LZ_BOUND_HOST_READS)
        blame_reads(&text, &e, row);
    else
        blame_kernels(&text, &e, row, summary->bound == LZ_BOUND_ARITHMETIC);
    for (int i = 0; i < cause_count; i++)
        name_cause(&text, causes[i]);
    return lz_text_finish(&text);
}
