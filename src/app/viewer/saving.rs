//! Pictures and videos that are being written on other threads. They never overwrite a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, ensure};

use crate::engine::{Channel, Devices, Exporter};
use crate::files::{Film, Format, Motion, Output, Video, plain_name, render_into, write_picture};
use crate::fractal::{Flight, Scene};
use crate::job::{Job, Mode};

/// A picture to render anew.
#[derive(Clone, Debug, PartialEq)]
pub struct RenderRequest {
    pub folder: PathBuf,
    /// The file's name, without its extension.
    pub name: String,
    pub size: [u32; 2],
    pub samples: u32,
}

/// A video of the flight from home to a place.
#[derive(Clone, Debug, PartialEq)]
pub struct VideoRequest {
    pub folder: PathBuf,
    pub name: String,
    /// `.mp4`, `.gif`, or `/` for a folder of PNGs.
    pub ending: &'static str,
    pub size: [u32; 2],
    pub seconds: f64,
}

/// The jobs that are under way. Each job's result is a message for the user.
#[derive(Default)]
pub struct Saving {
    screenshots: Vec<Option<Job<String>>>,
    /// The picture or the video that is being rendered. There is at most one.
    render: Option<Job<String>>,
    /// The title of the render's progress bar.
    title: &'static str,
    /// How much of the render is done, in thousandths.
    done: Arc<AtomicU32>,
}

fn saved(path: &Path) -> String {
    format!("Saved {}", std::path::absolute(path).unwrap_or(path.into()).display())
}

/// The name to try at attempt `number`: `a.png` for 1, `a-002.png` for 2, and so on.
fn numbered(folder: &Path, stem: &str, ending: &str, number: u32) -> PathBuf {
    folder.join(if number == 1 { format!("{stem}{ending}") } else { format!("{stem}-{number:03}{ending}") })
}

/// The message for a file that has been saved, perhaps with a `warning` about its picture.
fn saved_with(path: &Path, warning: Option<String>) -> String {
    saved(path) + &warning.map_or(String::new(), |warning| format!(", but {warning}"))
}

impl Saving {
    /// Starts `work` as the render. `work` receives a function for reporting the share that is done, and that
    /// function fails once the user has cancelled.
    fn start(
        &mut self,
        title: &'static str,
        mode: &Mode,
        work: impl FnOnce(&dyn Fn(f64) -> Result<()>) -> Result<String> + Send + 'static,
    ) -> Result<()> {
        ensure!(self.render.is_none(), "A picture or a video is being saved already");
        (self.title, self.done) = (title, Arc::default());
        let done = Arc::clone(&self.done);
        self.render = Some(Job::start(mode, move |cancel| {
            work(&|share| {
                ensure!(!cancel.load(Ordering::Relaxed), "cancelled");
                done.store((1000.0 * share) as u32, Ordering::Relaxed);
                Ok(())
            })
        }));
        Ok(())
    }

    /// Writes pixels that have been drawn already.
    pub fn screenshot(&mut self, scene: Scene, pixels: Vec<[u8; 4]>, mode: &Mode) {
        let name = |number: u32| PathBuf::from(format!("cardioid-{number:03}.png"));
        self.screenshots.push(Some(Job::start(mode, move |_| {
            let mut output = Output::create_new(&name(1))?;
            write_picture(&mut output, Format::Png, &scene, pixels)?;
            Ok(saved(&output.finish_as_new((1..).map(name))?))
        })));
    }

    /// Renders `scene` as `cardioid render` would.
    pub fn render(
        &mut self,
        scene: &Scene,
        request: RenderRequest,
        devices: Devices,
        mode: &Mode,
    ) -> Result<()> {
        let scene = scene.at_size(request.size).with_samples(request.samples);
        scene.check()?;
        let stem = plain_name(request.name.trim().trim_end_matches(".png"))?.to_owned();
        let name = move |number: u32| numbered(&request.folder, &stem, ".png", number);
        let mut output = Output::create_new(&name(1))?;
        self.start("Saving the picture", mode, move |progress| {
            let (mut exporter, format) = (Exporter::new(&devices, None)?, (Format::Png, Channel::Colour));
            render_into(&mut exporter, &scene, format, &mut output, &mut |share, _| progress(share))?;
            Ok(saved_with(&output.finish_as_new((1..).map(name))?, exporter.warning(&scene)))
        })
    }

    /// Records the flight to `scene` as `cardioid animate --ease` would.
    pub fn make_video(
        &mut self,
        scene: &Scene,
        request: VideoRequest,
        devices: Devices,
        mode: &Mode,
    ) -> Result<()> {
        let last = scene.at_size(request.size).with_samples(1);
        last.check()?;
        let stem = plain_name(request.name.trim().trim_end_matches(request.ending))?;
        let mut names = (1..).map(|number| numbered(&request.folder, stem, request.ending, number));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        Video::check(&path, request.size)?;
        let fps = if request.ending == ".gif" { 25 } else { 60 };
        let film = Film {
            motion: Motion::Zoom(Box::new(Flight::to(last.clone()))),
            last,
            moving: (request.seconds * f64::from(fps)).round().max(2.0) as u32,
            held: 0,
            ease: true,
            fps,
            kernel: None,
            has_samples: false,
        };
        self.start("Making the video", mode, move |progress| {
            let progress = |made: usize, all: usize| progress(made as f64 / all as f64);
            let warning =
                film.record(&mut Exporter::new(&devices, None)?, &path, 0..film.frames(), &progress)?;
            Ok(saved_with(&path, warning))
        })
    }

    /// What is being rendered, if anything is, and the share of it that is done.
    pub fn progress(&self) -> Option<(&'static str, f32)> {
        self.render.as_ref().map(|_| (self.title, self.done.load(Ordering::Relaxed) as f32 / 1000.0))
    }

    pub fn cancel(&mut self) {
        self.render = None;
    }

    pub fn is_busy(&self) -> bool {
        self.render.is_some() || !self.screenshots.is_empty()
    }

    /// The messages of the jobs that have ended since the last call.
    pub fn collect(&mut self) -> Vec<Result<String>> {
        let ended = self.screenshots.iter_mut().chain([&mut self.render]).filter_map(Job::take).collect();
        self.screenshots.retain(Option::is_some);
        ended
    }
}
