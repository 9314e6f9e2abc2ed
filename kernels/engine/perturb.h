// Deep zoom: a pixel iterates only its offset z from a reference orbit Z, z <- (2Z + z)z + c.
//
// While z is small, whole runs of steps are linear, and are skipped with a table. There, and
// wherever a plain number could underflow, values carry an exponent of their own. The other steps
// run in plain arithmetic. docs/deep-zoom.md has the mathematics.

#include "reference.h"

#define RUN 64 // Plain steps, skips or periods before the lanes of a group meet again.
#define PLAIN_EXPONENT (DOUBLE ? -400 : -46)  // A larger z survives a plain step.
#define SAFE_EXPONENT (DOUBLE ? -900 : -100) // With a larger c, whatever underflows does not matter.

typedef struct {
    real2 z, seen;
    int exponent, seen_exponent;
    uint m, seen_m;
    WITH_DISTANCE(Wide derivative;)
} State;

typedef struct {
    Wide c, z, seen;
    uint m, seen_m; // Indices into the reference.
    WITH_DISTANCE(Wide step; Wide derivative; real2 last;)
    real norm;
    counter n;
    WHOLE escaped, inside;
} Orbit;

void begin(Orbit *o, const Frame *frame, float right, float down)
{
    o->c = wide(offset_at(frame, right, down), frame->exponent);
    o->z = o->seen = (Wide){(real2)0, ZERO_EXPONENT};
    WITH_DISTANCE(o->step = wide((real2)(frame->step[0], 0), frame->exponent); o->derivative = o->z;)
    o->m = o->seen_m = o->n = 0;
    o->inside = false;
}

void resume(Orbit *o, int lane, State state)
{
    o->z = (Wide){state.z, state.exponent};
    o->seen = (Wide){state.seen, state.seen_exponent};
    o->m = state.m;
    o->seen_m = state.seen_m;
    WITH_DISTANCE(o->derivative = state.derivative;)
}

State suspend(Orbit *o, int lane)
{
    return (State){o->z.w, o->seen.w, o->z.e, o->seen.e, o->m, o->seen_m, WITH_DISTANCE(o->derivative)};
}

#if DISTANCE
// Takes the derivative through a step from the whole value w: d <- 2wd + `added`.
void derive(Orbit *o, Wide w, Wide added)
{
    w.e++;
    o->derivative = sum(product(w, o->derivative), added);
}

// The whole value / its derivative, once it has escaped.
Wide outward_of(Orbit *o, int lane)
{
    return quotient(wide(o->last, 0), o->derivative);
}
#endif

bool is_plain(const Orbit *o)
{
    return (o->z.e >= PLAIN_EXPONENT) | (o->c.e >= SAFE_EXPONENT);
}

// Near a minibrot, a period from Z = 0 is z <- A(z^2 + c) + Bc + Z. With v = Az that is v <- v^2 + k,
// which reads no memory. Returns the periods taken.
uint take_periods(Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    int2 bounds = orbit.whole.bounds;
    bool holds = (o->c.e < min(bounds.y, bounds.x - 2)) & (2 * o->z.e + 6 < bounds.x);
    if ((o->m != 0) | (orbit.again != 0) | !holds | (orbit.end <= LEAF) | (orbit.whole.exponents.x == ZERO_EXPONENT))
        return 0;
    Wide a = {orbit.whole.a, orbit.whole.exponents.x}, b = {orbit.whole.b, orbit.whole.exponents.y};
    Wide wide_k = product(a, sum(product(sum(a, b), o->c), point_at(orbit.end REFERENCE_ARGUMENTS)));
    Wide wide_v = product(a, o->z);
    if ((abs(wide_k.e) > 30) | (wide_v.e > 20))
        return 0;

    real2 k = plain(wide_k), v = plain(wide_v);
    real bound = POWER_OF_TWO(min(bounds.x + 2 * a.e - 1, 60));
    uint most = min((uint)RUN, (frame->limit - (uint)o->n) / orbit.end), taken = 0;
    for (; taken < most && norm_of(v) < bound; taken++) {
        WITH_DISTANCE(derive(o, wide(v, 0), product(sum(a, b), o->step));)
        v = multiply_add(v, v, k);
    }
    if (taken > 0)
        o->z = quotient(wide(v, 0), a);
    o->n += taken * orbit.end;
    return taken;
}

