#include "backend_cuda/compiler.h"

#include "base/background.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

static lz_status check(const lz_nvrtc *nvrtc, nvrtcResult result, const char *call)
{
    if (result == NVRTC_SUCCESS)
        return LZ_OK;
    return lz_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? LZ_ERROR_MEMORY : LZ_ERROR_DEVICE,
                   "%s failed with %s", call, nvrtc->api.nvrtcGetErrorString(result));
}

#define NVRTC_CALL(nvrtc, function, ...) check(nvrtc, (nvrtc)->api.function(__VA_ARGS__), #function)

/* ---- Opening ---- */

static lz_status load_library(lz_nvrtc *nvrtc, lz_cuda_platform platform)
{
    lz_library library = lz_nvrtc_library(platform);
    lz_status status = lz_library_open(&library, &nvrtc->api);
    if (status == LZ_OK)
        status = NVRTC_CALL(nvrtc, nvrtcVersion, &nvrtc->major, &nvrtc->minor);
    if (status != LZ_OK)
        return status;

    /* NVRTC opens this by name at its first compile, and may not look in its own folder. */
    char builtins[64];
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", nvrtc->major, nvrtc->minor);
    lz_library_load_beside(&nvrtc->api, builtins);

    static const char *const recent[] = {LZ_NVRTC_RECENT_FUNCTIONS(LZ_FUNCTION_NAME) NULL};
    lz_library_extend(&nvrtc->api, recent, &nvrtc->recent);
    return LZ_OK;
}

/* The newest architecture that NVRTC knows and the card reaches; it stays 0 if there is none. */
static lz_status choose_architecture(lz_nvrtc *nvrtc, int capability)
{
    int count = 0;
    lz_status status = NVRTC_CALL(nvrtc, nvrtcGetNumSupportedArchs, &count);
    if (status != LZ_OK || count <= 0)
        return status;
    int *known = calloc((size_t)count, sizeof *known);
    if (!known)
        return lz_fail_host_memory();
    status = NVRTC_CALL(nvrtc, nvrtcGetSupportedArchs, known);
    for (int i = 0; i < count; i++)
        if (known[i] <= capability && known[i] > nvrtc->architecture)
            nvrtc->architecture = known[i];
    free(known);
    return status;
}

lz_status lz_nvrtc_open(lz_nvrtc *nvrtc, lz_cuda_platform platform)
{
    *nvrtc = (lz_nvrtc){0};
    lz_status status = load_library(nvrtc, platform);
    if (status == LZ_OK)
        status = choose_architecture(nvrtc, platform.capability);
    if (status != LZ_OK)
        return status;
    if (nvrtc->architecture == 0)
        return lz_fail(
            LZ_ERROR_DEVICE,
            "NVRTC %d.%d cannot compile for a card as old as sm_%d; use it as \"opencl\"",
            nvrtc->major, nvrtc->minor, platform.capability);
    /* A cubin runs on the later cards of its own generation. Those of Tegra chips are an exception,
     * so only a generation's first architecture stands in for another. */
    int generation = platform.capability / 10 * 10;
    nvrtc->emits_ptx =
        nvrtc->architecture != platform.capability && nvrtc->architecture != generation;
    return LZ_OK;
}

/* ---- Options ---- */

typedef struct option_list {
    char architecture[48];
    const char *items[12];
    int count;
} option_list;

static void add_option(option_list *options, const char *option)
{
    options->items[options->count++] = option;
}

static void list_options(const lz_nvrtc *nvrtc, bool fast_math, option_list *options)
{
    options->count = 0;
    snprintf(options->architecture, sizeof options->architecture, "--gpu-architecture=%s_%d",
             nvrtc->emits_ptx ? "compute" : "sm", nvrtc->architecture);
    add_option(options, options->architecture);
    if (fast_math) {
        add_option(options, "--use_fast_math");
    } else {
        add_option(options, "--fmad=false");
        add_option(options, "--ftz=false");
        add_option(options, "--prec-div=true");
        add_option(options, "--prec-sqrt=true");
    }
    /* NVRTC would raise the stack limit of the whole process, and compiles that overlap would not
     * put it back. Ours run on threads with large stacks of their own. */
    add_option(options, "--modify-stack-limit=false");
    /* Leaves out declarations that we never use, and with them a third of a small compile. */
    if (nvrtc->major > 12 || nvrtc->minor >= 4)
        add_option(options, "--minimal");
    /* NVRTC's own disk cache would only repeat ours. */
    if (nvrtc->major > 12)
        add_option(options, "--no-cache");
}

void lz_nvrtc_describe(const lz_nvrtc *nvrtc, char *text, size_t capacity)
{
    size_t length = (size_t)snprintf(text, capacity, "NVRTC %d.%d", nvrtc->major, nvrtc->minor);
    for (int fast_math = 0; fast_math <= 1; fast_math++) {
        option_list options;
        list_options(nvrtc, fast_math, &options);
        for (int i = 0; i < options.count && length < capacity; i++)
            length += (size_t)snprintf(text + length, capacity - length, " %s", options.items[i]);
    }
}

/* ---- Compiling ---- */

static lz_status fail_with_log(const lz_nvrtc *nvrtc, nvrtcProgram program, const char *name,
                               nvrtcResult result)
{
    size_t size = 0;
    char *log = NULL;
    if (nvrtc->api.nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS)
        log = calloc(size + 1, 1);
    if (log)
        (void)nvrtc->api.nvrtcGetProgramLog(program, log);
    lz_status status =
        lz_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? LZ_ERROR_MEMORY : LZ_ERROR_COMPILE,
                "kernel %s did not compile: %s\n%s", name, nvrtc->api.nvrtcGetErrorString(result),
                log ? log : "");
    free(log);
    return status;
}

static lz_status take_image(const lz_nvrtc *nvrtc, nvrtcProgram program, lz_binary *binary)
{
    size_t size = 0;
    lz_status status = nvrtc->emits_ptx ? NVRTC_CALL(nvrtc, nvrtcGetPTXSize, program, &size)
                                        : NVRTC_CALL(nvrtc, nvrtcGetCUBINSize, program, &size);
    if (status != LZ_OK)
        return status;
    char *image = malloc(size);
    if (!image)
        return lz_fail_host_memory();
    status = nvrtc->emits_ptx ? NVRTC_CALL(nvrtc, nvrtcGetPTX, program, image)
                              : NVRTC_CALL(nvrtc, nvrtcGetCUBIN, program, image);
    if (status == LZ_OK)
        *binary = (lz_binary){image, size};
    else
        free(image);
    return status;
}

static int should_cancel(void *job, void *reserved)
{
    (void)reserved;
    return lz_is_abandoned(job);
}

lz_status lz_nvrtc_compile(const lz_nvrtc *nvrtc, const char *name, const char *source,
                           bool fast_math, lz_binary *binary)
{
    nvrtcProgram program;
    lz_status status = NVRTC_CALL(nvrtc, nvrtcCreateProgram, &program, source, name, 0, NULL, NULL);
    if (status != LZ_OK)
        return status;
    if (nvrtc->recent.nvrtcSetFlowCallback && lz_current_job())
        (void)nvrtc->recent.nvrtcSetFlowCallback(program, should_cancel, (void *)lz_current_job());
    option_list options;
    list_options(nvrtc, fast_math, &options);
    nvrtcResult result = nvrtc->api.nvrtcCompileProgram(program, options.count, options.items);
    status = result == NVRTC_SUCCESS ? take_image(nvrtc, program, binary)
                                     : fail_with_log(nvrtc, program, name, result);
    (void)nvrtc->api.nvrtcDestroyProgram(&program);
    return status;
}
