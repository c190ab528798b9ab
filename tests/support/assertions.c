/* Failing a test, and assertions on errors and counters. */
#include "support/runner.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail_at(test_place place, const char *format, ...)
{
    static char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    _ck_assert_failed(place.file, place.line, "Failed", "%s", message);
    abort();
}

void assert_ok_at(test_place place, lz_status status)
{
    if (status != LZ_OK)
        fail_at(place, "status %d: %s", status, lz_error_message());
}

void assert_error_at(test_place place, lz_status status, int count, const char *const *texts)
{
    const char *message = lz_error_message();
    if (lz_error_code() != status)
        fail_at(place, "expected status %d, got %d: \"%s\"", status, lz_error_code(), message);
    for (int i = 0; i < count; i++)
        if (!strstr(message, texts[i]))
            fail_at(place, "expected \"%s\" in the message \"%s\"", texts[i], message);
    lz_error_clear();
}

enum { MAX_COUNTERS = 64 };
static int64_t marks[MAX_COUNTERS];

void mark_counters(void)
{
    for (int i = 0; i < MAX_COUNTERS && lz_stat_name(i); i++)
        marks[i] = lz_stat(lz_stat_name(i));
}

int64_t counted(const char *name)
{
    if (!counts_hold())
        skip_if_small_work_is_on_host();
    if (strstr("compiles disk_hits replays", name))
        skip_unless_compiled();
    for (int i = 0; i < MAX_COUNTERS && lz_stat_name(i); i++)
        if (strcmp(lz_stat_name(i), name) == 0)
            return lz_stat(name) - marks[i];
    fail_at(HERE, "there is no counter \"%s\"", name);
}

int64_t new_kernels(void)
{
    return counted("compiles") + counted("disk_hits");
}
