// Iteration: a slice of work on a list of pixels.
//
// The formula is a header that gives an Orbit and a State, with begin, resume, advance and suspend.

#pragma OPENCL FP_CONTRACT OFF

#include "frame.h"
#include "field.h"
#include "mapping.h"
#if PERTURBED
#include "perturb.h"
#else
#include "direct.h"
#endif

// How far beyond the last whole step the orbits crossed the escape radius, from 0 to 1.
floats fractions_of(const Orbit *o, const Frame *frame)
{
    floats beyond = native_log2(CONVERT(float, o->norm)) * native_recip((float)frame->log2_bailout);
    return fmin(fmax(1 - native_log2(beyond), 0.0f), 1.0f);
}

Cell cell_of(Orbit *o, floats *fractions, int lane)
{
    if (LANE(WHOLE, o->escaped, lane))
        return (Cell){LANE(counter, o->n, lane), LANE(float, *fractions, lane), 0, 0};
    return (Cell){INSIDE, 0, 0, 0};
}

// Records a lane's progress, and returns it.
uint keep(Orbit *o, int lane, uint pixel, global uint *progress, global State *states)
{
    if (LANE(WHOLE, o->escaped, lane) || LANE(WHOLE, o->inside, lane))
        return progress[pixel] = DONE;
    states[pixel] = suspend(o, lane);
    return progress[pixel] = LANE(counter, o->n, lane);
}

// Gives `budget` steps to each of `count` pixels in `list`, from `first`. Every SAMPLE_EVERY-th
// work item adds what it used to `tally`, from which the host sizes the next slice.
kernel void iterate(Frame frame, global const uint *list, uint first, uint count, uint budget,
                    global const float2 *jitter, global Cell *cells, global uint *progress,
                    global State *states, global uint *tally REFERENCE_PARAMETERS)
{
    uint item = get_global_id(1) * get_global_size(0) + get_global_id(0);
    if (item * LANES >= count)
        return;
    int lanes = min((uint)LANES, count - item * LANES);
    list += first + item * LANES;

    floats right, down;
    float2 offsets[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint pixel = list[min(lane, lanes - 1)], y = pixel / frame.width, x = pixel - y * frame.width;
        y += frame.top;
        offsets[lane] = jitter ? jitter[y % JITTER_TILE * JITTER_TILE + x % JITTER_TILE] : (float2)0;
        LANE(float, right, lane) = x - frame.middle_x + offsets[lane].x;
        LANE(float, down, lane) = y - frame.middle_y + offsets[lane].y;
    }
    Orbit o;
    begin(&o, &frame, right, down);
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint pixel = list[min(lane, lanes - 1)];
        if ((LANE(counter, o.n, lane) = progress[pixel]))
            resume(&o, lane, states[pixel]);
    }

    uint work = advance(&o, &frame, budget REFERENCE_ARGUMENTS);

    floats fractions = fractions_of(&o, &frame);
    UNROLL for (int lane = 0; lane < lanes; lane++) {
        uint pixel = list[lane], steps = keep(&o, lane, pixel, progress, states);
        // An unfinished pixel goes on showing its stand-in, until that is plainly wrong.
        if (steps >= frame.limit || (steps > 1000 && steps / 4 > cells[pixel].count)) {
            Cell cell = cell_of(&o, &fractions, lane);
            cell.dx = offsets[lane].x;
            cell.dy = offsets[lane].y;
            cells[pixel] = cell;
        }
    }
    if (item % SAMPLE_EVERY == 0)
        atomic_add(&tally[1], work);
}
