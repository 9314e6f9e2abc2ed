// The formula z <- z^POWER + c, in each form that an iteration needs. In the Mandelbrot set, each pixel is a
// c and z starts at 0. With JULIA, each pixel is the first z and all share one c. src/app/fractal/formula.rs
// is the host's twin.

// With a power above 2, |z| can reach 2^124 as it escapes, and |z|^2 would overflow a float. So that norm is
// stored divided by 2^NORM_SHIFT, which is done by multiplying z by NORM_SCALE first.
#define NORM_SHIFT (POWER == 2 ? 0 : 124)
#define NORM_SCALE (POWER == 2 ? 1.0f : 0x1p-62f)

#if !PERTURBED

// Whether c lies in the Mandelbrot set's main cardioid or its largest bulb, and so never escapes. The margin
// of 1e-6 covers rounding errors. The tests are joined by |, because || would branch.
masks in_main_body(reals x, reals y)
{
    reals u = x - 0.25f, v = x + 1, yy = y * y, q = FMA(u, u, yy);
    masks inside = (q * (q + u) < FMA((reals)0.25f, yy, (reals)-1e-6f)) | (FMA(v, v, yy) < 0.0625f - 1e-6f);
    return POWER == 2 && !JULIA ? inside : (masks)0;
}

// Declares u + iv = (x + iy)^power. It squares for each binary digit after the first, and multiplies for each 1.
#define RAISE(power)                                          \
    reals u = x, v = y;                                       \
    _Pragma("unroll") for (int digit = 2; digit >= 0; digit--) \
        if ((power) >> digit > 1) {                           \
            reals square = FMA(-v, v, u * u);                 \
            v = (u + u) * v;                                  \
            u = square;                                       \
            if ((power) >> digit & 1) {                       \
                u = FMA(-v, y, square * x);                   \
                v = FMA(square, y, v * x);                    \
            }                                                 \
        }

// The derivative's step: d <- POWER z^(POWER - 1) d + the change in c from sample to sample.
#define DERIVE                                                      \
    {                                                               \
        RAISE(POWER - 1)                                            \
        u *= POWER;                                                 \
        v *= POWER;                                                 \
        reals next = FMA(u, dx, FMA(-v, dy, (reals)o->step));       \
        dy = FMA(u, dy, v * dx);                                    \
        dx = next;                                                  \
    }

#if POWER == 2
#define STEP                              \
    {                                     \
        WITH_DISTANCE(DERIVE)             \
        reals twice_x = x + x;            \
        x = FMA(-y, y, FMA(x, x, o->cx)); \
        y = FMA(twice_x, y, o->cy);       \
    }
#else
#define STEP                  \
    {                         \
        WITH_DISTANCE(DERIVE) \
        RAISE(POWER)          \
        x = u + o->cx;        \
        y = v + o->cy;        \
    }
#endif

// Two steps in seven instructions instead of eight. The first step computes y / 2, which needs no doubling.
// The second multiplies that by 4, and uses the product for both x and y. Multiplying by a power of two is
// exact, so the result equals that of two STEPs. The order matters for speed: on NVIDIA, x^2 must be added
// before y^2.
#if DISTANCE || POWER > 2
#define TWO_STEPS {STEP STEP}
#else
#define TWO_STEPS                                    \
    {                                                \
        reals half_y = FMA(x, y, 0.5f * o->cy);      \
        x = FMA(-y, y, FMA(x, x, o->cx));            \
        reals twice_y = 4 * half_y;                  \
        y = FMA(x, twice_y, o->cy);                  \
        x = FMA(-twice_y, half_y, FMA(x, x, o->cx)); \
    }
#endif

#else

// How much a step from the whole value w magnifies a small change: POWER w^(POWER - 1).
INLINE Wide slope_at(Wide w)
{
    Wide slope = POWER == 2 ? (Wide){w.w, w.e + 1} : (Wide){POWER * w.w, w.e};
    for (int k = 2; k < POWER; k++) {
        slope = product(slope, w);
        slope = wide(slope.w, slope.e);
    }
    return slope;
}

// What a step multiplies the offset z by. With W = Z + z, that is (W^POWER - Z^POWER) / z, which is the sum
// of all W^i Z^k with i + k = POWER - 1. For a square it is 2Z + z.
INLINE Wide offset_factor(Wide point, Wide z)
{
    Wide factor = sum((Wide){point.w, point.e + 1}, z), raised = point;
    for (int k = 2; k < POWER; k++) {
        raised = product(raised, point);
        raised = wide(raised.w, raised.e);
        factor = sum(product(factor, sum(point, z)), raised);
    }
    return factor;
}

// One step of the offset in plain numbers: offset_factor times z, plus c.
// z, c and the result are all divided by `scale`.
INLINE real2 scaled_step(real2 point, real2 z, real2 c, real scale)
{
    real2 factor = FMA(z, (real2)scale, 2 * point), raised = point;
    _Pragma("unroll") for (int k = 2; k < POWER; k++) {
        raised = multiply_add(raised, point, (real2)0);
        factor = multiply_add(factor, FMA(z, (real2)scale, point), raised);
    }
#if UNROLLED || POWER > 2
    real2 turned = (real2)(-factor.y, factor.x);
#else
    // `turned` is i times the factor. A CPU gets it sooner by computing it afresh, alongside the factor.
    real2 turned = FMA(z.yx, (real2)(-scale, scale), point.yx * (real2)(-2, 2));
#endif
    return FMA(turned, z.yy, FMA(factor, z.xx, c));
}

// Whether a pixel must rebase to keep its precision. When its whole value is much nearer to 0 than Z is, a
// step loses log2(|Z / whole|^(POWER - 1)) bits of the offset. About three bits may be lost. A double has
// bits to spare, so with a square it also waits until |whole| is below 1/64.
INLINE bool should_rebase(real whole_norm, real2 point)
{
    if (POWER == 2 && DOUBLE && whole_norm >= 0x1p-12f)
        return false;
    return (POWER == 2 ? 64 : 1 + 14.0f / (POWER * POWER - 7)) * whole_norm < norm_of(point);
}

#endif
