// A gradient: the least that a frame can cost.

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
