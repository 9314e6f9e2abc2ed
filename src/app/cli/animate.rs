//! `cardioid animate`: a zoom or a sweep of the iteration limit.

use anyhow::Result;

use super::arguments::{AnimateArgs, Sweep};
use super::picture::flight_to;
use crate::engine::{Channel, Strip};
use crate::files::{Animation, Video, overlap};
use crate::fractal::{Flight, Iteration, Place, Scene};
use crate::process::{self, Usage};

pub fn run(args: &AnimateArgs) -> Result<()> {
    let sweep = args.sweep.or((args.kernel.kernel.is_none() || args.from.is_some()).then_some(Sweep::Zoom));
    if args.from.is_some() && sweep != Some(Sweep::Zoom) {
        return Err(Usage("--from needs --sweep zoom".into()).into());
    }
    let to_the_tour = sweep == Some(Sweep::Zoom) && !args.scene.has_place() && args.kernel.kernel.is_none();
    let start = if to_the_tour { Place::tour().scene } else { args.kernel.home([1280, 720]) };
    let mut last = args.scene.apply(start, &args.device)?;
    Video::check(&args.output, last.view.size).map_err(Usage::from)?;
    let mut exporter = args.kernel.exporter(&args.device.select()?, &mut last, args.scene.size)?;
    let (flight, limit) = (flight_to(last.clone(), args.from.as_deref(), &args.kernel)?, last.limit());
    let moving = args.frames.unwrap_or(match sweep {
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
    let scene_at = |index: u32| {
        let time = if index + 1 >= moving { 1.0 } else { f64::from(index) / f64::from(moving - 1) };
        let progress = if args.ease { Flight::eased(time) } else { time };
        match sweep {
            None => last.clone(),
            Some(Sweep::Zoom) => flight.at(progress),
            Some(Sweep::Iterations) => {
                let limit = Some(1 + (progress * f64::from(limit - 1)).round() as u32);
                Scene { iteration: Iteration { limit, ..last.iteration }, ..last.clone() }
            }
        }
    };

    let usual = Iteration::automatic_limit(last.view.zoom.log10());
    if sweep == Some(Sweep::Zoom) && last.colouring.follows_limit() && limit / 10 > usual {
        log::warn!("this palette shows count / limit, so the video darkens as the limit rises to {limit}");
    }
    let mut video = Video::create(&args.output, last.view.size, args.fps)?;
    let animation = Animation::new([0, moving - 1].map(scene_at), sweep.map(|_| moving), args.ease);
    video.claim_for(&animation.with_kernel(args.kernel.flags(None).as_ref(), args.fps)?, frames, scene_at)?;
    let range = range.start..range.end.min(frames);
    let mut missing = Vec::new();
    for index in range.clone() {
        if !video.has_frame(index, || scene_at(index))? {
            missing.push(index);
        }
    }
    if missing.len() < range.len() {
        process::remark(&format!(
            "{} of {} frames are there already",
            range.len() - missing.len(),
            range.len()
        ));
    }

    exporter.head_for(&last);
    let bar = process::progress_bar(missing.len() as u64);
    let deepest = scene_at(missing.last().copied().unwrap_or(0));
    let (steps, mut stepped_to) = (u64::from(args.kernel.steps.unwrap_or(1)), 0);
    let mut held_picture: Option<Strip> = None;
    overlap(
        bar.wrap_iter(missing.into_iter()).map(|index| {
            let scene = scene_at(index);
            // A kernel also takes the steps of the frames that are left out.
            let frames = index + 1 - std::mem::replace(&mut stepped_to, index + 1);
            if let Some(user) = exporter.kernel() {
                user.schedule(u64::from(frames) * steps, 1.0 / (steps.max(1) * u64::from(args.fps)) as f64);
            }
            let pixels = held_picture.take().map_or_else(|| exporter.picture(&scene, Channel::Colour), Ok)?;
            held_picture =
                (index + 1 >= moving && held > 0.0 && exporter.kernel().is_none()).then(|| pixels.clone());
            Ok((index, pixels, scene))
        }),
        |mut frames| frames.try_for_each(|(index, pixels, scene)| video.add(index, &scene, pixels)),
    )?;
    exporter.warning(&deepest).iter().for_each(|warning| log::warn!("{warning}"));
    video.finish()
}
