//! Making the lecture's calls for real. The window does so a page at a time, and a recording or a
//! handout all at once.

mod frames;
mod race;
mod racer;
mod steps;
mod wrong;

use anyhow::{Context, Result, bail};
use cardioid::interop::{Link, Path, context_properties};
use cardioid::{cl, gl};
use cl3::ext as sys;

use super::facts::{Call, Facts, Heat};
use crate::engine::device::DeviceEngine;
use crate::engine::{Compiler, Output, Painter, compute_afresh};
use crate::fractal::Scene;
use crate::job::Mode;
pub use frames::timelines;
use race::Race;
pub use race::{COSTS, PIPELINED, RUNNERS, SIZES};
pub use racer::{Racer, race_and_report};
pub use steps::{STEPS, Stepper};
pub use wrong::{Mistake, commit};

/// What is known of a machine without measuring anything.
pub fn describe(link: Option<&Link>) -> Facts {
    let mut facts = Facts { date: crate::figures::today(), ..Facts::default() };
    let Some(link) = link else { return facts };
    let names: [(isize, &str); 6] = [
        (sys::CL_GL_CONTEXT_KHR, "CL_GL_CONTEXT_KHR"),
        (sys::CL_GLX_DISPLAY_KHR, "CL_GLX_DISPLAY_KHR"),
        (sys::CL_EGL_DISPLAY_KHR, "CL_EGL_DISPLAY_KHR"),
        (sys::CL_WGL_HDC_KHR, "CL_WGL_HDC_KHR"),
        (sys::CL_CONTEXT_PLATFORM, "CL_CONTEXT_PLATFORM"),
        (0x1000_0000, "…USE_CGL_SHAREGROUP_APPLE"),
    ];
    let property = |&[key, value]: &[isize; 2]| {
        let name = names.iter().find(|(known, _)| *known == key).map(|(_, name)| (*name).to_owned());
        [name.unwrap_or_else(|| format!("{key:#x}")), format!("{value:#x}")]
    };
    let device = link.context().device();
    facts.device = device.name().into();
    let list = context_properties(link.gl(), device).unwrap_or_default();
    let (pairs, _terminator) = list.as_chunks();
    facts.properties = pairs.iter().map(property).collect();
    for (name, path) in RUNNERS {
        if let Err(reason) = link.check(path) {
            facts.refusals.push([name.into(), reason.to_string()]);
        }
    }
    facts
}

/// The size of [`run_kernel`]'s picture.
pub const EXAMPLE_SIZE: [u32; 2] = [1280, 720];

/// The first frame of the examples' kernel, whose text is `source`.
pub fn run_kernel(queue: &cl::Queue, source: &str) -> Result<Vec<[u8; 4]>> {
    let kernel = cl::Program::build(queue.context(), source, "")?.kernel("mandelbrot")?;
    let image = cl::Image::new(queue.context(), EXAMPLE_SIZE)?;
    let mut pixels = vec![[0; 4]; (EXAMPLE_SIZE[0] * EXAMPLE_SIZE[1]) as usize];
    queue.launch(&kernel, &[&image, &0.0_f32], EXAMPLE_SIZE, None)?;
    queue.read_image(&image, &mut pixels)?;
    Ok(pixels)
}

/// The number by which a child process finds `device`.
fn index_of(device: &cl::Device) -> Result<usize> {
    cl::Device::all()?.iter().position(|other| other == device).context("the device has gone")
}

/// The painter of an engine's picture, which must be on the device.
fn painter_of(output: Output<'_>) -> Result<&mut dyn Painter> {
    match output {
        Output::Device(painter) => Ok(painter),
        Output::Host { .. } | Output::Points(_) => bail!("the picture is not on the device"),
    }
}

/// Measures all that can run on `link`, with a race for each of `heats`.
pub fn everything(link: &Link, heats: &[Heat]) -> Result<Facts> {
    let compiler = Compiler::new(link.queue(), Mode::unwatched());
    let mut facts = describe(Some(link));
    let mut engine = DeviceEngine::new(&compiler, true)?;
    let scene = Scene::home([1280, 720]);
    let canvas = gl::Canvas::new(link.gl(), scene.view.size)?;
    canvas.bind();
    let mut walk = |shared: bool| -> Result<Vec<Call>> {
        let mut stepper = Stepper::new(link, scene.view.size, shared)?;
        let painter = painter_of(compute_afresh(&mut engine, &scene)?)?;
        for _ in 0..STEPS {
            stepper.step(painter)?;
        }
        Ok(stepper.calls().to_vec())
    };
    // Each frame is made twice, because the first pays for what a driver does only once.
    if link.check(Path::Interop).is_ok() {
        walk(true)?;
        facts.shared = walk(true)?;
    }
    walk(false)?;
    facts.copied = walk(false)?;

    if facts.can_share() {
        facts.timelines = timelines(link, &compiler)?;
        for mistake in Mistake::ALL {
            facts.mistakes.push([mistake.name().into(), mistake.in_child(link.context().device())?]);
        }
    }
    for &heat in heats {
        // A CPU needs seconds for a lap of every runner at 4K.
        let few = if heat.size[1] > 1080 { 2 } else { 4 };
        let laps = if link.context().device().info().is_cpu { few } else { 16 };
        let mut race = Race::new(link, &compiler, heat)?;
        for _ in 0..laps * race.runners() {
            race.lap(&mut facts);
        }
    }
    Ok(facts)
}
