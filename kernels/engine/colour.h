// From a cell to a colour, and from a colour to where it is wanted.

// Every program that includes this file gets the same setting, so that all of them round colours alike.
#pragma OPENCL FP_CONTRACT ON

#include "transfer.h"

typedef struct {
    uint divisor; // How many whole counts share an entry of the palette, or zero for smooth colouring.
    uint entries; // The length of the palette.
    uint inside;  // The colour of the set itself, as RGBA.
    uint limit;
    uint stride, first; // For whole counts: the density, times 65536, and the offset in entries.
    float rate, shift;  // For smooth counts: the density and the offset, in rounds of the palette.
    uint linear;        // Whether colours follow the count itself, and not its square root.
    float adaptation;   // How much slopes affect the colour, from 0 to 1.
    float head_start;   // Slopes matter more at high counts. A deep view adds this to its counts for that purpose.
    float calming;      // From 0 to 254: how far broad bands may replace noise.
    float height;       // A sixteenth of the picture's height, in pixels.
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
    // The higher a view's counts are, the more they differ: by about their square root.
    // So the colour follows the root.
    float place = colouring->linear ? as_float(value) : sqrt(as_float(value) + 40.0f);
    float turns = colouring->rate * place + colouring->shift;
    return palette[(long)(turns * GRADIENT) & (GRADIENT - 1)];
}

void write_colour(write_only image2d_t image, int x, int y, uchar4 colour)
{
    write_imagef(image, (int2)(x, y), convert_float4(colour) * (1.0f / 255));
}
