/* A profile as JSON: its summary, and its trace in Chrome's format. Numbers are printed as integers
 * with a point put in, since the program's locale may give printf a comma. */
#include "inspect/profile/profiler.h"

#include <inttypes.h>
#include <math.h>

const char *lz_part_name(lz_profile_part part)
{
    static const char *const names[LZ_PROFILE_PARTS] = {
        "user", "recording", "planning", "compiling", "launching", "transfers", "waiting", "setup"};
    return names[part];
}

const char *lz_row_kind_name(lz_profile_kind kind)
{
    static const char *const names[] = {"kernel", "gemm",     "copy",   "upload",   "download",
                                        "sync",   "compile",  "region", "fallback", "promotion",
                                        "recast", "reupload", "host"};
    return names[kind];
}

static const char *bound_name(lz_profile_bound bound)
{
    static const char *const names[] = {"nothing",   "launches",   "memory",     "compiling",
                                        "transfers", "host_reads", "arithmetic", "user_code",
                                        "fallbacks", "host_ops"};
    return names[bound];
}

/* ---- Members. Each follows another, and so starts with a comma. ---- */

static void write_text(FILE *file, const char *key, const char *text)
{
    if (text)
        fprintf(file, ",\"%s\":\"%s\"", key, lz_quote(text, LZ_FOR_JSON).text);
    else
        fprintf(file, ",\"%s\":null", key);
}

static void write_count(FILE *file, const char *key, int64_t count)
{
    fprintf(file, ",\"%s\":%" PRId64, key, count);
}

static lz_figure in_seconds(double seconds)
{
    int64_t time = llround(fmax(0, seconds) * 1e9);
    lz_figure figure;
    snprintf(figure.text, sizeof figure.text, "%" PRId64 ".%09d", time / 1000000000,
             (int)(time % 1000000000));
    return figure;
}

static void write_seconds(FILE *file, const char *key, double seconds)
{
    fprintf(file, ",\"%s\":%s", key, in_seconds(seconds).text);
}

static void write_microseconds(FILE *file, const char *key, int64_t time)
{
    fprintf(file, ",\"%s\":%" PRId64 ".%03d", key, time / 1000, (int)(time % 1000));
}

/* ---- The summary ---- */

static void write_device(FILE *file, const lz_profile_device *device)
{
    fprintf(file, "{\"name\":\"%s\"", device->name);
    write_text(file, "description", device->description);
    write_seconds(file, "busy_seconds", device->busy_seconds);
    write_seconds(file, "idle_seconds", device->idle_seconds);
    fprintf(file, ",\"is_gpu\":%s}", device->is_gpu ? "true" : "false");
}

static void write_row(FILE *file, const lz_profile_row *row)
{
    fprintf(file, "{\"kind\":\"%s\"", lz_row_kind_name(row->kind));
    write_text(file, "name", row->name);
    write_text(file, "device", row->device);
    write_text(file, "where", row->where);
    write_count(file, "calls", row->calls);
    write_seconds(file, "seconds", row->seconds);
    write_seconds(file, "blocked_seconds", row->blocked_seconds);
    write_count(file, "bytes", row->bytes);
    fprintf(file, ",\"operations\":%.0f", row->operations);
    write_count(file, "launches_saved", row->launches_saved);
    write_text(file, "call", row->call);
    write_count(file, "float64_bytes", row->float64_bytes);
    fputc('}', file);
}

static void write_losses(FILE *file, const lz_profile_summary *summary)
{
    write_count(file, "dropped_spans", summary->dropped_spans);
    write_count(file, "dropped_rows", summary->dropped_rows);
    write_count(file, "dropped_places", summary->dropped_places);
    write_count(file, "untimed", summary->untimed);
}

void lz_write_json(FILE *file, const lz_profile_summary *summary)
{
    fprintf(file, "{\"wall_seconds\":%s,\"parts\":{", in_seconds(summary->wall_seconds).text);
    for (int part = 0; part < LZ_PROFILE_PARTS; part++)
        fprintf(file, "%s\"%s\":%s", part ? "," : "", lz_part_name(part),
                in_seconds(summary->parts[part]).text);
    fputc('}', file);
    write_seconds(file, "timer_seconds", summary->timer_seconds);
    write_text(file, "bound", bound_name(summary->bound));
    write_text(file, "verdict", summary->verdict);
    write_text(file, "where", summary->where);
    write_text(file, "cause", summary->cause ? lz_row_kind_name(summary->cause->kind) : NULL);
    write_losses(file, summary);
    fputs(",\"devices\":[", file);
    for (int i = 0; i < summary->device_count; i++) {
        fputs(i ? ",\n" : "\n", file);
        write_device(file, summary->devices[i]);
    }
    fputs("],\"rows\":[", file);
    for (int i = 0; i < summary->row_count; i++) {
        fputs(i ? ",\n" : "\n", file);
        write_row(file, summary->rows[i]);
    }
    fputs("]}\n", file);
}

/* ---- The trace ----
 *
 * The host is one process, whose tracks are its threads. Each device is another, with one track. */

enum { HOST_PROCESS = 1, FIRST_DEVICE_PROCESS = 2 };

