/* A garbage collector releases a step's temporaries at any time, or not at all. */
#include "support/harness.h"

enum { LENGTH = 1 << 16, WARM_STEPS = 5, TEMPORARIES = 3 };

/* Only the sum is read, so the new state has to be known for loop state to be stored. `early` has a
 * bit for each temporary that is released before the read. */
static lz_array *step(lz_array *state, unsigned early)
{
    lz_array *temporaries[TEMPORARIES];
    temporaries[0] = lz_sin(state);
    temporaries[1] = lz_multiply(temporaries[0], state);
    lz_array *next = lz_cos(temporaries[1]);
    temporaries[2] = lz_square(next);
    lz_array *total = lz_sum(temporaries[2], LZ_ALL_AXES, NULL, LZ_AUTO, 0);
    for (int i = 0; i < TEMPORARIES; i++)
        if (early >> i & 1)
            lz_release(temporaries[i]);
    assert_ok(lz_eval(ARRAYS(total)));
    return next;
}

FRESH_DEVICE_TEST(a_warm_loop_keeps_its_kernels_whenever_its_temporaries_go)
{
    skip_if_simulated();
    lz_array *state = stored(counting_array(LZ_FLOAT32, SHAPE(LENGTH)));
    for (int i = 0; i < WARM_STEPS; i++)
        state = step(state, 0);

    for (unsigned early = 1; early < 1U << TEMPORARIES; early++) {
        state = step(state, early);
        mark_counters();
        state = step(state, 0);
        assert_counted("plan_misses", 0);
    }
}
