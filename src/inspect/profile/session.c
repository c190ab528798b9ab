/* Starting and stopping profiles, and the public functions that give their results. */
#include "base/error.h"
#include "base/file.h"
#include "base/hooks.h"
#include "base/options.h"
#include "exec/evaluate.h"
#include "inspect/profile/profiler.h"

#include <errno.h>
#include <string.h>

_Atomic uint32_t lz_profile_epoch;
lz_profile *lz_running_profiles;

static pthread_mutex_t profiler_lock = PTHREAD_MUTEX_INITIALIZER;

void lz_profiler_lock(void)
{
    pthread_mutex_lock(&profiler_lock);
}

void lz_profiler_unlock(void)
{
    pthread_mutex_unlock(&profiler_lock);
}

/* ---- The vendor's profiler ---- */

/* Taken before the profiler's lock, so that the driver hears of starts and stops in their order. */
static pthread_mutex_t capture_lock = PTHREAD_MUTEX_INITIALIZER;

/* Under that lock. Devices are listed newest first, so those from `captured` on have been told. */
static lz_device *captured;

static void tell_devices(lz_device *first, const lz_device *end, bool on)
{
    for (lz_device *device = first; device != end; device = device->next) {
        const lz_timer *timer = device->backend->timer;
        if (timer && timer->capture && !device->forked)
            timer->capture(device->context, on);
    }
}

static void update_capture(void)
{
    pthread_mutex_lock(&capture_lock);
    lz_device *wanted = lz_profile_epoch ? lz_started_devices() : NULL;
    if (wanted)
        tell_devices(wanted, captured, true);
    else
        tell_devices(captured, NULL, false);
    captured = wanted;
    pthread_mutex_unlock(&capture_lock);
}

static void device_started(void)
{
    update_capture();
    lz_profile_renew_exit();
}

const lz_observer lz_profiler = {
    .enter = lz_profile_enter,
    .leave = lz_profile_leave,
    .site = lz_profile_site,
    .open_phase = lz_phase_open,
    .open_stall = lz_profile_stall,
    .close_phase = lz_phase_close,
    .host_op = lz_profile_host_op,
    .begin_fallback = lz_profile_fallback_begin,
    .end_fallback = lz_profile_fallback_end,
    .cast = lz_profile_cast,
    .host_values = lz_profile_host_values,
    .device_started = device_started,
    .upload = lz_profile_upload,
    .download = lz_profile_download,
    .synchronize = lz_profile_synchronize,
    .begin_piece = lz_profile_piece_begin,
    .end_piece = lz_profile_piece_end,
    .step = lz_profile_step,
    .missing = lz_profile_missing,
    .build = lz_profile_build,
};

static void set_epoch(uint32_t epoch)
{
    lz_profile_epoch = epoch;
    lz_current_observer = epoch ? &lz_profiler : NULL;
}

/* ---- fork ---- */

/* Another thread may have been changing these at the fork, so they are never freed. */
static lz_profile *inherited;

/* The locks are made anew, not held across the fork: other handlers take the devices' locks, which
 * come first, and the order of handlers is not ours to choose. What the locks guard is given up. */
static void enter_child(void)
{
    pthread_mutex_init(&profiler_lock, NULL);
    pthread_mutex_init(&capture_lock, NULL);
    while (lz_running_profiles) {
        lz_profile *profile = lz_running_profiles;
        lz_running_profiles = profile->next;
        profile->state = LZ_PROFILE_INHERITED;
        profile->next = inherited;
        inherited = profile;
    }
    set_epoch(0);
    captured = NULL;
    lz_regions_after_fork();
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, enter_child);
}

void lz_profiler_watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
}

/* ---- The list of running profiles ---- */

lz_profile *lz_session_start(bool traces)
{
    static uint32_t last_epoch;
    lz_profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->traces = traces;
    profile->span_limit = lz_option_number(LZ_OPTION_PROFILE_SPANS);
    lz_profiler_watch_forks();
    lz_profiler_lock();
    if (!lz_running_profiles) {
        lz_host_reset();
        last_epoch = last_epoch == UINT32_MAX ? 1 : last_epoch + 1;
        set_epoch(last_epoch);
    }
    profile->start = lz_host_settle();
    profile->next = lz_running_profiles;
    lz_running_profiles = profile;
    lz_profiler_unlock();
    update_capture();
    return profile;
}

static void take_off_list(lz_profile *profile)
{
    lz_profiler_lock();
    bool runs = profile->state == LZ_PROFILE_RUNNING;
    if (runs) {
        profile->end = lz_host_settle();
        lz_regions_cut(profile);
        lz_profile **link = &lz_running_profiles;
        while (*link != profile)
            link = &(*link)->next;
        *link = profile->next;
        if (!lz_running_profiles)
            set_epoch(0);
        lz_records_finish(profile);
        profile->state = LZ_PROFILE_STOPPED;
    }
    lz_profiler_unlock();
    if (runs)
        update_capture();
}

