/* Shorthands for the tests of small work. */
#ifndef TESTS_SMALL_WORK_COMMON_H
#define TESTS_SMALL_WORK_COMMON_H

#include "core/common.h"

/* What the device has been asked to do since the counters were marked. */
static inline int64_t device_work(void)
{
    return counted("launches") + counted("gemms") + counted("uploads") + counted("downloads") +
           counted("plan_hits") + counted("plan_misses");
}

static inline double number_of(lz_array *x)
{
    double value = -1;
    assert_ok(lz_read_float(x, &value));
    return value;
}

/* 0, 1, 2, ... in float32, stored by a kernel and never read. */
static inline lz_array *counted_on_device(int rank, const int64_t *shape)
{
    assert_ok(lz_set_option("small_work", "device"));
    lz_array *x = stored(lz_abs(counting_array(LZ_FLOAT32, rank, shape)));
    put_small_work_on_host();
    return x;
}

#endif
