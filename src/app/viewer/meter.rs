//! The frame times that the plot shows.

use std::collections::{HashMap, VecDeque};

use cardioid::interop::paths::Path;

use crate::stages::Stages;

/// The latest whole frames of each path.
#[derive(Default)]
pub struct Meter(HashMap<Path, VecDeque<(f64, Stages)>>);

impl Meter {
    /// Frames kept for each path.
    pub const FRAMES: usize = 90;

    pub fn add(&mut self, path: Path, milliseconds: f64, stages: Stages) {
        let frames = self.0.entry(path).or_default();
        if frames.len() == Self::FRAMES {
            frames.pop_front();
        }
        frames.push_back((milliseconds, stages));
    }

    /// Each frame's total and stages, oldest first.
    pub fn frames(&self, path: Path) -> impl Iterator<Item = &(f64, Stages)> {
        self.0.get(&path).into_iter().flatten()
    }
}
