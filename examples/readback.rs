//! A kernel's picture goes through the host on its way to the window.
//!
//! **Purpose:** the twin of `shared_texture`, without sharing. It runs on any OpenCL driver.
//!
//! **Flow:** make an image and a texture; then in each frame run the kernel, download, upload, draw.
//!
//! **Calls:** `clCreateImage`, `clEnqueueNDRangeKernel`, `clEnqueueReadImage`, `glTexSubImage2D`.

use cardioid::{cl, gl};

fn main() -> cardioid::Result<()> {
    if let Err(reason) = cl::Device::all() {
        eprintln!("This machine has no OpenCL: {reason}");
        return Ok(());
    }
    gl::animate("Readback", |context| {
        let queue = cl::Queue::new(&cl::Context::new(&cl::Device::all()?[0])?)?;
        let program = cl::Program::build(queue.context(), include_str!("mandelbrot.cl"), "")?;
        let kernel = program.kernel("mandelbrot")?;

        // Three pieces of memory: an image, a copy on the host, and a texture.
        let size = [1280, 720];
        let image = cl::Image::new(queue.context(), size)?;
        let mut pixels = vec![[0; 4]; (size[0] * size[1]) as usize];
        let texture = gl::Texture::new(context, size, gl::Format::Rgba8)?;

        Ok(move |_window_size: [u32; 2], time: f32| {
            queue.launch(&kernel, &[&image, &time], size, None)?;
            queue.read_image(&image, &mut pixels)?;
            texture.upload(&pixels)?;
            texture.draw();
            Ok(())
        })
    })
}
