// Kernels with state, inputs and work groups, written as courses write them.

// Life stands still after 100 steps, so that a window can be compared with the host.
int lives(int alive, int neighbours, int frame)
{
    return frame >= 100 ? alive : neighbours == 3 || (alive && neighbours == 2);
}

__kernel void life_image(__write_only image2d_t next, int frame, __read_only image2d_t prev, sampler_t s, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1), alive = read_imagef(prev, s, (int2)(x, y)).x > 0.5f, n = -alive;
    for (int i = 0; i < 9; i++)
        n += read_imagef(prev, s, (int2)((x + w + i % 3 - 1) % w, (y + h + i / 3 - 1) % h)).x > 0.5f;
    write_imagef(next, (int2)(x, y), (float4)(lives(alive, n, frame)));
}

// Its input is not marked const.
__kernel void life_bytes(__global uchar *board, __global uchar *next, int width, int height, int frame)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int alive = board[y * width + x] != 0, n = -alive;
    for (int i = 0; i < 9; i++)
        n += board[(y + height + i / 3 - 1) % height * width + (x + width + i % 3 - 1) % width] != 0;
    next[y * width + x] = lives(alive, n, frame);
}

__kernel void add_frames(__global float *sum, uint frame)
{
    sum[get_global_id(0)] += frame + get_global_id(0);
}

__kernel void paint(__global uchar *canvas, int width, int mouseX, int mouseY, int mouseDown)
{
    int x = get_global_id(0), y = get_global_id(1);
    canvas[y * width + x] |= mouseDown && x == mouseX && y == mouseY ? 200 : 0;
}

__kernel void count(__global const float *old, __global float *out)
{
    out[get_global_id(0)] = old[get_global_id(0)] + 1;
}

__kernel void copy_image(__read_only image2d_t in, __write_only image2d_t out, sampler_t sampler)
{
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, read_imagef(in, sampler, p));
}

__kernel void copy_rgb(__global const uchar *in, __global uchar *out, int width)
{
    int i = (get_global_id(1) * width + get_global_id(0)) * 3;
    for (int c = 0; c < 3; c++)
        out[i + c] = in[i + c];
}

__kernel void copy_rgba(__global const float4 *in, __global uchar *out)
{
    vstore4(convert_uchar4_rte(255 * in[get_global_id(0)]), get_global_id(0), out);
}

__kernel void look_up(__global int *out, __constant int *table, __global const short *index)
{
    out[get_global_id(0)] = table[index[get_global_id(0)]];
}

// It checks no bounds.
__kernel void mirror_tiles(__global int *out, __local int *tile, int width)
{
    int x = get_global_id(0), y = get_global_id(1), side = get_local_size(0), row = get_local_id(1) * side;
    tile[row + get_local_id(0)] = 1000 * y + x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * width + x] = tile[row + side - 1 - get_local_id(0)];
}

#define TILE 8

__kernel void fixed_tiles(__global int *out)
{
    __local int tile[TILE][TILE];
    tile[get_local_id(1)][get_local_id(0)] = 1000 * get_global_id(1) + get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = tile[get_local_id(1)][TILE - 1 - get_local_id(0)];
}

__kernel __attribute__((reqd_work_group_size(16, 16, 1))) void required(__write_only image2d_t out)
{
    write_imageui(out, (int2)(get_global_id(0), get_global_id(1)), (uint4)(get_local_id(0), get_local_id(1), 0, 255));
}
