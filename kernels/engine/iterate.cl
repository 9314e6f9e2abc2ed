// Iteration: a slice of work on a list of pixels.
//
// The formula is a header that gives an Orbit and a State, with begin, resume, advance and suspend.
// With DISTANCE, it also follows how much z changes over one pixel, and gives outward_of.

#pragma OPENCL FP_CONTRACT OFF

#include "frame.h"
#include "field.h"
#include "mapping.h"
#include "wide.h"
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

Cell cell_of(Orbit *o, const Frame *frame, floats *fractions, int lane)
{
    if (!LANE(WHOLE, o->escaped, lane))
        return (Cell){INSIDE, 0, 0, 0};
    Cell cell = {LANE(counter, o->n, lane), LANE(float, *fractions, lane), 0, 0};
#if DISTANCE
    // The distance is |z| ln|z| / |derivative|, and z / derivative points away from the set. A
    // derivative that has overflowed belongs to a point that all but touches it.
    Wide ratio = outward_of(o, lane);
    float2 outward = convert_float2(ratio.w);
    float size = length(outward);
    bool is_known = size > 0.5f && size < 4;
    float distance = size * 0.5f * log((float)LANE(real, o->norm, lane)) * exp2((float)clamp(ratio.e, -110, 100));
    outward = is_known ? to_pixels(frame, outward / size) : (float2)0;
    cell.distance = is_known ? clamp(distance, 1e-30f, 1e30f) : 1e-30f;
    cell.out_x = outward.x;
    cell.out_y = outward.y;
#endif
    return cell;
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
            Cell cell = cell_of(&o, &frame, &fractions, lane);
            cell.dx = offsets[lane].x;
            cell.dy = offsets[lane].y;
            cells[pixel] = cell;
        }
    }
    if (item % SAMPLE_EVERY == 0)
        atomic_add(&tally[1], work);
}
