//! The skip table: runs of steps that a pixel can take at once.
//!
//! While a pixel's offset z is well below the reference Z, a run of steps acts on it as a short series,
//!
//! ```text
//! z ← A z (1 + p₁u + p₂u² + p₃u³ + p₄u⁴) + B c,    where u = z / s
//! ```
//!
//! and s is the power of two that bounds z. Dividing by s keeps u and every p an ordinary number,
//! however deep the view is. Only A and B need exponents of their own.
//!
//! The runs form a binary tree. Leaf i is the run of [`LEAF`] steps from step 1 + LEAF × i, and each
//! node above joins two neighbours. A run is cut short at the orbit's end.
//!
//! Each run has one bound for z and another for c. The table therefore depends on the orbit alone,
//! and survives panning and zooming either way.

use super::wide::{EXPONENT_LIMIT, Plain, multiply_add, norm, power_of_two, rough_log2, scaled, times};
use super::{Complex, formula};

/// Steps in the shortest run.
pub const LEAF: usize = 8;
/// The terms of the series after the first.
pub const TERMS: usize = 4;
/// A run is linear, to the precision of an `f32`, for a z this many bits below its bound.
pub const LINEAR_BITS: i32 = 22;
/// A step may be skipped while |z| is below this share of |Z|.
const SHARE_OF_Z: f64 = 1.0 / 4.0;
/// The base-2 logarithms of the largest sizes that the series' last two terms may have. The first term that
/// is left out is then about 2⁻²⁴.
const LOG2_LAST_TERMS: [f64; 2] = [-14.0, -19.0];

/// A run of steps.
#[derive(Clone, Copy)]
pub struct Run {
    /// The factor of z.
    pub a: Complex,
    /// The factors of u to u⁴, where u = z / 2^[`Self::z_exponent`].
    pub terms: [Plain; TERMS],
    /// The factor of c.
    pub b: Complex,
    /// The base-2 logarithm of the largest |z| for which the run is accurate.
    z_bound: f64,
    /// The base-2 logarithm of the largest |c| for which the run is accurate.
    c_bound: f64,
}

/// Turns a bound on a modulus into a bound on an exponent:
/// any number whose exponent is below the result has a modulus below 2^`log2`.
fn exponent_below(log2: f64) -> i32 {
    // The sum is positive, so the cast rounds it down. `floor` would be a call on many CPUs.
    const LOWEST: i32 = -2 * EXPONENT_LIMIT;
    (log2 - 0.5 - f64::from(LOWEST)).clamp(0.0, f64::from(EXPONENT_LIMIT - LOWEST)) as i32 + LOWEST
}

/// The same series for a bound s that is 2^`bits` times as large.
fn rescaled(mut terms: [Plain; TERMS], bits: i32) -> [Plain; TERMS] {
    let (ratio, mut factor) = (power_of_two(bits), 1.0);
    for term in &mut terms {
        factor *= ratio;
        *term = scaled(*term, factor);
    }
    terms
}

/// The square of the largest |z| / |Z| with which the step from a Z of this `norm` may be skipped.
fn squared_share(norm: f64) -> f64 {
    // A pixel beyond 2 may have escaped, and a skip must not pass over that.
    match norm {
        ..1.7 => SHARE_OF_Z * SHARE_OF_Z,
        ..=4.0 => (1.0 / norm.sqrt() - 0.5).clamp(power_of_two(-24), SHARE_OF_Z).powi(2),
        _ => 0.0,
    }
}

impl Run {
    const EMPTY: Self = Self {
        a: Complex::ONE,
        terms: [[0.0; 2]; TERMS],
        b: Complex::ZERO,
        z_bound: f64::INFINITY,
        c_bound: f64::INFINITY,
    };

    /// The run is accurate for a z whose exponent is below this.
    pub fn z_exponent(&self) -> i32 {
        exponent_below(self.z_bound)
    }

    /// The run is accurate for a c whose exponent is below this.
    pub fn c_exponent(&self) -> i32 {
        exponent_below(self.c_bound)
    }

