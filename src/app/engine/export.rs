//! Finished pictures of any size, a strip at a time.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;

use super::compiler::TooSlow;
use super::device::DeviceEngine;
use super::native::NativeEngine;
use super::user::{KernelFlags, UserEngine};
use super::{Channel, Compiler, Devices, Engine, Request, Status, Strip};
use crate::fractal::{Colouring, Method, Scene};
use crate::job::Mode;

/// Pixels in a strip. A CPU device keeps about 150 bytes of host memory for each.
const STRIP_PIXELS: u32 = 1 << 21;

/// Drives an engine until each picture is finished, and copies it to the host.
pub struct Exporter {
    engine: Box<dyn Engine>,
    /// The device in use comes first, and then those to try if it cannot build in time.
    devices: Devices,
    /// The last scene of the animation, if this is one.
    last: Option<Scene>,
    /// How the last strip ended.
    pub status: Status,
}

/// The built-in engine on the best of `devices`, or else on the host.
fn built_in(devices: &Devices) -> Result<Box<dyn Engine>> {
    Ok(match devices.list.first() {
        Some(device) => Box::new(DeviceEngine::new(&Compiler::for_batch(device)?, devices.fp64)?),
        None => Box::new(NativeEngine::new(Mode::Batch, devices.fp64)),
    })
}

impl Exporter {
    /// Renders with the user's kernel if there are `flags` for one, and otherwise with the built-in one.
    pub fn new(devices: &Devices, flags: Option<KernelFlags>) -> Result<Self> {
        let engine: Box<dyn Engine> = match flags {
            Some(flags) => {
                Box::new(UserEngine::new(&Compiler::for_batch(devices.needed_by("--kernel")?)?, flags)?)
            }
            None => built_in(devices)?,
        };
        devices.absence.iter().for_each(|reason| log::warn!("rendering on the CPU. {reason}"));
        Ok(Self { engine, devices: devices.clone(), last: None, status: Status::default() })
    }

    /// Renders with `engine`, which gives way to no other.
    #[cfg(test)]
    pub fn with_engine(engine: Box<dyn Engine>, devices: Devices) -> Self {
        Self { engine, devices, last: None, status: Status::default() }
    }

    /// The engine, if it runs a user's kernel.
    pub fn user(&mut self) -> Option<&mut UserEngine> {
        self.engine.user()
    }

    /// See [`Engine::head_for`].
    pub fn head_for(&mut self, last: &Scene) {
        self.engine.head_for(self.last.insert(last.clone()));
    }

    /// The rows of each strip of a picture, from the top. A user's kernel is never split.
    pub fn strips(&mut self, [width, height]: [u32; 2]) -> Vec<Range<u32>> {
        let rows = if self.engine.user().is_some() { height } else { STRIP_PIXELS / width };
        (0..height).step_by(rows as usize).map(|top| top..height.min(top + rows)).collect()
    }

    /// Renders `rows` of `scene`. `progress` hears how it goes, and can stop it with an error.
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
        loop {
            match self.engine.advance(&request) {
                Err(error)
                    if error.is::<TooSlow>() && !self.devices.chosen && self.engine.user().is_none() =>
                {
                    self.give_up_device(&error)?
                }
                status => {
                    self.status = status?;
                    if let Some(shortage) = self.status.shortage(scene) {
                        anyhow::bail!(shortage);
                    }
                    progress(&self.status)?;
                    if self.status.complete {
                        break;
                    }
                }
            }
        }
        let mut strip = self.engine.read(channel)?;
        strip.truncate(width as usize * (rows.end - padded.start) as usize);
        strip.drain(..width as usize * (rows.start - padded.start) as usize);
        Ok(strip)
    }

    fn give_up_device(&mut self, error: &anyhow::Error) -> Result<()> {
        let slow = self.devices.list.remove(0);
        let next = self.devices.list.first().map_or("the CPU", |device| device.name());
        log::warn!("rendering on {next}, because on {} {error}", slow.name());
        self.engine = built_in(&self.devices)?;
        self.last.iter().for_each(|last| self.engine.head_for(last));
        Ok(())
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
