/* What the profiler's tests share. They assert counts, and only such times as no load on the
 * machine can change: sums, orders, and lower bounds. */
#ifndef TESTS_PROFILER_COMMON_H
#define TESTS_PROFILER_COMMON_H

#include "backends/stand_in.h"
#include "support/harness.h"

/* A profile is freed when its test ends. The tests name the rows of compiled kernels, so this skips
 * one in a run that interprets. */
lz_profile *start_profile(void);
const lz_profile_summary *stop_profile(lz_profile *profile);

/* The one row of this kind with this place, or for a region, this name. */
const lz_profile_row *row_at(const lz_profile_summary *summary, lz_profile_kind kind,
                             const char *where);
int64_t calls_of(const lz_profile_summary *summary, lz_profile_kind kind);

/* In a fresh host test: makes the stand-in for CUDA the default device. Its kernels do nothing. */
stand_in_state *use_stand_in(void);

/* A stored float32 vector of ones, on `device` or in a host test the default one. */
lz_array *stored_ones(int64_t length);

/* One launch of tanh(x * 2 + 1), in a region of this name unless it is NULL. */
void launch_in(const char *region, lz_array *x);

/* Installs a `locate` hook that gives this place until the test ends. */
void pretend_to_be_at(const char *file, int line);

/* Text that is valid until the test ends. */
char *text_of(const lz_profile *profile, lz_profile_format format);
char *explanation_of(int count, lz_array *const *arrays, lz_explain_format format);

/* What check_output.py prints for `text` in this mode. It fails the test if that finds a fault. */
char *checked(const char *mode, const char *text);

#define assert_holds(text, part)                                                                   \
    ck_assert_msg(strstr(text, part), "there is no \"%s\" in:\n%.3000s", part, text)

/* Quotes, a backslash, a newline, markup, non-ASCII text, a control character and a stray byte. */
#define HOSTILE "a\"b\\N\n*/ &lt; %s \xC3\xA9\xF0\x9F\x98\x80 \x1B \xFF"
/* The same as a report shows it, and as Python's ascii() shows what a JSON parser makes of it. */
#define HOSTILE_SHOWN "a\"b\\N\\n*/ &lt; %s \xC3\xA9\xF0\x9F\x98\x80 \\u001b \xEF\xBF\xBD"
#define HOSTILE_PARSED "a\"b\\\\N\\n*/ &lt; %s \\xe9\\U0001f600 \\x1b \\ufffd"

#endif
