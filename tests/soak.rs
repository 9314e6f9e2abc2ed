//! 100,000 frames through every path, with 1000 resizes and a kernel rebuilt now and then. Each
//! frame carries its number, and what was drawn is checked, so a stale or torn frame fails.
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

fn main() -> Result<()> {
    interop::serve_trial();
    let gl = gl::Context::hidden()?;
    let link = Link::new(&gl)?;
    link.sharing(link.path())?;
    let paths: Vec<Path> = Path::ALL.iter().copied().filter(|&path| link.check(path).is_ok()).collect();
    let (mut kernels, mut frame, mut early) = (build(&link)?, 0_u32, 0);

    for resize in 0..RESIZES {
        let size =
            if resize % 49 == 0 { [1, 1] } else { [1 + resize * 7919 % 199, 1 + resize * 104_729 % 113] };
        let path = if resize % 2 == 0 { link.path() } else { paths[resize as usize / 2 % paths.len()] };
        let mut texture = link.texture_on(path, size, gl::Format::Rgba8)?;
        let canvas = gl::Canvas::new(&gl, size)?;
        canvas.bind();
        for _ in 0..FRAMES_EACH {
            frame += 1;
            texture.paint_either(|target| {
                let kernel = &kernels[usize::from(matches!(target, Target::Buffer(_)))];
                // A fixed group, or a CPU driver would compile again for every size.
                link.queue().launch(kernel, &[&target, &frame], size, Some([1, 1]))
            })?;
            texture.draw();
            assert!(gl.read_pixels(size)? == pattern(size, frame), "frame {frame} on {path} at {size:?}");
        }
        if resize % 50 == 0 {
            kernels = build(&link)?;
        }
        if resize == RESIZES / 5 {
            early = resident_mib();
        }
    }
    let late = resident_mib();
    println!("{frame} frames and {RESIZES} resizes on {paths:?}");
    println!("resident memory: {early} MiB after a fifth, and {late} MiB at the end");
    assert!(std::fs::read_dir("/proc/self/fd").unwrap().count() < 200, "file descriptors leaked");
    assert!(late <= early + 16, "host memory grew");
    Ok(())
}
