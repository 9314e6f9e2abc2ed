//! Encoding an MP4 with ffmpeg.

use std::io::{self, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, ensure};

use super::Output;

/// A running ffmpeg, which is stopped if it is not finished.
pub struct Encoder {
    child: Arc<Mutex<Child>>,
    frames: Option<ChildStdin>,
    /// Collects what it prints, which is shown only if it fails.
    messages: Option<JoinHandle<String>>,
    /// The temporary name that it knows, and the one that the user knows.
    names: [String; 2],
}

impl Encoder {
    pub fn start(output: &Output, [width, height]: [u32; 2], fps: u32) -> Result<Self> {
        // `file:` keeps a name with a colon or a leading dash from being read as anything else.
        let mut name = std::ffi::OsString::from("file:");
        name.push(output.temporary());
        let codec = codec()?;
        let options = format!(
            "-v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - \
             -vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p {codec} -movflags +faststart -f mp4"
        );
        let mut command = Command::new("ffmpeg");
        command.args(options.split(' ')).arg(&name);
        // Ctrl-C is for Cardioid alone, which then stops ffmpeg.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(needs_ffmpeg)?;
        let (frames, stderr) = (child.stdin.take(), child.stderr.take());
        let listen = move || stderr.and_then(|pipe| io::read_to_string(pipe).ok()).unwrap_or_default();
        let child = Arc::new(Mutex::new(child));
        output.is_written_by(&child);
        let names = [name.to_string_lossy().into(), output.destination().display().to_string()];
        Ok(Self { child, frames, messages: std::thread::Builder::new().spawn(listen).ok(), names })
    }

    pub fn add(&mut self, rgb: &[u8]) -> Result<()> {
        match self.frames.as_mut().map(|pipe| pipe.write_all(rgb)) {
            Some(Ok(())) => Ok(()),
            _ => self.finish().and(Err(anyhow!("ffmpeg stopped reading frames"))),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        self.frames = None;
        let messages = self.messages.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        let status = self.child().wait().context("cannot wait for ffmpeg")?;
        ensure!(
            status.success(),
            "ffmpeg failed ({status}): {}",
            messages.replace(&self.names[0], &self.names[1]).trim()
        );
        Ok(())
    }

    fn child(&self) -> MutexGuard<'_, Child> {
        self.child.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        let mut child = self.child();
        child.kill().and_then(|()| child.wait()).ok();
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
