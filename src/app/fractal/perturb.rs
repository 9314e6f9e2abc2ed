//! One perturbed pixel on the host: the twin of `kernels/engine/perturb.h`, whose comments explain
//! each move.

use std::sync::atomic::{AtomicBool, Ordering};

use super::skips::{LEAF, LINEAR_BITS, TERMS};
use super::tables::{Block, Skip, Summary};
use super::wide::{exponent_of, multiply_add, norm, power_of_two, scaled};
use super::{Cell, Complex, Formula, Wide, formula};

/// The most blocks or periods that are taken before checking whether the work is cancelled.
const RUN: u32 = 64;
/// A scale below 2^this is taken as zero, because tiny numbers are slow.
const LEAST_SCALE: i32 = -900;
/// An `f64` has bits to spare, so a pixel rebases only once its squared modulus is below this.
const NEAR_ZERO: f64 = 1.0 / 4096.0;

/// With a higher power, plain steps stop at this squared modulus, before z can overflow.
const MOST_PLAIN_NORM: f64 = 4096.0;

/// All that a perturbed pixel reads.
pub struct Tables {
    pub formula: Formula,
    pub blocks: Vec<Block<f64>>,
    pub summary: Summary<f64>,
}

/// One pixel at work. With `DISTANCE`, it follows its derivative too. `SQUARE` says that the power is 2.
struct Pixel<'a, const DISTANCE: bool, const SQUARE: bool> {
    tables: &'a Tables,
    /// The orbit that the pixel follows now.
    blocks: &'a [Block<f64>],
    /// That orbit's last index.
    end: usize,
    /// The index at which the pixel goes on from the end.
    again: usize,
    c: Complex,
    z: Complex,
    /// How much c changes from pixel to pixel.
    step: Complex,
    /// How much z changes from pixel to pixel.
    derivative: Complex,
    /// The index into the orbit.
    m: usize,
    /// The steps taken.
    n: u32,
    limit: u32,
    escape_radius: f64,
}

/// Iterates the point that lies `offset` from the reference. The result means nothing once cancelled.
pub fn cell<const DISTANCE: bool>(
    tables: &Tables,
    offset: Complex,
    step: Wide,
    limit: u32,
    escape_radius: f64,
    cancel: &AtomicBool,
) -> Cell {
    match tables.formula.power {
        2 => Pixel::<DISTANCE, true>::new(tables, offset, step, limit, escape_radius).run(cancel),
        _ => Pixel::<DISTANCE, false>::new(tables, offset, step, limit, escape_radius).run(cancel),
    }
}

/// The linear factors A and B of a skip.
fn factors(&Skip { series, b, exponents, .. }: &Skip<f64>) -> [Complex; 2] {
    [(series[0], exponents[0]), (b, exponents[1])].map(|([re, im], exponent)| Complex { re, im, exponent })
}

impl<'a, const DISTANCE: bool, const SQUARE: bool> Pixel<'a, DISTANCE, SQUARE> {
    fn new(tables: &'a Tables, offset: Complex, step: Wide, limit: u32, escape_radius: f64) -> Self {
        let (zero, step) = (Complex::ZERO, Complex::new(step.mantissa, 0.0, step.exponent));
        let (blocks, summary) = (&tables.blocks[..], &tables.summary);
        let [end, again] = [summary.centre_end, summary.centre_again].map(|index| index as usize);
        // A Julia set's pixel starts on the centre's orbit, with the offset as its z.
        // Any other has the offset as its c.
        let mut pixel = Self {
            tables,
            blocks,
            end,
            again,
            c: zero,
            z: offset,
            step: zero,
            derivative: step,
            m: 1,
            n: 0,
            limit,
            escape_radius,
        };
        if tables.formula.julia.is_none() {
            (pixel.c, pixel.step, pixel.derivative) = (offset, step, zero);
            pixel.rebase(zero);
        }
        pixel
    }

    fn power(&self) -> u32 {
        if SQUARE { 2 } else { self.tables.formula.power }
    }

    /// Goes on with the value `whole` from the start of the orbit of 0.
    fn rebase(&mut self, whole: Complex) {
        let Summary { end, again, first, .. } = self.tables.summary;
        (self.blocks, self.end, self.again) =
            (&self.tables.blocks[first as usize..], end as usize, again as usize);
        (self.z, self.m) = (whole, 0);
    }

