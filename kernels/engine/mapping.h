// Geometry: from a place in the picture, `right` and `down` of its centre, to the plane.

#if PERTURBED

// The offset from the reference orbit's point, divided by 2^exponent.
real2 offset_at(const Frame *frame, float right, float down)
{
    real2 steps = (real2)(right, down * frame->down);
    real2 offset = FMA(steps, (real2)frame->along[0], (real2)(frame->re[0], frame->im[0]));
    return FMA((real2)(-steps.y, steps.x), (real2)frame->across[0], offset);
}

#else

// Adds steps * step to the number high + low. What rounding takes from `high` is kept in `low`. This needs a
// true fma, even where that is slow.
void add_steps(reals *high, reals *low, const real *step, reals steps)
{
    reals product = steps * step[0];
    reals sum = *high + product, taken = sum - *high;
    reals lost = (*high - (sum - taken)) + (product - taken) + fma(steps, (reals)step[0], -product);
    *high = sum;
    *low = lost + fma(steps, (reals)step[1], *low);
}

// One part of a point, real or imaginary. The sum is rounded only once, so that a pan by whole pixels gives
// exactly the same points again.
reals coordinate(const Frame *frame, const real *centre, reals along, reals across)
{
    reals high = centre[0], low = centre[1];
    add_steps(&high, &low, frame->along, along);
    if (frame->across[0] != 0)
        add_steps(&high, &low, frame->across, across);
    return high + low;
}

void point_at(const Frame *frame, floats right, floats down, reals *re, reals *im)
{
    reals x = CONVERT(REAL, right), y = CONVERT(REAL, down * frame->down);
    *re = coordinate(frame, frame->re, x, -y);
    *im = coordinate(frame, frame->im, y, x);
}

#endif

// The other way: from a direction in the plane to one in the picture.
float2 to_pixels(const Frame *frame, float2 steps)
{
    float cosine = frame->along[0] / frame->step[0], sine = frame->across[0] / frame->step[0];
    return (float2)(steps.x * cosine + steps.y * sine, (steps.y * cosine - steps.x * sine) * frame->down);
}
