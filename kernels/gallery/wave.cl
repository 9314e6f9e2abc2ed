// Ripples on water: rain falls on a pond, and a wall with two slits stands in it. Click to drop a stone.
//
// A step has three passes. `accelerate` reads the neighbours' heights, so no height may change until every
// work item has read them. In OpenCL, only the end of a launch waits for every work item.
//
// cardioid: --entry accelerate,move,light --steps 3

bool is_wall(int x, int y, int width, int height)
{
    int from_slit = abs((int)abs(y - height / 2) - height / 12);
    return abs(x - width / 4) < 4 && from_slit > 7;
}

// A round dent, 1 deep in its middle.
float dent(float2 offset)
{
    float depth = fmax(1 - dot(offset, offset) / 90, 0.0f);
    return depth * depth;
}

kernel void accelerate(global const float *level, global float *speed, int width, int height, uint frame,
                       float4 mouse)
{
    int x = get_global_id(0), y = get_global_id(1), here = y * width + x;
    float around = level[y * width + max(x - 1, 0)] + level[y * width + min(x + 1, width - 1)] +
                   level[max(y - 1, 0) * width + x] + level[min(y + 1, height - 1) * width + x];
    float force = 0.45f * (around - 4 * level[here]) - 0.0002f * level[here];

    // A paddle swings at the left edge, and a drop falls every 150 steps.
    if (x == 30)
        force += 0.25f * sin(0.16f * frame);
    if (frame % 150 == 149) {
        uint2 hash = (frame / 150 + 1) * (uint2)(0x9e3779b1u, 0xc13fa9a9u);
        force -= 0.5f * dent((float2)(x, y) - convert_float2(hash) / 4294967296.0f * (float2)(width, height));
    }
    if (mouse.z > 0)
        force -= 0.3f * sin(0.2f * frame) * dent((float2)(x, y) - mouse.xy);

    // The shore swallows waves, so that they do not come back.
    float shore = fmax(0.0f, 1 - min(min(x, width - 1 - x), min(y, height - 1 - y)) / 28.0f);
    speed[here] = is_wall(x, y, width, height) ? 0 : (speed[here] + force) * (0.9995f - 0.3f * shore * shore);
}

kernel void move(global float *level, global const float *speed, int width)
{
    int here = get_global_id(1) * width + get_global_id(0);
    level[here] += speed[here];
}

kernel void light(global const float *level, write_only image2d_t picture, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float here = level[y * width + x];
    float right = level[y * width + min(x + 1, width - 1)], below = level[min(y + 1, height - 1) * width + x];
    float3 normal = (float3)(here - right, here - below, 0.3f);
    float facing = fmax(dot(normal, (float3)(-0.5f, -0.5f, 0.7f)) / sqrt(dot(normal, normal)), 0.0f);
    float glint = fmax(10 * facing - 9, 0.0f);

    float3 water = mix((float3)(0.01f, 0.07f, 0.2f), (float3)(0.12f, 0.58f, 0.74f), 0.45f + here / (0.6f + 2 * fabs(here)));
    float3 colour = water * (0.45f + 0.7f * facing) + 0.5f * glint * glint;
    write_imagef(picture, (int2)(x, y), (float4)(is_wall(x, y, width, height) ? (float3)(0.9f, 0.85f, 0.72f) : colour, 1));
}