    fn run(mut self, cancel: &AtomicBool) -> Cell {
        // If z and m come back to these saved values, the pixel is in a cycle. They are saved anew each time
        // that the count has doubled (Brent's method).
        let (mut seen, mut seen_at) = (None, 0);
        while self.n < self.limit && !cancel.load(Ordering::Relaxed) {
            if self.m > 0 && (self.skip() || self.take_blocks()) {
                continue;
            }
            let point = self.reference(self.m);
            let whole = point + self.z;
            if norm(whole.plain()) > self.escape_radius.powi(2) {
                return self.escaped(whole);
            }
            let is_at_end = self.m == self.end;
            let is_nearer = whole.rough_log2() < self.z.rough_log2()
                || (!SQUARE && self.should_rebase(norm(whole.plain()), point.plain()));
            if is_nearer || (is_at_end && self.again == 0) {
                self.rebase(whole);
            } else if is_at_end {
                self.m = self.again;
                if self.tables.formula.julia.is_some() && self.z.exponent < self.tables.summary.merged {
                    break;
                }
            }
            if self.m == 0 || is_at_end {
                if seen == Some((self.z, self.m)) {
                    break;
                }
                if self.n / 2 >= seen_at {
                    (seen, seen_at) = (Some((self.z, self.m)), self.n);
                }
            }
            if !self.take_periods() {
                self.step_carefully(whole);
            }
        }
        Cell::INSIDE
    }

    fn should_rebase(&self, whole_norm: f64, point: [f64; 2]) -> bool {
        if SQUARE {
            return whole_norm < NEAR_ZERO && 64.0 * whole_norm < norm(point);
        }
        (1.0 + 14.0 / f64::from(self.power() * self.power() - 7)) * whole_norm < norm(point)
    }

    fn reference(&self, m: usize) -> Complex {
        let Some(index) = m.checked_sub(1) else { return Complex::ZERO };
        let block = &self.blocks[index / LEAF];
        let [re, im] = block.z[index % LEAF];
        Complex::new(re, im, block.exponents[index % LEAF])
    }

    fn escaped(&self, whole: Complex) -> Cell {
        let mut cell = Cell::escaped(self.n, norm(whole.plain()), self.escape_radius, self.power());
        if DISTANCE {
            let Complex { re, im, exponent } = self.derivative;
            cell.measure(whole.plain(), [re, im], exponent);
        }
        cell
    }

    /// Takes the derivative through a step from the whole value `w`.
    fn derive(&mut self, w: Complex) {
        if DISTANCE {
            self.derivative = formula::slope(w, self.power()) * self.derivative + self.step;
        }
    }

    fn step_carefully(&mut self, whole: Complex) {
        self.derive(whole);
        self.z = formula::offset_factor(self.reference(self.m), self.z, self.power()) * self.z + self.c;
        (self.m, self.n) = (self.m + 1, self.n + 1);
    }

    /// Near a minibrot, takes whole periods as v ← v² + k. Returns whether it took any.
    fn take_periods(&mut self) -> bool {
        let Summary { whole, end, again, .. } = self.tables.summary;
        let ([a, b], [z_bound, c_bound]) = (factors(&whole), whole.bounds);
        let z_bound = z_bound - LINEAR_BITS;
        let is_linear = self.c.exponent < c_bound.min(z_bound - 2) && 2 * self.z.exponent + 6 < z_bound;
        if !SQUARE || self.m != 0 || again != 0 || !is_linear || end <= LEAF as u32 || a == Complex::ZERO {
            return false;
        }
        let (k, v) = (a * ((a + b) * self.c + self.reference(end as usize)), a * self.z);
        if k.exponent.abs() > 30 || v.exponent > 20 {
            return false;
        }
        let bound = power_of_two((z_bound + 2 * a.exponent - 1).min(60));
        let (k, mut v, before) = (k.plain(), v.plain(), self.n);
        for _ in 0..RUN.min((self.limit - self.n) / end) {
            if norm(v) >= bound {
                break;
            }
            if DISTANCE {
                self.derivative = Complex::new(v[0], v[1], 1) * self.derivative + (a + b) * self.step;
            }
            (v, self.n) = (multiply_add(v, v, k), self.n + end);
        }
        if self.n > before {
            self.z = Complex::new(v[0], v[1], 0) / a;
        }
        self.n > before
    }

