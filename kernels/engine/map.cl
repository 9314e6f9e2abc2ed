// Draws a moving view from tiles of samples that stay in the plane. src/app/engine/device/map/mod.rs explains
// the idea. Tiles with the same spacing of samples form a level.
//
// `colour_tiles` colours each level's tiles into a sheet: a rectangle with one texel for each sample.
// `compose` then filters the sheets into pixels. It starts with the finest level, and goes on to coarser ones
// until the pixel is covered.
//
// With VIDEO set, the same kernels make the frames of a video, whose samples are much finer than the viewer
// can afford.

#include "shade.h"

#define AREA (SIDE * SIDE)

// A tile in sight: where its cells are, and where its colours go.
typedef struct {
    uint cells;                     // The index of the tile's first cell.
    uint right, left, below, above; // The same for each neighbour, or NO_TILE where one is missing.
    uint first_texel, pitch;        // The tile's first texel in the sheets, and the texels in a row of its sheet.
    float spacing;                  // The distance between its samples, in pixels.
    uint is_measured;               // Whether the host knows its roughness already.
} Placement;

#define NO_TILE UINT_MAX

// How one level's sheet lies on the picture.
typedef struct {
    float2 corner;      // Where the centre of the picture's first pixel is in the sheet, in samples.
    float2 along, down; // The move in the sheet for one pixel to the right, and for one pixel down.
    // Where the sheet starts, and the texels in each of its rows.
    uint first_texel, pitch;
    // Where the table of the tiles' opacities starts, and its width. The table has a border of one tile.
    uint first_opacity, columns;
    // The shape of the filter. `weigh` uses both.
    float narrowing, sharpening;
} Layer;

// Reads LANES cells, starting at column x and row y of a tile.
// Either x or y may reach into a neighbouring tile.
INLINE void fetch(Cells *found, global const Cell *cells, const Placement *tile, int x, int y)
{
    uint middle = y < 0 ? tile->above : y >= SIDE ? tile->below : tile->cells;
    uint row = (y & (SIDE - 1)) * SIDE;
    found->dx = found->dy = 0;
    if (middle != NO_TILE && x >= 0 && x + LANES <= SIDE) {
        load_cells(found, cells + middle + row + x);
        return;
    }
#if LANES == 16 && !DISTANCE && VIDEO
    // A tile's row is exactly one vector. Shift it by some lanes, and fill the gap from the tile beside it.
    uint beside = x < 0 ? tile->left : tile->right;
    if (x != 0 && beside != NO_TILE) {
        Cell both[2 * LANES];
        for (int lane = 0; lane < LANES; lane++) {
            both[lane] = cells[(x < 0 ? beside : middle) + row + lane];
            both[LANES + lane] = cells[(x < 0 ? middle : beside) + row + lane];
        }
        private const float *first = (private const float *)(both + (x < 0 ? LANES + x : x));
        float16 low = vload16(0, first), high = vload16(1, first);
        found->count = as_uint16((float16)(low.even, high.even));
        found->fraction = (float16)(low.odd, high.odd);
        return;
    }
#elif LANES == 16 && !DISTANCE
    // A tile's row is exactly one vector. Shift it by one lane, and fill the gap from the tile beside it.
    if (x != 0) {
        uint beside = x < 0 ? tile->left : tile->right;
        Cell edge = beside == NO_TILE ? (Cell){INSIDE} : cells[beside + row + (x < 0 ? SIDE - 1 : 0)];
        load_cells(found, cells + middle + row);
        found->count = x < 0 ? found->count.sf0123456789abcde : found->count.s123456789abcdef0;
        found->fraction = x < 0 ? found->fraction.sf0123456789abcde : found->fraction.s123456789abcdef0;
        set_lane(found, x < 0 ? 0 : LANES - 1, edge);
        return;
    }
#endif
    for (int lane = 0; lane < LANES; lane++) {
        uint first = x + lane < 0 ? tile->left : x + lane >= SIDE ? tile->right : middle;
        set_lane(found, lane, first == NO_TILE ? (Cell){INSIDE} : cells[first + row + ((x + lane) & (SIDE - 1))]);
    }
}

