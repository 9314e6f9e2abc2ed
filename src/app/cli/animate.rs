//! `cardioid animate`: a zoom or a sweep of the iteration limit.

use anyhow::Result;

use super::arguments::{AnimateArgs, Sweep};
use crate::engine::{Channel, Exporter};
use crate::files::{Video, overlap};
use crate::fractal::{Flight, Iteration, Place, Scene};
use crate::process::{self, Usage};

pub fn run(args: &AnimateArgs) -> Result<()> {
    let to_the_tour = args.sweep == Sweep::Zoom && !args.scene.has_place();
    let last = args
        .scene
        .apply(if to_the_tour { Place::tour().scene } else { Scene::home([1280, 720]) }, &args.device)?;
    let (flight, limit) = (Flight::to(last.clone()), last.limit());
    let frames = args.frames.unwrap_or(match args.sweep {
        Sweep::Zoom => (30.0 * flight.decades().abs()).clamp(30.0, 1e6) as u32,
        Sweep::Iterations => limit.min(300),
    });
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
        let progress = if frames == 1 { 1.0 } else { f64::from(index) / f64::from(frames - 1) };
        match args.sweep {
            Sweep::Zoom => flight.at(progress),
            Sweep::Iterations => {
                let limit = Some(1 + (progress * f64::from(limit - 1)).round() as u32);
                Scene { iteration: Iteration { limit, ..last.iteration }, ..last.clone() }
            }
        }
    };

    Video::check(&args.output, last.view.size).map_err(Usage::from)?;
    let usual = Iteration::automatic_limit(last.view.zoom.log10());
    if args.sweep == Sweep::Zoom && last.colouring.palette.follows_limit() && limit / 10 > usual {
        log::warn!("this palette shows count / limit, so the video darkens as the limit rises to {limit}");
    }
    let devices = args.device.select()?;
    let mut video = Video::create(&args.output, last.view.size, args.fps)?;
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

    let mut exporter = Exporter::new(&devices, None)?;
    exporter.head_for(&last);
    let bar = process::progress_bar(missing.len() as u64);
    let deepest = scene_at(missing.last().copied().unwrap_or(0));
    overlap(
        bar.wrap_iter(missing.into_iter()).map(|index| {
            let scene = scene_at(index);
            Ok((index, exporter.picture(&scene, Channel::Colour)?, scene))
        }),
        |mut frames| frames.try_for_each(|(index, pixels, scene)| video.add(index, &scene, pixels)),
    )?;
    exporter.status.warning(&deepest).iter().for_each(|warning| log::warn!("{warning}"));
    video.finish()
}
