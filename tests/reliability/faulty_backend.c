#include "reliability/faulty_backend.h"

#include "base/error.h"
#include "device/device.h"

#include "support/harness.h"

static const lz_backend *real;
static lz_library_row real_rows[LZ_MOST_CALLS];
static fault_timer timers[CALL_KINDS];
static const char complaint[] = "THE_DRIVERS_OWN_NAME";

static lz_status allocate(lz_context *context, size_t bytes, lz_memory *memory)
{
    return fault_is_due(&timers[CALL_ALLOCATE]) ? LZ_ERROR_MEMORY
                                                : real->allocate(context, bytes, memory);
}

#define FAULTY(call, name, parameters, ...)                                                        \
    static lz_status name parameters                                                               \
    {                                                                                              \
        return fault_is_due(&timers[call]) ? lz_fail(LZ_ERROR_DEVICE, complaint)                   \
                                           : real->name(__VA_ARGS__);                              \
    }

/* clang-format off */
FAULTY(CALL_UPLOAD, upload, (lz_context *c, lz_memory to, size_t at, const void *from, size_t size),
       c, to, at, from, size)
FAULTY(CALL_DOWNLOAD, download, (lz_context *c, void *to, lz_memory from, size_t at, size_t size),
       c, to, from, at, size)
FAULTY(CALL_COPY, copy, (lz_context *c, lz_memory to, lz_memory from, size_t size), c, to, from, size)
FAULTY(CALL_SYNCHRONIZE, synchronize, (lz_context *c), c)
FAULTY(CALL_COMPILE, compile, (lz_context *c, const lz_kernel *kernel, const char *source,
       lz_program **program, lz_binary *binary), c, kernel, source, program, binary)
FAULTY(CALL_LAUNCH, launch, (lz_context *c, lz_program *program, const lz_launch *what),
       c, program, what)
/* clang-format on */

/* A row is not told its number, so this finds it as the device does. */
static lz_status call_library(lz_context *c, const lz_library_call *call,
                              const lz_call_operands *operands)
{
    if (fault_is_due(&timers[CALL_LIBRARY]))
        return lz_fail(LZ_ERROR_DEVICE, complaint);
    const lz_library_row *row = real_rows;
    while (row->kind != call->kind || !row->supports(c, call))
        row++;
    return row->run(c, call, operands);
}

const fault_source *backend_faults(backend_call call)
{
    static lz_backend faulty;
    static fault_source sources[CALL_KINDS];
    if (!real) {
        real = device->backend;
        faulty = *real;
        faulty.allocate = allocate;
        faulty.upload = upload;
        faulty.download = download;
        faulty.copy = copy;
        faulty.synchronize = synchronize;
        faulty.compile = compile;
        faulty.launch = launch;
        for (int i = 0; i < LZ_MOST_CALLS && device->rows[i].kind; i++) {
            real_rows[i] = device->rows[i];
            device->rows[i].run = call_library;
        }
        device->backend = &faulty;
    }
    sources[call] = call == CALL_ALLOCATE
                        ? (fault_source){&timers[call], LZ_ERROR_MEMORY, "out of memory on"}
                        : (fault_source){&timers[call], LZ_ERROR_DEVICE, complaint};
    return &sources[call];
}
