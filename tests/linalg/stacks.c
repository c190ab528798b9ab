#include "linalg/stacks.h"

#include "ir/dtype.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* ---- Arithmetic ---- */

stack zero_stack(int64_t count, int64_t m, int64_t n)
{
    return (stack){count, m, n, test_alloc((size_t)(count * m * n) + 1, sizeof(double complex))};
}

stack identity_stack(int64_t count, int64_t n)
{
    stack x = zero_stack(count, n, n);
    FOR_EACH_ELEMENT(x, s, i, j)
        AT(x, s, i, j) = i == j;
    return x;
}

stack product(stack a, stack b)
{
    stack c = zero_stack(a.count, a.m, b.n);
    FOR_EACH_ELEMENT(a, s, i, k)
        for (int64_t j = 0; j < b.n; j++)
            AT(c, s, i, j) += AT(a, s, i, k) * AT(b, s, k, j);
    return c;
}

stack adjoint(stack x)
{
    stack y = zero_stack(x.count, x.n, x.m);
    FOR_EACH_ELEMENT(x, s, i, j)
        AT(y, s, j, i) = conj(AT(x, s, i, j));
    return y;
}

stack scale_columns(stack x, stack scales)
{
    stack y = zero_stack(x.count, x.m, x.n);
    FOR_EACH_ELEMENT(x, s, i, j)
        AT(y, s, i, j) = AT(x, s, i, j) * AT(scales, s, 0, j);
    return y;
}

stack keep_triangle(stack x, bool upper, double complex value)
{
    stack y = zero_stack(x.count, x.m, x.n);
    FOR_EACH_ELEMENT(x, s, i, j)
        AT(y, s, i, j) = (upper ? j >= i : j <= i) ? AT(x, s, i, j) : value;
    return y;
}

/* ---- Operands ---- */

enum { MOST_OPERANDS = 16 };

matrix_case the_case;
static char case_text[128];
static test_rng rng;
static int operand_count;
static struct {
    lz_array *storage;
    int64_t length;
    const double *values;
} operands[MOST_OPERANDS];

static double random_part(void)
{
    return (double)rng_between(&rng, -256, 256) / 256;
}

stack random_stack(int64_t m, int64_t n)
{
    stack x = zero_stack(the_case.count, m, n);
    FOR_EACH_ELEMENT(x, s, i, j) {
        AT(x, s, i, j) = random_part();
        if (lz_is_complex(the_case.dtype))
            AT(x, s, i, j) += I * random_part();
    }
    return x;
}

/* The large elements are off the diagonal, so that rows must be exchanged. */
stack random_regular_stack(void)
{
    stack x = random_stack(the_case.n, the_case.n);
    FOR_EACH_ELEMENT(x, s, i, j)
        if (j == (i + s + 1) % x.n)
            AT(x, s, i, j) += ceil(3 * sqrt((double)x.n));
    return x;
}

stack random_hermitian_stack(void)
{
    stack x = random_stack(the_case.n, the_case.n);
    FOR_EACH_ELEMENT(x, s, i, j)
        if (j >= i)
            AT(x, s, i, j) = j > i ? conj(AT(x, s, j, i)) : creal(AT(x, s, i, j));
    return x;
}

lz_array *to_array(stack x)
{
    int64_t size = x.m * x.n, shape[] = {x.count, x.m, x.n};
    const struct {
        int64_t offset, strides[3], length;
    } layouts[LAYOUTS] = {
        {0, {size, x.n, 1}, x.count * size},
        {1, {size, 1, x.m}, (x.count * size) + 2},
        {(2 * size) + 1, {(2 * size) + 3, -2 * x.n, -2}, x.count * ((2 * size) + 3)},
    };
    const int64_t *strides = layouts[the_case.layout].strides;
    int64_t offset = layouts[the_case.layout].offset, parts = parts_of(the_case.dtype);
    int64_t length = layouts[the_case.layout].length * parts;
    double *values = test_alloc((size_t)length + 1, sizeof *values);
    for (int64_t i = 0; i < length; i++)
        values[i] = NAN;
    FOR_EACH_ELEMENT(x, s, i, j)
        memcpy(values + (parts * (offset + (s * strides[0]) + (i * strides[1]) + (j * strides[2]))),
               &AT(x, s, i, j), (size_t)parts * sizeof *values);
    lz_array *storage = stored(vector_of(the_case.dtype, length, values));
    ck_assert_int_lt(operand_count, MOST_OPERANDS);
    operands[operand_count].storage = storage;
    operands[operand_count].length = length;
    operands[operand_count++].values = values;
    int first = x.count == 1;
    return lz_as_strided(storage, 3 - first, shape + first, strides + first, offset, 0);
}

/* ---- Results ---- */

