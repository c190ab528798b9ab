#include "linalg/reference.h"

#include "array/record.h"

/* ---- Views ---- */

static bool one_in(test_rng *rng, int count)
{
    return rng_between(rng, 1, count) == 1;
}

/* Sliced, stepped, permuted or flipped at random, and unless it is `writable`, broadcast. */
static lz_view random_view(test_rng *rng, int rank, const int64_t *shape, bool writable)
{
    int order[LZ_MAX_RANK];
    for (int d = 0; d < rank; d++) {
        int other = one_in(rng, 3) ? (int)rng_between(rng, 0, d) : d;
        order[d] = d;
        order[d] = order[other];
        order[other] = d;
    }
    lz_view view = {.rank = rank, .offset = one_in(rng, 3) ? rng_between(rng, 1, 4) : 0};
    int64_t stride = one_in(rng, 10) ? 2 : 1;
    for (int i = rank - 1; i >= 0; i--) {
        int d = order[i];
        view.shape[d] = shape[d];
        if (!writable && one_in(rng, d < rank - 2 ? 3 : 20))
            continue;
        bool flipped = one_in(rng, 10);
        view.strides[d] = flipped ? -stride : stride;
        view.offset += flipped ? (shape[d] - 1) * stride : 0;
        stride *= shape[d] + one_in(rng, 4);
    }
    return view;
}

void random_product(test_rng *rng, lz_view views[LZ_GEMM_MATRICES])
{
    int rank = (int)rng_between(rng, 2, 5);
    int64_t shape[LZ_MAX_RANK];
    for (int d = 0; d < rank - 2; d++)
        shape[d] = rng_between(rng, 1, 3);
    int64_t m = rng_between(rng, 1, 4);
    int64_t n = rng_between(rng, 1, 4);
    int64_t k = rng_between(rng, 1, 4);
    const int64_t matrices[][2] = {{m, k}, {k, n}, {m, n}};
    for (int i = 0; i < LZ_GEMM_MATRICES; i++) {
        memcpy(shape + rank - 2, matrices[i], sizeof matrices[i]);
        views[i] = random_view(rng, rank, shape, i == LZ_GEMM_C);
    }
}

/* Where element (row, column) lies in the matrix that meets matrix `batch` of `result`. */
static int64_t position(const lz_view *view, const lz_view *result, int64_t batch, int64_t row,
                        int64_t column)
{
    int last = view->rank - 1;
    int64_t at = view->offset + (row * view->strides[last - 1]) + (column * view->strides[last]);
    for (int back = 2; back <= last; back++) {
        int64_t length = result->shape[result->rank - 1 - back];
        if (view->shape[last - back] > 1)
            at += batch % length * view->strides[last - back];
        batch /= length;
    }
    return at;
}

static int64_t storage_size(const lz_view *view)
{
    int64_t lowest;
    int64_t highest;
    lz_view_span(view, &lowest, &highest);
    return highest + 1;
}

