/* Arrays to and from the .npy format. */
#include "array/record.h"
#include "base/file.h"
#include "base/hooks.h"
#include "io/npy_header.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A header may promise any length, so memory is asked for only as data arrives: this much at first,
 * then twice what has come. */
enum { FIRST_READ_BYTES = 1 << 20 };

enum { MESSAGE_SIZE = 1024 };

/* ---- From memory ---- */

static lz_status parse(const void *data, size_t size, lz_npy_header *header)
{
    return data || size == 0 ? lz_npy_header_parse(data, size, header) : lz_fail_null("the data");
}

static lz_status parse_whole(const void *data, size_t size, lz_npy_header *header)
{
    lz_status status = parse(data, size, header);
    if (status != LZ_OK || size >= (uint64_t)header->end)
        return status;
    if (!header->complete)
        return lz_fail(LZ_ERROR_VALUE, "it is cut short: it ends in its header, after %zu bytes",
                       size);
    return lz_fail(LZ_ERROR_VALUE,
                   "it is cut short: %s of shape %s takes %" PRId64 " bytes, and %" PRId64
                   " follow the header",
                   lz_dtype_name(header->dtype), lz_shape_text(header->rank, header->shape).text,
                   header->end - header->start, (int64_t)size - header->start);
}

static bool needs_mending(const lz_npy_header *header)
{
    return header->end > header->start && (header->swapped || header->dtype == LZ_BOOL);
}

/* Gives the elements the host's byte order, and bools the values 0 and 1. */
static void mend(const lz_npy_header *header, unsigned char *elements)
{
    size_t bytes = (size_t)(header->end - header->start);
    size_t width = lz_dtypes[lz_real_dtype(header->dtype)].size;
    if (header->dtype == LZ_BOOL)
        for (size_t i = 0; i < bytes; i++)
            elements[i] = elements[i] != 0;
    for (unsigned char *number = elements; number < elements + bytes; number += width) {
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            unsigned char byte = number[low];
            number[low] = number[high];
            number[high] = byte;
        }
    }
}

static lz_array *upload(lz_device *device, const lz_npy_header *header, const void *elements)
{
    if (!header->fortran_order)
        return lz_from_host(device, header->dtype, header->rank, header->shape, elements);
    int64_t shape[LZ_MAX_RANK];
    int axes[LZ_MAX_RANK];
    for (int d = 0; d < header->rank; d++) {
        axes[d] = header->rank - 1 - d;
        shape[d] = header->shape[axes[d]];
    }
    return lz_permute_dims(lz_from_host(device, header->dtype, header->rank, shape, elements),
                           header->rank, axes);
}

static lz_array *from_npy(lz_device *device, const void *data, size_t size)
{
    lz_npy_header header = {0};
    if (!lz_check_device(device) || parse_whole(data, size, &header) != LZ_OK)
        return NULL;
    const char *elements = (const char *)data + header.start;
    if (!needs_mending(&header))
        return upload(device, &header, elements);
    size_t bytes = (size_t)(header.end - header.start);
    unsigned char *copy = malloc(bytes);
    if (!copy) {
        lz_fail_host_memory();
        return NULL;
    }
    mend(&header, memcpy(copy, elements, bytes));
    lz_array *result = upload(device, &header, copy);
    free(copy);
    return result;
}

lz_array *lz_from_npy(lz_device *device, const void *data, size_t size)
{
    lz_call_begin(__func__);
    return lz_call_result(from_npy(device, data, size));
}

int64_t lz_npy_length(const void *data, size_t size)
{
    lz_enter(__func__);
    lz_npy_header header = {0};
    return lz_leave_status(parse(data, size, &header)) == LZ_OK ? header.end : -1;
}

/* ---- To memory ---- */

