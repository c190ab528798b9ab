/* Solves the linear system of one implicit step of the heat equation by conjugate gradients.
 *
 * The matrix has 65,536 rows and is never made: the solver needs only its product with a vector,
 * which here is a stencil. docs/c-api.md explains the calls, on a smaller system.
 *
 *     cc conjugate_gradients.c $(pkg-config --cflags --libs lazulite) */
#include <lazulite.h>
#include <stdio.h>

enum { SIDE = 256, MOST_STEPS = 500, STEPS_PER_CHECK = 10 };

static const double diffusion = 5, tolerance = 1e-6;

/* The product of a symmetric, positive definite matrix with `x`. */
typedef lz_array *linear_map(lz_array *x);

static lz_array *neighbours(lz_array *x, int axis)
{
    return lz_add(lz_roll(x, LZ_AXES(axis), (int64_t[]){1}),
                  lz_roll(x, LZ_AXES(axis), (int64_t[]){-1}));
}

/* The identity less `diffusion` times the Laplacian, on a grid whose edges wrap round. */
static lz_array *heat_matrix_times(lz_array *x)
{
    lz_array *around = lz_add(neighbours(x, 0), neighbours(x, 1));
    lz_array *excess = lz_subtract(lz_multiply(lz_int(4), x), around);
    return lz_add(x, lz_multiply(lz_float(diffusion), excess));
}

static lz_array *dot(lz_array *a, lz_array *b)
{
    return lz_sum_all(lz_multiply(a, b));
}

/* Gives the x for which times(x) is `b`, in the caller's scope, and counts the steps. */
static lz_array *solve(linear_map *times, lz_array *b, int *steps)
{
    lz_array *x = NULL, *residual = NULL, *direction = NULL, *error = NULL;
    lz_scope_begin();
    lz_replace(&x, lz_zeros_like(b, LZ_AUTO));
    lz_replace(&residual, b);
    lz_replace(&direction, b);
    lz_replace(&error, dot(b, b));
    double goal = tolerance * tolerance * lz_to_double(error);

    /* A read waits for the device, so there is one for several steps. A failure reads as NaN, which
     * ends the loop. */
    for (*steps = 0; *steps < MOST_STEPS; ++*steps) {
        if (*steps % STEPS_PER_CHECK == 0 && !(lz_to_double(error) > goal))
            break;
        lz_scope_begin();
        lz_array *image = times(direction);
        lz_array *length = lz_divide(error, dot(direction, image));
        lz_replace(&x, lz_add(x, lz_multiply(length, direction)));
        lz_replace(&residual, lz_subtract(residual, lz_multiply(length, image)));
        lz_array *next_error = dot(residual, residual);
        lz_array *turn = lz_divide(next_error, error);
        lz_replace(&direction, lz_add(residual, lz_multiply(turn, direction)));
        lz_replace(&error, next_error);
        lz_scope_end();
        lz_eval(LZ_ARRAYS(x, residual, direction, error));
    }

    lz_array *solution = lz_keep(lz_copy(x));
    lz_release(x);
    lz_release(residual);
    lz_release(direction);
    lz_release(error);
    lz_scope_end();
    return solution;
}

int main(void)
{
    lz_device *device = lz_default_device();
    lz_generator *generator = lz_generator_new(7);
    lz_scope_begin();
    lz_array *truth = lz_random_uniform(generator, device, LZ_FLOAT32, LZ_SHAPE(SIDE, SIDE));
    int steps = 0;
    lz_array *x = solve(heat_matrix_times, heat_matrix_times(truth), &steps);
    double miss = lz_to_double(lz_max_all(lz_abs(lz_subtract(x, truth))));
    lz_print("solution", x);
    lz_scope_end();
    lz_generator_free(generator);
    if (lz_error_code() != LZ_OK) {
        fprintf(stderr, "%s\n", lz_error_message());
        return 1;
    }

    printf("%s: off by at most %.1e after %d steps and %d launches\n", lz_device_name(device), miss,
           steps, (int)lz_stat("launches"));
    return miss < 1e-4 && steps < MOST_STEPS ? 0 : 1;
}
