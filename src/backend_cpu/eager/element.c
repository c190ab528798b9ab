/* Ops on single elements, for which filling a loop's chunks would be most of the work. */
#include "backend_cpu/eager/eager.h"
#include "backend_cpu/loops.h"
#include "ir/scalar.h"

#define ELEMENT_CASE(op, Result, A, B, C, expression)                                              \
    case op: {                                                                                     \
        A a;                                                                                       \
        B b;                                                                                       \
        C c;                                                                                       \
        memcpy(&a, operands[0], sizeof a);                                                         \
        memcpy(&b, operands[1], sizeof b);                                                         \
        memcpy(&c, operands[2], sizeof c);                                                         \
        CANONICAL(a), CANONICAL(b), CANONICAL(c);                                                  \
        Result value = expression;                                                                 \
        memcpy(result, &value, sizeof value);                                                      \
        return true;                                                                               \
    }
#define OP_CASE(op, Result, A, B, expression) ELEMENT_CASE(op, Result, A, B, T, expression)
#define OP_ROW(NAME, name, arity, cost, rule, ...)                                                 \
    LZ_GIVEN(LZ_OP_COLUMN(__VA_ARGS__), OP_CASE, LZ_OP_##NAME, LZ_TYPES_##rule)
#define WORD_ROW(NAME, name, arity, cost, dtype, suffix, expression)                               \
    ELEMENT_CASE(LZ_OP_##NAME, lz_register_##suffix, lz_register_##suffix, lz_register_##suffix,   \
                 lz_register_##suffix, expression)

#define LZ_TEMPLATE "backend_cpu/eager/element.inc"
#include "ir/each_dtype.h"

#define FUNCTION_OF(NAME, name, suffix, ...) [LZ_##NAME] = element_##suffix,
static bool (*const functions[LZ_DTYPE_END])(int, void *,
                                             const void *const *) = {LZ_DTYPES(FUNCTION_OF)};

bool lz_eager_element(int op, lz_dtype dtype, void *result,
                      const void *const operands[LZ_MAX_ARITY])
{
    return functions[dtype](op, result, operands);
}
