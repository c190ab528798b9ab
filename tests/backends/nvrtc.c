/* The real NVRTC, which needs no card. */
#include "backend_cuda/compiler.h"
#include "codegen/bytecode.h"
#include "codegen/codegen.h"
#include "support/harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

static const char source[] =
    "extern \"C\" __global__ void sample(float *x) { x[0] = x[1] * x[2] + x[3] / x[4]; "
    "x[5] = x[6] * x[7] + x[8]; }";

/* A card of a generation that no NVRTC knows. */
enum { FUTURE_CARD = 990 };

static lz_nvrtc open_for(int capability)
{
    lz_nvrtc nvrtc;
    if (lz_nvrtc_open(&nvrtc, (lz_cuda_platform){13000, capability}) != LZ_OK) {
        assert_error(LZ_ERROR_DEVICE, "NVRTC", "install");
        skip_test("no NVRTC for that card is installed");
    }
    return nvrtc;
}

static const char *compile(int capability, bool fast_math)
{
    lz_nvrtc nvrtc = open_for(capability);
    lz_binary binary;
    assert_ok(lz_nvrtc_compile(&nvrtc, "sample", source, fast_math, &binary));
    char *image = memcpy(test_alloc(binary.size, 1), binary.data, binary.size);
    free(binary.data);
    return image;
}

HOST_TEST(a_known_card_gets_a_cubin)
{
    ck_assert_mem_eq(compile(90, false), "\177ELF", 4);
}

HOST_TEST(a_newer_card_gets_ptx_that_neither_contracts_nor_flushes)
{
    const char *ptx = compile(FUTURE_CARD, false);
    ck_assert(strstr(ptx, "mul.rn.f32") && strstr(ptx, "add.rn.f32") && strstr(ptx, "div.rn.f32"));
    ck_assert(!strstr(ptx, "fma.") && !strstr(ptx, ".ftz"));
}

HOST_TEST(fast_math_contracts_and_approximates)
{
    const char *ptx = compile(FUTURE_CARD, true);
    ck_assert(strstr(ptx, "fma.") && strstr(ptx, "div.approx"));
}

HOST_TEST(a_failed_cuda_compile_carries_its_log)
{
    lz_nvrtc nvrtc = open_for(80);
    lz_binary binary;
    lz_nvrtc_compile(&nvrtc, "broken", "__global__ void f() { undeclared(); }", false, &binary);
    assert_error(LZ_ERROR_COMPILE, "broken", "NVRTC_ERROR_COMPILATION", "undeclared");
}

static const char *compile_interpreter(int capability, unsigned parts)
{
    lz_target target = {.addressable = true,
                        .gpu_loops = true,
                        .has_float64 = true,
                        .has_atomics64 = true,
                        .group_size = LZ_USUAL_GROUP,
                        .shared_bytes = LZ_MOST_SHARED_BYTES};
    lz_nvrtc nvrtc = open_for(capability);
    lz_kernel *kernel = lz_describe_interpreter(&target, parts);
    at_test_end(free, kernel);
    char *text = lz_generate(kernel, &target);
    at_test_end(free, text);
    lz_binary binary;
    assert_ok(lz_nvrtc_compile(&nvrtc, "interpret", text, false, &binary));
    at_test_end(free, binary.data);
    return binary.data;
}

/* With every part, it takes most of a minute to go on from PTX to a cubin. */
HOST_TEST(the_interpreter_compiles_as_cuda)
{
    skip_unless_thorough();
    compile_interpreter(75, 0);
    ck_assert_ptr_nonnull(strstr(compile_interpreter(FUTURE_CARD, LZ_ALL_PARTS), "add.f64"));
}

/* Only the NVRTC of CUDA 12 serves it. It knows no sm_54, and so stops at PTX for sm_53. */
FRESH_HOST_TEST(every_op_and_atomic_compiles_for_maxwell)
{
    skip_unless_thorough();
    ck_assert_ptr_nonnull(strstr(compile_interpreter(54, LZ_ALL_PARTS), ".cas.b64"));
}

static atomic_bool compiled, limit_changed;

static void *watch_stack_limit(void *expected)
{
    for (struct rlimit now; !compiled && getrlimit(RLIMIT_STACK, &now) == 0;)
        if (now.rlim_cur != ((struct rlimit *)expected)->rlim_cur)
            limit_changed = true;
    return NULL;
}

FRESH_HOST_TEST(a_compile_leaves_the_stack_limit_of_the_process_alone)
{
    open_for(90);
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_STACK, &limit), 0);
    limit.rlim_cur = 7 << 20;
    ck_assert_int_eq(setrlimit(RLIMIT_STACK, &limit), 0);
    pthread_t watcher;
    ck_assert_int_eq(pthread_create(&watcher, NULL, watch_stack_limit, &limit), 0);
    compile(90, false);
    compiled = true;
    pthread_join(watcher, NULL);
    ck_assert(!limit_changed);
}

HOST_TEST(the_compiler_is_described_with_its_card)
{
    lz_nvrtc nvrtc = open_for(86);
    char text[512];
    lz_nvrtc_describe(&nvrtc, text, sizeof text);
    ck_assert(strstr(text, "NVRTC 1") && strstr(text, "sm_86") && strstr(text, "--fmad=false"));
}
