// Deep zoom. The host iterates one point in big numbers, which gives the reference orbit Z. A pixel iterates
// only its small offset z from that orbit: z <- (2Z + z)z + c, for a square. Its "whole" value is Z + z. When
// that value comes near 0, or the reference ends, the pixel rebases: it takes the whole value as its new
// offset, and goes back to the orbit's start, where Z = 0.
//
// A pixel of a Julia set has no offset c. It follows the orbit of the view's centre until it first rebases,
// and from then on the orbit of 0.
//
// Offsets carry an exponent of their own. A pixel moves along the orbit in three ways:
//
// - While z is much smaller than Z, it skips a whole run of steps with a series from a table.
// - Otherwise it takes a block of steps in plain arithmetic, with the exponent held fixed.
// - Where neither is possible, the pixel is "stuck". It is then tested for escape, rebased if need be, and
//   moved on by one careful step, in which every number has its own exponent.
//
// A GPU runs 32 pixels in step and pays for whatever any of them does. So the main loop offers each
// pixel one short move at a time, and no pixel waits long for the others. docs/deep-zoom.md has the
// mathematics.

#include "reference.h"
#include "skip.h"

#define MOVES 4                  // Turns of skips and blocks that are taken before stuck pixels are helped.
#define RUN (UNROLLED ? 1 : 16)  // The most skips or blocks in one turn. On a CPU no other pixel is waiting.
#define PERIODS 64               // The most periods of a minibrot in one turn.
#define LEAST_SCALE (DOUBLE ? -900 : -100) // A scale below 2^this is taken as 0, as tiny numbers are slow.

#define MOST_PLAIN_NORM 4096 // With a higher power, plain steps stop here, before z can overflow.

// What a skip and a careful step cost, counted in plain steps. The host sizes launches by these costs.
#define SKIP_WORK 8
#define CAREFUL_WORK 12

// An earlier state of a pixel. If the pixel comes back to exactly this state, it is in a cycle and never
// escapes. The state is saved anew each time that the count has doubled (Brent's method).
typedef struct {
    real x, y;
    int exponent;
    ushort has_wrapped; // Whether the pixel had gone back to the start of the reference's cycle, and not to Z0.
    ushort count_bits;  // How many binary digits the count had.
} Seen;

// One unfinished pixel, between launches.
typedef struct {
    real2 z;
    Seen seen;
    int exponent;
    uint m; // The index into the reference. In a Julia set, the top bit holds Orbit.on_centre.
    WITH_DISTANCE(Wide derivative;)
} __attribute__((aligned(16))) State;

// One pixel at work.
typedef struct {
    Wide c, z;
    uint m; // The index into the reference.
    bool on_centre; // Whether a Julia set's pixel still follows the orbit of the view's centre.
    Seen seen;
    WITH_DISTANCE(Wide step; Wide derivative; Wide last;)
    real norm;
    counter n;
    WHOLE escaped, inside;
} Orbit;

INLINE void begin(Orbit *o, const Frame *frame, float right, float down, float spacing)
{
    Wide offset = wide(offset_at(frame, right, down), frame->exponent), zero = {(real2)0, ZERO_EXPONENT};
    o->c = JULIA ? zero : offset;
    o->z = JULIA ? offset : zero;
    WITH_DISTANCE(Wide step = wide((real2)(spacing * frame->step[0], 0), frame->exponent);)
    WITH_DISTANCE(o->step = JULIA ? zero : step; o->derivative = JULIA ? step : zero;)
    o->seen = (Seen){0};
    o->m = o->on_centre = JULIA;
    o->n = 0;
    o->inside = false;
}

INLINE void resume(Orbit *o, int lane, State state)
{
    o->z = (Wide){state.z, state.exponent};
    o->on_centre = JULIA && state.m >> 31;
    o->m = state.m - ((uint)o->on_centre << 31);
    o->seen = state.seen;
    WITH_DISTANCE(o->derivative = state.derivative;)
}

INLINE State suspend(Orbit *o, int lane)
{
    return (State){o->z.w, o->seen, o->z.e, o->m + ((uint)o->on_centre << 31), WITH_DISTANCE(o->derivative)};
}

#if DISTANCE
// Takes the derivative through a step from the whole value w: d <- 2wd + `added`, for a square.
INLINE void derive(Orbit *o, Wide w, Wide added)
{
    o->derivative = sum(product(slope_at(w), o->derivative), added);
}

// The whole value divided by its derivative, for a pixel that has escaped.
INLINE Wide outward_of(Orbit *o, int lane)
{
    return quotient(o->last, o->derivative);
}
#endif