static double *random_integers(int64_t count, int64_t lowest, int64_t highest)
{
    static test_rng rng = {7};
    double *values = test_alloc((size_t)count + 1, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (double)rng_between(&rng, lowest, highest);
    return values;
}

/* c += a @ b. An element is `parts` doubles: two if it is complex. */
static void add_product(const lz_view *const views[], double *const data[], int parts)
{
    const lz_view *result = views[LZ_GEMM_C];
    int64_t m = result->shape[result->rank - 2];
    int64_t n = result->shape[result->rank - 1];
    int64_t k = views[LZ_GEMM_A]->shape[views[LZ_GEMM_A]->rank - 1];
    for (int64_t at = 0; at < lz_view_size(result); at++) {
        int64_t batch = at / (m * n);
        int64_t i = at / n % m;
        int64_t j = at % n;
        double *c = data[LZ_GEMM_C] + (parts * position(result, result, batch, i, j));
        for (int64_t l = 0; l < k; l++) {
            double *a = data[LZ_GEMM_A] + (parts * position(views[LZ_GEMM_A], result, batch, i, l));
            double *b = data[LZ_GEMM_B] + (parts * position(views[LZ_GEMM_B], result, batch, l, j));
            c[0] += a[0] * b[0];
            if (parts == 2) {
                c[0] -= a[1] * b[1];
                c[1] += (a[0] * b[1]) + (a[1] * b[0]);
            }
        }
    }
}

void check_layout(host_gemm gemm, const lz_view *a, const lz_view *b, const lz_view *c)
{
    const lz_view *views[] = {a, b, c};
    double *data[LZ_GEMM_MATRICES];
    float *memory[LZ_GEMM_MATRICES];
    for (int i = 0; i < LZ_GEMM_MATRICES; i++) {
        int64_t size = storage_size(views[i]);
        data[i] = random_integers(size, -9, 9);
        memory[i] = test_alloc((size_t)size, sizeof(float));
        for (int64_t at = 0; at < size; at++)
            memory[i][at] = (float)data[i][at];
    }
    lz_gemm_call call;
    ck_assert(lz_gemm_describe(a, b, c, &call));
    call.dtype = LZ_FLOAT32;
    lz_gemm_operands operands = {memory[call.swapped], memory[!call.swapped], memory[LZ_GEMM_C],
                                 .alpha.f32 = 2, .beta.f32 = 3};
    assert_ok(gemm(&call, &operands));

    int64_t size = storage_size(c);
    const double *old = data[LZ_GEMM_C];
    double *product = data[LZ_GEMM_C] = test_alloc((size_t)size, sizeof(double));
    add_product(views, data, 1);
    bool *written = test_alloc((size_t)size, sizeof *written);
    int64_t *positions = test_alloc((size_t)size, sizeof *positions);
    int64_t *targets = test_alloc((size_t)lz_view_size(c), sizeof *targets);
    for (int64_t at = 0; at < size; at++)
        positions[at] = at;
    lz_view_gather(c, sizeof *positions, positions, targets);
    for (int64_t i = 0; i < lz_view_size(c); i++)
        written[targets[i]] = true;
    for (int64_t at = 0; at < size; at++) {
        double expected = written[at] ? (2 * product[at]) + (3 * old[at]) : old[at];
        if (memory[LZ_GEMM_C][at] != expected)
            ck_abort_msg("position %d is %g, not %g", (int)at, memory[LZ_GEMM_C][at], expected);
    }
}

void check_random_layouts(host_gemm gemm, int count)
{
    test_rng rng = {11};
    while (count > 0) {
        lz_view views[LZ_GEMM_MATRICES];
        random_product(&rng, views);
        if (lz_gemm_takes(&views[0]) && lz_gemm_takes(&views[1]) && lz_gemm_takes(&views[2])) {
            check_layout(gemm, &views[0], &views[1], &views[2]);
            count--;
        }
    }
}

/* ---- Arrays ---- */

lz_array *small_integers(lz_dtype dtype, int rank, const int64_t *shape)
{
    int64_t count = lz_shape_size(rank, shape) * parts_of(dtype);
    bool has_sign = lz_dtype_kind(dtype) >= LZ_KIND_SIGNED;
    return array_of(dtype, rank, shape, count,
                    random_integers(count, has_sign ? -2 : 0, has_sign ? 2 : 1));
}

lz_array *view_of_small_integers(lz_dtype dtype, const lz_view *view)
{
    lz_array *storage = small_integers(dtype, SHAPE(storage_size(view)));
    return lz_with_view(storage, view, false);
}

double *expected_product(lz_array *a, lz_array *b)
{
    lz_view left;
    lz_view right;
    lz_view_init(&left, lz_ndim(a), lz_shape(a));
    lz_view_init(&right, lz_ndim(b), lz_shape(b));
    int64_t shape[LZ_MAX_RANK];
    int rank = lz_broadcast_shapes(0, shape, left.rank - 2, left.shape);
    rank = lz_broadcast_shapes(rank, shape, right.rank - 2, right.shape);
    shape[rank++] = left.shape[left.rank - 2];
    shape[rank++] = right.shape[right.rank - 1];
    lz_view result;
    lz_view_init(&result, rank, shape);

    int parts = parts_of(lz_dtype_of(a));
    int64_t count = parts * lz_view_size(&result);
    double *product = test_alloc((size_t)count + 1, sizeof *product);
    add_product((const lz_view *[]){&left, &right, &result},
                (double *[]){read_doubles(a), read_doubles(b), product}, parts);
    for (int64_t i = 0; i < count && lz_dtype_of(a) == LZ_BOOL; i++)
        product[i] = product[i] != 0;
    return product;
}

lz_array *check_matmul(lz_array *a, lz_array *b)
{
    const double *expected = expected_product(a, b);
    mark_counters();
    lz_array *product = lz_matmul(a, b);
    assert_ok(lz_eval(1, &product));
    assert_dtype(product, lz_dtype_of(a));
    assert_values(product, lz_size(product) * parts_of(lz_dtype_of(a)), expected);
    return product;
}

void assert_one_product(lz_dtype dtype, int packs)
{
    if (!lz_device_has_gemm(device, dtype))
        packs = 0;
    assert_counted("gemms", 1);
    assert_counted("gemm_packs", packs);
    ck_assert_int_le(counted("launches"), packs);
    ck_assert_int_ge(counted("launches"), packs > 0);
    assert_counted("device_copies", 0);
}
