//! A kernel writes the texture that the window shows.
//!
//! **Purpose:** `five_steps` again, with the library. Compare it with `readback`.
//!
//! **Flow:** share a texture once; then in each frame acquire it, run the kernel, release, draw.
//!
//! **Calls:** `clCreateFromGLTexture`, `clEnqueueAcquireGLObjects`, `clEnqueueNDRangeKernel`,
//! `clEnqueueReleaseGLObjects`.

use cardioid::{cl, gl, interop};

fn main() -> cardioid::Result<()> {
    if let Err(reason) = interop::probe() {
        eprintln!("This machine cannot share: {reason}");
        return Ok(());
    }
    gl::animate("Shared texture", |context| {
        let sharing = interop::Sharing::new(context)?;
        let queue = sharing.queue().clone();
        let program = cl::Program::build(queue.context(), include_str!("mandelbrot.cl"), "")?;
        let kernel = program.kernel("mandelbrot")?;

        // One piece of memory, which is both a texture and an image.
        let size = [1280, 720];
        let mut shared = sharing.texture(size, gl::Format::Rgba8)?;

        Ok(move |_window_size: [u32; 2], time: f32| {
            let image = shared.acquire()?;
            queue.launch(&kernel, &[&*image, &time], size, None)?;
            image.release()?;
            shared.gl().draw();
            Ok(())
        })
    })
}
