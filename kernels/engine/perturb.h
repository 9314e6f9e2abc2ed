// Deep zoom: a pixel iterates only its offset z from a reference orbit Z, z <- (2Z + z)z + c.
//
// While z is small, whole runs of steps are linear, and are skipped with a table. There, and
// wherever a plain number could underflow, values carry an exponent of their own. The other steps
// run in plain arithmetic. docs/deep-zoom.md has the mathematics.

#define LEAF 8               // Steps in the shortest skip.
#define RUN 64               // Plain steps before the lanes of a group meet again.
#define PLAIN_EXPONENT (-46) // A larger z survives a step in plain f32.
#define ZERO_EXPONENT (-(1 << 27))

// A point of the reference orbit.
typedef struct {
    real2 z;       // Z / 2^exponent.
    real leave;    // A plain run stops here if |z|^2 is below this.
    real exponent; // Zero unless Z is tiny.
} __attribute__((aligned(16))) Point;

// A run of steps as z <- Az + Bc: a node of a binary heap whose leaves are in the orbit's order.
typedef struct {
    real2 a, b;
    int2 exponents; // Of A and B.
    int2 bounds;    // The exponents of z and c must be below these.
} __attribute__((aligned(16))) Skip;

#define REFERENCE_PARAMETERS , global const Point *restrict points, global const Skip *restrict skips
#define REFERENCE_ARGUMENTS , points, skips

// The complex number w * 2^e.
typedef struct {
    real2 w;
    int e;
} Wide;

typedef struct {
    real2 z, seen;
    int exponent, seen_exponent;
    uint m, seen_m;
} State;

typedef struct {
    Wide c, z, seen;
    uint m, seen_m; // Indices into the reference.
    real norm;
    counter n;
    WHOLE escaped, inside;
} Orbit;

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

// Brings the larger part's mantissa between 1 and 2.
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

// Not normalised: it goes on to `sum`.
Wide product(Wide a, Wide b)
{
    real2 w = (real2)(FMA(a.w.x, b.w.x, -a.w.y * b.w.y), FMA(a.w.x, b.w.y, a.w.y * b.w.x));
    return (Wide){w, a.e + b.e};
}

void begin(Orbit *o, const Frame *frame, float right, float down)
{
    o->c = wide(offset_at(frame, right, down), frame->exponent);
    o->z = o->seen = (Wide){(real2)0, ZERO_EXPONENT};
    o->m = o->seen_m = o->n = 0;
    o->inside = false;
}

void resume(Orbit *o, int lane, State state)
{
    o->z = (Wide){state.z, state.exponent};
    o->seen = (Wide){state.seen, state.seen_exponent};
    o->m = state.m;
    o->seen_m = state.seen_m;
}

State suspend(Orbit *o, int lane)
{
    return (State){o->z.w, o->seen.w, o->z.e, o->seen.e, o->m, o->seen_m};
}

// Takes the longest skip that holds, if any does.
bool skip(Orbit *o, const Frame *frame, global const Skip *restrict skips)
{
    uint to_end = frame->orbit_end - o->m, to_limit = frame->limit - o->n;
    if (o->m % LEAF != 1 || to_end == 0)
        return false;
#define HOLDS(node, length) \
    (all((int2)(o->z.e, o->c.e) < skips[node].bounds) & (min(length, to_end) <= to_limit))

    uint node = frame->leaves + o->m / LEAF, length = LEAF;
    if (!HOLDS(node, length))
        return false;
    while (node % 2 == 0 && HOLDS(node / 2, 2 * length)) {
        node /= 2;
        length *= 2;
    }
    Skip run = skips[node];
    o->z = sum(product((Wide){run.a, run.exponents.x}, o->z), product((Wide){run.b, run.exponents.y}, o->c));
    o->m += min(length, to_end);
    o->n += min(length, to_end);
    return true;
}

// Plain steps from `point`, until one needs more care or a skip may hold.
void run_plainly(Orbit *o, const Frame *frame, global const Point *restrict points, Point point)
{
    real2 c = plain(o->c), z = plain(o->z), twice_plus_z = FMA(point.z, (real2)2, z);
    uint m = o->m, steps = min((uint)RUN, frame->limit - (uint)o->n), taken = 0;
    do {
        z = multiply_add(twice_plus_z, z, c);
        point = points[++m];
        taken++;
        real2 whole = point.z + z;
        real offset_norm = norm_of(z), whole_norm = norm_of(whole);
        if ((offset_norm < point.leave) | (whole_norm > frame->bailout))
            break;
        twice_plus_z = point.z + whole;
        if (whole_norm < offset_norm) { // Rebase: Z0 = 0 is now nearer than Z.
            z = twice_plus_z = whole;
            m = 0;
        }
    } while (taken < steps);
    o->z = wide(z, 0);
    o->m = m;
    o->n += taken;
}

// Tests for escape, rebases, and looks for a cycle.
void settle(Orbit *o, const Frame *frame, global const Point *restrict points, uint earlier_n)
{
    Point point = points[o->m];
    Wide whole = sum(wide(point.z, (int)point.exponent), o->z);
    o->norm = norm_of(plain(whole));
    o->escaped = o->norm > frame->bailout;

    bool nearer = norm_of(plain((Wide){whole.w, whole.e - o->z.e})) < norm_of(o->z.w);
    if (nearer | (o->m == frame->orbit_end)) {
        o->z = whole;
        o->m = 0;
    }
    o->inside = !o->escaped & (o->m == o->seen_m) & (o->z.e == o->seen.e) & all(o->z.w == o->seen.w);
    if ((o->n ^ earlier_n) > earlier_n) {
        o->seen = o->z;
        o->seen_m = o->m;
    }
}

// Works until `budget` is spent, and returns the work done, in plain steps or their like.
uint advance(Orbit *o, const Frame *frame, uint budget REFERENCE_PARAMETERS)
{
    uint work = 0;
    o->escaped = false;
    while (work < budget && o->n < frame->limit && !o->escaped && !o->inside) {
        uint earlier_n = o->n, skipped = 0;
        while (skipped < RUN && skip(o, frame, skips))
            skipped++;

        if (skipped == 0) {
            Point point = points[o->m];
            if (o->z.e >= PLAIN_EXPONENT && point.exponent == 0) {
                run_plainly(o, frame, points, point);
            } else {
                Wide twice = wide(point.z, (int)point.exponent + 1);
                o->z = sum(product(sum(twice, o->z), o->z), o->c);
                o->m++;
                o->n++;
            }
        }
        settle(o, frame, points, earlier_n);
        work += 6 + (skipped ? 6 * skipped : o->n - earlier_n);
    }
    return work;
}
