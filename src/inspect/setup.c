/* The set-up report. */
#include "lazulite/setup.h"
#include "base/error.h"
#include "base/hooks.h"
#include "base/options.h"
#include "exec/evaluate.h"
#include "exec/startup.h"
#include "inspect/ahead.h"
#include "inspect/profile/whole_program.h"
#include "ir/op.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH = 19 };

/* Starts a line of a section; with no label, one more about the same thing. */
static void start_row(lz_text *report, const char *label)
{
    lz_text_print(report, "  %-*s", LABEL_WIDTH, label);
}

static void print_bytes(lz_text *report, int64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    while (bytes >> (10 * unit + 10) >= 1024)
        unit++;
    /* Whole numbers, since %f would take the locale's decimal sign. */
    int64_t tenths = ((bytes >> (10 * unit)) * 10 + 512) / 1024;
    lz_text_print(report, "%" PRId64 ".%" PRId64 " %s", tenths / 10, tenths % 10, units[unit]);
}

/* Moves the thread's error to the report, without the name of the function that met it. */
static void print_failure(lz_text *report, const char *verdict)
{
    const char *message = lz_error_message();
    const char *colon = strncmp(message, "lz_", 3) == 0 ? strstr(message, ": ") : NULL;
    lz_text_print(report, "%s%s\n", verdict, colon ? colon + 2 : message);
    lz_error_clear();
}

/* ---- Devices ---- */

/* Under the lock: the squares of `count` values, or NULL. */
static lz_cell *record_squares(lz_graph *graph, const int32_t *given, int64_t count)
{
    lz_layout *layout = lz_layout_dense(graph, 1, &count);
    lz_node *x = layout ? lz_node_new(graph, LZ_NODE_STORED, LZ_INT32, layout) : NULL;
    lz_node *squares = NULL;
    if (x && (x->contents.mirror = malloc((size_t)lz_node_bytes(x)))) {
        memcpy(x->contents.mirror, given, (size_t)lz_node_bytes(x));
        squares = lz_node_new(graph, LZ_NODE_MAP, LZ_INT32, layout);
    }
    if (squares) {
        squares->op = LZ_OP_SQUARE;
        lz_node_add_operand(squares, x, layout);
    }
    lz_cell *cell = squares ? lz_cell_new(graph, squares) : NULL;
    lz_node_release(graph, squares);
    lz_node_release(graph, x);
    lz_layout_release(graph, layout);
    return cell;
}

static bool computes(lz_device *device)
{
    const int32_t given[] = {1, 2, 3}, expected[] = {1, 4, 9};
    int32_t result[3] = {0};
    lz_device_lock(device);
    lz_cell *cell = record_squares(&device->graph, given, 3);
    lz_device_unlock(device);
    lz_status status = cell ? lz_evaluate(device, 1, &cell, true) : lz_fail_host_memory();
    lz_device_lock(device);
    if (status == LZ_OK && cell && cell->node->contents.buffer)
        status = lz_device_download(device, result, cell->node->contents.buffer->memory, 0,
                                    sizeof result);
    if (cell)
        lz_cell_release(&device->graph, cell);
    lz_device_unlock(device);
    if (status == LZ_OK && memcmp(result, expected, sizeof result) != 0)
        status = lz_fail(LZ_ERROR_DEVICE, "a small kernel gave wrong values");
    return status == LZ_OK;
}

static void report_device(lz_text *report, const char *name)
{
    lz_device *device = lz_start_named_device(name);
    start_row(report, device ? device->name : name);
    if (!device || !computes(device)) {
        print_failure(report, "FAILS: ");
        return;
    }
    const lz_device_info *info = &device->info;
    lz_text_print(report, "works: %s, ", info->description);
    print_bytes(report, info->memory_bytes);
    lz_text_print(report, "%s\n", info->target.has_float64 ? "" : ", no float64");
    if (info->version[0]) {
        start_row(report, "");
        lz_text_print(report, "%s\n", info->version);
    }
}

/* Returns whether the default device works. */
static bool report_devices(lz_text *report)
{
    lz_text_print(report, "\nDevices\n");
    for (int backend = 0; backend < LZ_BACKEND_COUNT; backend++) {
        const char *reason = NULL;
        int count = lz_backend_devices(backend, &reason);
        if (count == 0) {
            start_row(report, lz_backends[backend]->name);
            lz_text_print(report, "none: %s\n", reason);
        }
        for (int number = 0; number < count; number++) {
            char name[32];
            snprintf(name, sizeof name, "%s:%d", lz_backends[backend]->name, number);
            report_device(report, name);
        }
    }
    start_row(report, "default");
    lz_device *chosen = lz_start_default_device();
    bool ready = chosen && computes(chosen);
    if (!ready) {
        print_failure(report, "FAILS: ");
        return false;
    }
    lz_text_print(report, "%s\n", chosen->name);
    if (lz_compile_ahead(chosen) != LZ_OK) {
        start_row(report, "");
        print_failure(report, "not compiled ahead: ");
    }
    return true;
}

/* ---- Libraries ---- */

static void report_library(lz_text *report, const lz_library *library)
{
    lz_library_facts facts;
    bool has_article = strncmp(library->title, "the ", 4) == 0;
    start_row(report, library->title + (has_article ? 4 : 0));
    if (lz_library_probe(library, &facts) != LZ_OK)
        print_failure(report, "missing: ");
    else
        lz_text_print(report, "%s%s%s\n", facts.version, facts.version[0] ? ", " : "", facts.path);
}

static void report_libraries(void *report)
{
    lz_text_print(report, "\nLibraries\n");
    for (int backend = 0; backend < LZ_BACKEND_COUNT; backend++) {
        lz_library libraries[LZ_MOST_LIBRARIES];
        int count = lz_backends[backend]->libraries(libraries);
        for (int i = 0; i < count; i++)
            report_library(report, &libraries[i]);
    }
}

/* ---- The cache and the options ---- */

static void report_cache(lz_text *report)
{
    const char *folder = lz_option("cache_dir");
    lz_text_print(report, "\nCache\n");
    start_row(report, "folder");
    lz_text_print(report, "%s\n", folder[0] ? folder : "none, so each process compiles afresh");
    start_row(report, "holds");
    int64_t kernels, bytes;
    if (lz_cache_usage(&kernels, &bytes) != LZ_OK) {
        print_failure(report, "nothing of use: ");
        return;
    }
    lz_text_print(report, "%" PRId64 " kernel%s, ", kernels, kernels == 1 ? "" : "s");
    print_bytes(report, bytes);
    lz_text_print(report, " of at most ");
    print_bytes(report, lz_option_number(LZ_OPTION_CACHE_LIMIT));
    lz_text_print(report, "\n");
}

static void report_options(lz_text *report)
{
    lz_text_print(report, "\nOptions\n");
    for (int i = 0; lz_option_name(i); i++) {
        const char *value = lz_option(lz_option_name(i));
        start_row(report, lz_option_name(i));
        lz_text_print(report, "%s\n", value[0] ? value : "\"\"");
    }
}

char *lz_setup_report(bool *ready)
{
    lz_profile_program();
    lz_text report = {0};
    lz_attempt attempt = lz_attempt_begin();
    lz_text_print(&report, "Lazulite %s\n", lz_version());
    bool works = report_devices(&report);
    lz_run_blocking(report_libraries, &report);
    report_cache(&report);
    report_options(&report);
    lz_attempt_end(&attempt, NULL, 0);

    if (ready)
        *ready = works;
    lz_enter(__func__);
    char *text = lz_text_finish(&report);
    if (!text)
        lz_fail_host_memory();
    return lz_leave_pointer(text);
}
