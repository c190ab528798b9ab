/* Buffers, and copies to, from and between them. */
#include "backend_opencl/context.h"

/* A driver may put off finding the memory until the buffer's first use, when a plan could no longer
 * recover. Migrating the buffer makes that now. */
static cl_int create_resident(lz_opencl_context *cl, size_t bytes, cl_mem *buffer)
{
    cl_int result = CL_SUCCESS;
    *buffer = lz_opencl.clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    if (result != CL_SUCCESS)
        return result;
    result = lz_opencl.clEnqueueMigrateMemObjects(
        cl->queue, 1, buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (result != CL_SUCCESS)
        (void)lz_opencl.clReleaseMemObject(*buffer);
    return result;
}

static bool found_no_room(cl_int result)
{
    return lz_opencl_is_out_of_memory(result) || result == CL_OUT_OF_RESOURCES ||
           result == CL_INVALID_BUFFER_SIZE;
}

lz_status lz_opencl_allocate(lz_context *context, size_t bytes, lz_memory *memory)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    /* Some drivers promise more than the device has, and fail when a kernel needs it all. */
    if (bytes > cl->largest_buffer || bytes > cl->unallocated_bytes)
        return LZ_ERROR_MEMORY;
    cl_mem buffer;
    cl_int result = create_resident(cl, bytes, &buffer);
    if (found_no_room(result)) {
        /* Released buffers keep their memory until the work that uses them is done. */
        lz_status status = lz_opencl_synchronize(context);
        if (status != LZ_OK)
            return status;
        result = create_resident(cl, bytes, &buffer);
    }
    if (result != CL_SUCCESS)
        return found_no_room(result) ? LZ_ERROR_MEMORY
                                     : lz_opencl_check(cl, result, "clCreateBuffer");
    cl->unallocated_bytes -= bytes;
    *memory = buffer;
    return LZ_OK;
}

void lz_opencl_release(lz_context *context, lz_memory memory)
{
    size_t bytes = 0;
    (void)lz_opencl.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    lz_as_opencl(context)->unallocated_bytes += bytes;
    (void)lz_opencl.clReleaseMemObject(memory);
}

/* ---- Staging ---- */

/* OpenCL has no call that pins memory, but drivers pin a buffer that is allocated for the host. It
 * stays mapped, and no command names it. */
static lz_status pin(lz_context *context, lz_staging_block *block)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    cl_int result = CL_SUCCESS;
    cl_mem buffer = lz_opencl.clCreateBuffer(cl->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                             LZ_STAGING_BLOCK_BYTES, NULL, &result);
    if (result != CL_SUCCESS)
        return lz_opencl_check(cl, result, "clCreateBuffer");
    block->host =
        lz_opencl.clEnqueueMapBuffer(cl->mapping_queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                     0, LZ_STAGING_BLOCK_BYTES, 0, NULL, NULL, &result);
    if (result == CL_SUCCESS)
        block->owner = buffer;
    else
        (void)lz_opencl.clReleaseMemObject(buffer);
    return lz_opencl_check(cl, result, "clEnqueueMapBuffer");
}

static lz_status send_piece(lz_context *context, lz_memory to, size_t offset, const void *from,
                            size_t bytes)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    return lz_opencl_submit(cl,
                            LZ_OPENCL_CALL(cl, clEnqueueWriteBuffer, cl->queue, to, CL_FALSE,
                                           offset, bytes, from, 0, NULL, lz_opencl_timed_event()));
}

static void replace_event(lz_staging_block *block, cl_event event)
{
    if (block->event)
        (void)lz_opencl.clReleaseEvent(block->event);
    block->event = event;
}

static lz_status start_read(lz_opencl_context *cl, void *to, lz_memory from, size_t offset,
                            size_t bytes, cl_event *event)
{
    return LZ_OPENCL_CALL(cl, clEnqueueReadBuffer, cl->queue, from, CL_FALSE, offset, bytes, to, 0,
                          NULL, event);
}

static lz_status receive_piece(lz_context *context, lz_staging_block *to, lz_memory from,
                               size_t offset, size_t bytes)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    cl_event event;
    lz_status status = start_read(cl, to->host, from, offset, bytes, &event);
    if (status != LZ_OK)
        return status;
    replace_event(to, event);
    return LZ_OPENCL_CALL(cl, clFlush, cl->queue);
}

static lz_status mark(lz_context *context, lz_staging_block *block)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    cl_event event;
    lz_status status = lz_opencl_mark(cl, cl->queue, &event);
    if (status == LZ_OK)
        replace_event(block, event);
    return status;
}

static bool block_passed(lz_context *context, lz_staging_block *block)
{
    (void)context;
    return lz_opencl_has_ended(block->event);
}

static lz_status wait_for_block(lz_context *context, lz_staging_block *block)
{
    cl_event event = block->event;
    return LZ_OPENCL_CALL(lz_as_opencl(context), clWaitForEvents, 1, &event);
}

const lz_staging_driver lz_opencl_staging = {
    .pin = pin,
    .send = send_piece,
    .receive = receive_piece,
    .mark = mark,
    .passed = block_passed,
    .wait = wait_for_block,
};

/* ---- Copies ---- */

lz_status lz_opencl_upload(lz_context *context, lz_memory to, size_t offset, const void *from,
                           size_t bytes)
{
    return lz_staging_upload(&lz_as_opencl(context)->staging, to, offset, from, bytes);
}

lz_status lz_opencl_download(lz_context *context, void *to, lz_memory from, size_t offset,
                             size_t bytes)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    if (!cl->is_host)
        return lz_staging_download(&cl->staging, to, from, offset, bytes);
    /* No bus lies between, so staging would only copy twice. */
    cl_event event;
    lz_status status = start_read(cl, to, from, offset, bytes, &event);
    if (status != LZ_OK)
        return status;
    lz_phase stall = lz_stall_begin();
    status = LZ_OPENCL_CALL(cl, clWaitForEvents, 1, &event);
    lz_stall_end(stall);
    /* The read must not outlive the caller's memory. */
    if (status != LZ_OK)
        (void)lz_opencl.clFinish(cl->queue);
    (void)lz_opencl.clReleaseEvent(event);
    return status;
}

lz_status lz_opencl_copy(lz_context *context, lz_memory to, lz_memory from, size_t bytes)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    return lz_opencl_submit(cl, LZ_OPENCL_CALL(cl, clEnqueueCopyBuffer, cl->queue, from, to, 0, 0,
                                               bytes, 0, NULL, lz_opencl_timed_event()));
}

lz_status lz_opencl_check_foreign(lz_context *context, lz_memory memory, size_t bytes)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    cl_context owner = NULL;
    size_t size = 0;
    lz_status status = LZ_OPENCL_CALL(cl, clGetMemObjectInfo, memory, CL_MEM_CONTEXT,
                                      sizeof(cl_context), (void *)&owner, NULL);
    if (status == LZ_OK)
        status =
            LZ_OPENCL_CALL(cl, clGetMemObjectInfo, memory, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (status != LZ_OK)
        return status;
    if (owner != cl->context)
        return lz_fail(LZ_ERROR_VALUE, "the buffer belongs to another context than opencl:%d's",
                       cl->number);
    if (size < bytes)
        return lz_fail(LZ_ERROR_VALUE, "the array needs %zu bytes of a buffer that has %zu", bytes,
                       size);
    return LZ_OK;
}
