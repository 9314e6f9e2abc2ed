//! Finished pictures of any size, a strip at a time.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::device::reel::{Reel, Shot, Shots};
use super::user::{KernelFlags, UserEngine};
use super::{Channel, Compiler, Devices, PictureSource, Request, Status, Strip};
use crate::fractal::{Census, Colouring, Method, Scene};
use crate::job::Mode;

/// Pixels in a strip. A CPU device keeps about 40 bytes of host memory for each.
const STRIP_PIXELS: u32 = 1 << 21;

/// Without a device there is no reel.
/// Each frame of a zoom then gets this many samples, and looks about as clean.
const SAMPLES_LIKE_A_REEL: u32 = 4;

/// Drives an engine until each picture is finished, and copies it to the host.
pub struct Exporter {
    source: PictureSource,
    /// The device in use comes first, and then those to try if it fails.
    devices: Devices,
    /// The last scene of the animation, if this is one.
    last: Option<Scene>,
    /// How the last strip ended.
    pub status: Status,
    /// The census of the last picture's strips so far, if its limit is automatic.
    census: Census,
    /// Makes the frames of a zoom on the device in use.
    reel: Option<Reel>,
}

/// The picture's source on the best of `devices`, or else on the host.
fn source_on(devices: &Devices, flags: Option<KernelFlags>) -> Result<PictureSource> {
    match devices.list.first() {
        Some(device) => PictureSource::on_device(&Compiler::for_batch(device)?, flags, devices.fp64),
        None => Ok(PictureSource::on_host(Mode::Batch, devices.fp64)),
    }
}

impl Exporter {
    /// Renders with the user's kernel if there are `flags` for one, and otherwise with the built-in one.
    pub fn new(devices: &Devices, flags: Option<KernelFlags>) -> Result<Self> {
        let mut devices = devices.clone();
        if flags.is_some() {
            devices.need_for("--kernel")?;
        }
        if let Some(reason) = &devices.absence {
            log::warn!("rendering on the CPU. {reason}");
        }
        Ok(Self::with_source(source_on(&devices, flags)?, devices))
    }

    /// An exporter for a `source` that runs on the first of `devices`.
    pub fn with_source(source: PictureSource, devices: Devices) -> Self {
        Self { source, devices, last: None, status: Status::default(), census: Census::default(), reel: None }
    }

    /// The user's kernel, if the pictures come from one.
    pub fn kernel(&mut self) -> Option<&mut UserEngine> {
        self.source.kernel()
    }

    /// See [`super::Engine::head_for`].
    pub fn head_for(&mut self, last: &Scene) {
        self.last = Some(last.clone());
        self.source.engine().head_for(last);
    }

    /// What the user should know about the last picture, which was of `scene`.
    pub fn warning(&self, scene: &Scene) -> Option<String> {
        let limit = scene.limit();
        let too_low = format!(
            "the automatic limit of {limit} iterations stops pixels that may still escape: try a higher --iterations"
        );
        self.status.warning(scene).or(self.census.wants_more().then_some(too_low))
    }

    /// The rows of each strip of a picture, from the top. A user's kernel is never split.
    pub fn strips(&mut self, [width, height]: [u32; 2]) -> Vec<Range<u32>> {
        let rows = if self.kernel().is_some() { height } else { STRIP_PIXELS / width };
        (0..height).step_by(rows as usize).map(|top| top..height.min(top + rows)).collect()
    }

