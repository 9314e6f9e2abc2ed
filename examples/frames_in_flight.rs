//! How many frames a second each path sustains, with one frame in flight and with more.
//!
//! **Purpose:** a `Ring` trades delay for throughput. Give a height, such as `2160`, to change the size.
//!
//! **Flow:** paint until the ring is full, and then draw one frame (a pipeline) or all of them (a batch).
//! Every frame is drawn at full size, off screen, so that no display sets the pace.
//!
//! **Calls:** `glFenceSync`, `glClientWaitSync`, `clFlush`, `clWaitForEvents`, and never `glFinish`.

use std::time::{Duration, Instant};

use cardioid::interop::{self, Link, Path, Ring};
use cardioid::{Error, Result, cl, gl};

/// Keeps `ring` busy for half a second, drawing `batch` frames each time that it is full.
fn frames_a_second(link: &Link, kernel: &cl::Kernel, mut ring: Ring, batch: usize) -> Result<f64> {
    let (start, mut drawn) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(500) {
        while !ring.is_full() {
            let time = start.elapsed().as_secs_f32();
            ring.paint(|image| link.queue().launch(kernel, &[image, &time], image.size(), None))?;
        }
        for _ in 0..batch {
            ring.take()?.draw();
            drawn += 1;
        }
    }
    gl::Fence::new(link.gl())?.wait()?;
    Ok(f64::from(drawn) / start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    interop::serve_trial();
    let height: u16 = match std::env::args().nth(1) {
        Some(text) => {
            text.parse().map_err(|_| Error::Invalid("give a height in pixels, such as 2160".into()))?
        }
        None => 1080,
    };
    let size = [u32::from(height) * 16 / 9, height.into()];

    let link = Link::new(&gl::Context::hidden()?)?;
    let program = cl::Program::build(link.context(), include_str!("mandelbrot.cl"), "")?;
    let kernel = program.kernel("mandelbrot")?;
    let canvas = gl::Canvas::new(link.gl(), size)?;
    canvas.bind();

    // A driver may finish building the kernel at its first launch, so the first figure is thrown away.
    frames_a_second(&link, &kernel, link.ring(size, gl::Format::Rgba8, 1)?, 1)?;
    println!("Frames a second at {}x{height}", size[0]);
    println!("{:12} {:>12} {:>12} {:>12}", "", "one frame", "3 pipelined", "3 in a batch");
    for &path in Path::ALL.iter().filter(|&&path| link.check(path).is_ok()) {
        print!("{path:12}");
        for (frames, batch) in [(1, 1), (3, 1), (3, 3)] {
            let ring = link.ring_on(path, size, gl::Format::Rgba8, frames)?;
            print!(" {:12.0}", frames_a_second(&link, &kernel, ring, batch)?);
        }
        println!();
    }
    Ok(())
}
