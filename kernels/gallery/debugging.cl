// Logging from a kernel. Click a pixel to see only its messages. The assertion fails on purpose near
// the edge of the set: find out why, mend it, and save.
//
//     cardioid --kernel kernels/gallery/debugging.cl

#include "debug.h"

float3 shade(int n DEBUG_PARAMETER)
{
    float3 colour = (float3)(0.02f, 0.035f, 0.05f) * n;
    ASSERT(colour.z <= 1);
    return colour;
}

kernel void inspect(write_only image2d_t image, float x0, float y0, float step DEBUG_PARAMETER)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 c = (float2)(x0, y0) + step * convert_float2(pixel), z = 0;

    int n = 0;
    for (; n < 64 && dot(z, z) < 4; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    if (isnan(z.x))
        RAISE("z is not a number");

    float3 colour = n < 64 ? shade(n DEBUG_ARGUMENT) : 0;
    LOG_INT(n);
    LOG_FLOAT(length(z));
    LOG_FLOAT3(colour);
    write_imagef(image, pixel, (float4)(colour, 1));
}