    /// Renders `rows` of `scene`.
    /// `progress` is called with each new status, and can stop the work with an error.
    pub fn strip(
        &mut self,
        scene: &Scene,
        rows: Range<u32>,
        channel: Channel,
        progress: &mut dyn FnMut(&Status) -> Result<()>,
    ) -> Result<Strip> {
        let method = if channel == Channel::Distance { Method::Distance } else { Method::Classic };
        let scene = &match channel {
            Channel::Colour => scene.clone(),
            _ => Scene { colouring: Colouring { method, ..Colouring::default() }, ..scene.clone() },
        };
        // Slopes need the rows on either side.
        let margin = u32::from(scene.colouring.relief || scene.colouring.method == Method::Auto);
        let [width, height] = scene.view.size;
        let padded = rows.start.saturating_sub(margin)..height.min(rows.end + margin);
        let request = Request { rows: padded.clone(), ..Request::new(scene, Duration::from_millis(100)) };
        let mut strip = loop {
            match self.advance(&request, channel) {
                Err(error) => self.move_on(error)?,
                Ok(finished) => {
                    if let Some(shortage) = self.status.shortage(scene) {
                        anyhow::bail!(shortage);
                    }
                    progress(&self.status)?;
                    if let Some(strip) = finished {
                        break strip;
                    }
                }
            }
        };
        let earlier = if rows.start == 0 { Census::default() } else { self.census };
        self.census = earlier.with(self.status.census.unwrap_or_default());
        strip.truncate(width as usize * (rows.end - padded.start) as usize);
        strip.drain(..width as usize * (rows.start - padded.start) as usize);
        Ok(strip)
    }

    /// Has the engine work for a moment, and reads `channel` if the picture is then complete.
    fn advance(&mut self, request: &Request, channel: Channel) -> Result<Option<Strip>> {
        self.status = self.source.engine().advance(request)?;
        if !self.status.complete {
            return Ok(None);
        }
        self.source.engine().read(channel).map(Some)
    }

    /// Moves on from a device that has failed to the next one, or to the host.
    /// Returns the `error` if that is not allowed.
    fn move_on(&mut self, error: anyhow::Error) -> Result<()> {
        let Some(failed) = self.devices.list.first().cloned() else { return Err(error) };
        let cause = format!("on {} {error:#}", failed.name());
        self.devices.give_up(&failed, error, &Mode::Batch)?;
        let next = self.devices.list.first().map_or("the CPU", |device| device.name());
        log::warn!("rendering on {next}, because {cause}");
        (self.source, self.reel) = (source_on(&self.devices, None)?, None);
        if let Some(last) = &self.last {
            self.source.engine().head_for(last);
        }
        Ok(())
    }

    /// The frame `index` of a zoom, which shows `scene`, filtered from the keys of its `shots`. Call
    /// [`Self::head_for`] first. `go_on` is asked now and then, and can stop the work with an error.
    pub fn frame(
        &mut self,
        scene: &Scene,
        shots: &mut Shots,
        index: u32,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<Strip> {
        let keys = shots.of_frame(index);
        while !self.devices.list.is_empty() {
            go_on()?;
            match self.advance_reel(scene, &keys) {
                Ok(None) => {}
                Ok(Some(pixels)) => {
                    return self.status.shortage(scene).map_or(Ok(pixels), |shortage| Err(anyhow!(shortage)));
                }
                Err(error) => self.move_on(error)?,
            }
        }
        self.picture(&scene.with_samples(SAMPLES_LIKE_A_REEL), Channel::Colour)
    }

    /// Has the reel work for a moment, and returns the frame if it is ready.
    fn advance_reel(&mut self, scene: &Scene, keys: &[(Shot, f32)]) -> Result<Option<Strip>> {
        let reel = match &mut self.reel {
            Some(reel) => reel,
            None => {
                let (compiler, last) =
                    (Compiler::for_batch(&self.devices.list[0])?, self.last.as_ref().unwrap_or(scene));
                self.reel.insert(Reel::new(&compiler, self.devices.fp64, last)?)
            }
        };
        if !reel.advance(keys)? {
            return Ok(None);
        }
        self.status = reel.status;
        self.census = reel.status.census.filter(|_| scene.iteration.limit.is_none()).unwrap_or_default();
        reel.frame(scene, keys).map(Some)
    }

    /// Runs the user's kernel for all the steps that are due, and returns its output as an `.npy` file.
    pub fn kernel_numbers(&mut self, scene: &Scene) -> Result<Vec<u8>> {
        let request = Request::new(scene, Duration::from_millis(100));
        while !self.source.engine().advance(&request)?.complete {}
        self.kernel().context("there is no kernel")?.finished()?.npy()
    }

    /// All of a picture.
    pub fn picture(&mut self, scene: &Scene, channel: Channel) -> Result<Strip> {
        let mut all = Strip::new();
        for rows in self.strips(scene.view.size) {
            all.extend(self.strip(scene, rows, channel, &mut |_| Ok(()))?);
        }
        Ok(all)
    }
}
