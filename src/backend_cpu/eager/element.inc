/* The part of element.c that is compiled for each dtype. */

#if FAMILY == LZ_FAMILY_BOOL
#define CANONICAL(x) (x) = (x) != 0
#else
#define CANONICAL(x) (void)(x)
#endif

static bool FN(element)(int op, void *result, const void *const *operands)
{
    (void)result, (void)operands;
    if (FAMILY == LZ_FAMILY_FLOAT && lz_cpu_has_vector_function[op])
        return false;
    switch (op) {
        LZ_OPS(OP_ROW)
#if FAMILY < LZ_FAMILY_HALF && BITS == 64
        LZ_WORD_OPS(WORD_ROW)
#endif
    default:
        return false;
    }
}

#undef CANONICAL
