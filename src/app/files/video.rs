//! Where an animation's frames go: a GIF, a folder of PNGs, or ffmpeg.

use std::io;
use std::path::{Path, PathBuf};

use super::ffmpeg::Encoder;
use super::image::{extension, gif_frame, is_whole_png, rgb};
use super::{Animation, Format, Location, Output, write_picture};
use crate::fractal::Scene;
use crate::text::cannot;
use anyhow::{Result, anyhow, ensure};

const MAX_GIF_FPS: u32 = 50;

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

/// The numbers of the frames in `folder`.
fn frames_in(folder: &Path) -> Result<Vec<u32>> {
    let number = |entry: std::fs::DirEntry| {
        entry.file_name().to_str()?.strip_prefix("frame-")?.strip_suffix(".png")?.parse().ok()
    };
    Ok(folder.read_dir().map_err(cannot("read", folder))?.flatten().filter_map(number).collect())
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
            _ => {
                return Err(anyhow!(
                    "the name {path:?} must end in .gif or .mp4, or be a folder for numbered PNGs"
                ));
            }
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
            let failed = |error: gif::EncodingError| cannot("write", path)(io::Error::other(error));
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

    /// If frames go to a folder, makes sure that it holds `animation`, which has `frames`, and no other.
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

    /// Adds frame `index`. Frames come in order.
    pub fn add(&mut self, index: u32, scene: &Scene, pixels: Vec<[u8; 4]>) -> Result<()> {
        match &mut self.sink {
            Sink::Gif(encoder, fps) => {
                // Delays are whole hundredths of a second, so they vary to keep time.
                let delay = ((index + 1) * 100 / *fps - index * 100 / *fps) as u16;
                let frame = gif::Frame { delay, ..gif_frame(scene.view.size, &rgb(&pixels)) };
                encoder
                    .write_frame(&frame)
                    .map_err(|error| cannot("write", &self.path)(io::Error::other(error)))
            }
            Sink::Frames => {
                let mut output = Output::create(&frame_path(&self.path, index))?;
                write_picture(&mut output, Format::Png, scene, pixels)?;
                output.finish()
            }
            Sink::Ffmpeg(encoder, _) => encoder.add(&rgb(&pixels)),
        }
    }

    /// Completes the file.
    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Gif(encoder, _) => encoder
                .into_inner()
                .map_err(|error| cannot("write", &self.path)(io::Error::other(error)))?
                .finish(),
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
