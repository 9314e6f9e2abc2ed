//! Where an animation's frames go: a GIF, a folder of PNGs, or ffmpeg.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::image::{extension, gif_frame, rgb};
use super::{Format, Location, Output, write_picture};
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

/// A running ffmpeg, which is stopped if it is not finished.
struct Encoder(Child);

impl Drop for Encoder {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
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
            Output::create(&path.join("frame"))?;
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
            Sink::Ffmpeg(start_ffmpeg(output.temporary(), size, fps)?, output)
        };
        Ok(Self { sink, path: path.to_owned() })
    }

    fn frame_path(&self, index: u32) -> PathBuf {
        self.path.join(format!("frame-{index:06}.png"))
    }

    /// Whether an earlier run wrote this frame. Another picture under its name is an error.
    pub fn has_frame(&self, index: u32, scene: impl FnOnce() -> Scene) -> Result<bool> {
        let path = self.frame_path(index);
        if !matches!(self.sink, Sink::Frames) || !path.exists() {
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
                let mut output = Output::create(&self.frame_path(index))?;
                write_picture(&mut output, Format::Png, scene, pixels)?;
                output.finish()
            }
            Sink::Ffmpeg(encoder, _) => {
                match encoder.0.stdin.as_mut().map(|pipe| pipe.write_all(&rgb(&pixels))) {
                    Some(Ok(())) => Ok(()),
                    _ => encoder.wait().and(Err(anyhow!("ffmpeg stopped reading frames"))),
                }
            }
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
            Sink::Ffmpeg(mut encoder, output) => encoder.wait().and_then(|()| output.finish()),
        }
    }
}

impl Encoder {
    fn wait(&mut self) -> Result<()> {
        let status = self.0.wait().map_err(|error| anyhow!("cannot wait for ffmpeg: {error}"))?;
        ensure!(status.success(), "ffmpeg failed ({status}); its own message is above");
        Ok(())
    }
}

fn needs_ffmpeg(error: io::Error) -> anyhow::Error {
    anyhow!(
        "MP4 needs ffmpeg, which did not start ({error}): install it, or write a .gif or a folder of PNGs"
    )
}

/// The options for the best encoder that this ffmpeg has. Left to choose, one without libx264 writes
/// 200 kbit/s, which ruins the picture.
fn codec() -> Result<&'static str> {
    let listing = Command::new("ffmpeg")
        .args(["-v", "error", "-encoders"])
        .stdin(Stdio::null())
        .output()
        .map_err(needs_ffmpeg)?;
    if String::from_utf8_lossy(&listing.stdout).split_whitespace().any(|word| word == "libx264") {
        return Ok("-c:v libx264 -crf 18");
    }
    log::warn!(
        "this ffmpeg has no libx264, so the video is MPEG-4: it is larger, and browsers do not play it"
    );
    Ok("-c:v mpeg4 -q:v 2")
}

fn start_ffmpeg(target: &Path, [width, height]: [u32; 2], fps: u32) -> Result<Encoder> {
    // `file:` keeps a name with a colon or a leading dash from being read as anything else.
    let mut name = std::ffi::OsString::from("file:");
    name.push(target);
    let codec = codec()?;
    let options = format!(
        "-v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - -vf scale=out_color_matrix=bt709 \
         -colorspace bt709 -pix_fmt yuv420p {codec} -movflags +faststart -f mp4"
    );
    let child = Command::new("ffmpeg")
        .args(options.split(' '))
        .arg(name)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn();
    child.map(Encoder).map_err(needs_ffmpeg)
}
