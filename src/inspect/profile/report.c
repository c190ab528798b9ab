/* A profile's summary, for people. */
#include "inspect/profile/profiler.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Of each table. The JSON has every row. */
    SHOWN_ROWS = 40,
    LINE_WIDTH = 96,
};

static lz_figure figure(double value, const char *const *units)
{
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    lz_figure result;
    int decimals = value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, *units);
    return result;
}

lz_figure lz_time_figure(double seconds)
{
    return figure(seconds * 1e6, (const char *[]){"us", "ms", "s", NULL});
}

lz_figure lz_bytes_figure(double bytes)
{
    if (bytes >= 999.5)
        return figure(bytes / 1000, (const char *[]){"kB", "MB", "GB", "TB", NULL});
    lz_figure result;
    snprintf(result.text, sizeof result.text, "%.0f B", bytes);
    return result;
}

/* It breaks lines at spaces alone, so that a long path stays whole. */
static void write_wrapped(FILE *file, const char *text)
{
    for (size_t column = 0; *text; text += *text == ' ') {
        size_t length = strcspn(text, " ");
        bool fits = column + 1 + length <= LINE_WIDTH;
        if (column > 0)
            fputc(fits ? ' ' : '\n', file);
        column = (column > 0 && fits ? column + 1 : 0) + length;
        fwrite(text, 1, length, file);
        text += length;
    }
    fputc('\n', file);
}

/* ---- Time ---- */

static void write_share(FILE *file, const char *name, double seconds, double wall, double timers)
{
    fprintf(file, "  %-24s %9s %6.1f%%", name, lz_time_figure(seconds).text,
            wall > 0 ? 100 * seconds / wall : 0);
    if (timers > 0)
        fprintf(file, "  (%s of it for the profiler's timers)", lz_time_figure(timers).text);
    fputc('\n', file);
}

static void write_times(FILE *file, const lz_profile_summary *summary)
{
    static const char *const titles[LZ_PROFILE_PARTS] = {"your code",
                                                         "recording",
                                                         "planning",
                                                         "compiling",
                                                         "launching",
                                                         "transfers",
                                                         "waiting for the device",
                                                         "starting devices"};
    double wall = summary->wall_seconds;
    fprintf(file, "\nHost\n");
    for (int part = 0; part < LZ_PROFILE_PARTS; part++)
        if (part != LZ_PART_SETUP || summary->parts[part] > 0)
            write_share(file, titles[part], summary->parts[part], wall,
                        part == LZ_PART_LAUNCHING ? summary->timer_seconds : 0);
    for (int i = 0; i < summary->device_count; i++) {
        const lz_profile_device *device = summary->devices[i];
        fprintf(file, "%s (%s)\n", device->name,
                lz_quote(device->description, LZ_FOR_TERMINAL).text);
        write_share(file, "busy", device->busy_seconds, wall, 0);
        write_share(file, "idle", device->idle_seconds, wall, 0);
    }
}

/* ---- Tables ---- */

typedef struct table {
    const char *title;
    lz_profile_kind first, last;
    const char *extra; /* the heading of the last column of the traffic, if the rows have any */
    bool has_calls;
} table;

static const table tables[] = {
    {"Fallback", LZ_ROW_FALLBACK, LZ_ROW_FALLBACK, "blocked", true},
    {"Avoidable", LZ_ROW_PROMOTION, LZ_ROW_REUPLOAD, NULL, true},
    {"Kernel", LZ_ROW_KERNEL, LZ_ROW_COPY, "saved", true},
    {"Host", LZ_ROW_HOST, LZ_ROW_HOST, NULL, true},
    {"Transfer", LZ_ROW_UPLOAD, LZ_ROW_SYNC, "blocked", true},
    {"Compile", LZ_ROW_COMPILE, LZ_ROW_COMPILE},
    {"Region", LZ_ROW_REGION, LZ_ROW_REGION},
};

/* Lists the table's longest rows in order, and returns how many it has in all. */
static int choose_rows(const lz_profile_summary *summary, const table *t,
                       const lz_profile_row *shown[SHOWN_ROWS + 1])
{
    int count = 0;
    for (int i = 0; i < summary->row_count; i++) {
        const lz_profile_row *row = summary->rows[i];
        if (row->kind < t->first || row->kind > t->last)
            continue;
        int at = count < SHOWN_ROWS ? count : SHOWN_ROWS;
        for (; at > 0 && lz_row_weight(shown[at - 1]) < lz_row_weight(row); at--)
            shown[at] = shown[at - 1];
        shown[at] = row;
        count++;
    }
    return count;
}

