// From what a user's kernel wrote into a buffer to pixels.

#include "field.h"
#include "colour.h"

enum { COUNTS, BYTES, FLOATS };

uchar4 converted(global const uint *source, uint kind, uint pixel, const Colouring *colouring, global const uchar4 *palette)
{
    if (kind == BYTES)
        return as_uchar4(source[pixel]);
    if (kind == FLOATS)
        return convert_uchar4_sat_rte(255 * as_float4(vload4(pixel, source)));
    return colour_of(value_of((Cell){source[pixel], 0, 0, 0}, colouring), colouring, palette);
}

kernel void convert_image(Colouring colouring, global const uchar4 *palette, global const uint *source, uint kind,
                          write_only image2d_t image)
{
    uint x = get_global_id(0), y = get_global_id(1);
    write_colour(image, x, y, converted(source, kind, y * get_global_size(0) + x, &colouring, palette));
}

kernel void convert_buffer(Colouring colouring, global const uchar4 *palette, global const uint *source, uint kind,
                           global uchar4 *buffer)
{
    uint pixel = get_global_id(1) * get_global_size(0) + get_global_id(0);
    buffer[pixel] = converted(source, kind, pixel, &colouring, palette);
}
