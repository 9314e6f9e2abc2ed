// Complex numbers with an exponent of their own, so that f32 reaches any depth.

#define ZERO_EXPONENT (-(1 << 27))

// The complex number w * 2^e.
typedef struct {
    real2 w;
    int e;
} Wide;

#if DOUBLE
#define EXPONENT_OF(x) ((int)(as_ulong(x) >> 52) - 1023)
#define POWER_OF_TWO(e) as_double((ulong)max((e) + 1023, 0) << 52)
#else
#define EXPONENT_OF(x) ((int)(as_uint(x) >> 23) - 127)
#define POWER_OF_TWO(e) as_float(max((e) + 127, 0) << 23)
#endif

real norm_of(real2 z)
{
    return FMA(z.x, z.x, z.y * z.y);
}

// a * b + c
real2 multiply_add(real2 a, real2 b, real2 c)
{
    return (real2)(FMA(a.x, b.x, FMA(-a.y, b.y, c.x)), FMA(a.x, b.y, FMA(a.y, b.x, c.y)));
}

// w * 2^e, normalised: the larger part of the result's w is between 1 and 2 in size.
Wide wide(real2 w, int e)
{
    real size = max(fabs(w.x), fabs(w.y));
    int shift = EXPONENT_OF(size);
    return (Wide){w * POWER_OF_TWO(-shift), size == 0 ? ZERO_EXPONENT : max(e + shift, ZERO_EXPONENT)};
}

real2 plain(Wide z)
{
    return z.w * POWER_OF_TWO(min(z.e, 62));
}

Wide sum(Wide a, Wide b)
{
    int e = max(a.e, b.e);
    return wide(FMA(a.w, (real2)POWER_OF_TWO(a.e - e), b.w * POWER_OF_TWO(b.e - e)), e);
}

// The result is not normalised. Most products go straight into `sum`, which normalises.
Wide product(Wide a, Wide b)
{
    real2 w = (real2)(FMA(a.w.x, b.w.x, -a.w.y * b.w.y), FMA(a.w.x, b.w.y, a.w.y * b.w.x));
    return (Wide){w, a.e + b.e};
}

// a / b. b must not be zero.
Wide quotient(Wide a, Wide b)
{
    Wide scaled = product(a, (Wide){(real2)(b.w.x, -b.w.y) / norm_of(b.w), -b.e});
    return wide(scaled.w, scaled.e);
}
