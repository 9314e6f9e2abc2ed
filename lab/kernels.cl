// The lab's kernels. In each, one work item writes one pixel.

// Rings that spread from the centre, over a blue that grows from left to right.
kernel void rings(write_only image2d_t image, float time)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(image));
    float radius = distance(convert_float2(pixel), size / 2) / size.y;
    float wave = 0.5f + 0.5f * native_sin(40 * radius - 3 * time);
    write_imagef(image, pixel, (float4)(0.9f * wave, 0.6f * wave, pixel.x / size.x, 1));
}

// A white bar along the top, on a grid that is as high as the bar.
kernel void bar(write_only image2d_t image)
{
    write_imagef(image, (int2)(get_global_id(0), get_global_id(1)), (float4)(1));
}
