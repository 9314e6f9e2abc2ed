// From a cell to a colour, and from a colour to where it is wanted.

// The same in every program that includes it, so that all of them round alike.
#pragma OPENCL FP_CONTRACT ON

typedef struct {
    uint divisor; // Whole counts to an entry of the palette, or zero for smooth colouring.
    uint entries;
    uint inside; // RGBA.
    uint limit;
} Colouring;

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
    if (colouring->divisor)
        return palette[value / colouring->divisor % colouring->entries];
    // Counts within one view spread about as their square root, at any depth.
    float turns = 0.2f * sqrt(as_float(value) + 40.0f) + 0.66f;
    return palette[(uint)(turns * GRADIENT) % GRADIENT];
}

void write_colour(write_only image2d_t image, int x, int y, uchar4 colour)
{
    write_imagef(image, (int2)(x, y), convert_float4(colour) * (1.0f / 255));
}
