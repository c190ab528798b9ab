/* The program of an ordeal. Its values are small whole numbers, which every order sums alike. */
#include "core/common.h"
#include "reliability/ordeal.h"

enum { MATRIX, LONG, EARLIER, WHOLE, RESULT, OTHER, SHARED, IMPORTED };

/* Just too long for a mirror. */
enum { LONG_LENGTH = 16400 };

static void bind(lz_array **arrays, int which, lz_array *value)
{
    if (!value)
        return;
    lz_release(arrays[which]);
    arrays[which] = lz_retain(value);
}

static lz_array *head(lz_array *x, int64_t length)
{
    return lz_slice(x, 0, 0, length, 1);
}

static lz_array *computed_indices(lz_array **a)
{
    return lz_remainder(lz_reshape(a[WHOLE], SHAPE(-1)), lz_int(7));
}

static lz_array *upload(int rank, const int64_t *shape)
{
    static float values[LONG_LENGTH];
    for (int i = 0; i < LONG_LENGTH && values[LONG_LENGTH - 1] == 0; i++)
        values[i] = (float)((i * 7 % 11) + 1);
    return lz_from_host(device, LZ_FLOAT32, rank, shape, values);
}

static lz_array *unique_inverse(lz_array *x)
{
    lz_array *values, *indices, *inverse, *counts;
    return lz_unique(x, 0, &values, &indices, &inverse, &counts) == LZ_OK ? inverse : NULL;
}

static lz_array *dice(void)
{
    lz_generator *generator = lz_generator_new(1);
    lz_array *x =
        lz_random_integers(generator, device, LZ_INT32, SHAPE(9), lz_int(1), lz_int(7), 0);
    lz_generator_free(generator);
    return x;
}

static void eval_many_rows(lz_array *x)
{
    lz_array *rows[40];
    for (int i = 0; i < 40; i++)
        rows[i] = lz_slice(x, 0, i, i + 1, 1);
    lz_eval(40, rows);
}

static lz_array *stacked_rows(lz_array *x)
{
    lz_array *rows[10];
    for (int i = 0; i < 10; i++)
        rows[i] = lz_slice(x, 0, i * 7 % 10, (i * 7 % 10) + 2, 1);
    return lz_stack(10, rows, 0);
}

/* Enough small arrays that some share a page. */
static lz_array *plus_small_rows(lz_array *x)
{
    x = lz_reshape(x, SHAPE(-1, 4));
    for (int i = 0; i < 5; i++)
        x = lz_add(x, upload(SHAPE(4)));
    return lz_max(x, AXES(0), 0);
}

static lz_array *written_through_mask(lz_array *x)
{
    lz_array *copy = lz_negative(x), *mask = lz_less(copy, lz_int(-5));
    lz_array *value = lz_square(lz_index(copy, ITEMS(LZ_BY(mask))));
    bool is_written = lz_apply_into(value, LZ_OP_NEGATIVE, &value, 1) == LZ_OK &&
                      lz_index_assign(copy, ITEMS(LZ_BY(mask)), value) == LZ_OK;
    lz_array *result = lz_add(lz_max(value, LZ_ALL_AXES, NULL, 0), head(copy, 9));
    return is_written && lz_eval(1, &result) == LZ_OK ? result : NULL;
}

static lz_array *export_and_import(lz_array *x)
{
    void *address;
    int64_t offset;
    if (lz_export(x, NULL, &address, &offset) != LZ_OK)
        return NULL;
    return lz_import(device, LZ_FLOAT32, SHAPE(2), NULL, address, offset + 32, NULL, NULL, NULL, 0);
}

static lz_array *through_npy(lz_array *x)
{
    size_t size;
    void *file = lz_to_npy(x, &size);
    lz_array *loaded = file ? lz_from_npy(device, file, size) : NULL;
    lz_free(file);
    return loaded;
}

/* The sum of three uploads, where there is room for two: it spills, and runs in pieces. */
static lz_array *under_pressure(void)
{
    lz_array *total = lz_float(0);
    for (int i = 0; i < 3; i++) {
        lz_array *x = upload(SHAPE(LONG_LENGTH)), *next = lz_add(total, x);
        if (i == 1) {
            char limit[32];
            snprintf(limit, sizeof limit, "%lld", (long long)lz_stat("bytes_in_use") + 4096);
            lz_set_option("memory_limit", limit);
        }
        lz_release(x);
        lz_release(total);
        total = next;
    }
    lz_status status = lz_eval(1, &total);
    lz_set_option("memory_limit", "0");
    return status == LZ_OK ? total : NULL;
}

/* Symmetric and positive definite. */
static lz_array *regular_matrix(void)
{
    return lz_from_host(device, LZ_FLOAT32, SHAPE(2, 2), (float[]){4, 2, 2, 10});
}

static lz_array *orthogonal_factor(lz_array *x)
{
    lz_array *q, *r;
    return lz_qr(x, 0, &q, &r) == LZ_OK ? q : NULL;
}

static lz_array *eigenvectors(lz_array *x, bool symmetric)
{
    lz_array *values, *vectors;
    lz_status status = symmetric ? lz_eigh(x, 0, &values, &vectors) : lz_eig(x, &values, &vectors);
    return status == LZ_OK ? vectors : NULL;
}

/* By QR and singular values. The rank is whole, and so the same however the sums are ordered. */
static lz_array *rank_of_fit(lz_array *x)
{
    lz_array *solution, *rank, *tall = lz_reshape(x, SHAPE(-1, 2));
    return lz_lstsq(tall, tall, 1e-6, &solution, NULL, &rank, NULL) == LZ_OK ? rank : NULL;
}

