/* Gathers the functions of one dtype for the host. */

#if FAMILY == LZ_FAMILY_SIGNED
#include "ir/math/integer.inc"
#include "ir/math/signed.inc"
#elif FAMILY == LZ_FAMILY_UNSIGNED
#include "ir/math/integer.inc"
#include "ir/math/unsigned.inc"
#elif FAMILY == LZ_FAMILY_COMPLEX
#include "ir/math/complex.inc"
#include "ir/math/complex_functions.inc"
#elif FAMILY == LZ_FAMILY_HALF
#include "ir/math/half.inc"
#elif FAMILY == LZ_FAMILY_FLOAT
DEVICE WORD FN(bits)(T a)
{
    WORD bits;
    memcpy(&bits, &a, sizeof bits);
    return bits;
}

DEVICE T FN(from_bits)(WORD bits)
{
    T a;
    memcpy(&a, &bits, sizeof a);
    return a;
}

#include "ir/math/float.inc"
#if BITS == 64
#include "ir/math/single_dtype.inc"
#include "ir/math/variates.inc"
#endif
#endif

#if FAMILY != LZ_FAMILY_HALF
DEVICE T FN(load)(T stored)
{
#if FAMILY == LZ_FAMILY_BOOL
    return stored != 0;
#else
    return stored;
#endif
}

DEVICE T FN(store)(T value)
{
    return value;
}
#endif
