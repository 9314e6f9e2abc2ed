// Housekeeping for the field: what to iterate next, and what to show meanwhile.
//
// A picture is computed on lattices of halving stride. `phase` shifts them for each new view, so
// that the samples of a moving picture fall in new places and add up.

#include "field.h"
#include "../random.h"

// Appends the unfinished pixels of one lattice to `list`. A work item takes a tile of 8x4 points,
// which keeps neighbours together. Tiles are visited in strides of `scatter`, so that any stretch
// of the list is a fair sample of the picture.
kernel void enlist(uint2 size, uint stride, uint2 phase, uint2 tiles, uint scatter, uint limit,
                   global const uint *progress, global uint *list, global uint *tally, uint tally_start)
{
    if (get_global_id(0) >= tiles.x || get_global_id(1) >= tiles.y)
        return;
    uint tile = (get_global_id(1) * tiles.x + get_global_id(0)) * (ulong)scatter % (tiles.x * tiles.y);
    uint2 corner = (uint2)(tile % tiles.x * 8, tile / tiles.x * 4) * stride + phase % stride;

    uint wanted = 0;
    for (uint point = 0; point < 32; point++) {
        uint x = corner.x + point % 8 * stride, y = corner.y + point / 8 * stride;
        if (x < size.x && y < size.y && progress[y * size.x + x] < limit)
            wanted |= 1u << point;
    }
    if (!wanted)
        return;
    uint slot = atomic_add(&tally[0], popcount(wanted)) - tally_start;
    for (uint point = 0; point < 32; point++)
        if (wanted >> point & 1)
            list[slot++] = (corner.y + point / 8 * stride) * size.x + corner.x + point % 8 * stride;
}

// The edge of an old picture stands in for this many pixels beyond it. Farther out it would be stripes.
#define MARGIN 6

// After a zoom or a turn: each pixel takes the nearest old sample as its stand-in, and counts it as `penalty`
// pixels farther away than it is. Cells remember where their samples were really taken, so the
// picture does not drift however often this is done.
//
// `to_old` and `to_new` are matrices, by rows, that turn and scale between the two pictures.
kernel void reproject(uint2 size, uint2 old_size, float4 to_old, float4 to_new, float2 shift, float penalty,
                      global const Cell *old_cells, global Cell *cells, global uint *progress)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= size.x || y >= size.y)
        return;
    float here_x = x * to_old.x + y * to_old.y + shift.x, here_y = x * to_old.z + y * to_old.w + shift.y;
    int left = max(min((int)here_x, (int)old_size.x - 2), 0), top = max(min((int)here_y, (int)old_size.y - 2), 0);
    int right = min(left + 1, (int)old_size.x - 1), bottom = min(top + 1, (int)old_size.y - 1);

    // The four around it, side by side: a CPU cannot predict a branch on which is nearest.
    int4 xs = (int4)(left, right, left, right), ys = (int4)(top, top, bottom, bottom);
    int4 pixels = ys * (int)old_size.x + xs;
#define OF_EACH(part) \
    (float4)(old_cells[pixels.x].part, old_cells[pixels.y].part, old_cells[pixels.z].part, old_cells[pixels.w].part)
    float4 dx = OF_EACH(dx) + (convert_float4(xs) - here_x), dy = OF_EACH(dy) + (convert_float4(ys) - here_y);
    // Positive floats order as their bits do, so the last two can carry the corner.
    int4 ranks = (as_int4(dx * dx + dy * dy) & ~3) | (int4)(0, 1, 2, 3);
    int corner = min(min(ranks.x, ranks.y), min(ranks.z, ranks.w)) & 3;
    int old_x = corner & 1 ? right : left, old_y = corner & 2 ? bottom : top;

    Cell best = old_cells[old_y * old_size.x + old_x];
    float old_dx = best.dx + (old_x - here_x), old_dy = best.dy + (old_y - here_y);
    best.dx = clamp(old_dx * to_new.x + old_dy * to_new.y + penalty, -FAR_AWAY, FAR_AWAY);
    best.dy = clamp(old_dx * to_new.z + old_dy * to_new.w, -FAR_AWAY, FAR_AWAY);
#if DISTANCE
    float2 outward = best.out_x * to_new.xz + best.out_y * to_new.yw;
    float growth = length(outward) + 1e-20f;
    best.distance = clamp(best.distance * growth, 1e-30f, 1e30f);
    best.out_x = outward.x / growth;
    best.out_y = outward.y / growth;
