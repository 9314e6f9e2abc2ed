//! `cardioid render`: one picture into a file.

use anyhow::{Result, bail};

use super::arguments::RenderArgs;
use crate::engine::Channel;
use crate::files::{Format, Output, render_into};
use crate::process::{self, Usage};

pub fn run(args: &RenderArgs) -> Result<()> {
    let mut scene = args.scene.apply(args.kernel.home([1920, 1080]), &args.device)?;
    let mut format = Format::of(&args.output).map_err(Usage::from)?;
    format.check(scene.view.size).map_err(Usage::from)?;
    let channel = match (format, args.channel) {
        (Format::Npy, channel) => channel.unwrap_or(Channel::Count),
        (_, None) => Channel::Colour,
        _ => {
            bail!(Usage(format!("--channel writes numbers, so the name {:?} must end in .npy", args.output)))
        }
    };
    if matches!(channel, Channel::Smooth | Channel::Distance) {
        format = Format::FloatNpy;
    }
    let mut output = Output::create(&args.output)?;
    let mut exporter = args.kernel.exporter(&args.device.select()?, &mut scene, args.scene.size)?;
    if let Some(user) = exporter.kernel() {
        let steps = user.built(&scene)?.steps;
        user.schedule(steps.into(), 1.0 / 30.0);
    }
    if format == Format::Npy && exporter.kernel().is_some() {
        return output.finish_with(&exporter.kernel_numbers(&scene)?);
    }
    let bar = process::progress_bar(1000);
    render_into(&mut exporter, &scene, (format, channel), &mut output, &mut |share, status| {
        bar.set_message(status.orbit.map_or(String::new(), |orbit| format!("reference orbit: {orbit}")));
        bar.set_position((1000.0 * share) as u64);
        Ok(())
    })?;
    drop(bar);
    output.finish()?;
    if let Some(warning) = exporter.warning(&scene) {
        log::warn!("{warning}");
    }
    Ok(())
}
