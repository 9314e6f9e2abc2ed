//! Where an animation's frames go: a GIF, a folder of PNGs, or ffmpeg.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::ffmpeg::Encoder;
use super::image::{extension, gif_frame, is_whole_png, rgb};
use super::{Animation, Format, Location, Output, write_picture};
use crate::fractal::Scene;
use crate::text::cannot;

const MAX_GIF_FPS: u32 = 50;

/// A frame's number, what it shows, and its pixels.
type Frame = (u32, Scene, Vec<[u8; 4]>);

/// An animation being written. Dropping it leaves only whole PNG frames.
pub struct Video {
    sink: Sink,
    path: PathBuf,
}

enum Sink {
    /// With its frames a second.
    Gif(gif::Encoder<Output>, u32),
    Frames,
    Ffmpeg(Encoder, Output),
}

fn frame_path(folder: &Path, index: u32) -> PathBuf {
    folder.join(format!("frame-{index:06}.png"))
}

fn gif_failed(path: &Path, error: impl std::error::Error + Send + Sync + 'static) -> anyhow::Error {
    cannot("write", path)(io::Error::other(error))
}

/// The numbers of the frames in `folder`.
fn frames_in(folder: &Path) -> Result<Vec<u32>> {
    let number = |entry: std::fs::DirEntry| {
        entry.file_name().to_str()?.strip_prefix("frame-")?.strip_suffix(".png")?.parse().ok()
    };
    Ok(folder.read_dir().map_err(cannot("read", folder))?.flatten().filter_map(number).collect())
}

/// Writes each of `frames` as a PNG. It starts a thread for each core, because the renderer needs rayon's.
fn write_frames(folder: &Path, frames: impl Iterator<Item = Frame> + Send) -> Result<()> {
    // The first failure takes the frames away, which stops the other threads and the renderer.
    let frames = Mutex::new(Some(frames));
    let waiting = || frames.lock().unwrap_or_else(PoisonError::into_inner);
    let write = |(index, scene, pixels): Frame| {
        let mut output = Output::create(&frame_path(folder, index))?;
        write_picture(&mut output, Format::QuickPng, &scene, pixels)?;
        output.finish()
    };
    let next = || waiting().as_mut()?.next();
    let work = || {
        while let Some(frame) = next() {
            if let Err(error) = write(frame) {
                *waiting() = None;
                return Err(error);
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..rayon::current_num_threads()).map(|_| scope.spawn(work)).collect();
        let outcomes: Vec<_> = threads.into_iter().map(|thread| thread.join()).collect();
        outcomes.into_iter().try_for_each(|outcome| outcome.map_err(|_| anyhow!("an encoder stopped"))?)
    })
}

impl Video {
    /// Fails if `path` names neither a `.gif`, an `.mp4`, nor a folder for PNG frames.
    pub fn check(path: &Path, size: [u32; 2]) -> Result<()> {
        match extension(path).as_str() {
            _ if Self::is_folder(path) => {}
            "gif" => Format::Gif.check(size)?,
            "mp4" => {
                ensure!(
                    size.iter().all(|n| n % 2 == 0),
                    "an MP4 needs an even width and height, not {}x{}",
                    size[0],
                    size[1]
                );
            }
            _ => bail!("the name {path:?} must end in .gif or .mp4, or be a folder for numbered PNGs"),
        }
        Ok(())
    }

    fn is_folder(path: &Path) -> bool {
        let text = path.to_string_lossy();
        !text.is_empty()
            && (path.is_dir() || path.extension().is_none() || text.ends_with(std::path::is_separator))
    }

    /// Opens the destination, so that any trouble with it shows before rendering.
    pub fn create(path: &Path, size: [u32; 2], fps: u32) -> Result<Self> {
        Self::check(path, size)?;
        let sink = if Self::is_folder(path) {
            std::fs::create_dir_all(path).map_err(cannot("create", path))?;
            Output::create_new(&frame_path(path, 0))?;
            Sink::Frames
        } else if extension(path) == "gif" {
            let failed = |error: gif::EncodingError| gif_failed(path, error);
            let mut encoder = gif::Encoder::new(Output::create(path)?, size[0] as u16, size[1] as u16, &[])
                .map_err(failed)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
            if fps > MAX_GIF_FPS {
                log::warn!(
                    "browsers play a GIF at no more than {MAX_GIF_FPS} frames a second, so it gets that"
                );
            }
            Sink::Gif(encoder, fps.min(MAX_GIF_FPS))
        } else {
            let output = Output::create(path)?;
            Sink::Ffmpeg(Encoder::start(&output, size, fps)?, output)
        };
        Ok(Self { sink, path: path.to_owned() })
    }

