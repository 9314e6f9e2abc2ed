// The picture of a view at rest, from samples that lie on its own pixels.

#include "shade.h"
#include "../random.h"

// One sample for each pixel of some rows of a picture.
typedef struct {
    global const Cell *cells;
    global const float2 *jitter;
    int2 size;
    int top; // The first row's place in the whole picture.
} Field;

// Reads LANES cells from x, y on. Cells beyond the picture's edge count as inside the set.
INLINE void fetch(Cells *found, const Field *field, int x, int y)
{
    bool has_row = y >= 0 && y < field->size.y;
    if (has_row && x >= 0 && x + LANES <= field->size.x) {
        load_cells(found, field->cells + y * field->size.x + x);
    } else {
        for (int lane = 0; lane < LANES; lane++) {
            bool has_cell = has_row && x + lane >= 0 && x + lane < field->size.x;
            set_lane(found, lane, has_cell ? field->cells[y * field->size.x + x + lane] : (Cell){INSIDE});
        }
    }
    found->dx = found->dy = 0;
    for (int lane = 0; field->jitter && lane < LANES; lane++) {
        float2 offset = jitter_at(field->jitter, x + lane, y + field->top);
        LANE(float, found->dx, lane) = offset.x;
        LANE(float, found->dy, lane) = offset.y;
    }
}

INLINE void look(Neighbour *neighbour, const Cells *here, const Field *field, int x, int y, int dx, int dy, uint limit)
{
    Cells other;
    fetch(&other, field, x + dx, y + dy);
    meet(neighbour, here, &other, (float2)(dx, dy), limit);
}

INLINE void survey_pixels(Terrain *terrain, const Field *field, int x, int y, const Colouring *colouring)
{
    Around *around = &terrain->around;
    fetch(&around->here, field, x, y);
#if DISTANCE
    for (int lane = 0; lane < LANES; lane++)
        set_slope(&terrain->slopes, lane, field->cells[y * field->size.x + min(x + lane, field->size.x - 1)]);
#else
    look(&around->right, &around->here, field, x, y, 1, 0, colouring->limit);
    look(&around->left, &around->here, field, x, y, -1, 0, colouring->limit);
    look(&around->below, &around->here, field, x, y, 0, 1, colouring->limit);
    look(&around->above, &around->here, field, x, y, 0, -1, colouring->limit);
    fit_slopes(&terrain->slopes, around);
#endif
    survey(terrain, 1, colouring);
}

uchar4 mean(uint4 sum, uint samples, global const Srgb *srgb)
{
    uint4 light = sum / (16 * samples);
    return (uchar4)(srgb->byte[light.x], srgb->byte[light.y], srgb->byte[light.z], 255);
}

#define SHADE_PARAMETERS                                                                                    \
    int2 size, int top, global const Cell *cells, global const float2 *jitter, Colouring colouring,         \
        global const uchar4 *palette, global const Srgb *srgb, global uint4 *sums, uint samples

// Runs the statement that follows once for each of this work item's pixels, with x, y and pixel set. The
// statement may use SHADED only if `shades` is true.
#define FOR_EACH_PIXEL(shades)                                    \
    int left = get_global_id(0) * LANES, y = get_global_id(1);    \
    if (left >= size.x || y >= size.y)                            \
        return;                                                   \
    Field field = {cells, jitter, size, top};                     \
    Terrain terrain;                                              \
    if ((shades) && needs_slopes(&colouring))                     \
        survey_pixels(&terrain, &field, left, y, &colouring);     \
    for (int lane = 0, x = left, pixel = y * size.x + x; lane < LANES && x < size.x; lane++, x++, pixel++)
#define SHADED shade(cells[pixel], &terrain, lane, &colouring, palette)
#define SHOWN (samples > 1 ? mean(sums[pixel], samples, srgb) : SHADED)

// Colours the cells, and adds their light to `sums`, which already hold `samples` for each pixel.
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

// Writes colours. Without a palette, it writes values for the host to colour.
kernel void shade_buffer(SHADE_PARAMETERS, global uint *buffer)
{
    FOR_EACH_PIXEL(samples <= 1 || !palette)
        buffer[pixel] = palette ? as_uint(SHOWN) : value_at(cells[pixel], &terrain, lane, &colouring);
}

// Fills the square of random offsets for the jittered sample with this number.
kernel void jitter(uint sample, global float2 *offsets)
{
    Random random = random_stream(sample, 2);
    float dx = random_float(&random) - 0.5f, dy = random_float(&random) - 0.5f;
    offsets[get_global_id(1) * JITTER_TILE + get_global_id(0)] = (float2)(dx, dy);
}

// Counts the cells that escaped at all, after a quarter of the limit, and after half of it, into the three
// `totals`. Each of the `runs` is the index of a first cell and a number of cells.
kernel void census(uint run_count, global const uint2 *runs, global const Cell *cells, uint limit, global uint *totals)
{
    if (get_global_id(0) >= run_count)
        return;
    uint2 run = runs[get_global_id(0)];
    uint3 found = 0;
    for (uint at = run.x; at < run.x + run.y; at++) {
        uint count = cells[at].count;
        if (count < limit)
            found += (uint3)(1, count > limit / 4, count > limit / 2);
    }
    atomic_add(&totals[0], found.x);
    atomic_add(&totals[1], found.y);
    atomic_add(&totals[2], found.z);
}