// Finds the neighbour that lies dx, dy from the samples at x, y. `axes` holds the directions in the picture
// of a tile's rows and of its columns.
INLINE void look(Neighbour *neighbour, const Cells *here, global const Cell *cells, const Placement *tile,
                 float4 axes, int x, int y, int dx, int dy, uint limit)
{
    Cells other;
    fetch(&other, cells, tile, x + dx, y + dy);
    meet(neighbour, here, &other, tile->spacing * ((float)dx * axes.xy + (float)dy * axes.zw), limit);
}

// Converts a cell's distance and direction from the tile's samples to the picture's pixels.
INLINE Cell in_picture(Cell cell, float spacing, float4 axes)
{
#if DISTANCE
    float2 outward = cell.out_x * axes.xy + cell.out_y * axes.zw;
    cell.distance *= spacing;
    cell.out_x = outward.x;
    cell.out_y = outward.y;
#endif
    return cell;
}

// How many samples away to look for a slope. A fractal's slope depends on the distance that it is measured
// over, and a still picture measures it over one pixel. So with samples half a pixel apart, the stride is 2.
// In between, the choice is dithered, so that the picture does not jump during a zoom.
INLINE int slope_stride(float spacing, int x, int y)
{
#if VIDEO
    return clamp((int)(native_recip(spacing) + ((x * 7 + y * 11) & 15) / 16.0f), 1, 4);
#else
    float threshold = 0.55f + 0.02f * ((x * 7 + y * 11) & 15);
    return LANES == 1 && spacing < threshold ? 2 : 1;
#endif
}

// Colours the tiles into their sheets. A texel holds the square root of linear light: a byte stores that
// precisely enough, and the filter gets the light back with one multiplication.
kernel void colour_tiles(uint tile_count, global const Placement *tiles, global const Cell *cells, float4 axes,
                         Colouring colouring, global const uchar4 *palette, global const uchar *roots,
                         global uint *sheets)
{
    if (get_global_id(1) >= tile_count)
        return;
    Placement tile = tiles[get_global_id(1)];
    int x = get_global_id(0) * LANES % SIDE, y = get_global_id(0) * LANES / SIDE;
    global const Cell *own = cells + tile.cells + y * SIDE + x;

    Terrain terrain;
    if (needs_slopes(&colouring)) {
        Around *around = &terrain.around;
        fetch(&around->here, cells, &tile, x, y);
#if DISTANCE
        for (int lane = 0; lane < LANES; lane++)
            set_slope(&terrain.slopes, lane, in_picture(own[lane], tile.spacing, axes));
#else
        // In a mirrored view, a tile's next row is the one above.
        int stride = slope_stride(tile.spacing, x, y), down = axes.x * axes.w > axes.y * axes.z ? stride : -stride;
        look(&around->right, &around->here, cells, &tile, axes, x, y, stride, 0, colouring.limit);
        look(&around->left, &around->here, cells, &tile, axes, x, y, -stride, 0, colouring.limit);
        look(&around->below, &around->here, cells, &tile, axes, x, y, 0, down, colouring.limit);
        look(&around->above, &around->here, cells, &tile, axes, x, y, 0, -down, colouring.limit);
        fit_slopes(&terrain.slopes, around);
#endif
        survey(&terrain, max(tile.spacing, 1.0f), &colouring);
    }
    for (int lane = 0; lane < LANES; lane++) {
        uchar4 colour = shade(in_picture(own[lane], tile.spacing, axes), &terrain, lane, &colouring, palette);
        sheets[tile.first_texel + y * tile.pitch + x + lane] = roots[colour.x] | roots[colour.y] << 8 | roots[colour.z] << 16;
    }
}

// Measures each tile's roughness, which is high where finer samples would show more detail. At 49 spots it
// compares a sample's colour with the mean of its four neighbours. The roughness is the mean square of the
// differences.
kernel void measure_roughness(uint tile_count, global const Placement *tiles, global const uchar4 *sheets,
                              global float *roughness)
{
    if (get_global_id(0) >= tile_count || tiles[get_global_id(0)].is_measured)
        return;
    Placement tile = tiles[get_global_id(0)];
    float total = 0;
    for (uint spot = 0; spot < 49; spot++) {
        uint x = 1 + spot % 7 * (SIDE - 3) / 6, y = 1 + spot / 7 * (SIDE - 3) / 6;
        global const uchar4 *at = sheets + tile.first_texel + y * tile.pitch + x;
        float4 around = convert_float4(at[-1]) + convert_float4(at[1]) + convert_float4(*(at - tile.pitch)) +
                        convert_float4(at[tile.pitch]);
        float4 off = convert_float4(*at) - 0.25f * around;
        total += dot(off, off);
    }
    roughness[get_global_id(0)] = total / (3 * 49);
}

