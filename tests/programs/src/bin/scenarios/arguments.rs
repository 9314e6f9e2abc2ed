//! Kernels' arguments.

use cardioid::{Cache, Result, cl};

use crate::{kernel, refuses};

fn queue() -> Result<cl::Queue> {
    cl::Queue::new(&cl::Context::new(&cl::Device::all()?[0])?)
}

pub fn wrong_kinds() -> Result<()> {
    const SOURCE: &str = "kernel void k(global int *out, read_only image2d_t in, sampler_t s, local int *t, ulong n) { *out = n; }";
    let (queue, stranger) = (queue()?, queue()?);
    let context = queue.context();
    let (buffer, image) = (cl::Buffer::new(context, 4)?, cl::Image::new(context, [1, 1])?);
    let sampler = cl::Sampler::new(context, cl::Filter::Nearest, cl::Edge::Zero)?;
    let right: [&dyn cl::Arg; 5] = [&buffer, &image, &sampler, &cl::Local(4), &0xdead_u64];
    // The second program comes from the cache.
    for _ in 0..2 {
        let kernel = cl::Program::build_cached(context, SOURCE, "", &Cache::new("cache"))?.kernel("k")?;
        queue.launch(&kernel, &right, [1, 1], None)?.wait()?;
        for (index, name) in ["out`", "in`", "s`", "t`", "n`"].into_iter().enumerate() {
            // A sampler's type may have any name, so one is let through as a value.
            for wrong in (0..5).filter(|&wrong| wrong != index && (index, wrong) != (4, 2)) {
                let mut args = right;
                args[index] = right[wrong];
                refuses(queue.launch(&kernel, &args, [1, 1], None), name);
            }
        }
        let mut args = right;
        let foreign = cl::Buffer::new(stranger.context(), 4)?;
        args[0] = &foreign;
        refuses(queue.launch(&kernel, &args, [1, 1], None), "another OpenCL context");
        refuses(stranger.launch(&kernel, &right, [1, 1], None), "another OpenCL context");
        (args[0], args[3]) = (&buffer, &cl::Local(1 << 40));
        refuses(queue.launch(&kernel, &args, [1, 1], None), "local memory");
    }
    let numbers = kernel(context, "kernel void k(float scale, int2 size, float3 colour) {}")?;
    let launch = |args: &[&dyn cl::Arg]| queue.launch(&numbers, args, [1, 1], None);
    launch(&[&1.0_f32, &[1_u32; 2], &[0.0_f32; 4]])?.wait()?;
    refuses(launch(&[&1_u32, &[1; 2], &[0.0_f32; 4]]), "`k` takes `float scale`, but was given `uint`");
    refuses(launch(&[&1.0_f64, &[1; 2], &[0.0_f32; 4]]), "`float scale`, but was given `double`");
    refuses(launch(&[&1.0_f32, &[1.0_f32; 2], &[0.0_f32; 4]]), "`int2 size`, but was given 2 of `float`");
    refuses(launch(&[&1.0_f32, &cl::Value(&[0; 4]), &[0.0_f32; 4]]), "`int2 size`, but was given 4 bytes");
    refuses(launch(&[&1.0_f32, &[1; 2], &[0.0_f32; 3]]), "`float3 colour`, but was given 3 of `float`");
    let wide = cl::Image::with_format(context, [2, 2], cl::Format::Rgba32F)?;
    refuses(queue.read_image(&wide, &mut [[0; 4]; 4]), "64 bytes, not 16");
    Ok(())
}

pub fn every_kind() -> Result<()> {
    let queue = queue()?;
    let context = queue.context();
    let kernel = kernel(
        context,
        "typedef struct { float scale, offset; } Line;
        kernel void k(global float *out, Line line, local float *tile, read_only image2d_t in, sampler_t sampler) {
            size_t item = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
            tile[get_local_id(0)] = read_imagef(in, sampler, (int2)(item, 0)).x;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[item] = tile[1 - get_local_id(0)] * line.scale + line.offset + 100 * get_work_dim();
        }",
    )?;
    let image = cl::Image::with_format(context, [3, 1], cl::Format::R32F)?;
    queue.write_pixels(&image, &[1.0_f32, 2.0, 3.0])?;
    let (out, mut numbers) = (cl::Buffer::new(context, 32)?, [0.0_f32; 8]);
    for (edge, beyond) in [(cl::Edge::Extend, 3.0), (cl::Edge::Zero, 0.0)] {
        let sampler = cl::Sampler::new(context, cl::Filter::Nearest, edge)?;
        let args: [&dyn cl::Arg; 5] =
            [&out, &cl::Value::of(&[10.0_f32, 0.5]), &cl::Local(8), &image, &sampler];
        for dimensions in [1.0, 3.0] {
            if dimensions == 1.0 {
                queue.launch_grid(&kernel, &args, [8], Some([2]))?;
            } else {
                queue.launch_grid(&kernel, &args, [2, 2, 2], Some([2, 1, 1]))?;
            }
            queue.read(&out, &mut numbers)?;
            let swapped = [2.0, 1.0, beyond, 3.0, beyond, beyond, beyond, beyond];
            assert_eq!(numbers, swapped.map(|read| 10.0 * read + 0.5 + 100.0 * dimensions));
        }
    }
    Ok(())
}
