//! `cardioid animate`: a zoom or a sweep of the iteration limit.

use anyhow::Result;
use cardioid::files::Video;
use cardioid::fractal::{Flight, Place, Scene, View};
use cardioid::render::Exporter;

use crate::cli::{AnimateArgs, Sweep, Usage};
use crate::machine::Devices;
use crate::process;
use crate::render::{overlap, warn_if_exhausted};

pub fn run(args: &AnimateArgs) -> Result<()> {
    let to_the_tour = args.sweep == Sweep::Zoom && !args.scene.has_place();
    let start = Scene::new(if to_the_tour { Place::tour().view } else { View::home() }, [1280, 720]);
    let last = args.scene.apply(start, &args.device)?;
    let (flight, limit) = (Flight::to(last.view.clone()), last.view.limit());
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
        let view = match args.sweep {
            Sweep::Zoom => flight.at(progress),
            Sweep::Iterations => View {
                iterations: Some(1 + (progress * f64::from(limit - 1)).round() as u32),
                ..last.view.clone()
            },
        };
        Scene { view, ..last.clone() }
    };

    Video::check(&args.output, last.size).map_err(Usage::from)?;
    let devices = Devices::select(&args.device)?;
    let mut video = Video::create(&args.output, last.size, args.fps)?;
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

    let mut exporter = Exporter::new(devices.best(), !args.device.no_fp64)?;
    exporter.head_for(&last);
    let bar = process::progress_bar(missing.len() as u64);
    let deepest = scene_at(missing.last().copied().unwrap_or(0));
    overlap(
        bar.wrap_iter(missing.into_iter()).map(|index| {
            let scene = scene_at(index);
            Ok((index, exporter.pixels(&scene)?, scene))
        }),
        |mut frames| Ok(frames.try_for_each(|(index, pixels, scene)| video.add(index, &scene, pixels))?),
    )?;
    warn_if_exhausted(exporter.rung, &deepest);
    Ok(video.finish()?)
}