INLINE floats read_each(global const float *table, ints indices)
{
    floats values;
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        LANE(float, values, lane) = table[LANE(int, indices, lane)];
    return values;
}

// A layer's opacity at the places x, y of its sheet. Beside a less opaque tile, the opacity falls gradually
// to that tile's, and reaches it two samples before the edge. So no edge shows, and the filter never reads a
// missing tile.
INLINE floats opacity_at(global const float *opacities, int columns, floats x, floats y)
{
    ints column = CONVERT(int, x * (1.0f / SIDE)), row = CONVERT(int, y * (1.0f / SIDE));
    ints tile = (row + 1) * columns + column + 1;
    floats own = read_each(opacities, tile);
    if (!ANY(own > 0))
        return own;
    floats right = x - CONVERT(float, column * SIDE + SIDE / 2), down = y - CONVERT(float, row * SIDE + SIDE / 2);
    ints beside = right < 0 ? (ints)-1 : (ints)1, beyond = down < 0 ? (ints)-columns : (ints)columns;
    floats in_row = min(own, read_each(opacities, tile + beside)), in_column = min(own, read_each(opacities, tile + beyond));
    floats at_corner = min(min(in_row, in_column), read_each(opacities, tile + beside + beyond));
    floats inwards_x = max(1 - fabs(right) * (1.0f / (SIDE / 2 - 2)), 0.0f);
    floats inwards_y = max(1 - fabs(down) * (1.0f / (SIDE / 2 - 2)), 0.0f);
    floats faded = mix(mix(at_corner, in_column, inwards_x), mix(in_row, own, inwards_x), inwards_y);
    return at_corner == own ? own : faded;
}

// The filter's weights for four samples in a line, for a place that lies `beyond` the second sample by 0 to
// 1. Returns the sum of the weights.
//
// The curve is a quadratic spline. It blurs every place about equally, so noise does not reveal the grid of
// samples. A magnified level mixes in some of the sharper Catmull-Rom curve.
INLINE floats weigh(floats weights[4], floats beyond, global const Layer *layer)
{
    floats sum = 0;
#pragma unroll
    for (int sample = 0; sample < 4; sample++) {
        floats apart = fabs(beyond - (float)(sample - 1));
#if VIDEO
        // A sample's weight is the share of its square that lies inside the pixel, as in a still picture.
        weights[sample] = clamp(0.5f / layer->narrowing + 0.5f - apart, 0.0f, 1.0f);
#else
        floats outer = max(1.5f - layer->narrowing * apart, 0.0f), inner = max(0.5f - layer->narrowing * apart, 0.0f);
        weights[sample] = 0.5f * outer * outer - 1.5f * inner * inner;
        if (layer->sharpening > 0) {
            floats far = 2 - apart, near = max(1 - apart, 0.0f);
            floats sharp = 0.5f * far * far * (far - 1) + near * near * (1 - 2 * near);
            weights[sample] += layer->sharpening * (sharp - weights[sample]);
        }
#endif
        sum += weights[sample];
    }
    return sum;
}

// Filters the 4 by 4 texels around x, y, and adds a `share` of the result to each pixel's `light`.
// Light is linear, from 0 to 255^2.
INLINE void add_filtered(float4 light[LANES], floats share, global const uint *sheet, global const Layer *layer,
                         floats x, floats y)
{
    ints column = CONVERT(int, x - 0.5f), row = CONVERT(int, y - 0.5f);
    ints first = (row - 1) * (int)layer->pitch + column - 1;
    floats across[4], down[4];
    floats sum = weigh(across, x - 0.5f - CONVERT(float, column), layer) * weigh(down, y - 0.5f - CONVERT(float, row), layer);
    floats scale = share * native_recip(sum);

    for (int lane = 0; lane < LANES; lane++) {
        if (LANE(float, share, lane) == 0)
            continue;
#define ROW(row) convert_float16(as_uchar16(vload4(0, sheet + LANE(int, first, lane) + (row) * layer->pitch)))
#define DOWN(row) LANE(float, down[row], lane)
#define ACROSS(column) LANE(float, across[column], lane)
        float16 a = ROW(0), b = ROW(1), c = ROW(2), d = ROW(3);
        float16 columns = DOWN(0) * a * a + DOWN(1) * b * b + DOWN(2) * c * c + DOWN(3) * d * d;
        float4 filtered = ACROSS(0) * columns.s0123 + ACROSS(1) * columns.s4567 + ACROSS(2) * columns.s89ab +
                          ACROSS(3) * columns.scdef;
        light[lane] += LANE(float, scale, lane) * filtered;
    }
}

