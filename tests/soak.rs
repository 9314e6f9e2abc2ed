//! 100,000 frames through every path, with 1000 resizes and a kernel rebuilt now and then. Each
//! frame carries its number, and what was drawn is checked, so a stale or torn frame fails.
//!
//! It needs a display and sharing, real or from the test layer.

use cardioid::fractal::random::Random;
use cardioid::interop::paths::{Delivery, Link, Painter, Path, Target};
use cardioid::interop::{self, Sharing, trial};
use cardioid::{Result, cl, gl};

const RESIZES: u32 = 1000;
const FRAMES_EACH: u32 = 100;
const SOURCE: &str = concat!(
    include_str!("../kernels/engine/pattern.cl"),
    "kernel void pattern_buffer(global uchar4 *pixels, uint frame) {
        int2 pixel = (int2)(get_global_id(0), get_global_id(1));
        pixels[pixel.y * get_global_size(0) + pixel.x] = convert_uchar4(pattern_at(pixel, frame));
    }"
);

struct Pattern {
    queue: cl::Queue,
    kernels: [cl::Kernel; 2],
    size: [u32; 2],
    frame: u32,
}

fn build(queue: &cl::Queue) -> Result<[cl::Kernel; 2]> {
    let program = cl::Program::build(queue.context(), SOURCE, "")?;
    Ok([program.kernel("pattern")?, program.kernel("pattern_buffer")?])
}

impl Painter for Pattern {
    fn paint(&mut self, target: Target) -> Result<()> {
        let (kernel, output): (&cl::Kernel, &dyn cl::Arg) = match target {
            Target::Image(image) => (&self.kernels[0], image),
            Target::Pixels(buffer) | Target::Values(buffer) => (&self.kernels[1], buffer),
        };
        // A fixed group, or a CPU driver would compile again for every size.
        self.queue.launch(kernel, &[output, &self.frame], self.size, Some([1, 1])).map(drop)
    }
}

fn resident_mib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/statm").expect("the soak runs on Linux");
    status.split(' ').nth(1).unwrap().parse::<u64>().unwrap() / 256
}

fn main() -> Result<()> {
    interop::probe()?;
    let gl = gl::Context::hidden()?;
    let sharing = Sharing::new(&gl)?;
    let link = Link { queue: sharing.queue().clone(), sharing: Ok(sharing), gl: gl.clone() };
    let mut pattern =
        Pattern { queue: link.queue.clone(), kernels: build(&link.queue)?, size: [1, 1], frame: 0 };
    let (mut random, mut early) = (Random::at(0), 0);

    for resize in 0..RESIZES {
        let size = if resize % 49 == 0 { [1, 1] } else { [1 + random.uint() % 200, 1 + random.uint() % 120] };
        let path = if resize % 2 == 0 { Path::Interop } else { Path::ALL[resize as usize / 2 % 5] };
        let mut delivery = Delivery::new(&link, path, size, gl::Format::Rgba8)?;
        let canvas = gl::Canvas::new(&gl, size)?;
        canvas.bind();
        pattern.size = size;
        for _ in 0..FRAMES_EACH {
            pattern.frame += 1;
            delivery.deliver(&mut pattern)?;
            delivery.texture().draw();
            let wrong = trial::wrong_pixels(&gl.read_pixels(size), size[0], pattern.frame);
            assert_eq!(wrong, 0, "frame {} on {path} at {size:?}", pattern.frame);
        }
        if resize % 50 == 0 {
            pattern.kernels = build(&link.queue)?;
        }
        if resize == RESIZES / 5 {
            early = resident_mib();
        }
    }
    let late = resident_mib();
    println!(
        "{} frames, {RESIZES} resizes; resident memory {early} MiB after a fifth and {late} MiB at the end",
        pattern.frame
    );
    assert!(late <= early + 16, "host memory grew");
    Ok(())
}
