/* Prints results as they come, as a table or as JSON. */
#include "bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool as_json;
static int results_printed;

static double gigabytes_per_second(int64_t bytes, double microseconds)
{
    return bytes ? (double)bytes / microseconds * 1e-3 : NAN;
}

/* ---- The table ---- */

static void print_cell(int width, int decimals, double value)
{
    if (isnan(value))
        printf(" %*s", width, "-");
    else
        printf(" %*.*f", width, decimals, value);
}

static void print_rows(const result *measured)
{
    const measurement *fused = &measured->fused, *unfused = &measured->unfused;
    printf("%-18s %8" PRId64 " %5" PRId64 " %5" PRId64 " %6" PRId64, measured->workload->name,
           fused->launches, fused->gemms, fused->packs, fused->copies);
    print_cell(10, 1, fused->step_us);
    print_cell(7, 1, gigabytes_per_second(measured->bytes, fused->step_us));
    print_cell(8, 0, fused->first_ms);
    printf(" %7.0e | %8" PRId64, fmax(fused->error, unfused->error), unfused->launches);
    print_cell(10, 1, unfused->step_us);
    print_cell(6, 1, unfused->step_us / fused->step_us);
    printf(" |");
    print_cell(10, 1, measured->interpreted.step_us);
    print_cell(6, 1, measured->interpreted.step_us / fused->step_us);
    putchar('\n');

    for (int i = 0; i < measured->baseline_count; i++) {
        const baseline *other = &measured->baselines[i];
        printf("  %-37s %6" PRId64, other->name, other->copies);
        print_cell(10, 1, other->step_us);
        print_cell(7, 1, gigabytes_per_second(other->bytes, other->step_us));
        printf(" %18s\n", "|");
    }
}

/* ---- JSON ---- */

static void print_string(const char *text)
{
    putchar('"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    }
    putchar('"');
}

static void print_number(const char *key, double value)
{
    if (isfinite(value))
        printf(", \"%s\": %.6g", key, value);
    else
        printf(", \"%s\": null", key);
}

static void print_speed(int64_t bytes, double microseconds)
{
    print_number("step_us", microseconds);
    print_number("gb_per_s", gigabytes_per_second(bytes, microseconds));
}

static void print_measurement(const char *key, const measurement *way, int64_t bytes)
{
    printf(",\n   \"%s\": {\"launches\": %" PRId64 ", \"gemms\": %" PRId64 ", \"packs\": %" PRId64
           ", \"copies\": %" PRId64,
           key, way->launches, way->gemms, way->packs, way->copies);
    print_speed(bytes, way->step_us);
    print_number("first_ms", way->first_ms);
    print_number("error", way->error);
    putchar('}');
}

static void print_object(const result *measured)
{
    printf("%s\n  {\"workload\": \"%s\", \"bytes\": %" PRId64, results_printed ? "," : "",
           measured->workload->name, measured->bytes);
    print_number("ratio", measured->unfused.step_us / measured->fused.step_us);
    print_measurement("fused", &measured->fused, measured->bytes);
    print_measurement("interpreted", &measured->interpreted, measured->bytes);
    print_measurement("unfused", &measured->unfused, measured->bytes);
    printf(",\n   \"baselines\": [");
    for (int i = 0; i < measured->baseline_count; i++) {
        const baseline *other = &measured->baselines[i];
        printf("%s{\"name\": \"%s\", \"copies\": %" PRId64, i ? ", " : "", other->name,
               other->copies);
        print_speed(other->bytes, other->step_us);
        putchar('}');
    }
    printf("]}");
}

/* ---- Either ---- */

void report_begin(lz_device *device, int64_t shrink, bool json)
{
    as_json = json;
    if (json) {
        printf("{\"device\": \"%s\", \"description\": ", lz_device_name(device));
        print_string(lz_device_description(device));
        printf(", \"shrink\": %" PRId64 ", \"workloads\": [", shrink);
        return;
    }
    printf("%s: %s, sizes divided by %" PRId64 "\n\n", lz_device_name(device),
           lz_device_description(device), shrink);
    printf("%-18s %-63s | %-26s | interpreted\n", "", "fused", "unfused");
    printf("%-18s %8s %5s %5s %6s %10s %7s %8s %7s | %8s %10s %6s | %10s %6s\n", "workload",
           "launches", "gemms", "packs", "copies", "step us", "GB/s", "first ms", "error",
           "launches", "step us", "ratio", "step us", "ratio");
}

void report_result(const result *measured)
{
    if (as_json)
        print_object(measured);
    else
        print_rows(measured);
    results_printed++;
    fflush(stdout);
}

void report_end(void)
{
    if (as_json)
        printf("\n]}\n");
}
