#include "base/thread_exit.h"

#include <pthread.h>
#include <stdbool.h>

static _Thread_local void (*cleanups[LZ_EXIT_DUTIES])(void);

static pthread_key_t key;
static bool has_key;

static void run_cleanups(void *unused)
{
    (void)unused;
    for (int duty = 0; duty < LZ_EXIT_DUTIES; duty++) {
        void (*cleanup)(void) = cleanups[duty];
        cleanups[duty] = NULL;
        if (cleanup)
            cleanup();
    }
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, run_cleanups) == 0;
}

void lz_at_thread_exit(lz_exit_duty duty, void (*cleanup)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (cleanups[duty])
        return;
    pthread_once(&once, create_key);
    if (has_key && pthread_setspecific(key, &key) == 0)
        cleanups[duty] = cleanup;
}
