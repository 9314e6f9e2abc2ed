// Slopes of the smooth count, and the colours and the light that come from them.
//
// The slope is about 1 / the distance to the set. Everything here depends only on a pixel and its
// four neighbours, so a zoom does not flicker and strips have no seams.

typedef struct {
    float steepness;  // In counts a pixel.
    float2 direction; // Uphill, with a length of at most 1.
} Slope;

// Each neighbour's place and height as seen from a pixel, or zeros if it has none.
typedef struct {
    float3 right, left, below, above;
} Around;

Slope slope_of(Cell cell, const Around *around)
{
#if DISTANCE
    return (Slope){fmin(M_LOG2E_F / cell.distance, 1e9f), (float2)(-cell.out_x, -cell.out_y)};
#else
    // A plane is fitted to the neighbours, wherever their samples were taken.
#define SUM(a, b) (around->right.a * around->right.b + around->left.a * around->left.b + \
                   around->below.a * around->below.b + around->above.a * around->above.b)
    float xx = SUM(x, x) + 1e-4f, yy = SUM(y, y) + 1e-4f, xy = SUM(x, y), xz = SUM(x, z), yz = SUM(y, z);
    float share = 1 / fmax(xx * yy - xy * xy, 1e-4f * (xx + yy));
    float along_x = (yy * xz - xy * yz) * share, along_y = (xx * yz - xy * xz) * share;
    // On a filament the two sides slope opposite ways and cancel, so what the plane misses counts too.
    float missed = fmax(SUM(z, z) - along_x * xz - along_y * yz, 0.0f) * 2 / (xx + yy);
    float steepness = fmin(sqrt(along_x * along_x + along_y * along_y + missed), 1e9f);
    return (Slope){steepness, (float2)(along_x, along_y) / (steepness + 1e-20f)};
#endif
}

// Within 0.01, and far cheaper on a CPU than the true one.
float rough_log2(float x)
{
    float part = as_float((as_uint(x) & 0x7fffff) | 0x3f800000) - 1;
    return ((int)(as_uint(x) >> 23) - 127) + part * (1.3466f - 0.3466f * part);
}

// Two entries of the palette, in 12 bits each, and then how much of the second to take.
uint adapted_value_of(Cell cell, float steepness, const Colouring *colouring)
{
    float count = cell.count + cell.fraction, root = sqrt(count + 40), rate = colouring->rate;
    // Very high counts spread so widely that their colours must change more slowly.
    float slowing = rsqrt(sqrt(1 + colouring->adaptation * 1e-5f * count));
    float weight = colouring->adaptation * (count + colouring->head_start) / (count + colouring->head_start + 600);

    // Each halving of the distance moves the colour on. That shows filaments where counts hardly differ.
    float nearness = rough_log2((steepness * colouring->height + 0.25f) / (1 + steepness / 32));
    float turns = rate * (root * slowing + 0.425f * weight * nearness) + colouring->shift;

    // Where that would change by a quarter round from pixel to pixel, broad bands replace the noise.
    float broad = rate * 3.5f * rough_log2(count + 40) + colouring->shift + 0.44f;
    float change = 2 * rate * steepness * slowing / root, noise = change * change;
    return entry_of(turns) | entry_of(broad) << 12 | (uint)(254 * weight * noise / (noise + 1)) << 24;
}

uchar4 adapted_colour_of(uint value, global const uchar4 *palette)
{
    uint4 fine = convert_uint4(palette[value % GRADIENT]), broad = convert_uint4(palette[(value >> 12) % GRADIENT]);
    return convert_uchar4((fine * (256 - (value >> 24)) + broad * (value >> 24)) >> 8);
}

// Counts are heights, exaggerated 50 times. Bright slopes may turn pure white.
float3 classic_relief(float3 colour, const Around *around, const Colouring *colouring)
{
    float3 normal = cross(around->right - around->left, around->below - around->above);
    normal.z *= 0.02f;
    float facing = colouring->strength * (colouring->light_x * normal.x + colouring->light_y * normal.y);
    return colour * (1 - facing / (sqrt(dot(normal, normal)) + 1e-12f));
}

// Light takes a colour only part of the way to white.
float3 soft_relief(float3 colour, Slope slope, const Colouring *colouring)
{
    float facing = colouring->light_x * slope.direction.x + colouring->light_y * slope.direction.y;
    float steep = slope.steepness * colouring->height, light = colouring->strength * facing * steep / (steep + 1);
    return colour + light * (light > 0 ? (255 - colour) * (0.25f + colour / 400) : 1.15f * colour);
}
