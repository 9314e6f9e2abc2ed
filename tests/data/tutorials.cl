// The ways that tutorials write a Mandelbrot kernel. None checks its bounds.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef float real_t;

int escape(float cr, float ci, int most)
{
    float x = 0, y = 0;
    int n = 0;
    while (x * x + y * y <= 4 && n < most) {
        float t = x * x - y * y + cr;
        y = 2 * x * y + ci;
        x = t;
        n++;
    }
    return n;
}

__kernel void image_float(__write_only image2d_t out, double cx, double cy, double scale, int maxIter)
{
    int x = get_global_id(0), y = get_global_id(1);
    int n = escape(cx + (x - get_image_width(out) / 2) * scale, cy + (y - get_image_height(out) / 2) * scale, maxIter);
    write_imagef(out, (int2)(x, y), n == maxIter ? (float4)(0, 0, 0, 1) : (float4)(1, n / 40.0f, 0, 1));
}

void store(__write_only image2d_t out, int x, int y, uint level)
{
    write_imageui(out, (int2)(x, y), (uint4)(level, 0, level, 255));
}

__kernel void image_uint(float x0, float y0, float stepSize, uint max_iterations, __write_only image2d_t out)
{
    int x = get_global_id(0), y = get_global_id(1);
    store(out, x, y, escape(x0 + x * stepSize, y0 + y * stepSize, max_iterations) % max_iterations * 6);
}

__kernel void counts_corner(const float deltaReal, const float deltaImaginary, const float realMin,
                            const float imaginaryMin, const unsigned int maxIter, const unsigned int hRes,
                            __global int *outputi)
{
    int x = get_global_id(0), y = get_global_id(1);
    outputi[y * hRes + x] = escape(realMin + x * deltaReal, imaginaryMin + y * deltaImaginary, maxIter);
}

__kernel void counts_flat(__global unsigned int *out, int W, real_t X_MIN, real_t Y_MAX, real_t step, int iter)
{
    int id = get_global_id(0);
    out[id] = escape(X_MIN + id % W * step, Y_MAX - id / W * step, iter);
}

__kernel void bytes_bounds(int width, int height, __global uchar4 *pixels, float xmin, float xmax, float ymin,
                           float ymax, int limit)
{
    int x = get_global_id(0), y = get_global_id(1);
    int n = escape(xmin + (xmax - xmin) * x / width, ymin + (ymax - ymin) * y / height, limit);
    pixels[y * width + x] = (uchar4)(0, n % limit * 6, 0, 255);
}

__kernel void floats_centre(__global float4 *pixels, int w, int h, float2 center, float scale, int iterations)
{
    int x = get_global_id(0), y = get_global_id(1);
    int n = escape(center.x + (x - w / 2) * scale, center.y - (y - h / 2) * scale, iterations);
    pixels[y * w + x] = (float4)(n % iterations / 30.0f);
}

__kernel void top_left(__global int *out, int width, float x0, float y0, float step, int maxIter)
{
    int x = get_global_id(0u), y = get_global_id(1u);
    out[y * width + x] = escape(x0 + x * step, y0 - y * step, maxIter);
}
