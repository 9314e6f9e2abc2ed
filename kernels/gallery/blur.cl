// A Gaussian blur in tiles. A work group first copies its tile, and a halo around it, into local
// memory, so each pixel is fetched once and not 225 times. Left of the mouse, the photo is untouched.
//
//     cardioid --kernel kernels/gallery/blur.cl --arg photo=PHOTO.jpg
//
// A photo can also be dropped on the window. Without one, it blurs a chequerboard again and again.

#define TILE 16
#define HALO 7
#define SIDE (TILE + 2 * HALO)

kernel void init(write_only image2d_t blurred)
{
    int x = get_global_id(0), y = get_global_id(1);
    float3 colour = 0.55f + 0.45f * cos(0.004f * (x + y) + (float3)(0, 2, 4));
    write_imagef(blurred, (int2)(x, y), (float4)(colour * ((x / 80 + y / 80) % 2), 1));
}

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void blur(read_only image2d_t photo, write_only image2d_t blurred, sampler_t sampler, float sigma, int mouse_x)
{
    local float4 tile[SIDE][SIDE];
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    int2 inside = (int2)(get_local_id(0), get_local_id(1));

    for (int y = inside.y; y < SIDE; y += TILE)
        for (int x = inside.x; x < SIDE; x += TILE)
            tile[y][x] = read_imagef(photo, sampler, pixel - inside - HALO + (int2)(x, y));
    // Without this, a work item could read a part of the tile that its neighbour has not yet fetched.
    barrier(CLK_LOCAL_MEM_FENCE);

    float weights[2 * HALO + 1], total = 0;
    for (int i = -HALO; i <= HALO; i++)
        total += weights[i + HALO] = exp(-i * i / (2 * sigma * sigma + 1e-6f));
    float4 sum = 0;
    for (int y = 0; y <= 2 * HALO; y++)
        for (int x = 0; x <= 2 * HALO; x++)
            sum += weights[y] * weights[x] * tile[inside.y + y][inside.x + x];

    float4 original = tile[inside.y + HALO][inside.x + HALO];
    write_imagef(blurred, pixel, pixel.x < mouse_x ? original : sum / (total * total));
}
