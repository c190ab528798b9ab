/* Values to the host. */
#include "array/handle.h"
#include "base/hooks.h"
#include "base/observer.h"
#include "base/stats.h"
#include "exec/evaluate.h"
#include "exec/faults.h"
#include "exec/run.h"

/* A strided view that spans up to this much is downloaded with its gaps, which is quicker than a
 * launch to close them, and compiles nothing. */
enum { GAPPED_BYTES = 256 << 10 };

/* A view of a stored node, which is held so that nothing overwrites it during the wait. */
typedef struct download {
    lz_device *device;
    lz_node *node;
    lz_buffer *buffer;
    lz_view view;
    size_t element_size;

    int64_t first, count; /* the elements to transfer */
    void *to;
    bool mirrored;
    lz_status status;
} download;

static void receive(void *argument)
{
    download *d = argument;
    d->status =
        lz_device_download(d->device, d->to, d->buffer->memory, (size_t)d->first * d->element_size,
                           (size_t)d->count * d->element_size);
    lz_count(LZ_STAT_DOWNLOADS, 1);
}

/* False if the view is better made contiguous on the device first. */
static bool choose_range(download *d, lz_cell *cell)
{
    int64_t size = lz_view_size(&d->view), storage = d->node->layout->size;
    d->mirrored =
        !d->buffer->shared &&
        lz_node_bytes(d->node) <= (size < storage ? LZ_PARTIAL_MIRROR_BYTES : LZ_MIRROR_BYTES);
    if (size == 1 && cell->node == d->node && !d->buffer->shared) {
        d->mirrored = lz_mirror_is_paid_for(cell);
        cell->element_reads += !d->mirrored && cell->element_reads < INT32_MAX;
    }
    int64_t last = storage - 1;
    d->first = 0;
    if (!d->mirrored)
        lz_view_span(&d->view, &d->first, &last);
    d->count = last - d->first + 1;
    d->view.offset -= d->first;
    return lz_view_is_contiguous(&d->view) || d->count * (int64_t)d->element_size <= GAPPED_BYTES;
}

static void transfer(download *d, void *host)
{
    bool direct = !d->mirrored && lz_view_is_contiguous(&d->view);
    d->to = direct ? host : malloc((size_t)d->count * d->element_size);
    if (!d->to) {
        d->status = lz_fail_host_memory();
        return;
    }
    lz_run_blocking(receive, d);
    if (direct)
        d->to = NULL;
    else if (d->status == LZ_OK)
        lz_view_gather(&d->view, d->element_size, d->to, host);
}

static void finish(download *d, const lz_array *snapshot, const void *host)
{
    lz_node *node = d->node;
    lz_device_lock(d->device);
    if (d->status == LZ_OK && d->mirrored && !node->contents.mirror && !d->buffer->shared) {
        node->contents.mirror = d->to;
        d->to = NULL;
    }
    const lz_operand *source = snapshot ? lz_snapshot_source(snapshot) : NULL;
    if (d->status == LZ_OK && source && source->node == node && lz_view_size(&d->view) == 1 &&
        source->layout->view.offset == d->view.offset + d->first)
        lz_snapshot_resolve(snapshot, lz_value_load(host, snapshot->dtype));
    d->buffer->downloads--;
    lz_buffer_release(d->device, d->buffer);
    lz_node_release(&d->device->graph, node);
    lz_device_unlock(d->device);
    free(d->to);
}

typedef enum readiness { KNOWN, HELD, PENDING, UNCHECKED, SCATTERED } readiness;

/* A snapshot of one element is read from its array, so that the next one finds a mirror there. */
static readiness prepare(lz_array *x, download *d, void *host)
{
    if (lz_mirror_read(x, host))
        return KNOWN;
    const lz_operand *source = lz_snapshot_source(x);
    d->node = source ? source->node : x->cell->node;
    if (d->node->kind != LZ_NODE_STORED)
        return PENDING;
    bool open;
    d->status = lz_report_taints(d->device, d->node, &open);
    if (open || d->status != LZ_OK)
        return UNCHECKED;
    d->view = source ? source->layout->view : x->layout->view;
    if (d->node->contents.mirror) {
        lz_view_gather(&d->view, d->element_size, d->node->contents.mirror, host);
        if (source)
            lz_snapshot_resolve(x, lz_value_load(host, x->dtype));
        return KNOWN;
    }
    d->buffer = d->node->contents.buffer;
    if (!choose_range(d, x->cell))
        return SCATTERED;
    d->node->references++;
    d->buffer->references++;
    d->buffer->downloads++;
    return HELD;
}

