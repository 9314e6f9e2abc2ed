//! Frame times, split by stage.

use std::collections::{HashMap, VecDeque};

use cardioid::interop::paths::Path;
use cardioid::timeline::{Span, Track};

/// The stages of a frame, in order.
pub const STAGES: [&str; 7] = ["acquire", "kernel", "release", "download", "colour", "upload", "draw"];

/// Milliseconds for each of [`STAGES`] that took place.
pub type Stages = [Option<f64>; 7];

/// Sums a frame's spans by stage.
///
/// Each stage is timed by the device that does it. Acquire and upload are also work for the driver
/// on the host, with nothing else to wait for, so they count whichever clock saw more.
pub fn stage_times(spans: &[Span]) -> Stages {
    let total = |stage: &str, on_host: bool| {
        let belongs = |span: &&Span| match stage {
            _ if (span.track == Track::Host) != on_host => false,
            "kernel" => span.track == Track::Cl && !STAGES.contains(&span.name.as_str()),
            _ => span.name == stage,
        };
        spans.iter().filter(belongs).map(|span| 1e3 * span.duration.as_secs_f64()).reduce(|a, b| a + b)
    };
    STAGES.map(|stage| match stage {
        "acquire" | "colour" | "upload" => {
            total(stage, false).into_iter().chain(total(stage, true)).reduce(f64::max)
        }
        _ => total(stage, false),
    })
}

/// A count of bytes for people.
pub fn bytes_text(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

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
