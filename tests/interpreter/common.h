#ifndef TESTS_INTERPRETER_COMMON_H
#define TESTS_INTERPRETER_COMMON_H

#include "exec/plan_cache.h"
#include "support/harness.h"

static inline void skip_without_interpreter(void)
{
    if (!device->info.is_gpu)
        skip_test("only a GPU has the interpreter");
}

static inline void compile_as(const char *mode)
{
    assert_ok(lz_set_option("compile", mode));
}

#endif
