//! The reference orbit: one point iterated in big numbers, which every pixel then follows.

use dashu_int::IBig;

use super::wide::{power_of_two, times};
use super::{Complex, Decimal, Formula, Grid, big, formula};

/// Bits that the orbit keeps beyond the pixel spacing.
const GUARD_BITS: f64 = 40.0;
/// Steps are taken with about this many bits more than they need.
const SLACK_BITS: f64 = 8.0;
/// An orbit serves views that are up to this many bits deeper than it was planned for.
const MOST_SPARE_BITS: f64 = 12.0;
/// The orbit is handed on in pieces of this many points, a power of two.
pub const PIECE: usize = 1 << 11;

/// Which orbit to compute, and for how deep a view.
#[derive(Clone, Debug, PartialEq)]
pub struct OrbitPlan {
    pub formula: Formula,
    /// The point whose orbit it is.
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
    pub fn new(formula: &Formula, grid: &Grid, limit: u32) -> Self {
        let (formula, point) = (formula.clone(), grid.centre.clone());
        Self { formula, point, log2_step: grid.wide_step.log2(), radius: grid.radius(), limit }
    }

    /// The base-2 logarithm of the least distance between two pixels' values. In a Julia set, pixels
    /// that pass near 0 have their distance raised to the power.
    fn log2_resolution(&self) -> f64 {
        match self.formula.julia {
            Some(_) => f64::from(self.formula.power) * (self.log2_step - MOST_SPARE_BITS).min(0.0),
            None => self.log2_step,
        }
    }

    /// A pixel has fallen into the reference's cycle once the exponent of its offset is below this.
    pub fn merged_exponent(&self) -> i32 {
        (self.log2_resolution() - GUARD_BITS) as i32
    }

    /// For a Julia set, the plan of its second orbit: that of 0, to which pixels rebase.
    pub fn critical(&self) -> Option<Self> {
        let (point, formula) = (self.formula.julia.clone()?, self.formula.without_seed());
        Some(Self { formula, point, log2_step: self.log2_resolution(), ..*self })
    }

    /// Whether this is the same orbit as `other`, and no shorter.
    pub fn includes(&self, other: &Self) -> bool {
        self.limit >= other.limit && Self { limit: other.limit, ..self.clone() } == *other
    }

    /// This plan if it serves `grid`, and otherwise the grid's own.
    pub fn or_own(&self, formula: &Formula, grid: &Grid, limit: u32, double: bool) -> Self {
        if self.serves(formula, grid, limit, double) { self.clone() } else { Self::new(formula, grid, limit) }
    }

    /// Whether the orbit covers `grid`, and is long enough for `limit`.
    pub fn serves(&self, formula: &Formula, grid: &Grid, limit: u32, double: bool) -> bool {
        self.limit >= limit && self.covers(formula, grid, 0.0, double)
    }

    /// Whether the orbit is of `formula`, and is near and precise enough for `grid`, zoomed in by `further` bits.
    ///
    /// A pixel's offset loses some bits if the orbit's point is far away, or if the orbit was made for a
    /// wider view. Doubles have more bits to spare, so their orbits serve for longer.
    pub fn covers(&self, formula: &Formula, grid: &Grid, further: f64, double: bool) -> bool {
        let spare_bits: f64 = if double { MOST_SPARE_BITS } else { 1.5 };
        let [re, im] = grid.steps_from(&self.point);
        self.formula == *formula
            && grid.wide_step.log2() - further >= self.log2_step - spare_bits
            && re.hypot(im) <= grid.radius() * spare_bits.exp2()
    }
}

/// Why an orbit stops where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The orbit has passed the iteration limit.
    Limit,
    /// The orbit has escaped, or has come back to nearly 0.
    /// Pixels rebase at its end, so it serves for any limit.
    Complete,
    /// The orbit has fallen into a cycle: its last point equals the one with this index.
    Cycle(u32),
    /// There is no room for more, so pixels that get that far come out wrong.
    CutShort,
}

impl Ending {
    /// `plan` with the highest limit that its orbit is of use for.
    pub fn serving(self, plan: OrbitPlan) -> OrbitPlan {
        OrbitPlan { limit: if self == Self::Limit { plan.limit } else { u32::MAX }, ..plan }
    }
}

/// Some points of an orbit, in order.
pub struct Piece {
    pub points: Vec<Complex>,
    /// How the orbit ends, if these points are its last.
    pub ending: Option<Ending>,
}

/// An earlier point. If the orbit comes back to it, it is in a cycle. A new one is saved each time that the
/// orbit's length has doubled (Brent's method).
struct Seen {
    index: u32,
    z: Complex,
    exact: [IBig; 2],
    spread: f64,
}

