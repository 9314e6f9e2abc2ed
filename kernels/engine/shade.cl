// From the field to pixels: the palette, slope shading, and averaging in linear light.

#include "field.cl"
#include "colour.h"

typedef struct {
    ushort light[256]; // By sRGB byte.
    uchar byte[4096];  // By light / 16.
} Srgb;

// A neighbour's place and height as seen from `here`; here itself if it has none.
float3 towards(global const Cell *cells, uint2 size, uint x, uint y, int dx, int dy, Cell here, uint limit)
{
    if (x + dx >= size.x || y + dy >= size.y)
        return 0;
    Cell cell = cells[(y + dy) * size.x + x + dx];
    if (cell.count >= limit)
        return 0;
    float rise = (int)(cell.count - here.count) + (cell.fraction - here.fraction);
    return (float3)(dx + cell.dx - here.dx, dy + cell.dy - here.dy, rise);
}

uchar4 shade(global const Cell *cells, uint2 size, uint x, uint y, const Colouring *colouring,
             global const uchar4 *palette, uint relief)
{
    Cell here = cells[y * size.x + x];
    uchar4 colour = colour_of(value_of(here, colouring), colouring, palette);
    if (!relief || here.count >= colouring->limit)
        return colour;

    // Counts are heights, exaggerated 50 times and lit from the top left.
#define TOWARDS(dx, dy) towards(cells, size, x, y, dx, dy, here, colouring->limit)
    float3 normal = cross(TOWARDS(1, 0) - TOWARDS(-1, 0), TOWARDS(0, 1) - TOWARDS(0, -1));
    normal.z *= 0.02f;
    float light = 1 - 0.3f * (normal.x + normal.y) / (sqrt(dot(normal, normal)) + 1e-12f);
    return (uchar4)(convert_uchar3_sat(convert_float3(colour.xyz) * light), 255);
}

#define SHADE_PARAMETERS                                                                      \
    uint2 size, Colouring colouring, global const uchar4 *palette, uint relief, global const Cell *cells, \
        global const Srgb *srgb, global uint4 *sums, uint samples
#define THIS_PIXEL                                                     \
    uint x = get_global_id(0), y = get_global_id(1), pixel = y * size.x + x; \
    if (x >= size.x || y >= size.y)                                    \
        return;
#define SHOWN (samples > 1 ? mean(sums[pixel], samples, srgb) : shade(cells, size, x, y, &colouring, palette, relief))

uchar4 mean(uint4 sum, uint samples, global const Srgb *srgb)
{
    uint4 light = sum / (16 * samples);
    return (uchar4)(srgb->byte[light.x], srgb->byte[light.y], srgb->byte[light.z], 255);
}

// Adds the field to the `samples` already in `sums`.
kernel void accumulate(SHADE_PARAMETERS)
{
    THIS_PIXEL
    uchar4 colour = shade(cells, size, x, y, &colouring, palette, relief);
    uint4 light = (uint4)(srgb->light[colour.x], srgb->light[colour.y], srgb->light[colour.z], 0);
    sums[pixel] = samples ? sums[pixel] + light : light;
}

kernel void shade_image(SHADE_PARAMETERS, write_only image2d_t image)
{
    THIS_PIXEL
    write_colour(image, x, y, SHOWN);
}

// Colours or, without a palette, values for the host to colour.
kernel void shade_buffer(SHADE_PARAMETERS, global uint *buffer)
{
    THIS_PIXEL
    buffer[pixel] = palette ? as_uint(SHOWN) : value_of(cells[pixel], &colouring);
}
