//! `cardioid render`: one picture into a file.

use anyhow::Result;

use super::arguments::RenderArgs;
use crate::engine::{Channel, Exporter};
use crate::files::{Format, Output, export_picture};
use crate::fractal::Scene;
use crate::process::{self, Usage};

pub fn run(args: &RenderArgs) -> Result<()> {
    let scene = args.scene.apply(Scene::home([1920, 1080]), &args.device)?;
    let format = Format::of(&args.output)
        .and_then(|format| format.check(scene.view.size).map(|()| format))
        .map_err(Usage::from)?;
    let channel = if format == Format::Npy { Channel::Count } else { Channel::Colour };
    let output = Output::create(&args.output)?;
    let recipe = args.kernel.recipe();
    if recipe.is_some() && (scene.colouring.samples > 1 || scene.colouring.relief) {
        log::warn!("--samples and --relief apply only to the built-in kernel");
    }
    let mut exporter = Exporter::new(&args.device.select()?, recipe)?;
    let bar = process::progress_bar(1000);
    export_picture(&mut exporter, &scene, (format, channel), output, &mut |share, _| {
        bar.set_position((1000.0 * share) as u64);
        Ok(())
    })?;
    drop(bar);
    exporter.status.warning(&scene).iter().for_each(|warning| log::warn!("{warning}"));
    Ok(())
}