// Whether the shortest skip from here is accurate for this pixel. If it is not, no longer skip is either.
INLINE bool may_skip(const Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    if ((o->m % LEAF != 1) | (o->m == orbit.end) | (frame->limit - (uint)o->n < LEAF))
        return false;
    return holds(&block_at(o->m / LEAF REFERENCE_ARGUMENTS)->leaf, o->z.e, o->c.e);
}

// Takes the longest skip that is accurate for this pixel.
INLINE void skip(Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    uint level = longest_level(o->m, frame->limit - o->n, o->z.e, o->c.e REFERENCE_ARGUMENTS);
    Skip run = *run_at(o->m / LEAF, level REFERENCE_ARGUMENTS);
    Wide b = {run.b, run.exponents.y};
    WITH_DISTANCE(o->derivative = sum(product(slope_of(&run, o->z), o->derivative), product(b, o->step));)
    o->z = sum(product(factor_of(&run, o->z), o->z), product(b, o->c));

    uint length = min((uint)LEAF << level, orbit.end - o->m);
    o->m += length;
    o->n += length;
}

// Takes plain steps to the end of a block, and on through further blocks while no skip is possible. Returns
// whether the pixel is stuck.
INLINE bool take_blocks(Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    // z and c are kept divided by `scale`.
    int exponent = max(o->z.e, o->c.e);
    real2 z = o->z.w * POWER_OF_TWO(o->z.e - exponent), c = o->c.w * POWER_OF_TWO(o->c.e - exponent);
    real scale = exponent > LEAST_SCALE ? POWER_OF_TWO(exponent) : 0;
    uint m = o->m, to_limit = frame->limit - o->n;
    bool is_stuck = to_limit <= LEAF;
    real bailout = POWER == 2 ? frame->bailout : min(frame->bailout, (real)MOST_PLAIN_NORM);

    for (int blocks = 0; blocks < RUN && !is_stuck && m - o->m + LEAF < to_limit; blocks++) {
        global const Block *block = block_at((m - 1) / LEAF REFERENCE_ARGUMENTS);
        if (blocks > 0) {
            int growth = EXPONENT_OF(max(fabs(z.x), fabs(z.y)));
            if ((abs(growth) > 20) | holds(&block->leaf, exponent + growth, o->c.e))
                break;
        }
#if UNROLLED
        // A block is fetched whole, so that its steps wait for memory once and not eight times.
        real2 points[LEAF];
        UNROLL for (int k = 0; k < LEAF; k++) points[k] = block->z[k];
#else
        global const real2 *points = block->z;
#endif
        uint first = (m - 1) % LEAF, at = first;
        UNROLL for (uint k = UNROLLED ? 0 : first; k < LEAF; k++) {
            if (k < first)
                continue;
            real2 whole = FMA(z, (real2)scale, points[k]);
            real whole_norm = norm_of(whole);
            if (whole_norm > bailout || should_rebase(whole_norm, points[k]))
                break;
            WITH_DISTANCE(derive(o, wide(whole, 0), o->step);)
            z = scaled_step(points[k], z, c, scale);
            at = k + 1;
        }
        m += at - first;
        is_stuck = at < LEAF;
    }
    if (m != o->m) {
        o->z = wide(z, exponent);
        o->n += m - o->m;
        o->m = m;
    }
    return is_stuck;
}

// Takes whole periods at once, and returns how many. Near a minibrot, one period from Z = 0 comes to z <-
// A(z^2 + c) + Bc + Z. With v = Az that is v <- v^2 + k, which reads no memory. This works only for squares.
INLINE uint take_periods(Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    int2 bounds = orbit.whole.bounds - (int2)(LINEAR_BITS, 0);
    bool is_linear = (o->c.e < min(bounds.y, bounds.x - 2)) & (2 * o->z.e + 6 < bounds.x);
    bool is_period = (orbit.again == 0) & (orbit.end > LEAF) & (orbit.whole.exponents.x != ZERO_EXPONENT);
    if ((POWER > 2) | (o->m != 0) | !is_linear | !is_period)
        return 0;
    Wide a = {orbit.whole.series[0], orbit.whole.exponents.x}, b = {orbit.whole.b, orbit.whole.exponents.y};
    Wide wide_k = product(a, sum(product(sum(a, b), o->c), point_at(orbit.end REFERENCE_ARGUMENTS)));
    Wide wide_v = product(a, o->z);
    if ((abs(wide_k.e) > 30) | (wide_v.e > 20))
        return 0;

    real2 k = plain(wide_k), v = plain(wide_v);
    real bound = POWER_OF_TWO(min(bounds.x + 2 * a.e - 1, 60));
    uint most = min((uint)PERIODS, (frame->limit - (uint)o->n) / orbit.end), taken = 0;
    for (; taken < most && norm_of(v) < bound; taken++) {
        WITH_DISTANCE(derive(o, wide(v, 0), product(sum(a, b), o->step));)
        v = multiply_add(v, v, k);
    }
    if (taken > 0)
        o->z = quotient(wide(v, 0), a);
    o->n += taken * orbit.end;
    return taken;
}

