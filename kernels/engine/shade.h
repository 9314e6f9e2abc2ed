// From samples and their neighbours to colours.

#include "lanes.h"
#include "cell.h"
#include "colour.h"
#include "neighbours.h"
#include "slope.h"

// Colours are averaged in linear light.
typedef struct {
    ushort light[256]; // The light for each sRGB byte.
    uchar byte[4096];  // The sRGB byte for each light / 16.
} Srgb;

// The slopes around LANES samples, and the values and the light that follow from them.
typedef struct {
    Around around;
    Slopes slopes;
    uints values;
    floats light;
} Terrain;

bool needs_slopes(const Colouring *colouring)
{
    return colouring->adaptation != 0 || colouring->relief != FLAT || colouring->transfer.curve != NO_CURVE;
}

#if DISTANCE
// A true distance, in pixels, gives the slope without any neighbours.
INLINE void set_slope(Slopes *slopes, int lane, Cell cell)
{
    LANE(float, slopes->steepness, lane) = M_LOG2E_F / max(cell.distance, 1e-9f);
    LANE(float, slopes->x, lane) = -cell.out_x;
    LANE(float, slopes->y, lane) = -cell.out_y;
}
#endif

// Fills in the `values` and the `light` of a `terrain` that has its samples and their slopes. `coarseness` is
// the distance between samples in pixels, but at least 1.
INLINE void survey(Terrain *terrain, float coarseness, const Colouring *colouring)
{
    const Cells *here = &terrain->around.here;
    terrain->values = adapted_values_of(here, terrain->slopes.steepness, coarseness, colouring);
    if (colouring->transfer.curve != NO_CURVE)
        _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++) {
            uint count = LANE(const uint, here->count, lane);
            float smooth = count + LANE(const float, here->fraction, lane);
            float place = transferred(&colouring->transfer, smooth, LANE(float, terrain->slopes.steepness, lane));
            LANE(uint, terrain->values, lane) = count < colouring->limit ? as_uint(place) : INSIDE;
        }
    if (colouring->relief == SOFT)
        terrain->light = light_on(&terrain->slopes, colouring);
}

// What the host needs to colour a pixel, without relief.
uint value_at(Cell cell, Terrain *terrain, int lane, const Colouring *colouring)
{
    bool is_surveyed = colouring->adaptation > 0 || colouring->transfer.curve != NO_CURVE;
    return is_surveyed ? LANE(uint, terrain->values, lane) : value_of(cell, colouring);
}

INLINE uchar4 shade(Cell cell, Terrain *terrain, int lane, const Colouring *colouring, global const uchar4 *palette)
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
