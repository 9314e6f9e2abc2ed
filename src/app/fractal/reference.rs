//! The reference orbit: one point iterated in big numbers, which every pixel then follows.

use std::sync::atomic::{AtomicBool, Ordering};

use super::fixed::{Orbit, limbs_for};
use super::{Complex, Decimal, Grid};

/// Bits that the orbit keeps beyond the pixel spacing.
const GUARD_BITS: f64 = 40.0;

/// Which orbit to compute, and for how deep a view.
#[derive(Clone, Debug, PartialEq)]
pub struct OrbitPlan {
    /// The point.
    pub point: [Decimal; 2],
    /// The base-2 logarithm of the finest pixel spacing to serve.
    pub log2_step: f64,
    /// The radius of that view, in pixels.
    pub radius: f64,
    /// The iteration limit.
    pub limit: u32,
}

impl OrbitPlan {
    /// The cheapest plan for one picture.
    pub fn new(grid: &Grid, limit: u32) -> Self {
        Self { point: grid.centre.clone(), log2_step: grid.wide_step.log2(), radius: grid.radius(), limit }
    }

    /// Whether this is the same orbit as `other`, and no shorter.
    pub fn includes(&self, other: &Self) -> bool {
        self.limit >= other.limit && Self { limit: other.limit, ..self.clone() } == *other
    }

    /// This plan if it serves `grid`, and otherwise the grid's own.
    pub fn or_own(&self, grid: &Grid, limit: u32, double: bool) -> Self {
        if self.limit >= limit && self.covers(grid, 0.0, double) {
            self.clone()
        } else {
            Self::new(grid, limit)
        }
    }

    /// Whether the orbit is near and precise enough for `grid`, zoomed in by `further` bits.
    ///
    /// A distant point, or an orbit that was stopped for a wider view, costs a pixel's offset some
    /// of its bits. Doubles have more of them to spare.
    pub fn covers(&self, grid: &Grid, further: f64, double: bool) -> bool {
        let spare_bits: f64 = if double { 12.0 } else { 1.5 };
        let [re, im] = grid.steps_from(&self.point);
        grid.wide_step.log2() - further >= self.log2_step - spare_bits
            && re.hypot(im) <= grid.radius() * spare_bits.exp2()
    }
}

/// A computed orbit.
pub struct Reference {
    /// What it was computed for. The limit is `u32::MAX` if a higher one would add nothing.
    pub plan: OrbitPlan,
    /// Z₀ = 0 and at least Z₁.
    pub orbit: Vec<Complex>,
}

impl Reference {
    /// The most steps stored. Past its end, pixels start over from Z₀.
    pub const MAX_STEPS: u32 = 1 << 24;

    /// Iterates until the orbit escapes, comes round to a period or reaches the limit. Returns
    /// `None` soon after `cancel` is set.
    pub fn compute(mut plan: OrbitPlan, cancel: &AtomicBool) -> Option<Self> {
        let first = Complex::from_parts(plan.point[0].to_wide(), plan.point[1].to_wide());
        if first.exponent >= 2 {
            return Some(Self {
                plan: OrbitPlan { limit: u32::MAX, ..plan },
                orbit: vec![Complex::ZERO, first],
            });
        }
        let bits = GUARD_BITS - plan.log2_step;
        let log2_radius = plan.log2_step + plan.radius.log2();
        let mut big = Orbit::new(&plan.point, limbs_for(bits));
        let (mut z, mut derivative) = (Complex::ZERO, Complex::ZERO);
        let mut orbit = vec![z];
        // One past the limit, so that no pixel meets an end that a higher limit would move.
        while orbit.len() <= plan.limit as usize + 1 {
            if cancel.load(Ordering::Relaxed) {
                return None;
            }
            derivative = (z * derivative).doubled() + Complex::ONE;
            // Neighbouring pixels are now |dZ/dC| steps apart, so that many low bits tell nothing.
            let spread = derivative.rough_log2();
            z = big.step(limbs_for(bits - spread.max(0.0)));
            orbit.push(z);
            let size = z.rough_log2();
            let periodic = size < spread + log2_radius;
            if periodic || size > 1.9 || orbit.len() > Self::MAX_STEPS as usize {
                plan.limit = u32::MAX;
                break;
            }
        }
        Some(Self { plan, orbit })
    }
}
