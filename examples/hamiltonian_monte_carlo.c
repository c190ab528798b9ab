/* Hamiltonian Monte Carlo: 256 chains sample a 32-dimensional Gaussian whose variances are known.
 *
 * A transition is about a hundred operations on small arrays, where an eager library spends its
 * time launching. Here the loop reads nothing, not even which proposals were accepted, and the
 * library decides by itself when to run what. */
#include <lazulite.h>
#include <math.h>
#include <stdio.h>

enum { CHAINS = 256, DIMENSIONS = 32, LEAPFROG_STEPS = 10, BURN_IN = 100, DRAWS = 400 };

static const int64_t shape[] = {CHAINS, DIMENSIONS};
static const int chain_axis[] = {0}, dimension_axis[] = {1};

typedef struct sampler {
    lz_device *device;
    lz_generator *generator;
    lz_array *precision; /* of each dimension */
    lz_array *position;  /* of each chain */
    lz_array *squares;   /* the sum of position squared over the draws */
    lz_array *accepted;  /* how many proposals each chain has taken */
} sampler;

/* Potential and kinetic energy together, for each chain. */
static lz_array *energy(const sampler *chains, lz_array *q, lz_array *p)
{
    lz_array *terms = lz_add(lz_multiply(chains->precision, lz_square(q)), lz_square(p));
    return lz_multiply(lz_float(0.5), lz_sum(terms, 1, dimension_axis, LZ_AUTO, LZ_KEEPDIMS));
}

static lz_array *kick(const sampler *chains, lz_array *q, lz_array *p, double duration)
{
    lz_array *gradient = lz_multiply(chains->precision, q);
    return lz_subtract(p, lz_multiply(lz_float(duration), gradient));
}

static void add_to(lz_array *total, lz_array *term)
{
    lz_apply_into(total, LZ_OP_ADD, (lz_array *[]){total, term}, 2);
}

static void transition(sampler *chains, double step_size, bool record)
{
    lz_scope_begin();
    lz_array *q = chains->position;
    lz_array *p = lz_random_normal(chains->generator, chains->device, LZ_FLOAT32, 2, shape);
    lz_array *energy_before = energy(chains, q, p);
    for (int step = 0; step < LEAPFROG_STEPS; step++) {
        p = kick(chains, q, p, step_size / 2);
        q = lz_add(q, lz_multiply(lz_float(step_size), p));
        p = kick(chains, q, p, step_size / 2);
    }

    lz_array *odds = lz_exp(lz_subtract(energy_before, energy(chains, q, p)));
    lz_array *draw =
        lz_random_uniform(chains->generator, chains->device, LZ_FLOAT32, 2, (int64_t[]){CHAINS, 1});
    lz_array *accept = lz_less(draw, odds);
    lz_assign(chains->position, lz_where(accept, q, chains->position));
    if (record) {
        add_to(chains->squares, lz_square(chains->position));
        add_to(chains->accepted, accept);
    }
    lz_scope_end();
}

int main(void)
{
    float precision[DIMENSIONS], variance[DIMENSIONS];
    for (int i = 0; i < DIMENSIONS; i++)
        precision[i] = 0.5f + 0.1f * (float)i;

    lz_scope_begin();
    lz_device *device = lz_default_device();
    sampler chains = {
        .device = device,
        .generator = lz_generator_new(1),
        .precision = lz_from_host(device, LZ_FLOAT32, 1, shape + 1, precision),
        .position = lz_zeros(device, LZ_FLOAT32, 2, shape),
        .squares = lz_zeros(device, LZ_FLOAT32, 2, shape),
        .accepted = lz_zeros(device, LZ_FLOAT32, 2, (int64_t[]){CHAINS, 1}),
    };
    /* A varying step size keeps trajectories from closing on themselves. It compiles nothing. */
    for (int i = 0; i < BURN_IN + DRAWS; i++)
        transition(&chains, 0.15 + 0.1 * sin(i), i >= BURN_IN);

    double accepted = 0;
    lz_array *squares = lz_mean(chains.squares, 1, chain_axis, LZ_AUTO, 0);
    lz_read(lz_divide(squares, lz_int(DRAWS)), variance, sizeof variance);
    lz_read_float(lz_mean(chains.accepted, LZ_ALL_AXES, NULL, LZ_AUTO, 0), &accepted);
    lz_scope_end();
    lz_generator_free(chains.generator);
    if (lz_error_code() != LZ_OK) {
        fprintf(stderr, "%s\n", lz_error_message());
        return 1;
    }

    int wrong = 0;
    for (int i = 0; i < DIMENSIONS; i++)
        wrong += !(fabsf(variance[i] * precision[i] - 1) < 0.05f);
    printf("%s: %.0f%% of proposals accepted, %d of %d variances within 5%%\n",
           lz_device_name(device), 100 * accepted / DRAWS, DIMENSIONS - wrong, DIMENSIONS);
    printf("%.1f launches a transition, %d kernels compiled or loaded\n",
           (double)lz_stat("launches") / (BURN_IN + DRAWS),
           (int)(lz_stat("compiles") + lz_stat("disk_hits")));
    return wrong == 0 ? 0 : 1;
}
