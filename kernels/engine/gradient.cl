// The benchmark's trivial kernels: the least that a frame can cost.

kernel void gradient_image(uint2 size, write_only image2d_t image)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y)
        write_imagef(image, (int2)(x, y), (float4)(x & 255, y & 255, 0, 255) * (1.0f / 255));
}

kernel void gradient_buffer(uint2 size, global uchar4 *buffer)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y)
        buffer[y * size.x + x] = (uchar4)(x, y, 0, 255);
}

// Only one vertex in 256 lands on the screen, so that the time to draw is mostly the time to read the buffer.
kernel void place_vertices(uint2 size, global float4 *vertices)
{
    uint x = get_global_id(0), y = get_global_id(1);
    float2 place = (x | y) % 16 ? (float2)9 : 2 * (float2)(x + 0.25f, y + 0.25f) / convert_float2(size) - 1;
    if (x < size.x && y < size.y)
        vertices[y * size.x + x] = (float4)(place, 1, 1);
}

kernel void read_picture(uint2 size, read_only image2d_t image, global uchar4 *seen)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y)
        seen[y * size.x + x] = convert_uchar4_sat_rte(255 * read_imagef(image, (int2)(x, y)));
}
