/* A device that has started: its backend, its graph and its memory, under one lock.
 *
 * The lock is held to record and to launch. It is not held to compile, to wait, or to call a hook
 * or a deleter. */
#ifndef LZ_DEVICE_DEVICE_H
#define LZ_DEVICE_DEVICE_H

#include "base/lock.h"
#include "base/observer.h"
#include "device/pool.h"
#include "ir/node.h"
#include "lazulite/device.h"

struct lz_device {
    lz_graph graph; /* first, so that a pointer to it is one to the device */
    lz_lock lock;
    lz_free_list handles;
    struct lz_selection_state *selections; /* of array/masked.c */

    /* These do not change once the device has started. */
    const lz_backend *backend;
    lz_context *context;
    lz_device_info info;
    int number;
    char name[24];
    lz_device *next;
    lz_library_row rows[LZ_MOST_CALLS]; /* of all its libraries, and then blank ones */

    /* In a child of fork that goes on with the "cpu" backend, the one that the parent had. */
    const lz_backend *former_backend;
    bool forked;              /* it was started by the parent of this process */
    const char *_Atomic lost; /* what ended it, if anything has */
    lz_pool pool;
};

/* The devices that have started, through `next`. One thread at a time may add to them. */
lz_device *lz_started_devices(void);
void lz_add_started_device(lz_device *device);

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

/* Without the lock: the row that serves this call, or -1. It may load a library. */
int lz_device_find_row(lz_device *device, const lz_library_call *call);

/* The backend's functions of these names, which are reached through these alone. `site` asked for
 * the upload, if that was put off; else it is LZ_NO_SITE. */
lz_status lz_device_upload(const lz_device *device, lz_memory to, size_t offset, const void *from,
                           size_t bytes, lz_site site);
lz_status lz_device_download(const lz_device *device, void *to, lz_memory from, size_t offset,
                             size_t bytes);
lz_status lz_device_synchronize(const lz_device *device);

/* For a device, or a backend, that the parent of this process started. */
lz_status lz_fail_forked(const char *name);

#endif
