// The textbook kernel: one work item a pixel, one test a step. The benchmark's baseline.

#include "frame.h"

uint count_at(const Frame *frame, uint column, uint row)
{
    real cx = frame->re[0] + (column - frame->middle_x) * frame->step[0];
    real cy = frame->im[0] + (row - frame->middle_y) * frame->down * frame->step[0];

    real x = 0, y = 0;
    uint n = 0;
    while (n < frame->limit && x * x + y * y <= frame->bailout) {
        real next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
        n++;
    }
    return n;
}

kernel void plain(Frame frame, global uint *counts)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < frame.width && y < frame.height)
        counts[y * frame.width + x] = count_at(&frame, x, y);
}

// A grid of fixed size that strides over a picture of any size.
kernel void grid_stride(Frame frame, global uint *counts)
{
    for (uint y = get_global_id(1); y < frame.height; y += get_global_size(1))
        for (uint x = get_global_id(0); x < frame.width; x += get_global_size(0))
            counts[y * frame.width + x] = count_at(&frame, x, y);
}