typedef struct track {
    int process;
    int32_t thread;
} track;

/* Linux numbers its threads below this, and Perfetto wants each number used once. */
enum { FIRST_DEVICE_THREAD = 1 << 22 };

static track device_track(int position)
{
    return (track){FIRST_DEVICE_PROCESS + position, FIRST_DEVICE_THREAD + position};
}

static track track_of(const lz_profile *profile, const lz_span *span)
{
    if (span->kind != LZ_SPAN_DEVICE)
        return (track){HOST_PROCESS, span->thread};
    int position = 0;
    while (((const lz_device_totals *)profile->devices[position])->device !=
           span->row->first.device)
        position++;
    return device_track(position);
}

static void begin_event(FILE *file, char phase, track on)
{
    fprintf(file, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%" PRId32, phase, on.process, on.thread);
}

/* A transfer, a sync, a fallback and a region are named by their rows. */
static const char *verb_of(const lz_span *span)
{
    lz_profile_kind kind = span->row->totals.kind;
    if (span->kind == LZ_SPAN_DEVICE)
        return "";
    if (lz_runs_on_device(kind))
        return span->part == LZ_PART_WAITING ? "run " : "launch ";
    return kind == LZ_ROW_COMPILE ? "compile " : "";
}

static void write_span(FILE *file, const lz_profile *profile, const lz_span *span)
{
    bool has_row = span->kind >= LZ_SPAN_WORK;
    bool is_region = has_row && span->row->totals.kind == LZ_ROW_REGION;
    bool is_fallback = has_row && span->row->totals.kind == LZ_ROW_FALLBACK;
    bool is_joined = span->kind == LZ_SPAN_RECORDING && span->amount > 1;
    begin_event(file, 'X', track_of(profile, span));
    if (has_row)
        fprintf(file, ",\"name\":\"%s%s\"", verb_of(span),
                lz_quote(span->row->totals.name, LZ_FOR_JSON).text);
    else
        write_text(file, "name", is_joined ? "record" : span->name);
    write_text(file, "cat",
               span->kind == LZ_SPAN_DEVICE || is_region || is_fallback
                   ? lz_row_kind_name(span->row->totals.kind)
                   : lz_part_name(span->part));
    write_microseconds(file, "ts", span->start - profile->start);
    write_microseconds(file, "dur", span->end - span->start);
    const char *where = is_region ? NULL : lz_site_text(span->site);
    fputs(",\"args\":{", file);
    if (where)
        fprintf(file, "\"where\":\"%s\"", lz_quote(where, LZ_FOR_JSON).text);
    if (where && has_row && span->row->totals.call)
        write_text(file, "call", span->row->totals.call);
    if (is_joined || (has_row && span->amount > 0))
        fprintf(file, "%s\"%s\":%" PRId64, where ? "," : "", is_joined ? "calls" : "bytes",
                span->amount);
    fputs("}}", file);
}

/* Perfetto binds each end of an arrow to the span that began last, even if that has ended. So the
 * ends lie at the starts of their spans. */
static void write_arrow(FILE *file, const lz_profile *profile, const lz_span *span)
{
    for (int end = 0; end < 2; end++) {
        begin_event(file, end ? 'f' : 's',
                    end ? track_of(profile, span) : (track){HOST_PROCESS, span->thread});
        fputs(end ? ",\"name\":\"launch\",\"cat\":\"launch\",\"bp\":\"e\""
                  : ",\"name\":\"launch\",\"cat\":\"launch\"",
              file);
        write_count(file, "id", span - profile->spans + 1);
        write_microseconds(file, "ts", (end ? span->start : span->origin) - profile->start);
        fputc('}', file);
    }
}

static void name_device(FILE *file, const lz_profile_device *device, track on)
{
    begin_event(file, 'M', on);
    fprintf(file, ",\"name\":\"process_name\",\"args\":{\"name\":\"%s (%s)\"}}", device->name,
            lz_quote(device->description, LZ_FOR_JSON).text);
    begin_event(file, 'M', on);
    fputs(",\"name\":\"thread_name\",\"args\":{\"name\":\"stream\"}}", file);
}

void lz_write_trace(FILE *file, const lz_profile *profile)
{
    const lz_profile_summary *summary = &profile->summary;
    fprintf(file, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"bound\":\"%s\"",
            bound_name(summary->bound));
    write_text(file, "verdict", summary->verdict);
    write_losses(file, summary);
    fprintf(file,
            "},\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\","
            "\"args\":{\"name\":\"host\"}}",
            HOST_PROCESS);
    for (int i = 0; i < summary->device_count; i++)
        name_device(file, summary->devices[i], device_track(i));
    /* Spans are kept as they end. Backwards, each precedes those inside it that start with it. */
    for (int64_t i = profile->span_count - 1; i >= 0 && !ferror(file); i--)
        write_span(file, profile, &profile->spans[i]);
    for (int64_t i = 0; i < profile->span_count && !ferror(file); i++)
        if (profile->spans[i].kind == LZ_SPAN_DEVICE)
            write_arrow(file, profile, &profile->spans[i]);
    fputs("\n]}\n", file);
}
