#include "base/background.h"

#include "base/compile_threads.h"
#include "base/cores.h"
#include "base/rounding.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NVRTC gains little from more, and each takes some hundred megabytes. */
enum { MOST_THREADS = 8 };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t idle;
    lz_background_job *waiting;
    int threads;
    unsigned finished;
} queue = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static atomic_bool exiting;
static pthread_key_t job_key;
static atomic_bool has_key;

const lz_background_job *lz_current_job(void)
{
    return has_key ? pthread_getspecific(job_key) : NULL;
}

bool lz_is_abandoned(const lz_background_job *job)
{
    return exiting && !job->serves_later_runs;
}

void lz_finish_jobs(void)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.threads > 0)
        pthread_cond_wait(&queue.idle, &queue.lock);
    pthread_mutex_unlock(&queue.lock);
}

/* ---- Exit and fork ---- */

static void stop(void)
{
    exiting = true;
    /* A compiler may call exit itself. */
    if (!lz_current_job())
        lz_finish_jobs();
}

static void stop_with_thread(void *unused)
{
    (void)unused;
    stop();
}

/* NOLINTBEGIN(*reserved-identifier,cert-dcl*): the C++ ABI's names */
extern int __cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *library)
    __attribute__((weak));
extern void *__dso_handle;
/* NOLINTEND(*reserved-identifier,cert-dcl*) */

/* Exit's handlers run newest first, and a compiler adds its own in the middle of its first runs.
 * Only the destructors of the exiting thread come before them all. Those of another thread than the
 * main one would run when it merely ends, so for that case `work` renews an ordinary handler. */
static void stop_before_exit_handlers(void)
{
    static bool registered;
    if (!registered && __cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        registered = __cxa_thread_atexit_impl(stop_with_thread, NULL, (void *)&__dso_handle) == 0;
}

static void forget_in_child(void)
{
    queue = (__typeof__(queue)){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

static void prepare(void)
{
    has_key = pthread_atfork(NULL, NULL, forget_in_child) == 0 && atexit(stop) == 0 &&
              pthread_key_create(&job_key, NULL) == 0;
}

/* ---- The threads ---- */

/* Of equals, the one that has waited longest. */
static lz_background_job *take_best(void)
{
    lz_background_job **best = &queue.waiting;
    for (lz_background_job **link = best; *link; link = &(*link)->next)
        if ((*link)->priority >= (*best)->priority)
            best = link;
    lz_background_job *job = *best;
    if (job)
        *best = job->next;
    return job;
}

static void *work(void *unused)
{
    pthread_mutex_lock(&queue.lock);
    for (lz_background_job *job; !exiting && (job = take_best());) {
        pthread_mutex_unlock(&queue.lock);
        pthread_setspecific(job_key, job);
        job->run(job);
        pthread_setspecific(job_key, NULL);
        pthread_mutex_lock(&queue.lock);
        queue.finished++;
        if (!exiting && (queue.finished & (queue.finished - 1)) == 0)
            (void)atexit(stop);
    }
    if (--queue.threads == 0)
        pthread_cond_broadcast(&queue.idle);
    pthread_mutex_unlock(&queue.lock);
    return unused;
}

bool lz_start_job(lz_background_job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    if (!has_key)
        return false;
    /* The program keeps a core for itself, if there are two. */
    int64_t most = lz_lesser(lz_larger(lz_usable_cores() - 1, 1), MOST_THREADS);
    pthread_mutex_lock(&queue.lock);
    stop_before_exit_handlers();
    pthread_t thread;
    if (!exiting && queue.threads < most && lz_start_compiler(&thread, work, NULL)) {
        pthread_detach(thread);
        queue.threads++;
    }
    bool accepted = !exiting && queue.threads > 0;
    if (accepted) {
        job->next = queue.waiting;
        queue.waiting = job;
    }
    pthread_mutex_unlock(&queue.lock);
    return accepted;
}
