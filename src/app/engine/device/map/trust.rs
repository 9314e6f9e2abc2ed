//! When a tile with undecided samples is fit to show.
//!
//! An undecided sample is drawn black, as if it were inside the set. Near a minibrot that is nearly always
//! right, and such a tile is better than the coarser one beneath it. But when a higher limit turns a black
//! picture into a coloured one, it is wrong, and the tile would be a black square.
//!
//! Coarser tiles are iterated first, so they tell which of the two it is.

use crate::engine::device::sampler::Patch;

/// An unfinished tile is shown once it has had this many times the work that most samples need. It may
/// be hidden again if that need turns out so much higher that it has had less than the second figure.
const PLENTY: f64 = 32.0;
const TOO_LITTLE: f64 = 4.0;
/// A tile is hidden if this share of its samples is likely to be wrongly black.
const MOST_WRONG: f32 = 1.0 / 16.0;

/// What became of a coarser tile's undecided samples between two limits.
#[derive(Clone, Copy)]
pub struct Precedent {
    from: u32,
    to: u32,
    /// The share of them that escaped.
    escaping: f32,
}

impl Precedent {
    pub const NONE: Self = Self { from: 0, to: 0, escaping: 0.0 };

    /// The precedent that `patch` sets, unless this one, from a coarser tile, reaches a higher limit.
    pub fn or_from(self, patch: &Patch) -> Self {
        if patch.limit < self.to {
            return self;
        }
        let escaping = patch.stretch.escaped as f32 / patch.stretch.waiting.max(1) as f32;
        Self { from: patch.stretch.from, to: patch.limit, escaping }
    }

    /// Whether a finer `patch` of this `area` shows many samples as black that are going to escape.
    pub fn discredits(self, patch: &Patch, area: u32, typical_work: f64) -> bool {
        let is_behind = patch.reached() < self.from.midpoint(self.to);
        let likely_wrong = self.escaping * patch.undecided as f32 / area as f32;
        is_behind && likely_wrong >= MOST_WRONG && patch.spent < TOO_LITTLE * typical_work
    }
}

/// Whether `patch`, which has just had a pass, is finished or has only samples left that are probably inside.
/// Until some sample here has been decided, the typical work is another place's, and says nothing.
pub fn is_fit_to_show(patch: &Patch, typical_work: f64, is_any_decided: bool) -> bool {
    patch.unfinished == 0 || (is_any_decided && patch.spent >= PLENTY * typical_work)
}
