#include "base/options.h"

#include "base/error.h"
#include "base/thread_exit.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each gives the number that `text` stands for, or -1. */
typedef int64_t parser(const char *text);

static int64_t parse_choice(const char *text, const char *const choices[])
{
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(text, choices[i]) == 0)
            return i;
    return -1;
}

static int64_t parse_switch(const char *text)
{
    int64_t choice =
        parse_choice(text, (const char *[]){"0", "1", "false", "true", "off", "on", NULL});
    return choice < 0 ? -1 : choice % 2;
}

static int64_t parse_small_work(const char *text)
{
    return parse_choice(text, (const char *[]){"auto", "device", NULL});
}

static int64_t parse_compile(const char *text)
{
    return parse_choice(text, (const char *[]){"background", "wait", "never", NULL});
}

static int64_t parse_loops(const char *text)
{
    return parse_choice(text, (const char *[]){"auto", "gpu", "cpu", NULL});
}

static int64_t parse_fallback(const char *text)
{
    return parse_choice(text, (const char *[]){"warn", "allow", "error", NULL});
}

static int64_t parse_digits(const char *text, char **rest)
{
    errno = 0;
    long long number = strtoll(text, rest, 10);
    return isdigit((unsigned char)text[0]) && errno == 0 ? number : -1;
}

static int64_t parse_count(const char *text)
{
    char *rest;
    int64_t number = parse_digits(text, &rest);
    return *rest == '\0' && number <= INT32_MAX ? number : -1;
}

static int64_t parse_bytes(const char *text)
{
    char *rest;
    int64_t number = parse_digits(text, &rest);
    int64_t unit = parse_choice(rest, (const char *[]){"", "K", "M", "G", "T", NULL});
    if (number < 0 || unit < 0 || number > INT64_MAX >> (10 * unit))
        return -1;
    return number << (10 * unit);
}

static int64_t parse_text(const char *text)
{
    (void)text;
    return 0;
}

static const char switch_values[] = "0 or 1";
static const char count_values[] = "a whole number";
static const char bytes_values[] = "a number of bytes, as in 1000000, 512M or 2G";

static const struct {
    const char *name, *variable, *initial;
    parser *parse;
    const char *values;
} options[LZ_OPTION_COUNT] = {
    [LZ_OPTION_DEVICE] = {"device", "LAZULITE_DEVICE", "", parse_text, "a device's name"},
    [LZ_OPTION_FUSION] = {"fusion", "LAZULITE_FUSION", "1", parse_switch, switch_values},
    [LZ_OPTION_SMALL_WORK] = {"small_work", "LAZULITE_SMALL_WORK", "auto", parse_small_work,
                              "auto or device"},
    [LZ_OPTION_FAST_MATH] = {"fast_math", "LAZULITE_FAST_MATH", "0", parse_switch, switch_values},
    [LZ_OPTION_MEMORY_LIMIT] = {"memory_limit", "LAZULITE_MEMORY_LIMIT", "0", parse_bytes,
                                bytes_values},
    [LZ_OPTION_CACHE_DIR] = {"cache_dir", "LAZULITE_CACHE_DIR", "", parse_text,
                             "a path of at most 1023 bytes"},
    [LZ_OPTION_CACHE_LIMIT] = {"cache_limit", "LAZULITE_CACHE_LIMIT", "1G", parse_bytes,
                               bytes_values},
    [LZ_OPTION_COMPILE] = {"compile", "LAZULITE_COMPILE", "background", parse_compile,
                           "background, wait or never"},
    [LZ_OPTION_THREADS] = {"threads", "LAZULITE_THREADS", "0", parse_count, count_values},
    [LZ_OPTION_OPENCL_LOOPS] = {"opencl_loops", "LAZULITE_OPENCL_LOOPS", "auto", parse_loops,
                                "auto, gpu or cpu"},
    [LZ_OPTION_CUDA_GRAPHS] = {"cuda_graphs", "LAZULITE_CUDA_GRAPHS", "1", parse_switch,
                               switch_values},
    [LZ_OPTION_FALLBACK] = {"fallback", "LAZULITE_FALLBACK", "warn", parse_fallback,
                            "warn, allow or error"},
    [LZ_OPTION_PROFILE] = {"profile", "LAZULITE_PROFILE", "0", parse_text,
                           "0, 1, or a path of at most 1023 bytes"},
    /* Some 14 MB while it is kept, and a file that Perfetto opens in seconds. */
    [LZ_OPTION_PROFILE_SPANS] = {"profile_spans", "LAZULITE_PROFILE_SPANS", "250000", parse_count,
                                 count_values},
};

