// The orbit of one point, as the vertices of a line that OpenGL draws.

// Work item n writes the vertex for z after n steps. A vertex holds x and y on the screen, n as a share of
// the orbit's length, and 1 if the point is to be drawn or 0 if the orbit has escaped before it.
kernel void orbit(uint power, float2 z, float2 c, float2 centre, float2 turn, float2 to_screen, global float4 *vertices)
{
    uint n = get_global_id(0), step = 0;
    for (; step < n && dot(z, z) < 16; step++) {
        float2 raised = z;
        for (uint k = 1; k < power; k++)
            raised = (float2)(raised.x * z.x - raised.y * z.y, raised.x * z.y + raised.y * z.x);
        z = raised + c;
    }
    z -= centre;
    z = (float2)(z.x * turn.x + z.y * turn.y, z.y * turn.x - z.x * turn.y);
    vertices[n] = (float4)(z * to_screen, (float)n / get_global_size(0), step == n);
}
