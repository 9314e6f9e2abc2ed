// From the field to pixels: the palette, slopes, and averaging in linear light.

#include "field.cl"
#include "colour.h"
#include "lanes.h"
#include "neighbours.h"
#include "slope.h"

typedef struct {
    ushort light[256]; // By sRGB byte.
    uchar byte[4096];  // By light / 16.
} Srgb;

// What the colours of LANES pixels take from their slopes.
typedef struct {
    Around around;
    uints values;
    floats light;
} Terrain;

__attribute__((always_inline)) void survey(Terrain *terrain, global const Cell *cells, uint2 size, uint x, uint y,
                                           const Colouring *colouring, uint reach)
{
    if (colouring->adaptation == 0 && colouring->relief == FLAT)
        return;
    look_around(&terrain->around, cells, size, x, y, colouring->limit, DISTANCE ? 0 : reach);
    Slopes slopes;
    fit_slopes(&slopes, &terrain->around);
#if DISTANCE
    for (int lane = 0; lane < LANES && x + lane < size.x; lane++) {
        Cell cell = cells[y * size.x + x + lane];
        LANE(float, slopes.steepness, lane) = M_LOG2E_F / max(cell.distance, 1e-9f);
        LANE(float, slopes.x, lane) = -cell.out_x;
        LANE(float, slopes.y, lane) = -cell.out_y;
    }
#endif
    terrain->values = adapted_values_of(&terrain->around.here, slopes.steepness, colouring);
    if (colouring->relief == SOFT)
        terrain->light = light_on(&slopes, colouring);
}

// What the host needs to colour a pixel, without relief.
uint value_at(Cell cell, Terrain *terrain, int lane, const Colouring *colouring)
{
    return colouring->adaptation > 0 ? LANE(uint, terrain->values, lane) : value_of(cell, colouring);
}

__attribute__((always_inline)) uchar4 shade(Cell cell, Terrain *terrain, int lane, const Colouring *colouring,
                                            global const uchar4 *palette)
{
    uint value = value_at(cell, terrain, lane, colouring);
    uchar4 flat = colouring->adaptation > 0 ? adapted_colour_of(value, colouring, palette) : colour_of(value, colouring, palette);
    if ((colouring->relief == FLAT && !DISTANCE) || value == INSIDE)
        return flat;

    float3 colour = convert_float3(flat.xyz);
    if (colouring->relief == CLASSIC)
        colour = classic_relief(colour, &terrain->around, lane, colouring);
    if (colouring->relief == SOFT)
        colour = soft_relief(colour, LANE(float, terrain->light, lane));
#if DISTANCE
    colour *= 1 - 0.75f / (1 + 20 * cell.distance); // An outline, however thin the filament is.
#endif
    return (uchar4)(convert_uchar3_sat(colour), 255);
}

uchar4 mean(uint4 sum, uint samples, global const Srgb *srgb)
{
    uint4 light = sum / (16 * samples);
    return (uchar4)(srgb->byte[light.x], srgb->byte[light.y], srgb->byte[light.z], 255);
}

#define SHADE_PARAMETERS                                                                             \
    uint2 size, Colouring colouring, global const uchar4 *palette, uint reach, global const Cell *cells, \
        global const Srgb *srgb, global uint4 *sums, uint samples

// Repeats the statement after it for this work item's pixels, with their x, y and pixel. It may use
// SHADED only if it `shades`.
#define FOR_EACH_PIXEL(shades)                                     \
    uint left = get_global_id(0) * LANES, y = get_global_id(1);    \
    if (left >= size.x || y >= size.y)                             \
        return;                                                    \
    Terrain terrain;                                               \
    if (shades)                                                    \
        survey(&terrain, cells, size, left, y, &colouring, reach); \
    for (uint lane = 0, x = left, pixel = y * size.x + x; lane < LANES && x < size.x; lane++, x++, pixel++)
#define SHADED shade(cells[pixel], &terrain, lane, &colouring, palette)
#define SHOWN (samples > 1 ? mean(sums[pixel], samples, srgb) : SHADED)

// Adds the field to the `samples` already in `sums`.
kernel void accumulate(SHADE_PARAMETERS)
{
    FOR_EACH_PIXEL(true) {
        uchar4 colour = SHADED;
        uint4 light = (uint4)(srgb->light[colour.x], srgb->light[colour.y], srgb->light[colour.z], 0);
        sums[pixel] = samples ? sums[pixel] + light : light;
    }
}

kernel void shade_image(SHADE_PARAMETERS, write_only image2d_t image)
{
    FOR_EACH_PIXEL(samples <= 1)
        write_colour(image, x, y, SHOWN);
}

// Colours or, without a palette, values for the host to colour.
kernel void shade_buffer(SHADE_PARAMETERS, global uint *buffer)
{
    FOR_EACH_PIXEL(samples <= 1 || !palette)
        buffer[pixel] = palette ? as_uint(SHOWN) : value_at(cells[pixel], &terrain, lane, &colouring);
}
