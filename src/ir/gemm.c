#include "ir/gemm.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* One operand's matrix, as its view has it. */
typedef struct matrix {
    int64_t rows, columns;
    int64_t row_stride, column_stride;
} matrix;

static matrix matrix_of(const lz_view *view)
{
    int last = view->rank - 1;
    return (matrix){view->shape[last - 1], view->shape[last], view->strides[last - 1],
                    view->strides[last]};
}

static matrix transpose(matrix x)
{
    return (matrix){x.columns, x.rows, x.column_stride, x.row_stride};
}

/* The stride of an axis of length 1 is arbitrary, so it neither decides nor reaches the library. */
static bool is_column_major(matrix x)
{
    return (x.rows == 1 || x.row_stride == 1) && (x.columns == 1 || x.column_stride >= x.rows);
}

static bool is_addressable(matrix x)
{
    return is_column_major(x) || is_column_major(transpose(x));
}

bool lz_gemm_takes(const lz_view *view)
{
    return is_addressable(matrix_of(view));
}

static lz_gemm_matrix in_blas_terms(matrix x, int64_t offset)
{
    bool transposed = !is_column_major(x);
    matrix stored = transposed ? transpose(x) : x;
    return (lz_gemm_matrix){offset, stored.columns == 1 ? stored.rows : stored.column_stride,
                            transposed};
}

/* ---- Batch axes ---- */

static void remove_axis(lz_gemm_call *call, int at)
{
    call->batch_rank--;
    for (int d = at; d < call->batch_rank; d++)
        call->axes[d] = call->axes[d + 1];
}

/* Products are independent, so their order is free: walk C forwards, shortest strides first. */
static void add_axis(lz_gemm_call *call, lz_gemm_axis axis, int64_t offsets[LZ_GEMM_MATRICES])
{
    if (axis.strides[LZ_GEMM_C] < 0) {
        for (int i = 0; i < LZ_GEMM_MATRICES; i++) {
            offsets[i] += (axis.length - 1) * axis.strides[i];
            axis.strides[i] = -axis.strides[i];
        }
    }
    int at = call->batch_rank++;
    for (; at > 0 && call->axes[at - 1].strides[LZ_GEMM_C] > axis.strides[LZ_GEMM_C]; at--)
        call->axes[at] = call->axes[at - 1];
    call->axes[at] = axis;
}

static bool continues(const lz_gemm_axis *inner, const lz_gemm_axis *outer)
{
    for (int i = 0; i < LZ_GEMM_MATRICES; i++)
        if (outer->strides[i] != inner->length * inner->strides[i])
            return false;
    return true;
}

static void collapse_axes(lz_gemm_call *call)
{
    for (int d = call->batch_rank - 1; d > 0; d--) {
        if (continues(&call->axes[d - 1], &call->axes[d])) {
            call->axes[d - 1].length *= call->axes[d].length;
            remove_axis(call, d);
        }
    }
}

/* Makes `count` matrices that lie `stride` apart into one taller matrix, if a library takes it. */
static bool stack_rows(matrix *x, int64_t count, int64_t stride)
{
    if (x->rows == 1)
        x->row_stride = stride;
    bool evenly_spaced = stride == x->rows * x->row_stride;
    x->rows *= count;
    return evenly_spaced && is_addressable(*x);
}

/* A batch times one matrix is one larger product, which a library runs much faster. */
static bool fold_axis(matrix x[LZ_GEMM_MATRICES], const lz_gemm_axis *axis)
{
    bool into_rows = axis->strides[LZ_GEMM_B] == 0;
    if (!into_rows && axis->strides[LZ_GEMM_A] != 0)
        return false;
    int varying = into_rows ? LZ_GEMM_A : LZ_GEMM_B;
    matrix operand = into_rows ? x[varying] : transpose(x[varying]);
    matrix result = into_rows ? x[LZ_GEMM_C] : transpose(x[LZ_GEMM_C]);
    if (!stack_rows(&operand, axis->length, axis->strides[varying]) ||
        !stack_rows(&result, axis->length, axis->strides[LZ_GEMM_C]))
        return false;
    x[varying] = into_rows ? operand : transpose(operand);
    x[LZ_GEMM_C] = into_rows ? result : transpose(result);
    return true;
}

static void fold_axes(lz_gemm_call *call, matrix x[LZ_GEMM_MATRICES])
{
    for (int d = 0; d < call->batch_rank;) {
        if (fold_axis(x, &call->axes[d]))
            remove_axis(call, d);
        else
            d++;
    }
}