static readiness wait_until_stored(lz_array *x, download *d, void *host)
{
    for (;;) {
        lz_device_lock(x->device);
        d->status = lz_device_ready(x->device);
        readiness state = d->status == LZ_OK ? prepare(x, d, host) : PENDING;
        lz_device_unlock(x->device);
        if ((state != PENDING && state != UNCHECKED) || d->status != LZ_OK)
            return state;
        d->status = state == PENDING ? lz_evaluate(x->device, 1, &x->cell, true)
                                     : lz_settle_faults(x->device);
        if (d->status != LZ_OK)
            return PENDING;
    }
}

static lz_status read_array(lz_array *x, void *host)
{
    download d = {x->device, .element_size = lz_dtypes[x->dtype].size};
    readiness state = x->reinterprets ? SCATTERED : wait_until_stored(x, &d, host);
    lz_array *packed = NULL;
    if (state == SCATTERED) {
        x = packed = lz_record_conversion(LZ_OP_COPY, x, x->dtype);
        if (!packed)
            return lz_failure();
        state = wait_until_stored(x, &d, host);
    }
    if (state == HELD) {
        if (lz_can_tidy())
            lz_tidy(0);
        transfer(&d, host);
        finish(&d, x, host);
    }
    lz_release(packed);
    return d.status;
}

/* Any byte but 0 counts as true where it comes in, and only a kernel that copies it makes it 1. */
static void make_canonical(unsigned char *bools, size_t count)
{
    for (size_t i = 0; i < count; i++)
        /* NOLINTNEXTLINE(*UndefinedBinaryOperatorResult): a read that succeeds has stored them */
        bools[i] = bools[i] != 0;
}

static lz_status read_values(lz_array *x, void *host, size_t capacity)
{
    if (!lz_check_array(x) || lz_error_code() != LZ_OK)
        return lz_error_code();
    size_t bytes = (size_t)lz_size(x) * lz_dtypes[x->dtype].size;
    if (capacity < bytes)
        return lz_fail(LZ_ERROR_VALUE, "the buffer has %zu bytes, and %s of shape %s needs %zu",
                       capacity, lz_dtype_name(x->dtype),
                       lz_shape_text(lz_ndim(x), lz_shape(x)).text, bytes);
    if (bytes > 0 && !host)
        return lz_fail_null("the buffer");
    if (!x->device) {
        lz_value_store(host, x->value, x->dtype);
        return LZ_OK;
    }
    lz_status status = bytes > 0 ? read_array(x, host) : lz_device_check(x->device);
    if (status == LZ_OK && x->dtype == LZ_BOOL)
        make_canonical(host, bytes);
    return status;
}

lz_status lz_read(lz_array *x, void *host, size_t capacity)
{
    lz_enter(__func__);
    return lz_leave_status(read_values(x, host, capacity));
}

static lz_status read_one(lz_array *x, lz_dtype dtype, void *value)
{
    if (!lz_check_array(x))
        return lz_failure();
    if (!value)
        return lz_fail_null("the place for the value");
    if (lz_size(x) != 1)
        return lz_fail(LZ_ERROR_SHAPE, "it reads one element, and the array has shape %s",
                       lz_shape_text(lz_ndim(x), lz_shape(x)).text);
    lz_value stored;
    lz_status status = read_values(x, &stored, sizeof stored);
    if (status == LZ_OK)
        lz_value_store(value, lz_value_cast(lz_value_load(&stored, x->dtype), x->dtype, dtype),
                       dtype);
    return status;
}

lz_status lz_read_float(lz_array *x, double *value)
{
    lz_enter(__func__);
    return lz_leave_status(read_one(x, LZ_FLOAT64, value));
}

lz_status lz_read_int(lz_array *x, int64_t *value)
{
    lz_enter(__func__);
    return lz_leave_status(read_one(x, LZ_INT64, value));
}