static void *to_npy(lz_array *x, size_t *size)
{
    if (!lz_check_array(x))
        return NULL;
    char header[LZ_NPY_HEADER_CAPACITY];
    size_t start = lz_npy_header_print(lz_dtype_of(x), lz_ndim(x), lz_shape(x), header);
    if (start == 0)
        return NULL;
    size_t bytes = (size_t)lz_size(x) * lz_dtype_size(lz_dtype_of(x));
    char *data = malloc(start + bytes);
    if (!data) {
        lz_fail_host_memory();
        return NULL;
    }
    memcpy(data, header, start);
    if (lz_read(x, data + start, bytes) != LZ_OK) {
        free(data);
        return NULL;
    }
    *size = start + bytes;
    return data;
}

void *lz_to_npy(lz_array *x, size_t *size)
{
    lz_enter(__func__);
    if (!size)
        lz_fail_null("the place for the size");
    return lz_leave_pointer(size ? to_npy(x, size) : NULL);
}

/* ---- Files ---- */

typedef struct transfer {
    const char *path;
    unsigned char *data;
    size_t size;
    lz_npy_header header;
    lz_status status;
    int reason; /* errno, with LZ_ERROR_IO */
} transfer;

static lz_status fail_system(transfer *t)
{
    t->reason = errno;
    return lz_fail(LZ_ERROR_IO, "%m");
}

/* Takes no byte past the array, so that a pipe keeps what follows it. */
static lz_status read_contents(transfer *t, int file)
{
    for (;;) {
        lz_status status = parse(t->data, t->size, &t->header);
        uint64_t wanted = (uint64_t)t->header.end - t->size;
        if (status != LZ_OK || wanted == 0)
            return status;
        size_t most = t->size > FIRST_READ_BYTES ? t->size : FIRST_READ_BYTES;
        size_t step = wanted < most ? (size_t)wanted : most;
        unsigned char *grown = realloc(t->data, t->size + step);
        if (!grown)
            return lz_fail_host_memory();
        t->data = grown;
        ssize_t count = lz_file_read(file, t->data + t->size, step);
        if (count < 0)
            return fail_system(t);
        t->size += (size_t)count;
        if ((size_t)count < step)
            return parse_whole(t->data, t->size, &t->header);
    }
}

static lz_status read_file(transfer *t)
{
    int file = open(t->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return fail_system(t);
    lz_status status = read_contents(t, file);
    close(file);
    if (status == LZ_OK && needs_mending(&t->header))
        mend(&t->header, t->data + t->header.start);
    return status;
}

static lz_status write_file(transfer *t)
{
    return lz_file_replace(t->path, t->data, t->size) ? LZ_OK : fail_system(t);
}

typedef struct file_work {
    lz_status (*step)(transfer *t);
    transfer *transfer;
} file_work;

static void work_on_file(void *argument)
{
    const file_work *work = argument;
    transfer *t = work->transfer;
    char cause[MESSAGE_SIZE];
    lz_attempt attempt = lz_attempt_begin();
    work->step(t);
    t->status = lz_attempt_end(&attempt, cause, sizeof cause);
    if (t->status != LZ_OK)
        lz_fail(t->status, "\"%s\": %s", t->path, cause);
}

/* Lets other threads run meanwhile, and puts the path before the cause of a failure. */
static lz_status run_on_file(lz_status (*step)(transfer *t), transfer *t)
{
    if (!t->path)
        return lz_fail_null("the path");
    lz_run_blocking(work_on_file, &(file_work){step, t});
    return t->status;
}

/* Comes last in a public function, since anything else may change errno. */
static void finish(transfer *t)
{
    free(t->data);
    if (t->status == LZ_ERROR_IO)
        errno = t->reason;
}

lz_array *lz_load_npy(lz_device *device, const char *path)
{
    lz_call_begin(__func__);
    transfer t = {path};
    bool loaded = lz_check_device(device) && run_on_file(read_file, &t) == LZ_OK;
    lz_array *result =
        lz_call_result(loaded ? upload(device, &t.header, t.data + t.header.start) : NULL);
    finish(&t);
    return result;
}

lz_status lz_save_npy(const char *path, lz_array *x)
{
    lz_enter(__func__);
    transfer t = {path};
    t.data = to_npy(x, &t.size);
    lz_status status = lz_leave_status(t.data ? run_on_file(write_file, &t) : lz_error_code());
    finish(&t);
    return status;
}