/* ---- The call ---- */

static void exchange(int64_t values[LZ_GEMM_MATRICES])
{
    int64_t first = values[LZ_GEMM_A];
    values[LZ_GEMM_A] = values[LZ_GEMM_B];
    values[LZ_GEMM_B] = first;
}

/* A row-major C is the column-major product of the transposes, in the other order. */
static void swap_operands(lz_gemm_call *call, matrix x[LZ_GEMM_MATRICES],
                          int64_t offsets[LZ_GEMM_MATRICES])
{
    matrix left = x[LZ_GEMM_A];
    x[LZ_GEMM_A] = transpose(x[LZ_GEMM_B]);
    x[LZ_GEMM_B] = transpose(left);
    x[LZ_GEMM_C] = transpose(x[LZ_GEMM_C]);
    exchange(offsets);
    for (int d = 0; d < call->batch_rank; d++)
        exchange(call->axes[d].strides);
    call->swapped = true;
}

bool lz_gemm_describe(const lz_view *a, const lz_view *b, const lz_view *c, lz_gemm_call *call)
{
    if (!lz_gemm_takes(a) || !lz_gemm_takes(b) || !lz_gemm_takes(c))
        return false;
    memset(call, 0, sizeof *call);
    matrix x[] = {matrix_of(a), matrix_of(b), matrix_of(c)};
    int64_t offsets[] = {a->offset, b->offset, c->offset};
    for (int d = 0; d < c->rank - 2; d++) {
        lz_gemm_axis axis = {c->shape[d], {a->strides[d], b->strides[d], c->strides[d]}};
        if (axis.length > 1)
            add_axis(call, axis, offsets);
    }
    collapse_axes(call);
    fold_axes(call, x);
    if (!is_column_major(x[LZ_GEMM_C]))
        swap_operands(call, x, offsets);

    call->m = x[LZ_GEMM_C].rows;
    call->n = x[LZ_GEMM_C].columns;
    call->k = x[LZ_GEMM_A].columns;
    for (int i = 0; i < LZ_GEMM_MATRICES; i++)
        call->matrices[i] = in_blas_terms(x[i], offsets[i]);
    call->batches = 1;
    for (int d = 0; d < call->batch_rank; d++)
        call->batches *= call->axes[d].length;
    return true;
}

bool lz_gemm_fits_int(const lz_gemm_call *call)
{
    int64_t bits = call->m | call->n | call->k;
    for (int i = 0; i < LZ_GEMM_MATRICES; i++)
        bits |= call->matrices[i].leading;
    return bits <= INT_MAX;
}

/* ---- Runs ---- */

/* The longest axis that a strided call can walk, or -1. */
static int run_axis(const lz_gemm_call *call)
{
    int best = -1;
    for (int d = 0; d < call->batch_rank; d++) {
        const lz_gemm_axis *axis = &call->axes[d];
        bool forwards = axis->strides[LZ_GEMM_A] >= 0 && axis->strides[LZ_GEMM_B] >= 0;
        if (forwards && (best < 0 || axis->length > call->axes[best].length))
            best = d;
    }
    return best;
}

bool lz_gemm_is_strided(const lz_gemm_call *call)
{
    return call->batch_rank == 0 || (call->batch_rank == 1 && run_axis(call) == 0);
}

bool lz_gemm_next_run(const lz_gemm_call *call, int64_t longest, lz_gemm_run *run)
{
    run->done += run->count;
    if (run->done >= call->batches)
        return false;
    int along = run_axis(call);
    lz_gemm_axis walked = along < 0 ? (lz_gemm_axis){.length = 1} : call->axes[along];
    int64_t start = run->done % walked.length;
    run->count = walked.length - start < longest ? walked.length - start : longest;
    for (int i = 0; i < LZ_GEMM_MATRICES; i++) {
        run->strides[i] = walked.strides[i];
        run->offsets[i] = call->matrices[i].offset + (start * walked.strides[i]);
    }
    int64_t rest = run->done / walked.length;
    for (int d = 0; d < call->batch_rank; d++) {
        if (d == along)
            continue;
        for (int i = 0; i < LZ_GEMM_MATRICES; i++)
            run->offsets[i] += (rest % call->axes[d].length) * call->axes[d].strides[i];
        rest /= call->axes[d].length;
    }
    return true;
}

