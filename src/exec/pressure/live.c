/* Weighing a program's live data: the memory that it would hold if each op had run at once. */
#include "exec/pressure/pressure.h"
#include "plan/cut.h"

int64_t lz_stored_live_bytes(const lz_device *device)
{
    /* The buffers of a backlog do not know their nodes. */
    if (lz_executor_of(device)->backlog)
        return device->pool.bytes_in_use;
    int64_t bytes = 0;
    for (const lz_buffer *buffer = device->pool.newest; buffer; buffer = buffer->older) {
        const lz_node *node = buffer->references > 0 ? buffer->holder : NULL;
        if (node && (buffer->exported || lz_node_has_handle(node)))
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
        if (lz_is_held_work(node) && !(node->flags & LZ_NODE_SHARED_WRITE))
            bytes = add_saturating(bytes, lz_pool_rounded(lz_node_bytes(node)));
    return bytes;
}

int64_t lz_live_bytes(const lz_device *device)
{
    int64_t bytes = add_pending(lz_stored_live_bytes(device), device->graph.settled);
    return add_pending(bytes, device->graph.newest);
}
