// From a cell to a colour, and from a colour to where it is wanted.

// The same in every program that includes it, so that all of them round alike.
#pragma OPENCL FP_CONTRACT ON

#include "transfer.h"

typedef struct {
    uint divisor; // Whole counts to an entry of the palette, or zero for smooth colouring.
    uint entries;
    uint inside; // RGBA.
    uint limit;
    uint stride, first; // For whole counts: the density, times 65536, and the offset in entries.
    float rate, shift;  // For smooth counts: the same, in rounds of the palette.
    uint linear;        // Whether colours follow the count itself, and not its square root.
    float adaptation;   // From 0 to 1: how much slopes count.
    float head_start;   // Slopes count more at high counts. Depth adds this to them.
    float calming;      // From 0 to 254: how far broad bands may replace noise.
    float height;       // A sixteenth of the picture's, in pixels.
    uint relief;
    float light_x, light_y, strength;
    Transfer transfer;
} Colouring;

enum { FLAT, CLASSIC, SOFT }; // The kinds of relief.

#define GRADIENT 4096

// One number that decides a cell's colour: its count, or its smooth count's bits.
uint value_of(Cell cell, const Colouring *colouring)
{
    if (cell.count >= colouring->limit)
        return INSIDE;
    return colouring->divisor ? cell.count : as_uint(cell.count + cell.fraction);
}

uchar4 colour_of(uint value, const Colouring *colouring, global const uchar4 *palette)
{
    if (value == INSIDE)
        return as_uchar4(colouring->inside);
    if (colouring->divisor) {
        uint entry = value / colouring->divisor * (ulong)colouring->stride >> 16;
        return palette[(entry + colouring->first) % colouring->entries];
    }
    // Counts within one view spread about as their square root.
    float place = colouring->linear ? as_float(value) : sqrt(as_float(value) + 40.0f);
    float turns = colouring->rate * place + colouring->shift;
    return palette[(long)(turns * GRADIENT) & (GRADIENT - 1)];
}

void write_colour(write_only image2d_t image, int x, int y, uchar4 colour)
{
    write_imagef(image, (int2)(x, y), convert_float4(colour) * (1.0f / 255));
}
