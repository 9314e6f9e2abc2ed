//! When a tile with undecided samples is fit to show.
//!
//! An undecided sample is drawn black, as if it were inside the set. Near a minibrot that is nearly always
//! right, so the tile is better than the coarser one beneath it. But suppose that the limit has just been
//! raised, and the black area is about to turn out coloured. Then the tile would be a black square in the
//! picture.
//!
//! Coarser tiles are iterated first, so what became of their samples tells the two cases apart.

use crate::engine::device::sampler::{Patch, Stretch};

/// An unfinished tile is shown once its samples have had this many times the typical work.
const PLENTY: f64 = 32.0;
/// They must also have had this many times the work that the coarser tile's samples took to escape.
const ENOUGH: f32 = 4.0;
/// Below this many times that work, a tile may be hidden again. The gap to `ENOUGH` keeps it from flickering.
const TOO_LITTLE: f32 = 2.0;
/// A tile is hidden if this share of its samples is likely to be wrongly black.
const MOST_WRONG: f32 = 1.0 / 16.0;

/// What became of a coarser tile's undecided samples between two limits.
#[derive(Clone, Copy)]
pub struct Precedent {
    from: u32,
    to: u32,
    /// The share of those samples that escaped.
    escaping: f32,
    /// The work that one of them took to escape, on average.
    work: f32,
}

impl Precedent {
    pub const NONE: Self = Self { from: 0, to: 0, escaping: 0.0, work: 0.0 };

    /// The precedent to hand on to finer tiles: that of `patch`, unless this one has seen a higher limit.
    pub fn or_from(self, patch: &Patch) -> Self {
        if patch.limit < self.to {
            return self;
        }
        let Stretch { from, waiting, escaped, escaped_work } = patch.stretch;
        let escaping = escaped as f32 / waiting.max(1) as f32;
        Self { from, to: patch.limit, escaping, work: escaped_work as f32 / escaped.max(1) as f32 }
    }

    /// Whether a finer `patch`, which has `area` samples, shows many as black that are going to escape.
    pub fn discredits(self, patch: &Patch, area: u32) -> bool {
        let is_behind = patch.reached() < self.from.midpoint(self.to);
        let likely_wrong = self.escaping * patch.undecided as f32 / area as f32;
        is_behind && likely_wrong >= MOST_WRONG && patch.spent < f64::from(TOO_LITTLE * self.work)
    }

    /// Whether the unfinished samples of a finer `patch` have lasted so long that they are probably inside.
    pub fn vouches_for(self, patch: &Patch, typical_work: f64) -> bool {
        patch.spent >= f64::from(ENOUGH * self.work).max(PLENTY * typical_work)
    }
}