/// 2Zd + 1, normalised only once.
fn next_derivative(z: Complex, derivative: Complex) -> Complex {
    let [re, im] = times([z.re, z.im], [derivative.re, derivative.im]);
    let product_exponent = z.exponent + derivative.exponent + 1;
    let exponent = product_exponent.max(0);
    let scale = power_of_two(product_exponent - exponent);
    Complex::new(re * scale + power_of_two(-exponent), im * scale, exponent)
}

/// Computes Z₁, Z₂ and so on, a piece at a time. Z₁ is the plan's point.
pub struct Reference {
    big: Option<Box<dyn big::Orbit>>,
    power: u32,
    is_julia: bool,
    /// The bits after the point that the first step needs.
    bits: f64,
    /// The most bits that any step needs.
    most_bits: f64,
    /// The bits in use now.
    precision: f64,
    log2_radius: f64,
    limit: u32,
    most: u32,
    z: Complex,
    derivative: Complex,
    seen: Option<Seen>,
    pub steps: u32,
}

impl Reference {
    /// Starts an orbit that is cut short after `most` steps.
    pub fn new(plan: &OrbitPlan, most: u32) -> Self {
        let first = Complex::from_parts(plan.point[0].to_wide(), plan.point[1].to_wide());
        let (bits, is_far) = (GUARD_BITS - plan.log2_step, first.exponent >= 2);
        let (most_bits, is_julia) = (GUARD_BITS - plan.log2_resolution(), plan.formula.julia.is_some());
        Self {
            big: (!is_far).then(|| big::orbit(&plan.formula, &plan.point, most_bits)),
            power: plan.formula.power,
            is_julia,
            bits,
            most_bits,
            precision: bits,
            log2_radius: plan.log2_step + plan.radius.log2(),
            limit: plan.limit,
            most,
            z: if is_far || is_julia { first } else { Complex::ZERO },
            derivative: Complex::ZERO,
            seen: None,
            steps: 0,
        }
    }

    /// Computes the next piece.
    /// Every few steps, `goes_on` is called with the steps so far, and can cancel the work.
    pub fn next(&mut self, goes_on: &mut dyn FnMut(u32) -> bool) -> Option<Piece> {
        let mut points = Vec::with_capacity(PIECE.min(self.limit as usize + 1));
        loop {
            if self.steps.is_multiple_of(64) && !goes_on(self.steps) {
                return None;
            }
            let ending = self.step();
            points.push(self.z);
            if ending.is_some() || points.len() == PIECE {
                return Some(Piece { points, ending });
            }
        }
    }

    #[inline(always)]
    fn step(&mut self) -> Option<Ending> {
        self.steps += 1;
        let Some(big) = &mut self.big else { return Some(Ending::Complete) };
        self.derivative = match (self.is_julia, self.power) {
            (false, 2) => next_derivative(self.z, self.derivative),
            (false, power) => formula::slope(self.z, power) * self.derivative + Complex::ONE,
            (true, _) if self.steps == 1 => Complex::ONE,
            (true, power) => formula::slope(self.z, power) * self.derivative,
        };
        // Neighbouring pixels have now moved |derivative| times as far apart,
        // so log2 of that many low bits can be dropped.
        let spread = self.derivative.rough_log2();
        let bits = (self.bits - spread).min(self.most_bits);
        // `precision` changes only in this rare branch.
        // The CPU can therefore start the big step before it knows `bits`.
        if !(bits..bits + 2.0 * SLACK_BITS).contains(&self.precision) {
            std::hint::cold_path();
            self.precision = (bits + SLACK_BITS).min(self.most_bits);
        }
        if !self.is_julia || self.steps > 1 {
            self.z = big.step(self.precision);
        }
        let size = self.z.rough_log2();
        if size < spread + self.log2_radius || size > 1.9 {
            return Some(Ending::Complete);
        }

        // Stop at a cycle only if it attracts.
        // Near one that repels, pixels drift away, and need a long orbit to skip along.
        let is_near = |seen: &mut Seen| {
            let z = seen.z;
            z.exponent == self.z.exponent && (z.re - self.z.re).abs() + (z.im - self.z.im).abs() < 1e-13
        };
        let all = self.most_bits.max(0.0) as usize;
        if let Some(seen) = self.seen.take_if(is_near).filter(|seen| spread < seen.spread + 0.1) {
            let [x, y] = big.value(all);
            if Complex::from_fixed(&[x - &seen.exact[0], y - &seen.exact[1]], all).rough_log2() < 8.0 - bits {
                return Some(Ending::Cycle(seen.index));
            }
        }
        if self.steps.is_power_of_two() && self.steps >= 256 {
            self.seen = Some(Seen { index: self.steps, z: self.z, exact: big.value(all), spread });
        }
        // The orbit runs one step past the limit.
        // No pixel then reaches its end, so a higher limit changes no lower count.
        if self.steps > self.limit {
            return Some(Ending::Limit);
        }
        (self.steps >= self.most).then_some(Ending::CutShort)
    }
}
