/* Tracks many moving targets at once with Kalman filters, from noisy positions that sometimes fail
 * to arrive.
 *
 * Each target has a covariance of its own, so every product and every solve takes a stack of small
 * matrices, in one call of the library. */
#include <lazulite.h>
#include <math.h>
#include <stdio.h>

/* A state is a position and a velocity in the plane, and a sensor sees the position. */
enum { TARGETS = 2000, STATE = 4, SEEN = 2, STEPS = 40 };

static const double sensor_noise = 2, share_seen = 0.8;

typedef struct model {
    lz_device *device;
    lz_generator *generator;
    lz_array *motion, *disturbance; /* (STATE, STATE): one step, and the covariance that it adds */
    lz_array *sensor;               /* (SEEN, STATE) */
} model;

typedef struct estimate {
    lz_array *mean;       /* (TARGETS, STATE, 1) */
    lz_array *covariance; /* (TARGETS, STATE, STATE) */
} estimate;

static lz_array *identity(const model *world, int64_t side, double scale)
{
    return lz_multiply(lz_float(scale), lz_eye(world->device, LZ_FLOAT32, side, side, 0));
}

static lz_array *normal_columns(const model *world, int64_t rows)
{
    return lz_random_normal(world->generator, world->device, LZ_FLOAT32,
                            LZ_SHAPE(TARGETS, rows, 1));
}

static model make_model(lz_device *device)
{
    static const float motion[] = {1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1};
    static const float disturbance[] = {2, 0, 3, 0, 0, 2, 0, 3, 3, 0, 6, 0, 0, 3, 0, 6};
    const int64_t shape[] = {STATE, STATE};
    return (model){
        device, lz_generator_new(11), lz_from_host(device, LZ_FLOAT32, 2, shape, motion),
        lz_multiply(lz_float(0.002), lz_from_host(device, LZ_FLOAT32, 2, shape, disturbance)),
        lz_eye(device, LZ_FLOAT32, SEEN, STATE, 0)};
}

static void predict(const model *world, estimate belief)
{
    lz_array *moved = lz_matmul(world->motion, belief.covariance);
    lz_assign(belief.mean, lz_matmul(world->motion, belief.mean));
    lz_assign(belief.covariance,
              lz_add(lz_matmul(moved, lz_matrix_transpose(world->motion)), world->disturbance));
}

static void correct(const model *world, estimate belief, lz_array *positions, lz_array *arrived)
{
    lz_array *shared = lz_matmul(world->sensor, belief.covariance);
    lz_array *spread = lz_add(lz_matmul(shared, lz_matrix_transpose(world->sensor)),
                              identity(world, SEEN, sensor_noise * sensor_noise));
    lz_array *gain = lz_where(arrived, lz_matrix_transpose(lz_solve(spread, shared)), lz_float(0));
    lz_array *surprise = lz_subtract(positions, lz_matmul(world->sensor, belief.mean));
    lz_assign(belief.mean, lz_add(belief.mean, lz_matmul(gain, surprise)));
    lz_assign(belief.covariance, lz_subtract(belief.covariance, lz_matmul(gain, shared)));
}

/* `shake` is the Cholesky factor of the disturbance. */
static void step(const model *world, lz_array *shake, lz_array *truth, estimate belief)
{
    lz_scope_begin();
    lz_assign(truth, lz_add(lz_matmul(world->motion, truth),
                            lz_matmul(shake, normal_columns(world, STATE))));
    lz_array *noise = lz_multiply(lz_float(sensor_noise), normal_columns(world, SEEN));
    lz_array *luck =
        lz_random_uniform(world->generator, world->device, LZ_FLOAT32, LZ_SHAPE(TARGETS, 1, 1));
    predict(world, belief);
    correct(world, belief, lz_add(lz_matmul(world->sensor, truth), noise),
            lz_less(luck, lz_float(share_seen)));
    lz_scope_end();
}

static double root_mean_square(lz_array *x)
{
    return sqrt(lz_to_double(lz_mean_all(lz_square(x))));
}

int main(void)
{
    lz_scope_begin();
    model world = make_model(lz_default_device());
    lz_array *shake = lz_cholesky(world.disturbance, 0), *truth = normal_columns(&world, STATE);
    lz_array *ones = lz_ones(world.device, LZ_FLOAT32, LZ_SHAPE(TARGETS, 1, 1));
    estimate belief = {lz_zeros_like(truth, LZ_AUTO),
                       lz_multiply(ones, identity(&world, STATE, 1))};
    for (int i = 0; i < STEPS && lz_error_code() == LZ_OK; i++)
        step(&world, shake, truth, belief);

    /* If the covariances are right, their factors turn the errors into standard normal numbers. */
    lz_array *errors = lz_subtract(belief.mean, truth);
    double miss = root_mean_square(lz_matmul(world.sensor, errors));
    double whitened =
        root_mean_square(lz_solve_triangular(lz_cholesky(belief.covariance, 0), errors, 0));
    lz_generator_free(world.generator);
    lz_scope_end();
    if (lz_error_code() != LZ_OK) {
        fprintf(stderr, "%s\n", lz_error_message());
        return 1;
    }

    printf("%s: %d targets, off by %.2f where the sensor is off by %.2f\n",
           lz_device_name(world.device), TARGETS, miss, sensor_noise);
    printf("the errors are %.3f times what the filters expect\n", whitened);
    return miss < 0.7 * sensor_noise && fabs(whitened - 1) < 0.05 ? 0 : 1;
}
