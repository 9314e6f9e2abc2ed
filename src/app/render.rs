//! `cardioid render`: one picture into a file.

use std::sync::mpsc;

use anyhow::{Context, Result, anyhow};
use cardioid::cl;
use cardioid::files::{Format, Output, write_strips};
use cardioid::fractal::{Rung, Scene, View};
use cardioid::render::user::{Recipe, Text, UserKernel};
use cardioid::render::{Exporter, Strip};

use crate::cli::{RenderArgs, Usage};
use crate::describe::{describe_bindings, exhaustion};
use crate::machine::Devices;
use crate::process;

pub fn run(args: &RenderArgs) -> Result<()> {
    let scene = args.scene.apply(Scene::new(View::home(), [1920, 1080]), &args.device)?;
    let format = Format::of(&args.output)
        .and_then(|format| format.check(scene.size).map(|()| format))
        .map_err(Usage::from)?;
    let mut output = Output::create(&args.output)?;
    let devices = Devices::select(&args.device)?;
    let counts = format == Format::Npy;

    if let Some(recipe) = args.kernel.recipe() {
        let strip = run_user_kernel(&devices, &recipe, &scene, counts)?;
        write_strips(&mut output, format, &scene, std::iter::once(Ok(strip)))?;
        return Ok(output.finish()?);
    }
    let mut exporter = Exporter::new(devices.best(), !args.device.no_fp64)?;
    let bar = process::progress_bar(1000 * u64::from(scene.size[1]));
    overlap(
        Exporter::strips(scene.size).map(|rows| {
            let mut report = |share: f64| {
                bar.set_position((1000.0 * (f64::from(rows.start) + share * rows.len() as f64)) as u64)
            };
            Ok(exporter.strip(&scene, rows.clone(), counts, &mut report)?)
        }),
        |strips| Ok(write_strips(&mut output, format, &scene, strips.map(Ok))?),
    )?;
    drop(bar);
    warn_if_exhausted(exporter.rung, &scene);
    Ok(output.finish()?)
}

/// Runs `produce` here and `consume` on another thread, so that rendering overlaps encoding.
pub fn overlap<T: Send>(
    produce: impl Iterator<Item = Result<T>>,
    consume: impl FnOnce(mpsc::IntoIter<T>) -> Result<()> + Send,
) -> Result<()> {
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(2);
        let consumer = scope.spawn(|| consume(receiver.into_iter()));
        for item in produce {
            if sender.send(item?).is_err() {
                break;
            }
        }
        drop(sender);
        consumer.join().map_err(|_| anyhow!("the encoder stopped"))?
    })
}

pub fn warn_if_exhausted(rung: Option<Rung>, scene: &Scene) {
    exhaustion(rung, scene).iter().for_each(|warning| log::warn!("{warning}"));
}

fn run_user_kernel(devices: &Devices, recipe: &Recipe, scene: &Scene, counts: bool) -> Result<Strip> {
    let Devices::OpenCl(list) = devices else {
        return Err(devices.needed_by("--kernel"));
    };
    if scene.samples > 1 || scene.relief {
        log::warn!("--samples and --relief apply only to the built-in kernel");
    }
    let queue = cl::Queue::new(&cl::Context::new(&list[0].1)?)?;
    let mut kernel = UserKernel::build(&queue, recipe, &Text::read(&recipe.path)?, scene)
        .with_context(|| recipe.path.display().to_string())?;
    process::remark(&describe_bindings(&kernel));
    let strip = if counts { Strip::Counts(kernel.counts()?) } else { Strip::Pixels(kernel.pixels()?) };
    kernel.report.lines().iter().for_each(|line| process::remark(line));
    Ok(strip)
}
