//! Cutting a video into shots, and choosing the key picture of each.
//!
//! The cuts depend only on the video, and never on which of its frames a run is asked for.

use std::ops::Range;

use crate::fractal::{Decimal, Grid, Iteration, Scene, View};

/// In a shot's own frames, the key's samples are at most this many pixels apart.
const SPACING: f64 = 0.55;
/// A shot ends before its key would need more samples than this for each pixel of a frame. That allows a zoom
/// by 1.65, the square root of e. Shots of that length need the fewest samples for a whole video.
const SAMPLES_A_PIXEL: f64 = 9.0;
/// A shot also ends before its key would need more than this many samples in all.
const MOST_SAMPLES: f64 = 67e6;
/// The most pixels in a frame whose key stays within `MOST_SAMPLES`, however the frame is rotated.
pub const MOST_PIXELS: usize = 3840 * 2160;
/// A key lasts into the next shot for this share of its own shot's length, and fades out meanwhile.
const FADE_SHARE: f64 = 0.25;
/// The filter and the slopes read this many samples beyond a frame's edge.
pub const MARGIN: f64 = 7.0;
/// A key's sides are multiples of this, so that it is a whole number of tiles on every device.
const SIDE_UNIT: u32 = 64;

/// Some frames in a row, which are filtered from one picture.
#[derive(Clone)]
pub struct Shot {
    pub frames: Range<u32>,
    /// How many frames of the next shot the key also covers, while it fades out.
    fade: u32,
    /// A still picture that covers all these frames. Each of its pixels is one sample.
    pub key: Scene,
}

/// The part of the plane that some frames cover, in the pixels of `origin`.
#[derive(Clone)]
struct Cover {
    origin: Grid,
    least: [f64; 2],
    most: [f64; 2],
    /// The size of the smallest pixel in those frames.
    finest: f64,
    /// The highest iteration limit in those frames.
    limit: u32,
}

impl Cover {
    fn with(&self, scene: &Scene) -> Self {
        let (grid, mut cover) = (scene.view.grid(), self.clone());
        let [least, most] = grid.bounds_in(&self.origin);
        for axis in 0..2 {
            cover.least[axis] = cover.least[axis].min(least[axis]);
            cover.most[axis] = cover.most[axis].max(most[axis]);
        }
        cover.finest = cover.finest.min(grid.wide_step.over(self.origin.wide_step));
        cover.limit = cover.limit.max(scene.limit());
        cover
    }

    /// The key's size, without its margin.
    fn samples(&self) -> [f64; 2] {
        [0, 1].map(|axis| (self.most[axis] - self.least[axis]) / (SPACING * self.finest))
    }

    fn fits(&self, most: f64) -> bool {
        self.samples().iter().product::<f64>() <= most
    }

    /// The key, which is like `last` in all but its place, its size and its limit.
    fn key(&self, last: &Scene) -> Scene {
        let size = self
            .samples()
            .map(|length| ((length + 2.0 * MARGIN + 1.0).ceil() as u32).next_multiple_of(SIDE_UNIT));
        let middle = self.origin.middle();
        let offset =
            self.origin.span([0, 1].map(|axis| (self.least[axis] + self.most[axis]) / 2.0 - middle[axis]));
        let step = &self.origin.step * &Decimal::approximately(SPACING * self.finest, 9);
        let view = View {
            centre: [0, 1].map(|axis| &self.origin.centre[axis] + &offset[axis]),
            zoom: Decimal::from(4).divide(&(&step * &size[1].into()), 18),
            size,
            ..last.view.clone()
        };
        let iteration = Iteration { limit: Some(self.limit), ..last.iteration };
        Scene { view, iteration, ..last.clone() }
    }
}

/// Goes through a video's shots from the start.
pub struct Shots<'a> {
    scene_at: &'a dyn Fn(u32) -> Scene,
    frames: u32,
    last_scene: Scene,
    previous: Option<Shot>,
    current: Option<Shot>,
}

