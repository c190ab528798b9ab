/* Matrix products on OpenCL GPUs, through CLBlast. */
#include "ir/gemm.h"
#include "backend_opencl/context.h"

static lz_clblast_api blast;
static bool loaded;

const lz_library lz_clblast_library = {
    .title = "CLBlast",
    .remedy = "for faster matrix products on OpenCL GPUs, install libclblast1",
    .files = (const char *const[]){"libclblast.so.1", NULL},
    .functions = (const char *const[]){LZ_CLBLAST_FUNCTIONS(LZ_FUNCTION_NAME) NULL},
};

static void load(void)
{
    loaded = lz_library_try(&lz_clblast_library, &blast);
}

/* CLBlast's kernels index with an int. */
static bool positions_fit_int(const lz_view *view)
{
    int64_t lowest, highest;
    lz_view_span(view, &lowest, &highest);
    return highest < INT_MAX;
}

/* CLBlast has no call for a table of addresses that does not wait for the queue. */
static bool takes_many_small_calls(const lz_gemm_call *call)
{
    /* The multiplications that the generated kernel does while a call of CLBlast starts. */
    enum { CALL_WORK = 1 << 28 };
    lz_gemm_run first = {0};
    lz_gemm_next_run(call, lz_gemm_longest_clblast_run(call), &first);
    double work = (double)first.count * (double)call->m * (double)call->n * (double)call->k;
    return first.count < call->batches && work < CALL_WORK;
}

/* On a CPU, CLBlast compiles for 25 s and then gains little on the generated kernel. Its float16
 * product sums in float16. */
static bool supports(lz_context *context, const lz_library_call *given)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const lz_opencl_context *cl = lz_as_opencl(context);
    lz_dtype real = lz_real_dtype(given->results[0].dtype);
    if (cl->is_host || !(real == LZ_FLOAT32 || (real == LZ_FLOAT64 && cl->has_float64)))
        return false;
    pthread_once(&once, load);
    lz_gemm_call call;
    return loaded && lz_gemm_of(given, &call) && !takes_many_small_calls(&call) &&
           positions_fit_int(&given->inputs[0].view) && positions_fit_int(&given->inputs[1].view) &&
           positions_fit_int(&given->results[0].view);
}

typedef struct product {
    lz_opencl_context *cl;
    const lz_gemm_call *call;
    const lz_gemm_operands *operands;
} product;

static CLBlastTranspose operation(const product *p, int matrix)
{
    return p->call->matrices[matrix].transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

/* Calls `routine` in the product's dtype. MATRIX(buffer, which) gives the arguments of one matrix,
 * and the rest follow those of C. */
#define CALL_CLBLAST(p, routine, MATRIX, ...)                                                      \
    ((p)->call->dtype == LZ_FLOAT32     ? CALL_WITH(p, S##routine, f32, MATRIX, __VA_ARGS__)       \
     : (p)->call->dtype == LZ_FLOAT64   ? CALL_WITH(p, D##routine, f64, MATRIX, __VA_ARGS__)       \
     : (p)->call->dtype == LZ_COMPLEX64 ? CALL_WITH(p, C##routine, c64, MATRIX, __VA_ARGS__)       \
                                        : CALL_WITH(p, Z##routine, c128, MATRIX, __VA_ARGS__))

#define CALL_WITH(p, routine, member, MATRIX, ...)                                                 \
    blast.CLBlast##routine(CLBlastLayoutColMajor, operation(p, LZ_GEMM_A),                         \
                           operation(p, LZ_GEMM_B), (p)->call->m, (p)->call->n, (p)->call->k,      \
                           (p)->operands->alpha.member, MATRIX((p)->operands->a, LZ_GEMM_A),       \
                           MATRIX((p)->operands->b, LZ_GEMM_B), (p)->operands->beta.member,        \
                           MATRIX((p)->operands->c, LZ_GEMM_C), __VA_ARGS__)

/* CLBlast's statuses are those of OpenCL, and more of its own. */
static lz_status multiply_run(const product *p, const lz_gemm_run *run)
{
#define SINGLE(buffer, which) buffer, run->offsets[which], p->call->matrices[which].leading
#define STRIDED(buffer, which) SINGLE(buffer, which), run->strides[which]
    cl_command_queue queue = p->cl->queue;
    if (run->count == 1)
        return lz_opencl_check(p->cl, CALL_CLBLAST(p, gemm, SINGLE, &queue, NULL),
                               "CLBlast's gemm");
    return lz_opencl_check(p->cl,
                           CALL_CLBLAST(p, gemmStridedBatched, STRIDED, run->count, &queue, NULL),
                           "CLBlast's gemmStridedBatched");
#undef STRIDED
#undef SINGLE
}

/* CLBlast's call for a list of offsets waits for the queue to upload them, so batch axes that no
 * one stride covers take a strided call for each run. */
static lz_status multiply(lz_context *context, const lz_library_call *given,
                          const lz_call_operands *memory)
{
    lz_gemm_call call;
    lz_gemm_of(given, &call);
    lz_gemm_operands operands = lz_gemm_operands_of(&call, memory);
    product p = {lz_as_opencl(context), &call, &operands};
    int64_t longest = lz_gemm_longest_clblast_run(&call);
    lz_status status = LZ_OK;
    for (lz_gemm_run run = {0}; status == LZ_OK && lz_gemm_next_run(&call, longest, &run);) {
        lz_opencl_take_turn();
        status = multiply_run(&p, &run);
        lz_opencl_end_turn();
        status = lz_opencl_submit(p.cl, status);
    }
    return status;
}

/* ---- Compiling ahead ---- */

/* CLBlast compiles a program for each dtype, and for each of its single and batched calls. */
static unsigned routine_bit(lz_dtype dtype, bool batched)
{
    return 1U << ((2 * (dtype - LZ_FLOAT32)) + batched);
}

static unsigned missing_routines(const lz_opencl_context *cl, const lz_library_call *given)
{
    lz_gemm_call call;
    lz_gemm_of(given, &call);
    unsigned needed = 0;
    int64_t longest = lz_gemm_longest_clblast_run(&call);
    for (lz_gemm_run run = {0}; lz_gemm_next_run(&call, longest, &run);)
        needed |= routine_bit(call.dtype, run.count > 1);
    return needed & ~cl->compiled_routines;
}

static bool would_compile(lz_context *context, const lz_library_call *call)
{
    return missing_routines(lz_as_opencl(context), call) != 0;
}

/* CLBlast compiles before it checks its arguments. So an empty product, which it refuses, fills its
 * cache without touching the queue, and needs no turn. */
static void compile(lz_context *context, const lz_library_call *call)
{
    lz_dtype dtype = call->results[0].dtype;
    lz_opencl_context *cl = lz_as_opencl(context);
    product empty = {cl, &(lz_gemm_call){.dtype = dtype}, &(lz_gemm_operands){0}};
    unsigned missing = missing_routines(cl, call);
    lz_attempt attempt = lz_attempt_begin();
    for (int batched = 0; batched < 2; batched++)
        if (missing & routine_bit(dtype, batched))
            (void)multiply_run(&empty, &(lz_gemm_run){.count = 1 + batched});
    lz_attempt_end(&attempt, NULL, 0);
    cl->compiled_routines |= missing;
}

const lz_library_row lz_clblast_calls[] = {
    {&lz_gemm_kind, supports, multiply, .needs_preparing = would_compile, .prepare = compile},
    {0},
};
