/* The arithmetic and order of complex numbers. */

DEVICE T FN(make)(R re, R im)
{
    T z = {re, im};
    return z;
}

DEVICE T FN(scale)(T z, R factor)
{
    return FN(make)(z.re * factor, z.im * factor);
}

/* The larger part's magnitude, ignoring a NaN. */
DEVICE R FN(reach)(T z)
{
    return M(fmax)(M(fabs)(z.re), M(fabs)(z.im));
}

/* A power of four that brings z away from overflow and from the subnormals. */
DEVICE R FN(safe_factor)(T z)
{
    R reach = FN(reach)(z);
    if (reach < PART(tiny)())
        return 1 / (PART(epsilon)() * PART(epsilon)());
    return reach > PART(huge)() ? K(0.25) : 1;
}

DEVICE int FN(isnan)(T z)
{
    return isnan(z.re) || isnan(z.im);
}

DEVICE int FN(less)(T a, T b)
{
    return a.re == b.re ? a.im < b.im : a.re < b.re && !isnan(a.im) && !isnan(b.im);
}

DEVICE int FN(less_equal)(T a, T b)
{
    return a.re == b.re ? a.im <= b.im : FN(less)(a, b);
}

DEVICE T FN(maximum)(T a, T b)
{
    return FN(less_equal)(b, a) || FN(isnan)(a) ? a : b;
}

DEVICE T FN(minimum)(T a, T b)
{
    return FN(less_equal)(a, b) || FN(isnan)(a) ? a : b;
}

DEVICE T FN(multiply)(T a, T b)
{
    return FN(make)(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* Smith's method, which never squares the divisor. */
DEVICE T FN(divide)(T a, T b)
{
    if (b.re == 0 && b.im == 0)
        return FN(make)(a.re / M(fabs)(b.re), a.im / M(fabs)(b.im));
    R above = FN(safe_factor)(a), below = FN(safe_factor)(b);
    a = FN(scale)(a, above);
    b = FN(scale)(b, below);
    T quotient;
    if (M(fabs)(b.re) >= M(fabs)(b.im)) {
        R ratio = b.im / b.re, divisor = b.re + b.im * ratio;
        quotient = FN(make)((a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor);
    } else {
        R ratio = b.re / b.im, divisor = b.im + b.re * ratio;
        quotient = FN(make)((a.re * ratio + a.im) / divisor, (a.im * ratio - a.re) / divisor);
    }
    return FN(scale)(quotient, below / above);
}

/* Scaled so that the squares stay in range. The math library's hypot takes several times as long. */
DEVICE R FN(abs)(T z)
{
    R re = M(fabs)(z.re), im = M(fabs)(z.im), larger = re > im ? re : im;
    R down = EITHER(0x1p-90f, 0x1p-700), up = EITHER(0x1p90f, 0x1p700);
    bool is_large = larger > EITHER(0x1p50f, 0x1p500), is_small = larger < EITHER(0x1p-50f, 0x1p-400);
    R scale = is_large ? down : is_small ? up : 1, x = re * scale, y = im * scale;
    R size = M(sqrt)(x * x + y * y) * (is_large ? up : is_small ? down : 1);
    return isinf(re) ? re : isinf(im) ? im : size;
}

DEVICE T FN(sign)(T z)
{
    if (FN(isnan)(z))
        return FN(make)(z.re + z.im, z.re + z.im);
    if (isinf(z.re) && !isinf(z.im))
        return FN(make)(PART(sign)(z.re), 0);
    if (isinf(z.im) && !isinf(z.re))
        return FN(make)(0, PART(sign)(z.im));
    z = FN(scale)(z, FN(safe_factor)(z));
    R size = M(hypot)(z.re, z.im);
    return size == 0 ? FN(make)(0, 0) : FN(make)(z.re / size, z.im / size);
}

DEVICE T FN(sqrt)(T z)
{
    if (isinf(z.im))
        return FN(make)(M(fabs)(z.im), z.im);
    if (z.re == 0 && z.im == 0)
        return FN(make)(0, z.im);
    R factor = FN(safe_factor)(z);
    T safe = FN(scale)(z, factor);
    R larger = M(sqrt)((M(fabs)(safe.re) + M(hypot)(safe.re, safe.im)) / 2) / M(sqrt)(factor);
    R smaller = M(fabs)(z.im) / (2 * larger);
    if (z.re < 0)
        return FN(make)(smaller, M(copysign)(larger, z.im));
    return FN(make)(larger, M(copysign)(smaller, z.im));
}
