// Each particle jumps to a square root of z - c, chosen at random. That is z^2 + c run backwards,
// and it draws every particle onto the Julia set of c. The first frame scatters them.
kernel void move(global float4 *particles, uint frame, float2 c)
{
    global float4 *particle = particles + get_global_id(0);
    Random random = random_stream(frame, 5);
    float2 z = frame ? particle->zw : (float2)(random_float(&random), random_float(&random));

    uint choices = random_uint(&random);
    for (int jump = 0; jump < 4; jump++, choices >>= 1) {
        float2 w = z - c;
        float radius = sqrt(length(w)), turn = atan2(w.y, w.x) / 2;
        z = (choices & 1 ? radius : -radius) * (float2)(cos(turn), sin(turn));
    }

    // Each particle is drawn at a random distance from z, usually a short one. That makes the glow.
    float heading = 2 * M_PI_F * random_float(&random);
    float reach = min(0.03f * pown(log(1 - random_float(&random)), 2), 0.9f);
    *particle = (float4)(z + reach * (float2)(cos(heading), sin(heading)), z);
}