stack read_stack_at(test_place place, lz_array *x, lz_dtype dtype, int rank, const int64_t *shape)
{
    if (!x)
        fail_at(place, "%s: %s", case_text, lz_error_message());
    int64_t whole[3] = {the_case.count};
    for (int d = 0; d < rank; d++)
        whole[d + 1] = shape[d];
    int first = the_case.count == 1;
    assert_shape_at(place, x, rank + 1 - first, whole + first);
    assert_dtype_at(place, x, dtype);
    stack y = zero_stack(the_case.count, rank == 2 ? whole[1] : 1, rank > 0 ? whole[rank] : 1);
    const double *values = read_doubles_at(place, x);
    for (int64_t i = 0, parts = parts_of(dtype); i < lz_size(x); i++)
        memcpy(y.values + i, values + (i * parts), (size_t)parts * sizeof *values);
    return y;
}

/* Single precision that is factorised in double has only the error of its last rounding. */
static double tolerance(void)
{
    double growth = 64 + (4 * (double)(the_case.m + the_case.n));
    if (lz_real_dtype(the_case.dtype) == LZ_FLOAT64)
        return growth * DBL_EPSILON;
    bool is_widened = !the_case.fast_math && lz_device_supports(device, LZ_FLOAT64);
    return (is_widened ? 4 : growth) * FLT_EPSILON;
}

void assert_near_at(test_place place, stack x, stack expected, double slack)
{
    if (x.count != expected.count || x.m != expected.m || x.n != expected.n)
        fail_at(place, "%s: the shapes differ", case_text);
    double largest = 1;
    FOR_EACH_ELEMENT(x, s, i, j)
        largest = fmax(largest, cabs(AT(expected, s, i, j)));
    double allowed = slack * tolerance() * largest;
    FOR_EACH_ELEMENT(x, s, i, j) {
        double complex got = AT(x, s, i, j), wanted = AT(expected, s, i, j);
        if (!(cabs(got - wanted) <= allowed))
            fail_at(place, "%s: [%d, %d, %d] is %g%+gi, not %g%+gi: off by %g, with %g allowed",
                    case_text, (int)s, (int)i, (int)j, creal(got), cimag(got), creal(wanted),
                    cimag(wanted), cabs(got - wanted), allowed);
    }
}

/* ---- Cases ---- */

void run_case(matrix_case which, void (*check)(void))
{
    if (!lz_device_supports(device, which.dtype))
        return;
    the_case = which;
    rng = (test_rng){(uint64_t)which.number + 1};
    operand_count = 0;
    snprintf(case_text, sizeof case_text, "%d of %dx%d %s%s, layout %d", (int)which.count,
             (int)which.m, (int)which.n, lz_dtype_name(which.dtype),
             which.fast_math ? " with fast_math" : "", which.layout);
    note_progress("%s", case_text);
    assert_ok(lz_set_option("fast_math", which.fast_math ? "1" : "0"));
    lz_scope_begin();
    check();
    for (int i = 0; i < operand_count; i++)
        assert_values(operands[i].storage, operands[i].length, operands[i].values);
    lz_scope_end();
}

typedef struct size {
    int64_t count, m, n;
} size;

static void sweep(int count, const size *sizes, void (*check)(void))
{
    static const matrix_case precisions[] = {
        {LZ_FLOAT64},         {LZ_COMPLEX128}, {LZ_FLOAT32, true},
        {LZ_COMPLEX64, true}, {LZ_FLOAT32},    {LZ_COMPLEX64},
    };
    for (int p = 0; p < (thorough() ? COUNT_OF(precisions) : 1); p++) {
        matrix_case which = precisions[p];
        /* The last two reach the same routines as the first two. */
        for (int i = 0; i < (!thorough() ? 1 : p < 4 ? count : 2); i++) {
            which.count = sizes[i].count;
            which.m = sizes[i].m;
            which.n = sizes[i].n;
            which.layout = (layout)((p + i) % LAYOUTS);
            which.number = (p * count) + i;
            run_case(which, check);
        }
    }
}

void for_each_square_case(void (*check)(void))
{
    static const size sizes[] = {{2, 3, 3},   {1, 7, 7},    {1, 1, 1},   {3, 1, 1},
                                 {300, 4, 4}, {2, 32, 32},  {2, 33, 33}, {100, 33, 33},
                                 {1, 70, 70}, {2, 131, 131}};
    sweep(COUNT_OF(sizes), sizes, check);
}

void for_each_case(void (*check)(void))
{
    static const size sizes[] = {{2, 5, 3},   {1, 3, 7},   {1, 1, 1},    {1, 6, 1},   {3, 1, 4},
                                 {300, 4, 4}, {200, 2, 5}, {2, 32, 32},  {2, 33, 32}, {100, 34, 3},
                                 {2, 20, 45}, {1, 70, 70}, {1, 150, 11}, {2, 131, 67}};
    sweep(COUNT_OF(sizes), sizes, check);
}
