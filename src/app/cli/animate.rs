//! `cardioid animate`: a zoom or a sweep of the iteration limit.

use std::ops::Range;

use anyhow::{Result, bail};

use super::arguments::{AnimateArgs, Sweep};
use super::picture::flight_to;
use crate::files::{Film, Motion, Video};
use crate::fractal::{Flight, Iteration};
use crate::process::{self, Usage};

/// The most frames that a video's motion may take, and the most that its hold may.
const MAX_FRAMES: f64 = 1e6;

pub fn run(args: &AnimateArgs) -> Result<()> {
    let has_kernel = args.kernel.kernel.is_some();
    let zooms_by_default = !has_kernel || args.from.is_some();
    let sweep = args.sweep.or(zooms_by_default.then_some(Sweep::Zoom));
    for (flag, is_given) in [("--from", args.from.is_some()), ("--speed", args.speed.is_some())] {
        if is_given && sweep != Some(Sweep::Zoom) {
            bail!(Usage(format!("{flag} needs --sweep zoom")));
        }
    }
    let follows_the_tour = sweep == Some(Sweep::Zoom) && !args.scene.has_place() && !has_kernel;
    let default = if follows_the_tour { args.scene.tour() } else { args.kernel.home([1280, 720]) };
    let mut last = args.scene.apply(default, &args.device)?;
    Video::check(&args.output, last.view.size).map_err(Usage::from)?;
    let mut exporter = args.kernel.exporter(&args.device.select()?, &mut last, args.scene.size)?;
    let flight = flight_to(last.clone(), args.from.as_deref(), &args.kernel)?;
    let moving = moving_frames(args, sweep, &flight)?;
    let held = held_frames(args)?;
    let range = frames_to_render(args, moving + held)?;

    let limit = last.limit();
    let usual = Iteration::automatic_limit(last.view.zoom.log10());
    if sweep == Some(Sweep::Zoom) && last.colouring.follows_limit() && limit / 10 > usual {
        log::warn!("this palette shows count / limit, so the video darkens as the limit rises to {limit}");
    }
    let motion = match sweep {
        None => Motion::None,
        Some(Sweep::Zoom) => Motion::Zoom(Box::new(flight)),
        Some(Sweep::Iterations) => Motion::Iterations,
    };
    let film = Film {
        last,
        motion,
        moving,
        held,
        ease: args.ease,
        fps: args.fps,
        kernel: args.kernel.flags(None).map(|flags| flags.with_comments()).transpose()?,
        has_samples: args.scene.has_samples(),
    };
    let bar = process::progress_bar(0);
    let show_progress = |made: usize, all: usize| {
        bar.set_length(all as u64);
        bar.set_position(made as u64);
        Ok(())
    };
    let warning = film.record(&mut exporter, &args.output, range, &show_progress)?;
    bar.finish_and_clear();
    if let Some(warning) = warning {
        log::warn!("{warning}");
    }
    Ok(())
}

/// The number of frames before the hold.
fn moving_frames(args: &AnimateArgs, sweep: Option<Sweep>, flight: &Flight) -> Result<u32> {
    if let Some(speed) = args.speed {
        let frames = (flight.tour_seconds(Some(speed)) * f64::from(args.fps)).round() + 1.0;
        if frames > MAX_FRAMES {
            bail!(Usage(format!("that --speed needs {frames} frames, and the limit is a million")));
        }
        return Ok(frames as u32);
    }
    Ok(args.frames.unwrap_or(match sweep {
        Some(Sweep::Zoom) => (30.0 * flight.decades()).clamp(30.0, MAX_FRAMES) as u32,
        Some(Sweep::Iterations) => flight.destination.limit().min(300),
        None => 300,
    }))
}

fn held_frames(args: &AnimateArgs) -> Result<u32> {
    let frames = (args.hold.unwrap_or_default().as_secs_f64() * f64::from(args.fps)).round();
    if frames > MAX_FRAMES {
        bail!(Usage("--hold is limited to a million frames".into()));
    }
    Ok(frames as u32)
}

/// The part of a video of this many `frames` that `--range` asks for.
fn frames_to_render(args: &AnimateArgs, frames: u32) -> Result<Range<u32>> {
    let Range { start, end } = args.range.clone().unwrap_or(0..frames);
    if start >= frames {
        bail!(Usage(format!("--range starts at {start}, but the frames run from 0 to {}", frames - 1)));
    }
    Ok(start..end.min(frames))
}
