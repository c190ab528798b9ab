/* Timing with a pair of events round the work, and the switch of CUDA's own profiler. */
#include "backend_cuda/context.h"

#include <math.h>

static lz_cuda_profiling_api profiling;
static bool loaded;

static void load(void)
{
    static const char *const functions[] = {LZ_CUDA_PROFILING_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    loaded = lz_cuda_try_functions(functions, &profiling);
}

static bool enter(lz_cuda_context *cuda, lz_cuda_visit *visit)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (loaded)
        *visit = lz_cuda_try_enter(cuda);
    return loaded && visit->result == CUDA_SUCCESS;
}

/* A timing keeps its events from one use to the next. */
static bool record(lz_cuda_context *cuda, void **event)
{
    lz_cuda_visit visit;
    if (!enter(cuda, &visit))
        return false;
    CUevent made = *event;
    CUresult result = made ? CUDA_SUCCESS : lz_cuda.cuEventCreate(&made, CU_EVENT_DEFAULT);
    if (result == CUDA_SUCCESS) {
        *event = made;
        result = lz_cuda.cuEventRecord(made, cuda->stream);
    }
    lz_cuda_leave(visit, LZ_OK);
    return lz_cuda_note(cuda, result) == CUDA_SUCCESS;
}

static void begin(lz_context *context, lz_timing *timing, bool by_library)
{
    (void)by_library;
    timing->failed = !record(lz_as_cuda(context), &timing->first);
}

static void end(lz_context *context, lz_timing *timing)
{
    timing->failed = timing->failed || !record(lz_as_cuda(context), &timing->last);
}

static CUresult time_between(CUevent first, CUevent second, int64_t *nanoseconds)
{
    float milliseconds = 0;
    CUresult result = profiling.cuEventElapsedTime(&milliseconds, first, second);
    *nanoseconds = llround((double)milliseconds * 1e6);
    return result;
}

/* The driver gives only differences, as floats. Each timing is measured from the one before it,
 * which keeps them small and so exact. */
static CUresult measure(lz_cuda_context *cuda, lz_timing *timing, lz_device_times *times)
{
    int64_t length = 0, gap = 0;
    /* Tools count it as an error to ask for the time of an event that has not come. */
    CUresult result = lz_cuda.cuEventQuery(timing->last);
    if (result == CUDA_SUCCESS)
        result = time_between(timing->first, timing->last, &length);
    if (result == CUDA_SUCCESS && cuda->last_timed)
        result = time_between(cuda->last_timed, timing->first, &gap);
    if (result != CUDA_SUCCESS)
        return result;
    times->queued = times->start = cuda->last_time + gap;
    times->end = cuda->last_time = times->start + length;
    CUevent spare = cuda->last_timed;
    cuda->last_timed = timing->last;
    timing->last = spare;
    return CUDA_SUCCESS;
}

static lz_reading read_times(lz_context *context, lz_timing *timing, lz_device_times *times)
{
    lz_cuda_context *cuda = lz_as_cuda(context);
    lz_cuda_visit visit;
    if (timing->failed || !enter(cuda, &visit))
        return LZ_READING_FAILED;
    CUresult result = lz_cuda_note(cuda, measure(cuda, timing, times));
    lz_cuda_leave(visit, LZ_OK);
    if (result == CUDA_ERROR_NOT_READY)
        return LZ_READING_PENDING;
    return result == CUDA_SUCCESS ? LZ_READING_READY : LZ_READING_FAILED;
}

static void wait_for(lz_context *context, lz_timing *timing)
{
    lz_cuda_context *cuda = lz_as_cuda(context);
    lz_cuda_visit visit;
    if (timing->failed || !enter(cuda, &visit))
        return;
    timing->failed = lz_cuda_note(cuda, lz_cuda.cuEventSynchronize(timing->last)) != CUDA_SUCCESS;
    lz_cuda_leave(visit, LZ_OK);
}

static void capture(lz_context *context, bool on)
{
    lz_cuda_visit visit;
    if (!enter(lz_as_cuda(context), &visit))
        return;
    (void)(on ? profiling.cuProfilerStart() : profiling.cuProfilerStop());
    lz_cuda_leave(visit, LZ_OK);
}

const lz_timer lz_cuda_timer = {begin, end, read_times, wait_for, capture};
