// Mapping, iteration and colouring in one launch, for a view that is too cheap to need patches and passes.

#include "iterate.cl"
#include "colour.h"

// Iterates this work item's pixels to the limit.
// Then it runs `output` for each, with x, y, pixel and cell set.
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

// Goes from the view to the shared texture in one launch.
// The cells are kept, so that a change of colours needs no new iteration.
kernel void whole_image(Frame frame, Colouring colouring, global const uchar4 *palette, global Cell *cells,
                        write_only image2d_t image)
{
    FOR_EACH_FINISHED_PIXEL(cells[pixel] = cell;
                            write_colour(image, x, y, colour_of(value_of(cell, &colouring), &colouring, palette)))
}

// Like whole_image, but writes to a buffer. Without a palette, it writes values for the host to colour.
// Without a buffer, it only fills the cells: another kernel must then colour them, since the colours depend
// on neighbours.
kernel void whole_buffer(Frame frame, Colouring colouring, global const uchar4 *palette, global Cell *cells,
                         global uint *buffer)
{
    FOR_EACH_FINISHED_PIXEL(cells[pixel] = cell; uint value = value_of(cell, &colouring);
                            if (buffer) buffer[pixel] = palette ? as_uint(colour_of(value, &colouring, palette)) : value)
}

// Writes only the counts, as the plain kernel does, so that the benchmark can compare the two.
kernel void tuned(Frame frame, global uint *counts)
{
    FOR_EACH_FINISHED_PIXEL(counts[pixel] = min(cell.count, frame.limit))
}
