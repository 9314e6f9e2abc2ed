//! 100,000 frames through every path, with 1000 resizes and a kernel rebuilt now and then. Each
//! frame carries its number, and what was drawn is checked, so a stale or torn frame fails.
//!
//! Half of the frames go through rings. Those are drawn side by side and checked together, so that no
//! check makes OpenGL wait where the ring has failed to.
//!
//! It needs a display and sharing, real or from the test layer.

use cardioid::interop::{self, Link, Path, Target};
use cardioid::{Result, cl, gl};

const RESIZES: u32 = 1000;
const FRAMES_EACH: u32 = 100;

fn build(link: &Link) -> Result<[cl::Kernel; 2]> {
    let program = cl::Program::build(link.context(), include_str!("../kernels/pattern.cl"), "")?;
    Ok([program.kernel("pattern")?, program.kernel("pattern_buffer")?])
}

fn pattern([width, height]: [u32; 2], frame: u32) -> Vec<[u8; 4]> {
    let pixel =
        |x: u32, y: u32| [x + frame, y + (frame >> 8), 7 * x + 13 * y + (frame >> 16), 255].map(|n| n as u8);
    (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y))).collect()
}

fn resident_mib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/statm").expect("the soak runs on Linux");
    status.split(' ').nth(1).unwrap().parse::<u64>().unwrap() / 256
}

/// What every frame is made with.
struct Painter {
    link: Link,
    kernels: [cl::Kernel; 2],
    /// How many frames have been painted.
    frames: u32,
}

impl Painter {
    fn paint(&mut self, target: Target, size: [u32; 2]) -> Result<cl::Event> {
        self.frames += 1;
        let kernel = &self.kernels[usize::from(matches!(target, Target::Buffer(_)))];
        // A fixed group, or a CPU driver would compile again for every size.
        self.link.queue().launch(kernel, &[&target, &self.frames], size, Some([1, 1]))
    }

    fn one_at_a_time(&mut self, path: Path, size: [u32; 2]) -> Result<()> {
        let mut texture = self.link.texture_on(path, size, gl::Format::Rgba8)?;
        let canvas = gl::Canvas::new(self.link.gl(), size)?;
        canvas.bind();
        for _ in 0..FRAMES_EACH {
            texture.paint_either(|target| self.paint(target, size))?;
            texture.draw();
            let frame = self.frames;
            assert!(
                self.link.gl().read_pixels(size)? == pattern(size, frame),
                "frame {frame} on {path} at {size:?}"
            );
        }
        Ok(())
    }

    /// Fills a ring of `frames` pictures, takes `batch` of them, and so on.
    fn in_flight(&mut self, path: Path, size: [u32; 2], frames: u32, batch: u32) -> Result<()> {
        let (gl, first) = (self.link.gl().clone(), self.frames + 1);
        let mut ring = self.link.ring_on(path, size, gl::Format::Rgba8, frames as usize)?;
        let column = [size[0], size[1] * FRAMES_EACH];
        let canvas = gl::Canvas::new(&gl, column)?;
        canvas.bind();
        for index in 0..FRAMES_EACH {
            while index % batch == 0 && !ring.is_full() && self.frames + 1 < first + FRAMES_EACH {
                ring.paint_either(|target| self.paint(target, size))?;
            }
            gl.set_viewport([0, ((FRAMES_EACH - 1 - index) * size[1]) as i32], size);
            let frame = ring.take()?;
            assert_eq!(frame.number(), u64::from(index));
            frame.draw();
        }
        let pixels = gl.read_pixels(column)?;
        for (drawn, frame) in pixels.chunks((size[0] * size[1]) as usize).zip(first..) {
            assert!(
                drawn == pattern(size, frame),
                "frame {frame} on {path} at {size:?}, {batch} of {frames} at a time"
            );
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    interop::serve_trial();
    let link = Link::new(&gl::Context::hidden()?)?;
    link.sharing(link.path())?;
    let paths: Vec<Path> = Path::ALL.iter().copied().filter(|&path| link.check(path).is_ok()).collect();
    let (mut painter, mut early) = (Painter { kernels: build(&link)?, link: link.clone(), frames: 0 }, 0);

    for resize in 0..RESIZES {
        let size =
            if resize % 49 == 0 { [1, 1] } else { [1 + resize * 7919 % 199, 1 + resize * 104_729 % 113] };
        let (path, turn) = (paths[resize as usize / 2 % paths.len()], resize / 2 / paths.len() as u32);
        if resize % 2 == 0 {
            painter.one_at_a_time(path, size)?;
        } else {
            let frames = 1 + turn % 4;
            painter.in_flight(path, size, frames, 1 + turn / 4 % frames)?;
        }
        if resize % 50 == 0 {
            painter.kernels = build(&link)?;
        }
        if resize == RESIZES / 5 {
            early = resident_mib();
        }
    }
    let late = resident_mib();
    println!("{} frames and {RESIZES} resizes on {paths:?}", painter.frames);
    println!("resident memory: {early} MiB after a fifth, and {late} MiB at the end");
    assert!(std::fs::read_dir("/proc/self/fd").unwrap().count() < 200, "file descriptors leaked");
    assert!(late <= early + 16, "host memory grew");
    Ok(())
}