/* Transforms of 4 points only add, so they are exact. */
static lz_array *filtered(lz_array *x)
{
    if (!lz_can_fft(device, LZ_FLOAT32, SHAPE(4)))
        return NULL;
    lz_array *spectrum = lz_rfft(x, LZ_ALL_AXES, NULL, NULL, 0);
    return lz_irfft(lz_conj(spectrum), LZ_ALL_AXES, NULL, NULL, 0);
}

static void read_some(lz_array *x)
{
    double values[64];
    lz_read(x, values, sizeof values);
}

/* clang-format off */
#define STATEMENTS(X) \
    X(small_upload, false, bind(a, MATRIX, upload(SHAPE(4, 4)))) \
    X(large_upload, false, bind(a, LONG, upload(SHAPE(LONG_LENGTH)))) \
    X(cast, false, bind(a, WHOLE, lz_astype(a[MATRIX], LZ_INT32))) \
    X(element_write, false, lz_index_assign(a[MATRIX], ITEMS(LZ_AT(1), LZ_AT(2)), lz_int(3))) \
    X(early_reader, false, bind(a, EARLIER, lz_negative(head(a[LONG], 30)))) \
    X(slice_write, false, add_into(head(a[LONG], 20), lz_float(2))) \
    X(write_with_undo, false, eval_many_rows(a[LONG])) \
    X(undo, false, read_some(a[EARLIER])) \
    X(update, false, add_into(a[LONG], lz_float(1))) \
    X(sort, false, bind(a, RESULT, lz_sort(head(a[LONG], 50), 0, 0))) \
    X(scan, false, bind(a, RESULT, lz_cumulative_sum(a[RESULT], 0, LZ_AUTO, 0))) \
    X(steps_after_an_update_in_place, false, lz_eval(ARRAYS(a[LONG], a[RESULT]))) \
    X(product, false, bind(a, OTHER, lz_matmul(a[MATRIX], lz_matrix_transpose(a[MATRIX])))) \
    X(packed_product_in_place, false, lz_gemm(lz_int(2), lz_flip(a[MATRIX], LZ_ALL_AXES, NULL), \
                                              a[MATRIX], lz_int(1), a[OTHER])) \
    X(integer_product, false, bind(a, WHOLE, lz_matmul(a[WHOLE], a[WHOLE]))) \
    X(fft, true, bind(a, EARLIER, filtered(a[MATRIX]))) \
    X(explain, false, lz_free(lz_explain(1, &a[OTHER], LZ_EXPLAIN_TEXT))) \
    X(products, false, lz_sync()) \
    X(solve, true, bind(a, OTHER, lz_inv(regular_matrix()))) \
    X(triangular_solve, true, bind(a, OTHER, lz_solve_triangular(a[MATRIX], a[MATRIX], 0))) \
    X(lu, true, bind(a, OTHER, lz_det(regular_matrix()))) \
    X(cholesky, true, bind(a, OTHER, lz_cholesky(regular_matrix(), 0))) \
    X(qr, true, bind(a, OTHER, orthogonal_factor(a[MATRIX]))) \
    X(eigh, true, bind(a, OTHER, eigenvectors(a[MATRIX], true))) \
    X(eig, true, bind(a, OTHER, eigenvectors(a[MATRIX], false))) \
    X(least_squares, true, bind(a, OTHER, rank_of_fit(a[MATRIX]))) \
    X(copy, false, bind(a, SHARED, lz_copy(a[RESULT]))) \
    X(scatter, false, lz_index_assign(a[RESULT], ITEMS(LZ_BY(computed_indices(a))), \
                                      head(a[LONG], 16))) \
    X(scatter_add, false, lz_index_update(a[RESULT], ITEMS(LZ_BY(computed_indices(a))), LZ_OP_ADD, \
                                          lz_int(1))) \
    X(gather_and_reduce, false, read_some(sum_of(lz_take(a[RESULT], computed_indices(a), 0)))) \
    X(mask, true, bind(a, OTHER, lz_index(a[RESULT], ITEMS(LZ_BY(lz_less(a[RESULT], lz_int(40))))))) \
    X(fused_mask, true, bind(a, OTHER, written_through_mask(a[LONG]))) \
    X(unique, true, bind(a, OTHER, unique_inverse(a[WHOLE]))) \
    X(join, false, bind(a, OTHER, lz_concat(ARRAYS(dice(), computed_indices(a)), 0))) \
    X(stack, false, bind(a, OTHER, stacked_rows(lz_negative(a[LONG])))) \
    X(pages, false, bind(a, OTHER, plus_small_rows(a[LONG]))) \
    X(export, false, bind(a, IMPORTED, export_and_import(a[SHARED]))) \
    X(shared_write, false, add_into(a[SHARED], lz_float(1))) \
    X(file, false, bind(a, OTHER, through_npy(a[OTHER]))) \
    X(pressure, false, bind(a, OTHER, under_pressure()))
/* clang-format on */

#define DEFINE(name, needs_values, ...)                                                            \
    static void run_##name(lz_array **a)                                                           \
    {                                                                                              \
        (void)a;                                                                                   \
        __VA_ARGS__;                                                                               \
    }
STATEMENTS(DEFINE)

#define ENTRY(name, needs_values, ...) {#name, run_##name, needs_values},
const statement ordeal_statements[] = {STATEMENTS(ENTRY)};
const int ordeal_length = COUNT_OF(ordeal_statements);
