// Kernels that measure a device: its arithmetic ceiling, and the least that a frame can cost.

#include "frame.h"

#define CHAINS 8 // Independent, so that none waits for its last result.
#define EACH_CHAIN(action) action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)
#define START(i) reals x##i = (reals)(seed + i + get_global_id(0));
#define MULTIPLY_ADD(i) x##i = fma(x##i, factor, term);
#define TOTAL(i) +x##i
#define TIMES_4(code) code code code code

// Each work item does rounds * 512 * LANES fused multiply-adds.
kernel void fma_ceiling(uint rounds, float seed, global float *result)
{
    reals factor = (reals)seed, term = (reals)(1 - seed);
    EACH_CHAIN(START)
    for (uint round = 0; round < rounds; round++) {
        TIMES_4(TIMES_4(TIMES_4(EACH_CHAIN(MULTIPLY_ADD))))
    }
    if (ANY(0 EACH_CHAIN(TOTAL) < 0)) // Never, but the compiler cannot know.
        *result = seed;
}

kernel void trivial_image(uint2 size, write_only image2d_t image)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y)
        write_imagef(image, (int2)(x, y), (float4)(x & 255, y & 255, 0, 255) * (1.0f / 255));
}

kernel void trivial_buffer(uint2 size, global uchar4 *buffer)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x < size.x && y < size.y)
        buffer[y * size.x + x] = (uchar4)(x, y, 0, 255);
}
