// From a cell to a colour, and from a colour to where it is wanted.

typedef struct {
    uint divisor; // Whole counts to an entry of the palette, or zero for smooth colouring.
    uint entries;
    uint inside; // RGBA.
    uint limit;
} Look;

#define GRADIENT 4096

// One number that decides a cell's colour: its count, or its smooth count's bits.
uint value_of(Cell cell, const Look *look)
{
    if (cell.count >= look->limit)
        return INSIDE;
    return look->divisor ? cell.count : as_uint(cell.count + cell.fraction);
}

uchar4 colour_of(uint value, const Look *look, global const uchar4 *palette)
{
    if (value == INSIDE)
        return as_uchar4(look->inside);
    if (look->divisor)
        return palette[value / look->divisor % look->entries];
    // Counts within one view spread about as their square root, at any depth.
    float turns = 0.2f * sqrt(as_float(value) + 40.0f) + 0.66f;
    return palette[(uint)(turns * GRADIENT) % GRADIENT];
}

void write_colour(write_only image2d_t image, int x, int y, uchar4 colour)
{
    write_imagef(image, (int2)(x, y), convert_float4(colour) * (1.0f / 255));
}