// Takes the longest skip that holds, if any does.
bool skip(Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    uint first = o->m / LEAF, leaves = 1, to_end = orbit.end - o->m, to_limit = frame->limit - o->n;
    if (o->m % LEAF != 1 || to_end == 0)
        return false;
#define HOLDS(run, leaves) (all((int2)(o->z.e, o->c.e) < (run)->bounds) & (min(leaves, (to_end + LEAF - 1) / LEAF) <= to_limit / LEAF))

    global const Block *block = BLOCK(first);
    global const Skip *run = &block->skips[0];
    if ((is_plain(o) & (o->z.e >= block->leave)) || !HOLDS(run, 1u))
        return false;
    while ((first & leaves) == 0 && leaves <= (to_end - 1) / LEAF) {
        global const Skip *longer = &BLOCK(first + leaves - 1)->skips[1];
        if (!HOLDS(longer, 2 * leaves))
            break;
        run = longer;
        leaves *= 2;
    }
    Wide a = {run->a, run->exponents.x}, b = {run->b, run->exponents.y};
    o->z = sum(product(a, o->z), product(b, o->c));
    WITH_DISTANCE(o->derivative = sum(product(a, o->derivative), product(b, o->step));)
    uint length = leaves > to_end / LEAF ? to_end : leaves * LEAF;
    o->m += length;
    o->n += length;
    return true;
}

// Takes plain steps, until one needs more care or a skip may hold. Returns the steps taken.
uint run_plainly(Orbit *o, const Frame *frame REFERENCE_PARAMETERS)
{
    real2 c = plain(o->c), z = plain(o->z);
    real least = o->c.e >= SAFE_EXPONENT ? 0 : POWER_OF_TWO(2 * PLAIN_EXPONENT);
    uint m = o->m, most = frame->limit - o->n, taken = 0;
    while (taken < min((uint)RUN, most)) {
        if (m == 0) {
            WITH_DISTANCE(derive(o, wide(z, 0), o->step);)
            z = multiply_add(z, z, c);
            m = 1;
            taken++;
        }
        // A block is fetched whole, so that its steps wait for memory once and not eight times.
        global const Block *block = BLOCK((m - 1) / LEAF);
#if UNROLLED
        real2 points[LEAF];
        UNROLL for (int k = 0; k < LEAF; k++) points[k] = block->z[k];
#else
        global const real2 *points = block->z;
#endif
        uint first = (m - 1) % LEAF, last = first + min(LEAF - first, most - taken), at = first;
        if ((taken > 0) & (first == 0) & (EXPONENT_OF(max(fabs(z.x), fabs(z.y))) < block->leave))
            break;

        real2 whole;
        real whole_norm, offset_norm;
        UNROLL for (uint k = UNROLLED ? 0 : first; k < LEAF; k++) {
            if (k < first)
                continue;
            whole = points[k] + z;
            whole_norm = norm_of(whole), offset_norm = norm_of(z);
            if ((k >= last) | (whole_norm > frame->bailout) | (whole_norm < offset_norm) | (offset_norm < least))
                break;
            WITH_DISTANCE(derive(o, wide(whole, 0), o->step);)
            z = multiply_add(FMA(points[k], (real2)2, z), z, c);
            at = k + 1;
        }
        m += at - first;
        taken += at - first;
        if (at < LEAF) {
            if ((at == last) | (whole_norm > frame->bailout) | (min(whole_norm, offset_norm) < least))
                break;
            // Rebase: Z0 = 0 is now nearer than Z.
            z = whole;
            m = 0;
        }
    }
    if (taken > 0) {
        o->z = wide(z, 0);
        o->m = m;
        o->n += taken;
    }
    return taken;
}

// Tests for escape, rebases, and looks for a cycle.
void settle(Orbit *o, const Frame *frame, uint earlier_n REFERENCE_PARAMETERS)
{
    Wide whole = sum(point_at(o->m REFERENCE_ARGUMENTS), o->z);
    o->norm = norm_of(plain(whole));
    WITH_DISTANCE(o->last = plain(whole);)
    o->escaped = o->norm > frame->bailout;

    bool nearer = norm_of(plain((Wide){whole.w, whole.e - o->z.e})) < norm_of(o->z.w);
    if (nearer | ((o->m == orbit.end) & (orbit.again == 0))) {
        o->z = whole;
        o->m = 0;
    }
    o->m = o->m == orbit.end ? orbit.again : o->m;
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
        uint earlier_n = o->n, cost = take_periods(o, frame REFERENCE_ARGUMENTS);
        for (bool goes_on = cost == 0; goes_on && cost < 6 * RUN; cost += goes_on ? 6 : 0)
            goes_on = skip(o, frame REFERENCE_ARGUMENTS);
        if (cost == 0 && is_plain(o))
            cost = run_plainly(o, frame REFERENCE_ARGUMENTS);
        if (cost == 0) {
            Wide twice = point_at(o->m REFERENCE_ARGUMENTS);
            WITH_DISTANCE(derive(o, sum(twice, o->z), o->step);)
            twice.e++;
            o->z = sum(product(sum(twice, o->z), o->z), o->c);
            o->m++;
            o->n++;
        }
        settle(o, frame, earlier_n REFERENCE_ARGUMENTS);
        work += 7 + cost;
    }
    return work;
}
