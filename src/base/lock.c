#include "base/lock.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0);
}

void lz_lock_init(lz_lock *lock)
{
    long commands = membarrier(MEMBARRIER_CMD_QUERY);
    *lock =
        (lz_lock){.may_be_owned = commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED)};
    pthread_mutex_init(&lock->mutex, NULL);
}

static void pause_for(long nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

/* Registering takes milliseconds, so only a program that comes here pays for it. */
static void depose_owner(lz_lock *lock)
{
    /* If the process has forbidden itself the call since, timer ticks do the barrier's work. */
    enum { SEVERAL_TICKS_NS = 50000000, POLL_NS = 20000 };
    atomic_store(&lock->owner, 0);
    if (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) != 0 ||
        membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0)
        for (long waited = 0; waited < SEVERAL_TICKS_NS; waited += POLL_NS)
            pause_for(POLL_NS);
    while (atomic_load_explicit(&lock->owner_inside, memory_order_acquire))
        pause_for(POLL_NS);
}

void lz_lock_take_mutex(lz_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    if (lock->may_be_owned) {
        lock->may_be_owned = false;
        atomic_store(&lock->owner_inside, true);
        atomic_store(&lock->owner, lz_this_thread());
        pthread_mutex_unlock(&lock->mutex);
        return;
    }
    if (atomic_load_explicit(&lock->owner, memory_order_relaxed))
        depose_owner(lock);
    lock->by_mutex = true;
}