// Marks the pixel as inside if it has been in exactly this state before. Call it whenever the pixel has gone
// back to an earlier point of the reference.
INLINE void look_for_cycle(Orbit *o)
{
    Seen now = {o->z.w.x, o->z.w.y, o->z.e, o->m != 0, 32 - clz((uint)o->n)};
    o->inside = !o->escaped & (now.x == o->seen.x) & (now.y == o->seen.y) &
                (now.exponent == o->seen.exponent) & (now.has_wrapped == o->seen.has_wrapped);
    if (now.count_bits > o->seen.count_bits)
        o->seen = now;
}

// Ends a stuck pixel if it has escaped or is in a cycle, and otherwise moves it on by at least one step.
// Returns the work done.
INLINE uint unstick(Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    Wide point = point_at(o->m REFERENCE_ARGUMENTS), whole = sum(point, o->z);
    real norm = norm_of(plain(whole));
    o->norm = POWER == 2 ? norm : norm_of(plain((Wide){whole.w, whole.e - NORM_SHIFT / 2}));
    WITH_DISTANCE(o->last = whole;)
    o->escaped = norm > frame->bailout;

    // The pixel rebases if its whole value is nearer to 0 than to Z.
    bool is_nearer = norm_of(plain((Wide){whole.w, whole.e - o->z.e})) < norm_of(o->z.w), was_on_centre = o->on_centre;
    if (POWER > 2)
        is_nearer |= should_rebase(norm, plain(point));
    if (is_nearer | (o->m == 0) | ((o->m == orbit.end) & (orbit.again == 0))) {
        o->z = whole;
        o->m = o->on_centre = 0;
        point = (Wide){(real2)0, ZERO_EXPONENT};
        look_for_cycle(o);
    } else if (o->m == orbit.end) {
        o->m = orbit.again;
        look_for_cycle(o);
        o->inside |= JULIA && !o->escaped && o->z.e < orbit.merged;
    }
    if (o->escaped | o->inside)
        return CAREFUL_WORK;

    uint periods = was_on_centre ? 0 : take_periods(o, frame REFERENCE_ARGUMENTS);
    if (periods == 0) {
        WITH_DISTANCE(derive(o, whole, o->step);)
        o->z = sum(product(offset_factor(point, o->z), o->z), o->c);
        o->m++;
        o->n++;
    }
    return CAREFUL_WORK + periods;
}

// Iterates until the `budget` is spent or the pixel ends. Returns the work done, counted in plain steps.
INLINE uint advance(Orbit *o, const Frame *frame, uint budget REFERENCE_PARAMETERS)
{
    uint work = 0;
    o->escaped = false;
    uint3 of_zero = (uint3)(orbit.first, orbit.end, orbit.again);
    while (work < budget && o->n < frame->limit && !o->escaped && !o->inside) {
        if (JULIA) {
            orbit.first = o->on_centre ? 0 : of_zero.x;
            orbit.end = o->on_centre ? orbit.centre_end : of_zero.y;
            orbit.again = o->on_centre ? orbit.centre_again : of_zero.z;
        }
        bool is_stuck = o->m == 0;
        for (int moves = 0; moves < MOVES && !is_stuck; moves++) {
            bool skips = may_skip(o, frame REFERENCE_ARGUMENTS);
            for (int taken = 0; taken < RUN && skips; taken++) {
                skip(o, frame REFERENCE_ARGUMENTS);
                work += SKIP_WORK;
                skips = may_skip(o, frame REFERENCE_ARGUMENTS);
            }
            if (!skips) {
                uint before = o->m;
                is_stuck = take_blocks(o, frame REFERENCE_ARGUMENTS);
                work += o->m - before;
            }
        }
        if (is_stuck & (o->n < frame->limit))
            work += unstick(o, frame REFERENCE_ARGUMENTS);
    }
    return work;
}
