// A Julia set, with colours that flow. The sliders set its constant, and the mouse nudges that.
//
//     cardioid --kernel kernels/gallery/julia.cl

kernel void julia(write_only image2d_t image, float2 centre, float scale, float2 julia_c,
                  float mouse_re, float mouse_im, float time, float stripes)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 offset = convert_float2(pixel) + 0.5f - convert_float2(get_image_dim(image)) / 2;
    float2 z = centre + scale * (float2)(offset.x, -offset.y);
    float2 c = julia_c + 0.05f * (float2)(mouse_re, mouse_im);

    int n = 0;
    for (; n < 300 && dot(z, z) < 256; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    float3 colour = 0;
    if (n < 300) {
        float smooth = n + 4 - log2(log2(dot(z, z)));
        float3 hue = 0.55f + 0.45f * cos(0.7f * stripes * sqrt(smooth) - time + (float3)(0.0f, 0.7f, 1.4f));
        colour = hue * (1 - exp(-0.09f * smooth));
    }
    write_imagef(image, pixel, (float4)(colour, 1));
}