    fn holds(&self, run: &Skip<f64>, z_exponent: i32) -> bool {
        let [z_bound, c_bound] = run.bounds;
        z_exponent < z_bound && self.c.exponent < c_bound
    }

    /// Takes the longest skip that holds. Returns whether any does.
    fn skip(&mut self) -> bool {
        let (blocks, first) = (self.blocks, self.m / LEAF);
        let to_end = self.end - self.m;
        let serves = |run: &Skip<f64>, leaves: usize| {
            self.holds(run, self.z.exponent) && to_end.min(LEAF * leaves) <= (self.limit - self.n) as usize
        };
        if self.m % LEAF != 1 || to_end == 0 || !serves(&blocks[first].leaf, 1) {
            return false;
        }
        let (mut run, mut leaves) = (&blocks[first].leaf, 1);
        while first & leaves == 0 && LEAF * leaves < to_end {
            let longer = &blocks[first + leaves - 1].node;
            if !serves(longer, 2 * leaves) {
                break;
            }
            (run, leaves) = (longer, 2 * leaves);
        }
        self.sum_series(run);
        self.m += to_end.min(LEAF * leaves);
        self.n += to_end.min(LEAF * leaves) as u32;
        true
    }

    /// Applies a skip's series to z, and the series' own derivative to the pixel's derivative.
    /// Both use Horner's rule.
    fn sum_series(&mut self, run: &Skip<f64>) {
        let (&Skip { series, bounds, exponents, .. }, [_, b]) = (run, factors(run));
        let exponent = self.z.exponent - bounds[0];
        let u = if exponent > -60 { Complex { exponent, ..self.z }.plain() } else { [0.0; 2] };
        let (mut factor, mut slope) = (series[TERMS], scaled(series[TERMS], TERMS as f64 + 1.0));
        for power in (0..TERMS).rev() {
            factor = multiply_add(factor, u, series[power]);
            slope = multiply_add(slope, u, scaled(series[power], power as f64 + 1.0));
        }
        let [factor, slope] = [factor, slope].map(|[re, im]| Complex { re, im, exponent: exponents[0] });
        self.z = factor * self.z + b * self.c;
        if DISTANCE {
            self.derivative = slope * self.derivative + b * self.step;
        }
    }

    /// Takes plain steps, until one needs more care or a skip holds. Returns whether it took any.
    fn take_blocks(&mut self) -> bool {
        // z and c are kept divided by `scale`.
        let exponent = self.z.exponent.max(self.c.exponent);
        let divided = |number: Complex| Complex { exponent: number.exponent - exponent, ..number }.plain();
        let (mut z, c, before) = (divided(self.z), divided(self.c), self.n);
        let scale = if exponent > LEAST_SCALE { power_of_two(exponent) } else { 0.0 };
        let bailout = self.escape_radius.powi(2).min(if SQUARE { f64::INFINITY } else { MOST_PLAIN_NORM });

        for _ in 0..(RUN * LEAF as u32).min(self.limit - self.n) {
            let (block, at) = (&self.blocks[(self.m - 1) / LEAF], (self.m - 1) % LEAF);
            if at == 0 && self.n > before {
                let growth = exponent_of(z[0].abs().max(z[1].abs()));
                if growth.abs() > 20 || self.holds(&block.leaf, exponent + growth) {
                    break;
                }
            }
            let point = block.z[at];
            let whole = [point[0] + scale * z[0], point[1] + scale * z[1]];
            if norm(whole) > bailout || self.should_rebase(norm(whole), point) {
                break;
            }
            self.derive(Complex::new(whole[0], whole[1], 0));
            z = multiply_add(formula::plain_offset_factor(point, scaled(z, scale), self.power()), z, c);
            (self.m, self.n) = (self.m + 1, self.n + 1);
        }
        if self.n > before {
            self.z = Complex::new(z[0], z[1], exponent);
        }
        self.n > before
    }
}
