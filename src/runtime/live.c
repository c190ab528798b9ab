/* Weighing a program's live data: the memory that it would hold if each op had run at once. */
#include "plan/cut.h"
#include "runtime/evaluate.h"

int64_t lz_stored_live_bytes(const lz_device *device)
{
    /* The buffers of a backlog do not know their nodes. */
    if (device->backlog.cached)
        return device->pool.bytes_in_use;
    int64_t bytes = 0;
    for (const lz_buffer *buffer = device->pool.newest; buffer; buffer = buffer->older) {
        const lz_node *node = buffer->references > 0 ? buffer->holder : NULL;
        if (node && (buffer->pinned || lz_node_has_handle(node)))
            bytes += buffer->bytes;
    }
    return bytes;
}

static int64_t add_saturating(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

/* A write to shared memory lands in a buffer that has been counted. */
static int64_t add_pending(int64_t bytes, const lz_node *newest)
{
    for (const lz_node *node = newest; node; node = node->older)
        if (lz_is_held_work(node) && !(node->flags & LZ_NODE_PINNED))
            bytes = add_saturating(bytes, lz_pool_rounded(lz_node_bytes(node)));
    return bytes;
}

int64_t lz_live_bytes(const lz_device *device)
{
    int64_t bytes = add_pending(lz_stored_live_bytes(device), device->graph.settled);
    return add_pending(bytes, device->graph.newest);
}

static int64_t weigh_history(lz_device *device)
{
    lz_device_lock(device);
    int64_t bytes = device->pool.bytes_in_use - lz_live_bytes(device);
    lz_device_unlock(device);
    return bytes > 0 ? bytes : 0;
}

int64_t lz_trim_device_history(lz_device *device, int64_t allowance)
{
    int64_t bytes = weigh_history(device);
    if (bytes == 0 || bytes <= allowance)
        return bytes;
    lz_evaluate_held(device);
    return weigh_history(device);
}