_Atomic int64_t lz_option_numbers[LZ_OPTION_COUNT];

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char texts[LZ_OPTION_COUNT][LZ_OPTION_TEXT_SIZE];
/* The options whose text is a bad value from the environment. */
static _Atomic unsigned mistyped;

static int64_t parse(int option, const char *text)
{
    return strlen(text) < LZ_OPTION_TEXT_SIZE ? options[option].parse(text) : -1;
}

_Atomic uint64_t lz_option_changes;

static void store(int option, const char *text)
{
    int64_t number = parse(option, text);
    pthread_mutex_lock(&lock);
    snprintf(texts[option], sizeof texts[option], "%s", text);
    if (number < 0) {
        mistyped |= 1U << option;
    } else {
        mistyped &= ~(1U << option);
        lz_option_numbers[option] = number;
    }
    lz_option_changes++;
    pthread_mutex_unlock(&lock);
}

static void store_default_cache_dir(void)
{
    const char *xdg = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    char path[LZ_OPTION_TEXT_SIZE];
    int length = -1;
    if (xdg && xdg[0] == '/')
        length = snprintf(path, sizeof path, "%s/lazulite", xdg);
    else if (home && home[0] == '/')
        length = snprintf(path, sizeof path, "%s/.cache/lazulite", home);
    if (length > 0 && length < (int)sizeof path)
        store(LZ_OPTION_CACHE_DIR, path);
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void load(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
    for (int option = 0; option < LZ_OPTION_COUNT; option++)
        store(option, options[option].initial);
    store_default_cache_dir();
    for (int option = 0; option < LZ_OPTION_COUNT; option++) {
        const char *text = secure_getenv(options[option].variable);
        if (text && (text[0] != '\0' || options[option].parse == parse_text))
            store(option, text);
    }
}

void lz_option_text(lz_option_id option, char text[LZ_OPTION_TEXT_SIZE])
{
    pthread_once(&load_once, load);
    pthread_mutex_lock(&lock);
    memcpy(text, texts[option], strlen(texts[option]) + 1);
    pthread_mutex_unlock(&lock);
}

static lz_status fail_value(const char *name, int option, const char *text)
{
    return lz_fail(LZ_ERROR_VALUE, "%s is \"%.100s\", but must be %s", name, text,
                   options[option].values);
}

lz_status lz_options_load(void)
{
    pthread_once(&load_once, load);
    unsigned bad = mistyped;
    if (bad == 0)
        return LZ_OK;
    int option = __builtin_ctz(bad);
    char text[LZ_OPTION_TEXT_SIZE];
    lz_option_text(option, text);
    return fail_value(options[option].variable, option, text);
}

static int find(const char *name)
{
    if (!name) {
        lz_fail_null("the name");
        return -1;
    }
    for (int option = 0; option < LZ_OPTION_COUNT; option++)
        if (strcmp(name, options[option].name) == 0)
            return option;
    lz_fail_unknown("option", name, lz_option_name);
    return -1;
}

static lz_status set_option(const char *name, const char *value)
{
    pthread_once(&load_once, load);
    int option = find(name);
    if (option < 0)
        return LZ_ERROR_VALUE;
    if (!value)
        return lz_fail_null("the value");
    if (parse(option, value) < 0)
        return fail_value(name, option, value);
    store(option, value);
    return LZ_OK;
}

lz_status lz_set_option(const char *name, const char *value)
{
    lz_enter(__func__);
    return lz_leave_status(set_option(name, value));
}

static _Thread_local char *answer;

static void free_answer(void)
{
    free(answer);
    answer = NULL;
}

static const char *option_text(const char *name)
{
    int option = find(name);
    if (option < 0)
        return NULL;
    if (!answer && !(answer = malloc(LZ_OPTION_TEXT_SIZE))) {
        lz_fail_host_memory();
        return NULL;
    }
    lz_at_thread_exit(LZ_EXIT_OPTION_TEXT, free_answer);
    lz_option_text(option, answer);
    return answer;
}

const char *lz_option(const char *name)
{
    lz_enter(__func__);
    const char *text = option_text(name);
    lz_leave();
    return text;
}

const char *lz_option_name(int position)
{
    return position >= 0 && position < LZ_OPTION_COUNT ? options[position].name : NULL;
}

#define QUOTE(number) #number
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *lz_version(void)
{
    return DOTTED(LZ_VERSION_MAJOR, LZ_VERSION_MINOR, LZ_VERSION_PATCH);
}
