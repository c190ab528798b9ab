/* Matrix products on OpenCL GPUs, through CLBlast. */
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

/* On a CPU, CLBlast compiles for 25 s and then gains little on the generated kernel. Its float16
 * product sums in float16. */
bool lz_opencl_has_gemm(lz_context *context, lz_dtype dtype)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const lz_opencl_context *cl = lz_as_opencl(context);
    lz_dtype real = lz_real_dtype(dtype);
    if (cl->is_host || !(real == LZ_FLOAT32 || (real == LZ_FLOAT64 && cl->has_float64)))
        return false;
    pthread_once(&once, load);
    return loaded;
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
lz_status lz_opencl_gemm(lz_context *context, const lz_gemm_call *call,
                         const lz_gemm_operands *operands)
{
    product p = {lz_as_opencl(context), call, operands};
    int64_t longest = lz_gemm_longest_clblast_run(call);
    lz_status status = LZ_OK;
    for (lz_gemm_run run = {0}; status == LZ_OK && lz_gemm_next_run(call, longest, &run);) {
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

static unsigned missing_routines(const lz_opencl_context *cl, const lz_gemm_call *call)
{
    unsigned needed = 0;
    int64_t longest = lz_gemm_longest_clblast_run(call);
    for (lz_gemm_run run = {0}; lz_gemm_next_run(call, longest, &run);)
        needed |= routine_bit(call->dtype, run.count > 1);
    return needed & ~cl->compiled_routines;
}

bool lz_opencl_gemm_would_compile(lz_context *context, const lz_gemm_call *call)
{
    return missing_routines(lz_as_opencl(context), call) != 0;
}

/* CLBlast compiles before it checks its arguments. So an empty product, which it refuses, fills its
 * cache without touching the queue, and needs no turn. */
void lz_opencl_compile_gemm(lz_context *context, const lz_gemm_call *call)
{
    lz_opencl_context *cl = lz_as_opencl(context);
    product empty = {cl, &(lz_gemm_call){.dtype = call->dtype}, &(lz_gemm_operands){0}};
    unsigned missing = missing_routines(cl, call);
    lz_attempt attempt = lz_attempt_begin();
    for (int batched = 0; batched < 2; batched++)
        if (missing & routine_bit(call->dtype, batched))
            (void)multiply_run(&empty, &(lz_gemm_run){.count = 1 + batched});
    lz_attempt_end(&attempt, NULL, 0);
    cl->compiled_routines |= missing;
}