#endif
    float beyond = fmax(fmax(-here_x, here_x - old_size.x), fmax(-here_y, here_y - old_size.y));
    cells[y * size.x + x] = beyond > MARGIN * fmax(fabs(to_old.z) + fabs(to_old.w), 1.0f) ? BLANK : best;
    progress[y * size.x + x] = 0;
}

// After a pan by whole pixels: all that was known moves along, unfinished orbits too.
kernel void shift(uint2 size, uint2 old_size, int2 by, uint state_words,
                  global const Cell *old_cells, global const uint *old_progress, global const uint4 *old_states,
                  global Cell *cells, global uint *progress, global uint4 *states)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= size.x || y >= size.y)
        return;
    int old_x = clamp(x + by.x, 0, (int)old_size.x - 1), old_y = clamp(y + by.y, 0, (int)old_size.y - 1);
    uint pixel = y * size.x + x, old_pixel = old_y * old_size.x + old_x;
    bool uncovered = old_x != x + by.x || old_y != y + by.y;

    Cell cell = old_cells[old_pixel];
    cell.dx += old_x - (x + by.x);
    cell.dy += old_y - (y + by.y);
    cells[pixel] = max(abs_diff(old_x, x + by.x), abs_diff(old_y, y + by.y)) > MARGIN ? BLANK : cell;
    uint steps = progress[pixel] = uncovered ? 0 : old_progress[old_pixel];
    if (steps != 0 && steps != DONE)
        for (uint word = 0; word < state_words; word++)
            states[pixel * state_words + word] = old_states[old_pixel * state_words + word];
}

// Unfinished pixels start again: their offsets were from another reference orbit.
kernel void forget_orbits(uint2 size, global uint *progress)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y && progress[y * size.x + x] != DONE)
        progress[y * size.x + x] = 0;
}

// After the limit is lowered: unfinished pixels that have passed it are finished.
kernel void lower_limit(uint2 size, uint limit, global const uint *progress, global Cell *cells)
{
    uint x = get_global_id(0), y = get_global_id(1), pixel = y * size.x + x;
    if (x < size.x && y < size.y && progress[pixel] != DONE && progress[pixel] >= limit)
        cells[pixel] = (Cell){INSIDE, 0, 0, 0};
}

// An unfinished pixel takes the nearest finished point of the three finest lattices so far as its
// stand-in, if that is nearer than the one it has. Only finished cells are read, and only
// unfinished ones written.
kernel void fill(uint2 size, uint finest, uint2 phase, uint limit, global const uint *progress, global Cell *cells)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= size.x || y >= size.y || progress[y * size.x + x] >= limit)
        return;
    Cell own = cells[y * size.x + x];
    float nearest = own.dx * own.dx + own.dy * own.dy;
    for (int stride = finest; stride <= 4 * finest; stride *= 2) {
        int near_x = x + stride / 2 - ((x + stride / 2 - phase.x) & (stride - 1));
        int near_y = y + stride / 2 - ((y + stride / 2 - phase.y) & (stride - 1));
        near_x += near_x < 0 ? stride : near_x >= size.x ? -stride : 0;
        near_y += near_y < 0 ? stride : near_y >= size.y ? -stride : 0;
        float dx = near_x - x, dy = near_y - y;
        if (dx * dx + dy * dy >= nearest || (uint)near_x >= size.x || (uint)near_y >= size.y)
            continue;
        if (progress[near_y * size.x + near_x] >= limit) {
            Cell found = cells[near_y * size.x + near_x];
            found.dx = dx;
            found.dy = dy;
            cells[y * size.x + x] = found;
            return;
        }
    }
}

// An empty field.
kernel void blank(uint2 size, global Cell *cells, global uint *progress)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y) {
        cells[y * size.x + x] = BLANK;
        progress[y * size.x + x] = 0;
    }
}

// The tile of offsets for one sample.
kernel void jitter(uint sample, global float2 *offsets)
{
    Random random = random_stream(sample, 2);
    float dx = random_float(&random) - 0.5f, dy = random_float(&random) - 0.5f;
    offsets[get_global_id(1) * JITTER_TILE + get_global_id(0)] = (float2)(dx, dy);
}
