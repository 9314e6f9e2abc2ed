// Two galaxies collide. Their stars are drawn as points, straight from a vertex buffer that OpenGL shares.
//
// Only BODIES of the stars have mass, and those pull all the others. With BODIES equal to --items, this
// is the full N-body problem. On a GPU, try --items 1000000 --steps 2.
//
// cardioid: --entry pull,drift --items 200000 --arg position=points --arg dt=0.008 -D BODIES=256

#include "random.h"

// Within this distance gravity is softened, so that near misses fling nothing away.
#define SOFTENING 0.09f
// A galaxy's mass is 0.1. This share of it is in its core, and the rest in its disc.
#define CORE 0.85f

// The first half of the items is one galaxy, and the second half the other.
kernel void init(global float4 *position, global float4 *velocity, uint n)
{
    uint item = get_global_id(0), stride = max(n / BODIES, 1u), second = n / stride / 2 * stride;
    float side = item < second ? -1 : 1;
    bool is_core = item == 0 || item == second;

    // Stars thin out from the middle, and crowd along two arms.
    Random random = random_stream(0, 4);
    float radius = -0.1f * log((1 - 0.98f * random_float(&random)) * (1 - 0.98f * random_float(&random)));
    float turn = 2 * M_PI_F * random_float(&random), lift = 0.03f * (random_float(&random) - 0.5f);
    float angle = turn - 0.35f * sin(2 * turn) - 7 * radius;
    radius = is_core ? 0 : radius;

    // Each star moves on a circle round the core, in a disc that is tilted.
    float inside = 0.1f * (CORE + (1 - CORE) * (1 - exp(-10 * radius) * (1 + 10 * radius)));
    float speed = radius * sqrt(inside * pown(rsqrt(radius * radius + SOFTENING * SOFTENING), 3));
    float tilt = side < 0 ? 0.3f : -0.7f;
    float3 across = (float3)(1, 0, 0), up = (float3)(0, cos(tilt), sin(tilt));
    float3 place = radius * (cos(angle) * across + sin(angle) * up) + lift * cross(across, up);
    float3 motion = speed * (cos(angle) * up - sin(angle) * across);

    float mass = is_core ? 0.1f * CORE : 0.2f * (1 - CORE) * stride / n;
    position[item] = (float4)(side * (float3)(0.7f, -0.15f, 0) + place, mass);
    velocity[item] = (float4)(side * (float3)(-0.02f, 0.095f, 0) + motion, 0);
}

kernel void pull(global const float4 *position, global float4 *velocity, uint n, float dt)
{
    uint item = get_global_id(0), stride = max(n / BODIES, 1u);
    float3 here = position[item].xyz, acceleration = 0;
    for (uint other = 0; other < n; other += stride) {
        float4 body = position[other];
        float3 towards = body.xyz - here;
        float nearness = rsqrt(dot(towards, towards) + SOFTENING * SOFTENING);
        acceleration += body.w * nearness * nearness * nearness * towards;
    }
    velocity[item].xyz += dt * acceleration;
}

// No star moves until all have been pulled, so this is a pass of its own.
kernel void drift(global float4 *position, global const float4 *velocity, float dt)
{
    position[get_global_id(0)].xyz += dt * velocity[get_global_id(0)].xyz;
}
