// From what a user's kernel wrote to pixels, or to the vertices of points.

#include "cell.h"
#include "colour.h"

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

enum { COUNTS, VALUES, COLOURS, CELLS, PACKED, POINTS, IMAGE, UNSIGNED_IMAGE };
enum { CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE };

typedef struct {
    uint kind, scalar;
    uint channels, slots; // How many numbers of a pixel are used, and how many it takes up with padding.
    uint width, height;
    uint row;        // Pixels from one row to the next.
    float low, high; // The range of VALUES. If they are equal, it is measured.
} Written;

float number(global const void *source, uint scalar, size_t index)
{
    switch (scalar) {
    case CHAR: return ((global const char *)source)[index];
    case UCHAR: return ((global const uchar *)source)[index];
    case SHORT: return ((global const short *)source)[index];
    case USHORT: return ((global const ushort *)source)[index];
    case INT: return ((global const int *)source)[index];
    case UINT: return ((global const uint *)source)[index];
    case LONG: return ((global const long *)source)[index];
    case ULONG: return ((global const ulong *)source)[index];
#ifdef cl_khr_fp64
    case DOUBLE: return ((global const double *)source)[index];
#endif
    default: return ((global const float *)source)[index];
    }
}

// atomic_max takes only integers.
// `ranked` turns floats into integers that sort the same way, and `unranked` turns them back.
uint ranked(float value) { return as_uint(value) ^ (as_int(value) >> 31 | 0x80000000); }
float unranked(uint rank) { return as_float(rank ^ (~as_int(rank) >> 31 | 0x80000000)); }

// Finds the least and the greatest value.
// `range` starts as zeros, and ends as ranked(-least) and ranked(greatest).
kernel void measure_range(Written written, global const uchar *source, global uint *range)
{
    uint2 ranks = 0;
    for (uint y = get_global_id(1); y < written.height; y += get_global_size(1))
        for (uint x = get_global_id(0); x < written.width; x += get_global_size(0)) {
            float value = number(source, written.scalar, ((size_t)y * written.row + x) * written.slots);
            if (isfinite(value))
                ranks = max(ranks, (uint2)(ranked(-value), ranked(value)));
        }
    atomic_max(&range[0], ranks.x);
    atomic_max(&range[1], ranks.y);
}

const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

// Sets `found` if any number that is shown is an infinity or a NaN.
kernel void find_infinite(Written written, global const uchar *source, read_only image2d_t picture, global uint *found)
{
    bool finite = true;
    for (uint y = get_global_id(1); y < written.height; y += get_global_size(1))
        for (uint x = get_global_id(0); x < written.width; x += get_global_size(0))
            if (written.kind == IMAGE)
                finite &= all(isfinite(read_imagef(picture, nearest, (int2)(x, y)).xyz));
            else
                for (uint channel = 0; channel < min(written.channels, 3u); channel++)
                    finite &= isfinite(number(source, written.scalar, ((size_t)y * written.row + x) * written.slots + channel));
    if (!finite)
        atomic_or(found, 1);
}

// Turns a row of points into vertices.
// A vertex holds x and y as shares of the picture, and the point's place in the row from 0 to 1.
kernel void place_points(Written written, global const uchar *source, float2 centre, float2 scale, global float4 *vertices)
{
    size_t index = get_global_id(0), first = index * written.slots;
    if (index >= written.width)
        return;
    float2 point = (float2)(number(source, written.scalar, first), number(source, written.scalar, first + 1));
    float2 at = 0.5f + scale * (point - centre);
    vertices[index] = (float4)(all(isfinite(at)) ? at : (float2)(-9), (float)index / written.width, 0);
}

#define SOURCES                                                                                           \
    Written written, Colouring colouring, global const uchar4 *palette, global const uchar4 *ramp, \
        global const uint *range, global const uchar *source, read_only image2d_t picture

uchar4 converted(int x, int y, SOURCES)
{
    if (written.kind >= IMAGE && written.low != written.high) {
        float4 colour = written.kind == IMAGE ? read_imagef(picture, nearest, (int2)(x, y))
                                              : convert_float4(read_imageui(picture, nearest, (int2)(x, y)));
        return convert_uchar4_sat_rte(255 * (colour - written.low) / (written.high - written.low));
    }
    if (written.kind == IMAGE)
        return convert_uchar4_sat_rte(255 * read_imagef(picture, nearest, (int2)(x, y)));
    if (written.kind == UNSIGNED_IMAGE)
        return convert_uchar4(read_imageui(picture, nearest, (int2)(x, y)));

    size_t index = ((size_t)y * written.row + x) * written.slots;
    if (written.kind == COUNTS)
        return colour_of(value_of((Cell){((global const uint *)source)[index], 0}, &colouring), &colouring, palette);
    if (written.kind == PACKED)
        return as_uchar4(((global const uint *)source)[index]).zyxw;

    float value = number(source, written.scalar, index);
    if (written.kind == VALUES) {
        bool measured = written.low == written.high;
        float low = measured ? -unranked(range[0]) : written.low, high = measured ? unranked(range[1]) : written.high;
        return isfinite(value) ? ramp[convert_uchar_sat_rte(255 * (value - low) / (high - low))] : (uchar4)(255, 0, 255, 255);
    }
    float3 colour = value;
    if (written.channels >= 3)
        colour.yz = (float2)(number(source, written.scalar, index + 1), number(source, written.scalar, index + 2));
    // Cells that are only 0 or 1 are black and white.
    if (written.scalar >= FLOAT || (written.kind == CELLS && unranked(range[1]) == 1))
        colour *= 255;
    if (written.scalar == CHAR)
        colour = select(colour, colour + 256, colour < 0);
    return (uchar4)(convert_uchar3_sat_rte(colour), 255);
}

kernel void convert_image(SOURCES, write_only image2d_t image)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < written.width && y < written.height)
        write_colour(image, x, y, converted(x, y, written, colouring, palette, ramp, range, source, picture));
}

kernel void convert_buffer(SOURCES, global uchar4 *buffer)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < written.width && y < written.height)
        buffer[(size_t)y * written.width + x] = converted(x, y, written, colouring, palette, ramp, range, source, picture);
}