// Gathers the `light` of the pixels in these `columns` of a `row`. Returns how much of each the layers cover.
INLINE floats gather(float4 light[LANES], floats columns, float row, uint layer_count, global const Layer *layers,
                     global const float *opacities, global const uint *sheets)
{
    floats uncovered = 1;
    for (global const Layer *layer = layers; layer < layers + layer_count && ANY(uncovered > 0); layer++) {
        floats x = layer->corner.x + columns * layer->along.x + row * layer->down.x;
        floats y = layer->corner.y + columns * layer->along.y + row * layer->down.y;
        floats opacity = opacity_at(opacities + layer->first_opacity, layer->columns, x, y);
        floats share = uncovered * opacity;
        if (ANY(share > 0))
            add_filtered(light, share, sheets + layer->first_texel, layer, x, y);
        uncovered *= 1 - opacity;
    }
    return 1 - uncovered;
}

#define COMPOSE_PARAMETERS                                                                              \
    int2 size, uint layer_count, global const Layer *layers, global const float *opacities,             \
        global const uint *sheets, global const Srgb *srgb, global const uchar4 *still, float still_share
#define COMPOSE_ARGUMENTS size, layer_count, layers, opacities, sheets, srgb, still, still_share

// The `colours` of LANES pixels from `left` on. As the view comes to rest, a share of the `still` picture is mixed in.
INLINE void compose(uchar4 colours[LANES], int left, int y, COMPOSE_PARAMETERS)
{
    float4 light[LANES];
    floats columns;
    for (int lane = 0; lane < LANES; lane++) {
        light[lane] = 0;
        LANE(float, columns, lane) = min(left + lane, size.x - 1);
    }
    floats covered = gather(light, columns, y, layer_count, layers, opacities, sheets);

    // A pixel that the layers cover only partly is scaled up to full brightness. It fades to black only where
    // less than a quarter is covered.
    floats scale = (4096.0f / (255 * 255)) * native_recip(max(covered, 0.25f));
    for (int lane = 0; lane < LANES && left + lane < size.x; lane++) {
        int4 entry = convert_int4(clamp(light[lane] * LANE(float, scale, lane), 0.0f, 4095.0f));
        colours[lane] = as_uchar4(srgb->byte[entry.x] | srgb->byte[entry.y] << 8 | srgb->byte[entry.z] << 16 | 255u << 24);
        if (still_share > 0) {
            float4 at_rest = convert_float4(still[y * size.x + left + lane]);
            colours[lane] = convert_uchar4(mix(convert_float4(colours[lane]), at_rest, still_share) + 0.5f);
        }
    }
}

kernel void compose_image(COMPOSE_PARAMETERS, write_only image2d_t image)
{
    int left = get_global_id(0) * LANES, y = get_global_id(1);
    if (left >= size.x || y >= size.y)
        return;
    uchar4 colours[LANES];
    compose(colours, left, y, COMPOSE_ARGUMENTS);
    for (int lane = 0; lane < LANES && left + lane < size.x; lane++)
        write_colour(image, left + lane, y, colours[lane]);
}

kernel void compose_buffer(COMPOSE_PARAMETERS, global uchar4 *buffer)
{
    int left = get_global_id(0) * LANES, y = get_global_id(1);
    if (left >= size.x || y >= size.y)
        return;
    uchar4 colours[LANES];
    compose(colours, left, y, COMPOSE_ARGUMENTS);
    for (int lane = 0; lane < LANES && left + lane < size.x; lane++)
        buffer[y * size.x + left + lane] = colours[lane];
}
