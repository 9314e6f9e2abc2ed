//! `cardioid view` and `cardioid lecture`.
//!
//! `window` turns the window system's events into `input`, which `controls` turns into a scene
//! without knowing of any window. Each frame, `session` has `picture` draw that scene and `overlay`
//! label it.

mod bookmarks;
mod commands;
mod controls;
mod input;
mod lecture;
mod meter;
mod motion;
mod overlay;
mod picture;
mod record;
#[cfg(test)]
mod replay;
mod session;
mod window;

use anyhow::Result;
use cardioid::files::Format;
use cardioid::fractal::{Scene, View};

use crate::cli::{Usage, ViewArgs};
use crate::machine::Devices;

pub use lecture::commit_mistake;

/// The window's size in logical pixels, unless something gives another.
const DEFAULT_SIZE: [u32; 2] = [1280, 720];
/// The longest side that OpenGL drivers commonly allow a window.
const MAX_SIDE: u32 = 16_384;

pub fn run(args: &ViewArgs, lecture: bool) -> Result<()> {
    let mut scene = args.scene.apply(Scene::new(View::home(), DEFAULT_SIZE), &args.device)?;
    if args.scene.size.is_some_and(|size| size.iter().any(|&side| side > MAX_SIDE)) {
        return Err(Usage(format!(
            "a window's sides are limited to {MAX_SIDE} pixels; `cardioid render` goes further"
        ))
        .into());
    }
    if let Some(path) = &args.screenshot
        && !matches!(Format::of(path), Ok(Format::Png | Format::Ppm | Format::Gif))
    {
        return Err(Usage(format!("the screenshot's name {path:?} must end in .png, .ppm or .gif")).into());
    }
    let record = record::Record::open(args)?;
    let devices = Devices::select(&args.device)?;
    if args.scene.samples.is_none() {
        let on_gpu = matches!(&devices, Devices::OpenCl(list) if !list[0].1.info().is_cpu);
        scene.samples = scene.samples.max(if on_gpu { 16 } else { 4 });
    }
    window::run(session::Setup { args, scene, devices, record, lecture })
}
