// Random walks from each pixel. The picture is the chance of meeting the Mandelbrot set, and its
// grain is different in every frame.
//
//     cardioid --kernel kernels/gallery/monte_carlo.cl

#include "random.h"

#define WALKS 6
#define STEPS 4

bool in_set(float2 c)
{
    float2 z = 0;
    for (int n = 0; n < 40 && dot(z, z) < 4; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    return dot(z, z) < 4;
}

kernel void haze(global float4 *pixels, int width, int height, float cx, float cy, float scale,
                 uint frame, float spread)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 start = (float2)(cx, cy) + scale * (float2)(x - width / 2, height / 2 - y);
    Random random = random_stream(frame, 2 * WALKS * STEPS);

    float3 light = 0;
    for (int walk = 0; walk < WALKS && !in_set(start); walk++) {
        float2 point = start;
        for (int step = 0; step < STEPS; step++) {
            float2 jump = (float2)(random_float(&random), random_float(&random)) - 0.5f;
            point += jump * (spread * scale * height / 40 * (1 << step));
            if (in_set(point)) {
                light += mix((float3)(2.6f, 1.7f, 0.7f), (float3)(0.2f, 0.4f, 1.4f), step / (STEPS - 1.0f));
                break;
            }
        }
    }
    pixels[y * width + x] = (float4)(light / WALKS, 1);
}
