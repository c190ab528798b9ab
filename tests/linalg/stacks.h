/* Stacks of matrices on the host, to judge a factorisation by its residuals with no kernel. */
#ifndef TESTS_LINALG_STACKS_H
#define TESTS_LINALG_STACKS_H

#include "support/harness.h"

#include <complex.h>

/* In C order, valid until the test ends. */
typedef struct stack {
    int64_t count, m, n;
    double complex *values;
} stack;

#define AT(x, matrix, row, column) (x).values[((((matrix) * (x).m) + (row)) * (x).n) + (column)]

#define FOR_EACH_ELEMENT(x, matrix, row, column)                                                   \
    for (int64_t matrix = 0; (matrix) < (x).count; (matrix)++)                                     \
        for (int64_t row = 0; (row) < (x).m; (row)++)                                              \
            for (int64_t column = 0; (column) < (x).n; (column)++)

stack zero_stack(int64_t count, int64_t m, int64_t n);
stack identity_stack(int64_t count, int64_t n);
stack product(stack a, stack b);
stack adjoint(stack x);
/* Each column times its value in `scales`, which has one row. */
stack scale_columns(stack x, stack scales);
/* `x` with `value` outside its upper or lower triangle. */
stack keep_triangle(stack x, bool upper, double complex value);

/* ---- Cases ---- */

typedef enum layout {
    ROW_MAJOR,
    COLUMN_MAJOR_AT_ODD_OFFSET, /* a library is given this as it lies */
    REVERSED_WITH_GAPS,
    LAYOUTS
} layout;

typedef struct matrix_case {
    lz_dtype dtype;
    bool fast_math;
    int64_t count; /* 1 is a matrix with no batch axis */
    int64_t m, n;
    layout layout;
    int number; /* from 0, for a test to vary what else it likes */
} matrix_case;

/* The one that is running. */
extern matrix_case the_case;

/* Runs `check` for every precision, with single matrices and stacks on either side of the sizes at
 * which a GPU changes its method. Then it asserts that each operand has kept its values. */
void for_each_square_case(void (*check)(void));
void for_each_case(void (*check)(void));

/* Runs one, in the same way. */
void run_case(matrix_case which, void (*check)(void));

/* Of the case's count, and complex if its dtype is. Each part is from -1 to 1, and so short that
 * float32 holds it, and sums of a few products of such. */
stack random_stack(int64_t m, int64_t n);
/* Square, with a condition number below 10 or so. */
stack random_regular_stack(void);
stack random_hermitian_stack(void);

/* On `device`, with the case's dtype and layout. */
lz_array *to_array(stack x);

/* The values of a result, which must have the case's batch axis, this dtype and these lengths. A
 * vector is read as one row. */
#define read_matrices(x, dtype, m, n) read_stack_at(HERE, x, dtype, 2, (int64_t[]){m, n})
#define read_vectors(x, dtype, n) read_stack_at(HERE, x, dtype, 1, (int64_t[]){n})
#define read_numbers(x, dtype) read_stack_at(HERE, x, dtype, 0, NULL)

/* Equal but for the case's rounding, relative to the largest element expected. */
#define assert_near(x, expected) assert_near_at(HERE, x, expected, 1)
#define assert_roughly(x, expected, slack) assert_near_at(HERE, x, expected, slack)
#define assert_equal(x, expected) assert_near_at(HERE, x, expected, 0)
#define assert_orthonormal_columns(x)                                                              \
    assert_near(product(adjoint(x), x), identity_stack((x).count, (x).n))

stack read_stack_at(test_place place, lz_array *x, lz_dtype dtype, int rank, const int64_t *shape);
void assert_near_at(test_place place, stack x, stack expected, double slack);

#endif
