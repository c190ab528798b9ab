#include "base/workers.h"

#include "base/cores.h"
#include "base/options.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

enum {
    /* Memory bandwidth is spent long before this many. */
    MOST_THREADS = 256,
    /* How often a thread yields before it sleeps: some tens of microseconds, which bridges the gap
     * between two launches of one evaluation. */
    YIELDS_BEFORE_SLEEP = 64,
};

typedef struct loop {
    lz_cpu_task *run;
    void *argument;
    int64_t count;
    _Atomic int64_t next_task;
} loop;

/* `lock` guards every member. The atomic ones are also read without it, as hints. */
typedef struct pool {
    pthread_mutex_t lock;
    pthread_cond_t posted, drained;
    loop *open_loop; /* NULL when no worker may join */
    bool busy;
    int started, numbered;
    atomic_uint generation; /* counts the loops posted */
    atomic_int inside;      /* workers in the loop */
} pool;

#define NEW_POOL                                                                                   \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER              \
    }

static pool workers = NEW_POOL;
static atomic_int thread_count;
static pthread_once_t fork_handler_once = PTHREAD_ONCE_INIT;
static bool survives_fork;

void lz_cpu_set_threads(int64_t count)
{
    if (count <= 0)
        count = lz_usable_cores();
    thread_count = count < MOST_THREADS ? (int)count : MOST_THREADS;
}

int lz_cpu_threads(void)
{
    if (thread_count == 0)
        lz_cpu_set_threads(lz_option_number(LZ_OPTION_THREADS));
    return thread_count;
}

static void take_tasks(loop *work, int thread)
{
    for (int64_t task = work->next_task++; task < work->count; task = work->next_task++)
        work->run(work->argument, task, thread);
}

static void *serve(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&workers.lock);
    int thread = ++workers.numbered;
    for (;;) {
        unsigned seen = workers.generation;
        loop *work = workers.open_loop;
        if (work && thread < thread_count) {
            workers.inside++;
            pthread_mutex_unlock(&workers.lock);
            take_tasks(work, thread);
            pthread_mutex_lock(&workers.lock);
            if (--workers.inside == 0)
                pthread_cond_signal(&workers.drained);
        }
        pthread_mutex_unlock(&workers.lock);
        for (int i = 0; i < YIELDS_BEFORE_SLEEP && workers.generation == seen; i++)
            sched_yield();
        pthread_mutex_lock(&workers.lock);
        while (workers.generation == seen)
            pthread_cond_wait(&workers.posted, &workers.lock);
    }
    return NULL;
}

/* A child has none of its parent's threads, whatever they held. */
static void forget_workers(void)
{
    workers = (pool)NEW_POOL;
}

static void install_fork_handler(void)
{
    survives_fork = pthread_atfork(NULL, NULL, forget_workers) == 0;
}

/* Signals belong to the program's own threads. A worker that cannot start is done without. */
static void start_workers(int wanted)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t worker;
    while (workers.started < wanted && pthread_create(&worker, NULL, serve, NULL) == 0) {
        pthread_detach(worker);
        workers.started++;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static bool post(loop *work)
{
    pthread_once(&fork_handler_once, install_fork_handler);
    if (!survives_fork)
        return false;
    int helpers = (work->count < thread_count ? (int)work->count : thread_count) - 1;
    pthread_mutex_lock(&workers.lock);
    bool available = !workers.busy;
    if (available) {
        if (workers.started < helpers)
            start_workers(helpers);
        workers.busy = true;
        workers.open_loop = work;
        workers.generation++;
        for (int i = 0; i < helpers; i++)
            pthread_cond_signal(&workers.posted);
    }
    pthread_mutex_unlock(&workers.lock);
    return available;
}

/* Waits only for the workers that joined, so one that wakes late delays nobody. */
static void drain(void)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && workers.inside > 0; i++)
        sched_yield();
    pthread_mutex_lock(&workers.lock);
    workers.open_loop = NULL;
    while (workers.inside > 0)
        pthread_cond_wait(&workers.drained, &workers.lock);
    workers.busy = false;
    pthread_mutex_unlock(&workers.lock);
}

void lz_cpu_parallel_for(int64_t count, lz_cpu_task *run, void *argument)
{
    loop work = {run, argument, count, 0};
    bool shared = count > 1 && lz_cpu_threads() > 1 && post(&work);
    take_tasks(&work, 0);
    if (shared)
        drain();
}
