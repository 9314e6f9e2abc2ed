//! `cardioid animate`: a zoom or a sweep of the iteration limit.

use anyhow::Result;

use super::arguments::{AnimateArgs, Sweep};
use super::picture::flight_to;
use crate::files::{Film, Motion, Video};
use crate::fractal::Iteration;
use crate::process::{self, Usage};

pub fn run(args: &AnimateArgs) -> Result<()> {
    let sweep = args.sweep.or((args.kernel.kernel.is_none() || args.from.is_some()).then_some(Sweep::Zoom));
    for (flag, is_given) in [("--from", args.from.is_some()), ("--speed", args.speed.is_some())] {
        if is_given && sweep != Some(Sweep::Zoom) {
            return Err(Usage(format!("{flag} needs --sweep zoom")).into());
        }
    }
    let to_the_tour = sweep == Some(Sweep::Zoom) && !args.scene.has_place() && args.kernel.kernel.is_none();
    let start = if to_the_tour { args.scene.tour() } else { args.kernel.home([1280, 720]) };
    let mut last = args.scene.apply(start, &args.device)?;
    Video::check(&args.output, last.view.size).map_err(Usage::from)?;
    let mut exporter = args.kernel.exporter(&args.device.select()?, &mut last, args.scene.size)?;
    let (flight, limit) = (flight_to(last.clone(), args.from.as_deref(), &args.kernel)?, last.limit());
    let at_speed =
        args.speed.map(|speed| (flight.tour_seconds(Some(speed)) * f64::from(args.fps)).round() + 1.0);
    if let Some(frames) = at_speed.filter(|&frames| frames > 1e6) {
        return Err(Usage(format!("that --speed needs {frames} frames, and the limit is a million")).into());
    }
    let moving = args.frames.or(at_speed.map(|frames| frames as u32)).unwrap_or(match sweep {
        Some(Sweep::Zoom) => (30.0 * flight.decades()).clamp(30.0, 1e6) as u32,
        Some(Sweep::Iterations) => limit.min(300),
        None => 300,
    });
    let held = args.hold.map_or(0.0, |time| (time.as_secs_f64() * f64::from(args.fps)).round());
    if held > 1e6 {
        return Err(Usage("--hold is limited to a million frames".into()).into());
    }
    let frames = moving + held as u32;
    let range = args.range.clone().unwrap_or(0..frames);
    if range.start >= frames {
        return Err(Usage(format!(
            "--range starts at {}, but the frames run from 0 to {}",
            range.start,
            frames - 1
        ))
        .into());
    }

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
        held: held as u32,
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
    let warning =
        film.record(&mut exporter, &args.output, range.start..range.end.min(frames), &show_progress)?;
    bar.finish_and_clear();
    warning.iter().for_each(|warning| log::warn!("{warning}"));
    Ok(())
}
