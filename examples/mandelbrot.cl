// The examples' kernel: one work item colours one pixel. The colours drift with time.
kernel void mandelbrot(write_only image2d_t image, float time)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(image));
    float2 offset = convert_float2(pixel) + 0.5f - size / 2;
    float2 c = offset * (2.4f / size.y) + (float2)(-0.75f, 0);

    float2 z = 0;
    int n = 0;
    for (; n < 100 && dot(z, z) <= 256; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    float3 colour = 0;
    if (n < 100) {
        float phase = 0.2f * (n + 3 - log2(log2(dot(z, z)))) + time;
        colour = 0.55f + 0.45f * cos(phase + (float3)(3.0f, 3.6f, 4.2f));
    }
    write_imagef(image, pixel, (float4)(colour, 1));
}
