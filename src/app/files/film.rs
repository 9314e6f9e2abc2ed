//! An animation from start to end: which scene each frame shows, and making those that are missing.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::{Animation, Video, overlap};
use crate::engine::device::reel::{MOST_PIXELS, Shots};
use crate::engine::user::KernelFlags;
use crate::engine::{Channel, Exporter, Strip};
use crate::fractal::{Flight, Iteration, Scene};
use crate::process;

/// What changes from frame to frame, apart from the steps of a user's kernel.
pub enum Motion {
    None,
    Zoom(Box<Flight>),
    /// The iteration limit rises from 1.
    Iterations,
}

pub struct Film {
    pub last: Scene,
    pub motion: Motion,
    /// The frames that move, and those after them that stay on the last view.
    pub moving: u32,
    pub held: u32,
    pub ease: bool,
    pub fps: u32,
    pub kernel: Option<KernelFlags>,
    /// Whether the user has asked for a number of samples, so that each frame is rendered by itself.
    pub has_samples: bool,
}

impl Film {
    pub fn frames(&self) -> u32 {
        self.moving + self.held
    }

    fn scene_at(&self, index: u32) -> Scene {
        let time = if index + 1 >= self.moving { 1.0 } else { f64::from(index) / f64::from(self.moving - 1) };
        let progress = if self.ease { Flight::eased(time) } else { time };
        match &self.motion {
            Motion::None => self.last.clone(),
            Motion::Zoom(flight) => flight.at(progress),
            Motion::Iterations => {
                let limit = Some(1 + (progress * f64::from(self.last.limit() - 1)).round() as u32);
                Scene { iteration: Iteration { limit, ..self.last.iteration }, ..self.last.clone() }
            }
        }
    }

    /// Whether its frames are to be filtered from key pictures. A folder goes on in the way that it began.
    fn is_filtered(&self, video: &Video) -> Result<bool> {
        if self.has_samples || self.kernel.is_some() || !matches!(self.motion, Motion::Zoom(_)) {
            return Ok(false);
        }
        let [width, height] = self.last.view.size;
        if width as usize * height as usize > MOST_PIXELS {
            log::warn!(
                "frames larger than 3840x2160 are rendered one by one: give --samples 4 against sparkle"
            );
            return Ok(false);
        }
        let began_one_by_one = video.began_one_by_one()?;
        if began_one_by_one {
            process::remark("This folder's frames were rendered one by one, so the rest are too");
        }
        Ok(!began_one_by_one)
    }

    /// Writes the frames of `range` that `path` lacks. `progress` is given the number made so far and the
    /// number to make, and can stop the work with an error. Returns a warning about the pictures, if any.
    pub fn record(
        &self,
        exporter: &mut Exporter,
        path: &Path,
        range: Range<u32>,
        progress: &dyn Fn(usize, usize) -> Result<()>,
    ) -> Result<Option<String>> {
        let scene_at = |index: u32| self.scene_at(index);
        let mut video = Video::create(path, self.last.view.size, self.fps)?;
        let is_filtered = self.is_filtered(&video)?;
        let moving = (!matches!(self.motion, Motion::None)).then_some(self.moving);
        let animation = Animation::new([0, self.moving - 1].map(scene_at), moving, self.ease, is_filtered);
        video.claim_for(&animation.with_kernel(self.kernel.as_ref(), self.fps)?, self.frames(), scene_at)?;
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

        exporter.head_for(&self.last);
        let mut shots = Shots::new(&scene_at, self.moving);
        let steps = u64::from(self.kernel.as_ref().and_then(|kernel| kernel.steps).unwrap_or(1));
        let (mut stepped_to, mut held_picture): (u32, Option<Strip>) = (0, None);
        let make = |(made, &index): (usize, &u32)| {
            let (scene, go_on) = (scene_at(index), || progress(made, missing.len()));
            go_on()?;
            if let Some(user) = exporter.kernel() {
                // A kernel also takes the steps of the frames that are left out.
                let frames = u64::from(index + 1 - stepped_to);
                user.schedule(frames * steps, 1.0 / (steps.max(1) * u64::from(self.fps)) as f64);
                stepped_to = index + 1;
            }
            let pixels = match held_picture.take() {
                Some(pixels) => pixels,
                None if is_filtered => {
                    exporter.frame(&scene, &mut shots, index.min(self.moving - 1), &go_on)?
                }
                None => exporter.picture(&scene, Channel::Colour)?,
            };
            if index + 1 >= self.moving && self.held > 0 && self.kernel.is_none() {
                held_picture = Some(pixels.clone());
            }
            Ok((index, scene, pixels))
        };
        overlap(missing.iter().enumerate().map(make), |frames| video.add_all(frames))?;
        video.finish()?;
        Ok(exporter.warning(&scene_at(missing.last().copied().unwrap_or(0))))
    }
}
