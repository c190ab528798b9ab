/* A mutex that costs no atomic instruction for as long as one thread alone uses it.
 *
 * Recording an op and freeing its handle each take a device's lock, and with an ordinary mutex that
 * is a third of their time. So the first thread to come becomes the owner, and only raises a flag.
 * The first other thread pays for both: it has the kernel put a memory barrier on every core, after
 * which either it sees the flag or the owner sees that it owns nothing. From then on all threads
 * use the mutex. */
#ifndef LZ_BASE_LOCK_H
#define LZ_BASE_LOCK_H

#include "base/hints.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct lz_lock {
    _Atomic uintptr_t owner; /* 0 for none */
    atomic_bool owner_inside;
    bool by_mutex; /* how it is held */
    bool may_be_owned;
    pthread_mutex_t mutex;
} lz_lock;

void lz_lock_init(lz_lock *lock);
LZ_COLD void lz_lock_take_mutex(lz_lock *lock);

static inline uintptr_t lz_this_thread(void)
{
#if __has_builtin(__builtin_thread_pointer) && (defined(__x86_64__) || defined(__aarch64__))
    return (uintptr_t)__builtin_thread_pointer();
#else
    return (uintptr_t)pthread_self();
#endif
}

static inline void lz_lock_take(lz_lock *lock)
{
    uintptr_t self = lz_this_thread();
    if (atomic_load_explicit(&lock->owner, memory_order_relaxed) == self) {
        atomic_store_explicit(&lock->owner_inside, true, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
        if (atomic_load_explicit(&lock->owner, memory_order_acquire) == self)
            return;
        atomic_store_explicit(&lock->owner_inside, false, memory_order_release);
    }
    lz_lock_take_mutex(lock);
}

static inline void lz_lock_give(lz_lock *lock)
{
    if (LZ_RARELY(lock->by_mutex))
        pthread_mutex_unlock(&lock->mutex);
    else
        atomic_store_explicit(&lock->owner_inside, false, memory_order_release);
}

#endif
