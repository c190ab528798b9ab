/* The built-in device: host memory, and work that has ended when its call returns. */
#include "device/backend.h"

#include "backend_cpu/blas.h"
#include "backend_cpu/fft.h"
#include "backend_cpu/gemm.h"
#include "backend_cpu/lapack.h"
#include "backend_cpu/routine.h"
#include "backend_cpu/run.h"
#include "base/error.h"
#include "base/options.h"
#include "base/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64,
    /* From two huge pages on, a buffer is sure to contain one. */
    HUGE_PAGE_BUFFER = 4 << 20,
    /* No limit of this device's own: these keep a kernel's lists of a sensible length. */
    ARGUMENT_BYTES = 4096,
    BUFFER_ARGUMENTS = 256,
};

static lz_status count_devices(int *devices, int *gpus)
{
    *devices = 1;
    *gpus = 0;
    return LZ_OK;
}

static int list_libraries(lz_library libraries[LZ_MOST_LIBRARIES])
{
    int count = 0;
    libraries[count++] = lz_blas_library();
    libraries[count++] = lz_lapack_library();
    libraries[count++] = lz_fftw_library;
    libraries[count++] = lz_fftwf_library;
    return count;
}

static lz_status open_device(int number, lz_context **context, lz_device_info *info)
{
    (void)number;
    lz_cpu_set_threads(lz_option_number(LZ_OPTION_THREADS));
    int threads = lz_cpu_threads();
    lz_cpu_scratch *scratch = calloc(1, sizeof *scratch);
    if (!scratch)
        return lz_fail_host_memory();
    *context = (lz_context *)scratch;
    *info = (lz_device_info){
        .target = {.dialect = LZ_DIALECT_OPENCL,
                   .interprets = true,
                   .host_memory = true,
                   .synchronous = true,
                   .addressable = true,
                   .has_float64 = true,
                   .has_atomics64 = true,
                   .group_size = 1,
                   .largest_group = 1,
                   .compute_units = threads,
                   .argument_bytes = ARGUMENT_BYTES,
                   .buffer_arguments = BUFFER_ARGUMENTS},
        .memory_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
    };
    snprintf(info->description, sizeof info->description, "host processor, %d thread%s", threads,
             threads == 1 ? "" : "s");
    return LZ_OK;
}

/* Huge pages spare most page faults, and most of the misses in address translation. */
static void ask_for_huge_pages(char *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = page - ((uintptr_t)memory % page);
    madvise(memory + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}

static lz_status allocate(lz_context *context, size_t bytes, lz_memory *memory)
{
    (void)context;
    *memory = aligned_alloc(ALIGNMENT, bytes);
    if (*memory && bytes >= HUGE_PAGE_BUFFER)
        ask_for_huge_pages(*memory, bytes);
    return *memory ? LZ_OK : LZ_ERROR_MEMORY;
}

static void release(lz_context *context, lz_memory memory)
{
    (void)context;
    free(memory);
}

/* Memory that the program shares may be its own source or target. */
static lz_status upload(lz_context *context, lz_memory to, size_t offset, const void *from,
                        size_t bytes)
{
    (void)context;
    memmove((char *)to + offset, from, bytes);
    return LZ_OK;
}

static lz_status download(lz_context *context, void *to, lz_memory from, size_t offset,
                          size_t bytes)
{
    return upload(context, to, 0, (const char *)from + offset, bytes);
}

static lz_status copy(lz_context *context, lz_memory to, lz_memory from, size_t bytes)
{
    return upload(context, to, 0, from, bytes);
}

static lz_status synchronize(lz_context *context)
{
    (void)context;
    return LZ_OK;
}

/* A routine has no instructions, and so an empty program. */
static lz_status compile(lz_context *context, const lz_kernel *kernel, const char *source,
                         lz_program **program, lz_binary *binary)
{
    (void)context, (void)source, (void)binary;
    *program = (lz_program *)lz_cpu_program_new(kernel);
    return *program ? LZ_OK : lz_fail_host_memory();
}

static void unload(lz_context *context, lz_program *program)
{
    (void)context;
    lz_cpu_program_free((lz_cpu_program *)program);
}

static lz_status launch_kernel(lz_context *context, lz_program *program, const lz_launch *launch)
{
    if (launch->kernel->form.routine)
        return lz_cpu_run_routine(launch);
    if (!lz_cpu_run((lz_cpu_program *)program, launch, (lz_cpu_scratch *)context))
        return lz_fail_host_memory();
    return LZ_OK;
}

const lz_backend lz_cpu_backend = {
    .name = "cpu",
    .count = count_devices,
    .libraries = list_libraries,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .copy = copy,
    .synchronize = synchronize,
    .compile = compile,
    .unload = unload,
    .launch = launch_kernel,
    .calls = (const lz_library_row *const[]){lz_blas_calls, lz_lapack_calls, lz_fftw_calls, NULL},
};
