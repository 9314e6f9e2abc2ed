// Chooses between direct iteration and perturbation, and turns finished orbits into cells.
//
// direct.h and perturb.h have the same interface. An Orbit is a pixel at work: `begin` starts it and
// `advance` iterates it. A State is a pixel between launches: `suspend` saves it and `resume` loads it. With
// DISTANCE, an Orbit also follows its derivative, which is how much z changes from sample to sample, and
// `outward_of` reports it.

#pragma OPENCL FP_CONTRACT OFF

#include "frame.h"
#include "cell.h"
#include "mapping.h"
#include "wide.h"
#include "formula.h"
#if PERTURBED
#include "perturb.h"
#else
#include "direct.h"
#endif

// The fraction, from 0 to 1, that makes a count smooth. It is near 1 for an orbit that only just crossed the
// escape radius, and near 0 for one that went far beyond.
floats fractions_of(const Orbit *o, const Frame *frame)
{
    floats log2_norm = native_log2(CONVERT(float, o->norm));
    if (POWER > 2)
        log2_norm += NORM_SHIFT;
    floats beyond = native_log2(log2_norm * native_recip((float)frame->log2_bailout));
    return fmin(fmax(1 - (POWER == 2 ? beyond : beyond / log2((float)POWER)), 0.0f), 1.0f);
}

Cell cell_of(Orbit *o, const Frame *frame, floats *fractions, int lane)
{
    if (!LANE(WHOLE, o->escaped, lane))
        return (Cell){INSIDE};
    Cell cell = {LANE(counter, o->n, lane), LANE(float, *fractions, lane)};
#if DISTANCE
    // The distance is |z| ln|z| / |derivative|, and z / derivative points away from the set. If the
    // derivative has overflowed, the point is extremely near the set, and gets the least distance.
    Wide ratio = outward_of(o, lane);
    float2 outward = convert_float2(ratio.w);
    float size = length(outward);
    bool is_known = size > 0.5f && size < 4;
    float log_norm = log((float)LANE(real, o->norm, lane)) + NORM_SHIFT * M_LN2_F;
    float distance = size * 0.5f * log_norm * exp2((float)clamp(ratio.e, -110, 100));
    outward = is_known ? to_pixels(frame, outward / size) : (float2)0;
    cell.distance = is_known ? clamp(distance, 1e-30f, 1e30f) : 1e-30f;
    cell.out_x = outward.x;
    cell.out_y = outward.y;
#endif
    return cell;
}
