// The Gray-Scott model: a substance x feeds on a substance y, and both diffuse. The picture is x,
// through the palette. Paint with the left button, and try other rates of `feed` and `kill`.
//
//     cardioid --kernel kernels/gallery/reaction_diffusion.cl --steps 24

kernel void init(global float2 *next, int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    // Drops of x, scattered over a bed of y.
    uint hash = (x / 8 * 0x9e3779b1u ^ y / 8 * 0x85ebca77u) * 0x2c1b3c6du;
    next[y * width + x] = (hash ^ hash >> 15) % 97 == 1 ? (float2)(0.5f, 0.5f) : (float2)(0, 1);
}

kernel void react(global const float2 *previous, global float2 *next, int width, int height,
                  float4 mouse, float feed, float kill)
{
    int x = get_global_id(0), y = get_global_id(1);
    int left = (x + width - 1) % width, right = (x + 1) % width;
    int above = (y + height - 1) % height * width, row = y * width, below = (y + 1) % height * width;

    float2 here = previous[row + x];
    float2 sides = previous[row + left] + previous[row + right] + previous[above + x] + previous[below + x];
    float2 corners = previous[above + left] + previous[above + right] + previous[below + left] + previous[below + right];
    float2 diffusion = (float2)(0.5f, 1.0f) * (0.2f * sides + 0.05f * corners - here);

    float eaten = here.x * here.x * here.y;
    here += diffusion + (float2)(eaten - (feed + kill) * here.x, feed * (1 - here.y) - eaten);

    if (mouse.z > 0 && distance((float2)(x, y), mouse.xy) < 8)
        here = (float2)(0.35f, 0.4f);
    next[row + x] = here;
}
