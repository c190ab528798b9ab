/* Its report is the one thing that the library prints. */
#include "base/options.h"
#include "inspect/profile/profiler.h"

#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static lz_profile *_Atomic whole_program;

/* Absolute, since the program may change its folder. Empty for no trace. */
static char trace_path[PATH_MAX + LZ_OPTION_TEXT_SIZE];

static void report(void)
{
    lz_profile *profile = atomic_exchange(&whole_program, NULL);
    if (!profile || profile->state == LZ_PROFILE_INHERITED)
        return;
    lz_session_stop(profile);
    fflush(stdout);
    lz_write_report(stderr, &profile->summary);
    if (profile->traces) {
        int failure = lz_session_save(profile, LZ_PROFILE_TRACE, trace_path);
        lz_quoted path = lz_quote(trace_path, LZ_FOR_TERMINAL);
        if (failure)
            fprintf(stderr, "\nLAZULITE_PROFILE: cannot write the trace to \"%s\": %s\n", path.text,
                    strerror(failure));
        else
            fprintf(stderr, "\nThe trace is in \"%s\", for Perfetto.\n", path.text);
    }
    lz_profile_free(profile);
}

/* Handlers run in reverse order, and the first of ours to run does the work. */
void lz_profile_renew_exit(void)
{
    if (whole_program)
        (void)atexit(report);
}

static bool is_one_of(const char *text, const char *first, const char *second, const char *third)
{
    return strcmp(text, first) == 0 || strcasecmp(text, second) == 0 ||
           strcasecmp(text, third) == 0;
}

static void start(void)
{
    char setting[LZ_OPTION_TEXT_SIZE], folder[PATH_MAX];
    lz_option_text(LZ_OPTION_PROFILE, setting);
    if (setting[0] == '\0' || is_one_of(setting, "0", "false", "off"))
        return;
    bool traces = !is_one_of(setting, "1", "true", "on");
    bool is_relative = setting[0] != '/' && getcwd(folder, sizeof folder);
    if (traces)
        snprintf(trace_path, sizeof trace_path, "%s%s%s", is_relative ? folder : "",
                 is_relative ? "/" : "", setting);
    whole_program = lz_session_start(traces);
    lz_profile_renew_exit();
}

void lz_profile_program(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}
