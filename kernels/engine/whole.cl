// All three stages in one launch, for a view that is cheap enough to need no slices.

#include "iterate.cl"
#include "colour.h"

// Iterates this work item's pixels to the limit. For each, `output` sees its x, y, pixel and cell.
#define FOR_EACH_FINISHED_PIXEL(output)                                          \
    uint left = get_global_id(0) * LANES, y = get_global_id(1);                  \
    if (left >= frame.width || y >= frame.height)                                \
        return;                                                                  \
    floats right;                                                                \
    for (int lane = 0; lane < LANES; lane++)                                     \
        LANE(float, right, lane) = left + lane - frame.middle_x;                 \
    Orbit o;                                                                     \
    begin(&o, &frame, right, (floats)(y - frame.middle_y), 1);                   \
    advance(&o, &frame, frame.limit);                                            \
    floats fractions = fractions_of(&o, &frame);                                 \
    UNROLL for (int lane = 0; lane < LANES && left + lane < frame.width; lane++) { \
        uint x = left + lane, pixel = y * frame.width + x;                       \
        Cell cell = cell_of(&o, &frame, &fractions, lane);                       \
        output;                                                                  \
    }

// One launch from the view to the shared texture. The cells are kept, so that new colours iterate nothing.
kernel void whole_image(Frame frame, Colouring colouring, global const uchar4 *palette, global Cell *cells,
                        write_only image2d_t image)
{
    FOR_EACH_FINISHED_PIXEL(cells[pixel] = cell;
                            write_colour(image, x, y, colour_of(value_of(cell, &colouring), &colouring, palette)))
}

// The same into a buffer: colours or, without a palette, values for the host to colour. Without a
// buffer it only fills the cells, for colours that depend on a pixel's neighbours.
kernel void whole_buffer(Frame frame, Colouring colouring, global const uchar4 *palette, global Cell *cells,
                         global uint *buffer)
{
    FOR_EACH_FINISHED_PIXEL(cells[pixel] = cell; uint value = value_of(cell, &colouring);
                            if (buffer) buffer[pixel] = palette ? as_uint(colour_of(value, &colouring, palette)) : value)
}

// Counts alone: the same job as the plain kernel's.
kernel void tuned(Frame frame, global uint *counts)
{
    FOR_EACH_FINISHED_PIXEL(counts[pixel] = min(cell.count, frame.limit))
}