    /// Whether an earlier run began this folder, and rendered its frames one by one and not from key pictures.
    pub fn began_one_by_one(&self) -> Result<bool> {
        if !matches!(self.sink, Sink::Frames) {
            return Ok(false);
        }
        // Look for frames first. Another run may start meanwhile, and it writes animation.json before any frame.
        let has_frames = !frames_in(&self.path)?.is_empty();
        Ok(if Animation::is_named_in(&self.path) {
            !Animation::is_filtered_in(&self.path)?
        } else {
            has_frames
        })
    }

    /// Fails if the frames go to a folder that holds another animation. This `animation` has so many `frames`.
    pub fn claim_for(
        &self,
        animation: &Animation,
        frames: u32,
        scene_at: impl Fn(u32) -> Scene,
    ) -> Result<()> {
        if !matches!(self.sink, Sink::Frames) {
            return Ok(());
        }
        let folder = self.path.display();
        let (own, surplus): (Vec<u32>, Vec<u32>) =
            frames_in(&self.path)?.into_iter().partition(|&index| index < frames);
        // A folder that has only frames is judged by their locations.
        if !own.is_empty() && !Animation::is_named_in(&self.path) {
            for &index in &own {
                self.has_frame(index, || scene_at(index))?;
            }
            if animation.has_kernel() {
                log::warn!(
                    "{folder} does not say which kernel made its frames, so they are taken to be this one's"
                );
            }
        }
        animation.claim(&self.path)?;
        if !surplus.is_empty() {
            let (count, last) = (surplus.len(), frames - 1);
            log::warn!(
                "{folder} has {count} frames of a longer run after frame {last}: remove them before joining"
            );
        }
        Ok(())
    }

    /// Whether an earlier run wrote this frame. Another picture under its name is an error.
    pub fn has_frame(&self, index: u32, scene: impl FnOnce() -> Scene) -> Result<bool> {
        let path = frame_path(&self.path, index);
        if !matches!(self.sink, Sink::Frames) || !path.exists() {
            return Ok(false);
        }
        if !is_whole_png(&path) {
            log::warn!("{} is empty or broken, so it is rendered again", path.display());
            return Ok(false);
        }
        let scene = scene();
        let mut stored = scene.clone();
        Location::open(&path)?.apply(&mut stored);
        ensure!(
            stored == scene,
            "{} is a frame of another animation: remove it or choose another folder",
            path.display()
        );
        Ok(true)
    }

    /// Encodes `frames`, which come in order, on all the cores.
    pub fn add_all(&mut self, mut frames: impl Iterator<Item = Frame> + Send) -> Result<()> {
        match &mut self.sink {
            Sink::Gif(encoder, fps) => loop {
                let some: Vec<Frame> = frames.by_ref().take(rayon::current_num_threads()).collect();
                if some.is_empty() {
                    return Ok(());
                }
                let reduce = |(index, scene, pixels): Frame| {
                    // Delays are whole hundredths of a second, so they vary to keep time.
                    let delay = ((index + 1) * 100 / *fps - index * 100 / *fps) as u16;
                    gif::Frame { delay, ..gif_frame(scene.view.size, &rgb(&pixels)) }
                };
                for frame in some.into_par_iter().map(reduce).collect::<Vec<gif::Frame>>() {
                    encoder.write_frame(&frame).map_err(|error| gif_failed(&self.path, error))?;
                }
            },
            Sink::Frames => write_frames(&self.path, frames),
            Sink::Ffmpeg(encoder, _) => frames.try_for_each(|(_, _, pixels)| encoder.add(&rgb(&pixels))),
        }
    }

    /// Completes the file.
    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Gif(encoder, _) => {
                encoder.into_inner().map_err(|error| gif_failed(&self.path, error))?.finish()
            }
            Sink::Frames => Ok(()),
            Sink::Ffmpeg(mut encoder, output) => {
                encoder.finish()?;
                let written = output.temporary().metadata().map_err(cannot("write", &self.path))?.len();
                ensure!(
                    written > 0,
                    "ffmpeg reported no error, but wrote nothing for {}",
                    self.path.display()
                );
                output.finish()
            }
        }
    }
}