/* CLBlast's tables send no product with fewer multiplications to its kernel for large ones. */
enum { SMALLEST_INDIRECT = 64 * 64 * 64 };

/* That kernel, in the batched call, takes a matrix with no padding to start its buffer and to be
 * followed by the next one: it ignores the offset and the stride. The single call heeds them. */
int64_t lz_gemm_longest_clblast_run(const lz_gemm_call *call)
{
    if ((double)call->m * (double)call->n * (double)call->k < SMALLEST_INDIRECT)
        return LZ_GEMM_LONGEST_RUN;
    const int64_t shapes[][2] = {{call->m, call->k}, {call->k, call->n}, {call->m, call->n}};
    bool one_run = call->batch_rank == 1 && call->batches <= LZ_GEMM_LONGEST_RUN;
    for (int i = 0; i < LZ_GEMM_MATRICES; i++) {
        const lz_gemm_matrix *x = &call->matrices[i];
        bool padded = x->leading != shapes[i][x->transposed];
        bool as_assumed =
            one_run && x->offset == 0 && call->axes[0].strides[i] == shapes[i][0] * shapes[i][1];
        if (!padded && !as_assumed)
            return 1;
    }
    return LZ_GEMM_LONGEST_RUN;
}

/* ---- As a library call ---- */

bool lz_gemm_of(const lz_library_call *given, lz_gemm_call *call)
{
    bool is_taken = lz_gemm_describe(&given->inputs[0].view, &given->inputs[1].view,
                                     &given->results[0].view, call);
    call->dtype = given->results[0].dtype;
    call->fast_math = given->fast_math;
    return is_taken;
}

lz_gemm_operands lz_gemm_operands_of(const lz_gemm_call *call, const lz_call_operands *given)
{
    return (lz_gemm_operands){given->inputs[call->swapped],
                              given->inputs[!call->swapped],
                              given->results[0],
                              given->workspace,
                              given->scalars[0],
                              given->scalars[1]};
}

static void shape_results(lz_library_call *call)
{
    const lz_view *a = &call->inputs[0].view;
    int64_t shape[LZ_MAX_RANK];
    for (int d = 0; d < a->rank; d++)
        shape[d] = call->inputs[d == a->rank - 1].view.shape[d];
    call->result_count = 1;
    call->results[0].dtype = call->inputs[0].dtype;
    lz_view_init(&call->results[0].view, a->rank, shape);
}

/* They are the user's way round: rows by columns of the left operand, then of the right. */
static void print_sizes(const lz_library_call *given, char *text, size_t capacity)
{
    lz_gemm_call call = {0};
    lz_gemm_of(given, &call);
    char batches[24] = "";
    if (call.batches > 1)
        snprintf(batches, sizeof batches, "%" PRId64 "x", call.batches);
    snprintf(text, capacity, "%s(%" PRId64 "x%" PRId64 " @ %" PRId64 "x%" PRId64 ")", batches,
             call.swapped ? call.n : call.m, call.k, call.k, call.swapped ? call.m : call.n);
}

/* A multiplication and an addition for each term. */
static double operations(const lz_library_call *call)
{
    return 2.0 * (double)lz_view_size(&call->inputs[0].view) *
           (double)matrix_of(&call->inputs[1].view).columns;
}

const lz_call_kind lz_gemm_kind = {"gemm", shape_results, print_sizes, operations, true};

/* ---- For the generated products ---- */

static lz_gemm_positions strides_of(const lz_view *a, const lz_view *b, const lz_view *c, int axis)
{
    return (lz_gemm_positions){a->strides[axis], b->strides[axis], c->strides[axis]};
}

void lz_describe_product(lz_gemm_arguments *gemm, const lz_view *a, const lz_view *b,
                         const lz_view *c)
{
    int rows = c->rank - 2;
    *gemm = (lz_gemm_arguments){
        .m = c->shape[rows],
        .n = c->shape[rows + 1],
        .k = a->shape[rows + 1],
        .batches = 1,
        .offset = {a->offset, b->offset, c->offset},
        .row_stride = strides_of(a, b, c, rows),
        .column_stride = strides_of(a, b, c, rows + 1),
    };
    int used = 0;
    for (int axis = rows - 1; axis >= 0; axis--) {
        if (c->shape[axis] == 1)
            continue;
        gemm->batches *= c->shape[axis];
        gemm->batch_lengths[used] = c->shape[axis];
        gemm->batch_strides[used++] = strides_of(a, b, c, axis);
    }
}
