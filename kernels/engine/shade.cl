// From the field to pixels: the palette, slope shading, and averaging in linear light.

#include "field.cl"
#include "colour.h"
#include "slope.h"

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

float squared_run(float3 a, float3 b)
{
    return a.x * a.x + a.y * a.y + b.x * b.x + b.y * b.y;
}

// In an unfinished picture, whole blocks of pixels show one sample. So this looks farther, up to
// `reach`, until it finds others.
Around look_around(global const Cell *cells, uint2 size, uint x, uint y, Cell here, uint limit, uint reach)
{
#define TOWARDS(dx, dy) towards(cells, size, x, y, dx, dy, here, limit)
    Around around = {TOWARDS(1, 0), TOWARDS(-1, 0), TOWARDS(0, 1), TOWARDS(0, -1)};
    for (int far = 2; far <= reach && squared_run(around.right, around.left) < 0.01f; far *= 2)
        around.right = TOWARDS(far, 0), around.left = TOWARDS(-far, 0);
    for (int far = 2; far <= reach && squared_run(around.below, around.above) < 0.01f; far *= 2)
        around.below = TOWARDS(0, far), around.above = TOWARDS(0, -far);
    return around;
}

// What the host needs to colour a pixel, without relief.
uint value_at(global const Cell *cells, uint2 size, uint x, uint y, const Colouring *colouring, uint reach)
{
    Cell here = cells[y * size.x + x];
    if (here.count >= colouring->limit || colouring->adaptation == 0)
        return value_of(here, colouring);
    Around around = look_around(cells, size, x, y, here, colouring->limit, reach);
    return adapted_value_of(here, slope_of(here, &around).steepness, colouring);
}

uchar4 shade(global const Cell *cells, uint2 size, uint x, uint y, const Colouring *colouring,
             global const uchar4 *palette, uint reach)
{
    Cell here = cells[y * size.x + x];
    bool adapts = colouring->adaptation > 0;
    if (here.count >= colouring->limit || !(adapts || colouring->relief != FLAT || DISTANCE))
        return colour_of(value_of(here, colouring), colouring, palette);

    Around around = look_around(cells, size, x, y, here, colouring->limit, reach);
    Slope slope = slope_of(here, &around);
    uchar4 flat = adapts ? adapted_colour_of(adapted_value_of(here, slope.steepness, colouring), palette)
                         : colour_of(value_of(here, colouring), colouring, palette);
    if (colouring->relief == FLAT && !DISTANCE)
        return flat;

    float3 colour = convert_float3(flat.xyz);
    if (colouring->relief != FLAT)
        colour = colouring->relief == SOFT ? soft_relief(colour, slope, colouring) : classic_relief(colour, &around, colouring);
#if DISTANCE
    colour *= 1 - 0.75f / (1 + 20 * here.distance); // An outline, however thin the filament is.
#endif
    return (uchar4)(convert_uchar3_sat(colour), 255);
}

#define SHADE_PARAMETERS                                                                      \
    uint2 size, Colouring colouring, global const uchar4 *palette, uint reach, global const Cell *cells, \
        global const Srgb *srgb, global uint4 *sums, uint samples
#define THIS_PIXEL                                                     \
    uint x = get_global_id(0), y = get_global_id(1), pixel = y * size.x + x; \
    if (x >= size.x || y >= size.y)                                    \
        return;
#define SHOWN (samples > 1 ? mean(sums[pixel], samples, srgb) : shade(cells, size, x, y, &colouring, palette, reach))

uchar4 mean(uint4 sum, uint samples, global const Srgb *srgb)
{
    uint4 light = sum / (16 * samples);
    return (uchar4)(srgb->byte[light.x], srgb->byte[light.y], srgb->byte[light.z], 255);
}

// Adds the field to the `samples` already in `sums`.
kernel void accumulate(SHADE_PARAMETERS)
{
    THIS_PIXEL
    uchar4 colour = shade(cells, size, x, y, &colouring, palette, reach);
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
    buffer[pixel] = palette ? as_uint(SHOWN) : value_at(cells, size, x, y, &colouring, reach);
}
