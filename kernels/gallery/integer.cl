// Bytes straight into an integer texture: write_imageui makes the viewer use GL_RGBA8UI.
// Each band is split by the sign of the last z's imaginary part.
//
//     cardioid --kernel kernels/gallery/integer.cl

kernel void bands(write_only image2d_t image, float x0, float y0, float step, int max_iter)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 c = (float2)(x0, y0) + step * convert_float2(pixel), z = 0;

    int n = 0;
    for (; n < max_iter && dot(z, z) < 625; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    uint3 colour = 0;
    if (n < max_iter) {
        uint3 ramp = (uint3)(11, 15, 19) * n % 512;
        colour = min(ramp, 511 - ramp) * (z.y > 0 ? 4 : 3) / 4;
    }
    write_imageui(image, pixel, (uint4)(colour, 255));
}