    /// The one step from `z`. For a square that is z ← 2Z z (1 + z / 2Z) + c, and a higher `power` has
    /// more terms of the binomial series.
    fn step(z: Complex, power: u32) -> Self {
        let mut run =
            Self { a: formula::slope(z, power), b: Complex::ONE, z_bound: f64::NEG_INFINITY, ..Self::EMPTY };
        let share = squared_share(norm(z.plain())) / f64::from(power - 1).powi(2);
        if z == Complex::ZERO || share <= 0.0 {
            return run;
        }
        run.z_bound = z.rough_log2() + 0.5 * rough_log2(share);
        let ratio = (Complex { exponent: run.z_exponent(), ..Complex::ONE } / z).plain();
        let mut term = [1.0, 0.0];
        for (index, slot) in (1..power).zip(&mut run.terms) {
            term = scaled(times(term, ratio), f64::from(power - index) / f64::from(index + 1));
            *slot = term;
        }
        if power as usize > TERMS + 1 { run.converging() } else { run }
    }

    /// The run of the steps from `points`. If the power is 2 and no point is tiny, it is computed in plain
    /// numbers, which is many times as fast.
    fn leaf(points: &[Complex], power: u32) -> Self {
        if power > 2 || points.iter().any(|z| !(-50..1).contains(&z.exponent) || norm(z.plain()) > 4.0) {
            return Self::halves_joined(points, power);
        }
        // The factors of z to z⁵, and of c. A step takes the series x to 2Zx + x².
        let [mut a1, mut a2, mut a3, mut a4, mut a5] = [[1.0, 0.0], [0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2]];
        let mut b = [0.0; 2];
        // The largest |A|² and |B|² so far, each over the square of its step's bound.
        let (mut tightest_a, mut tightest_b) = (0.0_f64, 0.0_f64);
        for z in points.iter().map(|z| z.plain()) {
            let inverse = 1.0 / (norm(z) * squared_share(norm(z)));
            tightest_a = tightest_a.max(norm(a1) * inverse);
            tightest_b = tightest_b.max(norm(b) * inverse);

            let (twice_z, twice_a1) = (scaled(z, 2.0), scaled(a1, 2.0));
            a5 = multiply_add(twice_z, a5, multiply_add(twice_a1, a4, times(scaled(a2, 2.0), a3)));
            a4 = multiply_add(twice_z, a4, multiply_add(twice_a1, a3, times(a2, a2)));
            a3 = multiply_add(twice_z, a3, times(twice_a1, a2));
            a2 = multiply_add(twice_z, a2, times(a1, a1));
            a1 = times(twice_z, a1);
            b = multiply_add(twice_z, b, [1.0, 0.0]);
        }
        let z_bound = -0.5 * rough_log2(tightest_a);
        let inverse = scaled([a1[0], -a1[1]], 1.0 / norm(a1));
        let terms = [a2, a3, a4, a5].map(|term| times(term, inverse));
        let run = Self {
            a: Complex::new(a1[0], a1[1], 0),
            terms: rescaled(terms, exponent_below(z_bound)),
            b: Complex::new(b[0], b[1], 0),
            z_bound,
            c_bound: -0.5 * rough_log2(tightest_b) - f64::from(LINEAR_BITS),
        };
        run.converging()
    }

    fn halves_joined(points: &[Complex], power: u32) -> Self {
        match points.split_at(points.len() / 2) {
            ([], [z]) => Self::step(*z, power),
            (first, second) => Self::leaf(first, power).then(&Self::leaf(second, power)),
        }
    }