impl<'a> Shots<'a> {
    /// For a video of at least one frame.
    pub fn new(scene_at: &'a dyn Fn(u32) -> Scene, frames: u32) -> Self {
        Self { scene_at, frames, last_scene: scene_at(frames - 1), previous: None, current: None }
    }

    /// The shot that starts at the frame `first`.
    fn cut(&self, first: u32) -> Shot {
        let scene = (self.scene_at)(first);
        // Every key is turned as the last frame is, so that one launch can colour any of them.
        let origin = View { rotation: self.last_scene.view.rotation, ..scene.view.clone() }.grid();
        let most =
            (SAMPLES_A_PIXEL * f64::from(origin.size[0]) * f64::from(origin.size[1])).min(MOST_SAMPLES);
        let empty = Cover { origin, least: [f64::MAX; 2], most: [f64::MIN; 2], finest: 1.0, limit: 0 };
        let (mut cover, mut end) = (empty.with(&scene), first + 1);
        while end < self.frames {
            let wider = cover.with(&(self.scene_at)(end));
            if !wider.fits(most) {
                break;
            }
            (cover, end) = (wider, end + 1);
        }

        let (longest_fade, mut fade) = ((FADE_SHARE * f64::from(end - first)).round() as u32, 0);
        while fade < longest_fade && end + fade < self.frames {
            // A key that is fading out may be a little coarse, but must still cover the frame.
            let wider = Cover { finest: cover.finest, ..cover.with(&(self.scene_at)(end + fade)) };
            if !wider.fits(1.6 * most) {
                break;
            }
            (cover, fade) = (wider, fade + 1);
        }
        Shot { frames: first..end, fade, key: cover.key(&self.last_scene) }
    }

    /// The one or two shots whose keys make the frame `index`, the upper one first, each with its opacity.
    /// Frames must be asked for in order.
    pub fn of_frame(&mut self, index: u32) -> Vec<(Shot, f32)> {
        while self.current.as_ref().is_none_or(|shot| shot.frames.end <= index) {
            let next = self.cut(self.current.as_ref().map_or(0, |shot| shot.frames.end));
            self.previous = self.current.replace(next);
        }
        let mut shots = Vec::new();
        if let Some((previous, current)) = self.previous.as_ref().zip(self.current.as_ref()) {
            let (fade, gone) = (previous.fade.min(current.frames.len() as u32), index - current.frames.start);
            if gone < fade {
                shots.push((previous.clone(), (fade - gone) as f32 / (fade + 1) as f32));
            }
        }
        shots.extend(self.current.clone().map(|shot| (shot, 1.0)));
        shots
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fractal::{Flight, Place};

    #[test]
    fn keys_cover_their_frames_finely_and_are_few() {
        let [from, to] = [1, 3].map(|index| Place::all()[index].scene.at_size([3840, 2160]));
        let turned = Scene { view: View { rotation: 120.0, ..from.view.clone() }, ..from };
        for flight in [Flight::to(to.clone()), Flight::between(&turned, to)] {
            for count in [1, 3, 2000] {
                let scene_at = |index: u32| flight.at(f64::from(index + 1) / f64::from(count));
                let (mut shots, mut starts) = (Shots::new(&scene_at, count), Vec::new());
                for index in 0..count {
                    let scene = scene_at(index);
                    for (shot, opacity) in shots.of_frame(index) {
                        let (frame, key) = (scene.view.grid(), shot.key.view.grid());
                        let [least, most] = frame.bounds_in(&key);
                        let is_inside =
                            |axis: usize| least[axis] > 4.0 && most[axis] < f64::from(key.size[axis]) - 5.0;
                        assert!(
                            is_inside(0) && is_inside(1) && shot.key.limit() >= scene.limit(),
                            "frame {index}"
                        );
                        assert!(
                            opacity < 1.0 || key.wide_step.over(frame.wide_step) < 0.551,
                            "frame {index}"
                        );
                        starts.extend((opacity == 1.0).then_some(shot.frames.start));
                    }
                }
                starts.dedup();
                assert!(starts.len() <= 300, "{} keys", starts.len());
            }
        }
    }
}