static int characters_in(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static void write_traffic(FILE *file, const lz_profile_row *row)
{
    if (row->bytes > 0 && row->seconds > 0)
        fprintf(file, " %8s %7.1f", lz_bytes_figure((double)row->bytes).text,
                (double)row->bytes / row->seconds * 1e-9);
    else
        fprintf(file, " %8s %7s", row->bytes ? lz_bytes_figure((double)row->bytes).text : "-", "-");
    if (lz_runs_on_device(row->kind))
        fprintf(file, " %8" PRId64, row->launches_saved);
    else
        fprintf(file, " %8s",
                row->kind == LZ_ROW_UPLOAD ? "-" : lz_time_figure(row->blocked_seconds).text);
}

static lz_quoted name_of(const lz_profile_row *row)
{
    if (!lz_is_waste(row->kind))
        return lz_quote(row->name, LZ_FOR_TERMINAL);
    char name[2 * LZ_KERNEL_NAME_SIZE];
    snprintf(name, sizeof name, "%s of %s", lz_row_kind_name(row->kind), row->name);
    return lz_quote(name, LZ_FOR_TERMINAL);
}

static lz_quoted call_of(const lz_profile_row *row)
{
    return lz_quote(row->call ? row->call : "-", LZ_FOR_TERMINAL);
}

/* The widths of the two columns of text. A very long text juts out of its own row. */
typedef struct widths {
    int name, call;
} widths;

static void widen(int *width, const char *text)
{
    int length = characters_in(text);
    if (length > *width && length < LZ_KERNEL_NAME_SIZE)
        *width = length;
}

static void write_cell(FILE *file, const char *text, int width)
{
    int padding = width - characters_in(text);
    fprintf(file, "  %s%*s", text, padding > 0 ? padding : 0, "");
}

static void write_row(FILE *file, const table *t, const lz_profile_row *row, widths width,
                      bool names_device)
{
    write_cell(file, name_of(row).text, width.name);
    fprintf(file, " %8" PRId64 " %8s", row->calls,
            (lz_is_waste(row->kind) ? lz_bytes_figure((double)row->bytes)
                                    : lz_time_figure(row->seconds))
                .text);
    if (t->extra)
        write_traffic(file, row);
    if (t->has_calls)
        write_cell(file, call_of(row).text, row->where ? width.call : 0);
    if (row->where)
        fprintf(file, "  %s", lz_quote(lz_short_place(row->where), LZ_FOR_TERMINAL).text);
    if (row->device && names_device)
        fprintf(file, "  on %s", row->device);
    fputc('\n', file);
}

static void write_table(FILE *file, const lz_profile_summary *summary, const table *t)
{
    const lz_profile_row *shown[SHOWN_ROWS + 1];
    int count = choose_rows(summary, t, shown);
    if (count == 0)
        return;
    widths width = {(int)strlen("Transfer"), (int)strlen("call")};
    for (int i = 0; i < count && i < SHOWN_ROWS; i++) {
        widen(&width.name, name_of(shown[i]).text);
        widen(&width.call, call_of(shown[i]).text);
    }
    fprintf(file, "\n%-*s %8s %8s", width.name + 2, t->title, "calls",
            lz_is_waste(t->first) ? "bytes" : "time");
    if (t->extra)
        fprintf(file, " %8s %7s %8s", "bytes", "GB/s", t->extra);
    if (t->has_calls)
        write_cell(file, "call", width.call);
    fputs(t->first == LZ_ROW_REGION ? "\n" : "  where\n", file);
    for (int i = 0; i < count && i < SHOWN_ROWS; i++)
        write_row(file, t, shown[i], width, summary->device_count > 1);
    if (count > SHOWN_ROWS)
        fprintf(file, "  and %d shorter\n", count - SHOWN_ROWS);
}

static void write_loss(FILE *file, int64_t count, const char *what)
{
    if (count > 0)
        fprintf(file, "\nDropped: %" PRId64 " %s.\n", count, what);
}

void lz_write_report(FILE *file, const lz_profile_summary *summary)
{
    fprintf(file, "Lazulite profile: %s\n\n", lz_time_figure(summary->wall_seconds).text);
    write_wrapped(file, summary->verdict);
    write_times(file, summary);
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        write_table(file, summary, &tables[i]);
    write_loss(file, summary->dropped_spans,
               "spans from the end of the trace; LAZULITE_PROFILE_SPANS sets the limit");
    write_loss(file, summary->dropped_rows, "calls from their own rows; they are in \"(others)\"");
    write_loss(file, summary->dropped_places, "calls' lines or regions, as there are too many");
    write_loss(file, summary->untimed, "device times, which the driver did not give");
}
