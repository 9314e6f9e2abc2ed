// Geometry: from a place in the picture, `right` and `down` of its centre, to the plane.

// The steps along the real and the imaginary axis that lead there.
void steps_to(const Frame *frame, floats right, floats down, reals *re, reals *im)
{
    reals x = CONVERT(REAL, right), y = CONVERT(REAL, down * frame->down);
    *re = FMA(x, (reals)frame->turn[0], -y * frame->turn[1]);
    *im = FMA(x, (reals)frame->turn[1], y * frame->turn[0]);
}

// The other way: from a direction in the plane to one in the picture.
float2 to_pixels(const Frame *frame, float2 steps)
{
    float cosine = frame->turn[0], sine = frame->turn[1];
    return (float2)(steps.x * cosine + steps.y * sine, (steps.y * cosine - steps.x * sine) * frame->down);
}

#if PERTURBED

// The offset from the reference orbit's point, divided by 2^exponent.
real2 offset_at(const Frame *frame, float right, float down)
{
    real re, im;
    steps_to(frame, right, down, &re, &im);
    return FMA((real2)(re, im), (real2)frame->step[0], (real2)(frame->re[0], frame->im[0]));
}

#else

// centre + steps * step, rounded only once, so that a point does not depend on the view's centre.
// That takes a true fma, however slow it is.
reals coordinate(const real *centre, const real *step, reals steps)
{
    reals product = steps * step[0];
    reals sum = centre[0] + product, taken = sum - centre[0];
    reals lost = (centre[0] - (sum - taken)) + (product - taken) + fma(steps, (reals)step[0], -product);
    return sum + (lost + fma(steps, (reals)step[1], (reals)centre[1]));
}

void point_at(const Frame *frame, floats right, floats down, reals *re, reals *im)
{
    steps_to(frame, right, down, re, im);
    *re = coordinate(frame->re, frame->step, *re);
    *im = coordinate(frame->im, frame->step, *im);
}

#endif
