//! Making the lecture's calls for real. The window does so a page at a time, and a recording or a
//! handout all at once.

mod frames;
mod race;
mod racer;
mod steps;
mod wrong;

use anyhow::{Context, Result};
use cardioid::cl;
use cardioid::interop::{Link, Path, context_properties};
use cl3::ext as sys;

use super::facts::{Facts, Heat};
use crate::engine::device::DeviceEngine;
use crate::engine::{Compiler, Engine, Output, Painter, compute_afresh};
use crate::fractal::Scene;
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
    facts.properties = context_properties(link.gl(), device)
        .unwrap_or_default()
        .as_chunks()
        .0
        .iter()
        .map(property)
        .collect();
    let refusal = |&(name, path): &(&str, Path)| Some([name.into(), link.check(path).err()?.to_string()]);
    facts.refusals = RUNNERS.iter().filter_map(refusal).collect();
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

/// Has `engine` get ready to compute all of `scene`.
fn painter<'a>(engine: &'a mut dyn Engine, scene: &Scene) -> Result<&'a mut dyn Painter> {
    match compute_afresh(engine, scene)? {
        Output::Device(painter) => Some(painter),
        Output::Host { .. } | Output::Points(_) => None,
    }
    .context("the picture is not on the device")
}

/// Measures all that can run on `link`, with a race for each of `heats`.
pub fn everything(link: &Link, heats: &[Heat]) -> Result<Facts> {
    let compiler = Compiler::new(link.queue(), crate::job::Mode::unwatched());
    let (mut facts, mut engine) = (describe(Some(link)), DeviceEngine::new(&compiler, true)?);
    let scene = Scene::home([1280, 720]);
    let canvas = cardioid::gl::Canvas::new(link.gl(), scene.view.size)?;
    canvas.bind();
    // The first walk pays for what a driver does only once.
    for shared in
        [true, true, false, false].into_iter().filter(|&shared| !shared || link.check(Path::Interop).is_ok())
    {
        let mut stepper = Stepper::new(link, scene.view.size, shared)?;
        let painter = painter(&mut engine, &scene)?;
        (0..STEPS).try_for_each(|_| stepper.step(painter))?;
        *(if shared { &mut facts.shared } else { &mut facts.copied }) = stepper.calls().to_vec();
    }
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
        (0..laps * race.runners()).for_each(|_| race.lap(&mut facts));
    }
    Ok(facts)
}
