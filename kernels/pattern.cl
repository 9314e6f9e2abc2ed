// A test pattern in which every pixel tells where it is and which frame wrote it.

uint4 pattern_at(int2 pixel, uint frame)
{
    uint x = pixel.x, y = pixel.y;
    return (uint4)(x + frame, y + (frame >> 8), 7 * x + 13 * y + (frame >> 16), 255) & 255;
}

kernel void pattern(write_only image2d_t image, uint frame)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(image, pixel, convert_float4(pattern_at(pixel, frame)) / 255.0f);
}

kernel void pattern_buffer(global uchar4 *pixels, uint frame)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    pixels[pixel.y * get_global_size(0) + pixel.x] = convert_uchar4(pattern_at(pixel, frame));
}

// Right for a GL_RGBA8UI texture, and a classic mistake for GL_RGBA8.
kernel void pattern_unsigned(write_only image2d_t image, uint frame)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(image, pixel, pattern_at(pixel, frame));
}
