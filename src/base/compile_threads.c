#include "base/compile_threads.h"

#include "base/cores.h"

#include <signal.h>
#include <stdint.h>

enum { MOST_COMPILERS = 16, COMPILER_STACK_BYTES = 16 << 20 };

bool lz_start_compiler(pthread_t *thread, void *(*work)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, COMPILER_STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, &attributes, work, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void lz_run_compilers(int wanted, void *(*work)(void *argument), void *argument)
{
    pthread_t threads[MOST_COMPILERS];
    int cores = lz_usable_cores(), count = 0;
    while (count < wanted && count < cores && count < MOST_COMPILERS &&
           lz_start_compiler(&threads[count], work, argument))
        count++;
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    if (count == 0)
        work(argument);
}

/* 0 on a stack that is not the thread's own, such as a fiber's. */
static size_t stack_left(void)
{
    static _Thread_local void *lowest;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left < size ? left : 0;
}

bool lz_run_with_stack(size_t bytes, void *(*work)(void *argument), void *argument)
{
    pthread_t thread;
    if (stack_left() >= bytes)
        work(argument);
    else if (lz_start_compiler(&thread, work, argument))
        pthread_join(thread, NULL);
    else
        return false;
    return true;
}
