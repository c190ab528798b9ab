/* Runs one computation on every device, fused and unfused, and shows the kernel that it becomes. */
#include <lazulite.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The fastest batch counts, since the first compiles and allocates. */
enum { SPRINGS = 1 << 22, BATCHES = 5, STEPS_IN_BATCH = 4 };

/* One step of millions of driven springs, which stiffen and meet drag: twelve array operations. */
static const double time_step = 0.01, damping = 0.1, drive = 0.5;

typedef struct springs {
    lz_array *position, *speed;
} springs;

static springs advance(springs now, lz_array *stiffness)
{
    lz_array *dt = lz_float(time_step);
    lz_array *pull = lz_multiply(now.position, lz_add(stiffness, lz_square(now.position)));
    lz_array *drag = lz_multiply(lz_float(damping), lz_multiply(now.speed, lz_abs(now.speed)));
    lz_array *force = lz_subtract(lz_subtract(lz_float(drive), pull), drag);
    lz_array *speed = lz_add(now.speed, lz_multiply(dt, force));
    return (springs){lz_add(now.position, lz_multiply(dt, speed)), speed};
}

/* The same steps for the last spring, in plain C. */
static double expected_position(void)
{
    double position = 3, speed = 0, stiffness = 2;
    for (int step = 0; step < BATCHES * STEPS_IN_BATCH; step++) {
        double pull = position * (stiffness + position * position);
        speed += time_step * (drive - pull - damping * speed * fabs(speed));
        position += time_step * speed;
    }
    return position;
}

static lz_array *spread(lz_device *device, double first, double last)
{
    lz_array *values =
        lz_linspace(device, LZ_FLOAT32, lz_float(first), lz_float(last), SPRINGS, LZ_ENDPOINT);
    lz_eval(1, &values);
    return values;
}

static double milliseconds_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static springs run_steps(springs state, lz_array *stiffness, int steps)
{
    for (int step = 0; step < steps; step++) {
        lz_scope_begin();
        springs next = advance(state, stiffness);
        lz_keep(next.position);
        lz_keep(next.speed);
        lz_scope_end();
        lz_release(state.position);
        lz_release(state.speed);
        state = next;
        /* Left alone, the library would fuse many steps too. This keeps the comparison plain. */
        lz_eval(2, (lz_array *[]){state.position, state.speed});
    }
    lz_sync();
    return state;
}

/* Returns the milliseconds of one step, or NaN if the result is wrong. */
static double time_one_way(lz_device *device, bool fused)
{
    lz_scope_begin();
    lz_array *stiffness = spread(device, 1, 2);
    springs state = {spread(device, -3, 3), spread(device, 1, 0)};
    lz_set_option("fusion", fused ? "1" : "0");
    int64_t launches = lz_stat("launches");
    double milliseconds = INFINITY;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = milliseconds_now();
        state = run_steps(state, stiffness, STEPS_IN_BATCH);
        milliseconds = fmin(milliseconds, (milliseconds_now() - start) / STEPS_IN_BATCH);
    }
    launches = (lz_stat("launches") - launches) / (BATCHES * STEPS_IN_BATCH);

    double position = NAN;
    lz_read_float(lz_index(state.position, 1, (lz_index_item[]){LZ_AT(-1)}), &position);
    lz_set_option("fusion", "1");
    lz_scope_end();
    printf("  %-8s %2d launch%-2s %8.3f ms a step, last position %.6f\n",
           fused ? "fused" : "unfused", (int)launches, launches == 1 ? "" : "es", milliseconds,
           position);
    return fabs(position - expected_position()) < 1e-5 ? milliseconds : NAN;
}

static void show_kernel(lz_device *device)
{
    lz_scope_begin();
    springs state = {spread(device, -3, 3), spread(device, 1, 0)};
    state = advance(state, spread(device, 1, 2));
    char *text = lz_explain(2, (lz_array *[]){state.position, state.speed}, LZ_EXPLAIN_TEXT);
    lz_scope_end();
    if (text)
        printf("One step of %d springs, as %s runs it:\n\n%s\n", SPRINGS, lz_device_name(device),
               text);
    lz_free(text);
}

static bool compare_on(lz_device *device)
{
    printf("%s: %s\n", lz_device_name(device), lz_device_description(device));
    double fused = time_one_way(device, true);
    double ratio = time_one_way(device, false) / fused;
    if (isnan(ratio))
        printf("  WRONG: the last position should be %.6f\n\n", expected_position());
    else
        printf("  fused is %.1f times as fast\n\n", ratio);
    return !isnan(ratio);
}

/* A device that fails does not keep the others from running. */
int main(void)
{
    /* These few steps would be over before their kernels had been compiled in the background. */
    lz_set_option("compile", "wait");
    bool shown = false, all_right = true;
    for (int i = 0; i < lz_device_count(); i++) {
        lz_device *device = lz_device_at(i);
        if (device && !shown)
            show_kernel(device);
        shown |= device != NULL;
        all_right &= device && compare_on(device);
        if (lz_error_code() != LZ_OK)
            printf("A device failed: %s\n\n", lz_error_message());
        lz_error_clear();
    }
    return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
