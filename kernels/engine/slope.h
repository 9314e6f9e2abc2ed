// Slopes of the smooth count, and the colours and the light that come from them.
//
// The slope is about 1 / the distance to the set. Everything here depends only on a pixel and its
// four neighbours, so a zoom does not flicker and strips have no seams.

typedef struct {
    floats steepness; // In counts a pixel.
    floats x, y;      // Uphill, with a length of at most 1.
} Slopes;

// Finds each slope by fitting a plane to the four neighbours, by least squares.
// That allows for jittered samples.
INLINE void fit_slopes(Slopes *slopes, const Around *around)
{
#define SUM(a, b) (around->right.a * around->right.b + around->left.a * around->left.b + \
                   around->below.a * around->below.b + around->above.a * around->above.b)
    floats xx = SUM(x, x) + 1e-4f, yy = SUM(y, y) + 1e-4f, xy = SUM(x, y), xz = SUM(x, z), yz = SUM(y, z);
    floats share = native_recip(max(xx * yy - xy * xy, 1e-4f * (xx + yy)));
    floats x = (yy * xz - xy * yz) * share, y = (xx * yz - xy * xz) * share;
    // On a filament the two sides slope opposite ways, and the plane comes out flat.
    // So the fit's error is added to the steepness.
    floats missed = max(SUM(z, z) - x * xz - y * yz, 0.0f) * native_recip(0.5f * (xx + yy));
    floats steepness = native_sqrt(x * x + y * y + missed);
    steepness = steepness < 1e9f ? steepness : (floats)1e9f;
    floats shrink = native_recip(steepness + 1e-20f);
    *slopes = (Slopes){steepness, x * shrink, y * shrink};
}

// log2 to within 0.01, which is far cheaper on a CPU than the exact function.
floats rough_log2(floats x)
{
    floats part = AS(float, (AS(uint, x) & 0x7fffff) | 0x3f800000) - 1;
    return CONVERT(float, (AS(int, x) >> 23) - 127) + part * (1.3466f - 0.3466f * part);
}

uints entries_of(floats turns)
{
    return AS(uint, CONVERT(int, (turns - floor(turns)) * GRADIENT)) % GRADIENT;
}

// The values for colours that follow the slope as well as the count. Each packs three numbers: a palette
// entry for fine detail (12 bits), an entry for broad bands (12 bits), and the share of the second in the mix
// (8 bits).
INLINE uints adapted_values_of(const Cells *cells, floats steepness, float coarseness, const Colouring *colouring)
{
    floats count = CONVERT(float, cells->count) + cells->fraction, root = native_sqrt(count + 40);
    // Very high counts spread so widely that their colours must change more slowly.
    floats slowing = native_rsqrt(native_sqrt(1 + colouring->adaptation * 1e-5f * count));
    floats weight = colouring->adaptation * (1 - 600 * native_recip(count + colouring->head_start + 600));

    // Each halving of the distance moves the colour on. That shows filaments where counts hardly differ.
    floats nearness = rough_log2((steepness * colouring->height + 0.25f) * native_recip(1 + steepness / 32));
    floats turns = colouring->rate * (root * slowing + 0.425f * weight * nearness) + colouring->shift;

    // Where the colour would change by a quarter of the palette from sample to sample, it looks like noise.
    // Broad bands take its place there.
    floats broad = colouring->rate * 3.5f * rough_log2(count + 40) + colouring->shift + 0.44f;
    floats change = 2 * colouring->rate * steepness * slowing * coarseness, noise = change * change;
    uints share = AS(uint, CONVERT(int, colouring->calming * weight * noise * native_recip(noise + count + 40)));
    return cells->count < colouring->limit ? entries_of(turns) | entries_of(broad) << 12 | share << 24 : (uints)INSIDE;
}

uchar4 adapted_colour_of(uint value, const Colouring *colouring, global const uchar4 *palette)
{
    uint fine = as_uint(palette[value % GRADIENT]), broad = as_uint(palette[(value >> 12) % GRADIENT]), share = value >> 24;
    // Two channels at a time.
#define MIX(shift) (((fine >> shift & 0xff00ff) * (256 - share) + (broad >> shift & 0xff00ff) * share) & 0xff00ff00)
    return as_uchar4(value == INSIDE ? colouring->inside : MIX(0) >> 8 | MIX(8));
}

// Lights the picture as a landscape whose heights are the counts, exaggerated 50 times.
// Bright slopes may turn pure white.
float3 classic_relief(float3 colour, Around *around, int lane, const Colouring *colouring)
{
#define POINT(side) (float3)(LANE(float, around->side.x, lane), LANE(float, around->side.y, lane), LANE(float, around->side.z, lane))
    float3 normal = cross(POINT(right) - POINT(left), POINT(below) - POINT(above));
    normal.z *= 0.02f;
    float facing = colouring->strength * (colouring->light_x * normal.x + colouring->light_y * normal.y);
    return colour * (1 - facing / (sqrt(dot(normal, normal)) + 1e-12f));
}

// From -1 for a slope in the shade, to 1 for one that faces a strong light.
floats light_on(const Slopes *slopes, const Colouring *colouring)
{
    floats steep = slopes->steepness * colouring->height;
    return colouring->strength * (colouring->light_x * slopes->x + colouring->light_y * slopes->y) * steep * native_recip(steep + 1);
}

// Light takes a colour only part of the way to white.
float3 soft_relief(float3 colour, float light)
{
    return colour + light * (light > 0 ? (255 - colour) * (0.25f + colour * 0.0025f) : 1.15f * colour);
}
