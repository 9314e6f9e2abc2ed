// Conway's Life on a torus. `previous` is the last step's `next`: the two are swapped on the device.
// The left button paints cells, and the right one wipes them.
//
//     cardioid --kernel kernels/gallery/life.cl

// Each cell is drawn this many pixels wide.
#define CELL 3

const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Alpha is not shown, so it can hold whether the cell lives. The colour plays no part in the rules.
int is_alive(read_only image2d_t board, int2 cell)
{
    int2 cells = (get_image_dim(board) + CELL - 1) / CELL;
    return read_imagef(board, nearest, (cell + cells) % cells * CELL).w > 0.5f;
}

// A random number from 0 to 1 for each cell, which is different in each frame.
float coin(int2 cell, uint frame)
{
    uint bits = cell.x * 0x9e3779b1u ^ cell.y * 0x85ebca77u ^ frame * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 12) * 0x297a2d39u;
    return (bits >> 8) / 16777216.0f;
}

kernel void init(write_only image2d_t next)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(next, pixel, (float4)(coin(pixel / CELL, 0) < 0.3f));
}

kernel void life(read_only image2d_t previous, write_only image2d_t next, float4 mouse, uint frame)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1)), cell = pixel / CELL;
    int was_alive = is_alive(previous, cell), neighbours = -was_alive;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            neighbours += is_alive(previous, cell + (int2)(dx, dy));
    bool alive = neighbours == 3 || (was_alive && neighbours == 2);

    if (mouse.z + mouse.w > 0 && distance(convert_float2(cell * CELL), mouse.xy) < 24)
        alive = mouse.z > 0 && coin(cell, frame) < 0.4f;

    // New cells are cream and settle to amber. Dead ones leave a blue trail.
    float3 colour = read_imagef(previous, nearest, pixel).xyz;
    if (alive)
        colour = was_alive ? mix(colour, (float3)(0.98f, 0.62f, 0.18f), 0.08f) : (float3)(1.0f, 0.97f, 0.88f);
    else
        colour = was_alive ? (float3)(0.16f, 0.45f, 0.72f) : mix(colour, (float3)(0.02f, 0.04f, 0.12f), 0.06f);
    write_imagef(next, pixel, (float4)(colour, alive));
}
