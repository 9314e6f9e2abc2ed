//! Judging an iteration limit by the picture that it gives.

use super::{Cell, Iteration, Scene};

/// The limit is too low while this share of the samples escapes in its last half.
const LATE_SHARE: f64 = 0.01;
/// An automatic limit rises to at most this many times what the depth alone gives.
const MOST_RAISED: u32 = 1 << 12;

/// How many of a picture's samples escaped, and how near to the limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Census {
    pub samples: u64,
    pub escaped: u64,
    /// The samples that escaped after more than a quarter of the limit.
    pub after_quarter: u64,
    /// The samples that escaped after more than half of the limit.
    pub after_half: u64,
    /// The samples that have not escaped, and are not known to be inside the set either.
    pub undecided: u64,
}

impl Census {
    /// The census of `cells`.
    /// A cell does not say whether it was proved inside, so all that have not escaped count as undecided.
    pub fn of(cells: &[Cell], limit: u32) -> Self {
        let from =
            |least: u32| cells.iter().filter(|cell| (least..limit).contains(&cell.count)).count() as u64;
        let (samples, escaped) = (cells.len() as u64, from(0));
        let (after_quarter, after_half) = (from(limit / 4 + 1), from(limit / 2 + 1));
        Self { samples, escaped, after_quarter, after_half, undecided: samples - escaped }
    }

    /// The census of both parts of a picture.
    pub fn with(self, other: Self) -> Self {
        Self {
            samples: self.samples + other.samples,
            escaped: self.escaped + other.escaped,
            after_quarter: self.after_quarter + other.after_quarter,
            after_half: self.after_half + other.after_half,
            undecided: self.undecided + other.undecided,
        }
    }

    fn share(&self, count: u64) -> f64 {
        count as f64 / self.samples.max(1) as f64
    }

    /// Whether no sample has escaped, although most still might.
    fn is_blank(&self) -> bool {
        self.escaped == 0 && self.share(self.undecided) > 0.5
    }

    /// Whether a higher limit would show more: samples were still escaping when this one stopped them.
    pub fn wants_more(&self) -> bool {
        self.is_blank()
            || (self.share(self.after_half) > LATE_SHARE && self.share(self.undecided) > LATE_SHARE / 2.0)
    }

    /// Whether the limit is so plainly too low that a few hundred samples are enough to tell.
    pub fn is_far_too_low(&self) -> bool {
        self.is_blank() || self.share(self.after_half.min(self.undecided)) > 4.0 * LATE_SHARE
    }

    /// The least limit that `scene`, whose census this is, should have from now on.
    pub fn least_limit(&self, scene: &Scene) -> u32 {
        let (limit, least) = (scene.limit(), scene.iteration.least);
        let by_depth = Iteration::automatic_limit(scene.view.zoom.log10());
        if self.wants_more() {
            let highest = by_depth.saturating_mul(MOST_RAISED).min(Iteration::MAX_LIMIT);
            return limit.saturating_mul(if self.is_blank() { 4 } else { 2 }).min(highest).max(least);
        }
        // A raised limit is halved only if it would then be far from having to rise again.
        let is_wasted = self.escaped > 0 && self.share(self.after_quarter) < LATE_SHARE / 2.0;
        let least = if is_wasted { least / 2 } else { least };
        if least > by_depth { least } else { 0 }
    }
}