/* A device that has failed reports that again to the next call that needs it. */
static void drain_devices(void *unused)
{
    (void)unused;
    lz_attempt attempt = lz_attempt_begin();
    for (lz_device *device = lz_started_devices(); device; device = device->next)
        lz_profile_drain(device);
    lz_attempt_end(&attempt, NULL, 0);
}

void lz_session_stop(lz_profile *profile)
{
    if (profile->state == LZ_PROFILE_RUNNING)
        drain_devices(NULL);
    take_off_list(profile);
}

/* Work that fails stays pending, and a kernel's fault stays with the values that it made. */
static void finish_pending_work(void)
{
    lz_attempt attempt = lz_attempt_begin();
    for (lz_device *device = lz_started_devices(); device; device = device->next)
        if (!device->forked)
            lz_evaluate_all(device, false);
    lz_attempt_end(&attempt, NULL, 0);
    lz_run_blocking(drain_devices, NULL);
}

lz_profile *lz_profile_start(void)
{
    lz_profile_program();
    lz_enter(__func__);
    lz_profile *profile = NULL;
    if (lz_options_load() == LZ_OK) {
        finish_pending_work();
        profile = lz_session_start(true);
        if (!profile)
            lz_fail_host_memory();
    }
    return lz_leave_pointer(profile);
}

static lz_status check_profile(const lz_profile *profile)
{
    if (!profile)
        return lz_fail_null("the profile");
    if (profile->state == LZ_PROFILE_INHERITED)
        return lz_fail(LZ_ERROR_VALUE, "the profile belongs to the process that forked this one");
    return LZ_OK;
}

/* The call ends before the profile does, so that its span is in the trace. */
lz_status lz_profile_stop(lz_profile *profile)
{
    lz_enter(__func__);
    lz_status status = check_profile(profile);
    if (status == LZ_OK && profile->state == LZ_PROFILE_RUNNING)
        finish_pending_work();
    lz_leave();
    if (status == LZ_OK)
        take_off_list(profile);
    return status;
}

void lz_profile_free(lz_profile *profile)
{
    if (!profile || profile->state == LZ_PROFILE_INHERITED)
        return;
    take_off_list(profile);
    lz_records_free(profile);
    free(profile);
}

/* ---- Results ---- */

static lz_status check_results(const lz_profile *profile, lz_profile_format format)
{
    lz_status status = check_profile(profile);
    if (status != LZ_OK)
        return status;
    if (profile->state == LZ_PROFILE_RUNNING)
        return lz_fail(LZ_ERROR_VALUE, "the profile is still running; stop it first");
    if (format != LZ_PROFILE_REPORT && format != LZ_PROFILE_JSON && format != LZ_PROFILE_TRACE)
        return lz_fail(LZ_ERROR_VALUE, "%d is not a format", (int)format);
    return LZ_OK;
}

const lz_profile_summary *lz_profile_summarize(const lz_profile *profile)
{
    lz_enter(__func__);
    lz_status status = lz_leave_status(check_results(profile, LZ_PROFILE_REPORT));
    return status == LZ_OK ? &profile->summary : NULL;
}

/* NULL when out of memory. */
static char *render(const lz_profile *profile, lz_profile_format format, size_t *length)
{
    char *text = NULL;
    FILE *file = open_memstream(&text, length);
    if (!file)
        return NULL;
    if (format == LZ_PROFILE_REPORT)
        lz_write_report(file, &profile->summary);
    else if (format == LZ_PROFILE_JSON)
        lz_write_json(file, &profile->summary);
    else
        lz_write_trace(file, profile);
    bool failed = ferror(file);
    if (fclose(file) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

char *lz_profile_text(const lz_profile *profile, lz_profile_format format)
{
    lz_enter(__func__);
    size_t length;
    char *text = check_results(profile, format) == LZ_OK ? render(profile, format, &length) : NULL;
    if (!text)
        lz_fail_host_memory();
    return lz_leave_pointer(text);
}

int lz_session_save(const lz_profile *profile, lz_profile_format format, const char *path)
{
    size_t length;
    char *text = render(profile, format, &length);
    if (!text)
        return ENOMEM;
    int failure = lz_file_replace(path, text, length) ? 0 : errno;
    free(text);
    return failure;
}

typedef struct saving {
    const lz_profile *profile;
    lz_profile_format format;
    const char *path;
    int failure;
} saving;

static void save(void *argument)
{
    saving *s = argument;
    s->failure = lz_session_save(s->profile, s->format, s->path);
}

lz_status lz_profile_save(const lz_profile *profile, lz_profile_format format, const char *path)
{
    lz_enter(__func__);
    lz_status status = path ? check_results(profile, format) : lz_fail_null("the path");
    saving s = {profile, format, path};
    if (status == LZ_OK)
        lz_run_blocking(save, &s);
    if (s.failure)
        status = lz_fail(LZ_ERROR_IO, "cannot write \"%s\": %s",
                         lz_quote(path, LZ_FOR_TERMINAL).text, strerror(s.failure));
    return lz_leave_status(status);
}
