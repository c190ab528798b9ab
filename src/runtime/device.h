/* A device that has started: its backend, its graph and its caches, under one lock.
 *
 * The lock is held to record and to launch. It is not held to compile, to wait, or to call a hook
 * or a deleter. */
#ifndef LZ_RUNTIME_DEVICE_H
#define LZ_RUNTIME_DEVICE_H

#include "lazulite/device.h"
#include "plan/trace.h"
#include "runtime/backlog.h"
#include "runtime/faults.h"
#include "runtime/lock.h"
#include "runtime/pool.h"
#include "runtime/table.h"

/* The state of plans.c. */
typedef enum lz_shelf { LZ_SHELF_NEW, LZ_SHELF_PROVEN, LZ_SHELVES } lz_shelf;
enum { LZ_REMEMBERED_PLANS = 2048, LZ_BREEDERS = 256 };

/* How many plans for one arrangement of ops have needed new kernels. */
typedef struct lz_breeder {
    uint64_t structure;
    int broods;
} lz_breeder;

typedef struct lz_plan_cache {
    lz_table shelves[LZ_SHELVES];
    size_t bytes[LZ_SHELVES];
    int64_t made;
    /* A part of the keys that were evicted last, by which a loop with a long period is known. */
    uint32_t evicted[LZ_REMEMBERED_PLANS];
    lz_breeder breeders[LZ_BREEDERS];
} lz_plan_cache;

/* The state of replay.c. */
typedef struct lz_sighting {
    uint32_t tag, runs, time;
} lz_sighting;

enum { LZ_SIGHTINGS = 1024 };

typedef struct lz_replay_cache {
    lz_table table;
    lz_sighting sightings[LZ_SIGHTINGS];
    uint32_t clock; /* counts the runs that could be replays */
} lz_replay_cache;

struct lz_device {
    lz_graph graph; /* first, so that a pointer to it is one to the device */
    lz_lock lock;
    lz_free_list handles;

    /* Automatic cuts. `new_bytes` have been stored since pending work was last weighed. */
    int cut_at;
    int64_t new_bytes;

    /* The state of pinning.c: no less than the room that any weighed node needs. */
    int64_t weighed_bytes;

    /* These do not change once the device has started. */
    const lz_backend *backend;
    lz_context *context;
    lz_device_info info;
    int number;
    char name[24];
    lz_device *next;

    bool forked;              /* it was started by the parent of this process */
    const char *_Atomic lost; /* what ended it, if anything has */
    lz_backlog backlog;

    lz_faults faults;
    lz_trace_sources sources;

    lz_trace trace;
    lz_buffer **buffers; /* of the plan that is running */
    lz_memory *memories; /* of the step that is running */
    lz_value *scalars;
    int buffer_capacity, memory_capacity, scalar_capacity;

    int64_t compiles, launches; /* for the compile budget */
    lz_plan_cache plans;
    lz_replay_cache replays;
    lz_table programs;
    lz_pool pool;
};

/* In the order of preference. */
enum { LZ_BACKEND_COUNT = 3 };
extern const lz_backend *const lz_backends[LZ_BACKEND_COUNT];

/* How many devices that backend has, starting none; and if none, why. */
int lz_backend_devices(int backend, const char **reason);

/* The devices that have started, through `next`. */
lz_device *lz_started_devices(void);

static inline void lz_device_lock(lz_device *device)
{
    lz_lock_take(&device->lock);
}

static inline void lz_device_unlock(lz_device *device)
{
    lz_buffer *retired = device->pool.retired ? lz_pool_take_retired(device) : NULL;
    lz_lock_give(&device->lock);
    if (retired)
        lz_delete_retired(device, retired);
}

/* Fails if the device can do no more work. */
lz_status lz_device_check(const lz_device *device);

/* Under the lock, before a plan or a download: lz_device_check, and then runs the backlog. */
static inline lz_status lz_device_ready(lz_device *device)
{
    if (device->forked || device->lost)
        return lz_device_check(device);
    return device->backlog.cached ? lz_backlog_run(device) : LZ_OK;
}

#endif
