// The tuned iteration of the formula, in ordinary numbers.
//
// A step of z^2 + c is three or four instructions, and a test for escape would add half as much again. So
// steps are taken in unrolled blocks, with one test at the end. That is enough, because a point beyond the
// radius never comes back. A block in which the point escapes is undone, and shorter blocks then find the
// exact step.
//
// With SHORTCUTS, points that cannot escape stop early: those in the main cardioid and the largest
// bulb, and those whose z repeats exactly.

#define REFERENCE_PARAMETERS
#define REFERENCE_ARGUMENTS

// One unfinished pixel, between launches.
typedef struct {
    real x, y, seen_x, seen_y;
    WITH_DISTANCE(real dx; real dy;)
} __attribute__((aligned(16))) State;

// LANES pixels at work.
typedef struct {
    reals cx, cy, x, y;
    reals seen_x, seen_y; // An earlier z, renewed whenever n doubles (Brent's method).
    reals norm;           // |z|^2 on escape.
    WITH_DISTANCE(reals dx; reals dy;) // The derivative.
    WITH_DISTANCE(real step;)          // How much c changes from this sample to the next.
    counters n, stop; // The steps taken, and the count that no block may pass.
    masks escaped, inside;
} Orbit;

// Starts the samples that lie `right` and `down` of the centre.
// Neighbouring samples are `spacing` pixels apart.
void begin(Orbit *o, const Frame *frame, floats right, floats down, float spacing)
{
#if JULIA
    point_at(frame, right, down, &o->x, &o->y);
    o->cx = frame->seed[0];
    o->cy = frame->seed[1];
    WITH_DISTANCE(o->dx = spacing * frame->step[0]; o->dy = 0; o->step = 0;)
#else
    point_at(frame, right, down, &o->cx, &o->cy);
    o->x = o->y = 0;
    WITH_DISTANCE(o->dx = o->dy = 0; o->step = spacing * frame->step[0];)
#endif
    o->seen_x = o->x;
    o->seen_y = o->y;
    o->n = 0;
    o->inside = SHORTCUTS ? in_main_body(o->cx, o->cy) : (masks)0;
}

void resume(Orbit *o, int lane, State state)
{
    LANE(real, o->x, lane) = state.x;
    LANE(real, o->y, lane) = state.y;
    LANE(real, o->seen_x, lane) = state.seen_x;
    LANE(real, o->seen_y, lane) = state.seen_y;
    WITH_DISTANCE(LANE(real, o->dx, lane) = state.dx; LANE(real, o->dy, lane) = state.dy;)
}

State suspend(Orbit *o, int lane)
{
    State state = {LANE(real, o->x, lane), LANE(real, o->y, lane),
                   LANE(real, o->seen_x, lane), LANE(real, o->seen_y, lane)};
    WITH_DISTANCE(state.dx = LANE(real, o->dx, lane); state.dy = LANE(real, o->dy, lane);)
    return state;
}

#if DISTANCE
// z divided by its derivative, for a pixel that has escaped.
Wide outward_of(Orbit *o, int lane)
{
    return quotient(wide((real2)(LANE(real, o->x, lane), LANE(real, o->y, lane)), 0),
                    wide((real2)(LANE(real, o->dx, lane), LANE(real, o->dy, lane)), 0));
}
#endif

// Takes blocks of `length` steps until the next one would pass `until` or `stop`. If a lane escapes within a
// block, that block is undone, and `stop` becomes one step less than its end. Only shorter blocks then fit.
#define BLOCKS(length, until)                                                          \
    {                                                                                  \
        counters last = min(o->stop, (counters)(until));                               \
        masks going = o->n + length <= last;                                           \
        while (ANY(going)) {                                                           \
            reals x = o->x, y = o->y;                                                  \
            WITH_DISTANCE(reals dx = o->dx; reals dy = o->dy;)                         \
            UNROLL for (int pair = 0; pair < length / 2; pair++) TWO_STEPS             \
            if (length % 2)                                                            \
                STEP                                                                   \
            masks held = FMA(x, x, y * y) <= frame->bailout; /* NaN is not. */         \
            o->stop = going && !held ? o->n + (length - 1) : o->stop;                  \
            going = going && held;                                                     \
            o->x = going ? x : o->x;                                                   \
            o->y = going ? y : o->y;                                                   \
            WITH_DISTANCE(o->dx = going ? dx : o->dx; o->dy = going ? dy : o->dy;)     \
            o->n = going ? o->n + length : o->n;                                       \
            if (SHORTCUTS && length >= 64)                                             \
                going = look_for_cycle(o, going, length);                              \
            going = going && o->n + length <= last;                                    \
        }                                                                              \
    }

// Stops the lanes whose z has been seen before, and returns the others.
masks look_for_cycle(Orbit *o, masks going, uint length)
{
    masks cycle = going & (o->x == o->seen_x) & (o->y == o->seen_y);
    o->inside |= cycle;
    o->stop = cycle ? o->n : o->stop;
    masks doubled = (o->n ^ (o->n - length)) > o->n - length;
    o->seen_x = doubled ? o->x : o->seen_x;
    o->seen_y = doubled ? o->y : o->seen_y;
    return going & !cycle;
}

// Takes up to `budget` steps in each lane, and returns the first lane's work.
INLINE uint advance(Orbit *o, const Frame *frame, uint budget)
{
    counters start = o->n;
    counters goal = o->inside ? start : start + min((counter)frame->limit - start, (counters)budget);
    o->stop = goal;

    // Most points escape early, so the blocks start short and then grow.
    // They shrink again to close in on the last step.
    BLOCKS(4, 16)
    if (ANY(o->n + 4 <= o->stop)) {
        BLOCKS(16, 128)
        BLOCKS(64, 1024)
        BLOCKS(256, UINT_MAX)
        BLOCKS(64, UINT_MAX)
        BLOCKS(16, UINT_MAX)
        BLOCKS(4, UINT_MAX)
    }
    BLOCKS(1, UINT_MAX)

    // A lane that has not reached its goal, and is not inside, stands just before the step that escapes.
    o->escaped = o->n < goal && !o->inside;
    masks steps_out = o->escaped;
    reals x = o->x, y = o->y;
    WITH_DISTANCE(reals dx = o->dx; reals dy = o->dy;)
    STEP
#if JULIA
    // A pixel of a Julia set may start beyond the radius, and then takes no step at all.
    steps_out = steps_out && FMA(o->x, o->x, o->y * o->y) <= frame->bailout;
    x = steps_out ? x : o->x;
    y = steps_out ? y : o->y;
#endif
#if DISTANCE
    o->x = steps_out ? x : o->x;
    o->y = steps_out ? y : o->y;
    o->dx = steps_out ? dx : o->dx;
    o->dy = steps_out ? dy : o->dy;
#endif
    x *= NORM_SCALE;
    y *= NORM_SCALE;
    o->norm = FMA(x, x, y * y);
    o->n = steps_out ? o->n + 1 : o->n;
    return LANE(counter, o->n, 0) - LANE(counter, start, 0);
}