    /// Joins this run and the `next` one. This run's series is substituted into the next one's, and powers
    /// above the fifth are dropped.
    fn then(&self, next: &Self) -> Self {
        let through_c = next.z_bound - f64::from(LINEAR_BITS) - self.b.rough_log2();
        let mut run = Self {
            a: next.a * self.a,
            terms: [[0.0; 2]; TERMS],
            b: next.a * self.b + next.b,
            z_bound: self.z_bound.min(next.z_bound - self.a.rough_log2()),
            c_bound: self.c_bound.min(next.c_bound).min(through_c),
        };
        if run.z_bound < -f64::from(EXPONENT_LIMIT) {
            return run;
        }
        // The first run's bracket is P = 1 + p₁u + ..., and the second run's own u is kuP. So the
        // joined bracket is P + q₁ku P² + q₂k²u² P³ + q₃k³u³ P⁴ + q₄k⁴u⁴ P⁵.
        let [p1, p2, p3, p4] = rescaled(self.terms, run.z_exponent() - self.z_exponent());
        let k =
            Complex { exponent: self.a.exponent + run.z_exponent() - next.z_exponent(), ..self.a }.plain();
        let k2 = times(k, k);
        let powers = [k, k2, times(k2, k), times(k2, k2)];
        let [q1, q2, q3, q4]: [Plain; TERMS] = std::array::from_fn(|at| times(next.terms[at], powers[at]));
        let sum = |a: Plain, b: Plain| [a[0] + b[0], a[1] + b[1]];

        let square =
            [scaled(p1, 2.0), multiply_add(p1, p1, scaled(p2, 2.0)), scaled(multiply_add(p1, p2, p3), 2.0)];
        let cube = [scaled(p1, 3.0), scaled(multiply_add(p1, p1, p2), 3.0)];
        let fourth = scaled(p1, 4.0);
        run.terms = [
            sum(p1, q1),
            multiply_add(q1, square[0], sum(p2, q2)),
            multiply_add(q1, square[1], multiply_add(q2, cube[0], sum(p3, q3))),
            multiply_add(q1, square[2], multiply_add(q2, cube[1], multiply_add(q3, fourth, sum(p4, q4)))),
        ];
        run.converging()
    }

    /// Lowers the bound on z until the series' last terms are small. This matters where an orbit lingers.
    /// There z hardly grows, so each step by itself allows a large z, but the higher terms of all those steps
    /// add up.
    fn converging(self) -> Self {
        let mut lowered = self;
        for (power, log2_most) in (TERMS - 1..).zip(LOG2_LAST_TERMS) {
            let log2_term = 0.5 * rough_log2(norm(self.terms[power - 1]));
            let room = (log2_most - log2_term) / power as f64;
            lowered.z_bound = lowered.z_bound.min(f64::from(self.z_exponent()) + room);
        }
        lowered.terms = rescaled(self.terms, lowered.z_exponent() - self.z_exponent());
        lowered
    }
}

/// Builds the tree from left to right.
#[derive(Default)]
pub struct Tree {
    leaves: usize,
    /// The runs that still wait for their right neighbours, longest first, each with its first leaf.
    open: Vec<(usize, Run)>,
}

impl Tree {
    /// Adds the leaf for the steps from `points`, and returns it. `joined` is called for each node that this
    /// completes, with the index of the last leaf of the node's left half, and the node's run.
    pub fn add(&mut self, points: &[Complex], power: u32, mut joined: impl FnMut(usize, &Run)) -> Run {
        let leaf = Run::leaf(points, power);
        self.open.push((self.leaves, leaf));
        self.leaves += 1;
        for _ in 0..self.leaves.trailing_zeros() {
            self.join(&mut joined);
        }
        leaf
    }

    /// Completes the nodes that the orbit's end cuts short, and returns the run of all steps.
    pub fn finish(&mut self, mut joined: impl FnMut(usize, &Run)) -> Run {
        while self.open.len() > 1 {
            self.join(&mut joined);
        }
        self.open.pop().map_or(Run::EMPTY, |(_, run)| run)
    }

    /// Joins the last two open runs.
    fn join(&mut self, joined: &mut impl FnMut(usize, &Run)) {
        if let [.., (_, left), (middle, right)] = &mut self.open[..] {
            *left = left.then(right);
            joined(*middle - 1, left);
            self.open.pop();
        }
    }
}
